//! Puts a user's shader in the place of a program's module, if the program's pipelines would fit it.

use std::collections::BTreeMap;

use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::layout::Layouts;
use crate::ir::parts::TypeInfo;
use crate::ir::reflect::Reflector;
use crate::ir::{EntryPoint, Shader, Stage, interface};
use crate::requirements::Requirements;
use crate::spirv::{Decoration, Id, StorageClass};
use crate::vulkan::GROUPS;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Replacement {
    pub pattern: String,
    pub file: String,
    pub shader: Shader,
}

impl Replacement {
    pub fn has_stage(&self, stage: Stage) -> bool {
        self.shader.entries.all().iter().any(|entry| entry.stage == Some(stage))
    }

    /// The shader, with the entry points of `original`, which is called `name`. `core_features` has a bit for each
    /// that the device has on.
    pub fn fitted_to(&self, original: &Shader, name: &str, core_features: u64) -> Result<Shader> {
        let (mut shader, sides) = (self.shader.clone(), Sides { file: &self.file, module: name });
        let mut taken: Vec<usize> = Vec::new();
        for theirs in original.entries.all() {
            let own = self.counterpart(&theirs).filter(|own| !taken.contains(&own.index));
            let own =
                own.ok_or_else(|| sides.differ("has no such one", &format!("has the entry point {theirs}")))?;
            sides.compare(&Interface::of(&self.shader, &own)?, &Interface::of(original, &theirs)?)?;
            shader.entries.rename(&own, &theirs.name);
            taken.push(own.index);
        }
        let [own, mut known_to_be_on] = [&shader, original].map(|one| Requirements::of(one, false).features);
        let core = GROUPS[0].members().enumerate().filter(|(place, _)| core_features >> place & 1 != 0);
        known_to_be_on.extend(core.map(|(_, name)| name));
        match own.difference(&known_to_be_on).next() {
            Some(feature) => {
                Err(sides.differ(&format!("needs the feature {feature}"), "does not, so it may be off"))
            }
            None => Ok(shader),
        }
    }

    /// The entry point of that stage and name, or else the only one of that stage.
    fn counterpart(&self, theirs: &EntryPoint) -> Option<EntryPoint> {
        let mut of_stage = self.shader.entries.all();
        of_stage.retain(|own| own.stage == theirs.stage);
        let only = of_stage.first().filter(|_| of_stage.len() == 1);
        of_stage.iter().find(|own| own.name == theirs.name).or(only).cloned()
    }
}

/// A descriptor, the push constants, a location or a constant.
struct Item {
    name: Option<String>,
    /// In words. Both sides must have the same.
    kind: String,
    /// Each with its unit. A replacement may take less of each.
    amounts: Vec<(u64, &'static str)>,
}

impl Item {
    fn describe(&self) -> String {
        let name = self.name.as_ref().map(|name| format!("`{name}`, ")).unwrap_or_default();
        let known = self.amounts.iter().filter(|(amount, _)| !matches!(*amount, 0 | 1 | u64::MAX));
        format!(
            "{name}{}{}",
            self.kind,
            String::from_iter(known.map(|(amount, unit)| format!(" of {amount} {unit}")))
        )
    }

    fn fits_in(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.amounts.iter().zip(&other.amounts).all(|(own, other)| own.0 <= other.0)
    }
}

/// Each item by its place, in words.
#[derive(Default)]
struct Interface {
    /// What the pipeline must give.
    taken: BTreeMap<String, Item>,
    /// What the program and the next stage may count on.
    given: BTreeMap<String, Item>,
    constants: BTreeMap<String, Item>,
}

impl Interface {
    fn of(shader: &Shader, entry: &EntryPoint) -> Result<Self> {
        let (constants, reflector) =
            (ConstantValues::new(shader, &Default::default()), Reflector { shader, entry });
        let mut own = Self::default();
        for variable in usage::variables(shader, entry) {
            let place = match shader.annotations.binding(variable.id) {
                Some((set, binding)) => format!("binding {set}.{binding}"),
                None if variable.class == Some(StorageClass::PushConstant) => "the push constants".to_owned(),
                None => continue,
            };
            own.taken.insert(place, resource(shader, &constants, variable.id)?);
        }
        for (class, word, items) in
            [(StorageClass::Input, "input", &mut own.taken), (StorageClass::Output, "output", &mut own.given)]
        {
            for (location, varying) in interface::by_location(&reflector.ports(class, &constants)?) {
                let item = Item {
                    name: varying.name,
                    kind: number(varying.scalar),
                    amounts: vec![(varying.count.into(), "components")],
                };
                items.insert(format!("{word} location {location}"), item);
            }
        }
        let spec_constants = reflector.spec_constants();
        let size_constants = usage::workgroup_size_constants(shader, entry);
        for (axis, size) in usage::workgroup_size(shader, entry, &constants).into_iter().flatten().enumerate()
        {
            let kind = match spec_constants.iter().find(|one| size_constants.get(axis) == Some(&one.id)) {
                Some(constant) => format!("constant_id {} with the default {size}", constant.spec_id),
                None => size.to_string(),
            };
            let place = format!("the workgroup's size in {}", ["x", "y", "z"][axis]);
            own.given.insert(place, Item { name: None, kind, amounts: Vec::new() });
        }
        for constant in spec_constants {
            let item = Item { name: constant.name, kind: number(constant.scalar), amounts: Vec::new() };
            own.constants.insert(format!("constant_id {}", constant.spec_id), item);
        }
        Ok(own)
    }
}

fn number(scalar: Scalar) -> String {
    format!("a value of type {}", scalar.name())
}

fn resource(shader: &Shader, constants: &ConstantValues, variable: Id) -> Result<Item> {
    let (types, annotations) = (shader.types(), &shader.annotations);
    let ty = types.without_arrays(types.pointee_of(variable));
    let descriptors = match types.info(types.pointee_of(variable)) {
        TypeInfo::Array { length, .. } => constants.scalar(length).unwrap_or(u64::MAX),
        _ => 1,
    };
    let mut amounts = vec![(descriptors, "descriptors")];
    let kind = match (types.class_of(variable), types.info(ty)) {
        (Some(StorageClass::UniformConstant), TypeInfo::Sampler) => "a sampler".to_owned(),
        (Some(StorageClass::UniformConstant), TypeInfo::SampledImage { image: own }) => {
            image(shader, own) + " with a sampler"
        }
        (Some(StorageClass::UniformConstant), _) => image(shader, ty),
        (class, _) => {
            let layout = Layouts::new(shader, constants).of(ty)?;
            let is_storage =
                class == Some(StorageClass::StorageBuffer) || annotations.has(ty, Decoration::BufferBlock);
            // A storage buffer is often larger than its type.
            amounts.extend((!is_storage).then_some((layout.size, "bytes")));
            match class {
                Some(StorageClass::PushConstant) => "a block",
                _ if is_storage => "a storage buffer",
                _ => "a uniform buffer",
            }
            .to_owned()
        }
    };
    Ok(Item { name: annotations.name(variable).or(annotations.name(ty)).map(str::to_owned), kind, amounts })
}

fn image(shader: &Shader, ty: Id) -> String {
    let TypeInfo::Image(image) = shader.types().info(ty) else {
        return "an acceleration structure".to_owned();
    };
    let shape =
        image.dim.map(|dim| format!("{dim:?}").trim_start_matches("Dim").to_owned()).unwrap_or_default();
    let traits =
        [(image.arrayed, " array"), (image.multisampled, " multisampled"), (image.storage, " storage")];
    let traits = String::from_iter(traits.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word));
    let texel = shader
        .types()
        .shape(image.texel)
        .map(|(scalar, _)| format!(" of {}", scalar.name()))
        .unwrap_or_default();
    format!("a {shape}{traits} image{texel}")
}

struct Sides<'a> {
    file: &'a str,
    module: &'a str,
}

impl Sides<'_> {
    fn differ(&self, own: &str, theirs: &str) -> Error {
        error!(Usage, "{} {own}, but the program's module {} {theirs}", self.file, self.module)
    }

    fn compare(&self, own: &Interface, theirs: &Interface) -> Result<()> {
        let describe = |item: Option<&Item>| item.map_or("nothing".to_owned(), Item::describe);
        let mismatch = |place: &str, own: Option<&Item>, theirs: Option<&Item>, remark: &str| {
            Err(self.differ(
                &format!("has {} at {place}", describe(own)),
                &format!("uses {} there{remark}", describe(theirs)),
            ))
        };
        for (place, item) in &own.taken {
            if !theirs.taken.get(place).is_some_and(|other| item.fits_in(other)) {
                let is_its_namesake = |other: &Item| item.name.is_some() && other.name == item.name;
                let elsewhere =
                    theirs.taken.iter().find(|(own, other)| *own != place && is_its_namesake(other));
                let elsewhere = elsewhere.map(|(own, _)| format!(", and has that name at {own}"));
                return mismatch(place, Some(item), theirs.taken.get(place), &elsewhere.unwrap_or_default());
            }
        }
        for (place, item) in &theirs.given {
            if !own.given.get(place).is_some_and(|other| item.fits_in(other)) {
                return mismatch(place, own.given.get(place), Some(item), "");
            }
        }
        for (place, item) in &own.constants {
            if let Some(other) = theirs.constants.get(place).filter(|other| !item.fits_in(other)) {
                return mismatch(place, Some(item), Some(other), "");
            }
        }
        Ok(())
    }
}
