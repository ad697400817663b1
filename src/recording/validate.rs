//! Holds a recording that has been read to all that the rest of this module takes for granted: each index is in its
//! list, each register in the file, and no type holds itself.

use super::{Header, Pass, Recording, Shader};
use crate::limits;
use crate::passes::record::program::{
    Contents, Edge, End, MOST_REGISTERS, Move, Program, Register, Segment, Shape, SiteId, Space, Step,
    TypeId, Value,
};

/// Far more than any device allows.
const MOST_LANES: u64 = 1 << 16;

type Checked = Result<(), &'static str>;

fn check(holds: bool, fault: &'static str) -> Checked {
    holds.then_some(()).ok_or(fault)
}

pub fn header(header: &Header) -> Checked {
    let count = header.resources.len();
    let is_a_resource = |&resource: &usize| resource < count;
    check(header.steps > 0 && !header.arrangements.is_empty(), "it has no steps")?;
    check(
        header.arrangements.iter().all(|own| own.len() == count && own.iter().all(is_a_resource)),
        "a swap names no resource",
    )?;
    check(header.resources.iter().all(|own| is_a_resource(&own.base)), "a resource lies in no other")?;
    for pass in &header.passes {
        let Pass::Draw(draw) = pass else { continue };
        check(
            draw.targets.iter().flatten().chain(&draw.depth).chain(&draw.clears).all(is_a_resource),
            "a target is no resource",
        )?;
    }
    for Shader { pass, workgroups, program, descriptors, .. } in &header.shaders {
        check((*pass as usize) < header.passes.len(), "a shader is of no pass")?;
        let lanes = workgroups.size.iter().fold(1u64, |all, &own| all.saturating_mul(own.into()));
        check((1..=MOST_LANES).contains(&lanes), "a workgroup has no size")?;
        check(
            descriptors.iter().flatten().flat_map(|own| &own.resource).all(is_a_resource),
            "a descriptor has no resource",
        )?;
        check(is_sound(program), "a shader's sites do not fit together")?;
    }
    Ok(())
}

pub fn records(recording: &Recording) -> Checked {
    let mut end = 0;
    for (at, who) in recording.records() {
        check(who.step < recording.header.steps, "a record is of no step")?;
        end = at as usize + recording.record(at).map_or(0, |record| recording.length_of(record));
    }
    check(end == recording.words.len(), "a record is of no known kind")
}

fn is_sound(program: &Program) -> bool {
    let own = Checker(program);
    let has_type = |ty: TypeId| (ty as usize) < program.types.len();
    let is_a_value_type = |ty: TypeId| has_type(ty) && program.ty(ty).scalars <= MOST_REGISTERS;
    program.registers <= MOST_REGISTERS
        && has_sound_types(program)
        && program.variables.iter().all(|variable| {
            has_type(variable.ty)
                && if let Space::Private(first) = variable.space {
                    own.value(Value { first, ty: variable.ty })
                } else {
                    true
                }
        })
        && program
            .sites
            .iter()
            .all(|site| has_type(site.ty) && (site.function as usize) < program.functions.len())
        && program.functions.iter().all(|function| {
            own.segment(function.start)
                && function.locals.iter().all(|&local| own.variable(local))
                && function.parameters.iter().all(|one| {
                    own.value(one.value)
                        && own.site(one.site)
                        && one
                            .variable
                            .is_none_or(|named| own.variable(named) && own.register(one.value.first))
                })
        })
        && program
            .constants
            .iter()
            .map(|own| &own.0)
            .chain(program.lane.iter().flatten())
            .chain(&program.depth)
            .all(|&one| own.register(one))
        && program.segments.iter().all(|segment| own.has_sound_code(segment))
        && program.records.iter().all(|record| match &record.contents {
            Contents::Values(segment) => own.segment(*segment),
            Contents::Write(write) => own.site(write.site) && is_a_value_type(write.ty),
        })
}

/// Each comes after its parts, has their scalars, and nests no deeper than a module's may.
fn has_sound_types(program: &Program) -> bool {
    let mut depths: Vec<u32> = Vec::new();
    program.types.iter().all(|ty| {
        let parts = match &ty.shape {
            Shape::Scalar(_) | Shape::Opaque => Vec::new(),
            Shape::Array { element, length, .. } => vec![(*element, *length)],
            Shape::Struct(members) => members.iter().map(|member| (member.ty, 1)).collect(),
        };
        let Some(depth) =
            parts.iter().try_fold(0, |depth: u32, part| Some(depth.max(depths.get(part.0 as usize)? + 1)))
        else {
            return false;
        };
        depths.push(depth);
        let of_parts = parts
            .iter()
            .map(|&(part, count)| program.ty(part).scalars.saturating_mul(count))
            .fold(0, u32::saturating_add);
        depth <= limits::TYPE_NESTING
            && ty.scalars == if matches!(ty.shape, Shape::Scalar(_) | Shape::Opaque) { 1 } else { of_parts }
    })
}

#[derive(Clone, Copy)]
struct Checker<'a>(&'a Program);

impl Checker<'_> {
    fn registers(self, first: Register, count: u32) -> bool {
        first.checked_add(count).is_some_and(|end| end <= self.0.registers)
    }

    fn register(self, register: Register) -> bool {
        self.registers(register, 1)
    }

    fn all(self, registers: &[Register]) -> bool {
        registers.iter().all(|&register| self.register(register))
    }

    fn value(self, value: Value) -> bool {
        self.0.types.get(value.ty as usize).is_some_and(|ty| self.registers(value.first, ty.scalars))
    }

    fn site(self, site: SiteId) -> bool {
        (site as usize) < self.0.sites.len()
    }

    /// Whether a site's event may have this value.
    fn site_of(self, site: SiteId, value: Value) -> bool {
        self.site(site) && self.value(value) && self.0.site(site).ty == value.ty
    }

    fn segment(self, segment: u32) -> bool {
        (segment as usize) < self.0.segments.len()
    }

    fn variable(self, variable: u32) -> bool {
        (variable as usize) < self.0.variables.len()
    }

    fn moves(self, Move { to, from, count }: Move) -> bool {
        self.registers(to, count) && self.registers(from, count)
    }

    fn edge(self, edge: &Edge) -> bool {
        self.segment(edge.to)
            && edge.phis.iter().all(|&phi| self.moves(phi))
            && edge
                .header
                .map(|header| header.0)
                .into_iter()
                .chain(edge.iteration)
                .all(|site| self.site(site))
    }

    fn step(self, step: &Step) -> bool {
        match *step {
            Step::Take { to, count, .. } => self.registers(to, count),
            Step::Copy(moved) => self.moves(moved),
            Step::Compute { to, ref from } => self.register(to) && self.all(from),
            Step::Choose { to, index, ref options, count } => {
                self.register(index)
                    && self.registers(to, count)
                    && options.iter().all(|&from| self.registers(from, count))
            }
            Step::Insert { to, index, from, count } => self.all(&[index, from]) && self.registers(to, count),
            Step::Index { to, base, index, .. } => self.all(&[to, base, index]),
            Step::Dereference { to, address, variable } => {
                self.all(&[to, address]) && self.variable(variable)
            }
            Step::Texel { to, image, ref coordinates, ty } => {
                self.all(&[to, image]) && self.all(coordinates) && (ty as usize) < self.0.types.len()
            }
            Step::Load { site, to, pointer } => self.site_of(site, to) && self.register(pointer),
            Step::Store { site, pointer, from, ref operands, .. } => {
                self.site_of(site, from) && self.register(pointer) && self.all(operands)
            }
            Step::Name { site, value, pointer } => self.site_of(site, value) && self.all(pointer.as_slice()),
            Step::Gather { site, to, handles, ref operands } => {
                self.site_of(site, to) && self.all(handles.as_slice().as_flattened()) && self.all(operands)
            }
            Step::Mark(site) | Step::Message { site, .. } => self.site(site),
        }
    }

    fn has_sound_code(self, segment: &Segment) -> bool {
        let ends_soundly = match segment.end {
            End::Goto(ref edge) => self.edge(edge),
            End::Branch { site, selector, ref cases, ref default } => {
                self.site(site)
                    && self.register(selector)
                    && self.edge(default)
                    && cases.iter().all(|case| self.edge(&case.1))
            }
            End::Call { site, function, ref arguments, result, next } => {
                let is_a_function = (function as usize) < self.0.functions.len();
                let is_an_argument = |&argument: &Value| self.value(argument);
                self.site(site)
                    && is_a_function
                    && arguments.iter().all(is_an_argument)
                    && self.value(result)
                    && self.segment(next)
            }
            End::Return { site, value } => {
                self.site(site) && value.is_none_or(|value| self.site_of(site, value))
            }
            End::Stop => true,
        };
        ends_soundly
            && (segment.function as usize) < self.0.functions.len()
            && segment.loops.iter().chain(&segment.controllers).all(|&site| self.site(site))
            && segment.steps.iter().all(|step| self.step(step))
    }
}
