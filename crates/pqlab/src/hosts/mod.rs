//! `--host`: a measuring command, run on other machines at once through the system's `ssh`.

mod channel;
mod far;
mod files;
mod near;
mod order;

use std::ffi::c_int;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{io, thread};

use anyhow::{Context, Result, bail};
use clap::{ArgMatches, Command, FromArgMatches};
use pqlab_analysis::rows;
use pqlab_formats::{Sheet, sheets};
use signal_hook::consts::{SIGINT, SIGTERM};

pub use self::far::serve;
use self::files::Files;
use self::near::{Saved, Visit};
use crate::commands::Exit;
use crate::output::{FormatArg, tell};
use crate::run_file;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Other machines")]
pub struct HostArgs {
    /// Measure on this machine instead, through ssh and the pqlab installed there; repeatable
    #[arg(long = "host", value_name = "SSH_DEST", value_parser = destination)]
    hosts: Vec<String>,
    /// The ssh command, with any options [default: ssh]
    #[arg(long = "ssh", value_name = "CMD", requires = "hosts")]
    ssh_command: Option<String>,
    /// Where pqlab is on those machines [default: on the PATH, in ~/.cargo/bin or ~/.local/bin]
    #[arg(long, value_name = "PATH", requires = "hosts")]
    remote_pqlab: Option<String>,
}

/// Runs the command line on its hosts. `None` if it names none.
///
/// It works on the parsed flags, and so serves every subcommand that has the measuring flags.
pub fn dispatch(cli: &Command, matches: &ArgMatches) -> Option<Result<Exit>> {
    let (name, given) = matches.subcommand()?;
    given.try_get_raw("hosts").ok()??;
    Some(execute(cli.find_subcommand(name)?, given))
}

fn execute(subcommand: &Command, given: &ArgMatches) -> Result<Exit> {
    let HostArgs { hosts, ssh_command, remote_pqlab } = HostArgs::from_arg_matches(given)?;
    if let Some((_, twice)) = hosts.iter().enumerate().find(|(at, it)| hosts[..*at].contains(it)) {
        bail!("--host {twice} is given twice, and the two runs would disturb each other");
    }
    let ssh = ssh_command.as_deref().unwrap_or("ssh");
    let ssh = (shlex::split(ssh).filter(|words| !words.is_empty()))
        .with_context(|| format!("--ssh `{ssh}` is empty or has an open quote"))?;
    let path = |id| given.get_one::<PathBuf>(id).map(PathBuf::as_path);
    let files = Files::plan(&hosts, path("output"), given.get_flag("force"))?;
    let mut order = order::of(subcommand, given)?;
    let mut saved: Vec<Option<Saved>> = hosts.iter().map(|_| None).collect();
    if let Some(path) = path("resume") {
        let [only] = &mut saved[..] else {
            bail!("a run file belongs to one machine; give --resume with one --host");
        };
        (*only, order.resume) = Some(Saved::reopen(path)?).unzip();
    }

    let interrupted = flag_for(&[SIGINT, SIGTERM])?;
    let visit = |index: usize, saved: &mut Option<Saved>| {
        let visit = Visit {
            destination: &hosts[index],
            ssh: &ssh,
            program: remote_pqlab.as_deref(),
            order: &order,
            create: &|header| files.create(index, header),
            interrupted: &interrupted,
        };
        visit.make(saved).unwrap_or_else(|error| {
            tell(format_args!("{}: error: {error:#}", hosts[index]));
            Exit::Refused
        })
    };
    let exits: Vec<Exit> = thread::scope(|scope| {
        let spawn = |(index, saved)| scope.spawn(move || visit(index, saved));
        let threads: Vec<_> = saved.iter_mut().enumerate().map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap_or(Exit::Failed)).collect()
    });

    let runs: Vec<(&String, Saved)> =
        hosts.iter().zip(saved).filter_map(|(host, saved)| Some((host, saved?))).collect();
    if !runs.is_empty() {
        print(&runs, FormatArg::from_arg_matches(given)?)?;
    }
    runs.iter().for_each(|(host, saved)| saved.tell_where(host));
    let exit = exits.into_iter().max_by_key(|&exit| exit as u8).unwrap_or(Exit::Done);
    if given.get_flag("report") && exit != Exit::Interrupted {
        let paths: Vec<&PathBuf> = runs.iter().map(|(_, saved)| &saved.path).collect();
        crate::report::write_beside(&paths)?;
    }
    Ok(exit)
}

/// Each machine's tables under its name, and one array of rows that have a `host`.
fn print(runs: &[(&String, Saved)], format: FormatArg) -> Result<()> {
    let (mut all, mut all_rows) = (Sheet::default(), Vec::new());
    for (host, Saved { run, .. }) in runs {
        let rows = rows::of(run, run.header.baseline.as_deref());
        let Sheet { mut records, mut tables, mut notes } = sheets::run::sheet(&run.header, &rows);
        notes.extend(sheets::conclusion::lines(run, &rows));
        for record in &mut records {
            record.shift_insert(0, "host".into(), host.as_str().into());
        }
        tables.retain(|table| !table.rows.is_empty());
        for table in &mut tables {
            let title = table.title.take().map(|title| format!("{host}: {title}"));
            table.title = title.or(Some(host.to_string()));
        }
        tables.last_mut().into_iter().for_each(|last| last.notes.extend_from_slice(&notes));
        all.records.extend(records);
        all.tables.extend(tables);
        all_rows.extend(rows);
    }
    format.print(&all)?;
    run_file::tell_warnings(&all_rows, format);
    Ok(())
}

fn destination(typed: &str) -> Result<String, &'static str> {
    if typed.starts_with('-') {
        Err("ssh would take that for an option; give options with --ssh")
    } else if typed.is_empty() || typed.contains(|c: char| c.is_whitespace() || c.is_control()) {
        Err("give one destination, such as user@host or ssh://host:2222; options go in --ssh")
    } else if typed.contains(',') {
        Err("give --host once for each machine")
    } else {
        Ok(typed.into())
    }
}

/// Set by any of these signals. A second one ends the process at once.
fn flag_for(signals: &[c_int]) -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    signals.iter().try_for_each(|&signal| {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag))?;
        signal_hook::flag::register(signal, Arc::clone(&flag)).map(drop)
    })?;
    Ok(flag)
}
