//! Proves that a shader's atomics work in a type of memory, before a log is put there.
//!
//! On a discrete AMD GPU, some do nothing in uncached system memory, and all do if the host lacks PCIe atomics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::memory::Home;
use super::{
    Context, Ending, Execution, LogBuffer, Part, PipelineDescription, StageDescription, Stages,
    StepParameters, Work, Workload,
};
use crate::Result;
use crate::buffer::layout::{HEADER_BYTES, WORD_BYTES};
use crate::diagnostic::ensure;
use crate::passes::channel::probe;

const PATIENCE: Duration = Duration::from_secs(30);

/// Each type is tried once. A CPU's memory is all alike, and needs no proof.
pub fn work_in(context: &Arc<Context>, memory_type: u32) -> Result<bool> {
    if context.adapter.is_cpu() {
        return Ok(true);
    }
    let known = &context.has_atomics[memory_type as usize];
    if let Some(&works) = known.get() {
        return Ok(works);
    }
    let found = run_the_probe(context, memory_type)?;
    // A device that has run nothing has shown nothing. The run itself will find it lost.
    let has_run = found[0] != 0;
    Ok(*known.get_or_init(|| !has_run || found == probe::EXPECTED))
}

fn run_the_probe(context: &Arc<Context>, memory_type: u32) -> Result<Vec<u32>> {
    let capacity = HEADER_BYTES + size_of_val(&probe::EXPECTED) as u32;
    let mut log = LogBuffer::at_home(context, capacity, Home::OfType(memory_type))?;
    let halves = [log.address() as u32, (log.address() >> 32) as u32].map(|half| half.to_le_bytes().to_vec());
    let shader = StageDescription {
        stage: Stages::COMPUTE,
        spirv: probe::spirv(context.enabled.forbids_device_scope())?,
        entry: "main".to_owned(),
        constants: probe::ADDRESS_IDS.into_iter().zip(halves).collect(),
        addresses: Vec::new(),
        subgroup_size: None,
    };
    let pass = PipelineDescription {
        shaders: vec![shader],
        variants: vec![Vec::new()],
        work: Work::Dispatch { groups: [1; 3], full_subgroups: false },
        push_constants: None,
        bindings: Vec::new(),
        in_regions: false,
    };
    let workload = Workload {
        blobs: Vec::new(),
        passes: vec![pass],
        arrangements: vec![Vec::new()],
        filter_words: None,
    };
    let (mut execution, started) = (Execution::new(context, &workload)?, Instant::now());
    // The probe has a mark of its own.
    execution.checks_end_marks = false;
    let parts = [Part::Run(&StepParameters::default(), None)];
    let ending = execution.submit(&parts, &mut log, |_| started.elapsed() < PATIENCE)?;
    let name = &context.adapter.name;
    ensure!(matches!(ending, Ending::Finished(_)), Driver, "{name} hung or was lost before the shader ran");
    Ok((HEADER_BYTES..capacity)
        .step_by(WORD_BYTES as usize)
        .map(|offset| log.word(offset as usize))
        .collect())
}
