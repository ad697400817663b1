//! How each sampler reads, from the user's settings.

use rustc_hash::FxHashMap;

use super::bind::{Bound, names};
use crate::Result;
use crate::api_names::SAMPLERS;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::{Adapter, Sampler, Wrap};
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::RunOptions;
use crate::spirv::Id;
use crate::vulkan::resources::{ImageShape, Usage};

/// A portability subset may leave this out.
const COMPARISON: &str = "mutableComparisonSamplers";

const FILTERS: [&str; 2] = ["nearest", "linear"];
const WRAPS: [(&str, Wrap); 4] =
    [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror), ("border", Wrap::Border)];

/// Each word, with the name of its sampler. That is empty for all samplers.
fn words(options: &RunOptions) -> impl Iterator<Item = (&str, &str)> {
    let settings = options.samplers.iter().map(|setting| setting.split_once('=').unwrap_or(("", setting)));
    settings.flat_map(|(name, words)| words.split(',').map(move |word| (name.trim(), word.trim())))
}

/// Fails on a name or a word that does not exist, and on words that contradict each other.
pub fn check_settings<'a>(resources: impl Iterator<Item = &'a Resource>, options: &RunOptions) -> Result<()> {
    let samplers = resources.filter(|one| has_sampler(one));
    let known: Vec<String> = samplers.flat_map(names).map(|(name, _)| name).collect();
    if let Some(setting) = options.samplers.iter().find(|setting| setting.trim_start().starts_with('=')) {
        return Err(error!(Usage, "{SAMPLERS} `{setting}` has no name before its `=`")
            .help("name a sampler, or leave out the `=` to set them all"));
    }
    for (name, word) in words(options) {
        if !name.is_empty() && !known.iter().any(|known| known == name) {
            return Err(error!(Usage, "the shader has no sampler `{name}`").suggest(name, &known));
        }
        let all = FILTERS.into_iter().chain(WRAPS.map(|(word, _)| word));
        if !all.clone().any(|known| known == word) {
            return Err(error!(Usage, "`{word}` is not a sampler setting").suggest(word, all));
        }
    }
    apply(&mut Sampler::default(), words(options).filter(|(name, _)| name.is_empty()))
}

fn apply<'a>(sampler: &mut Sampler, words: impl Iterator<Item = (&'a str, &'a str)>) -> Result<()> {
    let (mut filter, mut wrapping) = (None, None);
    for (_, word) in words {
        let wrap = WRAPS.into_iter().find(|(own, _)| *own == word);
        let earlier = if wrap.is_some() { wrapping.replace(word) } else { filter.replace(word) };
        if let Some(earlier) = earlier.filter(|earlier| *earlier != word) {
            return Err(error!(Usage, "{SAMPLERS} gives both `{earlier}` and `{word}`")
                .help("a sampler has one filter and one way to wrap; set another sampler as NAME=WORD"));
        }
        match wrap {
            Some((_, wrap)) => sampler.wrap = wrap,
            None => sampler.linear = word == "linear",
        }
    }
    Ok(())
}

/// The samplers of one shader.
pub struct Samplers<'a> {
    pub resources: &'a [Resource],
    pub options: &'a RunOptions,
    /// By variable: how a capture has each, before the options apply.
    pub captured: FxHashMap<Id, Sampler>,
}

impl Samplers<'_> {
    /// Its own words outrank those for all samplers.
    pub fn of(&self, resource: &Resource) -> Result<Sampler> {
        let captured = self.captured.get(&resource.variable).copied().unwrap_or_default();
        let mut sampler = Sampler { compares: resource.compares, ..captured };
        apply(&mut sampler, words(self.options).filter(|(name, _)| name.is_empty()))?;
        apply(
            &mut sampler,
            words(self.options).filter(|(name, _)| names(resource).any(|own| own.0 == *name)),
        )?;
        // Integer images cannot be filtered, so a sampler that reads no other stays nearest.
        let has_floats =
            |one: &Resource| matches!(one.kind, ResourceKind::Image { texel, .. } if texel.is_float());
        sampler.linear &=
            resource.compares || has_floats(resource) || self.partners(resource).any(has_floats);
        Ok(sampler)
    }

    /// Whether a linear one reads this image.
    pub fn filter(&self, resource: &Resource) -> bool {
        let is_linear = |one: &Resource| has_sampler(one) && self.of(one).is_ok_and(|sampler| sampler.linear);
        matches!(resource.kind, ResourceKind::Image { .. }) && self.partners(resource).any(is_linear)
    }

    fn partners(&self, resource: &Resource) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(|one| resource.sampled_with.contains(&one.variable))
    }
}

fn has_sampler(resource: &Resource) -> bool {
    matches!(resource.kind, ResourceKind::Sampler | ResourceKind::Image { combined: true, .. })
}

/// Fails if the device cannot sample as the shader and the settings ask.
pub fn check_on_device(bound: &Bound, store: &Store, adapter: &Adapter) -> Result<()> {
    let mut samplers =
        bound.bindings.iter().flat_map(|binding| &binding.elements).filter_map(|one| one.sampler);
    if samplers.any(|sampler| sampler.compares) && adapter.leaves_out(COMPARISON) {
        return Err(adapter.lacks(&format!("the feature {COMPARISON}")));
    }
    let filtered = bound.filtered.iter().flat_map(|&binding| &bound.bindings[binding as usize].elements);
    for image in filtered.filter_map(|descriptor| Some(&store.memories[descriptor.blob?])) {
        if let Some(Usage::Image(ImageShape { format, .. })) = image.usage
            && !adapter.can_filter(format)
        {
            return Err(error!(
                Device,
                "{} cannot filter `{}`, whose format is {format:?}", adapter.name, image.name
            )
            .help(format!("read it with a nearest sampler; see {SAMPLERS}")));
        }
    }
    Ok(())
}
