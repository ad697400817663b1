//! Takes room for a record, alone or for a whole subgroup.

use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::view::{self, Operation};
use crate::spirv::{GroupOperation, Id, Op, Scope};

/// The offset of a reservation that failed. It is past any capacity, and no multiple of a word.
pub const NOWHERE: u32 = u32::MAX;

/// Where an invocation's record goes, given a way to reserve. By subgroup, one lane reserves for all the
/// active ones, which share a helper and so a record size.
pub fn reserve_with(
    e: &mut Emitter,
    bytes: u32,
    by_subgroup: bool,
    reserve: impl FnOnce(&mut Emitter, Id) -> Id,
) -> Id {
    if !by_subgroup {
        let bytes = bytes.into_id(e);
        return reserve(e, bytes);
    }
    let scope = e.declare().const_u32(Scope::Subgroup as u32);
    let yes = e.declare().const_bool(true);
    let ballot = e.typed(Scalar::U32, 4, Operation(Op::GroupNonUniformBallot, &[scope, yes]));
    let mut bytes_of_lanes = |which: GroupOperation| {
        let lanes = e.typed(Scalar::U32, 1, view::BallotBitCount { scope, operation: which.into(), ballot });
        e.binary(Op::IMul, lanes, bytes)
    };
    let bytes_in_all = bytes_of_lanes(GroupOperation::Reduce);
    let bytes_before = bytes_of_lanes(GroupOperation::ExclusiveScan);

    let is_first_lane = e.compare(Op::IEqual, bytes_before, 0);
    let reserved = e.if_else(is_first_lane, |e| reserve(e, bytes_in_all), |e| NOWHERE.into_id(e));
    let start = e.typed(Scalar::U32, 1, Operation(Op::GroupNonUniformBroadcastFirst, &[scope, reserved]));
    // Adding to NOWHERE would wrap around to the log's start.
    let has_failed = e.compare(Op::IEqual, start, NOWHERE);
    let offset = e.binary(Op::IAdd, start, bytes_before);
    e.select(has_failed, start, offset)
}
