//! Takes one slice, without the time for which the worker had lost the CPU.
//!
//! Only outside evidence marks a call. A long call with none is the algorithm's own tail.

use pqlab_model::protocol::{CycleSource, Evidence, Samples};
use pqlab_model::run::{CaseStart, Slice};

use crate::worker::{Stop, Worker};

/// The share of its wall time that a runner's slice may lose and still count as quiet.
const TOLERATED_LOSS: f64 = 0.02;
const MOST_REPEATS: u32 = 2;
/// Longer calls are interrupted so often that leaving those out would favour the signatures with
/// the fewest retries, or leave none. They count with their CPU time.
const LONGEST_REPLACED_CALL_NS: u64 = 500_000;

/// The slice has `calls` samples. Its case and round are the caller's to set.
pub(crate) fn take(worker: &mut Worker, calls: u64, start: &CaseStart) -> Result<Slice, Stop> {
    let mut slice = attempt(worker, calls, start)?;
    if slice.interrupted > 0 && start.plan.estimate_ns <= LONGEST_REPLACED_CALL_NS {
        let replacement = attempt(worker, slice.interrupted, start)?;
        remove_interrupted(&mut slice.samples);
        append(&mut slice, replacement);
    }
    subtract_lost_time(&mut slice.samples, start.prepared.cycle_source);
    Ok(slice)
}

/// Times `calls` calls after the lead-in, and again if a loss cannot be charged to a call.
fn attempt(worker: &mut Worker, calls: u64, start: &CaseStart) -> Result<Slice, Stop> {
    let (plan, mut repeats) = (start.plan, 0);
    loop {
        let mut samples = worker.run(plan.lead_in.saturating_add(calls), plan.estimate_ns)?;
        let lost_ns = lost_in_each_call(&samples).filter(|_| !has_compiled(&samples.evidence));
        if lost_ns.is_none() && repeats < MOST_REPEATS {
            repeats += 1;
            continue;
        }
        let disturbed = lost_ns.is_none();
        samples.lost_ns = lost_ns.unwrap_or_else(|| vec![0; samples.ns.len()]);
        for series in samples.series_mut() {
            series.drain(..series.len().min(plan.lead_in as usize));
        }
        let interrupted = samples.lost_ns.iter().filter(|&&ns| ns > 0).count() as u64;
        return Ok(Slice { repeats, disturbed, interrupted, samples, ..Slice::default() });
    }
}

fn has_compiled(evidence: &Evidence) -> bool {
    let times = evidence.compile_ns.zip(evidence.wall_ns);
    times.is_some_and(|(compile, wall)| compile as f64 > TOLERATED_LOSS * wall as f64)
}

/// `None` if the slice lost time, and it is not known where.
fn lost_in_each_call(samples: &Samples) -> Option<Vec<u64>> {
    let Samples { ns, lost_ns, evidence, .. } = samples;
    if lost_ns.len() == ns.len() {
        return Some(lost_ns.clone());
    }
    match evidence.lost_share() {
        Some(share) if share > TOLERATED_LOSS => {
            charge_to_one_call(ns, evidence.wall_ns? - evidence.cpu_ns?)
        }
        // A switch that cost next to nothing does no harm, so switches decide only without CPU time.
        None if evidence.involuntary_switches > Some(0) => None,
        _ => Some(vec![0; ns.len()]),
    }
}

/// A runner tells only what its whole slice lost. That is its longest call's loss if it is most of
/// that call, and leaves it a usual length.
fn charge_to_one_call(ns: &[u64], loss_ns: u64) -> Option<Vec<u64>> {
    let longest = (0..ns.len()).max_by_key(|&call| ns[call])?;
    let median_ns = *ns.to_vec().select_nth_unstable((ns.len() - 1) / 2).1;
    let rest_ns = ns[longest].checked_sub(loss_ns)?;
    (loss_ns > rest_ns && rest_ns >= median_ns / 2).then(|| {
        let mut lost_ns = vec![0; ns.len()];
        lost_ns[longest] = loss_ns;
        lost_ns
    })
}

fn remove_interrupted(samples: &mut Samples) {
    let lost_ns = samples.lost_ns.clone();
    for series in samples.series_mut() {
        let mut losses = lost_ns.iter();
        series.retain(|_| losses.next() == Some(&0));
    }
}

fn append(slice: &mut Slice, mut more: Slice) {
    slice.repeats += more.repeats;
    slice.disturbed |= more.disturbed;
    slice.interrupted += more.interrupted;
    let calls = slice.samples.ns.len() + more.samples.ns.len();
    for (series, more) in slice.samples.series_mut().into_iter().zip(more.samples.series_mut()) {
        series.append(more);
        // A series has every call or none.
        if series.len() != calls {
            series.clear();
        }
    }
}

fn subtract_lost_time(samples: &mut Samples, cycle_source: Option<CycleSource>) {
    let losses = std::mem::take(&mut samples.lost_ns).into_iter().enumerate();
    for (call, lost_ns) in losses.filter(|&(_, lost_ns)| lost_ns > 0) {
        let whole_ns = samples.ns[call].max(1);
        samples.ns[call] = whole_ns.saturating_sub(lost_ns).max(1);
        if let Some(ns) = samples.last_byte_ns.get_mut(call) {
            *ns = ns.saturating_sub(lost_ns);
        }
        // The hardware counter stops with the thread, and the time-stamp counter does not.
        if let (Some(CycleSource::Tsc), Some(ticks)) = (cycle_source, samples.cycles.get_mut(call))
        {
            *ticks = (*ticks as f64 * samples.ns[call] as f64 / whole_ns as f64) as u64;
        }
    }
}
