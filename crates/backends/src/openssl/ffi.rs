//! The EVP calls that the `openssl` crate has no safe form of.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::ptr::{null, null_mut};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::bn::BigNumRef;
use openssl::error::ErrorStack;
use openssl::pkey::{PKey, Private, Public};
use openssl::pkey_ctx::{PkeyCtx, PkeyCtxRef};
use openssl_sys as sys;

use crate::{Encapsulated, Error, Result};

/// A named parameter of a provider's algorithm.
#[derive(Clone, Copy)]
pub(super) enum Param<'a> {
    Bytes(&'static CStr, &'a [u8]),
    /// A C string, because OpenSSL takes a length of zero to mean "up to the NUL".
    Text(&'static CStr, &'a CStr),
    Unsigned(&'static CStr, u32),
    Number(&'static CStr, &'a BigNumRef),
}

pub(super) fn generate(key_type: &str, params: &[Param<'_>]) -> Result<PKey<Private>> {
    let mut context = context_for(key_type)?;
    context.keygen_init()?;
    set_params(&mut context, params)?;
    Ok(context.keygen()?)
}

pub(super) fn import_public(key_type: &str, params: &[Param<'_>]) -> Result<PKey<Public>> {
    import(key_type, sys::EVP_PKEY_PUBLIC_KEY, params)
}

pub(super) fn import_secret(key_type: &str, params: &[Param<'_>]) -> Result<PKey<Private>> {
    import(key_type, sys::EVP_PKEY_KEYPAIR, params)
}

fn import<Part>(key_type: &str, selection: c_int, params: &[Param<'_>]) -> Result<PKey<Part>> {
    let (context, params) = (context_for(key_type)?, ParamArray::new(params)?);
    let mut key = null_mut();
    // SAFETY: the context and parameters outlive the calls, and on success the key is ours.
    unsafe {
        ok(sys::EVP_PKEY_fromdata_init(context.as_ptr()))?;
        ok(sys::EVP_PKEY_fromdata(context.as_ptr(), &mut key, selection, params.0))?;
        Ok(PKey::from_ptr(key))
    }
}

pub(super) fn byte_parameter<Part>(key: &PKey<Part>, name: &CStr) -> Result<Vec<u8>> {
    let (key, name, mut length) = (key.as_ptr(), name.as_ptr(), 0);
    // SAFETY: the first call writes only the length, and the second is told the buffer's.
    unsafe {
        ok(sys::EVP_PKEY_get_octet_string_param(key, name, null_mut(), 0, &mut length))?;
        let mut bytes = vec![0; length];
        ok(sys::EVP_PKEY_get_octet_string_param(
            key,
            name,
            bytes.as_mut_ptr(),
            length,
            &mut length,
        ))?;
        bytes.truncate(length);
        Ok(bytes)
    }
}

pub(super) fn set_params<Part>(context: &mut PkeyCtxRef<Part>, params: &[Param<'_>]) -> Result<()> {
    if params.is_empty() {
        return Ok(());
    }
    let params = ParamArray::new(params)?;
    // SAFETY: both live through the call, which copies what it keeps.
    ok(unsafe { sys::EVP_PKEY_CTX_set_params(context.as_ptr(), params.0) })
}

pub(super) fn encapsulate(key: &PKey<Public>, params: &[Param<'_>]) -> Result<Encapsulated> {
    let mut context = PkeyCtx::new(key)?;
    let (raw, mut c_len, mut s_len) = (context.as_ptr(), 0, 0);
    // SAFETY: the context lives throughout. The buffers have the lengths that the first call gave.
    unsafe {
        ok(sys::EVP_PKEY_encapsulate_init(raw, null()))?;
        set_params(&mut context, params)?;
        ok(sys::EVP_PKEY_encapsulate(raw, null_mut(), &mut c_len, null_mut(), &mut s_len))?;
        let (mut ciphertext, mut shared_secret) = (vec![0; c_len], vec![0; s_len]);
        let (c, s) = (ciphertext.as_mut_ptr(), shared_secret.as_mut_ptr());
        ok(sys::EVP_PKEY_encapsulate(raw, c, &mut c_len, s, &mut s_len))?;
        Ok(Encapsulated { ciphertext, shared_secret })
    }
}

pub(super) fn decapsulate(key: &PKey<Private>, ciphertext: &[u8]) -> Result<Vec<u8>> {
    let context = PkeyCtx::new(key)?;
    let (raw, c, c_len, mut length) = (context.as_ptr(), ciphertext.as_ptr(), ciphertext.len(), 0);
    // SAFETY: the context lives throughout. The buffer has the length that the first call gave.
    unsafe {
        ok(sys::EVP_PKEY_decapsulate_init(raw, null()))?;
        ok(sys::EVP_PKEY_decapsulate(raw, null_mut(), &mut length, c, c_len))?;
        let mut shared_secret = vec![0; length];
        ok(sys::EVP_PKEY_decapsulate(raw, shared_secret.as_mut_ptr(), &mut length, c, c_len))?;
        Ok(shared_secret)
    }
}

fn context_for(key_type: &str) -> Result<PkeyCtx<()>> {
    let name = CString::new(key_type).map_err(|error| Error::Failed(error.to_string()))?;
    // SAFETY: the name lives through the call, and a context that is not null is ours.
    unsafe {
        let context = sys::EVP_PKEY_CTX_new_from_name(null_mut(), name.as_ptr(), null());
        ok((!context.is_null()).into()).map(|()| PkeyCtx::from_ptr(context))
    }
}

/// An `OSSL_PARAM` array that owns its values.
pub(super) struct ParamArray(*mut sys::OSSL_PARAM);

impl ParamArray {
    pub(super) fn as_ptr(&self) -> *const sys::OSSL_PARAM {
        self.0
    }

    pub(super) fn new(params: &[Param<'_>]) -> Result<Self> {
        // SAFETY: the builder borrows the values until `to_param` copies them, and is then freed.
        unsafe {
            let builder = sys::OSSL_PARAM_BLD_new();
            ok((!builder.is_null()).into())?;
            let pushed = params.iter().try_for_each(|param| {
                ok(match *param {
                    Param::Bytes(name, bytes) => {
                        let (data, length) = (bytes.as_ptr().cast(), bytes.len());
                        sys::OSSL_PARAM_BLD_push_octet_string(builder, name.as_ptr(), data, length)
                    }
                    Param::Text(name, text) => {
                        let (data, length) = (text.as_ptr(), text.count_bytes());
                        sys::OSSL_PARAM_BLD_push_utf8_string(builder, name.as_ptr(), data, length)
                    }
                    Param::Unsigned(name, value) => {
                        sys::OSSL_PARAM_BLD_push_uint(builder, name.as_ptr(), value)
                    }
                    Param::Number(name, value) => {
                        sys::OSSL_PARAM_BLD_push_BN(builder, name.as_ptr(), value.as_ptr())
                    }
                })
            });
            let array = Self(sys::OSSL_PARAM_BLD_to_param(builder));
            sys::OSSL_PARAM_BLD_free(builder);
            pushed.and(ok((!array.0.is_null()).into())).map(|()| array)
        }
    }
}

impl Drop for ParamArray {
    fn drop(&mut self) {
        // SAFETY: the array is ours, or null, which is allowed.
        unsafe { sys::OSSL_PARAM_free(self.0) }
    }
}

pub(super) fn ok(status: c_int) -> Result<()> {
    if status > 0 { Ok(()) } else { Err(ErrorStack::get().into()) }
}
