//! The calling thread: where it runs, and what the scheduler has done to it.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

pub use crate::os::thread::{cpu_wait, current_cpu, pin, sharpen_timers};

/// The kernel leaves out time that a hypervisor says it took.
pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// How often the scheduler has taken the CPU from the thread.
pub fn involuntary_switches() -> u64 {
    usage().ru_nivcsw as u64
}

/// How often the thread has given up the CPU to wait.
pub fn voluntary_switches() -> u64 {
    usage().ru_nvcsw as u64
}

/// Of the whole process, where the system does not count for each thread.
fn usage() -> libc::rusage {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the pointer is to a whole `rusage`, for which all zeros is valid if the call fails.
    unsafe {
        libc::getrusage(crate::os::thread::USAGE, usage.as_mut_ptr());
        usage.assume_init()
    }
}
