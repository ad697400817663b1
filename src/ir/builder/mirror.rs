//! Outputs that match another shader's inputs, which takes the same structs, arrays and matrices.

use super::{Builder, Type, Value};
use crate::Result;
use crate::diagnostic::error;
use crate::format::Part;
use crate::ir::interface::Port;
use crate::ir::layout::{Layout, Shape};
use crate::ir::parts::TypeInfo;
use crate::ir::{Shader, variables};
use crate::spirv::{Decoration, Id, StorageClass, view};

const PLACING: [Decoration; 2] = [Decoration::Location, Decoration::Component];

impl Builder<'_, '_> {
    /// Declares the output for a `port` of the `next` stage, and stores a value for each of its slots.
    pub(crate) fn feed(&mut self, next: &Shader, port: &Port, values: Vec<Value>) -> Result<()> {
        let ty = self.copy_type(next, port.ty, &port.layout);
        let output = self.emitter.declare().variable(StorageClass::Output, ty, None);
        for decoration in PLACING {
            if let Some(number) = next.annotations.get(port.variable, decoration) {
                self.emitter.shader.annotations.decorate(output, decoration, &[number]);
            }
        }
        variables::expose(self.emitter.shader, self.entry, output);
        let value = self.assemble(ty, &mut values.into_iter())?;
        self.emitter.store(output, value);
        Ok(())
    }

    /// The layout has the lengths of its arrays.
    fn copy_type(&mut self, next: &Shader, ty: Id, layout: &Layout) -> Id {
        if let Some((scalar, count)) = next.types().shape(ty) {
            return self.type_id(Type(Part { scalar, count: count as u8 }));
        }
        let Shape::Array { element, length, .. } = &layout.shape else {
            return self.copy_struct(next, ty, layout);
        };
        let (element, count) =
            (self.copy_type(next, next.types().child(ty, 0), element), length.unwrap_or(1) as u32);
        if let TypeInfo::Matrix { .. } = next.types().info(ty) {
            return self.emitter.declare().ty(view::TypeMatrix { column: element, count });
        }
        let length = self.emitter.declare().const_u32(count);
        self.emitter.declare().ty(view::TypeArray { element, length })
    }

    fn copy_struct(&mut self, next: &Shader, ty: Id, layout: &Layout) -> Id {
        let members = if let Shape::Struct(members) = &layout.shape { &members[..] } else { &[] };
        let copy = |index: usize| self.copy_type(next, next.types().child(ty, index), &members[index].layout);
        let types = Vec::from_iter((0..members.len()).map(copy));
        let own = self.emitter.declare().ty(view::TypeStruct { members: &types });
        let annotations = &mut self.emitter.shader.annotations;
        if next.annotations.has(ty, Decoration::Block) {
            annotations.decorate(own, Decoration::Block, &[]);
        }
        for (index, decoration) in (0..members.len()).flat_map(|index| PLACING.map(|one| (index, one))) {
            if let Some(number) = next.annotations.get((ty, index), decoration) {
                annotations.decorate((own, index), decoration, &[number]);
            }
        }
        own
    }

    fn assemble(&mut self, ty: Id, values: &mut dyn Iterator<Item = Value>) -> Result<Id> {
        if self.emitter.types().shape(ty).is_some() {
            return self
                .id(values.next().ok_or_else(|| error!(Internal, "an input has more parts than slots"))?);
        }
        let count = self.emitter.types().child_count(ty).unwrap_or(0) as usize;
        let parts = (0..count).map(|index| self.assemble(self.emitter.types().child(ty, index), values));
        let parts = parts.collect::<Result<Vec<Id>>>()?;
        Ok(self.emitter.construct(ty, &parts))
    }
}
