//! The loader's interface: the link to the next layer, and the way from a handle to its owner.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, PoisonError, RwLock};

use ash::vk::{self, Handle};

use crate::chain;

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`.
#[repr(C)]
pub struct LayerInfo {
    s_type: vk::StructureType,
    p_next: *const c_void,
    function: u32,
    link: *mut Link,
}

/// The start of `VkLayerInstanceLink`, and the whole of `VkLayerDeviceLink`.
#[repr(C)]
pub struct Link {
    next: *mut Link,
    pub instance_proc: vk::PFN_vkGetInstanceProcAddr,
    /// Only in a device's link.
    pub device_proc: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// Takes this layer's link, and leaves the next for the layer below. The loader's structures are writable.
pub unsafe fn take_link<'a>(first: *const c_void, ty: vk::StructureType) -> Option<&'a Link> {
    const LINK_INFO: u32 = 0;
    let infos = chain::links(first).filter(|&link| (*link).s_type == ty).map(<*mut _>::cast::<LayerInfo>);
    let info = { infos }.find(|&info| (*info).function == LINK_INFO)?;
    let link = (*info).link.as_ref()?;
    (*info).link = link.next;
    Some(link)
}

/// Instances or devices. A handle points at its owner's dispatch table, so a physical device finds its
/// instance, and a queue or a command buffer its device.
pub struct Owners<T>(RwLock<BTreeMap<usize, Arc<T>>>);

impl<T> Owners<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub unsafe fn insert(&self, handle: impl Handle, owner: T) {
        let mut owners = self.0.write().unwrap_or_else(PoisonError::into_inner);
        owners.extend(key(handle).map(|key| (key, Arc::new(owner))));
    }

    pub unsafe fn get(&self, handle: impl Handle) -> Option<Arc<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key(handle)?).cloned()
    }

    /// For a hook, which is only ever handed out for an owner that is here.
    pub unsafe fn of(&self, handle: impl Handle) -> Arc<T> {
        self.get(handle).expect("the handle was made through this layer")
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    pub unsafe fn remove(&self, handle: impl Handle) -> Option<Arc<T>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&key(handle)?)
    }
}

unsafe fn key(dispatchable: impl Handle) -> Option<usize> {
    (dispatchable.as_raw() as *const usize).as_ref().copied()
}
