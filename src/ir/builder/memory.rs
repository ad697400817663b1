//! Built-ins, variables, buffers, inputs and outputs.

use super::{Builder, Type, Value};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;
use crate::ir::{Stage, variables};

use crate::ir::parts::TypeInfo;
use crate::spirv::{self, Decoration, Id, StorageClass, view};

/// A built-in input. Ids and counts are `u32`, three of them where Vulkan has three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are SPIR-V's")]
pub enum BuiltIn {
    GlobalInvocationId,
    LocalInvocationId,
    LocalInvocationIndex,
    WorkgroupId,
    NumWorkgroups,
    FragCoord,
    FrontFacing,
    VertexIndex,
    InstanceIndex,
}

/// Something to load from or store to: a variable, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(Value);

impl Builder<'_, '_> {
    /// Loads a built-in of the entry point's stage.
    pub fn builtin(&mut self, builtin: BuiltIn) -> Result<Value> {
        use spirv::BuiltIn as Spirv;
        let (stage, id) = (self.entry.stage, Type::U32.vector(3));
        let in_workgroups = stage.is_some_and(Stage::has_workgroups);
        let (decoration, ty, exists) = match builtin {
            BuiltIn::GlobalInvocationId => (Spirv::GlobalInvocationId, id, in_workgroups),
            BuiltIn::LocalInvocationId => (Spirv::LocalInvocationId, id, in_workgroups),
            BuiltIn::LocalInvocationIndex => (Spirv::LocalInvocationIndex, Type::U32, in_workgroups),
            BuiltIn::WorkgroupId => (Spirv::WorkgroupId, id, in_workgroups),
            BuiltIn::NumWorkgroups => (Spirv::NumWorkgroups, id, in_workgroups),
            BuiltIn::FragCoord => (Spirv::FragCoord, Type::F32.vector(4), stage == Some(Stage::Fragment)),
            BuiltIn::FrontFacing => (Spirv::FrontFacing, Type::BOOL, stage == Some(Stage::Fragment)),
            BuiltIn::VertexIndex => (Spirv::VertexIndex, Type::U32, stage == Some(Stage::Vertex)),
            BuiltIn::InstanceIndex => (Spirv::InstanceIndex, Type::U32, stage == Some(Stage::Vertex)),
        };
        ensure!(exists, Usage, "{} has no built-in {builtin:?}", self.entry);
        let type_id = self.type_id(ty);
        let variable =
            variables::builtin(self.emitter.shader, self.entry, decoration, StorageClass::Input, type_id);
        // A loaded shader may have declared it signed.
        let loaded = self.load(global(variable))?;
        self.convert(loaded, ty)
    }

    /// A vertex shader's clip-space position.
    pub fn position(&mut self) -> Result<Place> {
        ensure!(self.entry.stage == Some(Stage::Vertex), Usage, "{} has no position output", self.entry);
        let shader = &*self.emitter.shader;
        let is_position = |block: Id| {
            shader.annotations.get((block, 0), Decoration::BuiltIn) == Some(spirv::BuiltIn::Position as u32)
        };
        let block = shader
            .entries
            .interface(self.entry)
            .iter()
            .copied()
            .find(|&variable| is_position(shader.types().pointee_of(variable)));
        if let Some(block) = block {
            return self.member(global(block), 0);
        }
        let ty = self.type_id(Type::F32.vector(4));
        Ok(global(variables::builtin(
            self.emitter.shader,
            self.entry,
            spirv::BuiltIn::Position,
            StorageClass::Output,
            ty,
        )))
    }

    /// The input at a location, which is declared if the shader lacks it.
    pub fn input(&mut self, location: u32, ty: Type) -> Result<Place> {
        self.varying(StorageClass::Input, location, ty)
    }

    /// The output at a location, which is declared if the shader lacks it.
    pub fn output(&mut self, location: u32, ty: Type) -> Result<Place> {
        self.varying(StorageClass::Output, location, ty)
    }

    /// A new local variable, with its first value.
    pub fn variable(&mut self, name: &str, initial: Value) -> Result<Place> {
        let initial = self.id(initial)?;
        ensure!(
            self.emitter.types().is_data(self.emitter.types().of(initial)),
            Usage,
            "`{name}` cannot hold that value"
        );
        let variable = self.emitter.local_variable(self.emitter.types().of(initial));
        self.emitter.shader.annotations.set_name(variable, name);
        self.emitter.store(variable, initial);
        Ok(Place(Value { id: variable, scope: self.outermost }))
    }

    /// A new storage buffer that holds a runtime array of a 32-bit scalar. The place is the array.
    pub fn storage_buffer(&mut self, name: &str, set: u32, binding: u32, element: Type) -> Result<Place> {
        ensure!(
            [Type::U32, Type::I32, Type::F32].contains(&element),
            Usage,
            "`{name}` cannot hold {element}"
        );
        let element = self.type_id(element);
        let block = variables::add_array_block_type(self.emitter.shader, element);
        let variable = variables::add_storage_buffer(self.emitter.shader, name, block, (set, binding))?;
        self.member(global(variable), 0)
    }

    /// A variable that the shader has: a global, or a local of the entry point's function.
    pub fn find_variable(&mut self, name: &str) -> Result<Place> {
        let annotations = &self.emitter.shader.annotations;
        let entry_block = self.emitter.own_variables.iter().copied();
        let globals = self.emitter.shader.globals.variables().map(|variable| variable.id);
        let name_of =
            |id: Id| annotations.name(id).or_else(|| annotations.name(self.emitter.types().pointee_of(id)));
        let named: Vec<(&str, Id)> =
            entry_block.chain(globals).filter_map(|id| Some((name_of(id)?, id))).collect();
        let Some(&(_, variable)) = named.iter().find(|candidate| candidate.0 == name) else {
            return Err(
                error!(Usage, "there is no variable `{name}`").suggest(name, named.iter().map(|one| one.0))
            );
        };
        if self.emitter.shader.globals.get(variable).is_some() {
            variables::expose(self.emitter.shader, self.entry, variable);
        }
        Ok(global(variable))
    }

    /// A member of a struct, by its index.
    pub fn member(&mut self, Place(whole): Place, index: u32) -> Result<Place> {
        let ty = self.emitter.types().info(self.emitter.types().pointee_of(whole.id));
        ensure!(
            matches!(ty, TypeInfo::Struct(all) if all.len() > index as usize),
            Usage,
            "there is no member {index}"
        );
        let constant = self.emitter.declare().const_u32(index);
        self.access(whole, index as usize, constant)
    }

    /// An element of an array, a column of a matrix or a component of a vector.
    pub fn element(&mut self, Place(whole): Place, index: Value) -> Result<Place> {
        let ty = self.emitter.types().info(self.emitter.types().pointee_of(whole.id));
        let is_indexable =
            matches!(ty, TypeInfo::Array { .. } | TypeInfo::Matrix { .. } | TypeInfo::Vector { .. });
        ensure!(is_indexable, Usage, "the place has no elements");
        let index = self.id_of_type(index, Type::I32).or_else(|_| self.id_of_type(index, Type::U32))?;
        self.access(whole, 0, index)
    }

    /// Reads a place.
    pub fn load(&mut self, Place(pointer): Place) -> Result<Value> {
        let ty = self.emitter.types().pointee_of(pointer.id);
        let is_unsized = matches!(self.emitter.types().info(ty), TypeInfo::Array { length: Id::NONE, .. });
        ensure!(
            self.emitter.types().is_data(ty) && !is_unsized,
            Usage,
            "the place holds no value that can be loaded"
        );
        let value = self.emitter.load(self.id(pointer)?);
        Ok(self.made(value))
    }

    /// Writes a place.
    pub fn store(&mut self, Place(pointer): Place, value: Value) -> Result<()> {
        let class = self.emitter.types().class_of(pointer.id);
        let is_read_only = matches!(class, Some(StorageClass::Input | StorageClass::PushConstant));
        ensure!(!is_read_only, Usage, "the place is read-only");
        let agrees = self.emitter.types().pointee_of(pointer.id) == self.emitter.types().of(value.id);
        ensure!(agrees, Usage, "the value's type is not that of the place");
        self.emitter.store(self.id(pointer)?, self.id(value)?);
        Ok(())
    }

    fn access(&mut self, whole: Value, member: usize, index: Id) -> Result<Place> {
        let class =
            self.emitter.types().class_of(whole.id).ok_or_else(|| error!(Usage, "the place has no parts"))?;
        let part = self.emitter.types().child(self.emitter.types().pointee_of(whole.id), member);
        let ty = self.emitter.declare().pointer_type(class, part);
        let pointer = self
            .emitter
            .value(ty, view::AccessChain { base: self.id(whole)?, element: None, indices: &[index] });
        Ok(Place(self.made(pointer)))
    }

    fn varying(&mut self, class: StorageClass, location: u32, ty: Type) -> Result<Place> {
        let has_varyings = matches!(self.entry.stage, Some(Stage::Vertex | Stage::Fragment));
        ensure!(
            has_varyings,
            Usage,
            "inputs and outputs can be declared in vertex and fragment shaders only"
        );
        ensure!(
            ty.0.scalar != Scalar::Bool && ty.0.scalar.size() >= 4,
            Usage,
            "an input or output cannot be {ty}"
        );
        let type_id = self.type_id(ty);
        let shader = &*self.emitter.shader;
        let is_there = |&id: &Id| {
            shader.annotations.get(id, Decoration::Location) == Some(location)
                && shader.types().class_of(id) == Some(class)
        };
        let existing = shader.entries.interface(self.entry).iter().copied().find(is_there);
        if let Some(variable) = existing {
            ensure!(
                self.emitter.types().pointee_of(variable) == type_id,
                Usage,
                "location {location} is not of type {ty}"
            );
            return Ok(global(variable));
        }
        let variable = self.emitter.declare().variable(class, type_id, None);
        self.emitter.shader.annotations.decorate(variable, Decoration::Location, &[location]);
        if (class, self.entry.stage) == (StorageClass::Input, Some(Stage::Fragment))
            && ty.0.scalar != Scalar::F32
        {
            self.emitter.shader.annotations.decorate(variable, Decoration::Flat, &[]);
        }
        variables::expose(self.emitter.shader, self.entry, variable);
        Ok(global(variable))
    }
}

fn global(variable: Id) -> Place {
    Place(Value { id: variable, scope: Id::NONE })
}
