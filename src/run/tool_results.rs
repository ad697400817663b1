//! What coverage and the plots have left in their memories.

use bytes::Bytes;

use super::Outcome;
use super::execute::tool_blobs;
use crate::passes::channel::tool_memory::Tool;
use crate::passes::coverage::map::Map;

impl Outcome {
    /// Each module's map and its slots. None if the run has no results.
    pub(crate) fn coverage(&self) -> Option<Vec<(&Map, Vec<u64>)>> {
        self.results.as_ref()?;
        let mut all: Vec<(&Map, Vec<u64>)> = Vec::new();
        for (pass, own) in self.compiled().passes.iter().enumerate() {
            for (shader, module) in own.modules.iter().enumerate() {
                let bytes = self.tool_bytes(pass, shader, Tool::Coverage).pop().unwrap_or_default();
                all.push((module.coverage.as_ref()?, bytemuck::pod_collect_to_vec(&bytes)));
            }
        }
        Some(all)
    }

    /// Of each memory that a tool has in one shader.
    pub(super) fn tool_bytes(&self, pass: usize, shader: usize, tool: Tool) -> Vec<Bytes> {
        let blobs = tool_blobs::all(self.compiled(), 0).into_iter();
        let own = blobs.filter(|one| (one.pass, one.shader, one.tool) == (pass, shader, tool));
        own.filter_map(|one| self.tool_results.get(one.number).cloned()).collect()
    }
}
