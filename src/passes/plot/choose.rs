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
use crate::passes::place_name::{PlaceName, Step, VariableName, function_name, swizzle};
use crate::passes::trace::{self, Observer, Selected};
use crate::spirv::{Id, Instruction, view};

pub struct Chosen {
    /// It selects the whole scalar or vector.
    pub pattern: String,
    pub variable: VariableName,
    /// Its whole name, if the pattern alone would not tell which it is.
    pub label: Option<String>,
    pub namesakes: usize,
    pub scalar: Scalar,
    pub count: u32,
    pub components: Vec<u32>,
}

/// A place that a name selects.
#[derive(Clone, PartialEq)]
struct Candidate {
    variable: VariableName,
    /// How many indices follow its last name, less that of a component.
    indices: usize,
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
        let since_a_name = part.name.steps.iter().rev().take_while(|step| !matches!(step, Step::Member(_)));
        let indices = since_a_name.filter(|step| matches!(step, Step::Element(_))).count();
        let candidate = Candidate { variable: part.name.variable(), indices, shape };
        if !self.0.contains(&candidate) {
            self.0.push(candidate);
        }
        Ok(())
    }

    fn follows_values(&self) -> bool {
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
        let observed = trace::observe(&mut shader.clone(), settings, &[pattern.to_owned()], &mut survey)?;
        known.extend(observed.names);
        if let Some(&length) = observed.overshot.get(pattern).filter(|_| observed.matched.is_empty()) {
            return Err(trace::past_the_end(pattern, length));
        }
        Ok(survey.0)
    };
    if let Some((vector, components)) = split_components(name) {
        let has_them = |one: &Candidate| {
            let is_long_enough =
                |&(_, count): &(Scalar, u32)| count > 1 && components.iter().all(|&own| own < count);
            // In `a[1]`, the index is a component only if `a` is the vector, and no array of them.
            let is_whole = !name.ends_with(']') || one.indices == last_part(vector).matches('[').count();
            is_whole
                && one.shape.as_ref().is_ok_and(is_long_enough)
                && last_name(&one.variable.path) == last_name(vector)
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
    let (vector, letters) = name.rsplit_once('.')?;
    Some((vector, swizzle(letters)?))
}

fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn last_name(path: &str) -> &str {
    let last = last_part(path);
    last.split('[').next().unwrap_or(last)
}

/// A variable comes before a member of its name, a global before a local, and then the one nearest the entry point.
fn settle(
    shader: &Shader,
    settings: &Settings,
    (pattern, mut candidates): (&str, Vec<Candidate>),
    components: Option<Vec<u32>>,
) -> Result<Option<Chosen>> {
    let depths = call_depths(shader, settings);
    let rank = |one: &Candidate| {
        let depth =
            one.variable.function.as_ref().map_or(Some(0), |function| Some(depths.get(function)? + 1))?;
        Some((one.variable.path.matches('.').count(), depth))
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
        &[Candidate { ref variable, shape: Ok((scalar, count)), .. }] => Ok(Some(Chosen {
            pattern: pattern.to_owned(),
            label: (has_namesakes || last_name(&variable.path) != last_name(pattern))
                .then(|| variable.to_string()),
            variable: variable.clone(),
            namesakes: namesakes(shader, variable),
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

/// How many variables of a local's function have its name. In WGSL, each `let` is a named value.
fn namesakes(shader: &Shader, VariableName { function, path }: &VariableName) -> usize {
    let root = path.split('.').next();
    let is_one = |one: &&Instruction| {
        let is_a_let = shader.preamble.is_from_naga() && view::Load::of(one).is_none();
        (is_a_let || view::Variable::of(one).is_some()) && shader.annotations.name(one.result) == root
    };
    let own = shader
        .functions
        .iter()
        .filter(|one| function.is_some() && function_name(shader, one.id()) == *function);
    own.flat_map(|one| one.instructions()).filter(is_one).count()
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
