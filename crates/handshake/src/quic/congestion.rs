//! Lets quinn send lost data again, even while its window is full.
//!
//! If the first part of a ServerHello is lost, the client cannot decrypt the packets behind it, and
//! so never acknowledges them. They fill the window that the loss has shrunk, and quinn alone would
//! wait for ever. RFC 9002, section 7.3.2, allows one packet past the window on a loss.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use pqlab_model::link::QUIC_DATAGRAM_BYTES;
use quinn_proto::RttEstimator;
use quinn_proto::congestion::{Controller, ControllerFactory};

/// Wraps any of quinn's controllers.
pub(super) struct WithFastRetransmit(pub(super) Arc<dyn ControllerFactory + Send + Sync>);

impl ControllerFactory for WithFastRetransmit {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        let inner = self.0.clone().build(now, mtu);
        Box::new(FastRetransmit { inner, unsent_bytes: 0, may_pass_window: false })
    }
}

/// One datagram may pass the window for each loss or acknowledgement, until what was lost is sent.
struct FastRetransmit {
    inner: Box<dyn Controller>,
    unsent_bytes: u64,
    may_pass_window: bool,
}

impl Controller for FastRetransmit {
    fn on_congestion_event(
        &mut self,
        now: Instant,
        sent: Instant,
        is_persistent: bool,
        lost_bytes: u64,
    ) {
        self.inner.on_congestion_event(now, sent, is_persistent, lost_bytes);
        // New frames beside the old data can push its end into one more datagram.
        self.unsent_bytes += lost_bytes + u64::from(QUIC_DATAGRAM_BYTES);
        self.may_pass_window = true;
    }

    fn on_ack(
        &mut self,
        now: Instant,
        sent: Instant,
        bytes: u64,
        app_limited: bool,
        rtt: &RttEstimator,
    ) {
        self.inner.on_ack(now, sent, bytes, app_limited, rtt);
        self.may_pass_window = self.unsent_bytes > 0;
    }

    fn on_sent(&mut self, now: Instant, bytes: u64, last_packet_number: u64) {
        self.inner.on_sent(now, bytes, last_packet_number);
        if std::mem::take(&mut self.may_pass_window) {
            self.unsent_bytes = self.unsent_bytes.saturating_sub(QUIC_DATAGRAM_BYTES.into());
        }
    }

    fn window(&self) -> u64 {
        // Past 32 bits quinn does not pace either.
        if self.may_pass_window { 1 << 32 } else { self.inner.window() }
    }

    fn on_end_acks(
        &mut self,
        now: Instant,
        in_flight: u64,
        app_limited: bool,
        largest_acked: Option<u64>,
    ) {
        self.inner.on_end_acks(now, in_flight, app_limited, largest_acked);
    }

    fn on_mtu_update(&mut self, new_mtu: u16) {
        self.inner.on_mtu_update(new_mtu);
    }

    fn initial_window(&self) -> u64 {
        self.inner.initial_window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self { inner: self.inner.clone_box(), ..*self })
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
