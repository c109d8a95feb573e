//! The CPU's own counters of cycles and instructions, through perf_event_open(2).

use perf_event::events::{Event, Hardware};

/// Counts for the thread that opened it.
pub struct HardwareCounter(perf_event::Counter);

impl HardwareCounter {
    pub fn cycles() -> Option<Self> {
        Self::counting(Hardware::CPU_CYCLES)
    }

    pub fn instructions() -> Option<Self> {
        Self::counting(Hardware::INSTRUCTIONS)
    }

    /// User mode only, which needs no privilege under the usual `perf_event_paranoid`.
    fn counting(event: impl Into<Event>) -> Option<Self> {
        let mut counter = Self(perf_event::Builder::new().kind(event).build().ok()?);
        counter.0.enable().ok()?;
        // A hypervisor or an efficiency core may grant a counter that never moves.
        let before = counter.read()?;
        (0..10_000).for_each(|step| _ = std::hint::black_box(step));
        (counter.read()? > before).then_some(counter)
    }

    /// A count that shared its hardware with another event is an undercount, so it is no count.
    pub fn read(&mut self) -> Option<u64> {
        let reading = self.0.read_count_and_time().ok()?;
        (reading.time_running == reading.time_enabled).then_some(reading.count)
    }
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;

    /// Virtual machines have no hardware events, so a software one takes the same path.
    #[test]
    fn a_kernel_counter_is_refused_or_advances() {
        let Some(mut counter) = HardwareCounter::counting(Software::TASK_CLOCK) else {
            return assert!(HardwareCounter::cycles().is_none());
        };
        let before = counter.read().unwrap();
        assert!(counter.read().unwrap() > before);
    }
}
