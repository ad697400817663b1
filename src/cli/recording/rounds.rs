//! Chooses the workgroups of each recording that a question takes: at first few, and then those that it lacked.

use crate::recording::choice::Choice;
use crate::recording::{Header, Inquiry, Who};

/// A run of so few invocations is recorded whole at once.
const FEW_INVOCATIONS: u64 = 256;
const MOST_ROUNDS: u32 = 24;
/// After this round, all is recorded if that seems to take no more than so many bytes, doubled for each further one.
const PATIENT_ROUNDS: u32 = 2;
const AFFORDABLE_BYTES: f64 = (32 << 20) as f64;
const MOST_BYTES: f64 = (512 << 20) as f64;

pub struct Rounds {
    pub chosen: Choice,
    done: u32,
}

/// What an inquiry lacked.
pub struct Lack {
    pub missing: Vec<Who>,
    /// Of the paths that it had.
    pub bytes: usize,
}

impl Lack {
    pub fn of(inquiry: &Inquiry) -> Self {
        Self {
            missing: inquiry.missing.iter().copied().collect(),
            bytes: inquiry.path_words * size_of::<u32>(),
        }
    }
}

impl Rounds {
    pub fn new(header: &Header) -> Self {
        let in_a_step: u64 = header.shaders.iter().map(|shader| shader.invocations()).sum();
        let is_small = in_a_step.saturating_mul(header.steps.into()) <= FEW_INVOCATIONS;
        Self { chosen: if is_small { Choice::all() } else { Choice::default() }, done: 0 }
    }

    /// Says whether another round is worth making.
    pub fn widen(&mut self, header: &Header, lack: &Lack) -> bool {
        self.done += 1;
        if lack.missing.is_empty() || self.done >= MOST_ROUNDS {
            return false;
        }
        let of_all = lack.bytes as f64 / self.chosen.share(header);
        let affordable = self
            .done
            .checked_sub(PATIENT_ROUNDS)
            .map(|late| (AFFORDABLE_BYTES * f64::from(1 << late)).min(MOST_BYTES));
        if affordable.is_some_and(|bytes| of_all <= bytes) {
            self.chosen = Choice::all();
        }
        for &who in &lack.missing {
            // A value that has come through several steps has mostly come through the same workgroup in earlier ones.
            let earlier = if affordable.is_some() { 1 << (self.done - PATIENT_ROUNDS) } else { 0 };
            (who.step.saturating_sub(earlier)..=who.step)
                .for_each(|step| self.chosen.add(header, Who { step, ..who }));
        }
        true
    }
}
