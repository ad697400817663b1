//! Reads the lcov files that `--coverage` writes.

use std::collections::BTreeMap;

use super::Folder;

#[derive(Debug, Default)]
pub struct Counts {
    pub lines: BTreeMap<usize, u64>,
    /// The ways of all of a line's branches.
    pub branches: BTreeMap<usize, Vec<u64>>,
    pub functions: BTreeMap<String, u64>,
}

impl Counts {
    pub fn of_lines<const N: usize>(&self, lines: [usize; N]) -> [u64; N] {
        lines.map(|line| *self.lines.get(&line).unwrap_or_else(|| panic!("no line {line} in {self:?}")))
    }
}

impl Folder {
    /// By the last part of each source's path.
    pub fn lcov(&self, name: &str) -> BTreeMap<String, Counts> {
        let text = String::from_utf8(self.read(name)).unwrap();
        text.split_terminator("end_of_record\n").map(read_record).collect()
    }
}

fn read_record(record: &str) -> (String, Counts) {
    let (mut file, mut counts) = (String::new(), Counts::default());
    for (key, value) in record.lines().map(|line| line.split_once(':').unwrap()) {
        match (key, &Vec::from_iter(value.split(','))[..]) {
            ("SF", _) => file = value.rsplit('/').next().unwrap().to_owned(),
            ("DA", [line, count]) => _ = counts.lines.insert(line.parse().unwrap(), count.parse().unwrap()),
            ("FNDA", [count, name]) => _ = counts.functions.insert(name.to_string(), count.parse().unwrap()),
            ("BRDA", [line, _, _, taken]) => {
                let taken = if *taken == "-" { 0 } else { taken.parse().unwrap() };
                counts.branches.entry(line.parse().unwrap()).or_default().push(taken);
            }
            _ => {}
        }
    }
    (file, counts)
}
