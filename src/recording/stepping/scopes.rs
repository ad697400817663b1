//! The names that a frame has at some moment, and the place that each stands for.

use rustc_hash::FxHashSet;

use super::place::{Holder, Moment, Place};
use super::source_text::{Declaration, Outline};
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

/// A parameter, a variable or a named value of a function. A name may stand for several.
struct Local<'a> {
    name: &'a str,
    place: Place,
    /// None for a parameter, and where the source does not show it. It is then in scope in all of its function.
    declaration: Option<Declaration>,
    /// How many events there had been when it was last set. None if it has not been in this call.
    set_at: Option<EventId>,
}

/// A moment as one of its frames sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub moment: Moment<'a>,
    pub frame: FrameId,
    /// Where the frame is, and the outline of that file.
    pub location: &'a Location,
    pub outline: Option<&'a Outline>,
}

impl<'a> View<'a> {
    /// A local that has no value yet is left out.
    pub fn names(&self, scope: Scope) -> Vec<Named> {
        if scope != Scope::Locals {
            return self.globals(scope);
        }
        let mut locals = self.locals(|_| true);
        locals.sort_by_key(|local| local.declaration);
        let mut seen: FxHashSet<&str> = FxHashSet::default();
        let meant = |name: &str| self.in_scope(locals.iter().filter(|local| local.name == name));
        let shown =
            locals.iter().filter(|local| seen.insert(local.name)).filter_map(|local| meant(local.name));
        let named = |local: &Local| Named { name: local.name.to_owned(), place: local.place };
        shown.filter(|local| local.set_at.is_some()).map(named).collect()
    }

    /// A local that is not in scope yet comes last, so that it can be watched ahead of time.
    pub fn look_up(&self, name: &str) -> Option<Place> {
        let locals = self.locals(|own| own == name);
        let globals = || Scope::ALL[1..].iter().flat_map(|&scope| self.globals(scope));
        let is_ahead = |local: &&Local| local.declaration.is_some_and(|own| own.line >= self.location.line);
        let ahead = || locals.iter().filter(is_ahead).min_by_key(|local| local.declaration);
        (self.in_scope(locals.iter()).map(|local| local.place))
            .or_else(|| globals().find(|one| one.name == name).map(|named| named.place))
            .or_else(|| ahead().map(|local| local.place))
            .or_else(|| self.implicit_member(name))
    }

    /// HLSL and Slang name a member of `this`, or of a `cbuffer`, by itself.
    fn implicit_member(&self, name: &str) -> Option<Place> {
        let this = self.locals(|own| own == "this").into_iter().map(|local| local.place);
        let blocks = [Scope::Inputs, Scope::Buffers].into_iter().flat_map(|scope| self.globals(scope));
        let members =
            this.chain(blocks.map(|named| named.place)).flat_map(|whole| self.spread_out("", whole));
        match Vec::from_iter(members.filter(|member| member.name == name))[..] {
            [Named { place, .. }] => Some(place),
            _ => None,
        }
    }

    /// Of namesakes: those of the innermost declaration, and of these the one that was set last. There are several
    /// where a compiler has turned a variable into named values.
    fn in_scope<'b>(&self, namesakes: impl Iterator<Item = &'b Local<'b>>) -> Option<&'b Local<'b>> {
        let visible = Vec::from_iter(namesakes.filter(|local| self.can_see(local)));
        let innermost = visible.iter().filter_map(|local| local.declaration).max();
        let is_of_it = |local: &&Local| local.declaration.is_none() || local.declaration == innermost;
        visible.into_iter().filter(is_of_it).max_by_key(|local| (local.set_at, local.declaration))
    }

    /// On the line that declares it, a variable is not there until it is set.
    fn can_see(&self, local: &Local) -> bool {
        let (line, trace) = (self.location.line, self.moment.trace);
        match local.declaration {
            None => true,
            Some(own) if own.line != line => own.covers(line),
            Some(own) if own.is_of_a_loop => local.set_at.is_some(),
            Some(_) => local.set_at > Some(trace.start_of_line(self.frame, self.moment.time)),
        }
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
                declaration: None,
                set_at,
            }));
        }
        let mut firsts: Vec<(&str, &Location)> = Vec::new();
        for &id in &own.locals {
            let variable = program.variable(id);
            let Space::Private(first) = variable.space else { continue };
            if !variable.is_temporary && is_wanted(&variable.name) {
                let place = Place::whole(Holder::Registers { first, since }, variable.ty);
                let changes = moment.scalars(place).filter_map(|number| moment.change(first + number, since));
                let set_at = changes.map(|change| change.events).max();
                let (name, assigned) = (variable.name.as_str(), moment.trace.first_assignment(id));
                let earlier = firsts.iter().filter(|&&other| Some(other) == Some(name).zip(assigned)).count();
                firsts.extend(Some(name).zip(assigned));
                let declaration = self.declaration(name, assigned.unwrap_or(self.location), earlier);
                locals.push(Local { name, place, declaration, set_at });
            }
        }
        for site in self.named_sites(Role::Assignment) {
            let own = program.site(site);
            if own.function == function && is_wanted(&own.name) {
                let place = Place::whole(Holder::NamedValue { site, since }, own.ty);
                let set_at = moment.trace.latest_of(site, since, moment.time).map(|event| event + 1);
                let declaration = self.declaration(&own.name, &own.location, 0);
                locals.push(Local { name: &own.name, place, declaration, set_at });
            }
        }
        locals
    }

    fn declaration(&self, name: &str, assigned: &Location, earlier: usize) -> Option<Declaration> {
        let outline = self.outline.filter(|_| assigned.file == self.location.file)?;
        outline.declaration_of(name, assigned.line, earlier)
    }

    /// In the order of the code.
    fn named_sites(&self, role: Role) -> Vec<SiteId> {
        let sites = self.moment.trace.named_values.keys().copied();
        let mut sites = Vec::from_iter(sites.filter(|&site| self.moment.program().site(site).role == role));
        sites.sort_unstable();
        sites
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
