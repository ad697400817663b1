//! Rebuilds an invocation's [`Path`]: walks its program as its records lead, and moves values but computes none.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::RecordView;
use super::history::texel_offset;
use super::path::{Cell, Change, Clock, Event, EventId, Flow, Join, Made, Path, Pointer, PointerId};
use crate::format::Scalar;
use crate::passes::record::program::{
    Contents, Edge, End, FunctionId, Move, PLAIN_STRIDE, Parameter, Program, Register, Role, Segment,
    SegmentId, SiteId, Space, Step, Value, Variable, VariableId, words_of,
};

/// A path is cut where it would have more cells, joins or pointers.
const MOST_ENTRIES: usize = 1 << 23;
/// With no record between them, which only a loop with no exit has.
const MOST_SILENT_STEPS: usize = 1 << 24;
const MOST_CALLS: usize = 1024;

#[derive(Clone, Copy, Default)]
struct Held {
    bits: Option<u64>,
    source: Flow,
    /// Of a variable's scalar: whether anything has been stored to it.
    is_set: bool,
}

struct Frame {
    /// Where its caller goes on, and what takes its result.
    caller: Option<(SegmentId, Value)>,
    context: u64,
    control: Option<EventId>,
    first_event: EventId,
    last_branch: Option<EventId>,
    depth: u16,
}

struct Replay<'a, 'b> {
    program: &'a Program,
    keys: &'b [u64],
    path: Path<'a>,
    registers: Vec<Held>,
    frames: Vec<Frame>,
    /// By site: a branch's latest event, and a loop's iteration.
    latest: Vec<Option<EventId>>,
    iterations: Vec<u32>,
    /// What is left of the segment's record, and the offsets of the writes' records.
    words: &'b [u32],
    writes: std::vec::IntoIter<u32>,
    clock: Clock,
    /// By register: whether its changes are kept. Empty unless the program is a debugger's.
    is_watched: Vec<bool>,
    /// These two are of the segment at hand.
    context: u64,
    control: Option<EventId>,
}

impl<'a> Path<'a> {
    /// `records` are the invocation's, each with its offset. `keys` are by site, and stand for them in each
    /// [context](Event::context); where there are none, their numbers do.
    pub fn replay<'b>(
        program: &'a Program,
        records: impl IntoIterator<Item = (u32, RecordView<'b>)>,
        keys: &'b [u64],
    ) -> Self {
        let (mut values, mut writes) = (Vec::new(), Vec::new());
        for (at, record) in records {
            match program.records[record.kind as usize].contents {
                Contents::Values(segment) => values.push((segment, record.words)),
                Contents::Write(_) => writes.push(at),
            }
        }
        let mut replay = Replay::new(program, keys, writes);
        replay.run(values);
        replay.path
    }
}

fn watched_registers(program: &Program) -> Vec<bool> {
    if !program.has_line_events {
        return Vec::new();
    }
    let of_variable = |variable: &Variable| match variable.space {
        Space::Private(first) => Some(Value { first, ty: variable.ty }),
        _ => None,
    };
    let parameters = program.functions.iter().flat_map(|function| &function.parameters).map(|one| one.value);
    let mut is_watched = vec![false; program.registers as usize];
    for value in program.variables.iter().filter_map(of_variable).chain(parameters) {
        program.registers_of(value).for_each(|register| is_watched[register as usize] = true);
    }
    is_watched
}

impl<'a, 'b> Replay<'a, 'b> {
    fn new(program: &'a Program, keys: &'b [u64], writes: Vec<u32>) -> Self {
        let mut registers = vec![Held::default(); program.registers as usize];
        for &(register, bits) in &program.constants {
            registers[register as usize] = Held { bits: Some(bits), source: Flow::None, is_set: true };
        }
        let root = |(variable, own): (VariableId, &Variable)| Pointer {
            made: Made::Named(variable),
            variable,
            ty: own.ty,
            descriptor: 0,
            offset: 0,
            choice: Flow::None,
            is_inside: true,
        };
        let (events, cells, joins, messages, lane, depth, changes) = Default::default();
        let pointers = (0..).zip(&program.variables).map(root).collect();
        Self {
            program,
            keys,
            path: Path {
                program,
                events,
                cells,
                joins,
                pointers,
                messages,
                is_whole: false,
                lane,
                depth,
                changes,
            },
            is_watched: watched_registers(program),
            registers,
            frames: Vec::new(),
            latest: vec![None; program.sites.len()],
            iterations: vec![0; program.sites.len()],
            words: &[],
            writes: writes.into_iter(),
            clock: Clock::default(),
            context: 0,
            control: None,
        }
    }

    /// Where the records end first, it keeps only the events that they prove.
    fn run(&mut self, records: Vec<(SegmentId, &'b [u32])>) {
        let (program, mut records) = (self.program, records.into_iter().peekable());
        let Some(&(first, _)) = records.peek() else { return };
        let mut next = program.functions[program.segments[first as usize].function as usize].start;
        self.frames.push(Frame {
            caller: None,
            context: 0,
            control: None,
            first_event: 0,
            last_branch: None,
            depth: 0,
        });
        let (mut proven, mut silent_steps) = (0, 0);
        while silent_steps < MOST_SILENT_STEPS && !self.is_full() {
            let segment = &program.segments[next as usize];
            if segment.has_record {
                let Some((_, words)) = records.next().filter(|&(own, _)| own == next) else { break };
                (self.words, silent_steps) = (words, 0);
            }
            silent_steps += 1 + segment.steps.len();
            self.enter(segment);
            segment.steps.iter().for_each(|step| self.step(step));
            let after = self.end(&segment.end);
            proven = if segment.has_record { self.path.events.len() } else { proven };
            let Some(after) = after else {
                self.path.is_whole = self.frames.len() <= MOST_CALLS;
                break;
            };
            next = after;
        }
        let path = &mut self.path;
        if let Some(unproven) = path.events.get(proven).filter(|_| !path.is_whole) {
            path.cells.truncate(unproven.first_cell as usize);
            path.events.truncate(proven);
        }
        let bits = |register: Register| self.registers[register as usize].bits.map(|bits| bits as u32);
        path.lane = program.lane.and_then(|[subgroup, lane]| Some([bits(subgroup)?, bits(lane)?]));
        path.depth = program.depth.and_then(bits).map(f32::from_bits);
    }

    fn is_full(&self) -> bool {
        let Path { events, cells, joins, pointers, .. } = &self.path;
        [events.len(), cells.len(), joins.len(), pointers.len()].iter().any(|&length| length > MOST_ENTRIES)
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the last return ends the walk")
    }

    fn key(&self, site: SiteId) -> u64 {
        self.keys.get(site as usize).copied().unwrap_or(site.into())
    }

    fn enter(&mut self, segment: &Segment) {
        let &mut Frame { context, control, first_event, .. } = self.frame();
        let within = |context: u64, &own: &SiteId| {
            FxBuildHasher.hash_one((context, self.key(own), self.iterations[own as usize]))
        };
        self.context = segment.loops.iter().fold(context, within);
        let latest = segment.controllers.iter().filter_map(|&site| self.latest[site as usize]).max();
        self.control = latest.filter(|&event| event >= first_event).or(control);
    }

    fn held(&self, register: Register) -> Held {
        self.registers[register as usize]
    }

    /// Keeps what a register is given, if it is watched.
    fn note_change(&mut self, register: Register, Held { bits, source, .. }: Held) {
        if self.is_watched.get(register as usize) == Some(&true) {
            let events = self.path.events.len() as EventId;
            self.path.changes.entry(register).or_default().push(Change { events, bits, source });
        }
    }

    fn set(&mut self, register: Register, held: Held) {
        self.registers[register as usize] = held;
        self.note_change(register, held);
    }

    fn all_held(&self, value: Value) -> impl Iterator<Item = Held> + use<'_> {
        self.program.registers_of(value).map(|register| self.held(register))
    }

    fn both(&mut self, first: Flow, second: Flow) -> Flow {
        match (first, second) {
            (Flow::None, only) | (only, Flow::None) => only,
            _ if first == second => first,
            _ => self.join(Join::Both(first, second)),
        }
    }

    fn chosen(&mut self, data: Flow, choice: Flow) -> Flow {
        if choice == Flow::None { data } else { self.join(Join::Chosen(data, choice)) }
    }

    fn join(&mut self, join: Join) -> Flow {
        self.path.joins.push(join);
        Flow::Join(self.path.joins.len() as u32 - 1)
    }

    fn flow_of(&self, branch: Option<EventId>) -> Flow {
        branch.map_or(Flow::None, |event| Flow::Cell(self.path.event(event).first_cell))
    }

    /// Copies registers, which `choice` has chosen.
    fn copy(&mut self, Move { to, from, count }: Move, choice: Flow) {
        for at in 0..count {
            let held = self.held(from + at);
            let source = self.chosen(held.source, choice);
            self.set(to + at, Held { source, is_set: true, ..held });
        }
    }

    fn add_event(&mut self, site: SiteId, pointer: Option<PointerId>, number: u32) -> EventId {
        let (first_cell, depth) = (self.path.cells.len() as u32, self.frame().depth);
        let Self { context, control, clock, .. } = *self;
        self.path.events.push(Event { site, first_cell, pointer, control, context, depth, number, clock });
        self.path.events.len() as EventId - 1
    }

    /// To the latest event. Gives what then holds the same value from there.
    fn add_cell(&mut self, Held { bits, source, .. }: Held) -> Held {
        self.path.cells.push(Cell { bits, source, event: self.path.events.len() as EventId - 1 });
        Held { bits, source: Flow::Cell(self.path.cells.len() as u32 - 1), is_set: true }
    }

    /// Gives the latest event these registers' values, which come from it from then on.
    fn pass_through(&mut self, registers: impl Iterator<Item = Register>) {
        for register in registers {
            let held = self.add_cell(self.held(register));
            self.set(register, held);
        }
    }

    fn add_cells(&mut self, registers: impl Iterator<Item = Register>) {
        registers.for_each(|register| _ = self.add_cell(self.held(register)));
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Take { to, scalar, count } => self.take(to, scalar, count),
            Step::Copy(moved) => self.copy(moved, Flow::None),
            Step::Compute { to, ref from } => {
                let source =
                    from.iter().fold(Flow::None, |so_far, &one| self.both(so_far, self.held(one).source));
                self.registers[to as usize] = Held { bits: None, source, is_set: true };
            }
            Step::Choose { to, index, ref options, count } => {
                let Held { bits, source, .. } = self.held(index);
                match bits.and_then(|index| options.get(index as usize)) {
                    Some(&from) => self.copy(Move { to, from, count }, source),
                    None => self.forget(to..to + count, source),
                }
            }
            Step::Insert { to, index, from, count } => {
                let Held { bits, source, .. } = self.held(index);
                self.copy(Move { to, from: to, count }, source);
                if let Some(at) = bits.filter(|&at| at < count.into()) {
                    self.copy(Move { to: to + at as u32, from, count: 1 }, source);
                }
            }
            Step::Index { to, base, index, is_signed, stride } => {
                let part =
                    self.pointer_in(base).map(|base| self.part(base, self.held(index), is_signed, stride));
                self.point(to, part);
            }
            Step::Dereference { to, address, variable } => {
                let Held { bits, source: choice, .. } = self.held(address);
                let made = Made::Followed(if let Flow::Cell(cell) = choice { Some(cell) } else { None });
                self.point(
                    to,
                    bits.map(|offset| Pointer {
                        made,
                        offset,
                        choice,
                        ..self.path.pointers[variable as usize]
                    }),
                );
            }
            Step::Texel { to, image, ref coordinates, ty } => {
                let texel =
                    self.pointer_in(image).map(|image| Pointer { ty, ..self.texel(image, coordinates) });
                self.point(to, texel);
            }
            Step::Load { site, to, pointer } => self.load(site, to, pointer),
            Step::Store { site, pointer, from, ref operands, is_listed } => {
                self.clock.last_write =
                    if is_listed { self.writes.next() } else { None }.or(self.clock.last_write);
                self.store(site, pointer, from, operands);
            }
            Step::Name { site, value, pointer } => {
                self.name(site, value, pointer.and_then(|own| self.pointer_in(own)))
            }
            Step::Gather { site, to, handles, ref operands } => {
                let [image, sampler] =
                    handles.map(|both| both.map(|handle| self.pointer_in(handle))).unwrap_or_default();
                self.add_event(site, image, sampler.unwrap_or(u32::MAX));
                self.originate(to);
                self.add_cells(operands.iter().copied());
            }
            Step::Mark(site) => {
                self.add_event(site, None, 0);
                match self.program.site(site).role {
                    Role::Barrier { is_of_workgroup: true } => self.clock.barriers += 1,
                    Role::Barrier { is_of_workgroup: false } => self.clock.subgroup_barriers += 1,
                    _ => {}
                }
            }
            Step::Message { site, format, words } => {
                self.add_event(site, None, self.path.messages.len() as u32);
                let arguments = self.words.split_off(..words as usize).unwrap_or_default();
                self.path.messages.push([&[format], arguments].concat());
            }
        }
    }

    /// The code never reads the variable of a `pointer`, so only a debugger is told of its value.
    fn name(&mut self, site: SiteId, value: Value, pointer: Option<PointerId>) {
        let registers = self.program.registers_of(value);
        self.add_event(site, pointer, 0);
        self.pass_through(registers.clone());
        let first = pointer
            .and_then(|id| self.private_registers(self.path.pointers[id as usize], registers.len() as u32));
        for (shadow, register) in first.into_iter().flat_map(|first| first..).zip(registers) {
            self.note_change(shadow, self.held(register));
        }
    }

    fn take(&mut self, to: Register, scalar: Scalar, count: u32) {
        let words = self.words.split_off(..words_of(scalar, count) as usize).unwrap_or_default();
        let mut each = bytemuck::cast_slice(words).chunks(scalar.size() as usize);
        for register in &mut self.registers[to as usize..(to + count) as usize] {
            register.bits = each.next().map(|bytes| scalar.load_bits(bytes));
        }
    }

    /// They have no value, and only `choice` for a source.
    fn forget(&mut self, registers: std::ops::Range<Register>, choice: Flow) {
        let source = self.chosen(Flow::None, choice);
        self.registers[registers.start as usize..registers.end as usize].fill(Held {
            bits: None,
            source,
            is_set: true,
        });
    }

    /// Gives the latest event a value that comes from outside the invocation.
    fn originate(&mut self, value: Value) {
        self.program
            .registers_of(value)
            .for_each(|register| self.registers[register as usize].source = Flow::None);
        self.pass_through(self.program.registers_of(value));
    }

    fn pointer_in(&self, register: Register) -> Option<PointerId> {
        self.held(register)
            .bits
            .filter(|&bits| bits < self.path.pointers.len() as u64)
            .map(|bits| bits as PointerId)
    }

    fn add_pointer(&mut self, pointer: Pointer) -> PointerId {
        self.path.pointers.push(pointer);
        self.path.pointers.len() as PointerId - 1
    }

    fn point(&mut self, register: Register, pointer: Option<Pointer>) {
        let bits = pointer.map(|pointer| self.add_pointer(pointer).into());
        self.set(register, Held { bits, source: Flow::None, is_set: true });
    }

    fn part(&mut self, of: PointerId, held: Held, is_signed: bool, stride: Option<u32>) -> Pointer {
        let (base, bits) = (self.path.pointers[of as usize], held.bits.unwrap_or(0));
        let index = if is_signed { i64::from(bits as i32) } else { bits as i64 };
        let choice = self.both(base.choice, held.source);
        if let Some(stride) = stride {
            let offset = base.offset.wrapping_add_signed(index.wrapping_mul(stride.into()));
            return Pointer { made: Made::Element { of, index }, offset, choice, ..base };
        }
        let (ty, offset, _) = self.program.part(base.ty, index as u64).unwrap_or((base.ty, 0, 0));
        let length = self.program.length(base.ty);
        let is_inside = base.is_inside && (length == 0 || (0..length.into()).contains(&index));
        let part = Pointer { made: Made::Part { of, index }, ty, choice, is_inside, ..base };
        let own = self.program.variable(base.variable);
        match own.is_descriptor_array && base.ty == own.ty {
            true => Pointer { descriptor: index as u32, ..part },
            false => Pointer { offset: base.offset.wrapping_add(offset), ..part },
        }
    }

    /// Its name has the row before the column, as a dump does.
    fn texel(&mut self, image: PointerId, coordinates: &[Register]) -> Pointer {
        let (mut texel, mut of, mut at) = (self.path.pointers[image as usize], image, [0; 3]);
        for (axis, &register) in coordinates.iter().enumerate().take(at.len()).rev() {
            let Held { bits, source, .. } = self.held(register);
            at[axis] = bits.unwrap_or(0) as u32;
            (texel.made, texel.choice) =
                (Made::Element { of, index: (at[axis] as i32).into() }, self.both(texel.choice, source));
            of = if axis > 0 { self.add_pointer(texel) } else { of };
        }
        let offset = texel_offset(at);
        Pointer { offset: offset.unwrap_or(0), is_inside: offset.is_some(), ..texel }
    }

    /// The first of `count` registers, if a pointer leads to so many of an invocation's own.
    fn private_registers(&self, pointer: Pointer, count: u32) -> Option<Register> {
        let variable = self.program.variable(pointer.variable);
        let Space::Private(first) = variable.space else { return None };
        let before = pointer.offset / u64::from(PLAIN_STRIDE);
        let is_inside =
            pointer.is_inside && before + u64::from(count) <= self.program.ty(variable.ty).scalars.into();
        is_inside.then(|| first + before as u32)
    }

    /// An invocation's own memory gives an event only for what nothing has written.
    fn load(&mut self, site: SiteId, to: Value, register: Register) {
        let (id, count) = (self.pointer_in(register), self.program.ty(to.ty).scalars);
        let pointer = id.map(|id| self.path.pointers[id as usize]);
        let is_private =
            |pointer: &Pointer| matches!(self.program.variable(pointer.variable).space, Space::Private(_));
        let Some(pointer) = pointer.filter(is_private) else {
            self.add_event(site, id, 0);
            return self.originate(to);
        };
        let from = self.private_registers(pointer, count);
        let is_set = |own: &Self, at: u32| from.is_some_and(|from| own.held(from + at).is_set);
        if !(0..count).all(|at| is_set(self, at)) {
            self.forget(self.program.registers_of(to), Flow::None);
            self.add_event(site, id, 0);
            self.originate(to);
        }
        for at in 0..count {
            if let Some(from) = from.filter(|_| is_set(self, at)) {
                self.copy(Move { to: to.first + at, from: from + at, count: 1 }, pointer.choice);
            }
        }
    }

    fn store(&mut self, site: SiteId, register: Register, from: Value, operands: &[Register]) {
        let (id, count) = (self.pointer_in(register), self.program.ty(from.ty).scalars);
        let pointer = id.map(|id| self.path.pointers[id as usize]);
        let to = pointer.and_then(|pointer| self.private_registers(pointer, count));
        if let Some((to, pointer)) = to.zip(pointer).filter(|_| self.program.site(site).is_hidden) {
            let choice = self.both(pointer.choice, self.flow_of(self.control));
            return self.copy(Move { to, from: from.first, count }, choice);
        }
        self.add_event(site, id, 0);
        for at in 0..count {
            let stored = self.add_cell(self.held(from.first + at));
            to.into_iter().for_each(|to| self.set(to + at, stored));
        }
        self.add_cells(operands.iter().copied());
    }

    /// Gives the segment that follows.
    fn end(&mut self, end: &End) -> Option<SegmentId> {
        match *end {
            End::Goto(ref edge) => Some(self.follow(edge)),
            End::Branch { site, selector, ref cases, ref default } => {
                let event = self.add_event(site, None, 0);
                let bits = self.add_cell(self.held(selector)).bits;
                (self.latest[site as usize], self.frame().last_branch) = (Some(event), Some(event));
                Some(
                    self.follow(
                        cases.iter().find(|case| Some(case.0) == bits).map_or(default, |case| &case.1),
                    ),
                )
            }
            End::Call { site, function, ref arguments, result, next } => {
                self.call(site, function, arguments, (next, result));
                Some(self.program.functions[function as usize].start)
                    .filter(|_| self.frames.len() <= MOST_CALLS)
            }
            End::Return { site, value } => {
                let (next, result) = self.frame().caller?;
                self.add_event(site, None, 0);
                for (at, held) in
                    (0..).zip(Vec::from_iter(value.into_iter().flat_map(|value| self.all_held(value))))
                {
                    let returned = self.add_cell(held);
                    if at < self.program.ty(result.ty).scalars {
                        self.registers[(result.first + at) as usize] = returned;
                    }
                }
                self.frames.pop();
                Some(next)
            }
            End::Stop => None,
        }
    }

    fn follow(&mut self, edge: &Edge) -> SegmentId {
        let last_branch = self.frame().last_branch.filter(|_| edge.header.is_none());
        let choice = self.flow_of(last_branch);
        let of_phi =
            |phi: &Move| (0..phi.count).map(|at| (phi.to + at, self.held(phi.from + at))).collect::<Vec<_>>();
        for (to, held) in Vec::from_iter(edge.phis.iter().flat_map(of_phi)) {
            self.registers[to as usize] = Held { source: self.chosen(held.source, choice), ..held };
        }
        if let Some((site, repeats)) = edge.header {
            self.iterations[site as usize] =
                if repeats { self.iterations[site as usize].saturating_add(1) } else { 0 };
        }
        if let Some(site) = edge.iteration {
            self.add_event(site, None, self.iterations[site as usize]);
        }
        edge.to
    }

    fn call(&mut self, site: SiteId, function: FunctionId, arguments: &[Value], caller: (SegmentId, Value)) {
        let (program, callee) = (self.program, &self.program.functions[function as usize]);
        self.add_event(site, None, 0);
        self.context = FxBuildHasher.hash_one((self.context, self.key(site)));
        for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
            self.pass(site, parameter, argument);
        }
        for local in callee.locals.iter().map(|&local| program.variable(local)) {
            if let Space::Private(first) = local.space {
                self.registers[first as usize..][..program.ty(local.ty).scalars as usize]
                    .fill(Held::default());
            }
        }
        let depth = self.frame().depth + u16::from(!program.site(site).is_hidden);
        let (first_event, Self { context, control, .. }) = (self.path.events.len() as EventId, &*self);
        self.frames.push(Frame {
            caller: Some(caller),
            context: *context,
            control: *control,
            first_event,
            last_branch: None,
            depth,
        });
    }

    /// A parameter's event has its value, or what it points at. It has none for a handle or for shared memory.
    fn pass(&mut self, call: SiteId, parameter: &Parameter, argument: Value) {
        let Some(named) = parameter.variable else {
            let count = self.program.ty(argument.ty).scalars.min(self.program.ty(parameter.value.ty).scalars);
            self.copy(Move { to: parameter.value.first, from: argument.first, count }, Flow::None);
            if self.program.scalar_at(parameter.value.ty, 0).is_some() {
                self.add_event(parameter.site, None, call);
                self.pass_through(self.program.registers_of(parameter.value));
            }
            return;
        };
        let pointer = self.pointer_in(argument.first).map(|id| self.path.pointers[id as usize]);
        let count = self.program.ty(self.program.site(parameter.site).ty).scalars;
        let own = pointer.and_then(|pointer| self.private_registers(pointer, count));
        self.point(
            parameter.value.first,
            pointer
                .map(|pointer| Pointer { made: own.map_or(pointer.made, |_| Made::Named(named)), ..pointer }),
        );
        let Some((first, pointer)) = own.zip(pointer) else { return };
        self.add_event(parameter.site, None, call);
        for register in first..first + count {
            let (held, is_a_copy) =
                (self.held(register), self.program.variable(pointer.variable).is_temporary);
            let passed = self.add_cell(held);
            if is_a_copy && held.is_set {
                self.set(register, passed);
            }
        }
    }
}
