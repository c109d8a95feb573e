//! A limit on slowdowns, and what an interval allows one to say about it.

use pqlab_model::word_enum;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GateRule {
    /// A share, such as 0.05.
    pub limit: f64,
    /// Whether a case must be shown to keep the limit. Otherwise it must be shown to break it.
    pub strict: bool,
}

word_enum! {
    Gate, "gate" {
        Passed = "passed",
        Failed = "failed",
    }
}

impl GateRule {
    /// Whether the ratio may be over the limit, for all that its interval shows.
    pub(crate) fn may_be_broken_by(self, interval: Option<[f64; 2]>) -> bool {
        interval.is_none_or(|[_, high]| high > 1.0 + self.limit)
    }
}
