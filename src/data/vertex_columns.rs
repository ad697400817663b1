//! Finds one attribute in a file that has several, as `x,y,z,nx,ny,nz,u,v` has.

use heck::ToSnakeCase;
use serde_json::Value;

use super::Data;
use super::grid::{Grid, Header, Origin};
use super::path::last_name;
use super::value::Form;
use crate::diagnostic::error;
use crate::{Diagnostic, Error, Result};

/// The names of a vector's components, and how the attributes start that they stand for when alone.
const AXES: [(&[&str], &[&str]); 6] = [
    (&["x", "y", "z", "w"], &["pos"]),
    (&["u", "v", "w"], &["uv", "tex", "st"]),
    (&["s", "t"], &["uv", "tex", "st"]),
    (&["r", "g", "b", "a"], &["col", "rgb"]),
    (&["red", "green", "blue", "alpha"], &["col", "rgb"]),
    (&["0", "1", "2", "3"], &[]),
];
/// Words that say nothing before another.
const PREFIXES: [&str; 6] = ["in", "input", "attr", "a", "v", "i"];
/// These say nothing before another either, and alone are a position.
const POINTS: [&str; 6] = ["vertex", "vertices", "vert", "verts", "point", "points"];

/// Columns whose names differ only in their component.
struct Vector {
    stem: String,
    meaning: Meaning,
    alone_for: &'static [&'static str],
    columns: Vec<usize>,
}

/// `texcoord` and 1, for `inTexCoord1` or `a_vertex_tex_coord_1`.
#[derive(PartialEq)]
struct Meaning {
    word: String,
    number: u32,
}

impl Meaning {
    fn of(name: &str) -> Self {
        let name = name.to_snake_case();
        let text = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let words = Vec::from_iter(text.split_terminator('_'));
        let telling = words.iter().position(|word| !PREFIXES.contains(word) && !POINTS.contains(word));
        let word = match (telling, words.last()) {
            (Some(start), _) => words[start..].concat(),
            (None, Some(last)) if POINTS.contains(last) => "position".to_owned(),
            (None, last) => last.copied().unwrap_or_default().to_owned(),
        };
        Self { word, number: name[text.len()..].parse().unwrap_or(0) }
    }
}

/// Columns count from those with numbers on to those with text.
fn vectors(header: &Header) -> Vec<Vector> {
    let names =
        Vec::from_iter(headings(header).map(|name| name.split('(').next().unwrap_or(name).to_snake_case()));
    let stem_of = |column: usize, axis: &str| Some(names[column].strip_suffix(axis)?.trim_end_matches('_'));
    let mut found: Vec<Vector> = Vec::new();
    for (axes, alone_for) in AXES {
        for stem in (0..names.len()).filter_map(|column| stem_of(column, axes[0])) {
            let column = |axis: &&str| (0..names.len()).find(|&column| stem_of(column, axis) == Some(stem));
            let columns = Vec::from_iter(axes.iter().map_while(column));
            found.extend((columns.len() > 1).then(|| Vector {
                stem: stem.to_owned(),
                meaning: Meaning::of(stem),
                alone_for,
                columns,
            }));
        }
    }
    // The `w` of `x,y,z,u,v,w` belongs to the component that it follows.
    let well_placed = Vec::from_iter(found.iter().filter_map(Vector::last_if_in_place));
    for vector in found.iter_mut().filter(|vector| vector.last_if_in_place().is_none()) {
        vector.columns.pop_if(|last| well_placed.contains(last));
    }
    found
}

fn headings(header: &Header) -> impl Iterator<Item = &String> {
    header.names.iter().chain(header.text_columns.iter().map(|(name, _)| name))
}

impl Vector {
    fn last_if_in_place(&self) -> Option<usize> {
        self.columns.last_chunk().filter(|[before, last]| before + 1 == *last).map(|&[_, last]| last)
    }

    /// How surely it is the attribute's: the more of a name they have in common, the surer.
    fn likeness(&self, name: &str) -> Option<usize> {
        let attribute = Meaning::of(last_name(name));
        let (own, wanted) = (&self.meaning.word, &attribute.word);
        match own.len() {
            _ if self.stem == last_name(name).to_snake_case() => Some(usize::MAX),
            _ if self.meaning.number != attribute.number => None,
            0 => self.alone_for.iter().any(|start| wanted.starts_with(start)).then_some(2),
            _ if own == wanted => Some(usize::MAX - 1),
            length => {
                (wanted.starts_with(own) || own.starts_with(wanted)).then_some(length.min(wanted.len()))
            }
        }
    }

    fn spell(&self, header: &Header) -> String {
        let names = self.columns.iter().filter_map(|&column| headings(header).nth(column));
        Vec::from_iter(names.map(|name| name.escape_debug().to_string())).join(",")
    }
}

impl Data {
    /// How many columns of numbers a table with a header has.
    pub(crate) fn named_columns(&self) -> Option<usize> {
        let Form::Grid(grid) = &self.form else { return None };
        grid.header().map(|header| header.names.len())
    }

    /// The part that is for an attribute of this name. None if the data is to be taken as it is.
    /// `given` are all the names that have values, whose columns it leaves to them.
    pub(crate) fn of_attribute(
        &self,
        name: &str,
        components: Option<usize>,
        given: &[&str],
    ) -> Result<Option<Self>> {
        let form = match (&self.form, components) {
            (Form::Json(Value::Object(all)), _) => all.get(last_name(name)).cloned().map(Form::Json),
            (Form::Grid(grid), Some(components)) => {
                columns_of(grid, name, components, given)?.map(Form::Grid)
            }
            _ => None,
        };
        Ok(form.map(|form| Self { form, warning: self.warning.clone() }))
    }
}

/// Some columns of a table, and what to tell of the choice.
struct Choice {
    columns: Vec<usize>,
    doubt: Option<String>,
}

fn columns_of(grid: &Grid, attribute: &str, components: usize, given: &[&str]) -> Result<Option<Grid>> {
    let (header, rows, width) = match (grid.header(), &grid.shape[..]) {
        (Some(header), &[rows, width]) => (header, rows, width),
        (Some(header), &[width]) if grid.row_lengths.len() == 1 => (header, 1, width),
        _ => return Ok(None),
    };
    if width != header.names.len() {
        return Ok(None);
    }
    let Some(Choice { columns, doubt }) = choose(header, attribute, components, given)? else {
        return Ok(None);
    };
    let numbers = grid.columns(width, &columns)?;
    Ok(Some(Grid {
        doubts: grid.doubts.iter().cloned().chain(doubt.map(Diagnostic::new)).collect(),
        ..Grid::new(numbers, vec![rows, columns.len()], Origin::Array)
    }))
}

/// None if the names give no reason to leave a column out.
fn choose(header: &Header, attribute: &str, components: usize, given: &[&str]) -> Result<Option<Choice>> {
    let (all, width) = (vectors(header), header.names.len());
    let taken = columns_of_others(header, attribute, given);
    let could_be_all_for_it = width == components && taken.is_empty();
    let best = all.iter().filter_map(|vector| vector.likeness(attribute)).max();
    let candidates = Vec::from_iter(all.iter().filter(|vector| vector.likeness(attribute) == best));
    let vector = match candidates[..] {
        [] => return Ok(None),
        [vector] => vector,
        // As `x,y,vx,vy` is for a `state`.
        _ if could_be_all_for_it && best.is_none() => return Ok(None),
        _ => return Err(unclear(attribute, &candidates, header)),
    };
    let (named, own) = (vector.spell(header), &vector.columns);
    if let Some((_, place)) =
        own.iter().find_map(|column| header.text_columns.get(column.checked_sub(width)?))
    {
        return Err(error!(Malformed, "{place}, which is not a number"));
    }

    // Such as the last of `x,y,height`.
    let is_loose =
        |column: &usize| !taken.contains(column) && all.iter().all(|one| !one.columns.contains(column));
    let next = own.last().map(|last| last + 1).filter(is_loose).and_then(|column| header.names.get(column));
    let doubt = match next.map(|name| name.escape_debug()) {
        Some(next) if could_be_all_for_it && all.len() == 1 && own.iter().copied().eq(0..own.len()) => {
            let text = format!(
                "the file has a column for each component of `{attribute}`, so it takes `{next}` after {named}"
            );
            return Ok(Some(Choice { columns: Vec::from_iter(0..width), doubt: Some(text) }));
        }
        Some(next) if own.len() < components.min(3) => {
            Some(format!("`{attribute}` takes {named}, and not `{next}`"))
        }
        _ if best.is_none() && own.len() < width => {
            Some(format!("no column is named for `{attribute}`, so it takes {named}"))
        }
        _ => None,
    };
    Ok(Some(Choice { columns: own.clone(), doubt }))
}

/// The columns that are named for one of `given` other than this attribute.
fn columns_of_others(header: &Header, attribute: &str, given: &[&str]) -> Vec<usize> {
    let others = given.iter().filter(|&&name| name != attribute);
    let meanings = Vec::from_iter(others.map(|name| Meaning::of(last_name(name))));
    (0..header.names.len()).filter(|&column| meanings.contains(&Meaning::of(&header.names[column]))).collect()
}

fn unclear(attribute: &str, candidates: &[&Vector], header: &Header) -> Error {
    let listed = Vec::from_iter(candidates.iter().map(|vector| vector.spell(header))).join("; ");
    error!(Usage, "the names do not tell which of the file's vectors is for `{attribute}`: {listed}")
        .help(format!("name its columns `{attribute}.x`, `{attribute}.y` and so on"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The columns that an attribute gets, from 1.
    fn columns(header: &str, attribute: &str) -> Result<Vec<f64>> {
        let row = Vec::from_iter((1..=header.split(',').count()).map(|column| column.to_string())).join(",");
        let data = Data::from_bytes("csv", format!("{header}\n{row}\n{row}\n").into_bytes())?;
        let own = data.of_attribute(attribute, Some(3), &["shade"])?.unwrap();
        Ok(own
            .numbers()
            .unwrap()
            .iter()
            .take(own.row_length("").unwrap())
            .map(|number| number.to_f64())
            .collect())
    }

    #[test]
    fn each_attribute_gets_the_columns_that_are_named_for_it() {
        let ply = "x,y,z,nx,ny,nz,s,t,red,green,blue";
        assert_eq!(columns(ply, "inPos").unwrap(), [1.0, 2.0, 3.0]);
        assert_eq!(columns(ply, "a_normal").unwrap(), [4.0, 5.0, 6.0]);
        assert_eq!(columns(ply, "input.texCoord").unwrap(), [7.0, 8.0]);
        assert_eq!(columns(ply, "colour").unwrap(), [9.0, 10.0, 11.0]);
        assert_eq!(columns("Tangent X,Tangent Y,pos_y,pos_x,u,v", "position").unwrap(), [4.0, 3.0]);
        assert_eq!(columns("id,x,y", "anything").unwrap(), [2.0, 3.0]);
        assert!(columns(ply, "velocity").unwrap_err().to_string().contains("x,y,z; nx,ny,nz"));
    }

    #[test]
    fn a_word_such_as_vertex_is_a_position_only_alone() {
        let ply = "x,y,z,nx,ny,nz,r,g,b";
        assert_eq!(columns(ply, "inVertex").unwrap(), [1.0, 2.0, 3.0]);
        assert_eq!(columns(ply, "aVertexNormal").unwrap(), [4.0, 5.0, 6.0]);
        assert_eq!(columns(ply, "point_color").unwrap(), [7.0, 8.0, 9.0]);
        assert_eq!(
            columns("vertex_x,vertex_y,vertex_normal_x,vertex_normal_y", "normal").unwrap(),
            [3.0, 4.0]
        );
        assert_eq!(
            columns("vertex_x,vertex_y,vertex_normal_x,vertex_normal_y", "inPos").unwrap(),
            [1.0, 2.0]
        );
    }

    #[test]
    fn the_very_name_wins_over_one_that_means_the_same() {
        let header = "a_position.x,a_position.y,i_position.x,i_position.y,uv.x,uv.y,uv0.x,uv0.y";
        assert_eq!(columns(header, "i_position").unwrap(), [3.0, 4.0]);
        assert_eq!(columns(header, "uv0").unwrap(), [7.0, 8.0]);
    }

    #[test]
    fn a_tie_or_another_number_is_refused() {
        assert!(columns("tx,ty,tz,tu,tv", "tangent").unwrap_err().to_string().contains("tx,ty,tz; tu,tv"));
        assert!(columns("x,y,z,u,v,u2,v2", "uv2").is_err());
        assert_eq!(columns("uv0.x,uv0.y,uv1.x,uv1.y", "inUV1").unwrap(), [3.0, 4.0]);
        assert_eq!(columns("x,y,z,u,v", "TEXCOORD0").unwrap(), [4.0, 5.0]);
    }

    #[test]
    fn no_column_of_an_attribute_is_lost_or_borrowed() {
        let of =
            |text: &str| Data::from_bytes("csv", text.into()).unwrap().of_attribute("position", Some(3), &[]);
        assert_eq!(columns("x,y,height", "position").unwrap(), [1.0, 2.0, 3.0]);
        assert_eq!(columns("x,y,Shade", "position").unwrap(), [1.0, 2.0]);
        assert!(of("x,y,z\n1,2,low\n4,5,high\n").unwrap_err().to_string().contains("not a number"));
        assert_eq!(columns("x,y,z,u,v,w", "position").unwrap(), [1.0, 2.0, 3.0]);
        assert_eq!(columns("x,y,z,w,u,v", "uv").unwrap(), [5.0, 6.0]);
    }
}
