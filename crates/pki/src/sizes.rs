//! The sizes of a key pair in DER.

use pqlab_model::measured_sizes::EncodedSizes;

use crate::{KeyForm, PrivateKey, Result, has_private_oid, spki};

impl PrivateKey {
    pub fn encoded_sizes(&self) -> Result<EncodedSizes> {
        let with_seed = |form| self.seed.is_some().then(|| self.to_pkcs8(form).len());
        Ok(EncodedSizes {
            spki_bytes: spki(&self.algorithm, &self.public_key).len(),
            pkcs8_seed_bytes: with_seed(KeyForm::Seed),
            pkcs8_expanded_bytes: self.to_pkcs8(KeyForm::Expanded).len(),
            pkcs8_both_bytes: with_seed(KeyForm::Both),
            private_oid: has_private_oid(&self.algorithm),
        })
    }
}
