//! What a pair needs from a stack, so that both stacks are driven and timed by the same code.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use pqlab_model::case::{Fault, Status};
use pqlab_model::handshake::Side;

use crate::channel::Channel;
use crate::quic;
use crate::wire::Secrets;

/// TLS_AES_128_GCM_SHA256, the suite of every measured handshake.
pub(crate) const CIPHER_SUITE: u16 = 0x1301;

/// Names the keys that the two ends export and compare (RFC 5705, 4).
pub(crate) const EXPORTER_LABEL: &str = "EXPERIMENTAL pqlab";

/// A stack's configurations for one case.
pub(crate) trait Configured: Send + Sync {
    /// Shares the server's configuration, and has a client with a ticket store of its own.
    fn peers(&self) -> Box<dyn Peers>;

    /// Peers like the others, whose server logs its secrets.
    fn logging_peers(&self, secrets: Arc<Secrets>) -> Result<Box<dyn Peers>, Fault>;

    /// The same configurations for quinn, if the stack is the one that it runs on.
    fn quic_peers(&self) -> Option<quic::Peers> {
        None
    }
}

pub(crate) trait Peers: Send {
    fn client(&self, channel: Channel) -> Result<Box<dyn Endpoint>, Fault>;

    fn server(&self, channel: Channel) -> Result<Box<dyn Endpoint>, Fault>;
}

/// One end of one connection. No method blocks.
pub(crate) trait Endpoint {
    /// Goes as far as the bytes at hand allow. True once this end has finished and sent everything.
    fn advance(&mut self) -> Result<bool, Fault>;

    /// Sends what is pending, then takes what it can of `bytes`. After 0, offer the same bytes again.
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Fault>;

    /// Reads application data; 0 if none has arrived.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Fault>;

    fn channel(&self) -> &Channel;

    /// Closes the connection, keeps its ticket, and tells what it was.
    fn finish(self: Box<Self>) -> Result<Negotiated, Fault>;
}

/// What one end says of a finished handshake.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Negotiated {
    pub(crate) cipher_suite: Option<u16>,
    pub(crate) group: Option<u16>,
    /// The scheme of the server's CertificateVerify. Only a client need tell it.
    pub(crate) scheme: Option<u16>,
    pub(crate) resumed: bool,
    pub(crate) peer_authenticated: bool,
    /// Whether the peer's certificates came compressed.
    pub(crate) decompressed: bool,
    /// Keys that derive from the whole handshake.
    pub(crate) exported: Vec<u8>,
}

pub(crate) fn ended(side: Side, cause: impl Display) -> Fault {
    Fault::wrong_answer(format!("the {side} ended the handshake: {cause}"))
}

pub(crate) fn transport_fault(error: io::Error) -> Fault {
    let status = match error.kind() {
        ErrorKind::TimedOut => Status::TimedOut,
        _ => Status::Crashed,
    };
    Fault::new(status, format!("the transport failed: {error}"))
}
