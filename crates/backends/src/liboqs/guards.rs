//! What a caller of liboqs must check, whether the library is linked or loaded.

use std::borrow::Cow;
use std::ffi::c_int;

use crate::{Error, Result};

pub(crate) fn expect_length(what: &str, bytes: &[u8], length: usize) -> Result<()> {
    match bytes.len() {
        actual if actual == length => Ok(()),
        actual => Err(Error::Failed(format!("the {what} has {actual} bytes, not {length}"))),
    }
}

/// `signature` with zeros up to `longest` bytes, since some algorithms read a whole signature
/// whatever length they are told.
pub(crate) fn padded(signature: &[u8], longest: usize) -> Cow<'_, [u8]> {
    if signature.len() >= longest {
        return Cow::Borrowed(signature);
    }
    let mut whole = vec![0; longest];
    whole[..signature.len()].copy_from_slice(signature);
    Cow::Owned(whole)
}

pub(crate) fn succeeded(status: c_int, what: &str) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(Error::Failed(format!("liboqs reports that {what} failed"))),
    }
}
