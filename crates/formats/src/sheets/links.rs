//! The tables of a run's handshakes on links: their times and round trips, and their packets.

use itertools::Itertools;
use pqlab_analysis::rows::{HandshakeDetails, LinkDetails};
use pqlab_model::handshake::{HandshakeCase, Transport};

use super::handshake_settings::Setting;
use super::handshakes::{Line, identity};
use super::run;
use crate::{Column, Table, human};

pub(super) fn times(lines: &[Line<'_>], varying: &[Setting], baseline_heading: String) -> Table {
    let mut columns = identity(lines, varying);
    columns.extend([
        Column::figure("round trips", |line: &Line<'_>| round_trips(line.details)),
        Column::figure("median", |line: &Line<'_>| line.row.figures.median_ns.map(human::time)),
        Column::figure("p95", |line: &Line<'_>| line.details.p95_ns.map(human::time)),
        Column::figure("p99", |line: &Line<'_>| line.row.figures.p99_ns.map(human::time)),
        Column::figure("p95 after connect", |line: &Line<'_>| {
            let lossy = line.details.on_link.link_loss > Some(0.0);
            line.details.on_link.p95_after_connect_ns.filter(|_| lossy).map(human::time)
        }),
        Column::figure("mean ± 95%", |line: &Line<'_>| run::mean(line.row)),
        Column::figure("last byte", |line: &Line<'_>| line.details.last_byte_ns.map(human::time)),
        Column::figure("failed", |line: &Line<'_>| {
            Some(format!("{} of {}", line.details.on_link.failures?, line.row.figures.n?))
        }),
        Column::figure("vs classical", |line: &Line<'_>| run::against_classical(line.row)),
        Column::text(baseline_heading, |line: &Line<'_>| run::against_baseline(line.row)),
        Column::text("notes", |line: &Line<'_>| line.marks.clone()),
    ]);
    Table::new(lines, columns)
}

pub(crate) fn round_trips(details: &HandshakeDetails) -> Option<String> {
    let label = if details.round_trips_computed { " (computed)" } else { "" };
    Some(format!("{}{label}", details.round_trips?))
}

pub(super) fn packets(lines: &[Line<'_>], varying: &[Setting]) -> Table {
    type EachWay = fn(&LinkDetails) -> [Option<f64>; 2];
    let counts: [(&str, EachWay); 4] = [
        ("packets", |it| [it.client_packets, it.server_packets]),
        ("IP bytes", |it| [it.client_ip_bytes, it.server_ip_bytes].map(|it| it.map(f64::round))),
        ("lost", |it| [it.client_lost_packets, it.server_lost_packets]),
        ("retransmitted", |it| [it.client_retransmissions, it.server_retransmissions]),
    ];
    let mut columns = identity(lines, varying);
    columns.extend(counts.map(|(heading, each_way)| {
        Column::figure(heading, move |line: &Line<'_>| {
            let [client, server] =
                each_way(&line.details.on_link).map(|it| it.map(human::mean_count));
            Some(format!("{}/{}", client?, server?))
        })
    }));
    columns.push(Column::figure("relay late by", |line: &Line<'_>| {
        line.details.on_link.relay_lateness_ns.map(human::time)
    }));
    let crossed = lines.iter().filter(|line| line.details.on_link.client_packets.is_some());
    let crossed: Vec<Line<'_>> = crossed.cloned().collect();
    let has_quic = crossed.iter().any(|line| line.case.transport == Transport::Quic);
    let note = "The relay cannot read QUIC, so its retransmissions are the packets that quinn took for lost.";
    Table {
        notes: has_quic.then(|| note.into()).into_iter().collect(),
        ..Table::new(&crossed, columns)
            .titled("Packets of one handshake, on average (client/server)")
    }
}

pub(super) fn legend(lines: &[Line<'_>]) -> Vec<String> {
    let meaning = "The links are emulated. Times run from connecting until the client can send; \
                   round trips leave out TCP's own, and last byte is a mean.";
    [meaning.into()].into_iter().chain(presets(lines.iter().map(|line| line.case))).collect()
}

/// A sentence for each named link, with its settings.
pub(crate) fn presets<'a>(cases: impl Iterator<Item = &'a HandshakeCase>) -> Vec<String> {
    let links = cases.filter_map(|case| case.link).unique();
    links.filter_map(|link| Some(format!("{} is {}.", link.preset()?, link.settings()))).collect()
}
