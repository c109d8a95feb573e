//! The untimed passes. Each has a worker of its own, so that no probe can move a timing.

use pqlab_model::case::{Case, Fault, Status};
use pqlab_model::probe::{Probe, Probed};

use crate::pilot::Pilot;
use crate::plan;
use crate::worker::{Stop, Worker};

/// What a pass may spend on its inputs, and again on its calls.
const PASS_NS: u64 = 200_000_000;
const LEAST_CALLS: u64 = 3;

pub(crate) fn pass(
    worker: &mut Worker,
    case: &Case,
    seed: u64,
    pilot: &Pilot,
    probe: Probe,
) -> Result<Probed, Stop> {
    let inputs = plan::inputs_within(PASS_NS, pilot.input_ns);
    worker.prepare(case, seed, inputs)?;
    // Libraries build tables on the first use of a key, and that is not the operation's cost.
    if probe != Probe::Sizes {
        worker.run(inputs.into(), pilot.call_ns)?;
    }
    let most_calls = match probe {
        Probe::Memory | Probe::Sizes | Probe::Instructions => 32,
        // Signing's count varies with its retries, and the mean settles slowly.
        Probe::HashShare => 2_000,
    };
    let calls = (PASS_NS / pilot.checked_call_ns).clamp(LEAST_CALLS, most_calls);
    match worker.probe(probe, calls, pilot.checked_call_ns) {
        Err(Stop::Fault(Fault { status: Status::Unsupported, reason })) => {
            Ok(missing(probe, &reason))
        }
        outcome => outcome,
    }
}

pub(crate) fn missing(probe: Probe, reason: &str) -> Probed {
    Probed::missing(match probe {
        Probe::Memory => format!("no stack or peak heap: {reason}"),
        Probe::Sizes => format!("no encoded sizes: {reason}"),
        Probe::Instructions => format!("no count of instructions: {reason}"),
        Probe::HashShare => format!("no hash share: {reason}"),
    })
}
