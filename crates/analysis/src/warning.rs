//! What a reader must know before quoting a row, each with the next step.

use std::fmt;

use pqlab_model::run::CaseResult;
use serde::{Serialize, Serializer};

use crate::figures::{Figures, valid_launches};
use crate::statistics::{LEAST_CALLS_FOR_P99, LEAST_LAUNCHES, mean};

/// Above this share of repeated slices, even those that were kept ran between other work.
const MOST_REPEATED_SHARE: f64 = 0.25;
/// The share of a case's time that disturbed slices may have lost without a warning.
const MOST_LOST_SHARE: f64 = 0.01;

/// Turbo alone moves the reference loop by some percent.
const MOST_CORE_SLOWDOWN: f64 = 1.1;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Warning {
    /// From the algorithm's standing.
    Caveat(&'static str),
    Unoptimised,
    Busy,
    SlowCore,
    FewLaunches,
    FewCalls,
    Resumed,
    /// From the reader of another tool's output.
    Imported(String),
    LateRelay,
    Overrun,
    Failures,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Caveat(caveat) => f.write_str(caveat),
            Self::Imported(text) => f.write_str(text),
            Self::Unoptimised => f.write_str("unoptimised build: these times mean nothing; build with --release"),
            Self::Busy => f.write_str(
                "the machine stayed busy, so the times may be too high; stop other work or choose another --cpu",
            ),
            Self::SlowCore => f.write_str(
                "the core itself was slower than at its best in this run (a neighbour, heat or power saving), so the times are too high; compare only implementations of the same work, or run again",
            ),
            Self::FewLaunches => {
                write!(f, "under {LEAST_LAUNCHES} launches: no interval; raise --iterations or --launches")
            }
            Self::FewCalls => write!(
                f,
                "under {LEAST_CALLS_FOR_P99} calls: no p99, and any interval is rough; raise --time or --iterations"
            ),
            Self::Resumed => f.write_str("the run was stopped and resumed between this case's launches"),
            Self::LateRelay => f.write_str(
                "the relay delivered packets late, so the link was slower than its setting; stop other work, or lower the rate",
            ),
            Self::Overrun => f.write_str(
                "the relay could not read every packet, so the link lost more than its setting; stop other work, or set a rate",
            ),
            Self::Failures => f.write_str(
                "some handshakes never finished; they count with the time at which they were given up, so the mean and the tail are lower bounds",
            ),
        }
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The warnings that come from how a case was measured.
pub fn about_measurement(
    result: &CaseResult,
    figures: &Figures,
    core_slowdown: Option<f64>,
) -> Vec<Warning> {
    let measured = figures.n.is_some();
    let conditions = [
        (result.start.as_ref().is_some_and(|start| !start.optimised), Warning::Unoptimised),
        (stayed_busy(result), Warning::Busy),
        (core_slowdown.is_some_and(|slowdown| slowdown > MOST_CORE_SLOWDOWN), Warning::SlowCore),
        (measured && figures.ci95_ns.is_none(), Warning::FewLaunches),
        (measured && figures.p99_ns.is_none(), Warning::FewCalls),
        (measured && result.resumed, Warning::Resumed),
    ];
    conditions.into_iter().filter_map(|(holds, warning)| holds.then_some(warning)).collect()
}

/// The reference loop's mean time beside the case's calls, over its best time in the run.
pub fn core_slowdown(result: &CaseResult, best_reference_ns: Option<u64>) -> Option<f64> {
    let references = valid_launches(result)
        .iter()
        .flatten()
        .filter_map(|slice| slice.samples.evidence.reference_ns)
        .filter(|&ns| ns > 0);
    Some(mean(references.map(|ns| ns as f64))? / best_reference_ns? as f64)
}

fn stayed_busy(result: &CaseResult) -> bool {
    let slices = valid_launches(result).iter().flatten();
    let repeated = slices.clone().filter(|slice| slice.repeats > 0).count() as f64;
    // Two repeats among a handful of slices are chance.
    repeated > (slices.count() as f64 * MOST_REPEATED_SHARE).max(2.0)
        || lost_share(result) > MOST_LOST_SHARE
}

/// The share of a case's time for which its kept slices did not have the CPU.
pub fn lost_share(result: &CaseResult) -> f64 {
    let (mut total_ns, mut lost_ns) = (0.0, 0.0);
    for slice in valid_launches(result).iter().flatten() {
        let ns: f64 = slice.samples.ns.iter().map(|&ns| ns as f64).sum();
        total_ns += ns;
        if slice.disturbed {
            // Where only switches are known, the whole slice is in doubt.
            lost_ns += ns * slice.samples.evidence.lost_share().unwrap_or(1.0);
        }
    }
    if total_ns > 0.0 { lost_ns / total_ns } else { 0.0 }
}
