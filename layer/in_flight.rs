//! The work that a device may still be doing, as far as the program's own waits have shown.
//!
//! A queue's fence or signal comes after all its earlier work, so only its last submission is kept.

use std::collections::BTreeMap;

use ash::vk;

use crate::timelines::Use;

/// What shows that a submission has finished.
#[derive(Default)]
pub struct Signs {
    pub fence: vk::Fence,
    /// The signals that follow all of its work. Waits among them are ignored.
    pub semaphores: Vec<Use>,
}

/// What a wait or a query has shown.
pub enum Finished<'a> {
    Device,
    Queue(vk::Queue),
    Fences(&'a [vk::Fence]),
    Values(&'a [vk::Semaphore], &'a [u64]),
}

impl Finished<'_> {
    /// Whether it shows that a submission to this queue has finished.
    pub fn shows(&self, queue: vk::Queue, signs: &Signs) -> bool {
        match *self {
            Self::Device => true,
            Self::Queue(idle) => queue == idle,
            Self::Fences(fences) => fences.contains(&signs.fence),
            Self::Values(semaphores, values) => {
                semaphores.iter().zip(values).any(|(&semaphore, &value)| signs.is_shown_by(semaphore, value))
            }
        }
    }
}

#[derive(Default)]
pub struct InFlight(BTreeMap<vk::Queue, Signs>);

impl InFlight {
    pub fn add(&mut self, queue: vk::Queue, signs: Signs) {
        self.0.insert(queue, signs);
    }

    pub fn remove(&mut self, finished: &Finished) {
        self.0.retain(|&queue, last| !finished.shows(queue, last));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Signs {
    fn is_shown_by(&self, semaphore: vk::Semaphore, reached: u64) -> bool {
        self.semaphores
            .iter()
            .any(|one| matches!(*one, Use::Signal(own, value) if own == semaphore && value <= reached))
    }
}

#[cfg(test)]
mod tests {
    use ash::vk::Handle;

    use super::*;

    #[test]
    fn only_a_sign_of_each_queues_last_submission_leaves_nothing_in_flight() {
        let (first, second) = (vk::Queue::from_raw(1), vk::Queue::from_raw(2));
        let (timeline, fence) = (vk::Semaphore::from_raw(3), vk::Fence::from_raw);
        let mut work = InFlight::default();
        work.add(first, Signs { fence: fence(4), semaphores: Vec::new() });
        work.add(first, Signs { fence: fence(5), semaphores: Vec::new() });
        work.add(second, Signs { fence: fence(0), semaphores: vec![Use::Signal(timeline, 7)] });

        work.remove(&Finished::Fences(&[fence(4)]));
        work.remove(&Finished::Values(&[timeline], &[6]));
        assert_eq!(work.0.len(), 2);
        work.remove(&Finished::Values(&[timeline], &[8]));
        assert!(!work.is_empty());
        work.remove(&Finished::Fences(&[fence(5)]));
        assert!(work.is_empty());
    }
}
