//! The sheet of each command, a file each.

pub mod advice;
pub mod algorithms;
pub mod baseline_gate;
pub mod certificates;
pub mod checks;
pub mod comparison;
pub mod conclusion;
pub mod diagnosis;
pub(crate) mod footnotes;
pub(crate) mod gains;
pub(crate) mod handshake_settings;
mod handshakes;
pub mod imported;
mod instructions;
pub(crate) mod links;
pub(crate) mod primitives;
pub mod run;
pub mod sizes;
pub mod study;
pub mod vectors;
