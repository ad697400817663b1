//! Reads and writes of texels, samples, and what a fragment gives its targets.

use super::Builder;
use super::program::{Register, Role, Space, Step, TypeId, Value};
use super::types::Layout;
use super::writes::{Address, Written, as_word};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::parts::{ImageType, TypeInfo};
use crate::ir::{EntryPoint, Shader};
use crate::passes::invocation;
use crate::spirv::grammar::Operand;
use crate::spirv::view::{self, View};
use crate::spirv::{BuiltIn, Decoration, Dim, Id, ImageOperands, Instruction, Op, StorageClass};

/// Of a handle, or of a pointer to one.
fn image_type(shader: &Shader, id: Id) -> Option<ImageType> {
    let types = shader.types();
    let handle = if types.class_of(id).is_some() { types.pointee_of(id) } else { types.of(id) };
    let image = if let TypeInfo::SampledImage { image } = types.info(handle) { image } else { handle };
    if let TypeInfo::Image(image) = types.info(image) { Some(image) } else { None }
}

fn has_offsets(instruction: &Instruction) -> bool {
    let offsets = ImageOperands::CONST_OFFSET | ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS;
    instruction
        .operands()
        .any(|operand| matches!(operand, Operand::Enumerant(_, mask) if mask & offsets.bits() != 0))
}

fn components(e: &mut Emitter, vector: Id) -> Vec<Id> {
    match e.types().shape_of(vector) {
        Some((_, count @ 2..)) => (0..count).map(|index| e.extract(vector, index)).collect(),
        _ => vec![vector],
    }
}

impl Builder<'_> {
    /// Says whether the instruction is one of those.
    pub(super) fn use_image(&mut self, e: &mut Emitter, instruction: &Instruction) -> bool {
        let (op, result) = (instruction.op(), instruction.result);
        let ids = Vec::from_iter(instruction.ids());
        let [image, coordinates, ref rest @ ..] = ids[..] else { return false };
        let Some(kind) = image_type(e.shader, image) else { return false };
        let is_of_first_level = rest.iter().all(|&level| self.constants.scalar(level) == Some(0));
        let names_a_texel =
            !kind.multisampled && kind.dim != Some(Dim::DimSubpassData) && !has_offsets(instruction);
        match instruction.view() {
            View::ImageRead(_) | View::ImageFetch(_)
                if op != Op::ImageSparseFetch && names_a_texel && is_of_first_level =>
            {
                let to = self.take(e, result);
                let pointer = self.texel(e, image, coordinates, to.ty);
                let site = self.site_of(e, Role::Read, self.spell_image(e.shader, image), result);
                self.step(Step::Load { site, to, pointer });
            }
            View::ImageChange(_) => {
                if kind.multisampled {
                    self.leave_untraced(e, "a store to a multisampled image");
                }
                match rest.first().filter(|_| op == Op::ImageWrite) {
                    Some(&texel) => self.write_texel(e, image, coordinates, texel),
                    None => self.point_at_texel(e, image, coordinates, result),
                }
            }
            View::ImageRead(_) | View::ImageFetch(_) | View::Sample(_) | View::SampleDepth(_)
                if op != Op::ImageQueryLod =>
            {
                let is_plain = matches!(op, Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod)
                    && names_a_texel
                    && kind.dim != Some(Dim::DimCube);
                let (at, to) = (self.take(e, coordinates), self.take(e, result));
                let mut operands = Vec::from_iter(self.program.registers_of(at));
                // Only the coordinates are shown, but a level or a reference is computed too.
                let others = Vec::from_iter(rest.iter().flat_map(|&id| self.registers(e.shader, id)));
                if let Some(first) = operands.first_mut().filter(|_| !others.is_empty()) {
                    let joined = self.new_register();
                    self.step(Step::Compute { to: joined, from: [vec![*first], others].concat() });
                    let own = components(e, coordinates)[0];
                    let ty = self.value(e.shader, own).ty;
                    self.take_into(e, own, Value { first: joined, ty });
                    *first = joined;
                }
                let site =
                    self.site_of(e, Role::Sample { is_plain }, self.spell_image(e.shader, image), result);
                self.site_mut(site).coordinates = e.types().shape_of(coordinates).map(|(scalar, _)| scalar);
                let sampler = self.samplers.get(&image).copied().unwrap_or(image);
                let handles = Some([image, sampler].map(|id| self.value(e.shader, id).first));
                self.step(Step::Gather { site, to, handles, operands });
            }
            _ => return false,
        }
        true
    }

    fn spell_image(&self, shader: &Shader, image: Id) -> String {
        let named =
            self.provenance.sources_of([image]).into_iter().filter_map(|id| shader.annotations.name(id));
        named.min().unwrap_or_default().to_owned()
    }

    fn texel(&mut self, e: &mut Emitter, image: Id, coordinates: Id, ty: TypeId) -> Register {
        let (at, to) = (self.take(e, coordinates), self.new_register());
        let coordinates = self.program.registers_of(at).take(axes(e.shader, image)).collect();
        let image = self.value(e.shader, image).first;
        self.step(Step::Texel { to, image, coordinates, ty });
        to
    }

    fn texel_address(&mut self, e: &mut Emitter, image: Id, coordinates: Id, ty: TypeId) -> Address {
        let own = components(e, coordinates).into_iter().take(axes(e.shader, image));
        let words = Vec::from_iter(own.map(|coordinate| as_word(e, coordinate)));
        self.address(e, image).at(&words, ty)
    }

    fn write_texel(&mut self, e: &mut Emitter, image: Id, coordinates: Id, texel: Id) {
        let from = self.take(e, texel);
        let pointer = self.texel(e, image, coordinates, from.ty);
        let site = self.site_of(e, Role::Assignment, self.spell_image(e.shader, image), texel);
        if self.lists_writes() {
            let address = self.texel_address(e, image, coordinates, from.ty);
            self.list_write_at(e, site, address, Written { new: texel, of_atomic: Vec::new() });
        }
        self.step(Step::Store { site, pointer, from, operands: Vec::new(), is_listed: self.lists_writes() });
    }

    fn point_at_texel(&mut self, e: &mut Emitter, image: Id, coordinates: Id, result: Id) {
        let ty = self.pointee(e.shader, result);
        let (first, own) = (self.texel(e, image, coordinates, ty), self.value(e.shader, result));
        self.copy(own.first, Value { first, ty: own.ty });
        if self.lists_writes() {
            let address = self.texel_address(e, image, coordinates, ty);
            self.set_address(result, address);
        }
    }

    /// As a fragment's entry point returns. Its depth is listed first, since that decides whether the rest is kept.
    pub(super) fn write_attachments(&mut self, e: &mut Emitter, entry: &EntryPoint) {
        let interface = e.shader.entries.interface(entry).iter().copied();
        let outputs =
            Vec::from_iter(interface.filter(|&id| e.types().class_of(id) == Some(StorageClass::Output)));
        let is_depth =
            |id: &&Id| e.shader.annotations.get(**id, Decoration::BuiltIn) == Some(BuiltIn::FragDepth as u32);
        let depth = match outputs.iter().find(is_depth) {
            Some(&variable) => self.load_output(e, variable),
            None => {
                let position =
                    invocation::load_built_in(e, entry, &[entry], (BuiltIn::FragCoord, Scalar::F32, 4));
                e.extract(position, 2)
            }
        };
        let own = self.take(e, depth);
        let kept = self.program.depth.unwrap_or_else(|| self.new_register());
        self.program.depth = Some(kept);
        self.copy(kept, own);
        if !self.lists_writes() {
            return;
        }
        let pixel = invocation::load_coordinates(e, entry, &[entry], (BuiltIn::FragCoord, Scalar::F32, 4));
        self.write_attachment(e, None, depth, &pixel);
        for variable in outputs {
            let get = |decoration: Decoration| e.shader.annotations.get(variable, decoration);
            let (Some(first), None | Some(0)) = (get(Decoration::Location), get(Decoration::Index)) else {
                continue;
            };
            if get(Decoration::Component).is_some_and(|component| component > 0) {
                self.leave_untraced(e, "an output that starts at a later component");
            }
            let whole = self.load_output(e, variable);
            match e.types().child_count(e.types().of(whole)) {
                None => self.write_attachment(e, Some(first), whole, &pixel),
                Some(count) => (0..count as u32).for_each(|index| {
                    let part = e.extract(whole, index);
                    let extract = Instruction::value(
                        e.types().of(part),
                        part,
                        view::Extract { composite: whole, indices: &[index] },
                    );
                    self.compute(e, &extract);
                    self.write_attachment(e, Some(first + index), part, &pixel);
                }),
            }
        }
    }

    fn load_output(&mut self, e: &mut Emitter, variable: Id) -> Id {
        let value = e.load(variable);
        self.load(e, variable, value);
        value
    }

    fn write_attachment(&mut self, e: &mut Emitter, location: Option<u32>, value: Id, pixel: &[Id]) {
        let (from, ty) = (self.take(e, value), self.ty(e.shader, e.types().of(value), Layout::Plain));
        let name = location.map_or("depth".to_owned(), |location| format!("location{location}"));
        let variable = self.add_stand_in(name.clone(), ty, Space::Attachment(location));
        let site = self.site(e, Role::Attachment, name, ty);
        self.site_mut(site).is_hidden = true;
        self.list_write_at(
            e,
            site,
            Address::of_variable(variable, ty).at(pixel, ty),
            Written { new: value, of_atomic: Vec::new() },
        );
        let pointer = self.constant(variable.into());
        self.step(Step::Store { site, pointer, from, operands: Vec::new(), is_listed: true });
    }
}

/// A coordinate may have more components than its image has axes.
fn axes(shader: &Shader, image: Id) -> usize {
    image_type(shader, image).map_or(0, |kind| match kind.dim {
        Some(Dim::Dim1D | Dim::DimBuffer) => 1 + usize::from(kind.arrayed),
        Some(Dim::Dim3D | Dim::DimCube) => 3,
        _ => 2 + usize::from(kind.arrayed),
    })
}
