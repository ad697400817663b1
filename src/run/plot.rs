//! A plot's values, from what its shader has left.

use bytes::Bytes;

use super::execute::Stop;
use super::launch::{Launch, volume};
use super::{CompiledPlan, Device, Outcome};
use crate::Result;
use crate::format::Scalar;
use crate::ir::Stage;
use crate::passes::channel::tool_memory::Tool;
use crate::passes::plot::flush::WORDS_OF_A_TARGET;
use crate::passes::plot::{self, Plotted};
use crate::passes::sanitize::spread::{MARK_WORDS, Spread};

/// A value for each invocation of one shader. The layers of a dispatch stand one under the other.
pub struct Plot {
    pub label: String,
    /// Where the run has several.
    pub pass: Option<u32>,
    pub size: [u32; 2],
    /// Whether its first row is shown at the bottom, as on Shadertoy.
    pub is_bottom_up: bool,
    pub scalar: Scalar,
    pub components: usize,
    source: Source,
}

enum Source {
    Variable {
        plotted: Plotted,
        memories: Vec<Bytes>,
        words_in_each: usize,
        samples: usize,
    },
    /// Whether each pixel has any.
    Findings(Vec<bool>),
}

impl Plot {
    pub fn namesakes(&self) -> usize {
        if let Source::Variable { plotted, .. } = &self.source { plotted.namesakes } else { 0 }
    }

    fn of_shader(outcome: &Outcome, (pass, shader): (usize, usize), label: &str, source: Source) -> Self {
        let plan = &outcome.compiled().plan;
        let [width, height, depth] = plan.passes[pass].shaders[shader].grid;
        let is_bottom_up = match &plan.passes[pass].launch {
            Launch::Draw { draw, .. } => {
                draw.targets.iter().flatten().any(|&own| plan.store.memories[own].is_bottom_up)
            }
            Launch::Compute { .. } => false,
        };
        let (scalar, components) = match &source {
            Source::Variable { plotted, .. } => (plotted.scalar, plotted.components.len()),
            Source::Findings(_) => (Scalar::Bool, 1),
        };
        let (size, pass) = ([width as u32, (height * depth) as u32], plan.step_and_pass(0, pass as u32).pass);
        Self { label: label.to_owned(), pass, size, is_bottom_up, scalar, components, source }
    }

    pub fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// None where it was never set. Of a pixel with several samples, the first that has a value counts.
    #[inline]
    pub fn value(&self, pixel: usize, component: usize) -> Option<f64> {
        let (plotted, memories, words_in_each, samples) = match &self.source {
            Source::Variable { plotted, memories, words_in_each, samples } => {
                (plotted, memories, *words_in_each, *samples)
            }
            Source::Findings(found) => return Some(u8::from(found[pixel]).into()),
        };
        let word = |texel: usize, number: u32| {
            let (memory, within) = match memories.len() {
                1 => (0, number as usize),
                _ => (number as usize / WORDS_OF_A_TARGET, number as usize % WORDS_OF_A_TARGET),
            };
            u64::from(u32::from_le_bytes(memories[memory].as_chunks().0[texel * words_in_each + within]))
        };
        let own = plotted.components[component];
        let texel =
            (pixel * samples..(pixel + 1) * samples).find(|&texel| word(texel, plotted.first_word) != 0)?;
        let first = (word(texel, plotted.first_word) >> own & 1 == 1).then(|| plotted.word_of(own))?;
        let high = if plot::words_in(plotted.scalar) > 1 { word(texel, first + 1) } else { 0 };
        let bits = plotted.scalar.truncate(high << u32::BITS | word(texel, first));
        Some(plotted.scalar.number(bits).to_f64())
    }
}

impl Outcome {
    /// From the last shader that has the name. None if the run has no results.
    pub(crate) fn plot_of(&self, name: &str) -> Option<Plot> {
        self.results.as_ref()?;
        let compiled = self.compiled();
        let (place, plotted) = shaders_of(compiled).rev().find_map(|(pass, shader)| {
            let plotted = compiled.passes[pass].modules[shader].plots.iter().find(|one| one.name == name)?;
            Some(((pass, shader), plotted.clone()))
        })?;
        let (pass, memories) =
            (&compiled.plan.passes[place.0], self.tool_bytes(place.0, place.1, Tool::Plots));
        let samples =
            if let Launch::Draw { draw, .. } = &pass.launch { draw.state.samples as usize } else { 1 };
        let words_in_each = memories[0].len()
            / size_of::<u32>()
            / samples
            / volume(pass.shaders[place.1].grid).max(1) as usize;
        let label = plotted.label.clone();
        Some(Plot::of_shader(
            self,
            place,
            &label,
            Source::Variable { plotted, memories, words_in_each, samples },
        ))
    }

    /// Of the first pass that has any in a pixel or an invocation, or else of the last.
    pub(crate) fn plot_of_findings(&self, label: &str) -> Option<Plot> {
        self.results.as_ref()?;
        let plan = &self.compiled().plan;
        let with_pixels =
            |&(pass, shader): &(usize, usize)| plan.passes[pass].shaders[shader].stage != Stage::Vertex;
        let mut plots = shaders_of(self.compiled())
            .filter(with_pixels)
            .map(|place| (place, self.found_in(place)))
            .peekable();
        let (place, found) = loop {
            let (place, found) = plots.next()?;
            if found.contains(&true) || plots.peek().is_none() {
                break (place, found);
            }
        };
        Some(Plot::of_shader(self, place, label, Source::Findings(found)))
    }

    /// By invocation.
    fn found_in(&self, (pass, shader): (usize, usize)) -> Vec<bool> {
        let grid @ [width, height, _] = self.compiled().plan.passes[pass].shaders[shader].grid;
        let mut spread = Spread::default();
        self.findings().iter().for_each(|finding| spread.take_in(&finding.spread));
        let marks = self.tool_bytes(pass, shader, Tool::Marks).pop().unwrap_or_default();
        let site_bits = spread.site_bits(pass as u32);
        let each = marks.as_chunks::<{ MARK_WORDS as usize * size_of::<u32>() }>().0.iter();
        let mut found = Vec::from_iter(each.map(|bits| u128::from_le_bytes(*bits) & site_bits != 0));
        found.resize(volume(grid) as usize, false);
        for [x, y, z] in spread.invocations(pass as u32).map(|id| id.map(u64::from)) {
            found.get_mut(((z * height + y) * width + x) as usize).into_iter().for_each(|own| *own = true);
        }
        found
    }
}

impl Device {
    /// Runs only the first steps of a plan, and prints nothing.
    pub(crate) fn execute_steps(&mut self, compiled: &CompiledPlan, steps: u32) -> Result<Outcome> {
        let stop = Some(Stop::After(u64::from(steps) * compiled.passes.len() as u64));
        self.execute(&CompiledPlan { stop, ..compiled.clone() }, None)
    }
}

/// Each as its pass, and its place in that.
fn shaders_of(compiled: &CompiledPlan) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    compiled
        .passes
        .iter()
        .enumerate()
        .flat_map(|(pass, own)| (0..own.modules.len()).map(move |shader| (pass, shader)))
}
