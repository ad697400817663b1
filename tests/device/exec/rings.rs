//! Each way to share a ring, on devices that the fault layer makes like a GPU.

use crate::support::exec::{BUFFER, counting, with_faults};
use crate::support::faults::{COPIED, EXPORTED};
use crate::support::{Folder, Ran};

const RUN: &str = "compute=a.comp.spv";

/// The program has not waited for its work, but has seen it print.
fn killed_in_flight(faults: &str) -> Ran {
    let folder = Folder::new();
    let source =
        r#"void main() { debugPrintfEXT("last words\n"); memoryBarrierBuffer(); atomicAdd(words[0], 1u); }"#;
    folder.spirv("a.comp", &format!("{BUFFER}\n{source}"));
    with_faults(&folder, faults, "", "start=a.comp.spv until=0 raise=9").fails(137, "SIGKILL")
}

#[test]
fn an_exported_ring_outlives_a_program_that_is_killed() {
    for device in ["", "discrete radv-memory"] {
        let ran = killed_in_flight(&format!("{EXPORTED} {device}"));
        assert_eq!(
            (ran.stderr.contains("missing"), ran.stdout.as_str()),
            (false, "last words\n"),
            "{ran:#?}"
        );
    }
}

#[test]
fn a_dma_buf_that_does_not_show_the_ring_gives_way_to_copying() {
    for fault in ["no-import dma-buf=unmappable", "no-import dma-buf=other"] {
        assert_eq!(with_faults(&counting(), fault, "--at 0", RUN).ok(), "0: 0\n");
        killed_in_flight(fault).fails(137, "after the program's last wait may be missing");
    }
}

#[test]
fn a_stale_head_costs_no_message_and_is_no_damage() {
    let folder = Folder::new();
    let source = r#"void main() { for (uint k = 0u; k < 3000u; k++) debugPrintfEXT("%u\n", k); }"#;
    folder.spirv("a.comp", source);
    let all: String = (0..3000).map(|k| format!("{k}\n")).collect();
    for (way, ending) in ["", EXPORTED, COPIED].into_iter().flat_map(|way| [(way, "close"), (way, "raise=9")])
    {
        let faults = format!("{way} stale-head lost=wait");
        let ran = with_faults(&folder, &faults, "--buffer-size 1MiB", &format!("{RUN} {ending}"));
        assert!(ran.stdout == format!("{all}compute: ERROR_DEVICE_LOST\n"), "{faults} {ending}: {ran:#?}");
        assert!(!ran.stderr.contains("missing"), "{faults} {ending}: {}", ran.stderr);
    }
}

#[test]
fn addresses_are_enabled_by_name_for_a_program_of_vulkan_1_1() {
    let folder = counting();
    folder.spirv_for("vulkan1.1", "a.comp", crate::support::exec::COUNT);
    assert_eq!(with_faults(&folder, "named-addresses", "--at 0", &format!("minor=1 {RUN}")).ok(), "0: 0\n");
}

#[test]
fn a_device_group_gets_its_feature_or_is_said_to_lack_it() {
    let steps = format!("with=group {RUN}");
    assert_eq!(with_faults(&counting(), "group", "--at 0", &steps).ok(), "0: 0\n");
    with_faults(&counting(), "group=bare", "--at 0", "with=group open")
        .fails(5, "lacks bufferDeviceAddressMultiDevice");
}
