//! What a call takes from the C allocator.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use crate::linux::heap::{keep_freed_memory, watch};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Use {
    pub peak_bytes: u64,
    pub allocated_bytes: u64,
    pub allocations: u64,
}

/// Only glibc offers its allocator under second names, for a counting one to pass requests to.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn watch(call: &mut dyn FnMut()) -> Option<Use> {
    call();
    None
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_freed_memory() {}
