//! Pairs the sites of two versions of a shader. Lines move, so it goes by function, name, expression and order.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Header;
use crate::passes::record::program::{Program, Role, Site};

/// By shader and site, for each side. Two sites are a pair if their keys are equal.
pub fn keys(first: &Header, second: &Header) -> [Vec<Vec<u64>>; 2] {
    let numbers = |program: &Program, from: u64| Vec::from_iter((from..).take(program.sites.len()));
    let of_second = |shader: &super::Shader| {
        let mut keys = numbers(&shader.program, 1 << u32::BITS);
        let twin = first.shaders.iter().find(|twin| (twin.pass, twin.stage) == (shader.pass, shader.stage));
        for (own, other) in twin.map(|twin| pair_sites(&twin.program, &shader.program)).unwrap_or_default() {
            keys[other] = own as u64;
        }
        keys
    };
    [
        first.shaders.iter().map(|shader| numbers(&shader.program, 0)).collect(),
        second.shaders.iter().map(of_second).collect(),
    ]
}

/// Two lists, each of indices into its own side.
struct Pairing {
    unpaired: [Vec<usize>; 2],
    pairs: Vec<(usize, usize)>,
}

impl Pairing {
    fn new(unpaired: [Vec<usize>; 2]) -> Self {
        Self { unpaired, pairs: Vec::new() }
    }

    /// Pairs the longest run of equal keys that the two sides have in the same order. `key` is given a side.
    fn in_order<K: Hash + Ord>(&mut self, key: impl Fn(usize, usize) -> K) {
        let [first, second] =
            [0, 1].map(|side| Vec::from_iter(self.unpaired[side].iter().map(|&index| key(side, index))));
        let mut found: Vec<(usize, usize)> = Vec::new();
        for operation in capture_diff_slices(Algorithm::Myers, &first, &second) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                found.extend(
                    (0..len).map(|at| (self.unpaired[0][old_index + at], self.unpaired[1][new_index + at])),
                );
            }
        }
        self.add(found);
    }

    /// Pairs equal keys wherever they stand.
    fn in_any_order<K: Hash + Eq>(&mut self, key: impl Fn(usize, usize) -> K) {
        let mut by_key: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        self.unpaired[1].iter().rev().for_each(|&index| by_key.entry(key(1, index)).or_default().push(index));
        let with_twin = |&index: &usize| Some((index, by_key.get_mut(&key(0, index))?.pop()?));
        self.add(self.unpaired[0].iter().filter_map(with_twin).collect());
    }

    /// Pairs all that are left, if the sides have as many.
    fn by_position(&mut self) {
        if self.unpaired[0].len() == self.unpaired[1].len() {
            self.in_order(|_, _| ());
        }
    }

    fn add(&mut self, mut pairs: Vec<(usize, usize)>) {
        let (mut firsts, mut seconds): (Vec<usize>, Vec<usize>) = pairs.iter().copied().unzip();
        for (unpaired, paired) in self.unpaired.iter_mut().zip([&mut firsts, &mut seconds]) {
            paired.sort_unstable();
            unpaired.retain(|index| paired.binary_search(index).is_err());
        }
        self.pairs.append(&mut pairs);
    }
}

fn pair_sites(first: &Program, second: &Program) -> Vec<(usize, usize)> {
    let programs = [first, second];
    let mut functions = Pairing::new(programs.map(|program| (0..program.functions.len()).collect()));
    functions.in_any_order(|side, index| &programs[side].functions[index].name);
    functions.by_position();

    // By function, as the first side numbers it, and by role.
    let mut lists: FxHashMap<(usize, Role), [Vec<usize>; 2]> = FxHashMap::default();
    let of_first = FxHashMap::from_iter(functions.pairs.iter().map(|&(own, other)| (other, own)));
    for (side, program) in programs.iter().enumerate() {
        for (index, site) in program.sites.iter().enumerate() {
            let function = if side == 0 {
                Some(site.function as usize)
            } else {
                of_first.get(&(site.function as usize)).copied()
            };
            function
                .into_iter()
                .for_each(|function| lists.entry((function, site.role)).or_default()[side].push(index));
        }
    }
    let site = |side: usize, index: usize| -> &Site { &programs[side].sites[index] };
    let variables = programs.map(|program| FxHashSet::from_iter(program.sites.iter().map(variable_of)));
    // A name that the other side lacks may be a new one for the same thing. An id is no name at all.
    let name = |side: usize, index: usize| {
        let own = site(side, index);
        let is_an_id = own.name.starts_with('%') || own.name.contains(" %");
        (!is_an_id && variables[1 - side].contains(variable_of(own))).then_some(own.name.as_str())
    };
    let pair_list = |lists: [Vec<usize>; 2]| {
        let mut sites = Pairing::new(lists);
        sites.in_order(|side, index| (name(side, index), site(side, index).digest));
        sites.in_any_order(|side, index| (name(side, index), site(side, index).digest));
        sites.in_order(|side, index| (name(side, index), site(side, index).form));
        sites.in_order(|side, index| name(side, index).ok_or(side));
        (0..2).for_each(|side| {
            sites.unpaired[side]
                .retain(|&index| name(side, index).is_none() || !is_a_place(site(side, index)))
        });
        sites.by_position();
        sites.pairs
    };
    let (loops, others): (Vec<_>, Vec<_>) = lists.into_iter().partition(|((_, role), _)| *role == Role::Loop);
    let mut pairs = Vec::from_iter(others.into_iter().flat_map(|(_, lists)| pair_list(lists)));
    let votes = votes_for_loops(programs, &pairs);
    for (_, lists) in loops {
        let mut sites = Pairing::new(lists);
        for &(own, other) in &votes {
            if sites.unpaired[0].contains(&own) && sites.unpaired[1].contains(&other) {
                sites.add(vec![(own, other)]);
            }
        }
        pairs.extend(sites.pairs.into_iter().chain(pair_list(sites.unpaired)));
    }
    pairs
}

fn is_a_place(site: &Site) -> bool {
    matches!(site.role, Role::Assignment | Role::Read | Role::AtomicRead | Role::AtomicWrite { .. })
}

/// Of anything but a place, its whole name.
fn variable_of(site: &Site) -> &str {
    site.name.split(['.', '[']).next().filter(|_| is_a_place(site)).unwrap_or(&site.name)
}

/// Pairs of loops, first those that hold the most paired statements. A site that its program has only once counts
/// for more than a counter's, which many loops may have alike.
fn votes_for_loops(programs: [&Program; 2], pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut namesakes: FxHashMap<(Role, &str), u32> = FxHashMap::default();
    for site in programs.iter().flat_map(|program| &program.sites).filter(|site| site.within.is_some()) {
        *namesakes.entry((site.role, &site.name)).or_default() += 1;
    }
    let mut votes: FxHashMap<(usize, usize), f64> = FxHashMap::default();
    for (own, other) in pairs.iter().map(|&(own, other)| (&programs[0].sites[own], &programs[1].sites[other]))
    {
        if let Some((first, second)) = own.within.zip(other.within) {
            *votes.entry((first as usize, second as usize)).or_default() +=
                f64::from(namesakes[&(own.role, own.name.as_str())]).powi(-2);
        }
    }
    let mut votes = Vec::from_iter(votes);
    votes.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    votes.into_iter().map(|(pair, _)| pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(first: &str, second: &str) -> Vec<(usize, usize)> {
        let sides = [first.as_bytes(), second.as_bytes()];
        let mut pairing = Pairing::new(sides.map(|side| (0..side.len()).collect()));
        pairing.in_order(|side, index| sides[side][index]);
        pairing.in_any_order(|side, index| sides[side][index]);
        pairing.by_position();
        pairing.pairs.sort_unstable();
        pairing.pairs
    }

    #[test]
    fn a_site_keeps_its_twin_when_others_come_go_move_or_change() {
        assert_eq!(paired("abc", "axbc"), [(0, 0), (1, 2), (2, 3)]);
        assert_eq!(paired("abc", "cab"), [(0, 1), (1, 2), (2, 0)]);
        assert_eq!(paired("abc", "axc"), [(0, 0), (1, 1), (2, 2)]);
    }
}
