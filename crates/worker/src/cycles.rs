//! The best cycle counter that the machine grants, in 64 bits.

use pqlab_model::protocol::CycleSource;
use pqlab_platform::HardwareCounter;

/// Counts for the thread that opened it.
pub(crate) enum CycleCounter {
    Pmu(HardwareCounter),
    #[cfg(target_arch = "x86_64")]
    Tsc,
}

impl CycleCounter {
    pub(crate) fn open() -> Option<Self> {
        if let Some(counter) = HardwareCounter::cycles() {
            return Some(Self::Pmu(counter));
        }
        #[cfg(target_arch = "x86_64")]
        return Some(Self::Tsc);
        // Arm's generic timer ticks at a rate that has nothing to do with the core's.
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    pub(crate) fn source(&self) -> CycleSource {
        match *self {
            Self::Pmu(_) => CycleSource::Pmu,
            #[cfg(target_arch = "x86_64")]
            Self::Tsc => CycleSource::Tsc,
        }
    }

    /// `None` if the kernel has taken the counter away.
    #[inline]
    pub(crate) fn read(&mut self) -> Option<u64> {
        match *self {
            Self::Pmu(ref mut counter) => counter.read(),
            #[cfg(target_arch = "x86_64")]
            Self::Tsc => Some(time_stamp()),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn time_stamp() -> u64 {
    use std::arch::x86_64::{_mm_lfence, _rdtsc};
    // SAFETY: every x86-64 CPU has both instructions. The fence makes earlier work finish first.
    unsafe {
        _mm_lfence();
        _rdtsc()
    }
}
