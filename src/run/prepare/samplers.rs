//! How each sampler reads, from the user's settings.

use super::bind::{Bound, names};
use crate::Result;
use crate::api_names::SAMPLERS;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::{Adapter, ImageShape, Sampler, Usage, Wrap};
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::RunOptions;

/// A portability subset may leave this out.
const COMPARISON: &str = "mutableComparisonSamplers";

pub fn check_names<'a>(resources: impl Iterator<Item = &'a Resource>, options: &RunOptions) -> Result<()> {
    let samplers = resources.filter(|one| has_sampler(one));
    let known: Vec<String> = samplers.flat_map(names).map(|(name, _)| name).collect();
    let mut named = options.samplers.iter().filter_map(|setting| Some(setting.split_once('=')?.0));
    let wrong = named.find(|name| !known.iter().any(|known| known == name));
    wrong
        .map_or(Ok(()), |name| Err(error!(Usage, "the shader has no sampler `{name}`").suggest(name, &known)))
}

pub fn sampler_for(resource: &Resource, resources: &[Resource], options: &RunOptions) -> Result<Sampler> {
    let mut sampler = Sampler { compares: resource.compares, ..Sampler::default() };
    let settings = options.samplers.iter().map(|setting| setting.split_once('=').unwrap_or(("", setting)));
    let own = settings.filter(|(name, _)| name.is_empty() || names(resource).any(|own| own.0 == *name));
    for word in own.flat_map(|(_, words)| words.split(',')) {
        match word {
            "nearest" | "linear" => sampler.linear = word == "linear",
            "clamp" => sampler.wrap = Wrap::Clamp,
            "repeat" => sampler.wrap = Wrap::Repeat,
            "mirror" => sampler.wrap = Wrap::Mirror,
            "border" => sampler.wrap = Wrap::Border,
            _ => {
                let words = ["nearest", "linear", "clamp", "repeat", "mirror", "border"];
                return Err(error!(Usage, "`{word}` is not a sampler setting").suggest(word, words));
            }
        }
    }
    // Integer images cannot be filtered, so a sampler that reads no other stays nearest.
    let has_floats =
        |one: &Resource| matches!(one.kind, ResourceKind::Image { texel, .. } if texel.is_float());
    let mut images = resources.iter().filter(|one| resource.sampled_with.contains(&one.variable));
    sampler.linear &= resource.compares || has_floats(resource) || images.any(has_floats);
    Ok(sampler)
}

/// Whether it is an image that a linear sampler reads.
pub fn is_filtered(resource: &Resource, resources: &[Resource], options: &RunOptions) -> bool {
    let is_linear = |one: &Resource| {
        has_sampler(one) && sampler_for(one, resources, options).is_ok_and(|sampler| sampler.linear)
    };
    let mut partners = resources.iter().filter(|one| resource.sampled_with.contains(&one.variable));
    matches!(resource.kind, ResourceKind::Image { .. }) && partners.any(is_linear)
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
