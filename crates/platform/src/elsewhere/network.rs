//! Systems without network namespaces. [`isolate`] refuses, so nothing else here can be reached.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::time::SystemTime;

use pqlab_model::handshake::Side;
use pqlab_model::link::Link;

use crate::network::Refusal;

pub struct Isolation(Infallible);

pub fn isolate() -> Result<Isolation, Refusal> {
    Err(Refusal(
        "only Linux has network namespaces. Run pqlab in a Linux virtual machine, or there with --host"
            .into(),
    ))
}

pub fn private_folder(isolation: &Isolation) -> io::Result<PathBuf> {
    match isolation.0 {}
}

pub struct Ends(Infallible);

impl Ends {
    pub fn new(isolation: &Isolation, _: &Link, _: Ipv4Addr) -> Result<Self, Refusal> {
        match isolation.0 {}
    }

    pub fn enter(&self, _: Side) -> io::Result<()> {
        match self.0 {}
    }

    pub fn port(&self, _: Side) -> BorrowedFd<'_> {
        match self.0 {}
    }

    pub fn receive(&self, _: Side, _: &mut [u8]) -> io::Result<Option<(usize, SystemTime)>> {
        match self.0 {}
    }

    pub fn send(&self, _: Side, _: &[u8]) -> io::Result<()> {
        match self.0 {}
    }

    pub fn overruns(&self) -> io::Result<u64> {
        match self.0 {}
    }
}
