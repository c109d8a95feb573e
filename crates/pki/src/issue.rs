//! Making a chain: a root, perhaps an intermediate, and a leaf, each with its own algorithm.

use std::time::{Duration, SystemTime};

use der::asn1::{GeneralizedTime, UtcTime};
use der::{DateTime, Encode, Tag};
use pqlab_backends::Registry;
use pqlab_model::algorithm::Algorithm;

use crate::asn1::{self, encode, sequence};
use crate::extensions::{self, Role};
use crate::{Error, PrivateKey, Result, generate_key, random_bytes, signature_algorithm_id, spki};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A new certificate is already valid on a machine whose clock is this far behind.
const BACKDATING: Duration = Duration::from_secs(60 * 60);

const COMMON_NAME: &str = "2.5.4.3";
const ORGANIZATION: &str = "2.5.4.10";

/// ub-common-name of RFC 5280.
const MAX_COMMON_NAME_BYTES: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct ChainSpec {
    pub root: Algorithm,
    pub intermediate: Option<Algorithm>,
    pub leaf: Algorithm,
    /// DNS names or IP addresses.
    pub names: Vec<String>,
    pub usage: Usage,
    /// The leaf's validity. That of its issuers covers both this and the present.
    pub not_before: SystemTime,
    pub not_after: SystemTime,
}

pqlab_model::word_enum! {
    /// The side of TLS that the leaf is for.
    Usage, "usage" {
        Server = "server",
        Client = "client",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Issued {
    /// The root's DER.
    pub ca: Vec<u8>,
    /// What a peer sends: the leaf first, and no root.
    pub chain: Vec<Vec<u8>>,
    /// The leaf's key. The issuers' keys are dropped.
    pub key: PrivateKey,
}

impl ChainSpec {
    /// A chain for the server `localhost`, valid for 90 days.
    pub fn new(root: Algorithm, intermediate: Option<Algorithm>, leaf: Algorithm) -> Self {
        let not_before = SystemTime::now() - BACKDATING;
        Self {
            root,
            intermediate,
            leaf,
            names: vec!["localhost".into()],
            usage: Usage::Server,
            not_before,
            not_after: not_before + 90 * DAY,
        }
    }
}

/// A chain with fresh keys. The preferred implementation runs each algorithm that it has.
pub fn issue(
    registry: &Registry,
    preferred_implementation: Option<&str>,
    spec: &ChainSpec,
) -> Result<Issued> {
    // Keys can take seconds, so the request is checked first.
    for algorithm in [&spec.root, &spec.leaf].into_iter().chain(&spec.intermediate) {
        signature_algorithm_id(algorithm)?;
        registry.provider(algorithm, preferred_implementation).map_err(|cause| {
            Error::Unsupported(format!("cannot sign with {}: {cause}", algorithm.name))
        })?;
    }
    let (alternative_names, common_name) = leaf_names(&spec.names)?;
    let leaf_validity = validity(spec.not_before, spec.not_after)?;
    let now = SystemTime::now();
    let issuer_validity =
        validity(spec.not_before.min(now - BACKDATING), spec.not_after.max(now + 3650 * DAY))?;

    let issuing = Issuing { registry, preferred: preferred_implementation, usage: spec.usage };
    let mut issuer = issuing.authority(&spec.root, "root")?;
    let ca = issuing.certify(&issuer, Role::Root, &issuer_validity, &issuer)?;
    let mut chain = Vec::new();
    if let Some(algorithm) = &spec.intermediate {
        let intermediate = issuing.authority(algorithm, "intermediate")?;
        chain.push(issuing.certify(
            &intermediate,
            Role::Intermediate,
            &issuer_validity,
            &issuer,
        )?);
        issuer = intermediate;
    }
    let key = generate_key(registry, preferred_implementation, &spec.leaf)?;
    let leaf = Subject { name: sequence(&[&attribute(COMMON_NAME, &common_name)]), key };
    chain.insert(
        0,
        issuing.certify(&leaf, Role::Leaf(&alternative_names), &leaf_validity, &issuer)?,
    );
    Ok(Issued { ca, chain, key: leaf.key })
}

struct Subject {
    name: Vec<u8>,
    key: PrivateKey,
}

struct Issuing<'a> {
    registry: &'a Registry,
    preferred: Option<&'a str>,
    usage: Usage,
}

impl Issuing<'_> {
    /// Its name differs from chain to chain, and its length does not depend on the algorithm.
    fn authority(&self, algorithm: &Algorithm, rank: &str) -> Result<Subject> {
        let key = generate_key(self.registry, self.preferred, algorithm)?;
        let common_name = format!("Test {rank} {}", hex::encode(&key_identifier(&key)[..4]));
        let name =
            sequence(&[&attribute(ORGANIZATION, "pqlab"), &attribute(COMMON_NAME, &common_name)]);
        Ok(Subject { name, key })
    }

    fn certify(
        &self,
        subject: &Subject,
        role: Role<'_>,
        validity: &[u8],
        issuer: &Subject,
    ) -> Result<Vec<u8>> {
        let algorithm = &issuer.key.algorithm;
        let identifier = encode(Tag::Sequence, &signature_algorithm_id(algorithm)?);
        let [key_id, issuer_id] = [subject, issuer].map(|party| key_identifier(&party.key));
        let signed = sequence(&[
            &encode(asn1::constructed(0), &asn1::small_integer(2)),
            &serial_number()?,
            &identifier,
            &issuer.name,
            validity,
            &subject.name,
            &spki(&subject.key.algorithm, &subject.key.public_key),
            &extensions::field(role, self.usage, &key_id, &issuer_id),
        ]);
        let signer = self.registry.signer(algorithm, self.preferred)?;
        let signature = signer.sign(&issuer.key.secret_key, &signed)?;
        if !signer.verify(&issuer.key.public_key, &signed, &signature) {
            return Err(Error::Failed(format!("{} rejects its own signature", algorithm.name)));
        }
        Ok(sequence(&[&signed, &identifier, &asn1::bit_string(&signature)]))
    }
}

/// The contents of subjectAltName, and a common name.
fn leaf_names(typed: &[String]) -> Result<(Vec<u8>, String)> {
    if typed.is_empty() {
        return Err(Error::Request("a certificate needs a DNS name or an IP address".into()));
    }
    let names = typed.iter().map(|name| extensions::general_name(name));
    let (encoded, spelled): (Vec<_>, Vec<_>) = names.collect::<Result<_>>()?;
    let fitting = spelled.into_iter().find(|name| name.len() <= MAX_COMMON_NAME_BYTES);
    Ok((encoded.concat(), fitting.unwrap_or_else(|| "Test leaf".into())))
}

fn attribute(oid: &str, value: &str) -> Vec<u8> {
    encode(Tag::Set, &sequence(&[&asn1::oid(oid), &encode(Tag::Utf8String, value.as_bytes())]))
}

/// RFC 7093, 2, method 1.
fn key_identifier(key: &PrivateKey) -> Vec<u8> {
    openssl::sha::sha256(&key.public_key)[..20].to_vec()
}

/// Random, positive and always 16 bytes long.
fn serial_number() -> Result<Vec<u8>> {
    let mut bytes = random_bytes(16)?;
    bytes[0] = bytes[0] & 0x3F | 0x40;
    Ok(encode(Tag::Integer, &bytes))
}

fn validity(not_before: SystemTime, not_after: SystemTime) -> Result<Vec<u8>> {
    if not_after < not_before {
        return Err(Error::Request("the validity ends before it begins".into()));
    }
    let times = time(not_before).zip(time(not_after));
    let (from, until) = times
        .ok_or_else(|| Error::Request("the validity must lie in the years 1970 to 9999".into()))?;
    Ok(sequence(&[&from, &until]))
}

/// RFC 5280, 4.1.2.5: UTCTime through 2049, and GeneralizedTime after.
fn time(instant: SystemTime) -> Option<Vec<u8>> {
    let since_epoch = instant.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let date = DateTime::from_unix_duration(Duration::from_secs(since_epoch.as_secs())).ok()?;
    match UtcTime::from_date_time(date) {
        Ok(time) => time.to_der().ok(),
        Err(_) => GeneralizedTime::from_date_time(date).to_der().ok(),
    }
}
