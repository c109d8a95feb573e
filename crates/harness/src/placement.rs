//! Chooses the CPU that workers run on, and keeps the harness off it.

use std::io;
use std::process::{Child, Command};

use pqlab_platform::thread::pin;

/// Where workers run.
#[derive(Debug, Clone, Default)]
pub struct Placement {
    /// The CPUs that pqlab may use, the best for measuring first. Empty leaves workers unpinned.
    cpus: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoSuchCpu {
    #[error("CPU {wanted} is not among those that workers can be pinned to here: {allowed:?}")]
    NotAllowed { wanted: usize, allowed: Vec<usize> },
    #[error("this system cannot pin workers to a CPU. Leave out --cpu")]
    NoPinning,
}

impl Placement {
    /// Pins workers to the `wanted` CPU, or else to the fastest of the idle ones.
    pub fn choose(wanted: Option<usize>) -> Result<Self, NoSuchCpu> {
        let mut cpus = pqlab_platform::cpus_by_merit();
        if let Some(wanted) = wanted {
            let Some(rank) = cpus.iter().position(|&cpu| cpu == wanted) else {
                cpus.sort_unstable();
                return Err(match cpus.is_empty() {
                    true => NoSuchCpu::NoPinning,
                    false => NoSuchCpu::NotAllowed { wanted, allowed: cpus },
                });
            };
            cpus[..=rank].rotate_right(1);
        }
        Ok(Self { cpus })
    }

    pub fn cpus(&self) -> &[usize] {
        &self.cpus
    }

    pub fn cpu(&self) -> Option<usize> {
        self.cpus.first().copied()
    }

    /// A child inherits its parent's CPUs before it can start a thread. The parent then moves off.
    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let Some((&measuring, others)) = self.cpus.split_first() else {
            return command.spawn();
        };
        pin(&[measuring])?;
        let child = command.spawn();
        if !others.is_empty() {
            _ = pin(others);
        }
        child
    }
}

/// Gives the caller back the CPUs that it left to its workers, so that its next run finds them all.
pub fn reclaim(cpus: &[usize]) -> io::Result<()> {
    if cpus.is_empty() { Ok(()) } else { pin(cpus) }
}
