//! The workers that a command can use: pqlab's own, the user's runners, and the runtimes it names.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result};
use pqlab_harness::placement::Placement;
use pqlab_harness::process::{Interruption, ProcessLauncher};
use pqlab_harness::roster::{self, Presence, Roster};

use crate::output::tell;
use crate::runtimes::{self, Runtime};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(clap::Args, Default, Clone)]
pub struct WorkerArgs {
    /// Add the implementations of a program that speaks the worker protocol; repeatable
    #[arg(long = "runner", value_name = "CMD")]
    runners: Vec<String>,
    /// The names and globs with which the command selects implementations.
    #[arg(skip)]
    named: BTreeSet<String>,
    /// The other names and globs in the command, which may need the liboqs that is set up.
    #[arg(skip)]
    wanted: Vec<String>,
    #[command(flatten)]
    pub liboqs: crate::liboqs::LiboqsArgs,
}

/// This program, with one of its hidden subcommands.
pub fn own_command(subcommand: &str) -> Result<Vec<OsString>> {
    let own =
        std::env::current_exe().context("cannot find pqlab's own program to start workers")?;
    Ok(vec![own.into(), subcommand.into()])
}

impl WorkerArgs {
    /// These workers, and the runtimes that `patterns` name. No other runtime is started.
    pub fn naming(&self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { named: patterns.into_iter().map(Into::into).collect(), ..self.clone() }
    }

    pub fn wanting(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.wanted.extend(patterns.into_iter().map(Into::into));
        self
    }

    pub fn has_runners(&self) -> bool {
        !self.runners.is_empty()
    }

    /// For commands that time nothing.
    pub fn roster(&self) -> Result<Roster> {
        Ok(self.roster_and_launcher()?.0)
    }

    /// For the conformance suite, which also speaks to the workers directly.
    pub fn roster_and_launcher(&self) -> Result<(Roster, ProcessLauncher)> {
        self.call(Placement::default(), Interruption::default(), DEFAULT_TIMEOUT)
    }

    pub fn placed_roster(
        &self,
        placement: Placement,
        interruption: Interruption,
        timeout: Duration,
    ) -> Result<Roster> {
        Ok(self.call(placement, interruption, timeout)?.0)
    }

    fn call(
        &self,
        placement: Placement,
        interruption: Interruption,
        timeout: Duration,
    ) -> Result<(Roster, ProcessLauncher)> {
        let mut commands = vec![own_command("worker")?];
        commands.extend(self.liboqs.worker(self.named.iter().chain(&self.wanted))?);
        for runner in &self.runners {
            let words = shlex::split(runner).filter(|words| !words.is_empty());
            let words = words
                .with_context(|| format!("--runner `{runner}` is empty or has an open quote"))?;
            commands.push(words.into_iter().map(OsString::from).collect());
        }
        let runtimes = runtimes::ALL.map(|runtime| self.enlist(runtime, &mut commands)).into();
        let launcher = ProcessLauncher { commands, placement, interruption };
        let roster = Roster::call_with(Box::new(launcher.clone()), timeout, runtimes)?;
        let requested = roster.members().iter().filter(|member| member.on_request);
        let lacks: BTreeSet<_> = requested.flat_map(|it| it.offer.unavailable.values()).collect();
        lacks.iter().for_each(|reason| tell(format_args!("warning: {reason}")));
        Ok((roster, launcher))
    }

    /// Adds the runtime's command if it is named and set up.
    fn enlist(&self, runtime: &Runtime, commands: &mut Vec<Vec<OsString>>) -> roster::Runtime {
        let name = runtime.name;
        let named = self.named.iter().any(|pattern| roster::requests(pattern, name));
        let presence = match named.then(|| runtime.script()) {
            None => Presence::Unnamed,
            Some(Err(how)) => Presence::Missing(how.into()),
            Some(Ok(script)) => {
                commands.push(vec![script.into()]);
                Presence::Program(commands.len() - 1)
            }
        };
        let algorithms = if named { runtime.algorithms() } else { Vec::new() };
        let fix = format!("run `pqlab setup {name}`");
        roster::Runtime { name: name.into(), presence, algorithms, fix }
    }
}
