//! How each sampler reads, from the user's settings.

use super::RunOptions;
use super::bind::names;
use crate::Result;
use crate::diagnostic::error;
use crate::gpu::{Sampler, Wrap};
use crate::ir::reflect::{Resource, ResourceKind};

pub fn check_sampler_names(resources: &[Resource], options: &RunOptions) -> Result<()> {
    let samplers = resources
        .iter()
        .filter(|one| matches!(one.kind, ResourceKind::Sampler | ResourceKind::Image { combined: true, .. }));
    let known: Vec<String> = samplers.flat_map(names).map(|(name, _)| name).collect();
    let mut named = options.samplers.iter().filter_map(|setting| Some(setting.split_once('=')?.0));
    let wrong = named.find(|name| !known.iter().any(|known| known == name));
    wrong
        .map_or(Ok(()), |name| Err(error!(Usage, "the shader has no sampler `{name}`").suggest(name, &known)))
}

pub fn sampler_for(resource: &Resource, options: &RunOptions) -> Result<Sampler> {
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
    // Integer images cannot be filtered.
    sampler.linear &= !matches!(resource.kind, ResourceKind::Image { texel, .. } if !texel.is_float());
    Ok(sampler)
}
