//! Checks that each id is defined once, and is used only where what it stands for may be.
//!
//! So no code is left with a use when a pass removes a function that nothing calls, a variable that no
//! code names, or a set of debug instructions.

use super::{invalid, require};
use crate::Result;
use crate::diagnostic::ensure;
use crate::ir::Shader;
use crate::ir::parts::IdTable;
use crate::ir::shader::Section;
use crate::spirv::grammar::Operand;
use crate::spirv::{Id, Instruction, Op, view};

/// What an id stands for.
#[derive(Clone, Copy, PartialEq)]
enum IdRole {
    Type,
    InstructionSet,
    /// The result of an instruction that only tools read.
    Debug,
    GlobalVariable,
    Function,
    /// A value or label in the function of this index.
    Local(u32),
    /// A constant, a string or the like.
    OtherGlobal,
    /// What an instruction from a later grammar may define.
    Unknown,
}

/// Where an instruction stands.
#[derive(Clone, Copy, PartialEq)]
enum DefinedIn {
    Section(Section),
    Function(u32),
}

struct IdChecker<'a> {
    shader: &'a Shader,
    roles: IdTable<IdRole>,
    debug_sets: Vec<Id>,
    /// The sets that are known to take nothing but ids.
    id_sets: Vec<Id>,
}

/// Also checks that every instruction has the operands that the grammar asks for.
pub fn check_ids(shader: &Shader) -> Result<()> {
    let mut checker = IdChecker {
        shader,
        roles: IdTable::default(),
        debug_sets: shader.globals.debug_sets(),
        id_sets: shader.globals.imports(|name| name.starts_with("NonSemantic.") || name == "GLSL.std.450"),
    };
    checker.define_all()?;
    placed_instructions(shader).try_for_each(|(place, instruction)| checker.check_uses(instruction, place))
}

fn placed_instructions(shader: &Shader) -> impl Iterator<Item = (DefinedIn, &Instruction)> {
    let global = shader.sections().into_iter().flat_map(|(section, instructions)| {
        instructions.iter().map(move |one| (DefinedIn::Section(section), one))
    });
    let code = shader.functions.iter().zip(0..).flat_map(|(function, index)| {
        function.instructions().map(move |one| (DefinedIn::Function(index), one))
    });
    global.chain(code)
}

impl IdChecker<'_> {
    fn define_all(&mut self) -> Result<()> {
        let shader = self.shader;
        placed_instructions(shader)
            .filter(|(_, one)| one.result.is_some())
            .try_for_each(|(place, one)| self.define(one.result, self.role_of(one, place)))?;
        for (function, index) in shader.functions.iter().zip(0..) {
            function.blocks.iter().try_for_each(|block| self.define(block.label, IdRole::Local(index)))?;
        }
        // With no type, its result would stand where the type does, so either may be defined.
        for id in shader.instructions().filter_map(Instruction::presumed_type_and_result).flatten() {
            if id.is_some() && id.0 < shader.ids.bound() && self.roles.get(id).is_none() {
                self.roles.insert(id, IdRole::Unknown);
            }
        }
        Ok(())
    }

    fn define(&mut self, id: Id, role: IdRole) -> Result<()> {
        ensure!(
            id.0 < self.shader.ids.bound(),
            Malformed,
            "invalid SPIR-V: {id} is past the module's id bound"
        );
        ensure!(self.roles.insert(id, role).is_none(), Malformed, "invalid SPIR-V: {id} is defined twice");
        Ok(())
    }

    fn is_debug(&self, instruction: &Instruction) -> bool {
        instruction.is_of_set(&self.debug_sets)
    }

    fn role_of(&self, definition: &Instruction, place: DefinedIn) -> IdRole {
        match (definition.op(), place) {
            _ if self.is_debug(definition) => IdRole::Debug,
            (Op::Function, _) => IdRole::Function,
            (_, DefinedIn::Function(index)) => IdRole::Local(index),
            (Op::ExtInstImport, _) => IdRole::InstructionSet,
            (Op::Variable | Op::UntypedVariableKHR, _) => IdRole::GlobalVariable,
            (_, DefinedIn::Section(Section::Declarations)) if !definition.ty.is_some() => IdRole::Type,
            _ => IdRole::OtherGlobal,
        }
    }

    fn check_uses(&self, user: &Instruction, place: DefinedIn) -> Result<()> {
        require!(user.fits_its_length_field(), user, "is too long");
        let own_set = view::Extended::of(user).map(|call| call.set);
        let may_take_literals = own_set.is_some_and(|set| !self.id_sets.contains(&set));
        // Names and debug information may point at anything.
        let is_a_note =
            matches!(place, DefinedIn::Section(Section::Names | Section::Annotations)) || self.is_debug(user);
        for (index, operand) in user.operands().enumerate() {
            require!(operand != Operand::Missing, user, "lacks an operand");
            let Operand::Id(id) = operand else { continue };
            let is_its_set = own_set.is_some() && index == 0;
            if may_take_literals && !is_its_set {
                continue;
            }
            let Some(role) = self.roles.get(id) else {
                return Err(invalid(
                    user,
                    format_args!("uses {id}, which nothing defines: the module is cut short or damaged"),
                ));
            };
            let is_allowed = if is_its_set {
                role == IdRole::InstructionSet
            } else {
                is_a_note || may_use(user, place, role)
            };
            require!(is_allowed, user, "uses {id}, which cannot be its operand");
        }
        require!(!user.ty.is_some() || self.is_type(user.ty), user, "has no valid type");
        require!(self.parts_are_types(user), user, "is made of something that is no type");
        Ok(())
    }

    fn is_type(&self, id: Id) -> bool {
        matches!(self.roles.get(id), Some(IdRole::Type | IdRole::Unknown))
    }

    /// For the types whose parts passes load and extract.
    fn parts_are_types(&self, ty: &Instruction) -> bool {
        match ty.op() {
            Op::TypeArray => view::TypeArray::of(ty).is_some_and(|array| self.is_type(array.element)),
            Op::TypePointer
            | Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeRuntimeArray
            | Op::TypeStruct
            | Op::TypeFunction => ty.ids().all(|part| self.is_type(part)),
            _ => true,
        }
    }
}

/// Whether an instruction, other than a note, may have an id of this role as an operand.
fn may_use(user: &Instruction, place: DefinedIn, role: IdRole) -> bool {
    let is_code = matches!(place, DefinedIn::Function(_)) && !user.is_line();
    match role {
        IdRole::Type | IdRole::OtherGlobal | IdRole::Unknown => true,
        IdRole::InstructionSet | IdRole::Debug => false,
        IdRole::Local(home) => is_code && place == DefinedIn::Function(home),
        // An initializer or, in a kernel, a constant may hold a variable's address.
        IdRole::GlobalVariable => is_code || user.op() == Op::EntryPoint || user.ty.is_some(),
        IdRole::Function if is_code => user.may_name_a_function(),
        IdRole::Function => {
            matches!(place, DefinedIn::Section(Section::EntryPoints | Section::ExecutionModes))
        }
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::try_assembly;

    fn fault(declarations: &str, code: &str) -> Option<String> {
        let module = format!(
            "%pointer = OpTypePointer Private %uint %global = OpVariable %pointer Private {declarations}
            %note = OpExtInst %void %debug DebugInfoNone
            %main = OpFunction %void None %fn %b0 = OpLabel {code} OpReturn OpFunctionEnd
            %other = OpFunction %void None %fn %b1 = OpLabel %local = OpIAdd %uint %c0 %c1 OpReturn OpFunctionEnd"
        );
        try_assembly("", &module).err().map(|error| error.to_string())
    }

    #[test]
    fn an_id_is_refused_where_a_pass_could_leave_it_undefined() {
        for operand in ["%local", "%other", "%printf", "%note"] {
            let fault = fault("", &format!("%sum = OpIAdd %uint %c0 {operand}")).unwrap();
            assert!(
                fault.contains("OpIAdd") && fault.contains("cannot be its operand"),
                "{operand}: {fault}"
            );
        }
        for (declaration, saying) in [
            ("%list = OpTypeArray %uint %global", "cannot be its operand"),
            ("%pair = OpConstantComposite %uint %local", "cannot be its operand"),
            ("%wild = OpTypePointer Private %c0", "is no type"),
            ("%seven = OpUndef %printf", "no valid type"),
        ] {
            assert!(fault(declaration, "").is_some_and(|fault| fault.contains(saying)), "{declaration}");
        }
    }

    #[test]
    fn a_constant_may_hold_a_variables_address() {
        assert_eq!(fault("%same = OpSpecConstantOp %pointer InBoundsPtrAccessChain %global %c0", ""), None);
    }

    #[test]
    fn debug_information_may_point_anywhere() {
        assert_eq!(fault("", "%value = OpExtInst %void %debug DebugValue %note %local %global %other"), None);
    }
}
