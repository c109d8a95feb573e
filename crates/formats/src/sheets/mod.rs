//! The sheet of each command, a file each.

pub mod advice;
pub mod algorithms;
pub mod baseline_gate;
pub mod certificates;
pub mod checks;
pub mod comparison;
pub mod diagnosis;
pub(crate) mod footnotes;
mod gains;
pub(crate) mod handshakes;
pub mod imported;
pub(crate) mod links;
mod primitives;
pub mod run;
pub mod sizes;
pub mod study;
pub mod vectors;
