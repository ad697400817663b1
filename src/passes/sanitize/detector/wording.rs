//! Says why nothing orders a race's two accesses, and what would, in the shader's own language.

use super::tally::Cause;
use crate::passes::sanitize::Catalog;
use crate::passes::sanitize::catalog::MemoryKind::{self, Buffer, Image, Shared};
use crate::passes::sanitize::dialect::Dialect::{self, Glsl, Hlsl, Wgsl};

/// It follows "written", or another verb.
pub fn by_whom(catalog: &Catalog, cause: Cause, kind: MemoryKind) -> String {
    let far = if catalog.is_of_pixels { "for another pixel" } else { "by another workgroup" };
    match cause {
        Cause::NoBarrier | Cause::UnfencedInAGroup => {
            "by another invocation, with no barrier between".to_owned()
        }
        Cause::WrongBarrier(_) => {
            format!("by another invocation, and the barrier between does not order {}", noun(kind))
        }
        Cause::OtherGroup if catalog.is_of_pixels => far.to_owned(),
        Cause::OtherGroup => format!("{far}, which no barrier can order"),
        Cause::UnfencedBetweenGroups { .. } => format!("{far}, and an atomic alone does not hand it over"),
    }
}

pub fn note(catalog: &Catalog, cause: Cause) -> Option<String> {
    match cause {
        Cause::WrongBarrier(event) => {
            let spot = &catalog.events[event as usize].spot;
            Some(format!("the barrier is at {}", spot.describe()))
        }
        Cause::UnfencedInAGroup => {
            Some("atomics stand between them, but with no fence they order nothing else".to_owned())
        }
        _ => None,
    }
}

/// No barrier can stand inside one statement's update, which is what `is_an_update` says of both accesses.
pub fn help(dialect: Dialect, cause: Cause, kind: MemoryKind, is_an_update: bool) -> Option<String> {
    if is_an_update && matches!(cause, Cause::NoBarrier | Cause::OtherGroup) {
        return Some(format!(
            "make it an atomic, such as `{}`",
            if dialect == Hlsl { "InterlockedAdd" } else { "atomicAdd" }
        ));
    }
    let (fence, barrier) = (fence(dialect, kind), barrier(dialect, kind));
    let coherent = if dialect == Hlsl { "globallycoherent" } else { "coherent" };
    let around_the_atomics =
        |fence: &str| format!("put {fence} before the writer's atomic and after the reader's");
    Some(match (cause, fence) {
        (Cause::NoBarrier, _) | (Cause::UnfencedInAGroup, None) => {
            format!("if one must come first, put {barrier} between them")
        }
        (Cause::WrongBarrier(_), _) => {
            format!("{} need{} {barrier}", noun(kind), if kind == Shared { "s" } else { "" })
        }
        (Cause::UnfencedInAGroup, Some(fence)) => {
            format!("put {barrier} between them, or {}", around_the_atomics(fence))
        }
        (Cause::UnfencedBetweenGroups { is_coherent: true }, Some(fence)) => around_the_atomics(fence),
        (Cause::UnfencedBetweenGroups { is_coherent: false }, Some(fence)) => {
            format!("declare it `{coherent}`, and {}", around_the_atomics(fence))
        }
        (Cause::UnfencedBetweenGroups { .. }, None) => {
            "WGSL cannot hand plain data to another workgroup: use atomics for it, or a second dispatch"
                .to_owned()
        }
        (Cause::OtherGroup, _) => return None,
    })
}

fn noun(kind: MemoryKind) -> &'static str {
    match kind {
        Shared => "shared memory",
        Buffer => "buffers",
        Image => "images",
    }
}

fn barrier(dialect: Dialect, kind: MemoryKind) -> &'static str {
    match (dialect, kind) {
        (Glsl, Shared) => "`barrier()`",
        (Glsl, Buffer) => "`memoryBarrierBuffer(); barrier();`",
        (Glsl, Image) => "`memoryBarrierImage(); barrier();`",
        (Hlsl, Shared) => "`GroupMemoryBarrierWithGroupSync()`",
        (Hlsl, Buffer | Image) => "`DeviceMemoryBarrierWithGroupSync()`",
        (Wgsl, Shared) => "`workgroupBarrier()`",
        (Wgsl, Buffer) => "`storageBarrier()`",
        (Wgsl, Image) => "`textureBarrier()`",
    }
}

fn fence(dialect: Dialect, kind: MemoryKind) -> Option<&'static str> {
    Some(match (dialect, kind) {
        (Glsl, Shared) => "`memoryBarrierShared()`",
        (Glsl, Buffer) => "`memoryBarrierBuffer()`",
        (Glsl, Image) => "`memoryBarrierImage()`",
        (Hlsl, Shared) => "`GroupMemoryBarrier()`",
        (Hlsl, Buffer | Image) => "`DeviceMemoryBarrier()`",
        (Wgsl, _) => return None,
    })
}
