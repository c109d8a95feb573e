//! What the two steps of a migration cost a TLS handshake: the hybrid, and then ML-DSA certificates.

use pqlab_model::case::Case;
use pqlab_model::handshake::{CLASSICAL_SIGNATURE, HandshakeCase, Mode, Protocol};

use crate::rows::Row;

/// The group that browsers and servers deploy.
const HYBRID: &str = "X25519MLKEM768";
/// The most usual first.
const CERTIFICATES: [&str; 3] = ["ML-DSA-65", "ML-DSA-44", "ML-DSA-87"];

/// Full handshakes in one setting. At least one step is there, and each has an interval.
#[derive(Debug)]
pub struct Migration<'a> {
    pub classical: &'a Row,
    /// The hybrid with today's certificates.
    pub hybrid: Option<&'a Row>,
    /// The hybrid with ML-DSA certificates.
    pub certificates: Option<&'a Row>,
}

impl<'a> Migration<'a> {
    /// In the first of the run's settings that has the most steps.
    pub fn of(rows: &'a [Row]) -> Option<Self> {
        let has_interval = |row: &&Row| row.against_classical().ratio_to_classical_ci95.is_some();
        let timed = || rows.iter().filter(has_interval);
        let find = |case: HandshakeCase| timed().find(|row| row.case.handshake() == Some(&case));
        let in_setting_of = |row: &Row| {
            let case = row.case.handshake().filter(|case| is_a_step(case))?;
            let with = |signature: &str| {
                find(HandshakeCase { signature: signature.into(), ..case.clone() })
            };
            let classical = Case::Handshake(case.classical())
                .on_implementation(row.against_classical().classical_implementation.as_ref()?);
            Some(Self {
                classical: timed().find(|row| row.case == classical)?,
                hybrid: with(CLASSICAL_SIGNATURE),
                certificates: CERTIFICATES.into_iter().find_map(with),
            })
        };
        timed().filter_map(in_setting_of).min_by_key(|it| it.hybrid.and(it.certificates).is_none())
    }
}

fn is_a_step(case: &HandshakeCase) -> bool {
    let signature = case.signature.as_str();
    (case.protocol, case.mode, case.kem.as_str()) == (Protocol::Tls, Mode::Full, HYBRID)
        && case.chain.leaf().is_none()
        && (signature == CLASSICAL_SIGNATURE || CERTIFICATES.contains(&signature))
}
