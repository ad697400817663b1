//! The tests that need an extension or a format which a driver may lack. They are then counted as ignored, which
//! Rust's own harness cannot decide at run time. So they have no `#[test]`, and are listed in `trials`.

#[cfg(has_layer)]
mod captures;
#[cfg(has_layer)]
mod stages;

#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials()).exit_code()
}

#[cfg(not(has_layer))]
fn trials() -> Vec<Trial> {
    Vec::new()
}

#[cfg(has_layer)]
fn trials() -> Vec<Trial> {
    macro_rules! trials {
        ($($extension:literal => $test:path,)*) => { vec![$(needing($extension, stringify!($test), $test)),*] };
    }
    trials! {
        "VK_EXT_graphics_pipeline_library" => stages::inline_modules_and_pipeline_libraries_print,
        "VK_EXT_shader_object" => stages::shader_objects_print,
        "VK_EXT_shader_object" =>
            stages::a_cached_binary_of_a_lowered_shader_is_refused_in_the_next_run_and_any_other_fails_the_run,
        "VK_EXT_transform_feedback" => stages::tessellation_and_geometry_shaders_print,
        "VK_KHR_push_descriptor" => captures::pushed_descriptors_are_captured,
        "VK_EXT_graphics_pipeline_library" => captures::inline_modules_and_libraries_are_numbered_and_captured,
        "VK_EXT_shader_object" => captures::shader_objects_are_numbered_and_captured,
        "VK_EXT_headless_surface" =>
            captures::the_first_finding_names_one_draw_of_one_frame_and_its_flags_capture_it,
        "D24_UNORM_S8_UINT" => captures::multisampled_depths_of_24_bits_are_restored_exactly,
        "VK_EXT_mesh_shader" => stages::task_and_mesh_shaders_print_and_abort,
        "VK_EXT_mesh_shader" => stages::a_fault_in_a_task_shaders_last_instruction_is_told_among_many_sites,
        "VK_KHR_ray_tracing_pipeline" => stages::all_six_ray_tracing_stages_print_and_a_hit_aborts,
    }
}

#[cfg(has_layer)]
fn needing(extension: &'static str, name: &str, test: fn()) -> Trial {
    use libtest_mimic::Completion;

    Trial::ignorable_test(name, move || {
        let asked =
            std::process::Command::new(support::exec::program()).arg(format!("has={extension}")).output()?;
        let answer = support::Ran::from(asked).ok();
        let lack = format!("the driver lacks {extension}");
        match answer.trim() {
            "true" => {
                test();
                Ok(Completion::Completed)
            }
            "false" if std::env::var_os("VKPRINTF_TEST_EVERY_EXTENSION").is_some() => Err(lack.into()),
            "false" => Ok(Completion::ignored_with(lack)),
            failure => Err(format!("no device opened: {failure}").into()),
        }
    })
}
