//! Joins what sites and the race detector have each seen only a part of.

use super::catalog::{Role, Sink};
use super::{Check, Finding};
use crate::spirv::Stage;

/// Leaves the findings whose role is [`Role::Fault`] or [`Role::Unchecked`].
pub fn weigh(all: &[Finding]) -> Vec<Finding> {
    let weigh_one = |one: &Finding| {
        let mut beside = all.iter().filter(|other| other.is_of_the_work_of(one));
        let is_proved = match one.role {
            Role::Fault | Role::Unchecked => return Some(one.clone()),
            Role::ReadOfFill => all
                .iter()
                .any(|other| other.role == Role::UnwrittenRead && other.spot.key() == one.spot.key()),
            Role::UnwrittenVarying(location) => {
                let read = beside.find(|other| other.role == Role::ReadOfVarying(location))?;
                let (reached, spread) = (read.reached.clone(), read.spread.clone());
                return Some(Finding { role: Role::Fault, reached, spread, ..one.clone() });
            }
            Role::NanInVarying(location) => !beside.any(|other| explains_a_nan(other, location)),
            Role::UnwrittenRead | Role::ReadOfVarying(_) | Role::FromAnotherLane | Role::PassedOn => false,
        };
        is_proved.then(|| Finding { role: Role::Fault, ..one.clone() })
    };
    all.iter().filter_map(weigh_one).collect()
}

/// Whether a finding of the same draw already names where a NaN in a varying comes from.
fn explains_a_nan(finding: &Finding, location: u32) -> bool {
    let has_left_a_vertex = finding.stage == Some(Stage::Vertex)
        && matches!(finding.check, Check::Nan | Check::Undefined)
        && finding.reached.as_ref().is_some_and(|reached| reached.sink == Sink::Output);
    has_left_a_vertex || finding.role == Role::UnwrittenVarying(location)
}
