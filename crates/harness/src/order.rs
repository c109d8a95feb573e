//! The seeded order in which the cases of a block take their turns.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The randomness of one launch. It needs no earlier launch's, so a run can resume anywhere.
#[derive(Clone, Copy)]
pub(crate) struct LaunchSeed {
    pub(crate) seed: u64,
    pub(crate) launch: u32,
}

impl LaunchSeed {
    /// Who goes when. Each round has a new shuffle, so that no case always runs in another's wake.
    pub(crate) fn order(self, cases: usize, round: u32) -> Vec<usize> {
        let mut order: Vec<usize> = (0..cases).collect();
        order.shuffle(&mut self.stream(0, round.into()));
        order
    }

    /// The seed of the launch's messages, and of a link's losses. All cases share it, so that luck
    /// does not rank them. It fits a JSON double.
    pub(crate) fn input_seed(self) -> u64 {
        self.stream(1, 0).random::<u64>() & pqlab_model::suite::MAX_SEED
    }

    fn stream(self, purpose: u64, index: u64) -> ChaCha8Rng {
        let words = [self.seed, self.launch.into(), purpose, index].map(u64::to_le_bytes);
        ChaCha8Rng::from_seed(std::array::from_fn(|byte| words[byte / 8][byte % 8]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_has_every_place_and_follows_every_other_about_equally_often() {
        let (mut places, mut follows) = ([[0; 4]; 4], [[0; 4]; 4]);
        for round in 0..4_000 {
            let order = LaunchSeed { seed: 7, launch: 0 }.order(4, round);
            order.iter().enumerate().for_each(|(place, &who)| places[who][place] += 1);
            order.windows(2).for_each(|pair| follows[pair[1]][pair[0]] += 1);
        }
        let counts = places.iter().chain(&follows).flatten().filter(|&&count| count > 0);
        assert_eq!(counts.filter(|&count| (900..1_100).contains(count)).count(), 16 + 12);
    }

    #[test]
    fn the_seed_decides_the_order() {
        let orders = |seed| {
            (0..20).map(|round| LaunchSeed { seed, launch: 3 }.order(4, round)).collect::<Vec<_>>()
        };
        assert_eq!(orders(1), orders(1));
        assert_ne!(orders(1), orders(2));
    }
}
