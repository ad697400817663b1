//! Where a step takes a thread, if nothing halts it before.

use super::timeline::{Position, Timeline};
use crate::recording::stepping::{Stop, StopKind, Trace};

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Continue,
    Over,
    In,
    Out,
    Back,
    ReverseContinue,
}

impl Motion {
    pub fn of_command(command: &str) -> Option<Self> {
        Some(match command {
            "continue" => Self::Continue,
            "next" => Self::Over,
            "stepIn" => Self::In,
            "stepOut" => Self::Out,
            "stepBack" => Self::Back,
            "reverseContinue" => Self::ReverseContinue,
            _ => return None,
        })
    }

    pub fn is_backwards(self) -> bool {
        matches!(self, Self::Back | Self::ReverseContinue)
    }

    /// None for past the thread's end, or before its start.
    pub fn target(self, timeline: &Timeline, thread: usize, from: Position) -> Option<Position> {
        let trace = timeline.trace(thread, from.invocation)?;
        let frame = trace.stop_at(from.time).frame;
        let is_wanted = |stop: &&Stop| match self {
            Self::In => is_a_step(&trace, stop),
            Self::Over | Self::Back => trace.is_around(stop.frame, frame) && is_a_step(&trace, stop),
            _ => stop.frame != frame && trace.is_around(stop.frame, frame),
        };
        let within = |stop: &Stop| Position { time: stop.time, ..from };
        let in_another = |(invocation, time)| Position { invocation, time };
        match self {
            Self::Continue | Self::ReverseContinue => None,
            Self::Back => {
                let earlier = &trace.stops[..trace.stops.partition_point(|stop| stop.time < from.time)];
                earlier.iter().rfind(is_wanted).map(within).or_else(|| {
                    let (invocation, trace) = timeline.traces(thread, (0..from.invocation).rev()).next()?;
                    Some(in_another((
                        invocation,
                        trace.stops.iter().rfind(|stop| is_a_step(&trace, stop))?.time,
                    )))
                })
            }
            _ => trace.stops[trace.stops_by(from.time)..].iter().find(is_wanted).map(within).or_else(|| {
                let later = from.invocation + 1..timeline.threads[thread].invocations.len();
                timeline
                    .traces(thread, later)
                    .next()
                    .map(|(invocation, trace)| in_another((invocation, trace.stops[0].time)))
            }),
        }
    }
}

fn is_a_step(trace: &Trace, stop: &Stop) -> bool {
    match stop.kind {
        StopKind::Line => true,
        StopKind::Resumed => false,
        StopKind::End => trace.has_work_at_the_end(),
    }
}
