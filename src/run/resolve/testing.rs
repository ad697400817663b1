//! Resolves small runs, for the unit tests of each job.

use super::resolved::Resolved;
use crate::data::Memory;
use crate::ir::ValidShader;
use crate::ir::testing::{compiled, glsl};
use crate::run::{Data, Pass, RunOptions};

pub fn compute(source: &str) -> Pass {
    Pass::of(vec![ValidShader::new(glsl(source)).unwrap()])
}

pub fn draw(vertex: &str, fragment: &str) -> Pass {
    let stage =
        |(name, source)| ValidShader::new(compiled(name, &format!("#version 460\n{source}"))).unwrap();
    Pass::of([("a.vert", vertex), ("a.frag", fragment)].map(stage).into())
}

/// Each value is `NAME=VALUE`.
pub fn with_values(values: &[&str]) -> RunOptions {
    let parse = |text: &&str| {
        text.split_once('=').map(|(name, value)| (name.to_owned(), Data::parse(value).unwrap()))
    };
    RunOptions { set: values.iter().filter_map(parse).collect(), ..RunOptions::default() }
}

pub fn resolved(passes: Vec<Pass>, options: &RunOptions) -> Resolved {
    super::resolve(passes, options, None).unwrap_or_else(|error| panic!("{error}"))
}

pub fn refusal(passes: Vec<Pass>, options: &RunOptions) -> String {
    super::resolve(passes, options, None).err().expect("it is refused").to_string()
}

/// The index of the memory behind each descriptor of a pass.
pub fn descriptors(run: &Resolved, pass: usize) -> Vec<usize> {
    run.passes[pass].bound.memories().collect()
}

pub fn memory<'a>(run: &'a Resolved, name: &str) -> &'a Memory {
    run.store.memories.iter().find(|memory| memory.name == name).expect(name)
}
