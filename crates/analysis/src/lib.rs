//! Statistics and comparisons: pure functions of runs. Nothing here measures.
//!
//! Internal to pqlab: this Rust API may change in any release.

pub mod advice;
pub mod baseline_gate;
pub mod budgets;
mod change;
pub mod compare;
pub mod diagnosis;
pub mod figures;
pub mod ratio;
mod round_trips;
pub mod rows;
pub mod statistics;
pub mod studies;
pub mod survey;
pub mod warning;
