//! Scalars that take another value in each step.

use crate::api_names::{EACH, NEXT_PASS, STEPS};
use crate::data::Place;
use crate::diagnostic::{counted, ensure, error};
use crate::format::Number;
use crate::gpu::Constants;
use crate::ir::layout::{Leaf, Shape};
use crate::run::resolve::stages::Stages;
use crate::run::resolve::{PlanBuilder, option_error};
use crate::run::{RunOptions, Series};
use crate::vulkan::resources::Usage;
use crate::{Result, limits};

pub struct Varied {
    pub memory: usize,
    pub offset: u64,
    pub leaf: Leaf,
    pub series: Series,
    /// What each value is divided by, if it is a time.
    pub rate: Option<f64>,
}

/// The pipelines of a pass: one for each choice of its varied specialization constants.
pub struct Variants {
    /// By variant and module. Never empty.
    pub constants: Vec<Vec<Constants>>,
    /// Empty if there is one variant.
    by_step: Vec<u8>,
}

impl Varied {
    pub fn bits(&self, step: u32) -> u64 {
        let number = self.series.value(step);
        self.leaf.encode(self.rate.map_or(number, |rate| Number::Double(number.to_f64() / rate))).unwrap_or(0)
    }
}

/// `default` is for options that do not say.
pub fn count_steps(options: &RunOptions, default: u32) -> Result<u32> {
    ensure!(options.steps != Some(0), Usage, "{STEPS} cannot be 0");
    let Some((name, first)) = options.each.first() else { return Ok(options.steps.unwrap_or(default)) };
    let (steps, values) = (first.length(), counted(first.length(), "value"));
    if let Some((other, series)) = options.each.iter().find(|(_, series)| series.length() != steps) {
        return Err(error!(Usage, "{EACH} gives `{name}` {values}, but `{other}` {}", series.length())
            .help("each needs one value for every step"));
    }
    if let Some(asked) = options.steps.filter(|&asked| u64::from(asked) != steps) {
        return Err(error!(Usage, "{STEPS} is {asked}, but {EACH} gives `{name}` {values}")
            .help(format!("leave out {STEPS}: there is a step for each value")));
    }
    ensure!(steps > 0, Usage, "{EACH} gives `{name}` no values");
    steps
        .try_into()
        .map_err(|_| error!(Limit, "{EACH} gives `{name}` {values}, which is past the limit of 2^32 steps"))
}

pub fn resolve(builder: &mut PlanBuilder) -> Result<Vec<Varied>> {
    let mut varied: Vec<Varied> = Vec::new();
    for (name, series) in &builder.asked.options.each {
        let places = places(builder, name).map_err(option_error(EACH, name))?;
        for place in places {
            let one = vary(builder, &place, series).map_err(option_error(EACH, name))?;
            varied.retain(|earlier| (earlier.memory, earlier.offset) != (one.memory, one.offset));
            varied.push(one);
            builder.filled.push(place);
        }
    }
    Ok(varied)
}

fn places(builder: &mut PlanBuilder, name: &str) -> Result<Vec<Place>> {
    if builder.asked.passes.iter().any(|pass| pass.compiled_in.iter().any(|own| own == name)) {
        return Err(error!(Usage, "an `override` is compiled in, so it cannot change between steps")
            .help("make it a uniform"));
    }
    let hits = builder.hits(name)?;
    Ok(builder.hits_to_fill(name, hits)?.into_iter().map(|hit| hit.place).collect())
}

pub fn vary(builder: &mut PlanBuilder, place: &Place, series: &Series) -> Result<Varied> {
    let steps = builder.steps;
    let memory = &mut builder.store.memories[place.memory];
    let is_texel = matches!(memory.usage, Some(Usage::Image(_) | Usage::Texels { .. }));
    let (&Shape::Leaf(leaf), false) =
        (&crate::run::resolve::agreement::unwrapped(&place.layout).shape, is_texel)
    else {
        return Err(error!(Usage, "it is no scalar of a buffer or of constants")
            .help("name one member, component or element"));
    };
    let to_try = match series {
        Series::List(_) => Vec::from_iter(0..steps),
        Series::Range(_) => vec![0, steps - 1],
    };
    if let Some(number) =
        to_try.into_iter().map(|step| series.value(step)).find(|&number| leaf.encode(number).is_none())
    {
        return Err(error!(Usage, "{number} does not fit in {}", leaf.described()));
    }
    let varied =
        Varied { memory: place.memory, offset: place.offset, leaf, series: series.clone(), rate: None };
    leaf.store(memory.room(place.offset, leaf.size())?, varied.bits(0));
    Ok(varied)
}

impl Variants {
    pub fn new(builder: &PlanBuilder, stages: &Stages, varied: &[Varied]) -> Result<Self> {
        let of_module = |reflected: &crate::run::resolve::shaders::reflected::ReflectedShader| {
            let own = reflected.specialization.memories.iter();
            Vec::from_iter(own.filter_map(|(&spec_id, &memory)| {
                Some((spec_id, varied.iter().find(|one| one.memory == memory)?))
            }))
        };
        let by_module = Vec::from_iter(stages.reflected_shaders.iter().map(of_module));
        let Some((_, first)) = by_module.iter().flatten().next() else {
            return Ok(Self { constants: vec![Vec::new()], by_step: Vec::new() });
        };
        let name = &builder.store.memories[first.memory].name;
        let mut variants = Self { constants: Vec::new(), by_step: Vec::new() };
        for step in 0..builder.steps {
            let bytes = |&(spec_id, one): &(u32, &Varied)| {
                (spec_id, one.bits(step).to_le_bytes()[..one.leaf.size() as usize].to_vec())
            };
            let constants =
                Vec::from_iter(by_module.iter().map(|own| Constants::from_iter(own.iter().map(bytes))));
            let known = variants.constants.iter().position(|known| *known == constants);
            variants.by_step.push(known.unwrap_or(variants.constants.len()) as u8);
            if known.is_none() {
                check_variant(stages, &constants, variants.constants.len())
                    .map_err(option_error(EACH, name))?;
                variants.constants.push(constants);
            }
        }
        Ok(variants)
    }

    pub fn of_step(&self, step: u32) -> usize {
        self.by_step.get(step as usize).map_or(0, |&variant| variant.into())
    }
}

fn check_variant(stages: &Stages, constants: &[Constants], earlier: usize) -> Result<()> {
    if earlier >= limits::VARIANTS {
        return Err(error!(
            Limit,
            "each value of a specialization constant takes a pipeline, and these are past the limit of 256"
        )
        .help("make it a push constant"));
    }
    for (reflected, values) in stages.reflected_shaders.iter().zip(constants) {
        if !reflected.keeps_its_shape(values)? {
            return Err(error!(
                Usage,
                "it gives a workgroup or a resource its size, so it cannot change between steps"
            )
            .help(format!("give each value to {NEXT_PASS}")));
        }
    }
    Ok(())
}
