//! Checks the structure that passes rely on, and that they could break. It is no copy of `spirv-val`.
//!
//! After it passes, types form no cycle except through pointers and nest at most 255 deep, so code
//! may recurse over them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Graph, declared_labels};
use super::id_table::IdTable;
use super::read::section_of;
use super::types::TypeInfo;
use super::{Function, Section, Shader};
use crate::diagnostic::{ensure, error};
use crate::spirv::grammar::{self, Operand};
use crate::spirv::{Id, Instruction, Op};
use crate::{Error, Result, limits};

fn invalid(instruction: &Instruction, fault: impl std::fmt::Display) -> Error {
    let result =
        if instruction.result.is_some() { format!(" {}", instruction.result) } else { String::new() };
    error!(Malformed, "invalid SPIR-V: {}{result} {fault}", instruction.opcode)
}

macro_rules! require {
    ($condition:expr, $instruction:expr, $($fault:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(invalid($instruction, format_args!($($fault)+)));
        }
    };
}

impl Shader {
    /// Checks the module's structure: ids, types, blocks, phis and calls.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.section(Section::MemoryModel).first().is_some_and(|model| model.op() == Op::MemoryModel),
            Malformed,
            "the SPIR-V module has no memory model: it is cut short or damaged"
        );
        self.check_sections()?;
        self.check_ids()?;
        self.check_types()?;
        let functions: FxHashMap<Id, &Function> = self.functions.iter().map(|one| (one.id(), one)).collect();
        for entry in self.entry_points() {
            let has_body = functions.get(&entry.function).is_some_and(|function| !function.blocks.is_empty());
            ensure!(has_body, Malformed, "the SPIR-V module lacks the code of entry point `{}`", entry.name);
        }
        for function in &self.functions {
            self.check_blocks(function)?;
            function
                .instructions()
                .try_for_each(|one| self.check_operand_types(one, function, &functions))?;
        }
        check_no_recursion(&functions)
    }

    fn check_sections(&self) -> Result<()> {
        for (index, section) in self.sections().iter().enumerate() {
            for instruction in section.iter().filter(|instruction| !instruction.is_opaque()) {
                let is_code = instruction.intrinsic().is_some() || instruction.is_terminator();
                require!(
                    section_of(instruction.op()) as usize == index && !is_code,
                    instruction,
                    "is out of place"
                );
            }
        }
        for function in &self.functions {
            let after_blocks = function.blocks.iter().flat_map(|block| &block.trailing);
            for one in after_blocks.chain(&function.trailing).chain(&function.parameters) {
                let is_debug = one.is_line() || one.is_extended() || one.is_opaque();
                require!(is_debug || one.op() == Op::FunctionParameter, one, "stands outside any block");
            }
        }
        Ok(())
    }

    fn check_ids(&self) -> Result<()> {
        let labels = self.functions.iter().flat_map(|function| &function.blocks).map(|block| block.label);
        let mut known = IdTable::default();
        for id in self.instructions().map(|one| one.result).filter(|id| id.is_some()).chain(labels) {
            ensure!(
                id.0 < self.header.bound,
                Malformed,
                "invalid SPIR-V: {id} is past the module's id bound"
            );
            ensure!(known.insert(id, ()).is_none(), Malformed, "invalid SPIR-V: {id} is defined twice");
        }
        // An instruction from a later grammar may define either of its first two operands.
        let unknown =
            self.instructions().filter(|one| one.is_opaque()).flat_map(|one| one.ids_from(0).take(2));
        unknown.filter(|id| id.is_some() && id.0 < self.header.bound).for_each(|id| _ = known.insert(id, ()));
        let is_defined = |id: Id| known.get(id).is_some();
        // Only these two sets are known to take nothing but ids.
        let id_sets = self.imports(|name| name.starts_with("NonSemantic.") || name == "GLSL.std.450");
        for instruction in self.instructions() {
            let length = instruction.operands.len() + usize::from(instruction.ty.is_some());
            require!(length + usize::from(instruction.result.is_some()) < 0xffff, instruction, "is too long");
            let may_hold_literals = instruction.is_extended() && !id_sets.contains(&instruction.id(0));
            for operand in grammar::operands(instruction) {
                require!(operand != Operand::Missing, instruction, "lacks an operand");
                let Operand::Id(index) = operand else { continue };
                let id = instruction.id(index);
                require!(
                    is_defined(id) || (may_hold_literals && index > 0),
                    instruction,
                    "uses {id}, which nothing defines: the module is cut short or damaged"
                );
            }
            let is_type = |ty: Id| self.global(ty).map_or(is_defined(ty), |ty| !ty.ty.is_some());
            require!(!instruction.ty.is_some() || is_type(instruction.ty), instruction, "has no valid type");
        }
        Ok(())
    }

    fn check_types(&self) -> Result<()> {
        let mut depths: FxHashMap<Id, u32> = FxHashMap::default();
        for global in self.section(Section::Globals) {
            let parts: Vec<Id> = match global.op() {
                Op::TypeForwardPointer | Op::TypePointer => {
                    depths.insert(if global.result.is_some() { global.result } else { global.id(0) }, 0);
                    continue;
                }
                _ if global.result.is_some() => {
                    grammar::id_indices(global).map(|index| global.id(index)).collect()
                }
                _ => continue,
            };
            let mut depth = 0;
            for part in parts.into_iter().filter(|_| global.op().is_type()) {
                let is_pointer = self.global(part).is_none_or(|part| part.op() == Op::TypePointer);
                let known = depths.get(&part).copied().filter(|_| is_pointer || !self.is_later(part, global));
                require!(
                    known.is_some() || self.global(part).is_none(),
                    global,
                    "uses {part} before its definition"
                );
                let is_level = matches!(global.op(), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
                let is_leaf = matches!(self.type_info(part), TypeInfo::Scalar(_) | TypeInfo::OddFloat { .. });
                let is_column = global.op() == Op::TypeMatrix && self.shape(part).is_some();
                depth = depth.max(known.unwrap_or(0) + u32::from(is_level || !(is_leaf || is_column)));
            }
            ensure!(
                depth <= limits::TYPE_NESTING || global.op() == Op::TypeFunction,
                Limit,
                "type {} is past the limit of {} for type nesting",
                global.result,
                limits::TYPE_NESTING
            );
            depths.insert(global.result, depth);
        }
        Ok(())
    }

    /// Both are in the globals section, so their addresses give their order.
    fn is_later(&self, id: Id, than: &Instruction) -> bool {
        self.global(id).is_some_and(|definition| std::ptr::from_ref(definition) >= std::ptr::from_ref(than))
    }

    fn check_blocks(&self, function: &Function) -> Result<()> {
        let graph = Graph::new(self, function);
        for (index, block) in function.blocks.iter().enumerate() {
            let label = block.label;
            let last = block.body.last().filter(|last| last.is_terminator() || last.is_opaque());
            let last =
                last.ok_or_else(|| error!(Malformed, "invalid SPIR-V: block {label} has no terminator"))?;
            for target in self.successors(block).into_iter().chain(declared_labels(block)) {
                require!(
                    graph.index_of.contains_key(&target),
                    last,
                    "in block {label} names {target}, no block here"
                );
            }
            let parents: FxHashSet<Id> =
                graph.predecessors[index].iter().map(|&at| function.blocks[at].label).collect();
            let (opening, ending) = (block.opening(), block.ending());
            for (at, one) in block.body.iter().enumerate() {
                let may_open =
                    matches!(one.op(), Op::Phi | Op::Variable | Op::UntypedVariableKHR | Op::Undef);
                let is_debug = one.is_line() || one.is_extended() || one.is_opaque();
                require!(
                    at >= opening || may_open || is_debug,
                    one,
                    "precedes a phi or variable of block {label}"
                );
                require!(!one.is_merge() || at == ending, one, "does not end block {label}");
                require!(
                    !one.is_terminator() || at + 1 == block.body.len(),
                    one,
                    "does not end block {label}"
                );
                require!(one.op() != Op::Variable || index == 0, one, "is not in its function's first block");
                if one.op() == Op::Phi {
                    let named: FxHashSet<Id> = one.ids_from(1).step_by(2).collect();
                    require!(named == parents, one, "does not name the predecessors of block {label}");
                }
            }
        }
        Ok(())
    }

    fn check_operand_types(
        &self,
        one: &Instruction,
        within: &Function,
        all: &FxHashMap<Id, &Function>,
    ) -> Result<()> {
        // A type that is not known, as with untyped pointers, agrees with any.
        let agree = |a: Id, b: Id| a == b || !a.is_some() || !b.is_some();
        let typed = |value: Id, ty: Id| agree(self.type_of(value), ty);
        let consistent = match one.op() {
            Op::Load => agree(self.pointee_of(one.id(0)), one.ty),
            Op::Phi => one.ids_from(0).step_by(2).all(|value| typed(value, one.ty)),
            Op::ReturnValue => typed(one.id(0), within.definition.ty),
            Op::Return => self.type_info(within.definition.ty) == TypeInfo::Void,
            Op::FunctionCall => all.get(&one.id(0)).is_some_and(|callee| {
                let parameters = callee.parameters.iter().filter(|one| one.op() == Op::FunctionParameter);
                callee.definition.ty == one.ty && parameters.count() + 1 == one.operands.len()
            }),
            _ => true,
        };
        require!(consistent, one, "disagrees with the types of its operands");
        Ok(())
    }
}

/// Peels off functions that nothing left calls; whatever remains is in a cycle or below one.
fn check_no_recursion(functions: &FxHashMap<Id, &Function>) -> Result<()> {
    let mut calls: FxHashMap<Id, usize> = FxHashMap::default();
    functions
        .values()
        .flat_map(|function| function.callees())
        .for_each(|id| *calls.entry(id).or_default() += 1);
    let mut uncalled: Vec<Id> = functions.keys().copied().filter(|id| !calls.contains_key(id)).collect();
    while let Some(id) = uncalled.pop() {
        for callee in functions[&id].callees() {
            calls.entry(callee).and_modify(|count| *count -= 1);
            uncalled.extend((calls[&callee] == 0).then_some(callee));
        }
    }
    let recursive = calls.iter().filter(|(_, count)| **count > 0).map(|(id, _)| *id).min();
    recursive
        .map_or(Ok(()), |id| Err(error!(Malformed, "invalid SPIR-V: function {id} is reached by recursion")))
}
