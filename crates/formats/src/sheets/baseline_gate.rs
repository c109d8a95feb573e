//! What the gate on a run's baseline found, in sentences.

use pqlab_analysis::baseline_gate::BaselineGate;

use pqlab_analysis::rows::Row;

use crate::human;

pub fn summary(gate: &BaselineGate<'_>, baseline: &str) -> Vec<String> {
    let mut lines: Vec<String> = gate.broken.iter().map(|row| broken(row)).collect();
    lines.extend(gate.slower.iter().filter_map(|row| slower(row, baseline)));
    if gate.rule.strict {
        lines.extend(gate.unclear.iter().filter_map(|row| unclear(row, baseline)));
        lines.extend(
            gate.unjudged.iter().map(|row| format!("{}: no interval against {baseline}", row.case)),
        );
    }
    lines.push(verdict(gate));
    if !gate.rule.strict && !gate.unclear.is_empty() {
        lines.push(format!(
            "Unclear, with the limit inside the interval: {}. --strict fails those, and --precision narrows them.",
            gate.unclear.len()
        ));
    }
    if !gate.rule.strict && !gate.unjudged.is_empty() {
        lines.push(format!(
            "Not judged, for want of an interval against {baseline}: {}.",
            gate.unjudged.len()
        ));
    }
    lines
}

fn verdict(gate: &BaselineGate<'_>) -> String {
    let (cases, limit) = (gate.judged(), human::exact_percent(gate.rule.limit));
    match (gate.failures(), gate.rule.strict) {
        (0, true) => {
            format!("Gate passed: {cases} of {cases} cases are shown to be at most {limit} slower.")
        }
        (0, false) => format!(
            "Gate passed: 0 of {cases} cases are shown to be over {limit} slower. At this noise the \
             noisiest fails from {}.",
            human::change(gate.noisiest_fails_at)
        ),
        (failed, true) => format!(
            "Gate failed: {failed} of {} cases do not work or may be over {limit} slower.",
            cases + gate.unjudged.len()
        ),
        (failed, false) => format!(
            "Gate failed: {failed} of {cases} cases do not work or are over {limit} slower."
        ),
    }
}

fn broken(row: &Row) -> String {
    format!("{} is {}: {}", row.case, row.status, row.reason.as_deref().unwrap_or_default())
}

fn slower(row: &Row, baseline: &str) -> Option<String> {
    let change = human::change(row.against_baseline.as_ref()?.ratio.ratio?);
    Some(format!("{}: {change} against {baseline}", row.case))
}

fn unclear(row: &Row, baseline: &str) -> Option<String> {
    let [low, high] = row.against_baseline.as_ref()?.ratio.ratio_ci95?.map(human::change);
    Some(format!("{}: unclear, {low} to {high} against {baseline}", row.case))
}
