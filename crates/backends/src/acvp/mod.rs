//! NIST's ACVP known-answer files for FIPS 203, 204 and 205, run against an implementation.

mod file;
mod verdict;

use pqlab_model::check::Tally;

pub use self::file::{AcvpError, TestGroup, read_folder};
use crate::{Error, Scheme};

/// Runs a group's cases. One that the implementation's API cannot take is skipped, with the reason.
pub fn run(group: &TestGroup, scheme: &Scheme, tally: &mut Tally) {
    for test in &group.tests {
        match verdict::passes(group, test, scheme) {
            Ok(true) => tally.pass(),
            Ok(false) => tally.fail(format!("tcId {}: not the expected answer", test.tc_id)),
            Err(Error::Failed(reason)) => tally.fail(format!("tcId {}: {reason}", test.tc_id)),
            Err(Error::Unsupported(reason)) => tally.skip(reason),
        }
    }
}
