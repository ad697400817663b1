//! Matches the columns of a table, or the fields of a structured array, to the scalars of an element.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Grid, Header, UNNAMED_COUNT};
use super::path::last_name;
use crate::diagnostic::{counted, error};
use crate::ir::layout::{Layout, Shape};
use crate::{Diagnostic, Result};

/// An element with more is no row of a table, unless a header has as many names.
const MOST_SCALARS: usize = 4096;
const POSITION: [&str; 4] = ["x", "y", "z", "w"];
const COLOUR: [&str; 4] = ["r", "g", "b", "a"];

/// The way from an element to one of its scalars.
type Slot<'a> = Vec<Step<'a>>;

#[derive(Clone, Copy)]
enum Step<'a> {
    Member(&'a str),
    Element(u64),
    /// Of an array of up to four scalars.
    Component(u64),
}

/// How a header may spell an index.
#[derive(Clone, Copy)]
enum Style {
    Letters([&'static str; 4]),
    Digits { first: u64 },
}

/// Only where they name every scalar do digits and colours count: `b` in `a,b,c` is no blue.
const WHOLE_STYLES: [&[Style]; 2] = [
    &[Style::Letters(POSITION), Style::Letters(COLOUR), Style::Digits { first: 0 }],
    &[Style::Letters(POSITION), Style::Letters(COLOUR), Style::Digits { first: 1 }],
];
const PLAIN_STYLE: &[Style] = &[Style::Letters(POSITION)];

/// The grid with one column for each scalar of `layout`'s elements, in their order, if its header names
/// them all. None if the columns are to be taken as they stand. `path` is what the user called it.
pub fn arrange(
    grid: &Grid,
    layout: &Layout,
    path: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Grid>> {
    let Some(first) = grid.headers.first() else { return Ok(None) };
    let mut slots = Vec::new();
    let row = row_layout(layout, grid.numbers.len() == first.names.len());
    let most_scalars = grid.headers.iter().map(|header| header.names.len()).fold(MOST_SCALARS, usize::max);
    if let Some(row) = row.filter(|row| row.scalars <= most_scalars as u64) {
        list_slots(row, &mut Vec::new(), &mut slots);
    }
    let matchers = grid.headers.iter().map(|header| Matcher { header, slots: &slots, path });
    let named = |matcher: &Matcher| {
        matcher.columns(WHOLE_STYLES[0]).map_or(usize::MAX, |found| found.iter().flatten().count())
    };
    let Some(matcher) = matchers.rev().max_by_key(named) else { return Ok(None) };

    if let Some(columns) = matcher.whole_match()? {
        if slots.len() == 1 && matcher.header.names.len() > 1 {
            warnings.push(Diagnostic::new(format!("only the column that is named for `{path}` is taken")));
        }
        return select(grid, matcher.header, &columns).map(Some);
    }
    warnings.extend(matcher.check_order_will_do()?.or_else(|| doubt_first_column(grid, path)));
    warnings.extend(first.text_columns.iter().map(|(name, place)| {
        let column = if name.is_empty() {
            "a column".to_owned()
        } else {
            format!("the column `{}`", name.escape_debug())
        };
        Diagnostic::new(format!("{column} is left out of `{path}`, since {place}"))
    }));
    Ok(None)
}

/// An index that has a name looks like any column, and one with no heading like a column under a title.
fn doubt_first_column(grid: &Grid, path: &str) -> Option<Diagnostic> {
    let (header, &[rows, width]) = (grid.headers.first()?, &grid.shape[..]) else { return None };
    let name = header.names.first().filter(|name| !header.is_doubtful || *name == UNNAMED_COUNT)?;
    let start = grid.numbers.iter().next()?.to_f64();
    let counts_up = grid
        .numbers
        .iter()
        .step_by(width)
        .zip(0..)
        .all(|(number, row)| number.to_f64() == start + f64::from(row));
    (counts_up && rows > 2 && width > 1 && (start == 0.0 || start == 1.0)).then(|| {
        Diagnostic::new(format!(
            "the column `{}` counts the rows, and is read into `{path}` with the others",
            name.escape_debug()
        ))
        .help("to leave it out, give it an empty heading, or save with no row names")
    })
}

/// What one row stands for.
fn row_layout(layout: &Layout, is_one_row: bool) -> Option<&Layout> {
    fn struct_inside(layout: &Layout) -> Option<&Layout> {
        match &layout.shape {
            Shape::Array { element, .. } => struct_inside(element),
            Shape::Struct(_) => Some(layout),
            _ => None,
        }
    }
    match &layout.shape {
        Shape::Struct(members)
            if members.len() == 1 && !matches!(members[0].layout.shape, Shape::Leaf(_)) =>
        {
            row_layout(&members[0].layout, is_one_row)
        }
        Shape::Array { element, length: Some(2..=4), .. } if is_one_row && element.scalars == 1 => {
            Some(layout)
        }
        Shape::Array { element, .. } => struct_inside(element).or(Some(element)),
        _ => layout.runtime_array().is_none().then_some(layout),
    }
}

fn list_slots<'a>(layout: &'a Layout, way: &mut Slot<'a>, slots: &mut Vec<Slot<'a>>) {
    let mut descend = |step: Step<'a>, part: &'a Layout| {
        way.push(step);
        list_slots(part, way, slots);
        way.pop();
    };
    match &layout.shape {
        Shape::Struct(members) => {
            members.iter().for_each(|one| descend(Step::Member(&one.name), &one.layout))
        }
        Shape::Array { element, length: Some(length), .. } if element.scalars > 0 => {
            let is_a_vector = *length <= 4 && matches!(element.shape, Shape::Leaf(_));
            (0..*length).for_each(|at| {
                descend(if is_a_vector { Step::Component(at) } else { Step::Element(at) }, element)
            });
        }
        Shape::Leaf(_) => slots.push(way.clone()),
        _ => {}
    }
}

struct Matcher<'a> {
    header: &'a Header,
    slots: &'a [Slot<'a>],
    path: &'a str,
}

impl Matcher<'_> {
    /// The headings of the numbers' columns, then those of the text.
    fn headings(&self) -> impl Iterator<Item = &String> {
        self.header.names.iter().chain(self.header.text_columns.iter().map(|(name, _)| name))
    }

    /// For each slot its column, if the header names them all.
    fn whole_match(&self) -> Result<Option<Vec<usize>>> {
        for styles in WHOLE_STYLES.into_iter().filter(|_| !self.slots.is_empty()) {
            let Some(columns) = self.columns(styles)?.into_iter().collect::<Option<Vec<usize>>>() else {
                continue;
            };
            // One word of a title or a comment proves nothing.
            let is_by_chance = self.header.is_doubtful && columns.len() == 1;
            if !is_by_chance && !self.cuts_a_numbered_run(&columns) {
                return self.check_are_numbers(columns.iter().copied()).map(|()| Some(columns));
            }
        }
        Ok(None)
    }

    /// Whether, as of `V1` to `V4` for three scalars, a numbered column would be taken and its like left out.
    fn cuts_a_numbered_run(&self, taken: &[usize]) -> bool {
        let taken: FxHashSet<usize> = taken.iter().copied().collect();
        let stems = |is_taken: bool| -> FxHashSet<String> {
            let headings =
                self.headings().enumerate().filter(|(column, _)| taken.contains(column) == is_taken);
            let numbered =
                headings.map(|(_, heading)| loose_key(heading)).filter(|key| key.ends_with(char::is_numeric));
            numbered.map(|key| key.trim_end_matches(char::is_numeric).to_owned()).collect()
        };
        !stems(true).is_disjoint(&stems(false))
    }

    fn is_one_vector(&self) -> bool {
        !self.names_members() && self.header.names.len() == self.slots.len()
    }

    fn names_members(&self) -> bool {
        matches!(self.slots.first().and_then(|slot| slot.first()), Some(Step::Member(_)))
    }

    /// For each slot, the heading that names it. Of two that do, the fuller name counts.
    fn columns(&self, styles: &[Style]) -> Result<Vec<Option<usize>>> {
        let spellings = self.spellings(styles);
        let mut chosen: Vec<Option<(usize, usize)>> = vec![None; self.slots.len()];
        for (column, heading) in self.headings().enumerate() {
            let find = |key: String| only_best(spellings.get(&key)?);
            let Some((rank, slot)) = find(exact_key(heading)).or_else(|| find(loose_key(heading))) else {
                continue;
            };
            match chosen[slot] {
                Some((earlier, _)) if earlier == rank && !self.header.is_doubtful => {
                    return Err(error!(Usage, "two columns are named for `{}`", self.spell(slot)));
                }
                Some((earlier, _)) if earlier <= rank => {}
                _ => chosen[slot] = Some((rank, column)),
            }
        }
        Ok(chosen.into_iter().map(|found| Some(found?.1)).collect())
    }

    /// The slots that each key may stand for, each with a rank that is 0 for its exact name.
    fn spellings(&self, styles: &[Style]) -> FxHashMap<String, Vec<(usize, usize)>> {
        // A vector may go by one letter: a member by its own, as in `vx`, and a whole element by any.
        let own_name = last_name(self.path);
        let initial =
            self.header.names.first().and_then(|name| name.chars().next()).filter(|_| self.is_one_vector());
        let mut spellings: FxHashMap<String, Vec<(usize, usize)>> = FxHashMap::default();
        for (slot, steps) in self.slots.iter().enumerate() {
            let mut add = |key: String, rank: usize| spellings.entry(key).or_default().push((rank, slot));
            for &style in styles {
                let whole = spell(steps, style);
                add(loose_key(&format!("{own_name}{whole}")), steps.len() + 1);
                match (&steps[..], style) {
                    ([Step::Component(_)], Style::Letters(_)) if initial.is_some() => {
                        add(loose_key(&format!("{}{whole}", initial.unwrap_or_default())), steps.len() + 2);
                    }
                    ([Step::Member(name), last @ Step::Component(_)], Style::Letters(_)) => {
                        let initial: String = name.chars().take(1).collect();
                        add(loose_key(&(initial + &spell(&[*last], style))), steps.len() + 2);
                    }
                    _ => {}
                }
                for start in 0..steps.len() {
                    let is_a_letter =
                        matches!((steps[start], style), (Step::Component(_), Style::Letters(_)));
                    if start == 0 || is_a_letter || matches!(steps[start], Step::Member(_)) {
                        add(loose_key(&spell(&steps[start..], style)), start + 1);
                    }
                }
                if matches!(steps.first(), Some(Step::Member(_))) {
                    add(exact_key(&whole), 0);
                }
            }
        }
        spellings
    }

    /// Where the header names only some of the scalars, each of those must stand in its own place.
    /// Where the names may mean something else, that is only a warning.
    fn check_order_will_do(&self) -> Result<Option<Diagnostic>> {
        let (columns, count) = (self.columns(PLAIN_STYLE)?, self.header.names.len());
        let named = columns.iter().flatten().count();
        let headings: Vec<String> =
            self.headings().take(60).map(|name| name.escape_debug().to_string()).collect();
        let in_order = || {
            Diagnostic::new(format!(
                "the columns {} are taken in their order, not by name",
                headings.join(", ")
            ))
            .help(format!("name them as the parts of `{}` are named", self.path))
        };
        if named == 0 || (self.header.is_doubtful && 2 * named <= count) {
            let are_only_numbered = self.header.names.iter().all(|name| name.ends_with(char::is_numeric));
            return Ok(
                (self.names_members() && !self.header.is_doubtful && !are_only_numbered).then(in_order)
            );
        }
        self.check_are_numbers(columns.iter().flatten().copied())?;
        let is_in_place =
            |(slot, column): (usize, &Option<usize>)| column.is_none_or(|column| column == slot);
        if count == columns.len() && columns.iter().enumerate().all(is_in_place) {
            return Ok(None);
        }
        if self.is_one_vector() || (self.header.is_doubtful && named < count) {
            return Ok(Some(in_order()));
        }
        let missing = (0..columns.len()).filter(|&slot| columns[slot].is_none());
        let missing: Vec<String> = missing.take(8).map(|slot| format!("`{}`", self.spell(slot))).collect();
        if missing.is_empty() {
            return Ok(Some(in_order()));
        }
        Err(error!(Usage, "no column is named for {} of `{}`", missing.join(", "), self.path).help(format!(
            "the columns are {}; add or rename one, or remove the header to take them in order",
            headings.join(", ")
        )))
    }

    fn check_are_numbers(&self, mut columns: impl Iterator<Item = usize>) -> Result<()> {
        let text = columns
            .find_map(|column| self.header.text_columns.get(column.checked_sub(self.header.names.len())?));
        text.map_or(Ok(()), |(_, place)| Err(error!(Malformed, "{place}, which is not a number")))
    }

    fn spell(&self, slot: usize) -> String {
        let name = spell(&self.slots[slot], Style::Letters(POSITION));
        if name.is_empty() { self.path.to_owned() } else { name }
    }
}

/// The rank and slot of the lowest rank, unless two slots have that.
fn only_best(candidates: &[(usize, usize)]) -> Option<(usize, usize)> {
    let &(rank, slot) = candidates.iter().min()?;
    candidates.iter().all(|other| other.0 > rank || other.1 == slot).then_some((rank, slot))
}

fn spell(steps: &[Step], style: Style) -> String {
    let one = |step: &Step| match (*step, style) {
        (Step::Member(name), _) => format!(".{name}"),
        (Step::Component(index), Style::Letters(letters)) => format!(".{}", letters[index as usize]),
        (Step::Element(index), Style::Letters(_)) => format!("[{index}]"),
        (Step::Element(index) | Step::Component(index), Style::Digits { first }) => {
            format!("[{}]", index + first)
        }
    };
    steps.iter().map(one).collect::<String>().trim_start_matches('.').to_owned()
}

/// It tells apart members that differ only in case, and equals no loose key.
fn exact_key(name: &str) -> String {
    format!("={name}")
}

/// `Pos X (m)`, `pos_x` and `pos.x` have one key: letters and digits alone, with no unit.
fn loose_key(name: &str) -> String {
    let is_a_unit =
        |(at, bracket): &(usize, &str)| *bracket == "(" || !name[at + 1..].starts_with(char::is_numeric);
    let name = name.match_indices(['(', '[']).find(is_a_unit).map_or(name, |(at, _)| &name[..at]);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn select(grid: &Grid, header: &Header, columns: &[usize]) -> Result<Grid> {
    let width = header.names.len();
    if let Some((&length, line)) = grid.row_lengths.iter().find(|(length, _)| **length != width) {
        return Err(error!(
            Malformed,
            "line {line} has {}, but the header names {width}",
            counted(length as u64, "value")
        ));
    }
    grid.columns(width, columns).map(Grid::list)
}
