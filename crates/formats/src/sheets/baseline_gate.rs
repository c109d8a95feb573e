//! What the gate on a run's baseline found, in sentences.

use pqlab_analysis::baseline_gate::BaselineGate;

use crate::human;

pub fn summary(gate: &BaselineGate<'_>, baseline: &str) -> Vec<String> {
    let broken = gate.broken.iter().map(|row| {
        format!("{} is {}: {}", row.case, row.status, row.reason.as_deref().unwrap_or_default())
    });
    let slower = (gate.slower.iter())
        .map(|(row, ratio)| format!("{}: {} against {baseline}", row.case, human::change(*ratio)));
    let mut lines: Vec<String> = broken.chain(slower).collect();
    let (failed, limit) = (lines.len(), human::percent(gate.limit));
    let cases = failed + gate.passed;
    lines.push(match failed {
        0 => format!(
            "Gate passed: 0 of {cases} cases are shown to be over {limit} slower. At this noise the \
             noisiest fails from {}.",
            human::change(gate.noisiest_fails_at)
        ),
        _ => format!("Gate failed: {failed} of {cases} cases do not work or are over {limit} slower."),
    });
    if gate.unjudged > 0 {
        lines.push(format!(
            "Not judged, for want of an interval against {baseline}: {}.",
            gate.unjudged
        ));
    }
    lines
}
