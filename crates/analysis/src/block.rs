//! The cases that took turns with each other, and the ratios that this allows.

use pqlab_model::case::Case;

use crate::ratio::Ratio;
use crate::turns::Turns;

#[derive(Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) cases: Vec<(Case, Turns)>,
    /// A run file of version 1 has no rounds. It keeps the ratios that it was released with.
    pub(crate) has_rounds: bool,
}

impl Block {
    pub(crate) fn turns(&self, case: &Case) -> Option<&Turns> {
        self.cases.iter().find(|(known, _)| known == case).map(|(_, turns)| turns)
    }

    /// For two of this block's cases.
    pub(crate) fn ratio(&self, case: &Case, other: &Case) -> Ratio {
        match self.turns(case).zip(self.turns(other)) {
            Some((own, other)) if self.has_rounds => own.over(other),
            Some((own, other)) => Ratio::paired(&own.launch_means(), &other.launch_means()),
            None => Ratio::default(),
        }
    }

    /// For a case of this block and one of `theirs`, which may be the same block.
    ///
    /// Cases that never met are each compared with a baseline that both blocks have.
    pub(crate) fn ratio_across(&self, case: &Case, theirs: &Self, other: &Case) -> Ratio {
        if self.turns(other).is_some() {
            return self.ratio(case, other);
        } else if !(self.has_rounds && theirs.has_rounds) {
            return Ratio::default();
        } else if theirs.turns(case).is_some() {
            return theirs.ratio(case, other);
        }
        let shared = self.cases.iter().find(|(baseline, _)| theirs.turns(baseline).is_some());
        let through = |(baseline, _): &(Case, _)| {
            self.ratio(case, baseline).over(&theirs.ratio(other, baseline))
        };
        shared.map(through).unwrap_or_default()
    }
}
