//! `pqlab show`: prints a saved run.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use pqlab_analysis::baseline_gate::BaselineGate;
use pqlab_analysis::rows;
use pqlab_analysis::studies::{self, Repetition};
use pqlab_formats::sheets::{baseline_gate, study};
use pqlab_model::names::{NameError, normalise};
use pqlab_model::run::Run;
use pqlab_model::text;
use pqlab_model::units::parse_percent;

use super::Exit;
use crate::output::{FormatArg, tell};
use crate::run_file;

#[derive(clap::Args)]
pub struct Args {
    /// A file that `pqlab run` saved
    file: PathBuf,
    /// Give each time as a ratio to this implementation's [default: the run's own baseline]
    #[arg(long, value_name = "IMPL")]
    baseline: Option<String>,
    /// Exit 1 if a case does not work, or is shown to be slower than the baseline by more than this, such as 5%
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, conflicts_with_all = ["published", "findings"])]
    fail_slower: Option<f64>,
    /// Print only a study's tables, with the published figures beside the run's
    #[arg(long, conflicts_with_all = ["baseline", "findings"])]
    published: bool,
    /// Print only a study's findings, each tested on the run
    #[arg(long, conflicts_with = "baseline")]
    findings: bool,
    #[command(flatten)]
    format: FormatArg,
}

pub fn execute(args: Args) -> Result<Exit> {
    let run = match args.fail_slower {
        Some(_) => run_file::read_for_gate(&args.file, true)?,
        None => run_file::read(&args.file)?,
    };
    let baseline = match &args.baseline {
        Some(_) if run.is_imported() => {
            bail!(
                "--baseline pairs launches, and an imported run has none; `pqlab compare` sets two runs side by side"
            )
        }
        Some(typed) => Some(implementation(&run, typed)?),
        None => run.header.baseline.as_deref(),
    };
    if run.torn {
        tell("warning: the file's last line is cut short, and is left out");
    }
    if let Some(limit) = args.fail_slower {
        return print_and_gate(&run, baseline, limit, &args);
    }
    match args.published || args.findings {
        true => print_study(&run, &args)?,
        false => run_file::print(&run, &args.file, baseline, args.format)?,
    }
    Ok(Exit::Done)
}

fn print_and_gate(run: &Run, baseline: Option<&str>, limit: f64, args: &Args) -> Result<Exit> {
    let name =
        baseline.context("--fail-slower needs something to compare with; add --baseline IMPL")?;
    let rows = rows::of(run, baseline);
    let gate = BaselineGate::of(&rows, limit);
    if gate.passed == 0 && !gate.has_failed() {
        bail!(
            "the gate can judge no case: it needs the same work on the baseline and on another implementation, in 5 launches or more"
        );
    }
    run_file::print(run, &args.file, baseline, args.format)?;
    baseline_gate::summary(&gate, name).iter().for_each(|line| tell(text::excerpt(line, 1_000)));
    Ok(Exit::failed_if(gate.has_failed()))
}

fn print_study(run: &Run, args: &Args) -> Result<()> {
    let rows = rows::of(run, None);
    let repetition = Repetition::of(run, &rows).with_context(|| {
        let suites: Vec<&str> = studies::all().iter().map(|study| study.suite.as_str()).collect();
        format!(
            "{} is no run of a study; `pqlab run` makes one of: {}",
            args.file.display(),
            suites.join(", ")
        )
    })?;
    let sheet = if args.findings { study::findings_sheet } else { study::published_sheet };
    args.format.print(&sheet(&repetition))
}

fn implementation<'a>(run: &'a Run, typed: &str) -> Result<&'a str, NameError> {
    let mut names: Vec<&str> =
        run.header.cases.iter().flat_map(|case| case.competitor_names()).collect();
    names.sort_unstable();
    names.dedup();
    let found = names.iter().find(|name| normalise(name) == normalise(typed));
    found.copied().ok_or_else(|| NameError::not_among("baseline", typed, &names))
}
