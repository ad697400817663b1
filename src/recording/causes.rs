//! The graph of where a value came from, made as far as it is looked at.
//!
//! A cause is a named value, or some of its scalars, and its own causes are the data that those were computed from.
//! An index and a branch are only notes.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{Hit, texel_at};
use super::inquiry::{Inquiry, Scalars, Spot, grouped};
use super::notes;
use super::order::{NEW, OLD, OPERAND, Origin};
use super::path::{CellId, Path};
use super::shown::{self, Part, Shown};
use super::{Shader, Stage, Who};
use crate::Location;
use crate::diagnostic::counted;
use crate::passes::record::program::{Role, SiteId, Space};

pub type CauseId = usize;

#[derive(Clone, Default)]
pub struct Cause {
    pub name: String,
    pub value: Shown,
    pub kind: Kind,
    pub made: Option<(Location, Who)>,
    /// The instruction of a value that has only an id for a name.
    pub operation: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Computed,
    Input,
    /// Of memory that starts with no value.
    Unwritten,
    OutOfBounds,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Event(Spot, Vec<u32>),
    /// By its record, since its path may not be in the recording.
    Write(u32, Vec<u32>),
    /// A name and a value, with the invocation where each has its own.
    Leaf(String, Option<Who>),
    /// A value that several writes have given, as this event has read it. None for the end of the run.
    Joined(Option<Spot>, Vec<u32>),
}

struct Node {
    key: Key,
    /// Of an event or a write, only what is known without its path.
    cause: Cause,
    causes: Option<Vec<CauseId>>,
}

pub struct Causes<'a, 'b> {
    pub inquiry: &'b mut Inquiry<'a>,
    nodes: Vec<Node>,
    by_key: FxHashMap<Key, CauseId>,
}

/// A value that has been read, or left by the run.
struct Read<'a, 'c> {
    spot: Option<Spot>,
    /// Each scalar's number and origin. One that lies outside all memory has none.
    origins: Vec<(u32, Option<Origin<'a>>)>,
    /// What the memory's first contents are.
    first: Kind,
    parts: &'c dyn Fn(&[u32]) -> Vec<Part>,
}

impl<'a, 'b> Causes<'a, 'b> {
    pub fn new(inquiry: &'b mut Inquiry<'a>) -> Self {
        Self { inquiry, nodes: Vec::new(), by_key: FxHashMap::default() }
    }

    /// The root for something that the run has left. `parts` names any of its scalars, by their numbers.
    pub fn of_result(&mut self, scalars: &Scalars, parts: &dyn Fn(&[u32]) -> Vec<Part>) -> CauseId {
        let with_origin =
            |number: usize| (number as u32, Some(self.inquiry.origin_of_result(scalars, number)));
        let origins = Vec::from_iter((0..scalars.places.len()).map(with_origin));
        let all = Vec::from_iter(origins.iter().map(|&(number, _)| number));
        let causes = self.of_read(Read { spot: None, origins, first: Kind::Input, parts });
        let whole = parts(&all).pop().map(|part| (part.name, part.value)).unwrap_or_default();
        let root = self.root(whole, causes);
        let cause = &mut self.nodes[root].cause;
        cause.notes.extend((cause.kind == Kind::Input).then(|| "nothing wrote it".to_owned()));
        root
    }

    /// Says where the last fragment of a texel that nothing has written was discarded, if one was.
    pub fn note_discard(&mut self, root: CauseId, scalars: &Scalars) {
        let header = self.inquiry.header();
        let draws_it = |shader: &Shader| {
            shader.stage == Stage::Fragment
                && header.draw(shader).is_some_and(|draw| draw.targets.contains(&Some(scalars.resource)))
        };
        let Some(shader) =
            header.shaders.iter().rposition(draws_it).filter(|_| self.nodes[root].cause.kind == Kind::Input)
        else {
            return;
        };
        let Some(number) = header.shaders[shader].number_of(texel_at(scalars.places[0].0)) else { return };
        let who = Who { step: header.steps - 1, shader: shader as u32, number, ticket: 0 };
        let fragment = self.inquiry.want(who).then(|| self.inquiry.namesakes(who).pop()).flatten();
        let path = fragment.and_then(|fragment| self.inquiry.path(fragment));
        let last = path.and_then(|path| Some(path.site(path.events.len().checked_sub(1)? as u32)));
        self.nodes[root].cause.notes.push(match last {
            Some(site) if site.role == Role::Discard => {
                format!("its fragment was discarded at {}", site.location)
            }
            Some(_) => "its fragments failed the depth test".to_owned(),
            None => "no fragment covers it".to_owned(),
        });
    }

    /// The root for some cells, of paths that the inquiry has given.
    pub fn of_variable(&mut self, whole: (String, Shown), cells: Vec<(Who, CellId)>) -> CauseId {
        let causes = self.of_cells(cells);
        self.root(whole, causes)
    }

    /// One with a single cause takes its place.
    fn root(&mut self, (name, value): (String, Shown), causes: Vec<CauseId>) -> CauseId {
        let (cause, causes) = match causes[..] {
            [only] => (Cause { name, value, ..self.describe(only) }, self.causes(only)),
            _ => (Cause { name, value, ..Cause::default() }, Some(causes)),
        };
        self.nodes.push(Node { key: Key::Joined(None, Vec::new()), cause, causes });
        self.nodes.len() - 1
    }

    fn node(&mut self, key: Key, cause: Cause) -> CauseId {
        *self.by_key.entry(key.clone()).or_insert_with(|| {
            let causes = matches!(key, Key::Leaf(..)).then(Vec::new);
            self.nodes.push(Node { key, cause, causes });
            self.nodes.len() - 1
        })
    }

    fn leaf(&mut self, Part { name, value, .. }: Part, kind: Kind, who: Option<Who>) -> CauseId {
        self.node(
            Key::Leaf(format!("{name} = {value}"), who),
            Cause { name, value, kind, ..Cause::default() },
        )
    }

    /// Its invocation and its site, if it has those.
    pub fn site(&mut self, id: CauseId) -> Option<(Who, SiteId)> {
        match self.nodes[id].key {
            Key::Event(spot, _) => Some((spot.who, self.inquiry.path(spot.who)?.event(spot.event).site)),
            Key::Write(at, _) => Some((self.inquiry.write(at).who, self.inquiry.write(at).listed.site)),
            Key::Leaf(..) | Key::Joined(..) => None,
        }
    }

    /// With the scalars of it that are the cause.
    fn spot(&mut self, id: CauseId) -> Option<(Spot, Vec<u32>)> {
        match self.nodes[id].key.clone() {
            Key::Event(spot, scalars) => Some((spot, scalars)),
            Key::Write(at, scalars) => Some((self.inquiry.event_of(&self.inquiry.write(at))?, scalars)),
            Key::Leaf(..) | Key::Joined(..) => None,
        }
    }

    pub fn describe(&mut self, id: CauseId) -> Cause {
        let mut cause = self.nodes[id].cause.clone();
        let Some((Spot { who, event }, scalars)) = self.spot(id) else { return cause };
        let Some(path) = self.inquiry.path(who) else { return cause };
        if let Some(part) =
            path.parts(event, &scalars).pop().filter(|_| path.site(event).role != Role::Attachment)
        {
            (cause.name, cause.value) = (part.name, part.value);
        }
        (cause.made, cause.operation) =
            (Some((path.location(event).clone(), who)), path.site(event).operation.clone());
        cause.notes.extend(notes::of(&path, event, &scalars));
        cause
    }

    /// None if its invocation's path is not in the recording.
    pub fn causes(&mut self, id: CauseId) -> Option<Vec<CauseId>> {
        if self.nodes[id].causes.is_none() {
            let (spot, scalars) = self.spot(id)?;
            self.nodes[id].causes = Some(self.of_cells(self.data_of(spot, &scalars)));
        }
        self.nodes[id].causes.clone()
    }

    fn data_of(&self, spot: Spot, scalars: &[u32]) -> Vec<(Who, CellId)> {
        let path = self.inquiry.known_path(spot.who);
        let first = path.value_cells(spot.event).start;
        let data = path
            .sources(
                scalars.iter().filter_map(|scalar| Some(path.cells.get((first + scalar) as usize)?.source)),
            )
            .data;
        data.into_iter().map(|cell| (spot.who, cell)).collect()
    }

    /// The causes that some cells stand for. An event that has no name stands for its own causes.
    fn of_cells(&mut self, cells: Vec<(Who, CellId)>) -> Vec<CauseId> {
        let (mut causes, mut pending, mut seen) = (Vec::new(), VecDeque::from([cells]), FxHashSet::default());
        while let Some(cells) = pending.pop_front() {
            let place_of = |(who, cell): (Who, CellId)| {
                let (event, scalar) = self.inquiry.known_path(who).place_of(cell);
                (Spot { who, event }, scalar)
            };
            for (spot, scalars) in grouped(cells.into_iter().filter(|&cell| seen.insert(cell)).map(place_of))
            {
                let path = self.inquiry.known_path(spot.who);
                match path.site(spot.event).role {
                    Role::Read | Role::AtomicRead => causes.extend(self.of_load(&path, spot, &scalars)),
                    Role::Sample { .. } => causes.extend(self.of_sample(&path, spot, &scalars)),
                    Role::Lanes(kind) => {
                        let operands = self.inquiry.lanes(spot, kind, &scalars);
                        let data = |(who, cell): (Who, CellId)| {
                            let path = self.inquiry.known_path(who);
                            path.sources([path.cell(cell).source])
                                .data
                                .into_iter()
                                .map(move |cell| (who, cell))
                        };
                        pending.push_back(operands.into_iter().flat_map(data).collect());
                    }
                    _ => {
                        let parts = path.parts(spot.event, &scalars);
                        causes.extend(
                            parts
                                .into_iter()
                                .map(|part| self.node(Key::Event(spot, part.scalars), Cause::default())),
                        );
                    }
                }
            }
        }
        let mut listed = FxHashSet::default();
        causes.retain(|&cause| listed.insert(cause));
        causes
    }

    fn of_load(&mut self, path: &Path, spot: Spot, scalars: &[u32]) -> Vec<CauseId> {
        let parts = |scalars: &[u32]| path.parts(spot.event, scalars);
        let (kind, who) = match path.space(spot.event) {
            Some(Space::Private(_)) if path.pointer(spot.event).is_some_and(|own| !own.is_inside) => {
                (Kind::OutOfBounds, Some(spot.who))
            }
            Some(Space::Private(_)) => (Kind::Unwritten, Some(spot.who)),
            Some(Space::Input) => (Kind::Input, Some(spot.who)),
            None | Some(Space::Constant) => (Kind::Input, None),
            Some(space) => {
                let origins = scalars
                    .iter()
                    .map(|&scalar| (scalar, self.inquiry.origin_of_read(path, spot, scalar)))
                    .collect();
                let is_undefined = matches!(space, Space::Shared { starts_as_zeros: false, .. });
                let first = if is_undefined { Kind::Unwritten } else { Kind::Input };
                let mut causes = self.of_read(Read { spot: Some(spot), origins, first, parts: &parts });
                // An index past an inner array has led to another part of the same memory.
                if path.pointer(spot.event).is_some_and(|own| !own.is_inside) {
                    causes.splice(
                        ..0,
                        Vec::from_iter(
                            parts(scalars).into_iter().map(|part| self.leaf(part, Kind::OutOfBounds, None)),
                        ),
                    );
                }
                return causes;
            }
        };
        parts(scalars).into_iter().map(|part| self.leaf(part, kind, who)).collect()
    }

    /// A sample of an image that the run has written is a cause, whose own are the texels.
    fn of_sample(&mut self, path: &Path, spot: Spot, scalars: &[u32]) -> Vec<CauseId> {
        let parts = path.parts(spot.event, scalars);
        if !self.inquiry.is_sampled_image_written(path, spot) {
            return parts.into_iter().map(|part| self.leaf(part, Kind::Input, None)).collect();
        }
        let image =
            path.event(spot.event).pointer.map(|pointer| path.pointer_name(pointer, 0)).unwrap_or_default();
        let of_part = |Part { name, value, scalars }: Part| {
            let made = Some((path.location(spot.event).clone(), spot.who));
            let by_channel = scalars
                .iter()
                .map(|&scalar| Some((scalar, self.inquiry.origins_of_sample(path, spot, scalar)?)));
            let by_channel = by_channel.collect::<Option<Vec<_>>>();
            let notes = Vec::from_iter(by_channel.is_none().then(|| "its texels are not traced".to_owned()));
            let mut by_texel: Vec<([u32; 3], Vec<_>)> = Vec::new();
            for (scalar, texels) in by_channel.unwrap_or_default() {
                by_texel.resize_with(by_texel.len().max(texels.len()), Default::default);
                for (own, (texel, origin)) in by_texel.iter_mut().zip(texels) {
                    own.0 = texel;
                    own.1.push((scalar, Some(origin)));
                }
            }
            let mut causes: Vec<CauseId> = Vec::new();
            for (texel, origins) in by_texel {
                let at = texel[..path.operand_cells(spot.event).len().min(3)].iter().rev();
                let name = at.fold(image.clone(), |name, index| format!("{name}[{index}]"));
                let parts = |scalars: &[u32]| {
                    shown::parts(path.program, path.site(spot.event).ty, name.clone(), scalars, &|_| None)
                };
                causes.extend(self.of_read(Read {
                    spot: Some(spot),
                    origins,
                    first: Kind::Input,
                    parts: &parts,
                }));
            }
            let id = self.node(
                Key::Joined(Some(spot), scalars),
                Cause { name, value, made, notes, ..Cause::default() },
            );
            self.nodes[id].causes = Some(causes);
            id
        };
        parts.into_iter().map(of_part).collect()
    }

    fn of_read(&mut self, Read { spot, origins, first, parts }: Read<'a, '_>) -> Vec<CauseId> {
        let scalars_where = |test: &dyn Fn(&Option<Origin>) -> bool| {
            Vec::from_iter(origins.iter().filter(|own| test(&own.1)).map(|own| own.0))
        };
        let mut causes: Vec<CauseId> = Vec::new();
        let firsts = scalars_where(&|origin| origin.as_ref().is_some_and(|own| own.may_be_first));
        let updates =
            Vec::from_iter(origins.iter().flat_map(|own| &own.1).flat_map(|origin| &origin.updates));
        for (scalars, kind) in
            [(scalars_where(&|origin| origin.is_none()), Kind::OutOfBounds), (firsts, first)]
        {
            for mut part in if scalars.is_empty() { Vec::new() } else { parts(&scalars) } {
                // What was read has had the updates.
                part.value = if updates.is_empty() { part.value } else { self.value_before(&updates) };
                causes.push(self.leaf(part, kind, None));
            }
        }
        let (mut reader_of, mut written) =
            (FxHashMap::<(u32, u32), u32>::default(), Vec::<(u32, u32)>::new());
        for (scalar, origin) in
            origins.iter().filter_map(|(scalar, origin)| Some((*scalar, origin.as_ref()?)))
        {
            for hit in origin.stores.iter().chain(&origin.updates) {
                reader_of.insert((hit.write.at, hit.scalar), scalar);
                written.push((hit.write.at, hit.scalar));
            }
        }
        let writes = grouped(written);
        let is_raced = origins.iter().flat_map(|own| &own.1).any(|origin| origin.is_raced);
        let is_joined = is_raced || !updates.is_empty();
        for (at, scalars) in &writes {
            let mut read = Vec::from_iter(scalars.iter().map(|&scalar| reader_of[&(*at, scalar)]));
            read.sort_unstable();
            read.dedup();
            causes.extend(self.of_write(
                *at,
                scalars,
                parts(&read).pop().map(|part| part.name).unwrap_or_default(),
                is_joined,
            ));
        }
        if !is_joined {
            return causes;
        }
        let all = scalars_where(&|_| true);
        let (name, value) = parts(&all).pop().map(|part| (part.name, part.value)).unwrap_or_default();
        let updaters = FxHashSet::from_iter(updates.iter().map(|hit| hit.write.at)).len() as u64;
        let notes = [
            is_raced.then(|| race_note(writes.len() as u64 - updaters)),
            updates.first().map(|hit| {
                format!(
                    "after {}",
                    counted(updaters, if hit.write.is_atomic() { "atomic" } else { "blended fragment" })
                )
            }),
        ];
        let cause = Cause { name, value, notes: notes.into_iter().flatten().collect(), ..Cause::default() };
        self.nodes.push(Node { key: Key::Joined(spot, all), cause, causes: Some(causes) });
        vec![self.nodes.len() - 1]
    }

    /// What the first of some atomics found: the one old value that is no other's new one.
    fn value_before(&self, updates: &[&Hit]) -> Shown {
        let changing = || {
            updates
                .iter()
                .map(|hit| hit.write)
                .filter(|write| write.is_atomic() && write.bits(NEW) != write.bits(OLD))
        };
        let left = FxHashSet::from_iter(changing().map(|write| write.bits(NEW)));
        let first = changing()
            .find(|write| !left.contains(&write.bits(OLD)))
            .or(updates.first().map(|hit| hit.write).filter(|_| left.is_empty()));
        first.filter(|write| write.is_atomic()).map_or(Shown::Unknown, |write| {
            Shown::of(write.program, write.listed.ty, 0, &|_| write.bits(OLD))
        })
    }

    /// `name` is the reader's for it. A fragment's write to its target stands for the store to its output.
    fn of_write(&mut self, at: u32, scalars: &[u32], name: String, is_one_of_many: bool) -> Vec<CauseId> {
        let write = self.inquiry.write(at);
        if write.site().role == Role::Attachment
            && !is_one_of_many
            && let Some(spot) = self.inquiry.event_of(&write)
            && let causes @ [_, ..] = &self.of_cells(self.data_of(spot, scalars))[..]
        {
            return causes.to_vec();
        }
        let operand =
            write.is_atomic().then(|| Shown::of(write.program, write.listed.ty, 0, &|_| write.bits(OPERAND)));
        let of_part = |part: Part| {
            let (made, notes) = (
                Some((write.site().location.clone(), write.who)),
                Vec::from_iter(operand.iter().map(|own| format!("atomic, with {own}"))),
            );
            self.node(
                Key::Write(at, part.scalars),
                Cause { name: name.clone(), value: part.value, made, notes, ..Cause::default() },
            )
        };
        shown::parts(write.program, write.listed.ty, String::new(), scalars, &|number| write.bits(number))
            .into_iter()
            .map(of_part)
            .collect()
    }
}

fn race_note(writers: u64) -> String {
    match writers {
        0 | 1 => "raced: another invocation writes it with no barrier between".to_owned(),
        _ => format!("raced for by {writers} writers"),
    }
}
