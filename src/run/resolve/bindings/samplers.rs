//! How each sampler reads, from the user's settings.

use ash::vk;
use rustc_hash::FxHashMap;

use super::bind::{Bound, names};
use crate::Result;
use crate::api_names::SAMPLERS;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::Adapter;
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::RunOptions;
use crate::run::capture::manifest::{CapturedSampler as Sampler, CapturedWrap as Wrap};
use crate::spirv::Id;
use crate::vulkan::resources::{ImageShape, Usage};
use crate::vulkan::state::SamplerState;

/// A portability subset may leave this out.
const COMPARISON: &str = "mutableComparisonSamplers";

const FILTERS: [&str; 2] = ["nearest", "linear"];
const MIPMAP: &str = "mipmap";
const WRAPS: [(&str, Wrap, vk::SamplerAddressMode); 4] = [
    ("clamp", Wrap::Clamp, vk::SamplerAddressMode::CLAMP_TO_EDGE),
    ("repeat", Wrap::Repeat, vk::SamplerAddressMode::REPEAT),
    ("mirror", Wrap::Mirror, vk::SamplerAddressMode::MIRRORED_REPEAT),
    ("border", Wrap::Border, vk::SamplerAddressMode::CLAMP_TO_BORDER),
];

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
        let all = FILTERS.into_iter().chain([MIPMAP]).chain(WRAPS.map(|(word, ..)| word));
        if !all.clone().any(|known| known == word) {
            return Err(error!(Usage, "`{word}` is not a sampler setting").suggest(word, all));
        }
    }
    Changes::of(words(options).filter(|(name, _)| name.is_empty())).map(drop)
}

/// What some words say.
#[derive(Clone, Copy, Default)]
struct Changes {
    /// Whether it is linear, and whether it has mip levels.
    filter: Option<(bool, bool)>,
    wrap: Option<Wrap>,
}

impl Changes {
    fn of<'a>(words: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let (mut filter, mut wrapping, mut has_levels) = (None, None, false);
        for (_, word) in words {
            let earlier = match word {
                MIPMAP => {
                    has_levels = true;
                    None
                }
                _ if FILTERS.contains(&word) => filter.replace(word),
                _ => wrapping.replace(word),
            };
            if let Some(earlier) = earlier.filter(|earlier| *earlier != word) {
                return Err(error!(Usage, "{SAMPLERS} gives both `{earlier}` and `{word}`")
                    .help("a sampler has one filter and one way to wrap; set another sampler as NAME=WORD"));
            }
        }
        Ok(Self {
            filter: (filter.is_some() || has_levels).then_some((filter != Some("nearest"), has_levels)),
            wrap: WRAPS.into_iter().find(|(word, ..)| Some(*word) == wrapping).map(|(_, wrap, _)| wrap),
        })
    }

    /// It keeps the levels that it had, but `nearest` blends no two of them.
    fn apply_to(self, mut state: SamplerState) -> SamplerState {
        if let Some((linear, has_levels)) = self.filter {
            let filter = if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }.as_raw();
            (state.mag_filter, state.min_filter) = (filter, filter);
            let mode = if linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST };
            if has_levels || !linear {
                state.mipmap_mode = mode.as_raw();
            }
            if has_levels {
                state.lod_range = [0.0, vk::LOD_CLAMP_NONE];
            }
        }
        self.wrap.into_iter().for_each(|wrap| state.address_modes = [WRAPS[wrap as usize].2.as_raw(); 3]);
        state
    }
}

/// Of a sampler that is no program's.
pub fn state_of(Sampler { linear, mipmap, wrap }: Sampler, compares: bool) -> SamplerState {
    let compare_op = compares.then_some(vk::CompareOp::LESS_OR_EQUAL.as_raw());
    Changes { filter: Some((linear, mipmap)), wrap: Some(wrap) }
        .apply_to(SamplerState { compare_op, ..SamplerState::default() })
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
    fn changes(&self, resource: &Resource) -> Result<Changes> {
        let of_all = Changes::of(words(self.options).filter(|(name, _)| name.is_empty()))?;
        let own =
            Changes::of(words(self.options).filter(|(name, _)| names(resource).any(|own| own.0 == *name)))?;
        Ok(Changes { filter: own.filter.or(of_all.filter), wrap: own.wrap.or(of_all.wrap) })
    }

    /// A program's samplers, with the words on top.
    pub fn of_program(&self, resource: &Resource, states: &[SamplerState]) -> Result<Vec<SamplerState>> {
        let (mut changes, settled) = (self.changes(resource)?, self.of(resource)?);
        changes.filter = changes.filter.map(|_| (settled.linear, settled.mipmap));
        Ok(states.iter().map(|&state| changes.apply_to(state)).collect())
    }

    pub fn of(&self, resource: &Resource) -> Result<Sampler> {
        let (mut sampler, changes) =
            (self.captured.get(&resource.variable).copied().unwrap_or_default(), self.changes(resource)?);
        (sampler.linear, sampler.mipmap) = changes.filter.unwrap_or((sampler.linear, sampler.mipmap));
        sampler.wrap = changes.wrap.unwrap_or(sampler.wrap);
        // Integer images cannot be filtered, so a sampler that reads no other stays nearest.
        let has_floats =
            |one: &Resource| matches!(one.kind, ResourceKind::Image { texel, .. } if texel.is_float());
        sampler.linear &=
            resource.compares || has_floats(resource) || self.partners(resource).any(has_floats);
        Ok(sampler)
    }

    /// Whether one that passes the test reads this image.
    pub fn read(&self, resource: &Resource, test: impl Fn(Sampler) -> bool) -> bool {
        let passes = |one: &Resource| has_sampler(one) && self.of(one).is_ok_and(&test);
        matches!(resource.kind, ResourceKind::Image { .. }) && self.partners(resource).any(passes)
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
    if samplers.any(|sampler| sampler.compare_op.is_some()) && adapter.leaves_out(COMPARISON) {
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
