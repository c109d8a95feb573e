//! What defines a handshake beside its two algorithms, as columns and in words.

use itertools::Itertools;
use pqlab_model::handshake::{DEFAULT_IMPLEMENTATION, HandshakeCase, Protocol, Stack};
use pqlab_model::units;

/// A heading, and the case's value.
pub(crate) type Setting = (&'static str, fn(&HandshakeCase) -> String);

pub(crate) const SETTINGS: [Setting; 8] = [
    ("stack", stack),
    ("mode", |case| of_tls(case, &case.mode)),
    ("chain", |case| of_tls(case, &case.chain)),
    ("compression", |case| if case.compress { "on" } else { "off" }.into()),
    ("transport", |case| case.transport.to_string()),
    ("link", |case| case.link.map_or("off".into(), |link| link.to_string())),
    ("payload", |case| units::format_bytes(case.payload_bytes)),
    ("threads", |case| case.threads.to_string()),
];

/// With its implementation, where one was chosen.
pub(crate) fn stack(case: &HandshakeCase) -> String {
    match (case.stack, case.implementation.as_str()) {
        (Stack::OpenSsl, _) | (_, DEFAULT_IMPLEMENTATION) => case.stack.to_string(),
        (stack, implementation) => format!("{stack} on {implementation}"),
    }
}

/// The settings in words, less those that say that nothing is added.
pub(crate) fn describe(settings: &[Setting], case: &HandshakeCase) -> String {
    let values = settings.iter().map(|&(heading, of)| (heading, of(case)));
    let telling = values.filter(|(heading, value)| {
        !matches!((*heading, value.as_str()), (_, "off") | ("payload", "0") | ("threads", "1"))
    });
    telling.map(|(heading, value)| format!("{heading}: {value}")).join(", ")
}

fn of_tls(case: &HandshakeCase, setting: &impl ToString) -> String {
    if case.protocol == Protocol::Tls { setting.to_string() } else { "off".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_of_one_byte_is_told_from_none() {
        let described = [0, 1].map(|payload_bytes| {
            let case = serde_json::json!({
                "protocol": "tls", "kem": "X25519", "signature": "Ed25519", "stack": "rustls",
                "implementation": "default", "mode": "full", "chain": "leaf", "compress": false,
                "transport": "tcp", "link": null, "payload_bytes": payload_bytes, "threads": 1,
            });
            describe(&SETTINGS, &serde_json::from_value(case).unwrap())
        });
        let plain = "stack: rustls, mode: full, chain: leaf, transport: tcp";
        assert_eq!(described, [plain.to_owned(), format!("{plain}, payload: 1")]);
    }
}
