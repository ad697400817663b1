//! The names that a frame has at some moment, and the place that each stands for.

use super::place::{Holder, Moment, Place};
use super::source_text::Blocks;
use super::{Frame, FrameId};
use crate::Location;
use crate::passes::record::program::{
    PLAIN_STRIDE, Parameter, Role, Shape, SiteId, Space, Variable, VariableId,
};
use crate::recording::path::EventId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// With the parameters.
    Locals,
    Globals,
    /// With the push constants and the constants.
    Inputs,
    Outputs,
    Shared,
    Buffers,
}

impl Scope {
    /// In the order in which a name is looked up.
    pub const ALL: [Self; 6] =
        [Self::Locals, Self::Globals, Self::Inputs, Self::Outputs, Self::Shared, Self::Buffers];
}

#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub place: Place,
}

/// One of the variables of a function, among which a name may stand for several.
struct Local<'a> {
    name: &'a str,
    place: Place,
    /// Of its first assignment. None for a parameter.
    declared: Option<&'a Location>,
    /// How many events there had been when it was last set. None if it has not been in this call.
    set_at: Option<EventId>,
}

/// A moment as one of its frames sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub moment: Moment<'a>,
    pub frame: FrameId,
    /// Where the frame is, and the blocks of that file.
    pub location: &'a Location,
    pub blocks: Option<&'a Blocks>,
}

impl<'a> View<'a> {
    /// A local that has no value yet is left out.
    pub fn names(&self, scope: Scope) -> Vec<Named> {
        if scope != Scope::Locals {
            return self.globals(scope);
        }
        let mut locals = self.locals(|_| true);
        locals.retain(|local| local.set_at.is_some() || local.declared.is_none());
        locals.sort_by_key(|local| local.declared.map(|location| location.line));
        let mut names: Vec<Named> = Vec::new();
        for local in &locals {
            if names.iter().all(|earlier| earlier.name != local.name) {
                names.extend(self.innermost(locals.iter().filter(|other| other.name == local.name)));
            }
        }
        names
    }

    pub fn look_up(&self, name: &str) -> Option<Place> {
        let locals = self.locals(|own| own == name);
        let of_globals =
            || Scope::ALL[1..].iter().flat_map(|&scope| self.globals(scope)).find(|one| one.name == name);
        let visible = self.innermost(locals.iter().filter(|local| self.end_of_scope(local).is_some()));
        visible.or_else(of_globals).or_else(|| self.innermost(locals.iter())).map(|named| named.place)
    }

    /// Of namesakes: the one that is in scope, in the smallest block, and was set last.
    fn innermost<'b>(&self, namesakes: impl Iterator<Item = &'b Local<'b>>) -> Option<Named> {
        let nearness = |local: &&Local| {
            (local.set_at.is_some(), self.end_of_scope(local).map(std::cmp::Reverse), local.set_at)
        };
        namesakes.max_by_key(nearness).map(|local| Named { name: local.name.to_owned(), place: local.place })
    }

    /// None if the frame's line is outside it.
    fn end_of_scope(&self, local: &Local) -> Option<u32> {
        let Some(declared) = local.declared.filter(|own| own.file == self.location.file) else {
            return Some(u32::MAX);
        };
        let end = self.blocks.and_then(|blocks| blocks.end_of_scope(declared.line)).unwrap_or(u32::MAX);
        (declared.line..=end).contains(&self.location.line).then_some(end)
    }

    fn locals(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Local<'a>> {
        let (moment, program) = (self.moment, self.moment.program());
        let &Frame { function, first_event, .. } = moment.trace.frame(self.frame);
        let (own, since, mut locals) = (&program.functions[function as usize], first_event, Vec::new());
        for parameter in own.parameters.iter().filter(|one| is_wanted(&program.site(one.site).name)) {
            let (name, set_at) = (&program.site(parameter.site).name, Some(first_event));
            locals.extend(self.of_parameter(parameter).map(|place| Local {
                name,
                place,
                declared: None,
                set_at,
            }));
        }
        for &id in &own.locals {
            let variable = program.variable(id);
            let Space::Private(first) = variable.space else { continue };
            if !variable.is_temporary && is_wanted(&variable.name) {
                let place = Place::whole(Holder::Registers { first, since }, variable.ty);
                let changes = moment.scalars(place).filter_map(|number| moment.change(first + number, since));
                let set_at = changes.map(|change| change.events).max();
                locals.push(Local {
                    name: &variable.name,
                    place,
                    declared: Some(self.declaration(id)),
                    set_at,
                });
            }
        }
        for site in self.named_sites(Role::Assignment) {
            let own = program.site(site);
            if own.function == function && is_wanted(&own.name) {
                let place = Place::whole(Holder::NamedValue { site, since }, own.ty);
                let set_at = moment.trace.latest_of(site, since, moment.time).map(|event| event + 1);
                locals.push(Local { name: &own.name, place, declared: Some(&own.location), set_at });
            }
        }
        locals
    }

    /// In the order of the code.
    fn named_sites(&self, role: Role) -> Vec<SiteId> {
        let sites = self.moment.trace.named_values.keys().copied();
        let mut sites = Vec::from_iter(sites.filter(|&site| self.moment.program().site(site).role == role));
        sites.sort_unstable();
        sites
    }

    fn declaration(&self, variable: VariableId) -> &'a Location {
        self.moment.trace.first_assignment(variable).unwrap_or(self.location)
    }

    /// One that is a pointer stands for what it points at.
    fn of_parameter(&self, parameter: &Parameter) -> Option<Place> {
        let (moment, program, first) = (self.moment, self.moment.program(), parameter.value.first);
        if parameter.variable.is_none() {
            let place = Place::whole(Holder::Registers { first, since: 0 }, parameter.value.ty);
            return program.scalar_at(place.ty, 0).map(|_| place);
        }
        let pointer = moment.trace.path.pointers.get(moment.change(first, 0)?.bits? as usize)?;
        let (variable, ty) = (pointer.variable, pointer.ty);
        match program.variable(variable).space {
            Space::Private(first) if pointer.is_inside => {
                let holder = Holder::Registers { first, since: self.start_of_owner(variable) };
                Some(Place {
                    holder,
                    ty,
                    offset: pointer.offset,
                    first_scalar: pointer.offset / u64::from(PLAIN_STRIDE),
                })
            }
            Space::Shared { .. } | Space::Buffer | Space::Addressed => {
                let holder = Holder::Memory { variable, descriptor: Some(pointer.descriptor) };
                Some(Place { offset: pointer.offset, ..Place::whole(holder, ty) }.unwrapped(program))
            }
            _ => None,
        }
    }

    /// The first event of the call that a local belongs to.
    fn start_of_owner(&self, variable: VariableId) -> EventId {
        let (trace, program) = (self.moment.trace, self.moment.program());
        let mut frames =
            std::iter::successors(Some(trace.frame(self.frame)), |frame| Some(trace.frame(frame.caller?.0)));
        frames
            .find(|frame| program.functions[frame.function as usize].locals.contains(&variable))
            .map_or(0, |frame| frame.first_event)
    }

    fn globals(&self, scope: Scope) -> Vec<Named> {
        let program = self.moment.program();
        let given = |site: SiteId| {
            let own = program.site(site);
            (own.name.as_str(), Place::whole(Holder::NamedValue { site, since: 0 }, own.ty))
        };
        let declared = |(id, variable): (VariableId, &'a Variable)| {
            let is_local = || program.functions.iter().any(|function| function.locals.contains(&id));
            let in_memory = Holder::Memory {
                variable: id,
                descriptor: Some(0).filter(|_| !variable.is_descriptor_array),
            };
            let holder = match (variable.space, scope) {
                _ if variable.is_temporary => return None,
                (Space::Private(first), Scope::Outputs) if variable.is_output => {
                    Holder::Registers { first, since: 0 }
                }
                (Space::Private(first), Scope::Globals) if !variable.is_output && !is_local() => {
                    Holder::Registers { first, since: 0 }
                }
                (Space::Shared { .. }, Scope::Shared) | (Space::Buffer, Scope::Buffers) => in_memory,
                _ => return None,
            };
            Some((variable.name.as_str(), Place::whole(holder, variable.ty)))
        };
        let wholes: Vec<(&str, Place)> = match scope {
            Scope::Inputs => self.named_sites(Role::Given).into_iter().map(given).collect(),
            _ => (0..).zip(&program.variables).filter_map(declared).collect(),
        };
        wholes.into_iter().flat_map(|(name, place)| self.spread_out(name, place)).collect()
    }

    /// The members of a block with no name stand for themselves.
    fn spread_out(&self, name: &str, place: Place) -> Vec<Named> {
        let program = self.moment.program();
        match &program.ty(place.ty).shape {
            Shape::Struct(members) if name.is_empty() => {
                let named = |(index, name): (u64, &String)| {
                    Some(Named { name: name.clone(), place: place.part(program, index)? })
                };
                (0..).zip(members.iter().map(|member| &member.name)).filter_map(named).collect()
            }
            _ => vec![Named { name: name.to_owned(), place: place.unwrapped(program) }],
        }
    }
}
