//! Each side is a network namespace with a veth pair, whose second end belongs to the relay.

mod namespace;
mod netlink;
mod port;

use std::fs::File;
use std::io;
use std::net::Ipv4Addr;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::SystemTime;

use pqlab_model::handshake::Side;
use pqlab_model::link::Link;
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

pub use self::namespace::{Isolation, isolate, private_folder};
use self::netlink::Netlink;
use self::port::Port;
use crate::network::{CLIENTS, PREFIX_BITS, Refusal, SERVERS};

/// The end of the pair that the side's own stack uses, and the one that the relay does.
const INNER: &str = "inner";
const OUTER: &str = "outer";
/// Without ARP the inner end sends to its own hardware address, so the outer end's stack ignores it.
const INNER_HARDWARE_ADDRESS: [u8; 6] = [2, 0, 0, 0, 0, 1];

/// The client's end, and the server's.
pub struct Ends([End; 2]);

struct End {
    namespace: File,
    port: Port,
}

impl Ends {
    pub fn new(_: &Isolation, link: &Link, client: Ipv4Addr) -> Result<Self, Refusal> {
        let end = |own, peers| {
            // The thread that makes a namespace cannot leave it.
            let made =
                std::thread::scope(|scope| scope.spawn(|| End::new(link, own, peers)).join());
            made.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        Ok(Self([end((client, 32), SERVERS)?, end((SERVERS, PREFIX_BITS), CLIENTS)?]))
    }

    pub fn enter(&self, side: Side) -> io::Result<()> {
        let namespace = self.0[side as usize].namespace.as_fd();
        Ok(move_into_link_name_space(namespace, Some(LinkNameSpaceType::Network))?)
    }

    /// Readable when `side` has sent a packet.
    pub fn port(&self, side: Side) -> BorrowedFd<'_> {
        self.0[side as usize].port.as_fd()
    }

    /// The length of a packet that `from` has sent, and when it did.
    pub fn receive(
        &self,
        from: Side,
        buffer: &mut [u8],
    ) -> io::Result<Option<(usize, SystemTime)>> {
        self.0[from as usize].port.receive(buffer)
    }

    pub fn send(&self, to: Side, packet: &[u8]) -> io::Result<()> {
        self.0[to as usize].port.send(packet)
    }

    /// Packets that were dropped unread since the last call.
    pub fn overruns(&self) -> io::Result<u64> {
        self.0.iter().map(|end| end.port.overruns()).sum()
    }
}

impl End {
    /// `own` is an address with the length of its prefix.
    fn new(link: &Link, own: (Ipv4Addr, u8), peers: Ipv4Addr) -> Result<Self, Refusal> {
        let failed = |what: &str, next_step: &str| {
            let (what, next_step) = (what.to_owned(), next_step.to_owned());
            move |error: io::Error| Refusal(format!("{what} ({error}). {next_step}"))
        };
        let forbidden = |what: &str| failed(what, namespace::IN_A_CONTAINER);
        let namespace = namespace::new_network()?;
        let netlink = Netlink::open().map_err(forbidden("netlink sockets are refused"))?;
        netlink.add_pair(link.mtu).map_err(failed(
            "the kernel makes no veth device",
            "Load its module with `sudo modprobe veth`",
        ))?;
        let set_up = || {
            ["lo", OUTER, INNER].into_iter().try_for_each(|device| netlink.bring_up(device))?;
            port::compute_checksums(INNER)?;
            netlink.own(own)
        };
        set_up().map_err(forbidden("a veth device cannot be set up"))?;
        netlink.route(peers, own.0, link).map_err(failed(
            &format!("the kernel takes no route with cc={}", link.cc),
            &format!("Load its module with `sudo modprobe tcp_{}`, or choose another", link.cc),
        ))?;
        let port = netlink.index(OUTER).and_then(Port::open);
        Ok(Self { namespace, port: port.map_err(forbidden("packet sockets are refused"))? })
    }
}
