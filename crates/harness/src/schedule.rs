//! Works through a run's unfinished cases, one group of competitors at a time, saving as it goes.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use pqlab_model::case::{Case, Fault};
use pqlab_model::run::{Record, Run};

use crate::checks::Checker;
use crate::disturbance::DisturbanceWatch;
use crate::order::GroupSeed;
use crate::roster::Roster;
use crate::worker::Interrupted;

pub struct Scheduler<'a> {
    pub run: &'a mut Run,
    pub roster: &'a Roster,
    /// The CPUs that cases of several threads may use, the best first; none where nothing is pinned.
    pub cpus: &'a [usize],
    /// The pcap file that takes the packets of every timed handshake on a link.
    pub capture: Option<&'a Path>,
    pub save: &'a mut dyn FnMut(&Record) -> io::Result<()>,
    /// Called only while no worker is timing.
    pub observe: &'a mut dyn FnMut(Event<'_>),
}

#[derive(Debug)]
pub enum Event<'a> {
    /// `cases` competitors begin on this work.
    Group {
        work: &'a Case,
        cases: usize,
    },
    Round {
        share_of_group: f64,
    },
    Failed {
        case: &'a Case,
        fault: &'a Fault,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    #[error("the run file cannot be written: {0}")]
    Save(#[from] io::Error),
    #[error("the run file contradicts itself: {0}")]
    Inconsistent(String),
}

impl Scheduler<'_> {
    pub fn complete(&mut self) -> Result<(), RunError> {
        let (mut checker, mut watch) = (Checker::new(self.roster), DisturbanceWatch::new(self.run));
        for (group, mut indices) in groups(&self.run.header.cases).into_iter().enumerate() {
            indices.retain(|&index| self.run.results[index].outcome.is_none());
            let Some(&first) = indices.first() else { continue };
            let work = self.run.header.cases[first].contest();
            (self.observe)(Event::Group { work: &work, cases: indices.len() });
            watch.begin_group();
            self.measure(
                &indices,
                GroupSeed { seed: self.run.header.seed, group },
                &mut checker,
                &mut watch,
            )?;
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, case: usize, fault: Option<Fault>) -> Result<(), RunError> {
        if let Some(fault) = fault.as_ref().filter(|fault| fault.status.is_failure()) {
            (self.observe)(Event::Failed { case: &self.run.header.cases[case], fault });
        }
        self.record(Record::Finish { case, fault })
    }

    /// A record that the reader would refuse is never saved.
    pub(crate) fn record(&mut self, record: Record) -> Result<(), RunError> {
        self.run.apply(record.clone()).map_err(RunError::Inconsistent)?;
        Ok((self.save)(&record)?)
    }
}

/// The indices of each contest's cases, in the order in which the contests first appear.
fn groups(cases: &[Case]) -> Vec<Vec<usize>> {
    let (mut groups, mut group_of) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, case) in cases.iter().enumerate() {
        let group = *group_of.entry(case.contest()).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(index);
    }
    groups
}
