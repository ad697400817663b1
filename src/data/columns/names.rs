//! Finds the columns that are named for a scalar or a vector.

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::target::{ElementPart, list_parts};
use super::{Heading, Holds, all};
use crate::Result;
use crate::data::path::last_name;
use crate::diagnostic::error;
use crate::ir::layout::Layout;

type Axes = &'static [&'static str];

const XYZW: Axes = &["x", "y", "z", "w"];
const RGBA: Axes = &["r", "g", "b", "a"];
const COLOURS: Axes = &["red", "green", "blue", "alpha"];
const UVW: Axes = &["u", "v", "w"];
const ST: Axes = &["s", "t"];
const ALL_AXES: &[Axes] = &[XYZW, RGBA, COLOURS, UVW, ST];

/// How mesh and particle files name the columns of a well-known vector.
struct Convention {
    names: &'static [&'static str],
    /// As the `n` of `nx`.
    letter: Option<&'static str>,
    /// Those that stand for it alone.
    axes: &'static [Axes],
}

#[rustfmt::skip]
const CONVENTIONS: [Convention; 5] = [
    Convention { names: &["position", "positions", "pos", "vertex", "vertices"], letter: Some("p"), axes: &[XYZW] },
    Convention { names: &["normal", "normals", "norm"], letter: Some("n"), axes: &[] },
    Convention { names: &["velocity", "velocities", "vel"], letter: Some("v"), axes: &[] },
    Convention { names: &["uv", "uvs", "uv0", "texcoord", "texcoords", "texcoord0"], letter: None, axes: &[UVW, ST] },
    Convention { names: &["color", "colors", "colour", "colours"], letter: None, axes: &[RGBA, COLOURS] },
];
/// Words that shaders put before an input's name, as in `inPos` and `a_normal`.
const PREFIXES: [&str; 7] = ["in", "input", "attr", "a", "i", "v", "vertex"];
/// What pandas, R and NumPy put before the number of a column that has no name.
const AUTOMATIC_NAMES: [&str; 4] = ["", "V", "X", "f"];
pub const INDEX_NAMES: [&str; 2] = ["id", "index"];

/// A header, for looking names up.
pub struct HeaderIndex<'a> {
    header: &'a [Heading],
    pub keys: Vec<String>,
    pub by_key: FxHashMap<String, Vec<usize>>,
}

impl<'a> HeaderIndex<'a> {
    pub fn new(header: &'a [Heading]) -> Self {
        let keys = Vec::from_iter(header.iter().map(|heading| key(&heading.name)));
        let mut by_key: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for column in all(header).into_iter().filter(|&column| !keys[column].is_empty()) {
            by_key.entry(keys[column].clone()).or_default().push(column);
        }
        Self { header, keys, by_key }
    }

    pub fn numbers(&self) -> Vec<usize> {
        (0..self.header.len()).filter(|&column| self.header[column].holds == Holds::Numbers).collect()
    }

    /// A column for each scalar, or the first part that has none.
    pub fn of_element(&self, element: &Layout, path: &str) -> Result<Result<Vec<usize>, String>> {
        let (own, mut parts) = (last_name(path), Vec::new());
        list_parts(element, String::new(), self.header.len(), &mut parts);
        let mut namesakes: FxHashMap<String, usize> = FxHashMap::default();
        parts.iter().for_each(|part| *namesakes.entry(key(last_member(&part.path))).or_default() += 1);
        let vectors = parts.iter().filter(|part| part.count.is_some()).count();

        let (mut columns, mut taken, mut unnamed) = (Vec::new(), FxHashSet::default(), None);
        for ElementPart { path: part, count } in &parts {
            let (last, is_alone) = (last_member(part), parts.len() == 1);
            let mut names = vec![format!("{own}.{part}").trim_end_matches('.').to_owned(), part.clone()];
            names.extend((namesakes[&key(last)] == 1).then(|| last.to_owned()));
            names.extend(is_alone.then(|| own.to_owned()));
            names.retain(|name| !name.is_empty());
            let found = match *count {
                None => self.scalar(&names)?.map(|column| vec![column]),
                Some(count) => {
                    if vectors == 1 && self.vector(&names, count, false)?.is_none() {
                        unnamed = Some(part);
                    }
                    self.vector(&names, count, vectors == 1)?.filter(|own| own.len() >= count)
                }
            };
            let found = Vec::from_iter(found.into_iter().flatten().take(count.unwrap_or(1)));
            if found.is_empty() || !found.iter().all(|&column| taken.insert(column)) {
                return Ok(Err(if part.is_empty() { path.to_owned() } else { part.clone() }));
            }
            columns.extend(found);
        }
        // A column that is left over may be the vector's own, as `width` is for `size`.
        if let Some(part) = unnamed.filter(|_| self.numbers().iter().any(|column| !taken.contains(column))) {
            return Ok(Err(if part.is_empty() { path.to_owned() } else { part.clone() }));
        }
        let is_whole = columns.len() as u64 == element.scalars && element.runtime_array().is_none();
        Ok(if is_whole && !columns.is_empty() { Ok(columns) } else { Err(path.to_owned()) })
    }

    /// Of two columns with one key, the one that is spelled as the name counts.
    fn column(&self, key: &str, name: &str) -> Result<Option<usize>> {
        let all = self.by_key.get(key).map_or(&[][..], Vec::as_slice);
        let exact = Vec::from_iter(all.iter().copied().filter(|&column| self.header[column].name == name));
        match (all, &exact[..]) {
            ([], _) => Ok(None),
            (&[only], _) | (_, &[only]) => Ok(Some(only)),
            (&[first, second, ..], _) => Err(error!(Usage, "two columns are named for `{name}`").help(
                format!("add the columns to the file's name by number: these are {first} and {second}"),
            )),
        }
    }

    fn scalar(&self, names: &[String]) -> Result<Option<usize>> {
        let keys = names.iter().flat_map(|name| spellings(name).into_iter().map(move |key| (key, name)));
        keys.map(|(key, name)| self.column(&key, name)).find_map(Result::transpose).transpose()
    }

    /// The columns of a vector of `count` components that has these names; they may be fewer or more. With
    /// `takes_any`, the table's only vector will do, if it is the whole table or has no name of its own.
    pub fn vector(&self, names: &[String], count: usize, takes_any: bool) -> Result<Option<Vec<usize>>> {
        let mut stems = Vec::from_iter(names.iter().flat_map(|name| spellings(name)));
        let convention = CONVENTIONS.iter().find(|one| stems.iter().any(|stem| one.names.contains(&&**stem)));
        stems.extend(convention.iter().flat_map(|one| one.names).map(|name| (*name).to_owned()));
        let named = stems.iter().map(|stem| self.run(stem, ALL_AXES).or_else(|| self.numbered(stem, count)));
        let usual = convention.iter().flat_map(|one| {
            [one.letter.and_then(|letter| self.run(letter, &[XYZW])), self.run("", one.axes)]
        });
        let only = || {
            let (vectors, numbers) = (self.vectors(), self.numbers());
            let whole = vectors.iter().find(|(_, own)| own.len() == numbers.len());
            let is_anyones =
                |(stem, _): &&(&str, _)| vectors.len() == 1 && stem.is_empty() && convention.is_none();
            let (stem, own) = whole.or(vectors.first().filter(is_anyones)).filter(|_| takes_any)?;
            (own.len() <= count && !self.is_taken(stem, own)).then(|| own.clone())
        };
        let found = named.chain(usual).flatten().next().or_else(only);
        for &column in found.iter().flatten() {
            self.column(&self.keys[column], &self.header[column].name.escape_debug().to_string())?;
        }
        Ok(found)
    }

    /// The columns that are named `stem` and a letter, if two or more are.
    fn run(&self, stem: &str, all_axes: &[Axes]) -> Option<Vec<usize>> {
        let column = |axis: &str| Some(self.by_key.get(&format!("{stem}{axis}"))?[0]);
        all_axes.iter().find_map(|axes| {
            let mut run = Vec::from_iter(axes.iter().map_while(|axis| column(axis)));
            // The `w` of `x,y,z,u,v,w` belongs to the vector that it follows.
            let is_contested = column("z").is_some() && column("v").is_some();
            if let [.., before, last] = run[..]
                && is_contested
                && column("w") == Some(last)
                && before.abs_diff(last) != 1
            {
                run.pop();
            }
            (run.len() > 1).then_some(run)
        })
    }

    /// The columns that are named `stem` and a number from 0 or 1, unless they are more than `most`.
    fn numbered(&self, stem: &str, most: usize) -> Option<Vec<usize>> {
        let column = |number: usize| Some(self.by_key.get(&format!("{stem}{number}"))?[0]);
        let run = Vec::from_iter((usize::from(column(0).is_none())..).map_while(column));
        (most.min(2)..=most).contains(&run.len()).then_some(run)
    }

    /// Each set of columns that differ only in their component, with their stem.
    pub fn vectors(&self) -> Vec<(&str, Vec<usize>)> {
        let mut found: Vec<(&str, Vec<usize>)> = Vec::new();
        for (column, key) in self.keys.iter().enumerate() {
            let lettered = ALL_AXES.iter().filter_map(|axes| {
                key.strip_suffix(axes[0]).and_then(|stem| Some((stem, self.run(stem, &[axes])?)))
            });
            let stem = key.strip_suffix(['0', '1']);
            let numbered = stem.and_then(|stem| Some((stem, self.numbered(stem, usize::MAX)?)));
            found.extend(lettered.chain(numbered).filter(|(_, run)| run[0] == column));
        }
        found
    }

    /// Whether the names give no reason to take the columns in another order, or to leave one out: they
    /// name no component, or whole vectors one after another.
    pub fn are_in_order(&self) -> bool {
        let (numbers, vectors) = (self.numbers(), self.vectors());
        let is_apart = |&column: &usize| {
            XYZW.contains(&&*self.keys[column]) || INDEX_NAMES.contains(&&*self.keys[column])
        };
        match &vectors[..] {
            [] => !numbers.iter().any(is_apart),
            [(stem, own)] if self.is_taken(stem, own) => false,
            _ => vectors.into_iter().flat_map(|(_, columns)| columns).eq(numbers),
        }
    }

    /// Whether columns of this stem, as `nx,ny,nz`, say what they are. Any vector may be a position.
    fn is_taken(&self, stem: &str, columns: &[usize]) -> bool {
        let has_axes = self.keys[columns[0]].ends_with('x');
        CONVENTIONS[1..].iter().any(|one| (has_axes && one.letter == Some(stem)) || one.names.contains(&stem))
    }

    pub fn are_automatic(&self) -> bool {
        let numbers = self.numbers();
        let count_from = |prefix: &str, first: usize| {
            numbers
                .iter()
                .zip(first..)
                .all(|(&column, number)| self.header[column].name == format!("{prefix}{number}"))
        };
        !numbers.is_empty()
            && AUTOMATIC_NAMES.iter().any(|prefix| count_from(prefix, 0) || count_from(prefix, 1))
    }
}

fn last_member(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// The key of a name, and that without a prefix: `innormal` and `normal`.
pub fn spellings(name: &str) -> Vec<String> {
    let snake = name.to_snake_case();
    let mut rest = snake.as_str();
    while let Some((_, after)) = rest.split_once('_').filter(|(word, _)| PREFIXES.contains(word)) {
        rest = after;
    }
    // What is left of `v.x` or `a_0` is a component, and no name.
    let is_a_name = rest.len() < snake.len() && rest.len() > 1 && !name.contains(['.', '[']);
    [key(name)].into_iter().chain(is_a_name.then(|| key(rest))).collect()
}

/// `Pos X (m)`, `pos_x` and `pos.x` have one key: letters and digits alone, with no unit.
pub fn key(name: &str) -> String {
    let is_a_unit =
        |(at, bracket): &(usize, &str)| *bracket == "(" || !name[at + 1..].starts_with(char::is_numeric);
    let name = name.match_indices(['(', '[']).find(is_a_unit).map_or(name, |(at, _)| &name[..at]);
    name.chars().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
