//! Finds the parts of a stored value that the patterns select.

use rustc_hash::FxHashSet;

use super::Tracer;
use super::pattern::{Condition, EVERYTHING, Match, Pattern, matches};
use super::print::untraceable;
use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::ConstantValues;
use crate::ir::emit::Emitter;
use crate::ir::parts::{TypeInfo, Types};
use crate::passes::place_name::PlaceName;
use crate::spirv::Id;

/// Each part of a store that is printed on its own costs a call, and each that is looked at some time.
const MOST_PARTS_PRINTED: usize = 1024;
const MOST_PARTS_SEEN: usize = 1 << 18;

/// The structs and arrays with a member, at any depth, that a pattern may name.
pub fn holders_of_matches(shader: &Shader, patterns: &[Pattern]) -> FxHashSet<Id> {
    let may_be_named = |name: &str| {
        patterns
            .iter()
            .filter(|one| one.text != EVERYTHING)
            .flat_map(Pattern::first_members)
            .any(|member| matches(member, name))
    };
    let mut holders = FxHashSet::default();
    for ty in shader.types().all() {
        let holds = match shader.types().info(ty) {
            TypeInfo::Struct(members) => {
                let mut names = (0..members.len()).filter_map(|index| shader.annotations.name((ty, index)));
                names.any(may_be_named) || members.iter().any(|member| holders.contains(member))
            }
            TypeInfo::Array { element, .. } => holders.contains(&element),
            _ => false,
        };
        if holds {
            holders.insert(ty);
        }
    }
    holders
}

/// How many members, elements, columns or components a type has, if that is known.
pub fn length_of(types: Types, constants: &ConstantValues, ty: Id) -> Option<u64> {
    match types.info(ty) {
        TypeInfo::Vector { count, .. } => Some(count.into()),
        TypeInfo::Array { length, .. } => constants.scalar(length),
        _ => types.child_count(ty),
    }
}

/// A part of a stored value that is to be printed.
pub struct Selected {
    pub name: PlaceName,
    /// The way to it from the whole value.
    pub indices: Vec<u32>,
    /// It is printed wherever all the conditions of any one list hold.
    pub when: Vec<Vec<Condition>>,
    /// Whether more than a bare `*` asks for it, or for a part of it.
    pub is_named: bool,
}

/// The search of one stored value.
#[derive(Default)]
struct Search {
    found: Vec<Selected>,
    seen: usize,
    /// Why it could not be searched in full.
    shortfall: Option<&'static str>,
}

impl Tracer<'_> {
    /// The place, or those parts of it that the patterns select.
    pub(super) fn select(&mut self, e: &Emitter, name: PlaceName, ty: Id) -> Result<Vec<Selected>> {
        let mut search = Search::default();
        self.search(e.shader, name.clone(), ty, &mut Vec::new(), &mut search);
        match search.shortfall {
            _ if !e.types().is_data(ty) => Ok(Vec::new()),
            Some(reason) => Err(untraceable(e, &name, reason)),
            None => Ok(search.found),
        }
    }

    /// It also keeps track of names, and of the patterns that match.
    fn search(
        &mut self,
        shader: &Shader,
        name: PlaceName,
        ty: Id,
        indices: &mut Vec<u32>,
        search: &mut Search,
    ) {
        let unqualified = name.selectors.iter().filter(|selector| !selector.is_qualified);
        self.stored_names.extend(unqualified.map(|selector| selector.name.clone()));
        let (mut when, mut looks_inside) = (Vec::new(), self.holders.contains(&ty));
        let mut is_named = false;
        let lengths: Vec<Option<u64>> =
            name.containers.iter().map(|&ty| length_of(shader.types(), &self.constants, ty)).collect();
        let heeds_wildcards = self.heeds_wildcards;
        for pattern in self.patterns.iter().filter(|one| heeds_wildcards || !one.text.starts_with('*')) {
            let overshot = pattern.overshoots(&name, &lengths);
            if let Some(length) = overshot {
                let largest = self.overshot.entry(pattern.text.to_owned()).or_default();
                *largest = length.max(*largest);
            }
            match pattern.test(&name) {
                Some(Match::Whole(conditions)) => {
                    when.push(conditions);
                    is_named |= pattern.text != EVERYTHING;
                    if overshot.is_none() && !self.matched.iter().any(|text| text == pattern.text) {
                        self.matched.push(pattern.text.to_owned());
                    }
                }
                Some(Match::Inside) => looks_inside = true,
                None => {}
            }
        }
        let is_always_whole = when.iter().any(Vec::is_empty);
        if !when.is_empty() {
            let is_named = is_named || looks_inside;
            search.found.push(Selected { name: name.clone(), indices: indices.clone(), when, is_named });
        }
        if is_always_whole || !looks_inside {
            return;
        }
        let count = match (shader.types().info(ty), length_of(shader.types(), &self.constants, ty)) {
            (TypeInfo::Array { .. }, None) => {
                return search.shortfall = Some("an array in it has no fixed length");
            }
            (_, count) => count.unwrap_or(0),
        };
        for index in 0..count {
            search.seen += 1;
            if search.found.len() >= MOST_PARTS_PRINTED || search.seen > MOST_PARTS_SEEN {
                return search.shortfall = Some("it has too many parts");
            }
            indices.push(index as u32);
            let part = name.part(shader, ty, index);
            self.search(shader, part, shader.types().child(ty, index as usize), indices, search);
            indices.pop();
        }
    }
}
