//! Lists what a host must give an entry point: its constants and its resources.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::analysis::ConstantValues;
use super::analysis::usage::{self, Handles};
use super::layout::{Layout, Layouts};
use super::parts::{ImageType, TypeInfo};
use super::{EntryPoint, Shader};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;
use crate::spirv::{Decoration, Dim, Id, Op, SourceLanguage, StorageClass, view};

pub struct SpecConstant {
    pub id: Id,
    pub spec_id: u32,
    pub name: Option<String>,
    pub scalar: Scalar,
    pub default: u64,
}

#[derive(Clone)]
pub enum ResourceKind {
    Buffer {
        layout: Arc<Layout>,
        storage: bool,
    },
    PushConstants(Arc<Layout>),
    /// Also a texel buffer. `texel` is the type of one channel as the shader sees it.
    Image {
        image: ImageType,
        texel: Scalar,
        combined: bool,
    },
    Sampler,
}

pub struct Resource {
    pub variable: Id,
    pub name: Option<String>,
    pub block_name: Option<String>,
    pub binding: Option<(u32, u32)>,
    pub kind: ResourceKind,
    /// For a descriptor array, its length if it has one.
    pub array: Option<Option<u64>>,
    pub is_used: bool,
    pub is_read_only: bool,
    /// Whether it is an image that the entry point stores to.
    is_changed: bool,
    pub is_aliased: bool,
    /// Whether it takes part in a depth comparison.
    pub compares: bool,
    /// The variables that it is sampled with, itself among them, other than to compare depths.
    pub sampled_with: FxHashSet<Id>,
}

impl Resource {
    /// Of a buffer, or of push constants.
    pub fn layout(&self) -> Option<&Arc<Layout>> {
        match &self.kind {
            ResourceKind::Buffer { layout, .. } | ResourceKind::PushConstants(layout) => Some(layout),
            ResourceKind::Image { .. } | ResourceKind::Sampler => None,
        }
    }

    pub fn may_be_written(&self) -> bool {
        let is_storage_image = matches!(self.kind, ResourceKind::Image { image, .. } if image.storage);
        self.is_used && (is_storage_image || matches!(self.kind, ResourceKind::Buffer { storage: true, .. }))
    }

    /// A buffer is taken at its word, and an image by what the code does.
    pub fn is_written(&self) -> bool {
        let is_a_buffer = matches!(self.kind, ResourceKind::Buffer { .. });
        self.may_be_written() && !self.is_read_only && (is_a_buffer || self.is_changed)
    }

    pub fn display_name(&self) -> String {
        let binding = self.binding.map(|(set, binding)| format!("{set}.{binding}"));
        self.name.clone().or(self.block_name.clone()).or(binding).unwrap_or_else(|| "push".to_owned())
    }
}

pub struct Reflector<'a> {
    pub shader: &'a Shader,
    pub entry: &'a EntryPoint,
}

impl Reflector<'_> {
    pub fn spec_constants(&self) -> Vec<SpecConstant> {
        let constants = self.shader.constants();
        let declared =
            self.shader.globals.declarations().iter().filter(|one| constants.is_specializable(one.result));
        declared
            .filter_map(|constant| {
                Some(SpecConstant {
                    id: constant.result,
                    spec_id: self.shader.annotations.get(constant.result, Decoration::SpecId)?,
                    name: self.shader.annotations.name(constant.result).map(str::to_owned),
                    scalar: self.shader.types().shape(constant.ty)?.0,
                    default: constants.stated_bits(constant.result)?,
                })
            })
            .collect()
    }

    /// Whether the module was compiled from HLSL or Slang, where registers of different kinds share numbers.
    pub fn has_registers(&self) -> bool {
        let mut sources = self.shader.globals.strings().iter().filter_map(view::Source::of);
        sources.any(|source| source.language == SourceLanguage::HLSL) || self.shader.preamble.is_from_slang()
    }

    /// One that cannot be bound is an error if the entry point uses it, and is left out if not.
    pub fn resources(&self, constants: &ConstantValues, layouts: &mut Layouts) -> Result<Vec<Resource>> {
        let Self { shader, entry } = *self;
        let annotations = &shader.annotations;
        let used: FxHashSet<Id> =
            usage::variables(shader, entry).iter().map(|variable| variable.id).collect();
        let Handles { compared, changed, used_together, .. } = Handles::new(shader, entry);
        let mut resources = Vec::new();
        for declaration in shader.globals.variables() {
            let (variable, outer) = (declaration.id, shader.types().pointee_of(declaration.id));
            let ty = shader.types().without_arrays(outer);
            let mut resource = Resource {
                variable,
                name: annotations.name(variable).map(str::to_owned),
                block_name: annotations.name(ty).map(str::to_owned),
                binding: annotations.binding(variable),
                kind: ResourceKind::Sampler,
                array: None,
                is_used: used.contains(&variable),
                is_read_only: annotations.has(variable, Decoration::NonWritable)
                    || annotations.has((ty, 0), Decoration::NonWritable),
                is_changed: changed.contains(&variable),
                is_aliased: annotations.has(variable, Decoration::Aliased),
                compares: compared.contains(&variable),
                sampled_with: used_together
                    .iter()
                    .filter(|set| set.contains(&variable))
                    .flatten()
                    .copied()
                    .collect(),
            };
            let mut kind = self.kind(declaration.class, ty, layouts);
            if let TypeInfo::Array { element, length } = shader.types().info(outer) {
                resource.array = Some(constants.scalar(length));
                if element != ty && matches!(kind, Ok(Some(_))) {
                    kind = Err(error!(Usage, "Vulkan has no arrays of arrays of descriptors"));
                }
            }
            match kind {
                Ok(kind) => resources.extend(kind.map(|kind| Resource { kind, ..resource })),
                Err(cause) if resource.is_used => {
                    return Err(cause.within(format_args!("cannot bind `{}`", resource.display_name())));
                }
                Err(_) => {}
            }
        }
        Ok(resources)
    }

    fn kind(
        &self,
        class: Option<StorageClass>,
        ty: Id,
        layouts: &mut Layouts,
    ) -> Result<Option<ResourceKind>> {
        Ok(Some(match (class, self.shader.types().info(ty)) {
            (Some(StorageClass::PushConstant), _) => ResourceKind::PushConstants(layouts.of(ty)?),
            (Some(StorageClass::StorageBuffer | StorageClass::Uniform), _) => {
                let storage = class == Some(StorageClass::StorageBuffer)
                    || self.shader.annotations.has(ty, Decoration::BufferBlock);
                ResourceKind::Buffer { layout: layouts.of(ty)?, storage }
            }
            (Some(StorageClass::UniformConstant), TypeInfo::Sampler) => ResourceKind::Sampler,
            (Some(StorageClass::UniformConstant), TypeInfo::SampledImage { image }) => {
                self.image(image, true)?
            }
            (Some(StorageClass::UniformConstant), _) => self.image(ty, false)?,
            (Some(StorageClass::TileImageEXT | StorageClass::AtomicCounter), _) => {
                return Err(error!(Usage, "its storage class has no place in a plain dispatch"));
            }
            _ => return Ok(None),
        }))
    }

    fn image(&self, ty: Id, combined: bool) -> Result<ResourceKind> {
        let TypeInfo::Image(image) = self.shader.types().info(ty) else {
            return Err(match self.shader.globals.get(ty).map(|ty| ty.op()) {
                Some(Op::TypeAccelerationStructureKHR) => error!(Usage, "it is an acceleration structure"),
                _ => error!(Usage, "it is not a buffer, an image or a sampler"),
            });
        };
        ensure!(image.dim != Some(Dim::DimSubpassData), Usage, "it is an input attachment");
        let is_known =
            matches!(image.dim, Some(Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube | Dim::DimBuffer));
        let texel = self
            .shader
            .types()
            .shape(image.texel)
            .filter(|_| is_known)
            .ok_or_else(|| error!(Usage, "Vulkan has no such image"))?
            .0;
        Ok(ResourceKind::Image { image, texel, combined })
    }
}
