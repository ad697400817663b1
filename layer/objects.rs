//! What the layer knows of a program's objects of one type, by handle.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::lock;

pub struct Objects<H, T>(Mutex<BTreeMap<H, Arc<T>>>);

impl<H, T> Default for Objects<H, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// An object is dropped only once the map is unlocked, since its drop may call the driver.
impl<H: Ord + Copy, T> Objects<H, T> {
    pub fn insert(&self, handle: H, object: impl Into<Arc<T>>) {
        let replaced = lock(&self.0).insert(handle, object.into());
        drop(replaced);
    }

    pub fn get_or_insert(&self, handle: H, object: T) -> Arc<T> {
        lock(&self.0).entry(handle).or_insert_with(|| Arc::new(object)).clone()
    }

    pub fn get(&self, handle: H) -> Option<Arc<T>> {
        lock(&self.0).get(&handle).cloned()
    }

    pub fn remove(&self, handle: H) -> Option<Arc<T>> {
        lock(&self.0).remove(&handle)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        lock(&self.0).values().cloned().collect()
    }

    pub fn take_all(&self) -> Vec<Arc<T>> {
        std::mem::take(&mut *lock(&self.0)).into_values().collect()
    }
}
