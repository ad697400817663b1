//! Numbers a launch's workgroups and invocations. A pixel counts as a workgroup of one.

use std::ops::Range;

/// Of a launch with fewer than 2^32 invocations.
#[derive(Clone, Copy)]
pub struct Grid {
    pub groups: [u32; 3],
    pub workgroup: [u32; 3],
}

fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / width / height]
}

impl Grid {
    pub fn group_count(self) -> u32 {
        self.groups.iter().product()
    }

    pub fn lanes(self) -> u32 {
        self.workgroup.iter().product()
    }

    /// The global id of an invocation, numbered workgroup by workgroup.
    pub fn id_of(self, number: u32) -> [u32; 3] {
        let group = coordinates(number / self.lanes(), self.groups);
        let local = coordinates(number % self.lanes(), self.workgroup);
        [0, 1, 2].map(|axis| group[axis] * self.workgroup[axis] + local[axis])
    }

    /// The boxes that together are these workgroups: at most five, in order, each as its start and size.
    pub fn boxes(self, mut numbers: Range<u32>) -> Vec<([u32; 3], [u32; 3])> {
        let [width, height, _] = self.groups;
        let mut boxes: Vec<([u32; 3], [u32; 3])> = Vec::new();
        while !numbers.is_empty() {
            let (start, left) = (coordinates(numbers.start, self.groups), numbers.end - numbers.start);
            let size = match start {
                [0, 0, _] if left >= width * height => [width, height, left / (width * height)],
                [0, y, _] if left >= width => [width, (left / width).min(height - y), 1],
                [x, _, _] => [left.min(width - x), 1, 1],
            };
            boxes.push((start, size));
            numbers.start += size.iter().product::<u32>();
        }
        boxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_hold_each_workgroup_of_a_range_once_and_in_order() {
        let grid = Grid { groups: [4, 3, 5], workgroup: [1; 3] };
        for (first, end) in (0..60).flat_map(|first| (first..=60).map(move |end| (first, end))) {
            let boxes = grid.boxes(first..end);
            let mut numbers = Vec::new();
            for &([x, y, z], [width, height, depth]) in &boxes {
                for (z, y) in (z..z + depth).flat_map(|z| (y..y + height).map(move |y| (z, y))) {
                    assert!(x + width <= 4 && y < 3);
                    numbers.extend((x..x + width).map(|x| (z * 3 + y) * 4 + x));
                }
            }
            assert_eq!(numbers, Vec::from_iter(first..end));
            assert!(boxes.len() <= 5);
        }
    }

    #[test]
    fn invocations_are_numbered_workgroup_by_workgroup() {
        let grid = Grid { groups: [2, 2, 1], workgroup: [4, 2, 1] };
        assert_eq!(
            [0, 5, 8, 31].map(|number| grid.id_of(number)),
            [[0, 0, 0], [1, 1, 0], [4, 0, 0], [7, 3, 0]]
        );
    }
}
