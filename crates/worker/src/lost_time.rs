//! Finds the calls during which the thread lost its CPU, by holding their times against its CPU clock.

use std::time::Duration;

use pqlab_platform::thread;

/// Reading the CPU clock is a system call, which after every short call would slow the next one.
/// A call that loses a time slice is longer than this, so it is always the last before a reading.
const BETWEEN_READINGS_NS: u64 = 100_000;
/// A loss counts if it is above both of these: the clocks' own error, and a share of the call.
const LEAST_LOSS_NS: u64 = 2_000;
const LEAST_LOSS_SHARE: f64 = 0.02;

/// Watches one batch of calls.
pub(crate) struct LostTime {
    /// The calls since the last reading begin at this index, and took this long.
    first_call: usize,
    timed_ns: u64,
    cpu: Duration,
    sleeps: u64,
}

impl LostTime {
    pub(crate) fn watch_from(first_call: usize) -> Self {
        let sleeps = thread::voluntary_switches();
        Self { first_call, timed_ns: 0, cpu: thread::cpu_time(), sleeps }
    }

    /// Follows each call, whose time is the last of `ns`. `lost_ns` has a place for it.
    #[inline]
    pub(crate) fn after_call(&mut self, ns: &[u64], lost_ns: &mut [u64]) {
        self.timed_ns += ns[ns.len() - 1];
        if self.timed_ns >= BETWEEN_READINGS_NS {
            self.settle(ns, lost_ns);
        }
    }

    /// Charges what was lost since the last reading to the longest call since then.
    pub(crate) fn settle(&mut self, ns: &[u64], lost_ns: &mut [u64]) {
        let cpu = thread::cpu_time();
        let used_ns = cpu.saturating_sub(self.cpu).as_nanos() as u64;
        let lost = self.timed_ns.saturating_sub(used_ns);
        if let Some(call) = (self.first_call..ns.len()).max_by_key(|&call| ns[call])
            && lost > LEAST_LOSS_NS
            && lost as f64 > LEAST_LOSS_SHARE * ns[call] as f64
            && !self.has_slept()
        {
            lost_ns[call] = lost.min(ns[call]);
        }
        (self.first_call, self.timed_ns, self.cpu) = (ns.len(), 0, cpu);
    }

    /// A call that waits, for a packet say, gives the CPU up. That time is its own.
    fn has_slept(&mut self) -> bool {
        let before = std::mem::replace(&mut self.sleeps, thread::voluntary_switches());
        self.sleeps != before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: u64 = 1_000_000_000;

    #[test]
    fn time_that_the_cpu_clock_did_not_see_goes_to_the_longest_call() {
        let mut lost_ns = [0; 3];
        let mut watch = LostTime::watch_from(0);
        let ns = [5_000, 5_000, 1_000 * SECOND];
        (1..=3).for_each(|calls| watch.after_call(&ns[..calls], &mut lost_ns[..calls]));
        assert!(lost_ns[..2] == [0, 0] && lost_ns[2] > 999 * SECOND, "{lost_ns:?}");
    }

    #[test]
    fn a_call_that_sleeps_has_lost_nothing() {
        let mut lost_ns = [0];
        let mut watch = LostTime::watch_from(0);
        std::thread::sleep(Duration::from_millis(20));
        watch.after_call(&[SECOND], &mut lost_ns);
        assert_eq!(lost_ns, [0]);
    }
}
