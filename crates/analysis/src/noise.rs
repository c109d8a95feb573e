//! How noisy the machine was during a run. It is said once, as the ratios allow for it.

use pqlab_model::run::{CaseResult, Run};

use crate::statistics::{mean, total};
use crate::warning::{MOST_CORE_SLOWDOWN, core_slowdown};

/// A quiet machine's own housekeeping takes less of the workers' time than this.
const MOST_LOST_SHARE: f64 = 0.02;

/// What was notable, of the two kinds of noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Noise {
    /// The core's mean time for a fixed loop over its best.
    pub core_slowdown: Option<f64>,
    /// The share of the workers' time for which others had their CPU.
    pub lost_share: Option<f64>,
    pub interrupted_calls: u64,
}

impl Noise {
    /// `None` for a quiet run.
    pub fn of(run: &Run) -> Option<Self> {
        let best_reference_ns = run.best_reference_ns();
        let slowdowns = run.results.iter().filter_map(|it| core_slowdown(it, best_reference_ns));
        let slices = || run.results.iter().flat_map(CaseResult::slices);
        let (mut wall_ns, mut lost_ns) = (0.0, 0.0);
        // A call that sleeps also uses less CPU time than wall time, but is never interrupted for it.
        for slice in slices() {
            let evidence = slice.samples.evidence;
            let ns = evidence.wall_ns.unwrap_or(0) as f64;
            let was_disturbed =
                slice.disturbed || slice.interrupted > 0 || evidence.involuntary_switches > Some(0);
            wall_ns += ns;
            lost_ns += ns * evidence.lost_share().filter(|_| was_disturbed).unwrap_or(0.0);
        }
        let noise = Self {
            core_slowdown: mean(slowdowns).filter(|&slowdown| slowdown > MOST_CORE_SLOWDOWN),
            lost_share: Some(lost_ns / wall_ns).filter(|&share| share > MOST_LOST_SHARE),
            interrupted_calls: total(slices().map(|slice| slice.interrupted)),
        };
        noise.core_slowdown.or(noise.lost_share).map(|_| noise)
    }
}
