//! A thread's affinity, timers and time in the run queue.

use std::io;
use std::num::NonZeroU64;
use std::time::Duration;

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity, set_current_timer_slack};

pub(crate) const USAGE: libc::c_int = libc::RUSAGE_THREAD;

/// Confines the thread to `cpus`. Threads and programs that it starts inherit them.
pub fn pin(cpus: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    cpus.iter().filter(|&&cpu| cpu < CpuSet::MAX_CPU).for_each(|&cpu| set.set(cpu));
    Ok(sched_setaffinity(None, &set)?)
}

pub fn current_cpu() -> Option<usize> {
    Some(sched_getcpu())
}

/// By default the kernel may wake a thread 50 µs late.
pub fn sharpen_timers() {
    _ = set_current_timer_slack(Some(NonZeroU64::MIN));
}

/// How long the thread has been ready to run without a CPU, since it began.
pub fn cpu_wait() -> Option<Duration> {
    let counts = super::read("/proc/thread-self/schedstat")?;
    counts.split_whitespace().nth(1)?.parse().ok().map(Duration::from_nanos)
}
