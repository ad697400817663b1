//! In a uniform buffer naga stores a matrix of two rows as one member a column: `warp_col0`,
//! `warp_col1`. This joins them again, so that the matrix has the name that its author gave it.

use super::layout::{Layout, Member, Shape};

/// Starts the name of each type in which naga may have done so.
const MADE_UP_TYPE: &str = "std140_";

/// The matrix and the column that naga means by a member's name. A matrix with no struct around it
/// has the empty name.
pub fn column_of(member: &str) -> Option<(&str, u64)> {
    let (matrix, number) = member.rsplit_once("col")?;
    let matrix = if matrix.is_empty() { matrix } else { matrix.strip_suffix('_')? };
    Some((matrix, number.parse().ok()?))
}

/// The shape of a struct with these members.
pub fn join(type_name: Option<&str>, members: Vec<Member>) -> Shape {
    let Some(type_name) = type_name.and_then(|name| name.strip_prefix(MADE_UP_TYPE)) else {
        return Shape::Struct(members);
    };
    let is_next_column = |a: &Member, b: &Member| {
        let next = column_of(&a.name).map(|(matrix, column)| (matrix, column + 1));
        next.is_some() && next == column_of(&b.name) && b.offset == a.offset + a.layout.size
    };
    let mut joined = Vec::new();
    for run in members.chunk_by(is_next_column) {
        let (first, columns) = (&run[0], run.len() as u64);
        let is_a_matrix = (2..=4).contains(&columns) && run.iter().all(|column| column.layout.scalars == 2);
        let layout = Layout::array(first.layout.clone(), Some(columns), first.layout.size);
        match column_of(&first.name).filter(|_| is_a_matrix) {
            Some(("", 0)) if type_name.contains('<') => return layout.shape.clone(),
            Some((matrix, 0)) if !matrix.is_empty() => {
                joined.push(Member { name: matrix.to_owned(), offset: first.offset, layout });
            }
            _ => joined.extend_from_slice(run),
        }
    }
    Shape::Struct(joined)
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::compiled;

    #[test]
    fn is_still_needed() {
        let source = "struct View { warp: mat3x2f } @group(0) @binding(0) var<uniform> view: View;
            @compute @workgroup_size(1) fn main() { _ = view.warp; }";
        let shader = compiled("test.wgsl", source);
        assert!(shader.types().all().any(|ty| shader.annotations.name((ty, 0)) == Some("warp_col0")));
    }
}
