//! Makes each invocation keep the last value that it gives a variable, and [leave](flush) that as it ends.
//!
//! The assignments are those that a trace of the same name would print.

mod choose;
pub mod flush;

use super::channel::pack;
use super::place_name::{Index, PlaceName, Step};
use super::trace::{self, Observer, Selected, pattern};
use super::{Context, Progress, Settings};
use crate::Result;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::spirv::{Id, Op};
use choose::Chosen;

/// Of a picture: 8192 by 8192.
pub const MOST_PIXELS: u64 = 1 << 26;

#[derive(Clone, Debug, Default)]
pub struct Plots {
    pub names: Vec<String>,
    /// Whether fragments compete for a pixel. Their values then go to colour targets, so the same one wins.
    pub use_targets: bool,
}

/// What a shader leaves of one name. Each invocation has a word with a bit for each component that it has set, and
/// then the components.
#[derive(Clone, Debug)]
pub struct Plotted {
    /// As it was asked for.
    pub name: String,
    /// With its function, if others have one of that name.
    pub label: String,
    /// How many variables of its function have its name. A store to any of them counts.
    pub namesakes: usize,
    pub scalar: Scalar,
    /// Those that were asked for.
    pub components: Vec<u32>,
    /// Among all that an invocation leaves.
    pub first_word: u32,
}

impl Plotted {
    pub fn word_of(&self, component: u32) -> u32 {
        self.first_word + 1 + component * words_in(self.scalar)
    }
}

pub fn words_in(scalar: Scalar) -> u32 {
    scalar.size().div_ceil(4)
}

pub fn is_on(settings: &Settings) -> bool {
    !settings.plots.names.is_empty()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let settings = context.settings;
    for name in &settings.plots.names {
        let Some(chosen) = choose::choose(shader, settings, name, &mut context.products.traceable_names)?
        else {
            continue;
        };
        let (zero, count) = (shader.declare().const_u32(0), 1 + chosen.count * words_in(chosen.scalar));
        let words = Vec::from_iter((0..count).map(|_| variables::add_private(shader, "plot_word", zero)));
        let patterns = [chosen.pattern.clone()];
        trace::observe(shader, settings, &patterns, &mut Keeper { chosen: &chosen, words: &words })?;
        let Chosen { pattern, label, scalar, components, namesakes, .. } = chosen;
        let label = label.map_or(name.clone(), |label| label + &name[pattern.len()..]);
        let first_word = context.plot_words.len() as u32;
        context.products.plots.push(Plotted {
            name: name.clone(),
            label,
            namesakes,
            scalar,
            components,
            first_word,
        });
        context.plot_words.extend(words);
    }
    Ok(!context.plot_words.is_empty())
}

/// The component that a place is, if it is one of a vector.
fn component_of(name: &PlaceName) -> Option<Index> {
    if let Some(&Step::Component(index)) = name.steps.last() { Some(index) } else { None }
}

/// Copies each assignment of the chosen variable to private variables, which are laid out as [`Plotted`] says.
struct Keeper<'a> {
    chosen: &'a Chosen,
    words: &'a [Id],
}

impl Observer for Keeper<'_> {
    fn assigned(&mut self, e: &mut Emitter, part: &Selected, value: Id) -> Result<()> {
        if part.name.variable() != self.chosen.variable {
            return Ok(());
        }
        let is_selected = pattern::holds(e, &part.when);
        for component in 0..self.chosen.count {
            let (own, is_set) = match component_of(&part.name) {
                None if self.chosen.count == 1 => (value, is_selected),
                None => (e.extract(value, component), is_selected),
                Some(Index::Known(known)) if known == u64::from(component) => (value, is_selected),
                // A word that nothing used would be removed before it is flushed.
                Some(Index::Known(_)) => (value, e.declare().const_bool(false)),
                Some(Index::Value(index)) => {
                    let number = e.constant_like(index, component.into());
                    let is_it = e.compare(Op::IEqual, index, number);
                    (value, e.binary(Op::LogicalAnd, is_selected, is_it))
                }
            };
            self.keep(e, component, own, is_set);
        }
        Ok(())
    }

    fn follows_values(&self) -> bool {
        true
    }
}

impl Keeper<'_> {
    fn keep(&self, e: &mut Emitter, component: u32, value: Id, is_set: Id) {
        let (mut new, bit) = (Vec::new(), (1u32 << component).into_id(e));
        pack::pack_value(e, value, &mut new);
        let mask = e.load(self.words[0]);
        let with_bit = e.binary(Op::BitwiseOr, mask, bit);
        let own = &self.words[(1 + component * words_in(self.chosen.scalar)) as usize..];
        let updates = own.iter().zip(new).take(words_in(self.chosen.scalar) as usize);
        for (&variable, new) in updates.chain([(&self.words[0], with_bit)]) {
            let old = e.load(variable);
            let kept = e.select(is_set, new, old);
            e.store(variable, kept);
        }
    }
}
