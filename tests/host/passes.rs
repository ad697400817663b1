//! Pass debugging.

use crate::support::{Folder, Ran};

fn passes_printed(folder: &Folder, arguments: &str, variable: Option<(&str, &str)>) -> String {
    let ran = Ran::from(folder.command(arguments).envs(variable).output().unwrap());
    assert_eq!(ran.code, Some(0), "{ran:#?}");
    ran.stderr
}

#[test]
fn each_pass_is_named_and_the_shader_follows_only_progress() {
    let folder = Folder::new();
    folder.copy("shaders/hello.comp");
    let printed = passes_printed(&folder, "check hello.comp --print-passes", None);
    let outline: Vec<&str> = printed
        .lines()
        .filter(|line| line.starts_with("name: ") || line.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
        .filter(|line| !line.is_empty())
        .collect();
    let shader = "name: hello.comp";
    assert_eq!(
        outline,
        [
            "list_ir",
            "lift_printf",
            shader,
            "lift_abort",
            "add_clock",
            "coverage",
            "plot",
            "trace",
            "record",
            "survey_barriers",
            "sanitize",
            "poll_abort",
            "lower_printf",
            shader,
            "halt_together",
            "lower_halt",
            "flush_counts",
            "flush_plots",
            "align_barriers",
            "probe_loops",
            "end_absent_lanes",
            "end_after_emits",
            "expand_copies",
            "expand_packs",
            "hold_loop_reads",
            "limit_nesting",
            "lower_command",
            "lower_printf_buffer",
            shader,
            "localize_state"
        ]
    );
    for (value, expected) in [("1", printed.as_str()), ("true", &printed), ("0", ""), ("false", "")] {
        assert_eq!(passes_printed(&folder, "check hello.comp", Some(("NIR_PRINT", value))), expected);
    }
}

#[test]
fn a_shader_left_unlowered_is_refused() {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_in_helper.comp");
    for pass in ["lift_printf", "lift_abort", "lower_printf", "lower_halt", "lower_printf_buffer"] {
        assert_eq!(
            folder
                .vkprintf(&format!("run abort_in_helper.comp --skip-pass {pass}"))
                .fails(2, "left unlowered")
                .stdout,
            ""
        );
    }
    Ran::from(
        folder
            .command("lower abort_in_helper.comp -o a.spv")
            .env("NIR_SKIP", "nir_opt_dce,nir_lower_printf")
            .output()
            .unwrap(),
    )
    .fails(2, "left unlowered");
    assert!(
        folder
            .vkprintf("print abort_in_helper.comp --lowered --skip-pass lower_halt")
            .ok()
            .contains("    halt\n")
    );
}

#[test]
fn cloning_and_serializing_change_nothing() {
    let folder = Folder::new();
    folder
        .copy("shaders/suite/abort/continue_with_branches.comp")
        .vkprintf("lower continue_with_branches.comp -o plain.spv")
        .ok();
    for variable in ["NIR_TEST_CLONE", "NIR_TEST_SERIALIZE"] {
        passes_printed(&folder, "lower continue_with_branches.comp -o tested.spv", Some((variable, "true")));
        assert_eq!(folder.read("tested.spv"), folder.read("plain.spv"));
    }
}
