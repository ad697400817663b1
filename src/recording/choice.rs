//! Which workgroups have their paths recorded.

use super::{Header, Who};
use crate::buffer::control_block::WORKGROUP_BITS;

/// The bits that the control block gets. A workgroup may share its bit with others, which are then recorded too.
#[derive(Clone, PartialEq)]
pub struct Choice(pub Vec<u32>);

const WORDS: usize = (WORKGROUP_BITS / u32::BITS) as usize;

impl Default for Choice {
    fn default() -> Self {
        Self(vec![0; WORDS])
    }
}

impl Choice {
    pub fn all() -> Self {
        Self(vec![u32::MAX; WORDS])
    }

    pub fn of_words(words: Vec<u32>) -> Option<Self> {
        (words.len() == WORDS).then_some(Self(words))
    }

    pub fn has(&self, header: &Header, who: Who) -> bool {
        let bit = bit_of(header, who);
        self.0[(bit / u32::BITS) as usize] >> (bit % u32::BITS) & 1 == 1
    }

    pub fn add(&mut self, header: &Header, who: Who) {
        let bit = bit_of(header, who);
        self.0[(bit / u32::BITS) as usize] |= 1 << (bit % u32::BITS);
    }

    /// About what part of a run's workgroups it has.
    pub fn share(&self, header: &Header) -> f64 {
        let in_a_step = header.shaders.first().map_or(1, |shader| shader.workgroups.bits_a_step);
        let bits = (u64::from(in_a_step) * u64::from(header.steps)).clamp(1, WORKGROUP_BITS.into());
        (f64::from(self.0.iter().map(|word| word.count_ones()).sum::<u32>()) / bits as f64).min(1.0)
    }
}

/// As the shader works it out.
fn bit_of(header: &Header, who: Who) -> u32 {
    let shader = header.shader(who);
    let first =
        who.step.wrapping_mul(shader.workgroups.bits_a_step).wrapping_add(shader.workgroups.first_bit);
    first.wrapping_add(shader.workgroup_of(who.number)) % WORKGROUP_BITS
}
