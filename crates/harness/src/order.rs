//! The seeded, balanced order in which competitors take their turns.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The randomness of one group. Any part of it can be had without the rest, which resuming needs.
#[derive(Clone, Copy)]
pub(crate) struct GroupSeed {
    pub(crate) seed: u64,
    pub(crate) group: usize,
}

impl GroupSeed {
    /// Who goes when in the group's round number `round`.
    ///
    /// Each block of `competitors` rounds rotates one shuffle, so in it everyone has every place once.
    pub(crate) fn order(self, competitors: usize, round: u64) -> Vec<usize> {
        let block = competitors.max(1) as u64;
        let mut order: Vec<usize> = (0..competitors).collect();
        order.shuffle(&mut self.stream(0, round / block));
        order.rotate_left((round % block) as usize);
        order
    }

    /// The seed of a launch's messages, which competitors share. It fits a JSON double.
    pub(crate) fn input_seed(self, launch: u32) -> u64 {
        self.stream(1, launch.into()).random::<u64>() & pqlab_model::suite::MAX_SEED
    }

    fn stream(self, purpose: u64, index: u64) -> ChaCha8Rng {
        let words = [self.seed, self.group as u64, purpose, index].map(u64::to_le_bytes);
        ChaCha8Rng::from_seed(std::array::from_fn(|byte| words[byte / 8][byte % 8]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_has_every_place_equally_often() {
        let mut turns = [[0; 4]; 4];
        for round in 0..40 {
            let order = GroupSeed { seed: 7, group: 0 }.order(4, round);
            order.iter().enumerate().for_each(|(place, &who)| turns[who][place] += 1);
        }
        assert_eq!(turns, [[10; 4]; 4]);
    }

    #[test]
    fn the_seed_decides_the_order() {
        let orders = |seed| {
            (0..20).map(|round| GroupSeed { seed, group: 3 }.order(4, round)).collect::<Vec<_>>()
        };
        assert_eq!(orders(1), orders(1));
        assert_ne!(orders(1), orders(2));
    }
}
