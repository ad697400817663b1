//! A vertex or fragment shader's outputs, which are judged when the invocation ends, since a later store or a
//! `discard` makes an earlier store harmless.
//!
//! Whether an unwritten varying matters is for the fragment shader to say. So it is given a value that the
//! fragment shader can tell, and the host joins what the two have found.

use super::Shadows;
use super::words::{self, UNWRITTEN, has_any, only_where, part_pointer};
use crate::format::Scalar;
use crate::ir::analysis::Provenance;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::place_name::{COMPONENTS, PlaceName};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::{Role, Sink};
use crate::passes::sanitize::pass::message_builder::MessageBuilder;
use crate::passes::sanitize::pass::nan;
use crate::passes::sanitize::pass::reporter::{Fault, Reporter};
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::values::{all, and, any, booleans, count_of, not};
use crate::spirv::{BuiltIn, Decoration, Id, StorageClass, view};

/// What an unwritten integer varying is given. A float gets a NaN, which outlasts interpolation.
pub const UNWRITTEN_INTEGER: u32 = 0x8bad_5a17;
const QUIET_NAN: u32 = 0x7fc0_0000;

#[derive(Clone, Copy, PartialEq)]
pub enum PortKind {
    /// With its location and its first component. The second source of a blend has no location of its own.
    Colour(Option<u32>, u32),
    /// A position or a depth, which a shader either never writes or always must.
    Geometry,
    Varying(u32),
    Other,
}

/// An output of one entry point, or one member or element of it.
#[derive(Clone, Copy)]
pub struct Port {
    pub entry: Id,
    pub variable: Id,
    pub part: Option<u32>,
    pub kind: PortKind,
    /// Whether any code stores to it.
    pub is_stored: bool,
    /// The private variable with the number of the store that last gave it a bad value.
    last_store: Option<Id>,
}

impl Port {
    pub fn all_of(shader: &Shader, entry: &EntryPoint) -> Vec<Self> {
        let is_output = |variable: &&Id| shader.types().class_of(**variable) == Some(StorageClass::Output);
        let of_variable = |&variable: &Id| {
            let port = move |(part, kind)| Self {
                entry: entry.function,
                variable,
                part,
                kind,
                is_stored: false,
                last_store: None,
            };
            parts_of(shader, entry, variable).into_iter().map(port)
        };
        shader.entries.interface(entry).iter().filter(is_output).flat_map(of_variable).collect()
    }

    /// Whether a NaN that came in with the data is a finding here.
    pub fn shows_nans(self) -> bool {
        matches!(self.kind, PortKind::Colour(..) | PortKind::Geometry)
    }

    pub fn is_changed_by(self, shader: &Shader, provenance: &Provenance, store: view::Store) -> bool {
        if shader.types().class_of(store.pointer) != Some(StorageClass::Output) {
            return false;
        }
        let path = provenance.path(store.pointer);
        let known = path.steps.first().and_then(|step| shader.constants().bits(step.index));
        path.root == self.variable
            && self.part.zip(known).is_none_or(|(part, known)| u64::from(part) == known)
    }

    fn within(self, e: &mut Emitter, whole: Id) -> Id {
        self.part.map_or(whole, |part| part_pointer(e, whole, part))
    }

    fn name(self, shader: &Shader, scene: &Scene) -> PlaceName {
        let (whole, ty) = (scene.name(shader, self.variable), shader.types().pointee_of(self.variable));
        self.part.map_or_else(|| whole.clone(), |part| whole.part(shader, ty, part.into()))
    }
}

fn parts_of(shader: &Shader, entry: &EntryPoint, variable: Id) -> Vec<(Option<u32>, PortKind)> {
    let (notes, ty) = (&shader.annotations, shader.types().pointee_of(variable));
    let of_built_in = |built_in: Option<u32>| match built_in.and_then(BuiltIn::from_u32) {
        Some(BuiltIn::Position | BuiltIn::FragDepth) => PortKind::Geometry,
        _ => PortKind::Other,
    };
    let colour = |location: u32| {
        let is_first_source = notes.get(variable, Decoration::Index).unwrap_or(0) == 0;
        PortKind::Colour(
            is_first_source.then_some(location),
            notes.get(variable, Decoration::Component).unwrap_or(0),
        )
    };
    let count = shader.types().child_count(ty).unwrap_or(0) as u32;
    match (notes.get(variable, Decoration::Location), shader.types().info(ty)) {
        (Some(location), _) if entry.stage != Some(Stage::Fragment) => {
            vec![(None, PortKind::Varying(location))]
        }
        (Some(location), TypeInfo::Array { .. }) if count > 0 => {
            (0..count).map(|element| (Some(element), colour(location + element))).collect()
        }
        (Some(location), _) => vec![(None, colour(location))],
        (None, TypeInfo::Struct(_)) => {
            let of_member = |member: u32| match notes.get((ty, member as usize), Decoration::Location) {
                Some(location) => PortKind::Varying(location),
                None => of_built_in(notes.get((ty, member as usize), Decoration::BuiltIn)),
            };
            (0..count).map(|member| (Some(member), of_member(member))).collect()
        }
        (None, _) => vec![(None, of_built_in(notes.get(variable, Decoration::BuiltIn)))],
    }
}

impl Shadows {
    /// Keeps which store gave an output a bad value.
    pub(super) fn note_output_store(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        store: view::Store,
    ) {
        let is_changed = |port: &Port| port.is_changed_by(e.shader, scene.provenance, store);
        let changed = Vec::from_iter((0..self.ports.len()).filter(|&index| is_changed(&self.ports[index])));
        if changed.is_empty() || !self.tainted.contains(&store.value) {
            return;
        }
        let Some(number) = reporter.number_sink(e, scene, Sink::Output) else { return };
        let shadow = self.of(e, store.value);
        let word = words::union(e, shadow);
        let is_bad = has_any(e, word, words::ORIGINS);
        for index in changed {
            let variable = self.last_store_of(e, index);
            let earlier = e.load(variable);
            let latest = e.select(is_bad, number, earlier);
            e.store(variable, latest);
        }
    }

    fn last_store_of(&mut self, e: &mut Emitter, port: usize) -> Id {
        let zero = 0.into_id(e);
        *self.ports[port]
            .last_store
            .get_or_insert_with(|| variables::add_private(e.shader, "sanitize_last_store", zero))
    }

    /// For a function that is about to return.
    pub(super) fn leave_outputs(&mut self, e: &mut Emitter, scene: &Scene, reporter: &mut Reporter) {
        for (index, port) in self.ports.clone().into_iter().enumerate() {
            let Some(&whole) = self.shadows.get(&port.variable).filter(|_| port.entry == scene.function_id)
            else {
                continue;
            };
            let pointer = port.within(e, whole);
            let mut shadow = e.load(pointer);
            let kept = kept_components(e, scene, port, shadow);
            if let Some(kept) = kept {
                shadow = only_where(e, kept, shadow);
            }
            if self.unwritten.contains(&port.variable) {
                test_written(e, scene, reporter, port, shadow, kept.is_some());
            }
            if self.tainted.contains(&port.variable) && port.is_stored {
                let (word, of_nans) = (words::union(e, shadow), origins_of_nans(e, port, shadow));
                let variable = self.last_store_of(e, index);
                let store = e.load(variable);
                reporter.reach_output(e, store, word, of_nans);
            }
        }
    }
}

/// For each component of a colour, whether its attachment takes it. None if that is not known.
fn kept_components(e: &mut Emitter, scene: &Scene, port: Port, shadow: Id) -> Option<Id> {
    let (PortKind::Colour(Some(location), first), (_, count)) = (port.kind, e.types().shape_of(shadow)?)
    else {
        return None;
    };
    let masks = &scene.settings.pipeline.as_ref()?.colour_masks;
    let bits = masks.get(location as usize).map_or(0, |mask| mask >> first);
    Some(if count == 1 { e.declare().const_bool(bits & 1 != 0) } else { booleans(e, bits, count) })
}

fn origins_of_nans(e: &mut Emitter, port: Port, shadow: Id) -> Option<Id> {
    e.types().shape_of(shadow).filter(|_| port.shows_nans())?;
    let pointer = port.within(e, port.variable);
    let value = e.load(pointer);
    let is_nan = nan::is_nan(e, value)?;
    let of_nans = only_where(e, is_nan, shadow);
    Some(words::union(e, of_nans))
}

fn test_written(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    port: Port,
    shadow: Id,
    knows_target: bool,
) {
    let mut report = |e: &mut Emitter, holds: Id, role: Role, description: MessageBuilder| {
        let fault = Fault::new(e, scene, Check::Uninit, holds, description).in_role(role);
        reporter.raise(e, scene, fault, Id::NONE);
    };
    let word = words::union(e, shadow);
    let lacks_any = has_any(e, word, UNWRITTEN);
    let mut description = MessageBuilder::default().text("the shader ends without writing ");
    if e.types().shape_of(shadow).is_some_and(|(_, count)| count > 1) {
        let components = unwritten_components(e, shadow);
        description =
            description.name_and_components(&port.name(e.shader, scene), count_of(e, shadow), components);
    } else {
        let extent = if e.types().shape_of(shadow).is_some() { "" } else { "all of " };
        description = description.text(extent).name(e.shader, &port.name(e.shader, scene));
    }
    match port.kind {
        PortKind::Varying(_) if scene.is_strict() => report(e, lacks_any, Role::Fault, description),
        PortKind::Varying(location) => {
            report(e, lacks_any, Role::UnwrittenVarying(location), description);
            if !scene.spot(e).allowed.contains(Check::Uninit) {
                let pointer = port.within(e, port.variable);
                mark_unwritten(e, pointer, shadow);
            }
        }
        PortKind::Colour(..) if knows_target => report(e, lacks_any, Role::Fault, description),
        PortKind::Geometry if port.is_stored => report(e, lacks_any, Role::Fault, description),
        PortKind::Colour(..) if port.is_stored && e.types().shape_of(shadow).is_some() => {
            let lacks_each = has_any(e, shadow, UNWRITTEN);
            let lacks_all = all(e, lacks_each);
            report(e, lacks_all, Role::Fault, description);
            let has_some = not(e, lacks_all);
            let is_partial = and(e, lacks_any, has_some);
            let text =
                "whether an attachment takes the components of a colour that a shader leaves unwritten";
            report(e, is_partial, Role::Unchecked, MessageBuilder::default().text(text));
        }
        _ => {}
    }
}

/// A bit for each.
fn unwritten_components(e: &mut Emitter, shadow: Id) -> Id {
    let count = count_of(e, shadow).min(COMPONENTS.len() as u32);
    let parts = Vec::from_iter((0..count).map(|component| (1 << component).into_id(e)));
    let (bits, is_unwritten) =
        (e.typed(Scalar::U32, count, view::Construct { parts: &parts }), has_any(e, shadow, UNWRITTEN));
    let own = only_where(e, is_unwritten, bits);
    words::union(e, own)
}

/// Gives the unwritten 32-bit scalars of a varying the value that a fragment shader looks for.
fn mark_unwritten(e: &mut Emitter, pointer: Id, shadow: Id) {
    let ty = e.types().pointee_of(pointer);
    let Some((scalar, count)) = e.types().shape(ty) else {
        for index in
            0..e.types().child_count(ty).filter(|_| words::has_few_parts(e.shader, ty)).unwrap_or(0) as u32
        {
            let (part, of_part) = (part_pointer(e, pointer, index), e.extract(shadow, index));
            mark_unwritten(e, part, of_part);
        }
        return;
    };
    if scalar.size() == 4 {
        let bits = if scalar.is_float() { QUIET_NAN } else { UNWRITTEN_INTEGER };
        let (mark, is_unwritten) =
            (e.declare().splat(scalar, bits.into(), count), has_any(e, shadow, UNWRITTEN));
        let lacks_any = any(e, is_unwritten);
        e.if_then(lacks_any, |e| {
            let value = e.load(pointer);
            let marked = e.select(is_unwritten, mark, value);
            e.store(pointer, marked);
        });
    }
}
