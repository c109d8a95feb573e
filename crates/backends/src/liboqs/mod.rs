//! liboqs: the code that it picks for this CPU and its plain C, each on its own Keccak or on ours.

mod code_path;
mod ffi;
pub(crate) mod guards;
mod hash;
mod kem;
mod portable;
mod proof;
mod random;
mod reach;
mod signer;
#[cfg(test)]
mod tests;

use pqlab_model::algorithm::{Algorithm, AlgorithmType};
use pqlab_model::catalogue;
use pqlab_model::protocol::Offer;

use self::ffi::{KemCalls, SignatureCalls};
use self::hash::Hash;
pub use self::hash::profile::{HashProfile, HashWatcher};
use self::kem::OqsKem;
use self::signer::OqsSigner;
use crate::{Error, Implementation, Keys, Loaded, Result, Scheme};

const NOT_BUILT: &str =
    "this build leaves the family out; build with `make run FEATURES=all-families`";

pub(crate) struct Liboqs(pub(crate) Code, pub(crate) Keccak);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Code {
    /// The public API, which picks vector code at run time.
    Dispatched,
    /// The plain C of the lattice algorithms, called directly.
    Portable,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keccak {
    Stock,
    /// The `keccak` crate, which also runs the TurboSHAKE variants.
    Own,
}

impl Implementation for Liboqs {
    fn offer(&self) -> Offer {
        let Self(code, keccak) = *self;
        let name = match (code, keccak) {
            (Code::Dispatched, Keccak::Stock) => "liboqs",
            (Code::Portable, Keccak::Stock) => "liboqs-portable",
            (Code::Dispatched, Keccak::Own) => "liboqs+keccak",
            (Code::Portable, Keccak::Own) => "liboqs-portable+keccak",
        };
        let mut offer = Offer { name: name.into(), version: ffi::version(), ..Offer::default() };
        for listing in ffi::listings() {
            let Some(algorithm) = catalogue::listed(listing.name) else {
                continue;
            };
            if code == Code::Portable && !portable::has(&algorithm.name) {
                continue;
            }
            let (variant, obstacle) = match keccak {
                Keccak::Stock => (None, None),
                Keccak::Own => (turbo_shake(algorithm), code.obstacle(algorithm)),
            };
            let refusal = if listing.enabled { obstacle } else { Some(NOT_BUILT.into()) };
            for Algorithm { name, .. } in [algorithm].into_iter().chain(variant) {
                match &refusal {
                    None => offer.algorithms.push(name.into()),
                    Some(reason) => drop(offer.unavailable.insert(name.into(), reason.clone())),
                }
            }
        }
        offer
    }

    fn load(&self, algorithm: &Algorithm) -> Result<Loaded> {
        let Self(code, keccak) = *self;
        let original = original(algorithm);
        let hash = match (keccak, &algorithm.variant_of) {
            (Keccak::Stock, None) => Hash::Stock,
            (Keccak::Own, None) => Hash::KECCAK,
            (Keccak::Own, _) if turbo_shake(original) == Some(algorithm) => Hash::TURBO_SHAKE,
            _ => return Err(Error::not_offered(algorithm)),
        };
        let calls = code.calls(original).ok_or_else(|| Error::not_offered(algorithm))?;
        let mut code_path = match code {
            Code::Portable => Some(code_path::PORTABLE),
            Code::Dispatched => code_path::dispatched(original),
        }
        .map(String::from);
        if keccak == Keccak::Own {
            let kernel = hash::enable()?;
            proof::swap_took_effect(original, calls, hash)?;
            let path = code_path.map(|path| path + " with ").unwrap_or_default();
            code_path = Some(format!("{path}Keccak kernel {kernel}"));
        }
        Ok(Loaded { scheme: calls.on(hash).into_scheme(), code_path })
    }

    fn keys(&self, _algorithm: &Algorithm) -> Keys {
        Keys::BYTES
    }

    /// Its hook for randomness already heeds the stream.
    fn make_repeatable(&self) -> Result<()> {
        Ok(())
    }

    fn hash_watcher(&self, algorithm: &Algorithm) -> Result<HashWatcher> {
        let original = original(algorithm);
        if let Some(reason) = self.0.obstacle(original) {
            return Err(Error::Unsupported(reason));
        }
        // What our Keccak can replace, the watcher can see.
        Self(self.0, Keccak::Own).load(original).map(|_| HashWatcher::new())
    }
}

/// The algorithm whose code runs `algorithm`: itself, unless it is a variant.
fn original(algorithm: &Algorithm) -> &Algorithm {
    algorithm.variant_of.as_deref().and_then(catalogue::listed).unwrap_or(algorithm)
}

fn turbo_shake(original: &Algorithm) -> Option<&'static Algorithm> {
    let variant = catalogue::listed(&format!("{}-TurboSHAKE", original.name));
    variant.filter(|variant| variant.variant_of.as_ref() == Some(&original.name))
}

impl Code {
    fn calls(self, algorithm: &Algorithm) -> Option<Calls> {
        let is_it =
            |name: &&str| catalogue::listed(name).is_some_and(|it| it.name == algorithm.name);
        let name = ffi::listings().map(|listing| listing.name).find(is_it)?;
        Some(match algorithm.kind {
            AlgorithmType::Kem => {
                let mut calls = KemCalls::dispatched(name)?;
                if self == Self::Portable {
                    calls.functions = portable::kem(name)?;
                }
                Calls::Kem(calls)
            }
            AlgorithmType::Signature => {
                let mut calls = SignatureCalls::dispatched(name)?;
                if self == Self::Portable {
                    calls.functions = portable::signature(name)?;
                }
                Calls::Signature(calls)
            }
        })
    }

    /// Why this code's hashing is out of reach of liboqs's callbacks, if it is.
    fn obstacle(self, algorithm: &Algorithm) -> Option<String> {
        reach::obstacle(algorithm).filter(|_| self == Self::Dispatched)
    }
}

#[derive(Clone, Copy)]
enum Calls {
    Kem(KemCalls),
    Signature(SignatureCalls),
}

impl Calls {
    fn on(mut self, hash: Hash) -> Self {
        match &mut self {
            Self::Kem(calls) => calls.hash = hash,
            Self::Signature(calls) => calls.hash = hash,
        }
        self
    }

    fn into_scheme(self) -> Scheme {
        match self {
            Self::Kem(calls) => Scheme::kem(OqsKem(calls)),
            Self::Signature(calls) => Scheme::signer(OqsSigner(calls)),
        }
    }
}

/// A key as liboqs holds it: its bytes, with no parsed form.
struct Key<C> {
    calls: C,
    bytes: Vec<u8>,
}

impl<C: Copy> Key<C> {
    fn boxed(calls: C, what: &str, bytes: &[u8], length: usize) -> Result<Box<Self>> {
        guards::expect_length(what, bytes, length)?;
        Ok(Box::new(Self { calls, bytes: bytes.to_vec() }))
    }
}
