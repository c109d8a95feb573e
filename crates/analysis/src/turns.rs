//! The ratio of two cases that took turns, with its interval.
//!
//! A core that is slow for both cases in a round cancels. One that changes speed between their two
//! slices does not, so such rounds are left out. The ratio is that of the mean times in the rest:
//! a median would leave out signing's retries, which are real. docs/method.md has the evidence.

use itertools::Itertools;
use pqlab_model::run::Slice;

use crate::ratio::Ratio;
use crate::statistics::{jackknife_margin_95, mean};

/// A round is left out if its speeds lie this many standard errors outside the middle half of the
/// rounds. The errors are those of the calls' own variation, so retries alone all but never do.
const STANDARD_ERRORS: f64 = 5.0;
/// From this many calls on, a slice's lower quartile shows the core's speed. A rare long call,
/// such as one with a garbage collection, then cannot get its round left out.
const LEAST_CALLS_FOR_A_QUARTILE: usize = 4;
/// The median distance between two normal values, in standard deviations.
const MEDIAN_STEP: f64 = 0.954;

/// What a ratio needs of one case's samples.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Turns {
    launches: Vec<Vec<Turn>>,
}

/// One slice, or several in a row. All but the round are sums over its calls.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Turn {
    round: u32,
    calls: f64,
    total_ns: f64,
    /// Of the time that shows the core's speed: the slice's lower quartile, or else its mean.
    level_ns: f64,
    /// Of the relative variance that goes with that time.
    variance: f64,
}

/// The relative variance of one call. It comes from the steps between calls, which drift leaves alone.
#[derive(Clone, Copy)]
struct CallVariance {
    of_all: f64,
    of_usual_calls: f64,
}

/// Both cases in one round.
struct Round {
    launch: usize,
    own_ns: f64,
    other_ns: f64,
    /// The logarithm of one level over the other, and how far from the usual that may be.
    log_ratio: f64,
    tolerance: f64,
}

impl Turns {
    /// `None` without any time.
    pub(crate) fn of(launches: &[Vec<Slice>]) -> Option<Self> {
        let variance = CallVariance::of(launches)?;
        let turns =
            |slices: &Vec<Slice>| slices.iter().filter_map(|it| Turn::of(it, variance)).collect();
        Some(Self { launches: launches.iter().map(turns).collect() })
    }

    pub(crate) fn mean_ns(&self) -> f64 {
        Turn::sum(self.launches.iter().flatten()).mean_ns()
    }

    pub(crate) fn launch_means(&self) -> Vec<f64> {
        let launches = self.launches.iter().map(Turn::sum).filter(|launch| launch.calls > 0.0);
        launches.map(Turn::mean_ns).collect()
    }

    /// This case's time over the other's, from the launches that both had.
    pub(crate) fn over(&self, other: &Self) -> Ratio {
        let rounds = self.rounds_with(other);
        let Some(estimate) = log_ratio(rounds.iter()) else { return Ratio::default() };
        // Calls in one process share its memory layout and its moment, so only launches are independent.
        let launches = rounds.iter().map(|round| round.launch).dedup();
        let without = |launch| log_ratio(rounds.iter().filter(|round| round.launch != launch));
        let replicates: Option<Vec<f64>> = launches.map(without).collect();
        Ratio::from_log(estimate, replicates.and_then(|it| jackknife_margin_95(&it)))
    }

    fn rounds_with(&self, other: &Self) -> Vec<Round> {
        let mut rounds = Vec::new();
        for (launch, (own, others)) in self.launches.iter().zip(&other.launches).enumerate() {
            for [own, others] in paired(own, others) {
                rounds.push(Round {
                    launch,
                    own_ns: own.mean_ns(),
                    other_ns: others.mean_ns(),
                    log_ratio: (own.level() / others.level()).ln(),
                    tolerance: STANDARD_ERRORS
                        * own.standard_error().hypot(others.standard_error()),
                });
            }
        }
        rounds.retain(|round| round.log_ratio.is_finite());
        rounds
    }
}

impl CallVariance {
    fn of(launches: &[Vec<Slice>]) -> Option<Self> {
        let times = || launches.iter().flatten().flat_map(|it| &it.samples.ns).map(|&ns| ns as f64);
        let mean_ns = mean(times()).filter(|&ns| ns > 0.0)?;
        let mut steps = times().tuple_windows().map(|(a, b)| (a - b).abs() / mean_ns).collect_vec();
        Some(Self {
            of_all: mean(steps.iter().map(|step| step.powi(2) / 2.0)).unwrap_or(0.0),
            of_usual_calls: (ranked(&mut steps, |count| count / 2).unwrap_or(0.0) / MEDIAN_STEP)
                .powi(2),
        })
    }
}

/// The value whose rank, from 0, `rank` gives for their count.
fn ranked(values: &mut [f64], rank: impl Fn(usize) -> usize) -> Option<f64> {
    let count = Some(values.len()).filter(|&count| count > 0)?;
    Some(*values.select_nth_unstable_by(rank(count), f64::total_cmp).1)
}

fn lower_quartile(count: usize) -> usize {
    (count - 1) / 4
}

/// The mirror of the lower one, so that swapping two cases gives the reciprocal of their ratio.
fn upper_quartile(count: usize) -> usize {
    count - 1 - lower_quartile(count)
}

impl Turn {
    fn of(slice: &Slice, variance: CallVariance) -> Option<Self> {
        let mut times = slice.samples.ns.iter().map(|&ns| ns as f64).collect_vec();
        let (calls, total_ns) = (times.len() as f64, times.iter().sum::<f64>());
        let quartile_ns = ranked(&mut times, lower_quartile)?;
        let (level_ns, variance) = match times.len() >= LEAST_CALLS_FOR_A_QUARTILE {
            true => (quartile_ns * calls, variance.of_usual_calls * calls),
            false => (total_ns, variance.of_all * calls),
        };
        Some(Self { round: slice.round, calls, total_ns, level_ns, variance })
    }

    fn sum<'a>(turns: impl IntoIterator<Item = &'a Self>) -> Self {
        turns.into_iter().fold(Self::default(), |sum, turn| Self {
            round: turn.round,
            calls: sum.calls + turn.calls,
            total_ns: sum.total_ns + turn.total_ns,
            level_ns: sum.level_ns + turn.level_ns,
            variance: sum.variance + turn.variance,
        })
    }

    fn mean_ns(self) -> f64 {
        self.total_ns / self.calls
    }

    fn level(self) -> f64 {
        self.level_ns / self.calls
    }

    fn standard_error(self) -> f64 {
        self.variance.sqrt() / self.calls
    }
}

/// Pairs the turns of one launch. Where one case sat rounds out, the other's turns are joined.
fn paired(mut own: &[Turn], mut other: &[Turn]) -> Vec<[Turn; 2]> {
    let mut pairs = Vec::new();
    while let (Some(a), Some(b)) = (own.first(), other.first()) {
        let round = a.round.max(b.round);
        pairs.push([take_until(&mut own, round), take_until(&mut other, round)]);
    }
    pairs
}

/// The sum of the first turns, up to that of `round`.
fn take_until(turns: &mut &[Turn], round: u32) -> Turn {
    let count = turns.iter().take_while(|turn| turn.round <= round).count();
    let (taken, rest) = turns.split_at(count);
    *turns = rest;
    Turn::sum(taken)
}

fn log_ratio<'a>(rounds: impl Iterator<Item = &'a Round> + Clone) -> Option<f64> {
    let mut logs = rounds.clone().map(|round| round.log_ratio).collect_vec();
    let (low, high) = (ranked(&mut logs, lower_quartile)?, ranked(&mut logs, upper_quartile)?);
    let is_usual = |it: &&Round| (low - it.tolerance..=high + it.tolerance).contains(&it.log_ratio);
    let kept = rounds.filter(is_usual);
    let own_ns: f64 = kept.clone().map(|round| round.own_ns).sum();
    let other_ns: f64 = kept.map(|round| round.other_ns).sum();
    Some((own_ns / other_ns).ln())
}
