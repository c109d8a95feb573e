//! The ratio of two times with its interval, and what it allows one to say.

use pqlab_model::word_enum;
use serde::Serialize;

use crate::statistics::{margin_95, mean};

/// Two copies of one code differ by this much through memory layout alone.
const LEAST_DIFFERENCE: f64 = 1.01;
/// An interval that stays this close to 1 shows that two times are the same.
const SAME_WITHIN: f64 = 1.02;

word_enum! {
    Verdict, "verdict" {
        Faster = "faster",
        Slower = "slower",
        Same = "same",
        Unclear = "unclear",
    }
}

/// All `None` where there is nothing to compare with.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Ratio {
    /// This time over the baseline's.
    pub ratio: Option<f64>,
    pub ratio_ci95: Option<[f64; 2]>,
    pub verdict: Option<Verdict>,
}

impl Ratio {
    /// From means that were taken in turns, as the mean of their log ratios.
    pub fn paired(times: &[f64], baseline: &[f64]) -> Self {
        let logs: Vec<f64> =
            times.iter().zip(baseline).map(|(time, base)| (time / base).ln()).collect();
        match mean(logs.iter().copied()).filter(|_| times.len() == baseline.len()) {
            Some(centre) => Self::from_log(centre, margin_95(&logs)),
            None => Self::default(),
        }
    }

    pub(crate) fn from_log(centre: f64, margin: Option<f64>) -> Self {
        if !centre.is_finite() {
            return Self::default();
        }
        Self::new(centre.exp(), margin.map(|it| [(centre - it).exp(), (centre + it).exp()]))
    }

    fn new(ratio: f64, interval: Option<[f64; 2]>) -> Self {
        let verdict = match interval {
            Some([low, _]) if low > 1.0 && ratio > LEAST_DIFFERENCE => Verdict::Slower,
            Some([_, high]) if high < 1.0 && ratio < 1.0 / LEAST_DIFFERENCE => Verdict::Faster,
            Some([low, high]) if low >= 1.0 / SAME_WITHIN && high <= SAME_WITHIN => Verdict::Same,
            _ => Verdict::Unclear,
        };
        Self { ratio: Some(ratio), ratio_ci95: interval, verdict: Some(verdict) }
    }

    /// A quotient of times that did not take turns, which has no interval and no verdict.
    pub(crate) fn unpaired(ratio: Option<f64>) -> Self {
        Self { ratio, ..Self::default() }
    }

    /// The interval's upper margin as a share of the ratio.
    pub fn relative_margin(&self) -> Option<f64> {
        Some(self.ratio_ci95?[1] / self.ratio? - 1.0)
    }

    /// The interval moved to another estimate of the same thing.
    pub(crate) fn interval_around(&self, estimate: f64) -> Option<[f64; 2]> {
        let ratio = self.ratio?;
        Some(self.ratio_ci95?.map(|end| end * estimate / ratio))
    }

    /// This ratio over another with the same divisor, which was measured apart from it.
    pub(crate) fn over(&self, other: &Self) -> Self {
        let margins = self.relative_margin().zip(other.relative_margin());
        let margin = margins.map(|(own, other)| own.ln_1p().hypot(other.ln_1p()));
        let ratios = self.ratio.zip(other.ratio);
        ratios.map(|(own, other)| Self::from_log((own / other).ln(), margin)).unwrap_or_default()
    }

    /// The ratio of two sums of times, from the ratio of each term and that term's divisor.
    ///
    /// The terms' errors may go the same way, so their margins are added in full.
    pub fn of_sums(terms: &[(Self, f64)]) -> Self {
        let total: f64 = terms.iter().map(|(_, divisor)| divisor).sum();
        let weighted = |figure: fn(&Self) -> Option<f64>| -> Option<f64> {
            terms.iter().map(|(term, divisor)| Some(figure(term)? * divisor / total)).sum()
        };
        let ratio = weighted(|it| it.ratio).filter(|ratio| ratio.is_finite() && *ratio > 0.0);
        let low = weighted(|it| Some(it.ratio_ci95?[0]));
        let high = weighted(|it| Some(it.ratio_ci95?[1]));
        match (ratio, low.zip(high)) {
            (Some(ratio), Some(interval)) => Self::new(ratio, Some(interval.into())),
            _ => Self::unpaired(ratio),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRIFTING: [f64; 5] = [100.0, 140.0, 90.0, 120.0, 105.0];

    fn verdict(factors: [f64; 5]) -> Option<Verdict> {
        let times: Vec<f64> =
            DRIFTING.iter().zip(factors).map(|(time, factor)| time * factor).collect();
        Ratio::paired(&times, &DRIFTING).verdict
    }

    #[test]
    fn pairing_finds_a_small_difference_under_a_large_drift() {
        assert_eq!(verdict([1.031, 1.029, 1.03, 1.032, 1.028]), Some(Verdict::Slower));
        assert_eq!(verdict([0.97, 0.971, 0.969, 0.97, 0.972]), Some(Verdict::Faster));
    }

    #[test]
    fn a_ratio_of_sums_weighs_each_term_by_its_divisor() {
        let terms =
            [(Ratio::new(2.0, Some([1.0, 3.0])), 30.0), (Ratio::new(6.0, Some([5.0, 7.0])), 10.0)];
        assert_eq!(Ratio::of_sums(&terms), Ratio::new(3.0, Some([2.0, 4.0])));
        let one_unpaired = [terms[0].clone(), (Ratio::unpaired(Some(6.0)), 10.0)];
        assert_eq!(Ratio::of_sums(&one_unpaired), Ratio::unpaired(Some(3.0)));
    }

    #[test]
    fn same_needs_a_narrow_interval() {
        assert_eq!(verdict([1.004, 1.005, 1.003, 1.004, 1.005]), Some(Verdict::Same));
        assert_eq!(verdict([0.9, 1.1, 1.0, 0.95, 1.05]), Some(Verdict::Unclear));
    }

    #[test]
    fn too_few_launches_give_no_interval_and_unpaired_ones_no_ratio() {
        let few = Ratio::paired(&[2.0, 2.0], &[1.0, 1.0]);
        assert_eq!(
            (few.ratio, few.ratio_ci95, few.verdict),
            (Some(2.0), None, Some(Verdict::Unclear))
        );
        assert_eq!(Ratio::paired(&[2.0], &DRIFTING), Ratio::default());
    }
}
