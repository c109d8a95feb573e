//! The relay's socket on a device, which reads and writes IP packets; see packet(7).
#![allow(unsafe_code)]

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::{Duration, SystemTime};

use rustix::net::{AddressFamily, SocketFlags, SocketType, socket_with, sockopt};

use super::INNER_HARDWARE_ADDRESS;

/// From linux/ethtool.h and linux/sockios.h.
const ETHTOOL_STXCSUM: u32 = 0x17;
const SIOCETHTOOL: u32 = 0x8946;
/// The kernel grants what net.core.rmem_max allows of this.
const WISHED_BUFFER_BYTES: usize = 16 << 20;
const ADDRESS_BYTES: libc::socklen_t = size_of::<libc::sockaddr_ll>() as _;

pub(super) struct Port {
    socket: OwnedFd,
    address: libc::sockaddr_ll,
}

impl Port {
    pub(super) fn open(device: u32) -> io::Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket = socket_with(AddressFamily::PACKET, SocketType::DGRAM, flags, None)?;
        sockopt::set_socket_recv_buffer_size(&socket, WISHED_BUFFER_BYTES)?;
        let mut address = libc::sockaddr_ll {
            sll_family: libc::AF_PACKET as u16,
            sll_protocol: (libc::ETH_P_IP as u16).to_be(),
            sll_ifindex: device as i32,
            sll_hatype: 0,
            sll_pkttype: 0,
            sll_halen: INNER_HARDWARE_ADDRESS.len() as u8,
            sll_addr: [0; 8],
        };
        address.sll_addr[..INNER_HARDWARE_ADDRESS.len()].copy_from_slice(&INNER_HARDWARE_ADDRESS);
        let (fd, on): (_, libc::c_int) = (socket.as_raw_fd(), 1);
        let (level, stamps) = (libc::SOL_SOCKET, libc::SO_TIMESTAMPNS);
        // SAFETY: both calls only read a value of the length that they are given.
        unsafe {
            checked(libc::bind(fd, (&raw const address).cast(), ADDRESS_BYTES) as isize)?;
            checked(libc::setsockopt(fd, level, stamps, (&raw const on).cast(), 4) as isize)?;
        }
        Ok(Self { socket, address })
    }

    /// A packet's length and the kernel's stamp on it, if one is waiting.
    pub(super) fn receive(&self, buffer: &mut [u8]) -> io::Result<Option<(usize, SystemTime)>> {
        #[repr(C)]
        struct Control {
            header: libc::cmsghdr,
            stamp: libc::timespec,
        }
        let mut data = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        // SAFETY: both hold only integers and raw pointers, for which zero is valid.
        let (mut message, mut control): (libc::msghdr, Control) = unsafe { std::mem::zeroed() };
        (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
        message.msg_control = (&raw mut control).cast();
        message.msg_controllen = size_of::<Control>() as _;
        // SAFETY: `message` points to `buffer` and `control`, with their lengths, and they outlive it.
        let length = match checked(unsafe { libc::recvmsg(self.fd(), &raw mut message, 0) }) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            length => length?,
        };
        let Control { header, stamp } = control;
        let since = Duration::new(stamp.tv_sec as u64, stamp.tv_nsec as u32);
        let is_stamped = header.cmsg_type == libc::SCM_TIMESTAMPNS;
        Ok(Some((
            length,
            if is_stamped { SystemTime::UNIX_EPOCH + since } else { SystemTime::now() },
        )))
    }

    pub(super) fn send(&self, packet: &[u8]) -> io::Result<()> {
        let (bytes, to) = (packet.as_ptr().cast(), (&raw const self.address).cast());
        // SAFETY: the call only reads `packet` and the address, each within its length.
        checked(unsafe { libc::sendto(self.fd(), bytes, packet.len(), 0, to, ADDRESS_BYTES) })
            .map(drop)
    }

    pub(super) fn overruns(&self) -> io::Result<u64> {
        let mut counts = libc::tpacket_stats { tp_packets: 0, tp_drops: 0 };
        let mut length = size_of_val(&counts) as libc::socklen_t;
        let (level, name, into) = (libc::SOL_PACKET, libc::PACKET_STATISTICS, &raw mut counts);
        // SAFETY: the call writes at most `length` bytes, which is the size of `counts`.
        let result =
            unsafe { libc::getsockopt(self.fd(), level, name, into.cast(), &raw mut length) };
        checked(result as isize)?;
        Ok(counts.tp_drops.into())
    }

    fn fd(&self) -> libc::c_int {
        self.socket.as_raw_fd()
    }
}

impl AsFd for Port {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// Turns checksum offload off, and with it segmentation offload. A veth device would otherwise hand
/// the relay packets of 64 KiB with no valid checksum.
pub(super) fn compute_checksums(device: &str) -> io::Result<()> {
    let socket = socket_with(AddressFamily::INET, SocketType::DGRAM, SocketFlags::CLOEXEC, None)?;
    let mut command = [ETHTOOL_STXCSUM, 0];
    // SAFETY: it holds only integers and raw pointers, for which zero is valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    let name = request.ifr_name.iter_mut().take(libc::IFNAMSIZ - 1);
    name.zip(device.bytes()).for_each(|(letter, byte)| *letter = byte as _);
    request.ifr_ifru.ifru_data = (&raw mut command).cast();
    // SAFETY: the name ends in a zero, and the data is the `ethtool_value` that this command takes.
    checked(unsafe { libc::ioctl(socket.as_raw_fd(), SIOCETHTOOL as _, &raw mut request) } as _)
        .map(drop)
}

fn checked(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::last_os_error())
}
