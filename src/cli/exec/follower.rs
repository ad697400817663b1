//! `exec --follow`: gathers each followed invocation's records as they come, and prints its path at its last.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::commands;
use crate::buffer::Message;
use crate::cli::args::StyleArgs;
use crate::cli::recording::InvocationFields;
use crate::cli::recording::events::PathPrinter;
use crate::exec::{Command, Commands};
use crate::ir::Stage;
use crate::passes::record::program::{Contents, End, Program};
use crate::passes::record::record_of;
use crate::recording::path::Path;
use crate::recording::{RecordView, Who};

/// Past it, an invocation that hangs would fill the host's memory. Its path is cut there.
const MOST_RECORDS: usize = 1 << 20;

/// Its command's word, its program, its ticket and its id.
type Key = (Option<u32>, u32, u32, Option<[u32; 3]>);

#[derive(Default)]
pub struct Follower {
    /// By their numbers.
    programs: FxHashMap<u32, Arc<Program>>,
    open: BTreeMap<Key, Invocation>,
    pub paths: u64,
    pub cut_paths: u64,
    pub messages: u64,
}

struct Invocation {
    program: Arc<Program>,
    command: Option<Command>,
    stage: Option<Stage>,
    /// Each kind, with its words.
    records: Vec<(u32, Vec<u32>)>,
}

impl Follower {
    pub fn add_program(&mut self, number: u32, program: Arc<Program>) {
        self.programs.insert(number, program);
    }

    /// If that is an invocation's last record, `out` gets its path.
    pub fn take(
        &mut self,
        message: &Message,
        commands: &Commands,
        output: (&StyleArgs, bool),
        out: &mut Vec<u8>,
    ) {
        let Some((number, kind)) = record_of(message.format()) else { return };
        let Some(program) = self.programs.get(&number) else { return };
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(message.argument_bytes());
        let ticket = if program.has_tickets { words.remove(0) } else { 0 };
        let key = (message.command_word(), number, ticket, message.invocation());
        let invocation = self.open.entry(key).or_insert_with(|| {
            let command = message.command_word().and_then(|word| commands.find(word)).cloned();
            Invocation { program: program.clone(), command, stage: message.stage(), records: Vec::new() }
        });
        if invocation.records.len() < MOST_RECORDS {
            invocation.records.push((kind, words));
        }
        if invocation.is_ended_by(kind) {
            let invocation = self.open.remove(&key).expect("it has just had a record");
            self.print(key, &invocation, output, out);
        }
    }

    /// Prints the paths that have had no last record.
    pub fn finish(&mut self, output: (&StyleArgs, bool), out: &mut Vec<u8>) {
        std::mem::take(&mut self.open)
            .iter()
            .for_each(|(&key, invocation)| self.print(key, invocation, output, out));
    }

    fn print(
        &mut self,
        (.., id): Key,
        invocation: &Invocation,
        (style, is_terminal): (&StyleArgs, bool),
        out: &mut Vec<u8>,
    ) {
        let Invocation { program, command, stage, records } = invocation;
        let views =
            records.iter().map(|(kind, words)| (0, RecordView { who: Who::default(), kind: *kind, words }));
        let (path, stage) = (Path::replay(program, views, &[]), stage.map(Stage::name));
        let heading = [
            Some(command.as_ref().map_or("an unknown command".to_owned(), commands::describe)),
            stage.map(|stage| {
                format!("{stage}{}", path.depth.map(|depth| format!(" at depth {depth}")).unwrap_or_default())
            }),
            (!path.is_whole).then(|| "cut short".to_owned()),
        ];
        let printer = PathPrinter {
            style,
            is_terminal,
            whose: InvocationFields { invocation: id, stage, ..InvocationFields::default() },
            more_fields: [
                commands::json_fields(command.as_ref()),
                format!(r#","path":{}"#, self.paths).into_bytes(),
            ]
            .concat(),
            may_hang: true,
        };
        self.messages +=
            printer.print(&path, Some(&Vec::from_iter(heading.into_iter().flatten()).join(", ")), out);
        self.paths += 1;
        self.cut_paths += u64::from(!path.is_whole);
    }
}

impl Invocation {
    fn is_ended_by(&self, kind: u32) -> bool {
        let segment = |kind: u32| match self.program.records[kind as usize].contents {
            Contents::Values(segment) => Some(&self.program.segments[segment as usize]),
            Contents::Write(_) => None,
        };
        segment(kind).zip(segment(self.records[0].0)).is_some_and(|(own, first)| match own.end {
            End::Return { .. } => own.function == first.function,
            End::Stop => true,
            _ => false,
        })
    }
}
