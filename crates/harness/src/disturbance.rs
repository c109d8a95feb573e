//! Takes one slice, and repeats it if outside evidence says that it was disturbed. Its times never decide.

use std::time::Duration;

use pqlab_model::protocol::Evidence;
use pqlab_model::run::{CasePlan, Run, Slice};
use pqlab_model::suite::Budget;

use crate::worker::{Stop, Worker};

/// The share of its wall time that a slice may lose and still count as quiet.
const TOLERATED_LOSS: f64 = 0.02;
const MOST_REPEATS: u32 = 2;
/// Turbo moves the reference loop by less than this, and a neighbour on the core by more.
const TOLERATED_SLOWDOWN: f64 = 1.2;
/// A core is slow for seconds on end, so waiting for it is bounded for the run and not for each slice:
/// by this share of the time that slices have taken, and twice one case's time to begin with.
const PATIENCE: f64 = 0.25;

/// What one run has seen of the machine.
pub(crate) struct DisturbanceWatch {
    best_reference_ns: u64,
    patience: Duration,
    /// Waiting for some competitors and not for others would skew their ratios.
    whole_group_reports: bool,
}

impl DisturbanceWatch {
    pub(crate) fn new(run: &Run) -> Self {
        let patience = match run.header.budget {
            Budget::TimeNs(ns) => Duration::from_nanos(ns) * 2,
            Budget::Iterations(_) => Duration::from_millis(200),
        };
        Self {
            best_reference_ns: run.best_reference_ns().unwrap_or(u64::MAX),
            patience,
            whole_group_reports: true,
        }
    }

    pub(crate) fn begin_group(&mut self) {
        self.whole_group_reports = true;
    }

    pub(crate) fn take_slice(
        &mut self,
        worker: &mut Worker,
        case: usize,
        calls: u64,
        plan: &CasePlan,
    ) -> Result<Slice, Stop> {
        let (mut repeats, mut waits) = (0, 0);
        loop {
            let mut samples = worker.run(plan.lead_in.saturating_add(calls), plan.estimate_ns)?;
            let (disturbed, slowed) =
                (is_disturbed(&samples.evidence), self.is_slowed(&samples.evidence));
            if disturbed && repeats < MOST_REPEATS {
                repeats += 1;
            } else if let Some(left) =
                self.patience.checked_sub(worker.last_wait).filter(|_| slowed)
            {
                (self.patience, waits) = (left, waits + 1);
            } else {
                self.patience += worker.last_wait.mul_f64(PATIENCE);
                for series in samples.series_mut() {
                    series.drain(..series.len().min(plan.lead_in as usize));
                }
                return Ok(Slice { case, repeats, disturbed, waits, samples });
            }
        }
    }

    fn is_slowed(&mut self, evidence: &Evidence) -> bool {
        self.whole_group_reports &= evidence.reference_ns.is_some();
        evidence.reference_ns.filter(|&ns| ns > 0).is_some_and(|ns| {
            self.best_reference_ns = self.best_reference_ns.min(ns);
            self.whole_group_reports
                && ns as f64 > self.best_reference_ns as f64 * TOLERATED_SLOWDOWN
        })
    }
}

/// A switch that cost next to nothing does no harm, so switches decide only without CPU time.
fn is_disturbed(evidence: &Evidence) -> bool {
    let compiled = evidence.compile_ns.zip(evidence.wall_ns);
    if compiled.is_some_and(|(compile, wall)| compile as f64 > TOLERATED_LOSS * wall as f64) {
        return true;
    }
    match evidence.lost_share() {
        Some(lost) => lost > TOLERATED_LOSS,
        None => evidence.involuntary_switches.is_some_and(|switches| switches > 0),
    }
}
