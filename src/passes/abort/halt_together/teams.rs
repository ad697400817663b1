//! Groups the entry points that share a function with a barrier, and so must meet in the same way.

use rustc_hash::FxHashSet;

use crate::ir::analysis::CallGraph;
use crate::ir::{EntryPoint, Shader, Stage};
use crate::spirv::Id;

pub struct Team {
    pub entries: Vec<EntryPoint>,
    /// Their functions that hold a barrier or call one that does, by index, in order.
    pub functions: Vec<usize>,
}

impl Team {
    /// A tessellation patch has barriers but no shared memory. Nor can one function that is the entry
    /// point of two stages set any up.
    pub fn shares_memory(&self) -> bool {
        let has_one_stage = |entry: &EntryPoint| {
            self.entries.iter().all(|one| one.function != entry.function || one.stage == entry.stage)
        };
        self.entries
            .iter()
            .all(|entry| entry.stage.is_some_and(Stage::has_workgroups) && has_one_stage(entry))
    }
}

/// The teams in which an invocation may halt.
pub fn find(shader: &Shader, with_barriers: &FxHashSet<Id>, halting: &FxHashSet<Id>) -> Vec<Team> {
    let graph = CallGraph::new(shader);
    let mut teams: Vec<Team> = Vec::new();
    for entry in shader.entries.all().into_iter().filter(|entry| with_barriers.contains(&entry.function)) {
        let reached: FxHashSet<Id> =
            graph.reachable_from(shader, entry.function).iter().map(|one| one.id()).collect();
        let functions = shader
            .functions
            .indices_where(|one| reached.contains(&one.id()) && with_barriers.contains(&one.id()));
        let mut team = Team { entries: vec![entry], functions: functions.clone() };
        for other in teams.extract_if(.., |other| other.functions.iter().any(|one| functions.contains(one))) {
            team.entries.extend(other.entries);
            team.functions.extend(other.functions);
        }
        team.functions.sort_unstable();
        team.functions.dedup();
        teams.push(team);
    }
    teams.retain(|team| team.entries.iter().any(|entry| halting.contains(&entry.function)));
    teams
}
