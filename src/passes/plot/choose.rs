//! Finds the one variable that a plot's name stands for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::component_of;
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::analysis::usage;
use crate::ir::emit::Emitter;
use crate::ir::printf::record_part;
use crate::passes::Settings;
use crate::passes::place_name::{PlaceName, VariableName, function_name};
use crate::passes::trace::{self, Observer, Selected};
use crate::spirv::{Id, view};

const SWIZZLES: [&str; 2] = ["xyzw", "rgba"];

pub struct Chosen {
    /// It selects the whole scalar or vector.
    pub pattern: String,
    pub variable: VariableName,
    /// Its whole name, if the pattern alone would not tell which it is.
    pub label: Option<String>,
    pub scalar: Scalar,
    pub count: u32,
    pub components: Vec<u32>,
}

/// A place that a name selects.
#[derive(Clone, PartialEq)]
struct Candidate {
    variable: VariableName,
    /// A scalar or a vector. For anything else, the name of its first one.
    shape: std::result::Result<(Scalar, u32), String>,
}

#[derive(Default)]
struct Survey(Vec<Candidate>);

impl Observer for Survey {
    fn assigned(&mut self, e: &mut Emitter, part: &Selected, value: Id) -> Result<()> {
        let of_vector = component_of(&part.name).and(part.name.containers.last().copied());
        let ty = of_vector.unwrap_or(e.types().of(value));
        let shape = record_part(e.types(), ty).map(|own| (own.scalar, own.count.into()));
        let shape = shape.ok_or_else(|| first_part(e.shader, part.name.clone(), ty));
        let candidate = Candidate { variable: part.name.variable(), shape };
        if !self.0.contains(&candidate) {
            self.0.push(candidate);
        }
        Ok(())
    }

    fn follows_arguments(&self) -> bool {
        true
    }
}

fn first_part(shader: &Shader, mut name: PlaceName, mut ty: Id) -> String {
    while record_part(shader.types(), ty).is_none() && shader.types().child(ty, 0).is_some() {
        (name, ty) = (name.part(shader, ty, 0), shader.types().child(ty, 0));
    }
    name.spelled()
}

/// None if the shader assigns nothing of that name. `known` gains the names that it does assign.
pub fn choose(
    shader: &Shader,
    settings: &Settings,
    name: &str,
    known: &mut Vec<String>,
) -> Result<Option<Chosen>> {
    let mut survey = |pattern: &str| -> Result<Vec<Candidate>> {
        let mut survey = Survey::default();
        known
            .extend(trace::observe(&mut shader.clone(), settings, &[pattern.to_owned()], &mut survey)?.names);
        Ok(survey.0)
    };
    if let Some((vector, components)) = split_components(name) {
        let has_them = |one: &Candidate| {
            let is_long_enough =
                |&(_, count): &(Scalar, u32)| count > 1 && components.iter().all(|&own| own < count);
            one.shape.as_ref().is_ok_and(is_long_enough) && last_name(&one.variable.path) == last_name(vector)
        };
        let vectors = Vec::from_iter(survey(vector)?.into_iter().filter(has_them));
        if !vectors.is_empty() {
            return settle(shader, settings, (vector, vectors), Some(components));
        }
    }
    settle(shader, settings, (name, survey(name)?), None)
}

/// The name before `.xy`, `.r` or `[2]`, and the components that those would be of a vector.
fn split_components(name: &str) -> Option<(&str, Vec<u32>)> {
    if let Some((vector, index)) = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        return Some((vector, vec![index.trim().parse().ok()?]));
    }
    let (vector, letters) = name.rsplit_once('.').filter(|(_, letters)| (1..=4).contains(&letters.len()))?;
    let in_set = |set: &str| letters.chars().map(|letter| Some(set.find(letter)? as u32)).collect();
    Some((vector, SWIZZLES.into_iter().find_map(in_set)?))
}

fn last_name(path: &str) -> &str {
    let last = path.rsplit('.').next().unwrap_or(path);
    last.split('[').next().unwrap_or(last)
}

/// A variable comes before a member of its name, and one that is nearer the entry point before another.
fn settle(
    shader: &Shader,
    settings: &Settings,
    (pattern, mut candidates): (&str, Vec<Candidate>),
    components: Option<Vec<u32>>,
) -> Result<Option<Chosen>> {
    let depths = call_depths(shader, settings);
    let rank = |one: &Candidate| {
        let depth = one.variable.function.as_ref().map_or(Some(&0), |function| depths.get(function))?;
        Some((one.variable.path.matches('.').count(), *depth))
    };
    candidates.retain(|one| rank(one).is_some());
    let (has_namesakes, best) = (candidates.len() > 1, candidates.iter().filter_map(rank).min());
    candidates.retain(|one| rank(one) == best);
    let refuse = |cause: &str| error!(Usage, "cannot plot `{pattern}`: {cause}");
    if let Some(part) = candidates.iter().find_map(|one| one.shape.as_ref().err()) {
        return Err(refuse("it is no scalar or vector").help(format!("name a part of it, such as `{part}`")));
    }
    match &candidates[..] {
        [] => Ok(None),
        &[Candidate { ref variable, shape: Ok((scalar, count)) }] => Ok(Some(Chosen {
            pattern: pattern.to_owned(),
            label: (has_namesakes || last_name(&variable.path) != last_name(pattern))
                .then(|| variable.to_string()),
            variable: variable.clone(),
            scalar,
            count,
            components: components.unwrap_or_else(|| (0..count).collect()),
        })),
        [first, rest @ ..] if rest.iter().all(|one| one.variable == first.variable) => {
            Err(refuse("variables of different types have that name").help("give one of them another"))
        }
        several => {
            let names = Vec::from_iter(several.iter().map(|one| format!("`{}`", one.variable)));
            Err(refuse("it stands for several values").help(format!("name one of {}", names.join(", "))))
        }
    }
}

/// By the name of each function that may run: the fewest calls that lead to it.
fn call_depths(shader: &Shader, settings: &Settings) -> FxHashMap<Rc<str>, usize> {
    let mut depths: FxHashMap<Id, usize> = FxHashMap::default();
    for entry in settings.entries(shader) {
        let functions = usage::functions(shader, &entry);
        let mut level = vec![entry.function];
        for depth in 0..functions.len() {
            level.retain(|&function| *depths.entry(function).or_insert(depth) == depth);
            let code =
                functions.iter().filter(|one| level.contains(&one.id())).flat_map(|one| one.instructions());
            level = code.filter_map(view::Call::of).map(|call| call.function).collect();
        }
    }
    let mut by_name: FxHashMap<Rc<str>, usize> = FxHashMap::default();
    for (name, depth) in
        depths.into_iter().filter_map(|(id, depth)| Some((function_name(shader, id)?, depth)))
    {
        by_name.entry(name).and_modify(|least| *least = depth.min(*least)).or_insert(depth);
    }
    by_name
}
