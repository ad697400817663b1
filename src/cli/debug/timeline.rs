//! The threads of a recorded run, each as its invocations one after another, and the moments in them.

use std::cell::RefCell;
use std::rc::Rc;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::exchange::{Query, ThreadKey};
use super::launch::{Link, Run};
use super::sources::Sources;
use super::worker;
use crate::cli::messages::spell_step_and_pass;
use crate::passes::record::program::SiteId;
use crate::recording::stepping::memory::Accesses;
use crate::recording::stepping::place::{Memories, Moment};
use crate::recording::stepping::scopes::View;
use crate::recording::stepping::{FrameId, Time, Trace};
use crate::recording::{Ending, Header, Inquiry, Stage, Who};

/// Past so many events in all, the traces that have been rebuilt are forgotten.
const MOST_EVENTS_KEPT: usize = 1 << 22;

pub struct Thread {
    pub key: ThreadKey,
    pub name: String,
    /// In the order that they ran. Never empty.
    pub invocations: Vec<Who>,
}

/// A moment of some thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Among its invocations.
    pub invocation: usize,
    pub time: Time,
}

/// The latest that has been fetched, with what it is for.
type Latest<K, V> = RefCell<Option<(K, V)>>;

pub struct Timeline<'a> {
    pub run: &'a Run,
    pub link: &'a Link,
    pub inquiry: Inquiry<'a>,
    pub threads: Vec<Thread>,
    pub sources: Sources,
    traces: RefCell<FxHashMap<Who, Option<Rc<Trace<'a>>>>>,
    accesses: Latest<Who, Rc<Accesses>>,
    /// By a step and a pass.
    buffers: Latest<(u32, u32), Vec<Bytes>>,
}

impl ThreadKey {
    pub fn spell(self) -> String {
        let [x, y, z] = self.id;
        format!("({x},{y},{z}){}", if self.is_a_vertex { " vertex" } else { "" })
    }

    /// The flag that makes it a thread.
    pub fn flag(self) -> String {
        let [x, y, z] = self.id;
        if self.is_a_vertex { format!("--at-vertex {x},{y}") } else { format!("--at {x},{y},{z}") }
    }
}

impl<'a> Timeline<'a> {
    pub fn new(run: &'a Run, link: &'a Link) -> Self {
        let inquiry = Inquiry::new(&run.recording, Vec::new());
        let mut with_tickets: FxHashMap<Who, Vec<Who>> = FxHashMap::default();
        for who in inquiry.invocations() {
            with_tickets.entry(Who { ticket: 0, ..who }).or_default().push(who);
        }
        let thread = |&key: &ThreadKey| {
            let all =
                run.facts.steps.clone().flat_map(|step| worker::in_step(&run.recording.header, key, step));
            let invocations = Vec::from_iter(all.filter_map(|who| with_tickets.get(&who)).flatten().copied());
            (!invocations.is_empty()).then(|| Thread { key, name: key.spell(), invocations })
        };
        let (threads, sources) = (run.facts.threads.iter().filter_map(thread).collect(), Sources::new(run));
        let (traces, accesses, buffers) = Default::default();
        let timeline = Self { run, link, inquiry, threads, sources, traces, accesses, buffers };
        // A shader that hangs keeps the worker's cores busy, so that is asked now for what is likely to be wanted.
        if run.recording.header.ending == Ending::Stopped {
            let last = timeline.threads.first().and_then(|thread| thread.invocations.last());
            last.into_iter().for_each(|&who| _ = timeline.first_bytes(who, 0));
            link.close();
        }
        timeline
    }

    pub fn header(&self) -> &'a Header {
        &self.run.recording.header
    }

    /// None for an invocation that came to no line.
    pub fn trace(&self, thread: usize, invocation: usize) -> Option<Rc<Trace<'a>>> {
        let (who, mut traces) =
            (*self.threads[thread].invocations.get(invocation)?, self.traces.borrow_mut());
        if !traces.contains_key(&who)
            && (traces.len() > 1024
                || traces.values().flatten().map(|own| own.path.events.len()).sum::<usize>()
                    > MOST_EVENTS_KEPT)
        {
            traces.clear();
        }
        traces.entry(who).or_insert_with(|| Trace::new(who, self.inquiry.replay(who)?).map(Rc::new)).clone()
    }

    /// Each with its place among the thread's invocations.
    pub fn traces(
        &self,
        thread: usize,
        which: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, Rc<Trace<'a>>)> {
        which.filter_map(move |invocation| Some((invocation, self.trace(thread, invocation)?)))
    }

    pub fn all_traces(&self, thread: usize) -> impl Iterator<Item = (usize, Rc<Trace<'a>>)> {
        self.traces(thread, 0..self.threads[thread].invocations.len())
    }

    pub fn start_of(&self, thread: usize) -> Option<Position> {
        self.all_traces(thread)
            .next()
            .map(|(invocation, trace)| Position { invocation, time: trace.stops[0].time })
    }

    /// Where a thread was when the `leader` was at a position.
    pub fn in_step_with(&self, thread: usize, leader: usize, position: Position) -> Option<Position> {
        let (leading, own) = (self.trace(leader, position.invocation)?, &self.threads[thread].invocations);
        let earlier = own.partition_point(|who| who.dispatch() < leading.who.dispatch());
        let is_beside = own.get(earlier).is_some_and(|who| who.dispatch() == leading.who.dispatch());
        if let Some(trace) = self.trace(thread, earlier).filter(|_| is_beside) {
            return Some(Position { invocation: earlier, time: trace.in_step_with(&leading, position.time) });
        }
        let ended = self.traces(thread, (0..earlier).rev()).next();
        ended
            .map(|(invocation, trace)| Position { invocation, time: trace.end() })
            .or_else(|| self.start_of(thread))
    }

    pub fn moment<'b>(&'b self, trace: &'b Trace<'b>, time: Time) -> Moment<'b> {
        Moment { header: self.header(), trace, time, memories: self }
    }

    /// `line` is the site of the one that the frame is at.
    pub fn view<'b>(
        &'b self,
        trace: &'b Trace<'b>,
        time: Time,
        (frame, line): (FrameId, SiteId),
    ) -> View<'b> {
        let location = trace.location(line);
        let outline =
            self.sources.find(trace.who.shader, location).and_then(|source| self.sources.outline(source));
        View { moment: self.moment(trace, time), frame, location, outline }
    }

    /// As the innermost frame sees it.
    pub fn top_view<'b>(&'b self, trace: &'b Trace<'b>, time: Time) -> View<'b> {
        let stop = trace.stop_at(time);
        self.view(trace, time, (stop.frame, stop.site))
    }

    /// Such as "step 2, pass 1". Empty where a thread has only one invocation.
    pub fn spell_invocation(&self, thread: usize, invocation: usize) -> String {
        let (all, header) = (&self.threads[thread].invocations, self.header());
        let (who, (step, pass)) = (all[invocation], header.step_and_pass(all[invocation]));
        let of_the_pixel = all.iter().filter(|other| other.dispatch() == who.dispatch());
        let has_several = header.shader(who).stage == Stage::Fragment && of_the_pixel.clone().count() > 1;
        let fragment = has_several
            .then(|| format!("fragment {}", of_the_pixel.take_while(|&&other| other != who).count()));
        let parts = Some(spell_step_and_pass("", step, pass)).filter(|text| !text.is_empty());
        Vec::from_iter(parts.into_iter().chain(fragment)).join(", ")
    }
}

impl Memories for Timeline<'_> {
    fn accesses(&self, trace: &Trace) -> Rc<Accesses> {
        let mut latest = self.accesses.borrow_mut();
        latest.take_if(|(who, _)| *who != trace.who);
        latest.get_or_insert_with(|| (trace.who, Rc::new(Accesses::known_to(trace, &self.inquiry)))).1.clone()
    }

    fn first_bytes(&self, who: Who, resource: usize) -> Option<Bytes> {
        let (key @ (step, pass), mut latest) =
            ((who.step, self.header().shader(who).pass), self.buffers.borrow_mut());
        if latest.as_ref().is_none_or(|(own, _)| *own != key) {
            let blobs = self.link.ask(&Query::Buffers { step, pass }).map(|reply| reply.blobs);
            if blobs.is_err() && self.header().ending == Ending::Stopped && latest.is_some() {
                return None;
            }
            *latest = Some((key, blobs.into_iter().flatten().map(Bytes::from).collect()));
        }
        latest.as_ref()?.1.get(resource).cloned()
    }
}
