//! Finds one attribute in a file that has several, as `x,y,z,nx,ny,nz,u,v` has.

use serde_json::Value;

use super::Data;
use super::grid::{Grid, Origin};
use super::path::last_name;
use super::value::Form;
use crate::Result;
use crate::diagnostic::error;

/// The names of a vector's components, and how the attributes start that they stand for when alone.
const AXES: [(&[&str], &[&str]); 6] = [
    (&["x", "y", "z", "w"], &["pos", "vert", "point"]),
    (&["u", "v", "w"], &["uv", "tex", "st"]),
    (&["s", "t"], &["uv", "tex", "st"]),
    (&["r", "g", "b", "a"], &["col", "rgb"]),
    (&["red", "green", "blue", "alpha"], &["col", "rgb"]),
    (&["0", "1", "2", "3"], &[]),
];

/// Columns whose names differ only in their component.
struct Vector {
    stem: String,
    alone_for: &'static [&'static str],
    columns: Vec<usize>,
}

fn plain(name: &str) -> String {
    let without_unit = name.split('(').next().unwrap_or(name);
    without_unit.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `pos` for `inPos`, `a_pos` or `input.pos`.
fn meaning(attribute: &str) -> String {
    let name = last_name(attribute);
    let starts_a_word = |rest: &&str| rest.starts_with(|c: char| c == '_' || c.is_uppercase());
    plain(
        ["in", "a", "v", "i"]
            .into_iter()
            .find_map(|prefix| name.strip_prefix(prefix).filter(starts_a_word))
            .unwrap_or(name),
    )
}

fn vectors(header: &[String]) -> Vec<Vector> {
    let names = Vec::from_iter(header.iter().map(|name| plain(name)));
    let mut found: Vec<Vector> = Vec::new();
    for (axes, alone_for) in AXES {
        for stem in names.iter().filter_map(|name| name.strip_suffix(axes[0])) {
            let column = |axis: &&str| names.iter().position(|name| name.strip_prefix(stem) == Some(axis));
            let columns = Vec::from_iter(axes.iter().map_while(column));
            found.extend((columns.len() > 1).then(|| Vector { stem: stem.to_owned(), alone_for, columns }));
        }
    }
    found
}

impl Vector {
    /// How surely it is the attribute's: the more of a name they have in common, the surer.
    fn likeness(&self, attribute: &str) -> Option<usize> {
        let (stem, meaning) = (meaning(&self.stem), meaning(attribute));
        match stem.len() {
            0 => self.alone_for.iter().any(|start| meaning.starts_with(start)).then_some(2),
            _ if self.stem == plain(attribute) => Some(usize::MAX),
            length => (meaning.starts_with(&stem) || stem.starts_with(&meaning))
                .then_some(length.min(meaning.len())),
        }
    }
}

impl Data {
    /// The part that is for a vector attribute of this name. None if the data is to be taken as it is.
    pub(crate) fn of_attribute(&self, name: &str) -> Result<Option<Self>> {
        let form = match &self.form {
            Form::Json(Value::Object(all)) => all.get(last_name(name)).cloned().map(Form::Json),
            Form::Grid(grid) => columns_of(grid, name)?.map(Form::Grid),
            _ => None,
        };
        Ok(form.map(|form| Self { form, warning: self.warning.clone() }))
    }
}

fn columns_of(grid: &Grid, attribute: &str) -> Result<Option<Grid>> {
    let (Some(header), &[rows, width]) = (grid.header(), &grid.shape[..]) else { return Ok(None) };
    let all = vectors(&header.names);
    let likeliest = all
        .iter()
        .filter_map(|vector| Some((vector.likeness(attribute)?, vector)))
        .max_by_key(|(likeness, _)| *likeness);
    let columns = match (likeliest, &all[..]) {
        _ if width != header.names.len() => return Ok(None),
        (Some((_, vector)), _) | (None, [vector]) => &vector.columns,
        (None, []) => return Ok(None),
        (None, _) => {
            let spell = |vector: &Vector| {
                Vec::from_iter(vector.columns.iter().map(|&column| header.names[column].as_str())).join(",")
            };
            let listed = Vec::from_iter(all.iter().map(spell)).join("; ");
            return Err(error!(
                Usage,
                "the file has several vectors, and none is named for `{attribute}`: {}",
                listed.escape_debug()
            )
            .help(format!("name its columns `{attribute}.x`, `{attribute}.y` and so on")));
        }
    };
    let numbers =
        grid.numbers.chunks(width).flat_map(|row| columns.iter().map(|&column| row[column])).collect();
    Ok(Some(Grid {
        doubts: grid.doubts.clone(),
        ..Grid::new(numbers, vec![rows, columns.len()], Origin::Array)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The columns that an attribute gets, from 1.
    fn columns(header: &str, attribute: &str) -> Result<Vec<f64>> {
        let row = Vec::from_iter((1..=header.split(',').count()).map(|column| column.to_string())).join(",");
        let data = Data::from_bytes("csv", format!("{header}\n{row}\n{row}\n").into_bytes())?;
        let own = data.of_attribute(attribute)?.unwrap();
        Ok(own.numbers().unwrap()[..own.row_length("").unwrap()]
            .iter()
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
}
