//! A gate on one run: no case may be shown to be slower than its interleaved baseline by more than a limit.

use pqlab_model::case::Status;

use crate::rows::Row;

/// The rows beside the baseline's own, by what the gate makes of them.
#[derive(Debug, Default)]
pub struct BaselineGate<'a> {
    /// A share, such as 0.05.
    pub limit: f64,
    pub passed: usize,
    /// Each with its ratio, whose whole interval is past the limit.
    pub slower: Vec<(&'a Row, f64)>,
    /// They failed, or cannot run.
    pub broken: Vec<&'a Row>,
    /// They ran, and have no interval: the baseline lacks the case, or the launches are too few.
    pub unjudged: usize,
    /// The least ratio at which the case with the widest interval would fail.
    pub noisiest_fails_at: f64,
}

impl<'a> BaselineGate<'a> {
    pub fn of(rows: &'a [Row], limit: f64) -> Self {
        let mut gate = Self { limit, ..Self::default() };
        for row in rows {
            let Some(against) = &row.against_baseline else { continue };
            let is_baselines = row.case.competitor_names().contains(&against.baseline.as_str());
            match against.ratio.ratio.zip(against.ratio.ratio_ci95) {
                _ if against.is_baseline || is_baselines && row.status != Status::Ok => {}
                _ if row.status != Status::Ok => gate.broken.push(row),
                None => gate.unjudged += 1,
                Some((ratio, [low, _])) => {
                    gate.noisiest_fails_at =
                        gate.noisiest_fails_at.max((1.0 + limit) * ratio / low);
                    match low > 1.0 + limit {
                        true => gate.slower.push((row, ratio)),
                        false => gate.passed += 1,
                    }
                }
            }
        }
        gate
    }

    pub fn has_failed(&self) -> bool {
        !self.slower.is_empty() || !self.broken.is_empty()
    }
}
