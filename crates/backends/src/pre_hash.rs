//! The message M′ of a pre-hash signature (FIPS 204, algorithm 4; FIPS 205, algorithm 23).
//!
//! It hashes with OpenSSL and not with `slh-dsa`'s `PreHash`, which is tested against it.

use openssl::hash::{self, MessageDigest};

use crate::{Error, Result};

/// The DER of 2.16.840.1.101.3.4.2.x, without x.
const NIST_HASH_ARC: [u8; 10] = [0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02];

pub fn encode(hash_name: &str, context: &[u8], message: &[u8]) -> Result<Vec<u8>> {
    let unknown = || Error::Unsupported(format!("the hash {hash_name} is not known"));
    let (arc, name, xof_bytes) = match hash_name.to_uppercase().as_str() {
        "SHA2-256" => (1, "SHA256", None),
        "SHA2-384" => (2, "SHA384", None),
        "SHA2-512" => (3, "SHA512", None),
        "SHA2-224" => (4, "SHA224", None),
        "SHA2-512/224" => (5, "SHA512-224", None),
        "SHA2-512/256" => (6, "SHA512-256", None),
        "SHA3-224" => (7, "SHA3-224", None),
        "SHA3-256" => (8, "SHA3-256", None),
        "SHA3-384" => (9, "SHA3-384", None),
        "SHA3-512" => (10, "SHA3-512", None),
        "SHAKE-128" => (11, "SHAKE128", Some(32)),
        "SHAKE-256" => (12, "SHAKE256", Some(64)),
        _ => return Err(unknown()),
    };
    let function = MessageDigest::from_name(name).ok_or_else(unknown)?;
    let digest = match xof_bytes {
        Some(length) => {
            let mut digest = vec![0; length];
            hash::hash_xof(function, message, &mut digest)?;
            digest
        }
        None => hash::hash(function, message)?.to_vec(),
    };
    let length = u8::try_from(context.len())
        .map_err(|_| Error::Failed("the context is longer than 255 bytes".into()))?;
    Ok([&[1, length], context, &NIST_HASH_ARC, &[arc], &digest].concat())
}
