//! Two private network namespaces, and a socket on each that takes its packets off the wire.

use std::net::Ipv4Addr;

pub use crate::os::network::{Ends, Isolation, isolate, private_folder};

/// The client's address lies above the first, and the server has all of the second.
pub const CLIENTS: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 0);
pub const SERVERS: Ipv4Addr = Ipv4Addr::new(10, 128, 0, 0);
pub const PREFIX_BITS: u8 = 9;

/// Why there can be no link here, with the way to allow one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("links cannot be emulated here: {0}")]
pub struct Refusal(pub(crate) String);
