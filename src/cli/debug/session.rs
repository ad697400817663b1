//! One recorded run under the debugger: where its threads are, and how they move.
//!
//! One thread leads, and only it halts. The others are shown where they were at the same time.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::breakpoints::{Breakpoint, Breakpoints, Target};
use super::halts::{self, Exception, Halt, Reason, Watched};
use super::inspect::Handles;
use super::motion::Motion;
use super::timeline::{Position, Timeline};
use super::wire::Client;
use crate::cli::recording::events;
use crate::passes::record::program::Role;
use crate::recording::stepping::{Time, before};

/// So many threads are searched for one that comes to a breakpoint which the leader has missed.
const MOST_THREADS_SEARCHED: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The editor is still setting breakpoints.
    Waiting,
    Stopped(Position),
    Ended,
}

pub struct Session<'a> {
    pub timeline: Timeline<'a>,
    pub handles: Handles,
    pub leader: usize,
    state: State,
    /// Why the leader has stopped, if it is an exception.
    exception: Option<Exception>,
    pub watched: FxHashMap<String, Watched>,
    /// By thread, for the breakpoints as they are.
    halts: FxHashMap<usize, Rc<[Halt]>>,
    /// By thread: how far it has ever come. Its messages up to there have been printed.
    furthest: Vec<Option<Position>>,
    /// The breakpoints that it has stopped at.
    hit: FxHashSet<u64>,
    /// Tells its watched places from those of earlier runs.
    number: u32,
}

impl<'a> Session<'a> {
    pub fn new(timeline: Timeline<'a>, number: u32) -> Self {
        let (handles, exception, watched, halts, hit) = Default::default();
        let furthest = vec![None; timeline.threads.len()];
        Self {
            timeline,
            handles,
            leader: 0,
            state: State::Waiting,
            exception,
            watched,
            halts,
            furthest,
            hit,
            number,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.state == State::Waiting
    }

    pub fn threads(&self) -> Value {
        let threads = self
            .timeline
            .threads
            .iter()
            .zip(1..)
            .map(|(thread, id): (_, u32)| json!({"id": id, "name": thread.name}));
        json!({"threads": Vec::from_iter(threads)})
    }

    pub fn thread(&self, id: u64) -> Result<usize> {
        let thread = (id as usize).checked_sub(1).filter(|&thread| thread < self.timeline.threads.len());
        thread.with_context(|| format!("no thread has the id {id}"))
    }

    pub fn position_of(&self, thread: usize) -> Result<Position> {
        match self.state {
            State::Stopped(position) if thread == self.leader => Ok(position),
            State::Stopped(position) => self
                .timeline
                .in_step_with(thread, self.leader, position)
                .context("the thread comes to no line"),
            State::Waiting => anyhow::bail!("the shader has not started: `configurationDone` starts it"),
            State::Ended => anyhow::bail!("the shader has ended"),
        }
    }

    /// Gives its id.
    pub fn watch(&mut self, watched: Watched) -> String {
        let is_it = |own: &Watched| (own.shader, own.place) == (watched.shader, watched.place);
        let known = self.watched.iter().find(|(_, own)| is_it(own)).map(|(id, _)| id.clone());
        let id = known.unwrap_or_else(|| format!("{}.{}", self.number, self.watched.len()));
        self.watched.insert(id.clone(), watched);
        id
    }

    pub fn forget_halts(&mut self) {
        self.halts.clear();
    }

    fn halts_of(&mut self, thread: usize, breakpoints: &Breakpoints) -> Rc<[Halt]> {
        self.halts
            .entry(thread)
            .or_insert_with(|| halts::of_thread(&self.timeline, thread, breakpoints, &self.watched).into())
            .clone()
    }

    pub fn start(&mut self, stops_on_entry: bool, breakpoints: &Breakpoints, client: &mut Client) {
        self.tell_of_absent_threads(client);
        let first = (0..self.timeline.threads.len())
            .find_map(|thread| Some((thread, self.timeline.start_of(thread)?)));
        let Some((thread, start)) = first else { return self.end(client) };
        self.leader = thread;
        match stops_on_entry {
            true => {
                for halt in
                    self.halts_of(thread, breakpoints).iter().take_while(|halt| halt.position <= start)
                {
                    if let Reason::Log(text) = &halt.reason {
                        client.tell("console", text);
                    }
                }
                self.stop(start, json!({"reason": "entry"}), client)
            }
            false => self.go_forwards(None, None, breakpoints, client),
        }
    }

    pub fn go(
        &mut self,
        motion: Motion,
        thread: usize,
        breakpoints: &Breakpoints,
        client: &mut Client,
    ) -> Result<()> {
        let from = self.position_of(thread)?;
        let target = motion.target(&self.timeline, thread, from);
        self.leader = thread;
        if !motion.is_backwards() {
            self.go_forwards(Some(from), target, breakpoints, client);
            return Ok(());
        }
        let all = self.halts_of(thread, breakpoints);
        let earlier = all[..all.partition_point(|halt| halt.position < from)].iter().rev();
        let halt = earlier
            .take_while(|halt| Some(halt.position) >= target)
            .find(|halt| !matches!(halt.reason, Reason::Log(_)));
        match (halt, target) {
            (Some(halt), _) => self.halt(&all, halt.position, client),
            (None, Some(target)) => self.stop(target, json!({"reason": "step"}), client),
            (None, None) => {
                let start = self.timeline.start_of(thread).expect("it has a position");
                self.stop(start, json!({"reason": "entry", "description": "at the start"}), client)
            }
        }
        Ok(())
    }

    /// From after `from`, or from before the leader's start. With no `target` it may go to its end.
    fn go_forwards(
        &mut self,
        from: Option<Position>,
        target: Option<Position>,
        breakpoints: &Breakpoints,
        client: &mut Client,
    ) {
        let all = self.halts_of(self.leader, breakpoints);
        self.go_through(&all, (from, target), breakpoints, client);
    }

    fn go_through(
        &mut self,
        all: &[Halt],
        (from, target): (Option<Position>, Option<Position>),
        breakpoints: &Breakpoints,
        client: &mut Client,
    ) {
        let later = all[all.partition_point(|halt| Some(halt.position) <= from)..].iter();
        for halt in later.take_while(|halt| target.is_none_or(|target| halt.position <= target)) {
            let Reason::Log(text) = &halt.reason else { return self.halt(all, halt.position, client) };
            self.print_messages(self.leader, Some(halt.position), client);
            client.tell("console", text);
        }
        if let Some(target) = target {
            let has_ended = self
                .timeline
                .trace(self.leader, target.invocation)
                .is_some_and(|trace| trace.end() == target.time);
            let description = if has_ended { "after the last line" } else { "step" };
            return self.stop(target, json!({"reason": "step", "description": description}), client);
        }
        self.print_messages(self.leader, None, client);
        match self.next_leader(breakpoints) {
            Some((thread, all)) => {
                let from = self.furthest[thread];
                self.leader = thread;
                self.go_through(&all, (from, None), breakpoints, client)
            }
            None => {
                self.tell_of_missed_breakpoints(breakpoints, client);
                self.end(client)
            }
        }
    }

    /// Once the leader has ended: the first thread of a stage that has not run yet, or else one with an exception
    /// ahead of it. It comes with its halts.
    fn next_leader(&mut self, breakpoints: &Breakpoints) -> Option<(usize, Rc<[Halt]>)> {
        let threads = &self.timeline.threads;
        let has_run = |is_a_vertex: bool| {
            (0..threads.len())
                .any(|own| threads[own].key.is_a_vertex == is_a_vertex && self.furthest[own].is_some())
        };
        let is_of_another_stage = |&thread: &usize| !has_run(threads[thread].key.is_a_vertex);
        let facts = &self.timeline.run.facts;
        let has_an_exception = |&thread: &usize| {
            let key = threads[thread].key;
            let is_suspect =
                facts.aborter == Some(key) || facts.findings.iter().any(|finding| finding.thread == key);
            let is_ahead = |halt: &Halt| Some(halt.position) > self.furthest[thread];
            is_suspect && halts::exceptions(&self.timeline, thread, breakpoints).iter().any(is_ahead)
        };
        if let Some(thread) = (0..threads.len()).find(is_of_another_stage) {
            return Some((thread, self.halts_of(thread, breakpoints)));
        }
        let thread = (0..threads.len()).find(has_an_exception)?;
        let mut exceptions = halts::exceptions(&self.timeline, thread, breakpoints);
        exceptions.sort_by_key(|halt| halt.position);
        Some((thread, exceptions.into()))
    }

    /// For all the reasons that there are at a position.
    fn halt(&mut self, all: &[Halt], position: Position, client: &mut Client) {
        let here = all[all.partition_point(|halt| halt.position < position)..]
            .iter()
            .take_while(|halt| halt.position == position);
        let (mut body, mut ids, mut exception) = (json!({}), Vec::new(), None::<Exception>);
        for halt in here {
            match (&halt.reason, &mut exception) {
                (Reason::Breakpoint { id, kind, detail }, _) => {
                    ids.push(*id);
                    body["reason"] = (*kind).into();
                    detail.iter().for_each(|detail| body["description"] = detail.as_str().into());
                    detail
                        .iter()
                        .filter(|_| *kind != "data breakpoint")
                        .for_each(|detail| client.tell("important", detail));
                }
                (Reason::Exception(other), Some(first)) => {
                    first.notes.push(format!("also {}: {}", other.id, other.text))
                }
                (Reason::Exception(first), None) => exception = Some(first.clone()),
                (Reason::Log(_), _) => {}
            }
        }
        if !ids.is_empty() {
            self.hit.extend(&ids);
            body["hitBreakpointIds"] = ids.into();
        }
        if let Some(Exception { id, text, .. }) = &exception {
            (body["reason"], body["description"], body["text"]) =
                ("exception".into(), format!("{id}: {text}").into(), text.as_str().into());
        }
        self.stop(position, body, client);
        self.exception = exception;
    }

    fn stop(&mut self, position: Position, mut body: Value, client: &mut Client) {
        self.print_messages(self.leader, Some(position), client);
        (self.state, self.exception) = (State::Stopped(position), None);
        self.handles.forget();
        (body["threadId"], body["allThreadsStopped"]) = ((self.leader + 1).into(), true.into());
        client.queue("stopped", body);
    }

    pub fn abandon(&mut self) {
        self.timeline.link.close();
        self.state = State::Ended;
        self.handles.forget();
    }

    /// The other threads' messages come now.
    pub fn end(&mut self, client: &mut Client) {
        if self.state == State::Ended {
            return;
        }
        (0..self.timeline.threads.len()).for_each(|thread| self.print_messages(thread, None, client));
        self.abandon();
        client.queue("exited", json!({"exitCode": self.timeline.run.facts.exit}));
        client.queue("terminated", json!({}));
    }

    /// Those before a position, or before the thread's end, that have not been printed.
    fn print_messages(&mut self, thread: usize, until: Option<Position>, client: &mut Client) {
        let (timeline, facts) = (&self.timeline, &self.timeline.run.facts);
        let until = until.unwrap_or(Position {
            invocation: timeline.threads[thread].invocations.len() - 1,
            time: Time::MAX,
        });
        let from = self.furthest[thread].unwrap_or(Position { invocation: 0, time: 0 });
        self.furthest[thread] = Some(from.max(until));
        let may_print = |&invocation: &usize| {
            timeline
                .header()
                .shader(timeline.threads[thread].invocations[invocation])
                .program
                .formats
                .formats()
                .len()
                > 0
        };
        for (invocation, trace) in
            timeline.traces(thread, (from.invocation..=until.invocation).filter(may_print))
        {
            let passed_at = |position: Position| {
                trace
                    .remarks
                    .partition_point(|&event| Position { invocation, time: before(event) } < position)
            };
            let events = trace.remarks.get(passed_at(from)..passed_at(until)).unwrap_or_default().iter();
            for &event in events.filter(|&&event| {
                trace.path.site(event).role == Role::Message && !trace.path.site(event).is_hidden
            }) {
                let (location, mut text) = (
                    trace.path.location(event),
                    events::message_text(&trace.path, event, facts.vector_separator.as_deref()),
                );
                if facts.prefixes_messages {
                    text = format!("{location} {}: {text}", timeline.threads[thread].name);
                }
                text.extend((!text.ends_with('\n')).then_some('\n'));
                let mut body =
                    json!({"category": "stdout", "output": text, "line": client.shown_line(location.line)});
                timeline
                    .sources
                    .find(trace.who.shader, location)
                    .into_iter()
                    .for_each(|source| body["source"] = timeline.sources.describe(source));
                client.queue("output", body);
            }
        }
    }

    pub fn exception_info(&self, thread: usize) -> Result<Value> {
        ensure!(thread == self.leader, "the thread has not stopped at an exception");
        let Exception { id, text, notes } =
            self.exception.as_ref().context("the thread has not stopped at an exception")?;
        Ok(
            json!({"exceptionId": id, "description": text, "breakMode": "always", "details": {"message": text, "stackTrace": notes.join("\n")}}),
        )
    }

    fn tell_of_absent_threads(&self, client: &mut Client) {
        let (facts, threads) = (&self.timeline.run.facts, &self.timeline.threads);
        let is_absent = |key: &super::exchange::ThreadKey| threads.iter().all(|thread| thread.key != *key);
        let of_findings =
            facts.findings.iter().map(|finding| (format!("`{}` finding", finding.check), finding.thread));
        for (what, key) in of_findings
            .chain(facts.aborter.map(|key| ("abort".to_owned(), key)))
            .filter(|(_, key)| is_absent(key))
        {
            client.tell(
                "important",
                &format!(
                    "The {what} is in {}, which is no thread. To stop there, add {} to `args`.",
                    key.spell(),
                    key.flag()
                ),
            );
        }
        for is_a_vertex in [true, false]
            .into_iter()
            .filter(|&kind| threads.iter().all(|thread| thread.key.is_a_vertex != kind))
        {
            if let Some(key) = facts.threads.iter().find(|key| key.is_a_vertex == is_a_vertex) {
                let flag = if is_a_vertex { "--at-vertex N" } else { "--at X,Y" };
                client.tell(
                    "important",
                    &format!("Nothing ran at {}. Choose another with {flag} in `args`.", key.spell()),
                );
            }
        }
    }

    /// Of the first breakpoint at a line that no leader has come to, if another thread does.
    fn tell_of_missed_breakpoints(&mut self, breakpoints: &Breakpoints, client: &mut Client) {
        let hits = |halts: &[Halt], id: u64| {
            halts.iter().any(|halt| matches!(halt.reason, Reason::Breakpoint { id: own, .. } if own == id))
        };
        let would_stop = |one: &&Breakpoint| one.rules.as_ref().is_ok_and(|rules| rules.log.is_none());
        let missed = Vec::from_iter(
            breakpoints.all.iter().filter(would_stop).filter(|one| !self.hit.contains(&one.id)),
        );
        for thread in
            (0..self.timeline.threads.len().min(MOST_THREADS_SEARCHED)).take_while(|_| !missed.is_empty())
        {
            let halts = halts::of_thread(&self.timeline, thread, breakpoints, &self.watched);
            let found = missed.iter().find(|one| hits(&halts, one.id)).map(|one| &one.target);
            if let Some(target) = found.filter(|_| self.furthest[thread].is_none()) {
                let place = match target {
                    Target::Line(_, line) => format!("at line {line}"),
                    Target::Function(name) => format!("on `{name}`"),
                    Target::Data(id) => format!("on `{}`", self.watched[id].name),
                };
                let key = self.timeline.threads[thread].key;
                let text = format!(
                    "The breakpoint {place} was not hit, but {} hits it. To stop there, add {} to `args`.",
                    key.spell(),
                    key.flag()
                );
                return client.tell("important", &text);
            }
        }
    }
}
