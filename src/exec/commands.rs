//! A device's commands, from their submission until all that they printed is out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::notices::{StageNames, Submission, SubmittedCommand};
use crate::buffer::ring::layout::{SILENT_COMMAND, UNKNOWN_COMMAND};

/// One dispatch, draw or ray trace.
#[derive(Clone)]
pub struct Command {
    submission: Arc<Submission>,
    index: usize,
}

impl Command {
    /// None if the submission refers to more than it lists.
    pub fn all_of(submission: Submission) -> Option<Vec<Self>> {
        let Submission { calls, stages, labels, commands, .. } = &submission;
        let is_sound = |one: &SubmittedCommand| {
            one.call < calls.len() && one.stages < stages.len() && one.labels < labels.len()
        };
        let count = commands.iter().all(is_sound).then_some(commands.len())?;
        let submission = Arc::new(submission);
        Some((0..count).map(|index| Self { submission: submission.clone(), index }).collect())
    }

    fn own(&self) -> &SubmittedCommand {
        &self.submission.commands[self.index]
    }

    pub fn number(&self) -> u64 {
        self.own().number
    }

    pub fn submission(&self) -> u64 {
        self.submission.number
    }

    /// None in a program that has no swapchain.
    pub fn frame(&self) -> Option<u64> {
        self.submission.frame
    }

    pub fn call(&self) -> &str {
        &self.submission.calls[self.own().call]
    }

    pub fn groups(&self) -> Option<[u32; 3]> {
        self.own().groups
    }

    pub fn vertices_and_instances(&self) -> Option<[u32; 2]> {
        self.own().vertices_and_instances
    }

    /// The outermost first.
    pub fn labels(&self) -> &[String] {
        &self.submission.labels[self.own().labels]
    }

    pub(super) fn stages(&self) -> &[StageNames] {
        &self.submission.stages[self.own().stages]
    }

    /// The same for the commands of one submission that have the same shaders.
    pub(super) fn shaders_key(&self) -> usize {
        self.own().stages
    }

    pub fn hashes(&self) -> impl Iterator<Item = String> {
        self.stages().iter().map(|stage| crate::passes::module_names::spell_hash(stage.hash))
    }

    /// What the program has named its pipeline, or else the last of its modules that has a name.
    pub fn name(&self) -> Option<&str> {
        let stages = || self.stages().iter().rev();
        stages()
            .find_map(|one| one.pipeline.as_deref())
            .or_else(|| stages().find_map(|one| one.module.as_deref()))
    }

    /// For a location that has only a module's hash: the name that the program gave that module.
    pub fn module_name(&self, hash: &str) -> Option<&str> {
        let hash = u64::from_str_radix(hash, 16).ok()?;
        self.stages().iter().find(|stage| stage.hash == hash)?.module.as_deref()
    }
}

struct Submitted {
    commands: Vec<Command>,
    /// The ring's head once it had finished.
    finished_at: Option<u32>,
}

#[derive(Default)]
pub struct Commands {
    /// By the number of its first command.
    submissions: BTreeMap<u64, Submitted>,
    last_number: u64,
}

impl Commands {
    /// Those of one submission, in order.
    pub(super) fn add(&mut self, commands: Vec<Command>) {
        let Some((first, last)) = commands.first().zip(commands.last()) else { return };
        self.last_number = self.last_number.max(last.number());
        self.submissions.insert(first.number(), Submitted { commands, finished_at: None });
    }

    /// Marks these submissions, and gives their commands in order.
    pub(super) fn finish(&mut self, numbers: &[u64], head: u32) -> Vec<Command> {
        let named =
            self.submissions.values_mut().filter(|one| numbers.contains(&one.commands[0].submission()));
        let commands = named.flat_map(|one| {
            one.finished_at = Some(head);
            one.commands.iter().cloned()
        });
        commands.collect()
    }

    pub(super) fn unfinished(&self) -> impl Iterator<Item = &Command> {
        self.submissions.values().filter(|one| one.finished_at.is_none()).flat_map(|one| &one.commands)
    }

    pub(super) fn forget_the_printed(&mut self, has_printed_up_to: impl Fn(u32) -> bool) {
        self.submissions.retain(|_, one| !one.finished_at.is_some_and(&has_printed_up_to));
    }

    /// The one that a shader's word names.
    pub fn find(&self, word: u32) -> Option<&Command> {
        self.locate(word).map(|(_, command)| command)
    }

    /// Whether the command of this word can add nothing more. Any unfinished one may be an unknown one.
    pub(super) fn has_finished(&self, word: u32) -> bool {
        match self.locate(word) {
            Some((submission, _)) => submission.finished_at.is_some(),
            None => self.unfinished().next().is_none(),
        }
    }

    fn locate(&self, word: u32) -> Option<(&Submitted, &Command)> {
        let own = u64::from(Some(word & !SILENT_COMMAND).filter(|&own| own != UNKNOWN_COMMAND)? - 1);
        let lap = u64::from(SILENT_COMMAND - 1);
        let number = own + self.last_number.checked_sub(own)? / lap * lap;
        let (_, submission) = self.submissions.range(..=number).next_back()?;
        let index = submission.commands.binary_search_by_key(&number, Command::number).ok()?;
        Some((submission, &submission.commands[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::buffer::ring::layout::command_word;

    fn submission(number: u64, commands: std::ops::Range<u64>) -> Vec<Command> {
        let command = |number| SubmittedCommand {
            number,
            call: 0,
            stages: 0,
            labels: 0,
            groups: None,
            vertices_and_instances: None,
        };
        let (calls, stages, labels) = (vec![String::new()], vec![Vec::new()], vec![Vec::new()]);
        Command::all_of(Submission {
            number,
            frame: None,
            calls,
            stages,
            labels,
            commands: commands.map(command).collect(),
        })
        .unwrap()
    }

    #[test]
    fn a_word_names_its_command_across_the_wrap_and_no_other() {
        let (mut commands, first) = (Commands::default(), (1 << 31) - 3);
        commands.add(submission(7, first..first + 5));
        for number in first..first + 5 {
            assert_eq!(
                commands.find(command_word(number, number % 2 == 0)).map(Command::number),
                Some(number)
            );
        }
        assert!(
            [0, command_word(first - 1, false), command_word(first + 5, false)]
                .iter()
                .all(|&word| commands.find(word).is_none())
        );
    }

    #[test]
    fn a_finished_command_is_known_until_its_messages_are_printed() {
        let mut commands = Commands::default();
        commands.add(submission(0, 0..2));
        commands.add(submission(1, 2..3));
        assert_eq!(commands.finish(&[0], 64).len(), 2);
        assert_eq!([1, 2, 3, 0].map(|word| commands.has_finished(word)), [true, true, false, false]);
        commands.forget_the_printed(|position| position <= 60);
        assert!(commands.find(1).is_some());
        commands.forget_the_printed(|position| position <= 64);
        assert!(commands.find(1).is_none() && commands.find(3).is_some());
    }
}
