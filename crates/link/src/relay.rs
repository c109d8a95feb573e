//! The relay: one thread that reads both sides' packets, holds each until its time, and notes it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, PipeReader};
use std::time::{Duration, Instant, SystemTime};

use pqlab_model::handshake::Side;
use pqlab_model::link::Link;
use pqlab_platform::network::{Ends, SERVERS};
use pqlab_platform::thread;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use crate::packet::Headers;
use crate::shaper::Shaper;
use crate::trace::{Passage, Trace};
use crate::{ADDRESSES, Order};

const SIDES: [Side; 2] = [Side::Client, Side::Server];
/// Waking from sleep takes about this long, so a relay with a CPU of its own spins through it.
const SPIN: Duration = Duration::from_micros(200);
/// Reading pauses after this many packets, for those that are due.
const READS_IN_A_ROW: usize = 16;
/// Beyond this many bytes on one link, a capture keeps only the packets' headers.
const MOST_CAPTURED_BYTES: usize = 1 << 20;
const HEADER_BYTES: usize = 96;

/// What the relay carried.
pub struct Carried {
    /// One for each link of the order.
    pub traces: Vec<Trace>,
    /// For each packet that was delivered, by how much it missed its time. Sorted.
    pub lateness: Vec<Duration>,
    /// Packets that the kernel dropped before the relay had read them.
    pub overruns: u64,
}

pub(crate) struct Relay<'a> {
    ends: &'a Ends,
    order: &'a Order<'a>,
    lanes: Vec<Lane>,
    waiting: BinaryHeap<Reverse<Waiting>>,
    lateness: Vec<Duration>,
    /// One moment on both clocks. The kernel stamps packets with the calendar's.
    epoch: (Instant, SystemTime),
    buffer: Vec<u8>,
}

struct Lane {
    shapers: [Shaper; 2],
    trace: Trace,
    captured_bytes: usize,
}

/// Ordered by time, and then as sent.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    due: Instant,
    lane: usize,
    passage: usize,
    packet: Vec<u8>,
}

impl<'a> Relay<'a> {
    pub(crate) fn new(ends: &'a Ends, link: &Link, order: &'a Order<'a>) -> io::Result<Self> {
        let epoch = (Instant::now(), SystemTime::now());
        let lane = |number| Lane {
            shapers: SIDES.map(|from| Shaper::new(link, order.seed, number, from)),
            trace: Trace::default(),
            captured_bytes: 0,
        };
        // Reading the count resets it.
        ends.overruns()?;
        Ok(Self {
            ends,
            order,
            lanes: order.links.clone().map(lane).collect(),
            waiting: BinaryHeap::new(),
            lateness: Vec::new(),
            epoch,
            buffer: vec![0; 1 << 16],
        })
    }

    /// Until `stop` can be read.
    pub(crate) fn run(mut self, stop: &PipeReader) -> io::Result<Carried> {
        thread::sharpen_timers();
        let has_own_cpu = thread::pin(self.order.cpus).is_ok();
        let spin = if has_own_cpu { SPIN } else { Duration::ZERO };
        loop {
            let busy = self.read()?;
            let due = self.waiting.peek().map(|next| next.0.due);
            let left = due.map(|due| due.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                self.deliver()?;
            } else if !busy && self.sleep(stop, left.map(|left| left.saturating_sub(spin)))? {
                break;
            }
        }
        while self.read()? {}
        self.lateness.sort_unstable();
        Ok(Carried {
            traces: self.lanes.into_iter().map(|lane| lane.trace).collect(),
            lateness: self.lateness,
            overruns: self.ends.overruns()?,
        })
    }

    /// True if it is to stop.
    fn sleep(&self, stop: &PipeReader, limit: Option<Duration>) -> io::Result<bool> {
        let [client, server] = SIDES.map(|side| self.ends.port(side));
        let mut watched = [
            PollFd::new(stop, PollFlags::IN),
            PollFd::new(&client, PollFlags::IN),
            PollFd::new(&server, PollFlags::IN),
        ];
        match poll(&mut watched, limit.and_then(|limit| limit.try_into().ok()).as_ref()) {
            Ok(_) | Err(Errno::INTR) => Ok(!watched[0].revents().is_empty()),
            Err(errno) => Err(errno.into()),
        }
    }

    /// True if more may be waiting.
    fn read(&mut self) -> io::Result<bool> {
        let mut more = false;
        for from in SIDES {
            for count in 1..=READS_IN_A_ROW {
                let Some((length, stamp)) = self.ends.receive(from, &mut self.buffer)? else {
                    break;
                };
                self.admit(from, self.buffer[..length].to_vec(), stamp);
                more |= count == READS_IN_A_ROW;
            }
        }
        Ok(more)
    }

    /// The delay runs from the kernel's stamp, so a packet that is read late is not late for that.
    fn admit(&mut self, from: Side, packet: Vec<u8>, stamp: SystemTime) {
        let Some(headers) = Headers::of(&packet) else { return };
        let server = if from == Side::Server { headers.source } else { headers.destination };
        let first = SERVERS.to_bits().wrapping_add(self.order.links.start);
        let index = (server.to_bits().wrapping_sub(first) % ADDRESSES) as usize;
        let Some(lane) = self.lanes.get_mut(index) else { return };
        let since_epoch = stamp.duration_since(self.epoch.1).unwrap_or_default();
        let sent = (self.epoch.0 + since_epoch).min(Instant::now());
        let kept = match self.order.capture {
            false => 0,
            true if lane.captured_bytes < MOST_CAPTURED_BYTES => packet.len(),
            true => packet.len().min(HEADER_BYTES),
        };
        lane.captured_bytes += kept;
        let shaper = &mut lane.shapers[from as usize];
        let (queued, due) = (shaper.is_busy(sent), shaper.arrival(sent, packet.len()));
        let passage = lane.trace.passages.len();
        lane.trace.passages.push(Passage {
            from,
            sent,
            stamp,
            delivered: None,
            lost: due.is_none(),
            queued,
            ip_bytes: packet.len() as u32,
            payload_bytes: headers.payload_bytes,
            segment: headers.segment,
            captured: packet[..kept].into(),
        });
        self.waiting.extend(due.map(|due| Reverse(Waiting { due, lane: index, passage, packet })));
    }

    /// The kernel answers within this call, so each delivery is followed by a read.
    fn deliver(&mut self) -> io::Result<()> {
        let Some(Reverse(next)) = self.waiting.pop() else { return Ok(()) };
        let passage = &mut self.lanes[next.lane].trace.passages[next.passage];
        let now = Instant::now();
        passage.delivered = Some(now);
        self.lateness.push(now.saturating_duration_since(next.due));
        self.ends.send(passage.from.other(), &next.packet)
    }
}
