//! `pqlab check`: round trips, tamper rejection, agreement, NIST's known answers, and a runner's conformance.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use pqlab_backends::Registry;
use pqlab_backends::acvp::{self, TestGroup};
use pqlab_formats::sheets;
use pqlab_harness::checks::Checker;
use pqlab_harness::roster::Member;
use pqlab_harness::{conformance, select};
use pqlab_model::algorithm::Algorithm;
use pqlab_model::catalogue;
use pqlab_model::check::{CheckRow, Tally};

use super::{Exit, Selection};
use crate::meter::Meter;
use crate::output::{FormatArg, tell};
use crate::workers::{DEFAULT_TIMEOUT, WorkerArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Also run NIST's ACVP files under this folder. Without --alg, check only their algorithms
    #[arg(long, value_name = "DIR")]
    acvp: Option<PathBuf>,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    format: FormatArg,
}

pub fn execute(args: Args) -> Result<Exit> {
    let groups = args.acvp.as_deref().map(acvp::read_folder).transpose()?.unwrap_or_default();
    let implementations = &args.selection.implementations;
    let (roster, launcher) = args
        .workers
        .naming(implementations)
        .wanting(&args.selection.algorithms)
        .roster_and_launcher()?;
    let patterns = args.selection.algorithms_or_all();
    let mut pairs = select::pairs(&patterns, implementations, &roster)?;
    // With --runner alone, the built-in libraries are only the judges.
    if args.workers.has_runners() && implementations.is_empty() {
        pairs.iter_mut().for_each(|(_, members)| members.retain(|it| !it.is_built_in()));
        pairs.retain(|(_, members)| !members.is_empty());
    }
    if args.acvp.is_some() && args.selection.algorithms.is_empty() {
        pairs.retain(|(algorithm, _)| groups.iter().any(|group| is_about(group, algorithm)));
    }
    if pairs.is_empty() {
        return Err(select::nothing_runs(&patterns, &roster).into());
    }
    for group in groups.iter().filter(|group| catalogue::listed(&group.parameter_set).is_none()) {
        tell(format_args!(
            "warning: an ACVP group is for {:?}, which pqlab does not know",
            group.parameter_set
        ));
    }
    let (mut checker, mut rows) = (Checker::new(&roster), Vec::new());
    for member in roster.members().iter().filter(|member| !member.has_own_worker()) {
        let first = pairs.iter().find(|(algorithm, members)| {
            member.offer.runs(algorithm) && members.iter().any(|it| std::ptr::eq(*it, member))
        });
        if let Some((algorithm, _)) = first {
            rows.extend(conformance::protocol_rows(&launcher, member, algorithm, DEFAULT_TIMEOUT)?);
        }
    }
    let mut meter = Meter::new();
    for (done, (algorithm, members)) in pairs.iter().enumerate() {
        meter.show_next(done, pairs.len(), &algorithm.name);
        for member in members {
            rows.extend(checker.rows(algorithm, member)?);
            if !member.has_own_worker() {
                rows.extend(conformance::algorithm_rows(&mut checker, algorithm, member)?);
            }
            rows.extend(pqlab_worker::on_large_stack(|| {
                known_answers(&groups, algorithm, member)
            })?);
        }
    }
    drop(meter);
    args.format.print(&sheets::checks::sheet(&rows))?;
    Ok(Exit::failed_if(rows.iter().any(|row| row.failed > 0)))
}

/// A row for each ACVP mode that has cases for the algorithm.
fn known_answers(groups: &[TestGroup], algorithm: &Algorithm, member: &Member) -> Vec<CheckRow> {
    let name = &member.offer.name;
    let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
    for group in groups.iter().filter(|group| is_about(group, algorithm)) {
        let tally = tallies.entry(format!("acvp-{}", group.mode)).or_default();
        let loaded = match member.is_built_in() {
            true => Registry::built_in().load(algorithm, name).map_err(|error| error.to_string()),
            false => Err("the worker protocol takes no seed or context".into()),
        };
        match loaded {
            Ok(loaded) => acvp::run(group, &loaded.scheme, tally),
            Err(reason) => (0..group.cases()).for_each(|_| tally.skip(reason.clone())),
        }
    }
    tallies
        .into_iter()
        .map(|(check, tally)| tally.into_row(&algorithm.name, name, &check))
        .collect()
}

fn is_about(group: &TestGroup, algorithm: &Algorithm) -> bool {
    catalogue::listed(&group.parameter_set).is_some_and(|listed| listed.name == algorithm.name)
}
