//! Makes and destroys instances and devices one at a time.
//!
//! Vulkan allows that on several threads at once, but NVIDIA's Linux driver then crashes.

use std::sync::{Mutex, PoisonError};

static TURN: Mutex<()> = Mutex::new(());

/// `change` must not come here again, as the drop of an instance or a context does.
pub fn one_at_a_time<T>(change: impl FnOnce() -> T) -> T {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    change()
}
