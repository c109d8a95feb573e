//! Means, quantiles and Student's interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// With fewer launches, the spread between them is too little known for an interval.
pub const LEAST_LAUNCHES: usize = 5;
/// With fewer calls, the 99th percentile is only the slowest call.
pub const LEAST_CALLS_FOR_P99: usize = 100;
pub const LEAST_CALLS_FOR_P95: usize = 20;

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Saturates, since a run file may hold any count.
pub(crate) fn total(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::saturating_add)
}

/// Interpolates between the two nearest of the sorted values, as R and NumPy do by default.
pub fn quantile(sorted: &[u64], share: f64) -> Option<f64> {
    let position = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) =
        (sorted[position.floor() as usize] as f64, sorted[position.ceil() as usize] as f64);
    Some(below + (above - below) * position.fract())
}

/// Half the width of the 95% interval for the mean of `values`, one from each launch.
pub fn margin_95(values: &[f64]) -> Option<f64> {
    if values.len() < LEAST_LAUNCHES {
        return None;
    }
    let (count, centre) = (values.len() as f64, mean(values.iter().copied())?);
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0);
    Some(student_t(0.025, count - 1.0)? * (variance / count).sqrt())
}

/// The same for any estimate, from its values with each launch in turn left out.
pub fn jackknife_margin_95(replicates: &[f64]) -> Option<f64> {
    Some(margin_95(replicates)? * (replicates.len() - 1) as f64)
}

/// The value that Student's t exceeds with the probability `tail`.
pub fn student_t(tail: f64, freedom: f64) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&[10, 20, 30, 40], 0.5), Some(25.0));
        assert_eq!(quantile(&(0..=200).collect::<Vec<_>>(), 0.99), Some(198.0));
        assert_eq!(quantile(&[7], 0.99), Some(7.0));
        assert_eq!(quantile(&[], 0.5), None);
    }

    /// The standard deviation is √2.5, and the tables give t = 2.7764 for four degrees of freedom.
    #[test]
    fn the_margin_agrees_with_the_t_table() {
        let margin = margin_95(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert!((margin - 2.7764 * 0.5f64.sqrt()).abs() < 1e-3, "{margin}");
        assert_eq!(margin_95(&[1.0, 2.0, 3.0, 4.0]), None);
    }
}
