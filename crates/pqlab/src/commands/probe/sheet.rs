//! What `probe` found, as rows and a table.

use pqlab_analysis::statistics::quantile;
use pqlab_formats::{Column, Sheet, Table, human};
use pqlab_handshake::probe::{GroupReport, Handshake, Report, Target};
use serde::Serialize;

#[derive(Serialize)]
struct Row<'a> {
    kem: &'a str,
    /// Unknown where the server neither completed the handshake nor refused it.
    accepted: Option<bool>,
    /// Whether the server chose this group when it was offered all of them.
    negotiated: bool,
    signature: Option<&'a str>,
    cipher_suite: Option<&'a str>,
    certificates: Option<usize>,
    chain_bytes: Option<usize>,
    n: usize,
    median_ns: Option<f64>,
    connect_ns: Option<f64>,
    reason: Option<&'a str>,
}

impl<'a> Row<'a> {
    fn new(group: &'a GroupReport, report: &Report) -> Self {
        let first = group.handshakes.first();
        let median = |time: fn(&Handshake) -> u64| {
            let mut times: Vec<u64> = group.handshakes.iter().map(time).collect();
            times.sort_unstable();
            quantile(&times, 0.5)
        };
        let refused = group.refusal.as_ref().is_some_and(|refusal| refusal.definite);
        Self {
            kem: &group.kem,
            accepted: first.map(|_| true).or(refused.then_some(false)),
            negotiated: report.negotiated.as_ref().is_ok_and(|chosen| chosen.kem == group.kem),
            signature: first.map(|handshake| &*handshake.signature),
            cipher_suite: first.map(|handshake| &*handshake.cipher_suite),
            certificates: first.map(|handshake| handshake.certificates),
            chain_bytes: first.map(|handshake| handshake.chain_bytes),
            n: group.handshakes.len(),
            median_ns: median(|handshake| handshake.latency_ns),
            connect_ns: median(|handshake| handshake.connect_ns),
            reason: group.refusal.as_ref().map(|refusal| &*refusal.reason),
        }
    }
}

pub(super) fn sheet(target: &Target, report: &Report) -> Sheet {
    let rows: Vec<Row> = report.groups.iter().map(|group| Row::new(group, report)).collect();
    // Most servers refuse most groups, so people get those as one line.
    let (refused, shown): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.accepted == Some(false));
    let verdict = |row: &&Row| Some(if row.accepted.is_some() { "yes" } else { "unknown" }.into());
    let columns = vec![
        Column::text("kem", |row: &&Row| Some(row.kem.into())),
        Column::text("accepted", verdict),
        Column::figure("n", |row: &&Row| Some(row.n.to_string())),
        Column::figure("median handshake", |row: &&Row| row.median_ns.map(human::time)),
        Column::figure("median connect", |row: &&Row| row.connect_ns.map(human::time)),
        Column::text("reason", |row: &&Row| row.reason.map(Into::into)),
    ];
    let table = (!shown.is_empty()).then(|| Table::new(&shown, columns).titled(target.to_string()));

    let mut notes = match &report.negotiated {
        Ok(chosen) => vec![
            format!(
                "Offered these groups together, it negotiates {} with {} and {}.",
                chosen.kem, chosen.signature, chosen.cipher_suite
            ),
            format!(
                "Its chain is verified: {} bytes in {} certificate{}.",
                human::grouped(chosen.chain_bytes as u64),
                chosen.certificates,
                if chosen.certificates == 1 { "" } else { "s" }
            ),
        ],
        Err(refusal) => {
            vec![format!(
                "Offered these groups together, it completes no handshake: {}.",
                refusal.reason
            )]
        }
    };
    if !refused.is_empty() {
        let names: Vec<_> = refused.iter().map(|row| row.kem).collect();
        notes.push(format!("Refused: {}.", names.join(", ")));
    }
    notes.push(format!("Connections made: {}.", report.connections));
    Sheet { notes, ..Sheet::new(&rows, table.into_iter().collect()) }
}
