//! How much of the machine other work takes.

use crate::os;

/// What else the machine is doing. `None` where the system does not tell.
#[derive(Debug, Clone, Copy, Default)]
pub struct Activity {
    /// The share of all CPUs' time that went on any work.
    pub busy: Option<f64>,
    /// The share that a hypervisor kept for other guests.
    pub stolen: Option<f64>,
}

/// Watches the machine while `work` runs.
pub fn activity_during<T>(work: impl FnOnce() -> T) -> (T, Activity) {
    let before = os::cpu_ticks();
    let output = work();
    let shares = before
        .zip(os::cpu_ticks())
        .filter(|(before, after)| after.total > before.total)
        .map(|(before, after)| {
            let share = |ticks: fn(&Ticks) -> u64| {
                ticks(&after).saturating_sub(ticks(&before)) as f64
                    / (after.total - before.total) as f64
            };
            (share(|ticks| ticks.busy), share(|ticks| ticks.stolen))
        });
    let (busy, stolen) = shares.unzip();
    (output, Activity { busy, stolen })
}

pub(crate) struct Ticks {
    pub(crate) total: u64,
    pub(crate) busy: u64,
    pub(crate) stolen: u64,
}
