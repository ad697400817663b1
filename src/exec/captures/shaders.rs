//! A command's shaders: what they use, and what each of their variables finds in a capture.

use std::collections::BTreeMap;

use ash::vk::{ImageViewType as ViewType, ShaderStageFlags};
use rustc_hash::FxHashMap;

use super::resources::Resources;
use crate::Result;
use crate::data::TexelFormat;
use crate::diagnostic::{ensure, error};
use crate::exec::Session;
use crate::exec::notices::{
    CommandStage, CopiedCommand, CopiedDescriptor, NeededBinding, Needs, ViewOfImage,
};
use crate::format::Scalar;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::interface::Port;
use crate::ir::layout::Layouts;
use crate::ir::parts::ImageType;
use crate::ir::reflect::{Reflector, Resource, ResourceKind};
use crate::ir::{EntryPoint, Shader, Stage};
use crate::passes::module_names::{ModuleNames, spell_hash};
use crate::run::capture::manifest::{
    CapturedBinding, CapturedConstant, CapturedKind, CapturedShader, CapturedSlot, Code, StoredBytes,
};
use crate::run::resolve::descriptor_groups;
use crate::spirv::{Capability, Dim, StorageClass};
use crate::vulkan::resources::{Aspects, Format};

/// One, or a draw's vertex and then its fragment shader.
pub struct Shaders(pub Vec<CommandShader>);

pub struct CommandShader {
    stage: Stage,
    shader: Shader,
    entry: EntryPoint,
    constants: Vec<CapturedConstant>,
    workgroup_size: Option<[u32; 3]>,
    resources: Vec<Resource>,
    has_registers: bool,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Shaders {
    pub fn new(session: &Session, stages: &[CommandStage]) -> Result<Self> {
        let all = stages
            .iter()
            .map(|stage| CommandShader::new(session, stage))
            .collect::<Result<Vec<CommandShader>>>()?;
        let is_whole = matches!(
            Vec::from_iter(all.iter().map(|own| own.stage))[..],
            [Stage::Compute] | [Stage::Vertex] | [Stage::Vertex, Stage::Fragment]
        );
        ensure!(
            is_whole,
            Usage,
            "its shaders were made before the layer saw them, or from a driver's binary"
        );
        Ok(Self(all))
    }

    pub fn needs(&self) -> Needs {
        let mut bindings: BTreeMap<(u32, u32), NeededBinding> = BTreeMap::new();
        for resource in self.0.iter().flat_map(|own| &own.resources).filter(|one| one.is_used) {
            let Some((set, binding)) = resource.binding else { continue };
            let count = resource.array.unwrap_or(Some(1)).map(|count| count as u32);
            let needed = bindings.entry((set, binding)).or_insert(NeededBinding {
                set,
                binding,
                count,
                is_written: false,
            });
            needed.count = needed.count.zip(count).map(|(known, own)| known.max(own));
            needed.is_written |= resource.is_written();
        }
        let inputs = self
            .0
            .iter()
            .filter(|own| own.stage == Stage::Vertex)
            .flat_map(|own| &own.inputs)
            .filter(|port| port.is_used);
        Needs {
            bindings: bindings.into_values().collect(),
            attributes: inputs.flat_map(|port| &port.slots).map(|slot| slot.location).collect(),
            follows_references: self
                .0
                .iter()
                .any(|own| own.shader.preamble.has_capability(Capability::PhysicalStorageBufferAddresses)),
        }
    }

    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        self.0[0].workgroup_size
    }

    /// With their descriptors and push constants.
    pub fn describe(&self, copied: &CopiedCommand, resources: &mut Resources) -> Result<Vec<CapturedShader>> {
        let places = self.needs().bindings.into_iter().map(|needed| (needed.set, needed.binding));
        let descriptors: FxHashMap<(u32, u32), &[CopiedDescriptor]> =
            places.zip(copied.descriptors.iter().map(Vec::as_slice)).collect();
        let blocks = self
            .0
            .iter()
            .flat_map(|own| &own.resources)
            .filter(|one| one.is_used && matches!(one.kind, ResourceKind::PushConstants(_)));
        let pushed = blocks.max_by_key(|block| block.layout().map(|layout| layout.size)).map(|block| {
            let mut bytes = copied.push_constants.clone();
            bytes.resize(block.layout().map_or(0, |layout| layout.size) as usize, 0);
            resources.add_bytes(block.display_name(), bytes.into())
        });
        let mut all = Vec::new();
        for own in &self.0 {
            let mut bindings = Vec::new();
            for variable in descriptor_groups(&own.resources, own.has_registers)
                .into_iter()
                .map(|views| views[0])
                .filter(|one| one.is_used)
            {
                bindings.push(match variable.binding {
                    Some(place) => describe_binding(
                        variable,
                        place,
                        descriptors.get(&place).copied().unwrap_or_default(),
                        resources,
                    )?,
                    None => CapturedBinding {
                        resource: pushed,
                        ..CapturedBinding::new(CapturedSlot::PushConstants, variable.display_name())
                    },
                });
            }
            let code = Code {
                name: own.shader.name.clone(),
                module: StoredBytes::of_words(&own.shader.to_words()),
                ..Code::default()
            };
            all.push(CapturedShader {
                stage: own.stage.name().to_owned(),
                entry: own.entry.name.clone(),
                code,
                constants: own.constants.clone(),
                bindings,
            });
        }
        Ok(all)
    }
}

impl CommandShader {
    fn new(session: &Session, given: &CommandStage) -> Result<Self> {
        let stage = match ShaderStageFlags::from_raw(given.names.stage) {
            ShaderStageFlags::COMPUTE => Stage::Compute,
            ShaderStageFlags::VERTEX => Stage::Vertex,
            ShaderStageFlags::FRAGMENT => Stage::Fragment,
            other => {
                return Err(error!(
                    Usage,
                    "it has a {} shader",
                    format!("{other:?}").to_lowercase().replace('_', " ")
                ));
            }
        };
        let mut shader = Shader::from_bytes(&given.code)?;
        let names = ModuleNames::of(&shader, spell_hash(given.names.hash));
        shader.name = Some(names.file().or(given.names.module.as_deref()).unwrap_or(&names.hash).to_owned());
        let shader = session.modules.replacement_in(&given.names, &shader).unwrap_or(shader);
        let entry =
            shader.entries.all().into_iter().find(|own| own.stage == Some(stage) && own.name == given.entry);
        let entry = entry
            .ok_or_else(|| error!(Malformed, "its {stage} shader has no entry point `{}`", given.entry))?;

        let (reflector, mut bits, mut constants) =
            (Reflector { shader: &shader, entry: &entry }, FxHashMap::default(), BTreeMap::new());
        for constant in reflector.spec_constants() {
            let Some(set) = given.constants.iter().find(|set| set.id == constant.spec_id) else { continue };
            let own = constant.scalar.load_bits(&set.bytes);
            let own = if constant.scalar == Scalar::Bool { (own != 0).into() } else { own };
            bits.insert(constant.id, own);
            constants.entry(set.id).or_insert(CapturedConstant {
                id: set.id,
                scalar: constant.scalar.name().to_owned(),
                bits: own,
                each: None,
            });
        }
        let values = ConstantValues::new(&shader, &bits);
        Ok(Self {
            stage,
            constants: constants.into_values().collect(),
            workgroup_size: usage::workgroup_size(&shader, &entry, &values),
            resources: reflector.resources(&values, &mut Layouts::new(&shader, &values))?,
            has_registers: reflector.has_registers(),
            inputs: reflector.ports(StorageClass::Input, &values)?,
            outputs: reflector.ports(StorageClass::Output, &values)?,
            shader,
            entry,
        })
    }
}

fn describe_binding(
    variable: &Resource,
    (set, binding): (u32, u32),
    all: &[CopiedDescriptor],
    resources: &mut Resources,
) -> Result<CapturedBinding> {
    let name = variable.display_name();
    let count = variable.array.unwrap_or(Some(1)).map_or(all.len(), |count| count as usize);
    let elements = all
        .get(..count)
        .filter(|own| !own.is_empty())
        .ok_or_else(|| error!(Malformed, "`{name}` has too few descriptors"))?;
    let mut own = CapturedBinding::new(CapturedSlot::Descriptor { set, binding }, name.clone());
    if matches!(variable.kind, ResourceKind::Sampler | ResourceKind::Image { combined: true, .. }) {
        own.samplers = elements.iter().map(|element| element.sampler.unwrap_or_default()).collect();
    }
    if matches!(variable.kind, ResourceKind::Sampler) {
        return Ok(own);
    }
    let (mut numbers, mut unbound) = (Vec::new(), None);
    for (index, element) in elements.iter().enumerate() {
        let name = if variable.array.is_some() { format!("{name}[{index}]") } else { name.clone() };
        let number = describe_element(variable, element, name.clone(), resources)?;
        numbers.push(number.unwrap_or_else(|| {
            *unbound.get_or_insert_with(|| resources.add_unbound(name, unbound_kind(variable)))
        }));
    }
    if variable.array.is_none() && unbound.is_some() {
        resources.null_bindings.push(name.clone());
    }
    own.resource =
        Some(if variable.array.is_some() { resources.add_array(name, numbers) } else { numbers[0] });
    Ok(own)
}

/// None for one that is null, was never written, or is of a type that only another variable can read.
fn describe_element(
    variable: &Resource,
    element: &CopiedDescriptor,
    name: String,
    resources: &mut Resources,
) -> Result<Option<usize>> {
    Ok(match (&variable.kind, element) {
        (ResourceKind::Buffer { .. }, CopiedDescriptor { inline_bytes: Some(bytes), .. }) => {
            Some(resources.add_bytes(name, bytes.clone().into()))
        }
        (ResourceKind::Buffer { .. }, &CopiedDescriptor { buffer: Some(range), .. }) => {
            Some(resources.add_range(name, CapturedKind::Buffer, range)?)
        }
        (
            ResourceKind::Image { image, .. },
            &CopiedDescriptor { buffer: Some(range), texel_format: Some(format), .. },
        ) if image.dim == Some(Dim::DimBuffer) => {
            Some(resources.add_range(name, CapturedKind::TexelBuffer { format }, range)?)
        }
        (&ResourceKind::Image { image, texel, .. }, &CopiedDescriptor { image: Some(view), .. }) => {
            let samples = resources.texels_of(view)?.samples;
            let is_its_own = variable.array.is_none() || can_read(image, texel, view, samples);
            is_its_own.then(|| resources.add_view(name, view, view_type_of(image))).transpose()?
        }
        _ => None,
    })
}

fn view_type_of(image: ImageType) -> ViewType {
    let [plain, arrayed] = match image.dim {
        Some(Dim::Dim1D) => [ViewType::TYPE_1D, ViewType::TYPE_1D_ARRAY],
        Some(Dim::Dim3D) => [ViewType::TYPE_3D; 2],
        Some(Dim::DimCube) => [ViewType::CUBE, ViewType::CUBE_ARRAY],
        _ => [ViewType::TYPE_2D, ViewType::TYPE_2D_ARRAY],
    };
    if image.arrayed { arrayed } else { plain }
}

/// Arrays of several types may stand at one binding, and each then has only some of its elements.
fn can_read(image: ImageType, texel: Scalar, ViewOfImage { view, .. }: ViewOfImage, samples: u32) -> bool {
    let taken = TexelFormat::numbers_of(TexelFormat::target(texel, 1).format, Aspects::COLOR);
    let held = TexelFormat::numbers_of(Format::from_raw(view.format), Aspects::from_raw(view.aspects));
    let is_of_its_type =
        |arrayed: bool| view_type_of(ImageType { arrayed, ..image }).as_raw() == view.view_type;
    taken == held && [false, true].into_iter().any(is_of_its_type) && image.multisampled == (samples > 1)
}

fn unbound_kind(variable: &Resource) -> CapturedKind {
    match variable.kind {
        ResourceKind::Image { image, .. } if image.dim == Some(Dim::DimBuffer) => {
            CapturedKind::TexelBuffer { format: 0 }
        }
        ResourceKind::Image { image, .. } => CapturedKind::Image {
            format: 0,
            extent: [1, 1, if image.dim == Some(Dim::DimCube) { 6 } else { 1 }],
        },
        _ => CapturedKind::Buffer,
    }
}
