//! One invocation's events, and what each of their values was made from.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shown::{Shown, push_part};
use crate::Location;
use crate::passes::record::program::{
    Program, Register, Role, Shape, Site, SiteId, Space, TypeId, VariableId,
};

/// Each is an index into the list of that name.
pub type EventId = u32;
pub type CellId = u32;
pub type PointerId = u32;

/// A list's name follows so many references, and then starts afresh.
const MOST_REFERENCES_NAMED: u32 = 4;

pub struct Path<'a> {
    pub program: &'a Program,
    pub events: Vec<Event>,
    pub cells: Vec<Cell>,
    pub(super) joins: Vec<Join>,
    pub pointers: Vec<Pointer>,
    /// Each as a whole record of the program's formats.
    pub messages: Vec<Vec<u32>>,
    /// Whether its records reach the invocation's end.
    pub is_whole: bool,
    /// Its subgroup and its lane.
    pub lane: Option<[u32; 2]>,
    /// Of a fragment that was not discarded.
    pub depth: Option<f32>,
    /// For a debugger: all that each register of a variable or a parameter has held, in its order.
    pub changes: FxHashMap<Register, Vec<Change>>,
}

#[derive(Clone, Copy)]
pub struct Change {
    /// How many events there had been.
    pub events: EventId,
    pub bits: Option<u64>,
    pub source: Flow,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub site: SiteId,
    /// It has those up to the next event's: its value's scalars, and then any operands'.
    pub(super) first_cell: CellId,
    pub pointer: Option<PointerId>,
    /// The branch that decided that it would happen.
    pub control: Option<EventId>,
    /// A hash of the calls and the iterations that it is in. With its site, that is the same in another run.
    pub context: u64,
    /// Of calls.
    pub depth: u16,
    /// An iteration's index or a message's, a parameter's call site, or the pointer to a sample's sampler.
    pub number: u32,
    pub clock: Clock,
}

/// How far an invocation had got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub barriers: u32,
    pub subgroup_barriers: u32,
    /// The record of its latest listed write, which may be the event's own.
    pub last_write: Option<u32>,
}

/// One scalar of an event.
#[derive(Clone, Copy)]
pub struct Cell {
    /// None for one that nothing has written, or that is part of a value too large to be recorded.
    pub bits: Option<u64>,
    pub source: Flow,
    pub event: EventId,
}

/// The cells that a scalar comes from, through all that has no event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flow {
    #[default]
    None,
    Cell(CellId),
    Join(u32),
}

#[derive(Clone, Copy)]
pub(super) enum Join {
    Both(Flow, Flow),
    /// The second has only chosen the first, as an index or a condition does.
    Chosen(Flow, Flow),
}

#[derive(Default)]
pub struct Sources {
    pub data: Vec<CellId>,
    pub choices: Vec<CellId>,
}

#[derive(Clone, Copy)]
pub struct Pointer {
    pub made: Made,
    /// The variable that it points into, or that stands for a buffer reference.
    pub variable: VariableId,
    pub ty: TypeId,
    pub descriptor: u32,
    /// In bytes; or an address, or a texel's.
    pub offset: u64,
    /// The sources of its indices.
    pub choice: Flow,
    /// Whether no index is past an array of known length.
    pub is_inside: bool,
}

#[derive(Clone, Copy)]
pub enum Made {
    /// It has this variable's name.
    Named(VariableId),
    /// From a reference that was in this cell, if it was in one.
    Followed(Option<CellId>),
    Part {
        of: PointerId,
        index: i64,
    },
    /// As `Part`, where the index is not one of the type: a texel's, or the steps that a pointer is moved by.
    Element {
        of: PointerId,
        index: i64,
    },
}

impl<'a> Path<'a> {
    pub fn event(&self, event: EventId) -> &Event {
        &self.events[event as usize]
    }

    pub fn cell(&self, cell: CellId) -> &Cell {
        &self.cells[cell as usize]
    }

    pub fn site(&self, event: EventId) -> &'a Site {
        self.program.site(self.event(event).site)
    }

    pub fn pointer(&self, event: EventId) -> Option<&Pointer> {
        Some(&self.pointers[self.event(event).pointer? as usize])
    }

    pub fn space(&self, event: EventId) -> Option<Space> {
        Some(self.program.variable(self.pointer(event)?.variable).space)
    }

    /// A parameter has that of its call.
    pub fn location(&self, event: EventId) -> &'a Location {
        match self.site(event).role {
            Role::Parameter => &self.program.site(self.event(event).number).location,
            _ => &self.site(event).location,
        }
    }

    fn all_cells(&self, event: EventId) -> Range<CellId> {
        let end =
            self.events.get(event as usize + 1).map_or(self.cells.len() as CellId, |next| next.first_cell);
        self.event(event).first_cell..end
    }

    pub fn value_cells(&self, event: EventId) -> Range<CellId> {
        let all = self.all_cells(event);
        all.start..all.end.min(all.start.saturating_add(self.program.ty(self.site(event).ty).scalars))
    }

    pub fn operand_cells(&self, event: EventId) -> Range<CellId> {
        self.value_cells(event).end..self.all_cells(event).end
    }

    /// Its event, and which of that one's scalars it is.
    pub fn place_of(&self, cell: CellId) -> (EventId, u32) {
        let event = self.cell(cell).event;
        (event, cell - self.event(event).first_cell)
    }

    /// Each in the order of the operands.
    pub fn sources(&self, flows: impl IntoIterator<Item = Flow>) -> Sources {
        let (mut sources, mut seen) = (Sources::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(flows.into_iter().map(|flow| (flow, false)));
        pending.reverse();
        while let Some((flow, is_a_choice)) = pending.pop() {
            match flow {
                _ if flow == Flow::None || !seen.insert((flow, is_a_choice)) => {}
                Flow::Cell(cell) if is_a_choice => sources.choices.push(cell),
                Flow::Cell(cell) => sources.data.push(cell),
                Flow::Join(join) => pending.extend(match self.joins[join as usize] {
                    Join::Both(first, second) => [(second, is_a_choice), (first, is_a_choice)],
                    Join::Chosen(data, choice) => [(choice, true), (data, is_a_choice)],
                }),
                Flow::None => {}
            }
        }
        sources
    }

    /// Of these cells of an event, with the indices of its place among the choices.
    pub fn sources_of(&self, event: EventId, cells: impl IntoIterator<Item = CellId>) -> Sources {
        let mut sources = self.sources(cells.into_iter().map(|cell| self.cell(cell).source));
        let indices = self.sources(self.pointer(event).map(|pointer| pointer.choice));
        sources.choices.extend(indices.data.into_iter().chain(indices.choices));
        sources
    }

    /// As its author would write it.
    pub fn name(&self, event: EventId) -> String {
        self.name_within(event, MOST_REFERENCES_NAMED)
    }

    fn name_within(&self, event: EventId, references: u32) -> String {
        let site = self.site(event);
        match (site.role, self.event(event).pointer) {
            (Role::Return, _) => format!("{}()", self.program.functions[site.function as usize].name),
            (Role::Sample { .. }, Some(image)) => {
                let at =
                    Shown::List(self.operand_cells(event).map(|cell| self.coordinate(event, cell)).collect());
                format!("texture({}, {at})", self.pointer_name(image, references))
            }
            (Role::Parameter, _) | (_, None) => site.name.clone(),
            (_, Some(pointer)) => self.pointer_name(pointer, references),
        }
    }

    fn coordinate(&self, event: EventId, cell: CellId) -> Shown {
        Shown::of_scalar(
            self.site(event).coordinates.unwrap_or(crate::format::Scalar::F32),
            self.cell(cell).bits,
        )
    }

    /// The steps from its variable to a pointer, and the first pointer.
    fn steps(&self, mut pointer: PointerId) -> (Vec<Made>, Made) {
        let mut steps: Vec<Made> = Vec::new();
        loop {
            match self.pointers[pointer as usize].made {
                step @ (Made::Part { of, .. } | Made::Element { of, .. }) => {
                    steps.push(step);
                    pointer = of;
                }
                first => {
                    steps.reverse();
                    return (steps, first);
                }
            }
        }
    }

    /// Those of an event's place. Unlike its name, they stay the same when a variable gets another.
    pub fn indices(&self, event: EventId) -> Vec<i64> {
        let steps = self.event(event).pointer.map(|pointer| self.steps(pointer).0).unwrap_or_default();
        let index_of = |step: Made| match step {
            Made::Part { of, .. }
                if matches!(self.program.ty(self.pointers[of as usize].ty).shape, Shape::Struct(_)) =>
            {
                None
            }
            Made::Part { index, .. } | Made::Element { index, .. } => Some(index),
            Made::Named(_) | Made::Followed(_) => None,
        };
        steps.into_iter().filter_map(index_of).collect()
    }

    pub fn pointer_name(&self, pointer: PointerId, references: u32) -> String {
        let (steps, first) = self.steps(pointer);
        let mut name = match first {
            Made::Named(variable) => self.program.variable(variable).name.clone(),
            Made::Followed(Some(cell)) if references > 0 => {
                let (event, number) = self.place_of(cell);
                let holder = self.name_within(event, references - 1);
                self.parts_within(event, holder, &[number]).pop().map(|part| part.name).unwrap_or_default()
            }
            _ => "*".to_owned(),
        };
        for step in steps {
            match step {
                Made::Part { of, index } => {
                    push_part(&mut name, self.program, self.pointers[of as usize].ty, index)
                }
                Made::Element { index, .. } => name += &format!("[{index}]"),
                Made::Named(_) | Made::Followed(_) => {}
            }
        }
        name
    }

    /// Null for one that has none.
    pub fn value(&self, event: EventId) -> Shown {
        let cells = self.value_cells(event);
        let bits = |number: u32| cells.clone().nth(number as usize).and_then(|cell| self.cell(cell).bits);
        Shown::of(self.program, self.site(event).ty, 0, &bits)
    }

    /// The fewest parts of an event's value that have these scalars, which are in their order.
    pub fn parts(&self, event: EventId, scalars: &[u32]) -> Vec<super::shown::Part> {
        self.parts_within(event, self.name(event), scalars)
    }

    fn parts_within(&self, event: EventId, name: String, scalars: &[u32]) -> Vec<super::shown::Part> {
        let cells = self.value_cells(event);
        let bits = |number: u32| cells.clone().nth(number as usize).and_then(|cell| self.cell(cell).bits);
        super::shown::parts(self.program, self.site(event).ty, name, scalars, &bits)
    }

    /// Each event that has one of the cells, with those of its scalars, in the order of the first.
    pub fn by_event(&self, cells: &[CellId]) -> Vec<(EventId, Vec<u32>)> {
        super::inquiry::grouped(cells.iter().map(|&cell| self.place_of(cell)))
    }
}
