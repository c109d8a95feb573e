//! What setting up any runner takes: a toolchain, the sources, the scripts and a first greeting.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use pqlab_harness::process::ProcessLauncher;
use pqlab_harness::roster::Roster;
use pqlab_model::protocol::Offer;

use super::tools;
use crate::output::{quoted, tell};
use crate::runtimes::{Runtime, SCRIPT};
use crate::workers::DEFAULT_TIMEOUT;

/// The script that runs any command with the toolchain on its `PATH`, for builds, linters and
/// benchmarks.
const WITH_TOOLCHAIN: &str = "with-toolchain";

/// What a runner is built with.
pub struct Toolchain {
    /// As a user would search for it: `JDK 25`.
    pub title: &'static str,
    pub least_version: [u32; 2],
    /// The argument with which its program reports versions.
    pub version_argument: &'static str,
    pub conda_packages: &'static [&'static str],
    /// Its program within a conda environment.
    pub conda_program: &'static str,
}

impl Toolchain {
    /// The first of `candidates` that is recent enough, or else conda-forge's, kept in `folder`.
    pub fn find(&self, candidates: Vec<PathBuf>, folder: &Path) -> Result<PathBuf> {
        let mut too_old = String::new();
        for program in candidates {
            let report = tools::run(Command::new(&program).arg(self.version_argument));
            match report.ok().as_deref().and_then(tools::version_in) {
                Some(version) if version >= self.least_version => return located(&program),
                Some([major, minor]) if too_old.is_empty() => {
                    too_old = format!(", and {} is {major}.{minor}", program.display())
                }
                _ => {}
            }
        }
        let needs = format!("it needs {} or later{too_old}", self.title);
        let prefix = folder.join("toolchain");
        let installed = tools::install_from_conda_forge(&prefix, self.conda_packages);
        if !installed.with_context(|| format!("{needs}, and installing that failed"))? {
            bail!(
                "{needs}. Put it on PATH, or install micromamba, mamba or conda, and pqlab will fetch it"
            );
        }
        located(&prefix.join(self.conda_program))
    }
}

/// A link such as /usr/bin/javac may later lead to another version, so it is followed now. One that
/// leads to a version manager's own program is not, since that goes by the name it is called by.
fn located(program: &Path) -> Result<PathBuf> {
    let real =
        program.canonicalize().with_context(|| format!("there is no {}", program.display()))?;
    Ok(if real.file_name() == program.file_name() { real } else { std::path::absolute(program)? })
}

/// A runner's folder while it is being built.
pub struct Build {
    folder: PathBuf,
    /// Shell lines that both scripts begin with.
    preamble: String,
}

impl Build {
    /// Writes the sources afresh. `toolchain` is a program, whose folder goes first on `PATH`.
    pub fn begin(runtime: &Runtime, folder: &Path, toolchain: &Path) -> Result<Self> {
        tell(format_args!("Building the {} runner with {}", runtime.name, toolchain.display()));
        let folder = runtime.build_folder(folder);
        fs::create_dir_all(&folder)?;
        for (name, text) in runtime.sources {
            let path = folder.join(name);
            // An unchanged file keeps its date, and so spares the compiler.
            if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                fs::write(&path, text)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        let mut build = Self { folder, preamble: "#!/bin/sh\n".into() };
        build.prepend("PATH", toolchain.parent().unwrap_or(toolchain));
        Ok(build)
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.join(name).to_string_lossy().into()
    }

    pub fn set(&mut self, variable: &str, value: &str) {
        self.preamble += &format!("export {variable}={}\n", quoted(value));
    }

    pub fn prepend(&mut self, variable: &str, folder: &Path) {
        let folder = quoted(&folder.to_string_lossy());
        self.preamble += &format!("export {variable}={folder}\"${{{variable}:+:${variable}}}\"\n");
    }

    /// Runs a command of the toolchain beside the sources.
    pub fn run(&self, command: &[&str]) -> Result<()> {
        let script = self.write_script(WITH_TOOLCHAIN, "\"$@\"")?;
        tools::run(Command::new(script).args(command).current_dir(&self.folder)).map(drop)
    }

    /// What the runner offers when `command` starts it.
    pub fn greet(&self, command: &[&str]) -> Result<Offer> {
        let script = self.write_script(WITH_TOOLCHAIN, "\"$@\"")?;
        let words = std::iter::once(script.into()).chain(command.iter().map(Into::into));
        let launcher = ProcessLauncher::of(words.collect());
        let roster = Roster::call(Box::new(launcher), DEFAULT_TIMEOUT)?;
        Ok(roster.members().first().context("the runner offers nothing")?.offer.clone())
    }

    /// Writes the script that starts the runner, once `command` has proved to.
    pub fn finish(self, command: &[&str]) -> Result<PathBuf> {
        let offer = self.greet(command)?;
        tell(format_args!("It runs {} algorithms on {}", offer.algorithms.len(), offer.version));
        let words: Vec<String> = command.iter().map(|word| quoted(word)).collect();
        self.write_script(SCRIPT, &words.join(" "))
    }

    /// Replaces the script in one step, since a run may be starting it.
    fn write_script(&self, name: &str, command: &str) -> Result<PathBuf> {
        let (partial, path) = (self.folder.join("partial"), self.folder.join(name));
        fs::write(&partial, format!("{}exec {command}\n", self.preamble))
            .and_then(|()| fs::set_permissions(&partial, Permissions::from_mode(0o755)))
            .and_then(|()| fs::rename(&partial, &path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
