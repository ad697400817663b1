//! Objects that outlive the program's call to destroy them, for as long as a copy of a call or a create info names them.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, Handle};

use crate::device::{DEVICES, Device};
use crate::{Allocator, Hook, guard, lock};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    PipelineLayout,
    DescriptorSetLayout,
    DescriptorUpdateTemplate,
    RenderPass,
    Pipeline,
}

type Destroy = unsafe extern "system" fn(vk::Device, u64, Allocator);
type Keepers = Mutex<BTreeMap<(Kind, u64), Weak<Keeper>>>;

#[derive(Default)]
pub struct Kept(Arc<Keepers>);

pub struct Keeper {
    key: (Kind, u64),
    all: Arc<Keepers>,
    destruction: Destruction,
}

/// The program's call to destroy an object, once it has come. It is put off until this is dropped.
#[derive(Default)]
pub struct Destruction(OnceLock<(Destroy, vk::Device, u64, Option<vk::AllocationCallbacks<'static>>)>);

impl Destruction {
    pub unsafe fn put_off(&self, device: &Device, name: &CStr, handle: u64, allocator: Allocator<'static>) {
        _ = self.0.set((device.hooked(name), device.below.handle(), handle, allocator.as_ref().copied()));
    }
}

impl Drop for Destruction {
    fn drop(&mut self) {
        if let Some((destroy, device, handle, allocator)) = self.0.get() {
            // SAFETY: the program has asked for this, and all holders are dropped before their device is destroyed.
            unsafe {
                destroy(*device, *handle, allocator.as_ref().map_or(std::ptr::null(), std::ptr::from_ref))
            };
        }
    }
}

impl Kept {
    pub fn keep(&self, kind: Kind, handle: u64) -> Arc<Keeper> {
        let mut all = lock(&self.0);
        let entry = all.entry((kind, handle)).or_default();
        entry.upgrade().unwrap_or_else(|| {
            let keeper = Arc::new(Keeper {
                key: (kind, handle),
                all: self.0.clone(),
                destruction: Destruction::default(),
            });
            *entry = Arc::downgrade(&keeper);
            keeper
        })
    }
}

impl Keeper {
    pub fn is_of(&self, kind: Kind, handle: u64) -> bool {
        self.key == (kind, handle)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let mut all = lock(&self.all);
        if all.get(&self.key).is_some_and(|keeper| keeper.strong_count() == 0) {
            all.remove(&self.key);
        }
    }
}

const DESTROYERS: [(&CStr, Kind); 6] = [
    (c"vkDestroyPipelineLayout", Kind::PipelineLayout),
    (c"vkDestroyDescriptorSetLayout", Kind::DescriptorSetLayout),
    (c"vkDestroyDescriptorUpdateTemplate", Kind::DescriptorUpdateTemplate),
    (c"vkDestroyDescriptorUpdateTemplateKHR", Kind::DescriptorUpdateTemplate),
    (c"vkDestroyRenderPass", Kind::RenderPass),
    (c"vkDestroyPipeline", Kind::Pipeline),
];

pub fn hook(name: &CStr) -> Option<Hook> {
    let hooks = [destroy::<0>, destroy::<1>, destroy::<2>, destroy::<3>, destroy::<4>, destroy::<5>];
    DESTROYERS.iter().position(|(own, _)| *own == name).map(|row| hooks[row] as Hook)
}

unsafe extern "system" fn destroy<const ROW: usize>(
    owner: vk::Device,
    handle: u64,
    allocator: Allocator<'static>,
) {
    guard((), || {
        let (device, (name, kind)) = (DEVICES.of(owner), DESTROYERS[ROW]);
        let keeper = device.kept.keep(kind, handle);
        keeper.destruction.put_off(&device, name, handle, allocator);
        // A copy that names it may need what is known of it too. A new object of its handle replaces that.
        let is_named = Arc::strong_count(&keeper) > 1;
        match kind {
            Kind::Pipeline => drop(device.pipelines.remove(Handle::from_raw(handle))),
            _ if is_named => {}
            Kind::PipelineLayout => drop(device.bindings.pipeline_layouts.remove(Handle::from_raw(handle))),
            Kind::DescriptorSetLayout => drop(device.bindings.set_layouts.remove(Handle::from_raw(handle))),
            Kind::DescriptorUpdateTemplate => drop(device.templates.remove(Handle::from_raw(handle))),
            Kind::RenderPass => drop(device.render_passes.remove(Handle::from_raw(handle))),
        }
    })
}
