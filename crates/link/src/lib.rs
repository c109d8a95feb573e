//! Emulated links: the kernel's own TCP and UDP in two private network namespaces, and a relay
//! that carries each packet from one to the other after its delay, or loses it.
//!
//! A process calls [`isolate`](pqlab_platform::network::isolate) once, makes a [`Network`], and has it [`carry`](Network::carry)
//! connections. The server has a range of addresses, and each is reached over a link of its own,
//! so connections side by side share no queue, no run of losses and no cached TCP metrics.
//!
//! Internal to pqlab: this Rust API may change in any release.

mod packet;
pub mod pcap;
mod relay;
mod shaper;
mod trace;

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::ops::Range;

use pqlab_model::handshake::Side;
use pqlab_model::link::Link;
use pqlab_platform::network::{CLIENTS, Ends, Isolation, PREFIX_BITS, Refusal, SERVERS};

pub use self::relay::Carried;
pub use self::trace::{Passage, Trace};

const ADDRESSES: u32 = 1 << (32 - PREFIX_BITS);

/// Two namespaces that nothing else can reach. They end with this value, or with the process.
pub struct Network {
    ends: Ends,
    link: Link,
}

/// What the relay is to carry.
pub struct Order<'a> {
    /// The numbers of the links. Packets on any other are dropped.
    pub links: Range<u32>,
    /// With a link's number, it decides which of its packets are lost, and their jitter.
    pub seed: u64,
    /// Keep the packets' bytes.
    pub capture: bool,
    /// CPUs that the ends do not use. Without any, the relay shares its caller's.
    pub cpus: &'a [usize],
}

impl Network {
    /// `client` counts from 0, and gives the client its address: 10.0.0.1 and up.
    pub fn new(isolation: &Isolation, link: &Link, client: u32) -> Result<Self, Refusal> {
        let client = Ipv4Addr::from_bits(CLIENTS.to_bits() + client % (ADDRESSES - 1) + 1);
        Ok(Self { ends: Ends::new(isolation, link, client)?, link: *link })
    }

    /// Moves the calling thread to one side for good: its new sockets and children belong there.
    pub fn enter(&self, side: Side) -> io::Result<()> {
        self.ends.enter(side)
    }

    /// The server's address at the far end of link `number`.
    pub fn server(number: u32) -> Ipv4Addr {
        Ipv4Addr::from_bits(SERVERS.to_bits() + number % ADDRESSES)
    }

    /// Relays packets for as long as `work` runs.
    pub fn carry<T>(
        &self,
        order: &Order<'_>,
        work: impl FnOnce() -> T,
    ) -> io::Result<(T, Carried)> {
        let (stop, mut stopper) = io::pipe()?;
        let relay = relay::Relay::new(&self.ends, &self.link, order)?;
        std::thread::scope(|scope| {
            let relay =
                std::thread::Builder::new().spawn_scoped(scope, move || relay.run(&stop))?;
            let output = work();
            // A child that is being started may hold a copy of the pipe, so closing it is not enough.
            _ = stopper.write_all(&[0]);
            drop(stopper);
            let carried = relay.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok((output, carried?))
        })
    }
}
