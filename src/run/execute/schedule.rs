//! What changes from one step to the next: swapped resources, varied scalars and cleared targets.
//!
//! Each pass has one pipeline, and a descriptor set for each way that the swaps arrange the resources, so a
//! swap copies nothing. Every image stays in the general layout, and a full barrier follows each pass.

use super::tool_blobs::ToolBlob;
use crate::gpu::{Patch, PatchValue, StepParameters};
use crate::run::launch::Launch;
use crate::run::resolve::Varied;
use crate::run::resolve::resolved::Resolved;

pub struct Schedule<'a> {
    plan: &'a Resolved,
    /// By memory.
    blob_of: &'a [Option<usize>],
    tool_blobs: &'a [ToolBlob],
    /// Each buffer that holds a reference to a swapped one, with the patch that keeps it true.
    references: Vec<(usize, Patch)>,
}

impl<'a> Schedule<'a> {
    pub fn new(plan: &'a Resolved, blob_of: &'a [Option<usize>], tool_blobs: &'a [ToolBlob]) -> Self {
        let mut references = Vec::new();
        if let Some(after_one_step) = plan.arrangements.get(1) {
            for (memory, &holder) in plan.store.memories.iter().zip(blob_of) {
                for (&offset, &target) in memory.links.iter().filter(|(_, to)| after_one_step[**to] != **to) {
                    let patch =
                        blob_of[target].map(|blob| Patch { offset, value: PatchValue::AddressOf(blob) });
                    references.extend(holder.zip(patch));
                }
            }
        }
        Self { plan, blob_of, tool_blobs, references }
    }

    /// Dispatches count the passes of all steps, from 0.
    pub fn of_dispatch(&self, dispatch: u64) -> StepParameters {
        let passes = self.plan.passes.len() as u64;
        let (step, index) = ((dispatch / passes) as u32, (dispatch % passes) as usize);
        let pass = &self.plan.passes[index];
        let pushed = self.plan.varied.iter().filter(|one| Some(one.memory) == pass.bound.push_constants);
        let clears = if let Launch::Draw { clears, .. } = &pass.launch { &clears[..] } else { &[] };
        let tools_targets =
            self.tool_blobs.iter().filter(|own| own.pass == index && own.location().is_some());
        StepParameters {
            announces: self.plan.dispatches() > 1,
            step,
            pass: index,
            arrangement: self.arrangement_in(step),
            variant: pass.variants.of_step(step),
            push_patches: pushed.map(|one| patch(one, step)).collect(),
            blob_patches: if index == 0 { self.blob_patches(step) } else { Vec::new() },
            mipmaps: pass.bound.remade_levels.iter().filter_map(|&memory| self.blob_of[memory]).collect(),
            clears: clears
                .iter()
                .filter_map(|&memory| self.blob_of[memory])
                .chain(tools_targets.map(|own| own.number))
                .collect(),
        }
    }

    pub fn arrangement_in(&self, step: u32) -> usize {
        step as usize % self.plan.arrangements.len()
    }

    fn blob_patches(&self, step: u32) -> Vec<(usize, Patch)> {
        let varied =
            self.plan.varied.iter().filter_map(|one| Some((self.blob_of[one.memory]?, patch(one, step))));
        varied.chain(self.references.iter().copied()).collect()
    }
}

fn patch(varied: &Varied, step: u32) -> Patch {
    Patch {
        offset: varied.offset,
        value: PatchValue::Bits { bits: varied.bits(step), bytes: varied.leaf.size() },
    }
}
