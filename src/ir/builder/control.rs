//! Structured control flow, pushed and popped as in NIR.

use super::{Builder, Type, Value};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::ir::emit::{Arms, OpenIf};
use crate::spirv::{Id, Instruction, Op, view};

/// An `if` arm or a loop that has been pushed.
pub struct Open {
    pub scope: Id,
    construct: Construct,
}

enum Construct {
    If { branch: OpenIf, then_scope: Id },
    Loop(LoopLabels),
}

#[derive(Clone, Copy)]
struct LoopLabels {
    header: Id,
    continuing: Id,
    merge: Id,
}

/// The last `if` to be popped, for as long as a phi may refer to it.
#[derive(Clone, Copy)]
pub struct ClosedIf {
    arms: Arms,
    scopes: [Id; 2],
    merge: Id,
}

impl Builder<'_, '_> {
    /// Begins code that runs when the condition holds.
    pub fn push_if(&mut self, condition: Value) -> Result<()> {
        let branch = self.emitter.push_if(self.id_of_type(condition, Type::BOOL)?);
        let scope = self.emitter.fresh_id();
        self.open.push(Open { scope, construct: Construct::If { branch, then_scope: scope } });
        Ok(())
    }

    /// Begins the other arm of the innermost `if`.
    pub fn push_else(&mut self) -> Result<()> {
        match self.open.last_mut() {
            Some(Open { scope, construct: Construct::If { branch, then_scope } }) if scope == then_scope => {
                self.emitter.push_else(branch);
                *scope = self.emitter.fresh_id();
                Ok(())
            }
            _ => Err(error!(Usage, "push_else has no `if` to belong to")),
        }
    }

    /// Ends the innermost `if`.
    pub fn pop_if(&mut self) -> Result<()> {
        let innermost = self.open.pop_if(|open| matches!(open.construct, Construct::If { .. }));
        let Some(Open { scope, construct: Construct::If { branch, then_scope } }) = innermost else {
            return Err(error!(Usage, "pop_if has no `if` to end"));
        };
        let else_scope = if scope == then_scope { Id::NONE } else { scope };
        let arms = self.emitter.pop_if(branch);
        self.closed_if =
            Some(ClosedIf { arms, scopes: [then_scope, else_scope], merge: self.emitter.current.label });
        Ok(())
    }

    /// The value from whichever arm ran of the `if` that was just popped.
    pub fn phi(&mut self, then: Value, otherwise: Value) -> Result<Value> {
        let closed = self.closed_if.filter(|closed| closed.merge == self.emitter.current.label);
        let closed = closed.ok_or_else(|| error!(Usage, "a phi must follow its pop_if"))?;
        ensure!(self.type_of(then)? == self.type_of(otherwise)?, Usage, "the values of a phi differ in type");
        let within =
            |value: Value, scope: Id| if value.scope == scope { Ok(value.id) } else { self.id(value) };
        let (then, otherwise) = (within(then, closed.scopes[0])?, within(otherwise, closed.scopes[1])?);
        let result = self.emitter.fresh_id();
        self.emitter.phi_as(result, closed.arms, then, otherwise);
        Ok(self.made(result))
    }

    /// Begins a loop, which repeats until [`Self::break_if`] leaves it.
    pub fn push_loop(&mut self) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.emitter.fresh_id());
        self.emitter.jump(header, header);
        self.emitter.effect(view::LoopMerge { merge, continuing, control: 0, parameters: &[] });
        self.emitter.jump(body, body);
        self.open
            .push(Open { scope: body, construct: Construct::Loop(LoopLabels { header, continuing, merge }) });
    }

    /// Ends the innermost loop's body.
    pub fn pop_loop(&mut self) -> Result<()> {
        let innermost = self.open.pop_if(|open| matches!(open.construct, Construct::Loop(_)));
        let Some(Open { construct: Construct::Loop(labels), .. }) = innermost else {
            return Err(error!(Usage, "pop_loop has no loop to end"));
        };
        self.emitter.jump(labels.continuing, labels.continuing);
        self.emitter.jump(labels.header, labels.merge);
        Ok(())
    }

    /// Leaves the innermost loop when the condition holds.
    pub fn break_if(&mut self, condition: Value) -> Result<()> {
        self.exit_if(condition, Instruction::effect(view::Branch { target: self.innermost_loop()?.merge }))
    }

    /// Starts the innermost loop's next iteration when the condition holds.
    pub fn continue_if(&mut self, condition: Value) -> Result<()> {
        self.exit_if(
            condition,
            Instruction::effect(view::Branch { target: self.innermost_loop()?.continuing }),
        )
    }

    /// Returns from the entry point when the condition holds.
    pub fn return_if(&mut self, condition: Value) -> Result<()> {
        self.exit_if(condition, Instruction::effect(Op::Return))
    }

    fn exit_if(&mut self, condition: Value, terminator: Instruction) -> Result<()> {
        self.emitter.exit_if(self.id_of_type(condition, Type::BOOL)?, terminator);
        Ok(())
    }

    fn innermost_loop(&self) -> Result<LoopLabels> {
        let labels = self.open.iter().rev().find_map(|open| match open.construct {
            Construct::Loop(labels) => Some(labels),
            Construct::If { .. } => None,
        });
        labels.ok_or_else(|| error!(Usage, "there is no loop to break or continue"))
    }
}
