//! What a module asks of its consumer: a version, capabilities, extensions and a memory model.

use super::remove_from;
use crate::spirv::view::{self, Enumerant, Text};
use crate::spirv::{Capability, Header, Instruction, string_words};

#[derive(Clone, Debug, PartialEq)]
pub struct Preamble {
    version: u32,
    generator: u32,
    schema: u32,
    capabilities: Vec<Instruction>,
    extensions: Vec<Instruction>,
    /// Starts with `OpMemoryModel` in a valid shader.
    memory_model: Vec<Instruction>,
}

impl Preamble {
    pub(in crate::ir) fn new(
        header: Header,
        capabilities: Vec<Instruction>,
        extensions: Vec<Instruction>,
        memory_model: Vec<Instruction>,
    ) -> Self {
        let Header { version, generator, schema, .. } = header;
        Self { version, generator, schema, capabilities, extensions, memory_model }
    }

    pub(in crate::ir) fn header(&self, bound: u32) -> Header {
        Header { version: self.version, generator: self.generator, bound, schema: self.schema }
    }

    pub(in crate::ir) fn sections(&self) -> [&[Instruction]; 3] {
        [&self.capabilities, &self.extensions, &self.memory_model]
    }

    pub(in crate::ir) fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        remove_from([&mut self.capabilities, &mut self.extensions, &mut self.memory_model], unwanted)
    }

    /// As [`spirv::version`](crate::spirv::version) makes it.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn is_from_slang(&self) -> bool {
        /// Its number in Khronos's registry of tools.
        const SLANG: u32 = 40;
        self.generator >> 16 == SLANG
    }

    pub fn is_from_glslang(&self) -> bool {
        /// Its number in Khronos's registry of tools, and that of shaderc, which runs it.
        const GLSLANG: [u32; 2] = [8, 13];
        GLSLANG.contains(&(self.generator >> 16))
    }

    pub fn is_from_dxc(&self) -> bool {
        /// Its number in Khronos's registry of tools.
        const DXC: u32 = 14;
        self.generator >> 16 == DXC
    }

    pub fn is_from_naga(&self) -> bool {
        /// Its number in Khronos's registry of tools, which it writes in the half that is for a version.
        const NAGA: u32 = 28;
        self.generator == NAGA
    }

    pub fn require_version(&mut self, version: u32) {
        self.version = self.version.max(version);
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Enumerant<Capability>> + Clone {
        self.capabilities.iter().filter_map(view::Capability::of).map(|declared| declared.capability)
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities().any(|declared| declared == capability)
    }

    pub fn require_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.capabilities.push(Instruction::effect(view::Capability { capability: capability.into() }));
        }
    }

    pub fn remove_capability(&mut self, capability: Capability) {
        self.remove_where(|one| view::Capability::of(one).is_some_and(|one| one.capability == capability));
    }

    pub fn extensions(&self) -> impl Iterator<Item = Text<'_>> {
        self.extensions.iter().filter_map(view::Extension::of).map(|extension| extension.name)
    }

    pub fn require_extension(&mut self, name: &str) {
        if !self.extensions().any(|declared| declared == name) {
            let words = string_words(name);
            self.extensions.push(Instruction::effect(view::Extension { name: Text::new(&words) }));
        }
    }

    pub fn remove_extension(&mut self, name: &str) {
        self.remove_where(|one| view::Extension::of(one).is_some_and(|extension| extension.name == name));
    }

    /// A valid shader has one.
    pub fn memory_model(&self) -> Option<view::MemoryModel> {
        view::MemoryModel::of(self.memory_model.first()?)
    }

    pub fn has_vulkan_memory_model(&self) -> bool {
        self.memory_model().is_some_and(|declared| declared.model == crate::spirv::MemoryModel::Vulkan)
    }

    pub fn set_memory_model(&mut self, model: view::MemoryModel) {
        match self.memory_model.first_mut() {
            Some(declared) => declared.set(model),
            None => self.memory_model.push(Instruction::effect(model)),
        }
    }
}
