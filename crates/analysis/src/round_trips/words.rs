//! The sentences of `causes`.

use pqlab_model::handshake::Protocol;
use pqlab_model::link::{Link, format_rate};
use pqlab_model::units::grouped;

use super::{Flight, Flights, Limit};

pub(crate) const RETRY: &str =
    "+1 round trip: the server asks for another key share with HelloRetryRequest";

/// The round trips beyond the first that the protocol itself takes.
pub(super) fn of_protocol(flights: &Flights) -> Vec<String> {
    let reasons: &[&str] = match flights.protocol {
        Protocol::Tls => &[RETRY],
        Protocol::Ssh => &[
            "+1 round trip: SSH trades versions and lists of algorithms before its key exchange",
            "+1 round trip: the client asks the server for a Diffie-Hellman group",
        ],
    };
    let beyond_one = flights.exchanges().saturating_sub(1) as usize;
    reasons.iter().take(beyond_one).map(|&reason| reason.into()).collect()
}

/// One sentence for each run of equal limits, of which each costs a round trip.
pub(super) fn of_waits(flight: Flight, limits: &[Limit]) -> Vec<String> {
    let sentence = |run: &[Limit]| {
        let plural = if run.len() == 1 { "" } else { "s" };
        let when = if flight.closing { " before the response" } else { "" };
        let why = match run[0] {
            Limit::InitialWindow { bytes } => {
                format!("exceeds the initial window of {} bytes", grouped(bytes))
            }
            Limit::InitialPackets { packets } => {
                format!("is written in parts, which exceed the initial window of {packets} packets")
            }
            Limit::GrownWindow => "still exceeds the congestion window as that grows".into(),
            Limit::ReceiveWindow => format!("exceeds the {}'s receive window", flight.from.other()),
            Limit::Amplification { received } => format!(
                "exceeds QUIC's amplification limit of {} bytes, three times the {} that it had received",
                grouped(received.saturating_mul(3)),
                grouped(received)
            ),
            Limit::Nagle => "is written in parts, and Nagle's algorithm holds one back".into(),
            Limit::Pacing => "is spread out by pacing".into(),
            Limit::Unknown { sent } => {
                format!("paused after {} bytes, short of any limit", grouped(sent))
            }
        };
        let (count, from, bytes) = (run.len(), flight.from, grouped(flight.bytes));
        format!("+{count} round trip{plural}{when}: the {from}'s {bytes}-byte flight {why}")
    };
    limits.chunk_by(|a, b| a == b).map(sentence).collect()
}

pub(super) fn of_unexplained(count: u32) -> Option<String> {
    let plural = if count == 1 { "" } else { "s" };
    (count > 0)
        .then(|| format!("+{count} round trip{plural}: the wire shows no cause; --pcap saves it"))
}

pub(super) fn of_pacing(flight: Flight, held_ns: f64) -> String {
    let (time, from, bytes) = (milliseconds(held_ns), flight.from, grouped(flight.bytes));
    format!("pacing: the {from} holds back packets of its {bytes}-byte flight for {time}")
}

pub(super) fn of_work(flight: Flight, pause_ns: f64) -> String {
    let (time, from, bytes) = (milliseconds(pause_ns), flight.from, grouped(flight.bytes));
    format!("work: the {from} takes {time} to begin its {bytes}-byte flight")
}

pub(super) fn of_delayed_ack(flight: Flight, delay_ns: f64) -> String {
    let (time, from) = (milliseconds(delay_ns), flight.from);
    format!(
        "delayed acknowledgement: the {} keeps the {from} waiting for {time} more",
        from.other()
    )
}

pub(super) fn of_split_hello(flights: &Flights, bytes: u64, packets: u64) -> Option<String> {
    (flights.protocol == Protocol::Tls && packets > 1).then(|| {
        format!(
            "the {}-byte ClientHello takes {packets} packets, and the server needs them all",
            grouped(bytes)
        )
    })
}

/// Says nothing of a time that is small beside the round trip.
pub(super) fn of_rate(link: &Link, ip_bytes: u64) -> Option<String> {
    let time = link.sending_time(ip_bytes);
    let rate = link.rate_bits_per_s.filter(|_| time > link.rtt / 4 && time.as_millis() > 0)?;
    Some(format!(
        "rate: {} bytes take {} at {}",
        grouped(ip_bytes),
        milliseconds(time.as_nanos() as f64),
        format_rate(rate)
    ))
}

pub(crate) fn milliseconds(ns: f64) -> String {
    match ns / 1e6 {
        ms if ms < 9.95 => format!("{ms:.1} ms"),
        ms => format!("{} ms", grouped(ms.round() as u64)),
    }
}
