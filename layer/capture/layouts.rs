//! The layout and the owner of each level and layer of an image, after all that has been submitted.
//!
//! A capture changes an image's layout to copy it. From the wrong one, or on the wrong queue, that spoils the image.

use std::ops::Range;
use std::sync::Mutex;

use ash::vk::{self, ImageAspectFlags as Aspects, ImageLayout};

use crate::lock;

/// Stands for a layout that two queues have changed in an order that is not known.
const UNKNOWN: ImageLayout = ImageLayout::from_raw(-1);

/// Where a submission's calls run.
#[derive(Clone, Copy, Default)]
pub struct Submitter {
    pub queue: vk::Queue,
    pub family: u32,
    /// Whether it may run before work that was submitted earlier, or after later work.
    pub may_be_reordered: bool,
}

/// A barrier's, a render pass's or the host's.
#[derive(Clone, Copy)]
pub struct Transition {
    pub range: vk::ImageSubresourceRange,
    /// None where it does not say.
    pub old: Option<ImageLayout>,
    pub new: ImageLayout,
    /// None for the host.
    pub by: Option<Submitter>,
    /// Whether it gives the image up to another family.
    pub releases: bool,
}

#[derive(Clone, Copy)]
struct Part {
    /// Of its colour or depth, and of its stencil.
    layouts: [ImageLayout; 2],
    last_changed_by: Option<Submitter>,
    is_released: bool,
}

const UNDEFINED: Part =
    Part { layouts: [ImageLayout::UNDEFINED; 2], last_changed_by: None, is_released: false };

pub struct Layouts {
    levels: u32,
    layers: u32,
    /// Whether one family at a time owns the image.
    is_exclusive: bool,
    /// By level and then layer.
    parts: Mutex<Vec<Part>>,
}

impl Layouts {
    pub fn new(levels: u32, layers: u32, is_exclusive: bool) -> Self {
        Self { levels, layers, is_exclusive, parts: Mutex::new(vec![UNDEFINED; (levels * layers) as usize]) }
    }

    pub fn of(&self, level: u32, layer: u32) -> [ImageLayout; 2] {
        lock(&self.parts)[(level * self.layers + layer) as usize].layouts
    }

    pub fn are_all_undefined(&self) -> bool {
        lock(&self.parts).iter().all(|part| part.layouts == UNDEFINED.layouts)
    }

    /// For an image whose memory another has taken.
    pub fn forget(&self) {
        lock(&self.parts).fill(UNDEFINED);
    }

    /// For a new image of the same shape and memory as another.
    pub fn adopt(&self, other: &Self) {
        let parts = lock(&other.parts).clone();
        *lock(&self.parts) = parts;
    }

    pub fn follow(&self, transition: Transition) {
        let (range, mut parts) = (transition.range, lock(&self.parts));
        for level in (range.base_mip_level..self.levels).take(range.level_count as usize) {
            for layer in (range.base_array_layer..self.layers).take(range.layer_count as usize) {
                parts[(level * self.layers + layer) as usize].follow(transition);
            }
        }
    }

    /// What keeps a queue of this family from copying these.
    pub fn obstacle(&self, levels: Range<u32>, layers: Range<u32>, family: u32) -> Option<&'static str> {
        let parts = lock(&self.parts);
        let mut indices =
            levels.flat_map(|level| layers.clone().map(move |layer| level * self.layers + layer));
        indices.find_map(|index| {
            let part = parts[index as usize];
            let is_anothers = self.is_exclusive && part.last_changed_by.is_some_and(|by| by.family != family);
            if part.is_released || is_anothers {
                Some("an image that another queue family owns")
            } else {
                part.layouts
                    .contains(&UNKNOWN)
                    .then_some("an image that two queues change in an unknown order")
            }
        })
    }
}

impl Part {
    fn follow(&mut self, Transition { range, old, new, by, releases }: Transition) {
        let may_be_reordered = by.is_some_and(|own| own.may_be_reordered);
        let may_overtake =
            |(own, last): (Submitter, Submitter)| own.queue != last.queue && last.may_be_reordered;
        let may_overtake = by.zip(self.last_changed_by).is_some_and(may_overtake);
        let are_named =
            [range.aspect_mask.intersects(!Aspects::STENCIL), range.aspect_mask.contains(Aspects::STENCIL)];
        for (layout, _) in self.layouts.iter_mut().zip(are_named).filter(|(_, is_named)| *is_named) {
            // A barrier with one layout on both sides may name any, and leaves the image in its own.
            if old != Some(new) || *layout == ImageLayout::UNDEFINED {
                let is_unknown = may_be_reordered && (may_overtake || *layout == UNKNOWN);
                *layout = if is_unknown { UNKNOWN } else { new };
            }
        }
        (self.last_changed_by, self.is_released) = (by.or(self.last_changed_by), releases);
    }
}

#[cfg(test)]
mod tests {
    use ash::vk::Handle;

    use super::*;

    const FILLED: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;
    const READ: ImageLayout = ImageLayout::SHADER_READ_ONLY_OPTIMAL;

    /// Of the second level, on the only queue of a family.
    fn barrier(family: u32, old: ImageLayout, new: ImageLayout) -> Transition {
        let range = vk::ImageSubresourceRange::default().aspect_mask(Aspects::COLOR).base_mip_level(1);
        let range = range.level_count(vk::REMAINING_MIP_LEVELS).layer_count(vk::REMAINING_ARRAY_LAYERS);
        let queue = vk::Queue::from_raw(u64::from(family) + 1);
        let by = Some(Submitter { queue, family, may_be_reordered: false });
        Transition { range, old: Some(old), new, by, releases: false }
    }

    fn can_copy(layouts: &Layouts) -> [bool; 2] {
        [0, 1].map(|family| layouts.obstacle(0..2, 0..1, family).is_none())
    }

    #[test]
    fn only_its_owner_may_copy_an_exclusive_image() {
        let layouts = Layouts::new(2, 1, true);
        layouts.follow(barrier(1, ImageLayout::UNDEFINED, FILLED));
        assert_eq!(can_copy(&layouts), [false, true]);
        assert_eq!(layouts.obstacle(0..1, 0..1, 0), None);
        layouts.follow(Transition { releases: true, ..barrier(1, FILLED, READ) });
        assert_eq!(can_copy(&layouts), [false, false]);
        layouts.follow(barrier(0, FILLED, READ));
        assert_eq!((can_copy(&layouts), layouts.of(1, 0)[0]), ([true, false], READ));
    }

    #[test]
    fn a_layout_that_was_changed_out_of_order_is_unknown_until_it_is_changed_again() {
        let layouts = Layouts::new(2, 1, false);
        let [mut waiting, mut overtaking] =
            [barrier(0, FILLED, READ), barrier(1, ImageLayout::UNDEFINED, FILLED)];
        for one in [&mut waiting, &mut overtaking] {
            one.by.as_mut().unwrap().may_be_reordered = true;
        }
        layouts.follow(barrier(1, ImageLayout::UNDEFINED, FILLED));
        layouts.follow(waiting);
        assert_eq!(can_copy(&layouts), [true, true]);
        layouts.follow(overtaking);
        layouts.follow(Transition { old: Some(FILLED), new: READ, ..overtaking });
        layouts.follow(barrier(0, READ, READ));
        assert_eq!(can_copy(&layouts), [false, false]);
        layouts.follow(barrier(0, READ, ImageLayout::GENERAL));
        assert_eq!((can_copy(&layouts), layouts.of(1, 0)[0]), ([true, true], ImageLayout::GENERAL));
    }
}
