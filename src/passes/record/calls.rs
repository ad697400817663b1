//! Functions and calls, and all else that ends a segment inside its block: barriers, aborts and demotions.

use super::Builder;
use super::program::{Edge, End, Function, FunctionId, Parameter, Role, Space, Step};
use super::start::is_of_workgroup;
use crate::Result;
use crate::format::{IdScheme, Tag};
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::lines::LineTracker;
use crate::ir::printf::Call;
use crate::passes::assignments::DXC_ENTRY_PREFIX;
use crate::passes::channel::{self, pack};
use crate::passes::place_name::function_name;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Intrinsic, Op};

impl Builder<'_> {
    pub(super) fn declare_function(&mut self, shader: &mut Shader, index: usize) {
        let id = shader.functions[index].id();
        self.function = self.program.functions.len() as FunctionId;
        self.functions.insert(id, self.function);
        let line = LineTracker::at_start_of(shader, index).marked();
        let mut parameters: Vec<Parameter> = Vec::new();
        for parameter in Vec::from_iter(shader.functions[index].parameters().map(|one| one.result)) {
            self.declare_passed_address(shader, parameter);
            let name = shader.annotations.name(parameter).map_or(parameter.to_string(), str::to_owned);
            let value = self.value(shader, parameter);
            let is_a_pointer = !shader.types().is_data(shader.types().of(parameter))
                && shader.types().class_of(parameter).is_some();
            let ty = if is_a_pointer { self.pointee(shader, parameter) } else { value.ty };
            let variable = is_a_pointer.then(|| self.add_stand_in(name.clone(), ty, Space::Parameter));
            let site = self.site_at(shader, line, Role::Parameter, name, ty);
            self.site_mut(site).is_hidden = false;
            parameters.push(Parameter { value, variable, site });
        }
        let name = function_name(shader, id)
            .map_or(id.to_string(), |name| name.trim_start_matches(DXC_ENTRY_PREFIX).to_owned());
        self.program.functions.push(Function { name, start: 0, parameters, locals: Vec::new() });
    }

    /// Debug information gives a parameter's variable its value as a function starts, which the call has shown.
    pub(super) fn is_a_parameter_again(&self, shader: &Shader, value: Id, name: &str) -> bool {
        let own = &self.program.functions[self.function as usize];
        let source = self.loaded_from.get(&value).copied().unwrap_or(value);
        let is_it =
            |one: &Parameter| self.values.get(&source).is_some_and(|own| own.first == one.value.first);
        self.segment == own.start
            && shader.annotations.name(source) == Some(name)
            && own.parameters.iter().any(is_it)
    }

    /// Before the call is pushed.
    pub(super) fn call(&mut self, e: &mut Emitter, instruction: &Instruction, call: view::Call) {
        let function = self.functions[&call.function];
        let arguments = call.arguments.iter().map(|&argument| self.take(e, argument)).collect();
        let callee = e.shader.functions.index_of(call.function).expect("it has been declared");
        let parameters = Vec::from_iter(e.shader.functions[callee].parameters().map(|one| one.result));
        call.arguments
            .iter()
            .zip(parameters)
            .for_each(|(&argument, parameter)| self.pass_address(e, argument, parameter));

        let (name, ty) = (self.program.functions[function as usize].name.clone(), self.no_type(e.shader));
        let is_of_a_wrapper = self.program.functions[self.function as usize].name == name;
        let (site, result) = (self.site(e, Role::Call, name, ty), self.value(e.shader, instruction.result));
        self.site_mut(site).is_hidden = is_of_a_wrapper;
        self.end_and_go_on(e, |next| End::Call { site, function, arguments, result, next });
    }

    /// An invocation may get no further than such an instruction, so all before it is recorded first.
    pub(super) fn before_an_interruption(&mut self, e: &mut Emitter, instruction: &Instruction) {
        let role = match instruction.view() {
            View::ControlBarrier(barrier) => {
                Role::Barrier { is_of_workgroup: is_of_workgroup(e.shader, barrier) }
            }
            _ if instruction.intrinsic() == Some(Intrinsic::PrintfAbort) => Role::Abort,
            _ if instruction.op() == Op::DemoteToHelperInvocation => Role::Discard,
            _ => return,
        };
        self.mark(e, role);
        let Role::Barrier { is_of_workgroup } = role else { return self.end_and_go_on(e, |_| End::Stop) };
        self.end_and_go_on(e, |to| End::Goto(Edge { to, ..Edge::default() }));
        if let Some(counter) =
            if is_of_workgroup { self.state.barriers } else { self.state.subgroup_barriers }
        {
            let passed = e.load(counter);
            let with_this = e.binary(Op::IAdd, passed, 1);
            e.store(counter, with_this);
        }
    }

    pub(super) fn mark(&mut self, e: &Emitter, role: Role) {
        let ty = self.no_type(e.shader);
        let site = self.site(e, role, String::new(), ty);
        self.site_mut(site).is_hidden &= matches!(role, Role::Barrier { .. });
        self.step(Step::Mark(site));
        self.current().has_record = true;
    }

    /// A message goes in the record of its segment, so that it stays with its own invocation's events.
    pub(super) fn message(
        &mut self,
        e: &mut Emitter,
        instruction: &Instruction,
        print: view::Print,
    ) -> Result<()> {
        let source = channel::result(e, channel::NOT_DROPPED);
        e.push(Instruction::value(e.types().of(source), instruction.result, view::CopyValue { source }));
        self.note_message(e, print)
    }

    /// That of an abort is hidden.
    pub(super) fn note_message(&mut self, e: &mut Emitter, print: view::Print) -> Result<()> {
        if self.lists_writes() {
            return Ok(());
        }
        let mut call = Call::describe(e.shader, print)?;
        let words = pack::arguments(e, print.arguments, &call);
        let ty = self.no_type(e.shader);
        let site = self.site(e, Role::Message, String::new(), ty);
        self.site_mut(site).is_hidden = print.aborts;
        call.format.tag = Tag::None;
        let format = self.program.formats.add(call.format, IdScheme::Index)?;
        self.make_room(e, words.len() as u32);
        self.step(Step::Message { site, format, words: words.len() as u32 });
        self.words.extend(words);
        self.current().has_record = true;
        Ok(())
    }
}
