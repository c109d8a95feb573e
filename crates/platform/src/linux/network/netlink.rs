//! The four requests of rtnetlink(7) that set a namespace up. They act on the one it was opened in.

use std::io;
use std::net::Ipv4Addr;
use std::os::fd::OwnedFd;

use libc::{IFLA_ADDRESS, IFLA_IFNAME, IFLA_INFO_DATA, IFLA_INFO_KIND, IFLA_LINKINFO, IFLA_MTU};
use pqlab_model::link::Link;
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netdevice};

use super::{INNER, INNER_HARDWARE_ADDRESS, OUTER};
use crate::network::PREFIX_BITS;

/// From linux/veth.h and linux/rtnetlink.h.
const VETH_INFO_PEER: u16 = 1;
const RTAX_INITCWND: u16 = 11;
const RTAX_CC_ALGO: u16 = 16;
const HEADER_BYTES: usize = 16;

pub(super) struct Netlink(OwnedFd);

impl Netlink {
    pub(super) fn open() -> io::Result<Self> {
        let (family, flags) = (AddressFamily::NETLINK, SocketFlags::CLOEXEC);
        Ok(Self(rustix::net::socket_with(family, SocketType::RAW, flags, None)?))
    }

    pub(super) fn index(&self, device: &str) -> io::Result<u32> {
        Ok(netdevice::name_to_index(&self.0, device)?)
    }

    pub(super) fn add_pair(&self, mtu: u32) -> io::Result<()> {
        let end = |name| {
            let mtu = attribute(IFLA_MTU, &mtu.to_ne_bytes());
            [device(libc::IFF_NOARP), text(IFLA_IFNAME, name), mtu].concat()
        };
        let peer = attribute(IFLA_INFO_DATA, &attribute(VETH_INFO_PEER, &end(OUTER)));
        let kind = attribute(IFLA_LINKINFO, &[text(IFLA_INFO_KIND, "veth"), peer].concat());
        let address = attribute(IFLA_ADDRESS, &INNER_HARDWARE_ADDRESS);
        self.ask(libc::RTM_NEWLINK, &[end(INNER), address, kind])
    }

    pub(super) fn bring_up(&self, name: &str) -> io::Result<()> {
        self.ask(libc::RTM_SETLINK, &[device(libc::IFF_UP), text(IFLA_IFNAME, name)])
    }

    /// Makes every address of the prefix the namespace's own.
    pub(super) fn own(&self, (address, bits): (Ipv4Addr, u8)) -> io::Result<()> {
        let local = route(bits, libc::RT_TABLE_LOCAL, libc::RT_SCOPE_HOST, libc::RTN_LOCAL);
        let through = attribute(libc::RTA_OIF, &self.index("lo")?.to_ne_bytes());
        self.ask(libc::RTM_NEWROUTE, &[local, attribute(libc::RTA_DST, &address.octets()), through])
    }

    /// The window and the congestion control are the route's, so they hold for any program's sockets.
    pub(super) fn route(&self, peers: Ipv4Addr, source: Ipv4Addr, link: &Link) -> io::Result<()> {
        let window = attribute(RTAX_INITCWND, &link.initcwnd.to_ne_bytes());
        let request = [
            route(PREFIX_BITS, libc::RT_TABLE_MAIN, libc::RT_SCOPE_LINK, libc::RTN_UNICAST),
            attribute(libc::RTA_DST, &peers.octets()),
            attribute(libc::RTA_PREFSRC, &source.octets()),
            attribute(libc::RTA_OIF, &self.index(INNER)?.to_ne_bytes()),
            attribute(libc::RTA_METRICS, &[window, text(RTAX_CC_ALGO, link.cc.as_str())].concat()),
        ];
        self.ask(libc::RTM_NEWROUTE, &request)
    }

    fn ask(&self, kind: u16, parts: &[Vec<u8>]) -> io::Result<()> {
        let body = parts.concat();
        let flags = (libc::NLM_F_REQUEST | libc::NLM_F_ACK | libc::NLM_F_CREATE) as u16;
        let length = ((HEADER_BYTES + body.len()) as u32).to_ne_bytes();
        let header = [&length[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]].concat();
        rustix::net::send(&self.0, &[header, body].concat(), SendFlags::empty())?;
        // An acknowledgement is a header and an error number. The rest repeats the request.
        let mut answer = [0; HEADER_BYTES + 4];
        rustix::net::recv(&self.0, &mut answer[..], RecvFlags::empty())?;
        let [.., a, b, c, d] = answer;
        match i32::from_ne_bytes([a, b, c, d]) {
            0 => Ok(()),
            errno => Err(io::Error::from_raw_os_error(-errno)),
        }
    }
}

/// An `ifinfomsg` that sets one flag.
fn device(flag: i32) -> Vec<u8> {
    [0, 0, flag, flag].map(i32::to_ne_bytes).concat()
}

/// An `rtmsg`.
fn route(prefix_bits: u8, table: u8, scope: u8, kind: u8) -> Vec<u8> {
    vec![
        libc::AF_INET as u8,
        prefix_bits,
        0,
        0,
        table,
        libc::RTPROT_STATIC,
        scope,
        kind,
        0,
        0,
        0,
        0,
    ]
}

fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    let length = (4 + value.len()) as u16;
    let mut attribute = [&length.to_ne_bytes(), &kind.to_ne_bytes(), value].concat();
    attribute.resize(attribute.len().next_multiple_of(4), 0);
    attribute
}

fn text(kind: u16, value: &str) -> Vec<u8> {
    attribute(kind, &[value.as_bytes(), &[0]].concat())
}
