//! Starts a run, has the harness measure it, and prints it.

mod command;
mod flags;
mod resume;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use pqlab_harness::placement::{self, Placement};
use pqlab_harness::process::Interruption;
use pqlab_harness::roster::Roster;
use pqlab_harness::{RunError, Scheduler, select};
use pqlab_model::case::Case;
use pqlab_model::handshake::Stack;
use pqlab_model::probe::Probe;
use pqlab_model::run::{Header, Run, RunFile};
use pqlab_model::setting::Setting;
use pqlab_model::suite::{Budget, Suite};

pub use self::flags::MeasureArgs;
use crate::commands::Exit;
use crate::output::tell;
use crate::progress::Progress;
use crate::workers::{DEFAULT_TIMEOUT, WorkerArgs};
use crate::{build, capture, liboqs, openssh, report, run_file};

const DEFAULT_TIME: Duration = Duration::from_millis(500);

/// A run that has its file and its workers.
struct Underway {
    run: Run,
    file: RunFile,
    path: PathBuf,
    roster: Roster,
    cpus: Vec<usize>,
}

/// Measures and saves a suite for another command, and prints no result. Ctrl-C leaves it unfinished.
pub fn silently(name: &str, suite: &Suite, workers: &WorkerArgs) -> Result<(Run, PathBuf)> {
    let defaults = MeasureArgs::default();
    let mut underway = defaults.begin(name, suite, workers)?;
    let outcome = defaults.schedule(&mut underway)?;
    placement::reclaim(&underway.cpus)?;
    match outcome {
        Ok(()) | Err(RunError::Interrupted(_)) => Ok((underway.run, underway.path)),
        Err(error) => Err(error).with_context(|| underway.path.display().to_string()),
    }
}

impl MeasureArgs {
    pub fn start(&self, name: &str, suite: &Suite, workers: &WorkerArgs) -> Result<Exit> {
        self.complete(self.begin(name, suite, workers)?)
    }

    fn begin(&self, name: &str, suite: &Suite, workers: &WorkerArgs) -> Result<Underway> {
        let options = &suite.options;
        let timeout = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let named = suite.primitives.iter().flat_map(|block| &block.implementations);
        let named = named.chain(suite.handshakes.iter().flat_map(|block| &block.implementations));
        let workers =
            workers.naming(named.chain(&options.baseline)).wanting(liboqs::patterns_in(suite));
        let (roster, setting, cpus) = self.set_up(&workers, timeout)?;
        let seed = options.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let budget = options.budget.unwrap_or(Budget::time(DEFAULT_TIME));
        let probes = [
            (options.memory, Probe::Memory),
            (options.hash_share, Probe::HashShare),
            (options.sizes, Probe::Sizes),
        ];
        let cases = self.cases(suite, &roster)?;
        self.check_capture(&cases, self.output.as_deref())?;
        let has_primitives = cases.iter().any(|case| matches!(case, Case::Primitive(_)));
        if !has_primitives && self.shard.is_none() && probes.iter().any(|(wanted, _)| *wanted) {
            tell(
                "warning: --memory, --hash-share and --sizes are for primitives, and this run has only handshakes",
            );
        }
        let header = Header {
            started: now(),
            command: command::repeating(seed),
            launches: options.launches,
            timeout_ns: timeout.as_nanos() as u64,
            baseline: select::baseline(suite, &roster)?,
            probes: probes
                .into_iter()
                .filter_map(|(wanted, probe)| wanted.then_some(probe))
                .collect(),
            setting: with_openssh(setting, &cases)?,
            ..Header::new(name.into(), seed, budget, cases)
        };
        let (path, file) = match &self.output {
            Some(path) => (path.clone(), run_file::create(path, &header, self.force)?),
            None => run_file::create_by_default_name(&header, "")?,
        };
        Ok(Underway { run: Run::new(header), file, path, roster, cpus })
    }

    fn check_capture(&self, cases: &[Case], run_file: Option<&Path>) -> Result<()> {
        self.pcap.iter().try_for_each(|path| capture::check(path, cases, run_file, self.force))
    }

    fn cases(&self, suite: &Suite, roster: &Roster) -> Result<Vec<Case>> {
        let cases = select::cases(suite, roster)?;
        let Some(shard) = self.shard else { return Ok(cases) };
        let cases = shard.of(cases);
        if cases.is_empty() {
            tell("warning: this shard is empty, as there are more shards than contests");
        }
        Ok(cases)
    }

    fn set_up(
        &self,
        workers: &WorkerArgs,
        timeout: Duration,
    ) -> Result<(Roster, Setting, Vec<usize>)> {
        let (machine, placement) = (pqlab_platform::machine(), Placement::choose(self.cpu)?);
        let (pinned_cpu, cpus) = (placement.cpu(), placement.cpus().to_vec());
        let roster = workers.placed_roster(placement, Interruption::on_signals()?, timeout)?;
        let (label, build, mut implementations) =
            (self.label.clone(), build::describe(), roster.versions());
        implementations
            .insert(Stack::Rustls.to_string(), pqlab_handshake::versions().rustls.into());
        let unlisted = roster.members().iter().flat_map(|it| it.offer.unlisted.clone()).collect();
        Ok((roster, Setting { label, machine, build, implementations, unlisted, pinned_cpu }, cpus))
    }

    /// Measures the unfinished cases. The inner error is one that leaves the run worth printing.
    fn schedule(&self, underway: &mut Underway) -> Result<Result<(), RunError>> {
        let Underway { run, file, roster, cpus, .. } = underway;
        let mut outcome = Ok(());
        if run.unfinished() > 0 {
            let waiting = run.cases().filter(|(_, result)| result.outcome.is_none());
            let on_a_jit = waiting
                .filter(|(case, _)| roster.serving(case).is_some_and(|it| it.offer.jit))
                .count();
            let links: Vec<_> = run
                .cases()
                .filter_map(|(case, result)| case.link().filter(|_| result.outcome.is_none()))
                .collect();
            let capture = self.pcap.as_deref().map(capture::create).transpose()?;
            let mut progress =
                Progress::start(run.unfinished(), on_a_jit, &links, run.header.budget);
            let mut scheduler = Scheduler {
                run,
                roster,
                cpus,
                capture: capture.as_deref(),
                save: &mut |record| file.append(record),
                observe: &mut |event| progress.observe(event),
            };
            outcome = scheduler.complete();
        }
        Ok(outcome)
    }

    fn complete(&self, mut underway: Underway) -> Result<Exit> {
        let outcome = self.schedule(&mut underway)?;
        let Underway { run, path, .. } = underway;
        run_file::print(&run, &path, run.header.baseline.as_deref(), self.format)?;
        match outcome {
            Ok(()) | Err(RunError::Interrupted(_)) => {
                tell(format_args!("Saved in {}", path.display()))
            }
            Err(error) => return Err(error).with_context(|| path.display().to_string()),
        }
        if self.report && outcome.is_ok() && !run.results.is_empty() {
            report::write_beside(&[path])?;
        }
        Ok(if outcome.is_err() { Exit::Interrupted } else { Exit::failed_if(run.failures() > 0) })
    }
}

/// Adds OpenSSH's version, if a case needs that program.
fn with_openssh(mut setting: Setting, cases: &[Case]) -> Result<Setting> {
    if cases.iter().any(|case| matches!(case, Case::Handshake(it) if it.stack == Stack::OpenSsh)) {
        setting.implementations.insert(Stack::OpenSsh.to_string(), openssh::find()?.version);
    }
    Ok(setting)
}

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
