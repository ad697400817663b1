//! Each command of Vulkan's registry that could matter has a hook, or a reason here to have none.

use std::ffi::CString;

use crate::{calls, device, registry};

/// `exempt` has the starts of names, with spaces between.
#[track_caller]
fn assert_hooked(commands: &[&str], exempt: &[&str]) {
    let starts = Vec::from_iter(exempt.iter().flat_map(|group| group.split(' ')));
    let is_exempt = |name: &&str| starts.iter().any(|start| name.starts_with(start));
    let is_hooked = |name: &&str| device::hook(&CString::new(*name).unwrap(), true, None).is_some();
    let mut missed = commands.to_vec();
    missed.retain(|name| !is_exempt(name) && !is_hooked(name));
    assert_eq!(missed, [""; 0]);
}

#[test]
fn each_command_that_takes_spirv_has_it_lowered() {
    let with_no_shader = "vkCreateDataGraphPipelinesARM";
    let that_only_ask = "vkGetPipelineIndirectMemoryRequirementsNV vkGetShaderModuleCreateInfoIdentifierEXT";
    assert_hooked(registry::TAKING_CODE, &[with_no_shader, that_only_ask]);
}

#[test]
fn each_command_that_submits_or_waits_lets_messages_print() {
    let that_make_objects = "vkCreateDevice vkCreateSwapchainKHR vkCreateSharedSwapchainsKHR";
    let of_displays = "vkAcquireWinrtDisplayNV vkGetWinrtDisplayNV vkGetPastPresentationTiming \
                       vkGetRefreshCycleDurationGOOGLE vkGetSwapchainCounterEXT vkGetSwapchainStatusKHR";
    assert_hooked(registry::WAITING, &[that_make_objects, of_displays, "vkAcquireProfilingLockKHR"]);
}

#[test]
fn each_command_that_runs_shaders_is_counted() {
    let transfers = "Blit Clear Convert Copy Decompress Fill Resolve Update BeginCustomResolve";
    let queries = "BeginQuery EndQuery ResetQuery SetCheckpoint SetPerformance Write";
    let brackets = "BeginConditional EndConditional BeginRender EndRender NextSubpass";
    let of_other_code = "Build Preprocess CuLaunchKernelNVX DispatchDataGraphARM SubpassShadingHUAWEI";
    let exempt = [transfers, queries, brackets, of_other_code].join(" ");
    for name in registry::ACTING {
        let is_exempt = exempt.split(' ').any(|start| name["vkCmd".len()..].starts_with(start));
        assert_eq!(
            calls::row(name.as_bytes()).is_some_and(|row| row.task.runs_shaders()),
            !is_exempt,
            "{name}"
        );
    }
}
