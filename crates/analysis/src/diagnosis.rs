//! Judges whether a machine gives numbers worth trusting, and whether the planted truths were seen.

use pqlab_model::case::Status;
use pqlab_model::protocol::CycleSource;
use pqlab_model::setting::{Build, Machine};
use pqlab_model::word_enum;
use serde::Serialize;

use crate::ratio::{Ratio, Verdict};
use crate::rows::Row;
use crate::warning::Warning;

/// One percent of a call of 10 µs, about the shortest that pqlab times.
const MOST_CLOCK_NS: u64 = 100;
const MOST_BUSY_SHARE: f64 = 0.1;
const MOST_STOLEN_SHARE: f64 = 0.01;
/// How far a slowdown that was found may be from the planted one, if its interval misses that.
const SLOWDOWN_TOLERANCE: f64 = 0.02;
const MEMORY_TOLERANCE: f64 = 0.02;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Grade,
    pub finding: String,
    /// What to change, unless all is well.
    pub advice: Option<&'static str>,
}

word_enum! {
    Grade, "status" {
        Ok = "ok",
        /// The system does not tell.
        Unknown = "unknown",
        /// Figures are noisier or fewer than they could be.
        Warning = "warning",
        /// A planted truth was not seen.
        Failed = "failed",
    }
}

/// What was observed of the machine, beside its setting.
#[derive(Debug, Clone, Copy, Default)]
pub struct Observed {
    pub clock_resolution_ns: Option<u64>,
    pub clock_cost_ns: u64,
    pub cycle_source: Option<CycleSource>,
    pub busy_share: Option<f64>,
    pub stolen_share: Option<f64>,
}

pub fn of_machine(machine: &Machine, build: &Build, observed: &Observed) -> Vec<Finding> {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let clock_advice = "on Linux, choose the tsc clock source: /sys/devices/system/clocksource";
    let cycles = match observed.cycle_source {
        Some(CycleSource::Pmu) => (true, "hardware counter".into()),
        Some(CycleSource::Tsc) => (false, "time-stamp ticks, which are not core cycles".into()),
        None => (false, "none".into()),
    };
    let conditions = [
        (
            "clock resolution",
            observed
                .clock_resolution_ns
                .map(|ns| (ns <= MOST_CLOCK_NS, format!("{ns} ns or finer"))),
            clock_advice,
        ),
        (
            "clock cost",
            Some((
                observed.clock_cost_ns <= MOST_CLOCK_NS,
                format!("{} ns in every sample", observed.clock_cost_ns),
            )),
            clock_advice,
        ),
        (
            "cycle source",
            Some(cycles),
            "for core cycles, run on Linux with hardware counters and kernel.perf_event_paranoid at 2 or less",
        ),
        (
            "governor",
            machine.governor.clone().map(|name| (name == "performance", name)),
            "cpupower frequency-set -g performance",
        ),
        (
            "turbo",
            machine.turbo.map(|on| (!on, if on { "on" } else { "off" }.into())),
            "switch turbo off in the firmware, or under /sys/devices/system/cpu (intel_pstate/no_turbo or cpufreq/boost)",
        ),
        (
            "load",
            observed.busy_share.map(|share| {
                (share <= MOST_BUSY_SHARE, format!("{} of the CPUs busy", percent(share)))
            }),
            "stop other work while measuring",
        ),
        (
            "steal time",
            observed.stolen_share.map(|share| (share <= MOST_STOLEN_SHARE, percent(share))),
            "other guests take this machine's CPUs: use a dedicated instance",
        ),
        (
            "virtualisation",
            machine.virtualisation.clone().map(|kind| (!kind.contains("virtual machine"), kind)),
            "neighbours can slow a guest unseen: quote ratios from one run, or use bare metal",
        ),
        (
            "build",
            Some((build.is_optimised(), format!("opt-level {}", build.opt_level))),
            "build with `make build`, or with --release",
        ),
    ];
    let judge = |(check, seen, advice): (_, Option<(bool, String)>, _)| match seen {
        Some((good, finding)) => graded(check, good, Grade::Warning, finding, advice),
        None => Finding {
            check,
            status: Grade::Unknown,
            finding: "the system does not tell".into(),
            advice: None,
        },
    };
    conditions.map(judge).into()
}

const IF_NOISY: &str =
    "the machine is too noisy for small differences: heed the warnings above, or raise --time";
const IF_BROKEN: &str = "do not trust this build on this machine, and please report it";

/// `row` is an implementation with itself as the baseline.
pub fn of_twin(row: &Row) -> Finding {
    let ratio = ratio_of(row);
    let alike = matches!(ratio.verdict, Some(Verdict::Same | Verdict::Unclear));
    graded("the same code twice", alike, Grade::Failed, describe(row, &ratio), IF_NOISY)
}

/// `row` takes `truth` times as long as its baseline.
pub fn of_slowdown(row: &Row, truth: f64) -> Finding {
    let ratio = ratio_of(row);
    let close = ratio.ratio.is_some_and(|found| (found - truth).abs() <= SLOWDOWN_TOLERANCE);
    let covered = ratio.ratio_ci95.is_some_and(|[low, high]| (low..=high).contains(&truth));
    let seen = ratio.verdict == Some(Verdict::Slower) && (close || covered);
    let finding = format!("planted {truth:.3}×, found {}", describe(row, &ratio));
    graded("a known slowdown", seen, Grade::Failed, finding, IF_NOISY)
}

/// `row` gives a wrong output now and then.
pub fn of_wrong_output(row: &Row) -> Finding {
    let finding = row.reason.clone().unwrap_or_else(|| "it went unnoticed".into());
    graded(
        "one wrong output in 1,000",
        row.status == Status::WrongAnswer,
        Grade::Failed,
        finding,
        IF_BROKEN,
    )
}

/// `row` uses this much stack and heap.
pub fn of_memory(row: &Row, stack_bytes: usize, heap_bytes: usize) -> [Finding; 2] {
    let probed = row.details.primitive().map(|it| it.probed.clone()).unwrap_or_default();
    let judge =
        |check, planted: usize, found: Option<u64>| match (found, probed.not_measured.first()) {
            (Some(found), _) => {
                let close = (found as f64 / planted as f64 - 1.0).abs() <= MEMORY_TOLERANCE;
                graded(
                    check,
                    close,
                    Grade::Failed,
                    format!("planted {planted} bytes, found {found}"),
                    IF_BROKEN,
                )
            }
            (None, Some(why)) => {
                Finding { check, status: Grade::Unknown, finding: why.clone(), advice: None }
            }
            (None, None) => graded(
                check,
                false,
                Grade::Failed,
                row.reason.clone().unwrap_or_default(),
                IF_BROKEN,
            ),
        };
    [
        judge("known stack use", stack_bytes, probed.stack_bytes),
        judge("known heap use", heap_bytes, probed.heap_peak_bytes),
    ]
}

fn ratio_of(row: &Row) -> Ratio {
    row.against_baseline.as_ref().map(|against| against.ratio.clone()).unwrap_or_default()
}

fn describe(row: &Row, ratio: &Ratio) -> String {
    let busy = if row.warnings.iter().any(|it| matches!(it, Warning::Busy | Warning::SlowCore)) {
        ", on a busy machine"
    } else {
        ""
    };
    match ratio {
        Ratio { ratio: Some(ratio), ratio_ci95: Some([low, high]), verdict: Some(verdict) } => {
            format!("{ratio:.3}× ({low:.3}-{high:.3}): {verdict}{busy}")
        }
        _ => row.reason.clone().unwrap_or_else(|| "no ratio".into()),
    }
}

fn graded(
    check: &'static str,
    good: bool,
    otherwise: Grade,
    finding: String,
    advice: &'static str,
) -> Finding {
    Finding {
        check,
        status: if good { Grade::Ok } else { otherwise },
        finding,
        advice: (!good).then_some(advice),
    }
}
