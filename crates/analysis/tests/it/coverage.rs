//! Simulated runs with a known truth: the 95% interval of a mean must cover it about 95% of the time.

use pqlab_analysis::figures::Figures;
use pqlab_model::protocol::Samples;
use pqlab_model::run::Slice;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const RUNS: usize = 4_000;
const TRUE_MEAN_NS: f64 = 100_000.0;

/// Mean 0 and standard deviation 1.
pub fn noise(random: &mut ChaCha8Rng) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

/// A launch at `level` times the true speed. With `attempts` above 1, calls retry as signing does.
fn launch(random: &mut ChaCha8Rng, level: f64, calls: usize, attempts: f64) -> Vec<Slice> {
    let level = level * (1.0 + 0.02 * noise(random));
    let call = |_| {
        let retries = (0..).take_while(|_| !random.random_bool(1.0 / attempts)).count();
        (TRUE_MEAN_NS * level * (1 + retries) as f64 / attempts) as u64
    };
    vec![Slice {
        samples: Samples { ns: (0..calls).map(call).collect(), ..Samples::default() },
        ..Slice::default()
    }]
}

fn share_of_runs(mut holds: impl FnMut(&mut ChaCha8Rng) -> bool) -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(203);
    (0..RUNS).filter(|_| holds(&mut random)).count() as f64 / RUNS as f64
}

#[test]
fn the_interval_of_the_mean() {
    for (launches, calls, attempts) in [(5, 50, 1.0), (20, 50, 1.0), (5, 150, 5.1), (20, 150, 5.1)]
    {
        let coverage = share_of_runs(|random| {
            let launches: Vec<_> =
                (0..launches).map(|_| launch(random, 1.0, calls, attempts)).collect();
            let [low, high] = Figures::of(&launches).ci95_ns.unwrap();
            (low..=high).contains(&TRUE_MEAN_NS)
        });
        println!("{launches} launches of {calls} calls, {attempts} attempts a call: {coverage:.3}");
        assert!((0.935..=0.965).contains(&coverage), "{coverage}");
    }
}
