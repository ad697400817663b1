//! Follows each `OpEmitMeshTasksEXT` of an entry point with a return, for a driver that
//! [runs past one](crate::quirks::Quirks::runs_past_emits). It ends its block, so it moves to a function of its own.

use crate::Result;
use crate::ir::{Shader, Stage};
use crate::passes::{Context, Progress};
use crate::spirv::view::Operation;
use crate::spirv::{Id, Instruction, Op};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.runs_past_emits || !context.works_around_quirks() {
        return Ok(false);
    }
    let entries = shader.entries.all();
    let is_a_task =
        |id: Id| entries.iter().any(|entry| entry.function == id && entry.stage == Some(Stage::Task));
    let is_an_emit = |one: &&Instruction| one.op() == Op::EmitMeshTasksEXT;
    let tasks = shader
        .functions
        .indices_where(|one| is_a_task(one.id()) && one.instructions().filter(is_an_emit).count() > 1);
    for &task in &tasks {
        shader.rewrite_function(task, |e, _, instruction| {
            if !is_an_emit(&&instruction) {
                e.push(instruction);
                return Ok(());
            }
            let operands = Vec::from_iter(instruction.ids());
            let (counts, payload) = operands.split_at(3);
            let emit = add_emit_function(e.shader, counts, payload);
            e.call(emit, counts);
            e.effect(Op::Return);
            Ok(())
        })?;
    }
    Ok(!tasks.is_empty())
}

/// It takes the three counts. `payload` is a global variable, or empty.
fn add_emit_function(shader: &mut Shader, counts: &[Id], payload: &[Id]) -> Id {
    let types = Vec::from_iter(counts.iter().map(|&count| shader.types().of(count)));
    let mut operands = Vec::new();
    let id = shader.add_function("emit_mesh_tasks", None, &types, |_, counts| {
        operands = [counts, payload].concat();
        None
    });
    let index = shader.functions.index_of(id).expect("it has just been added");
    let ending = shader.functions[index].blocks[0].body.last_mut().expect("it returns");
    *ending = Instruction::effect(Operation(Op::EmitMeshTasksEXT, &operands));
    id
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::frontend::compile;
    use crate::ir::Shader;
    use crate::ir::testing::calls;
    use crate::passes::testing::try_after;
    use crate::spirv::Op;

    #[test]
    fn an_aborted_task_and_a_whole_one_each_emit_through_a_call() {
        let source = "#version 460\n#extension GL_EXT_mesh_shader : require\n#extension GL_EXT_abort : require
            taskPayloadSharedEXT uint handed;
            void main() { if (gl_WorkGroupID.x == 3u) abortEXT(); handed = 1u; EmitMeshTasksEXT(1u, 1u, 1u); }";
        let shader =
            Shader::from_words(&compile("a.task", source.as_bytes(), &Default::default()).unwrap().spirv)
                .unwrap();
        let shader = try_after("end_after_emits", shader, |settings| settings.quirks.runs_past_emits = true)
            .unwrap()
            .shader;
        let emits = shader.functions.instructions().filter(|one| one.op() == Op::EmitMeshTasksEXT).count();
        assert_eq!(
            calls(&shader, "main").iter().filter(|callee| **callee == "emit_mesh_tasks").count(),
            emits
        );
        assert!(emits > 1);
    }
}
