//! Finds the assignments that a shader's author wrote, among those of its compiler. A trace prints some of them,
//! and the recorder makes a site of each.

mod debug_info;
pub mod shadows;
mod written;

use rustc_hash::{FxHashMap, FxHashSet};

use super::place_name::function_name;
use crate::ir::analysis::Provenance;
use crate::ir::lines::first_line;
use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction, StorageClass, view};
pub use written::{Write, write_of, written_value};

/// What glslang calls the copy of an argument. An author's own `param` is copied too, and so is never passed.
const GLSLANG_ARGUMENT: &str = "param";
/// What glslang calls the copy of a constant array that is indexed.
const GLSLANG_INDEXABLE: &str = "indexable";
/// naga makes a function of an operator that must check its operands, and of some reads of a uniform matrix.
const NAGA_PREFIX: &str = "naga_";
const NAGA_SUFFIXES: [&str; 2] = ["_from_std140", "_get_column"];
const DXC_PREFIXES: [&str; 2] = ["param.var.", "temp.var."];
/// dxc's entry point only calls the author's, which has this before its name.
pub const DXC_ENTRY_PREFIX: &str = "src.";
const SHADERTOY_ENTRY: &str = "mainImage";

pub enum Assignment<'a> {
    Store(Write),
    /// Slang, naga and optimizers keep variables in SSA values and leave only the name.
    Value {
        value: Id,
        name: &'a str,
    },
}

pub struct Assignments {
    /// The variables and values that stand for nothing in the source, or that a shadow stands for.
    temporaries: FxHashSet<Id>,
    shadows: FxHashSet<Id>,
    /// By the result of each `DebugValue`: the value, and its variable's name.
    debug_values: FxHashMap<Id, (Id, String)>,
    /// By each load that has its variable's name, as the WGSL front end puts at a declaration: that variable.
    declarations: FxHashMap<Id, Id>,
    pub has_renamed: bool,
}

impl Assignments {
    /// Gives each variable the name that it has in the source, where only its debug information had that.
    pub fn new(shader: &mut Shader) -> Self {
        let shadows::Adopted { shadows, shadowed: mut temporaries } = shadows::adopt(shader);
        let has_named = debug_info::name_declarations(shader);
        let debug_values = debug_info::values(shader);
        temporaries.extend(compilers_variables(shader));
        let built_in = shader.functions.iter().filter(|function| is_built_in(shader, function));
        temporaries.extend(built_in.flat_map(Function::parameters).map(|parameter| parameter.result));
        temporaries.extend(debug_values.values().map(|&(value, _)| value));
        let declaration = |one: &Instruction| {
            let (variable, name) = (view::Load::of(one)?.pointer, shader.annotations.name(one.result)?);
            let is_local = shader.types().class_of(variable) == Some(StorageClass::Function);
            (shader.preamble.is_from_naga() && is_local && shader.annotations.name(variable) == Some(name))
                .then_some((one.result, variable))
        };
        let declarations = shader.functions.instructions().filter_map(declaration).collect();
        Self {
            declarations,
            temporaries,
            has_renamed: has_named || !shadows.is_empty(),
            shadows,
            debug_values,
        }
    }

    pub fn is_temporary(&self, id: Id) -> bool {
        self.temporaries.contains(&id)
    }

    /// Whether a variable only repeats what is assigned to another, which the code goes on to use.
    pub fn is_shadow(&self, variable: Id) -> bool {
        self.shadows.contains(&variable)
    }

    /// The variable whose first value an instruction shows, at the line of its declaration.
    pub fn declared_by(&self, instruction: &Instruction) -> Option<Id> {
        self.declarations.get(&instruction.result).copied()
    }

    /// A store may be to a temporary.
    pub fn of<'a>(&'a self, shader: &'a Shader, instruction: &Instruction) -> Option<Assignment<'a>> {
        if let Some(write) = write_of(shader.types(), instruction) {
            let is_shown_later = view::Variable::of(instruction).is_some()
                && self.declarations.values().any(|&variable| variable == write.pointer);
            return (!is_shown_later).then_some(Assignment::Store(write));
        }
        let (value, name) = self.named_value(shader, instruction)?;
        Some(Assignment::Value { value, name })
    }

    /// The value that an instruction gives a name, and that name.
    pub fn named_value<'a>(&'a self, shader: &'a Shader, instruction: &Instruction) -> Option<(Id, &'a str)> {
        let (value, name) = match self.debug_values.get(&instruction.result) {
            Some((value, name)) => (*value, name.as_str()),
            None if self.is_temporary(instruction.result) => return None,
            None => (instruction.result, shader.annotations.name(instruction.result)?),
        };
        let ty = shader.types().of(value);
        (ty.is_some() && shader.types().is_data(ty)).then_some((value, name))
    }
}

/// Whether it stands for an operator, so that a call to it counts as arithmetic.
pub fn is_built_in(shader: &Shader, function: &Function) -> bool {
    let is_nagas = |name: &str| {
        name.starts_with(NAGA_PREFIX) || NAGA_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    };
    shader.preamble.is_from_naga() && shader.annotations.name(function.id()).is_some_and(is_nagas)
}

/// Whether it is an entry point that dxc or the Shadertoy front end has made to call the author's.
pub fn is_wrapper(shader: &Shader, index: usize) -> bool {
    let function = &shader.functions[index];
    let is_the_authors = |callee: usize| match function_name(shader, shader.functions[callee].id()).as_deref()
    {
        Some(SHADERTOY_ENTRY) => first_line(shader, callee) == first_line(shader, index),
        name => name.is_some_and(|name| name.starts_with(DXC_ENTRY_PREFIX)),
    };
    let calls = function.instructions().filter_map(view::Call::of);
    calls.filter_map(|call| shader.functions.index_of(call.function)).any(is_the_authors)
}

/// The parameters whose argument has a value as some call starts, unlike that of an `out` parameter.
pub fn given_parameters(shader: &Shader) -> FxHashSet<Id> {
    let mut given: FxHashSet<Id> = FxHashSet::default();
    for function in shader.functions.iter() {
        let mut unset: FxHashSet<Id> = FxHashSet::default();
        let provenance = Provenance::within(shader, &[function]);
        for one in function.instructions() {
            unset.extend(view::Variable::of(one).map(|_| one.result));
            if let Some(write) = write_of(shader.types(), one) {
                unset.remove(&provenance.path(write.pointer).root);
            }
            let Some(call) = view::Call::of(one) else { continue };
            let callee = shader.functions.index_of(call.function).map(|index| &shader.functions[index]);
            for (argument, parameter) in
                call.arguments.iter().zip(callee.into_iter().flat_map(Function::parameters))
            {
                given.extend((!unset.remove(argument)).then_some(parameter.result));
            }
        }
    }
    given
}

/// The parameters that their function may store through, itself or by a call. Each is its function and its index.
pub fn written_parameters(shader: &Shader) -> FxHashSet<(Id, usize)> {
    let (provenance, mut written) = (Provenance::new(shader), FxHashSet::<(Id, usize)>::default());
    loop {
        let known = written.len();
        for function in shader.functions.iter() {
            let mut pointers = Vec::from_iter(
                function
                    .instructions()
                    .filter_map(|one| write_of(shader.types(), one))
                    .map(|one| one.pointer),
            );
            for call in function.instructions().filter_map(view::Call::of) {
                let passed_on = call
                    .arguments
                    .iter()
                    .enumerate()
                    .filter(|&(index, _)| written.contains(&(call.function, index)));
                pointers.extend(passed_on.map(|(_, &pointer)| pointer));
            }
            let roots: FxHashSet<Id> =
                pointers.into_iter().map(|pointer| provenance.path(pointer).root).collect();
            let own = function.parameters().enumerate().filter(|(_, one)| roots.contains(&one.result));
            written.extend(own.map(|(index, _)| (function.id(), index)));
        }
        if written.len() == known {
            return written;
        }
    }
}

fn compilers_variables(shader: &Shader) -> Vec<Id> {
    let code = || shader.functions.instructions();
    let arguments: FxHashSet<Id> =
        code().filter_map(view::Call::of).flat_map(|call| call.arguments).copied().collect();
    let is_made_up = |variable: &Id| match shader.annotations.name(*variable) {
        Some(GLSLANG_ARGUMENT) => arguments.contains(variable),
        Some(GLSLANG_INDEXABLE) => true,
        Some(name) => DXC_PREFIXES.iter().any(|prefix| name.starts_with(prefix)),
        None => false,
    };
    code().filter(|one| view::Variable::of(one).is_some()).map(|one| one.result).filter(is_made_up).collect()
}
