//! `run --record`.

use std::path::Path;

use anyhow::Result;

use super::Answers;
use crate::Diagnostic;
use crate::cli::{Exit, output};
use crate::recording::choice::Choice;
use crate::recording::{Ending, Header, Inquiry, Stage, Who};
use crate::run::compile::Build;
use crate::run::record::{self, Recorder, sides};
use crate::run::{Device, Outcome, Plan};

/// Of the paths in a recording. Its writes and results come on top.
const MOST_PATH_BYTES: u64 = 256 << 20;
/// Of the workgroups, to tell how large all their paths would be.
const FIRST_SHARE: f64 = 1.0 / 256.0;

pub fn save(
    path: &Path,
    plan: &Plan,
    device: &mut Device,
    plain: &Outcome,
    answers: &mut Answers,
) -> Result<()> {
    let recorder = Recorder::new(device, plan, Build::Recording)?;
    let (header, room) = (recorder.header(), MOST_PATH_BYTES.min(plan.0.log.max_capacity / 2) as f64);
    let (mut share, mut chosen) = (FIRST_SHARE, choose(plan, &header, FIRST_SHARE));
    let wanted = choose(plan, &header, 1.0);
    let mut recording = recorder.record(device, &chosen, None)?.0;
    if recording.header.ending != Ending::Stopped && !recording.header.is_cut_short {
        let bytes = Inquiry::new(&recording, Vec::new()).path_words * size_of::<u32>();
        share = (room * chosen.share(&header) / wanted.share(&header) / bytes as f64).min(1.0);
        let more = choose(plan, &header, share);
        if more != chosen {
            chosen = more;
            recording = recorder.record(device, &chosen, None)?.0;
        }
    }
    sides::add_digests(&plan.0, &mut recording.header);
    answers.hold_to_plain(plan, plain, &recording);
    let plain_results = record::of_results(plain).results;
    if plain_results != recording.results {
        recording.plain_results = plain_results;
    }
    output::write_file(path, |out| recording.save(out))?;

    if recording.header.is_cut_short && recording.header.ending != Ending::Stopped {
        let text = format!(
            "{} is cut short, since the log was full: it can tell that results differ, but not why",
            path.display()
        );
        answers.errors.push((
            Diagnostic::new(text).help("raise --max-buffer-size, or choose invocations with --at"),
            Exit::Dropped,
        ));
    } else if chosen != wanted {
        let text = format!(
            "{} has all the results, but the paths of only the first {:.1}% of the workgroups",
            path.display(),
            100.0 * share
        );
        answers
            .warnings
            .push(Diagnostic::new(text).help("`diff` says if it needs others; choose them with --at"));
    }
    Ok(())
}

/// The first `share` of the workgroups that the filters choose, in each pass and step. That is at least one.
fn choose(plan: &Plan, header: &Header, share: f64) -> Choice {
    let (tools, mut chosen) = (&plan.0.tools, Choice::default());
    if share >= 1.0 && !tools.filter.is_set() && !tools.vertex_filter.is_set() && tools.step_filter.is_none()
    {
        return Choice::all();
    }
    let steps = tools.step_filter.clone().map_or(0..header.steps, |own| own.start..own.end.min(header.steps));
    for (index, shader) in (0..).zip(&header.shaders) {
        let filter = if shader.stage == Stage::Vertex { &tools.vertex_filter } else { &tools.filter };
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let (size, count) = (shader.workgroups.size[axis], shader.workgroups.counts[axis]);
            let groups = filter.0[axis]
                .as_ref()
                .map_or(0..count, |own| own.start / size..own.end.div_ceil(size).min(count));
            groups.map(move |group| group * size)
        });
        let count = (share * xs.len() as f64 * ys.len() as f64 * zs.len() as f64).ceil() as usize;
        let rows = zs.flat_map(|z| ys.clone().map(move |y| (y, z)));
        for number in rows
            .flat_map(|(y, z)| xs.clone().map(move |x| [x, y, z]))
            .take(count)
            .filter_map(|id| shader.number_of(id))
        {
            steps.clone().for_each(|step| chosen.add(header, Who { step, shader: index, number, ticket: 0 }));
        }
    }
    chosen
}
