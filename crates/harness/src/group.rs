//! Measures one group of competitors: freezes their counts, then runs interleaved launches.

use itertools::Itertools;
use pqlab_model::case::Case;
use pqlab_model::protocol::Capture;
use pqlab_model::run::{CasePlan, CaseStart, Record};

use crate::checks::Checker;
use crate::disturbance::DisturbanceWatch;
use crate::links;
use crate::order::GroupSeed;
use crate::pilot;
use crate::plan;
use crate::schedule::{Event, RunError, Scheduler};
use crate::worker::{Stop, Worker, survive};

struct Competitor {
    index: usize,
    case: Case,
    plan: CasePlan,
    failed: bool,
}

impl Scheduler<'_> {
    /// Finishes the cases at `indices`, from where an earlier attempt left them.
    pub(crate) fn measure(
        &mut self,
        indices: &[usize],
        group_seed: GroupSeed,
        checker: &mut Checker<'_>,
        watch: &mut DisturbanceWatch,
    ) -> Result<(), RunError> {
        if !self.have_one_schedule(indices) {
            self.start(indices, group_seed, checker)?;
        }
        let competitor = |&index: &usize| {
            let result = &self.run.results[index];
            let plan = result.start.as_ref().filter(|_| result.outcome.is_none())?.plan;
            Some(Competitor {
                index,
                case: self.run.header.cases[index].clone(),
                plan,
                failed: false,
            })
        };
        let mut competitors: Vec<Competitor> = indices.iter().filter_map(competitor).collect();
        let Some(CasePlan { launches, .. }) = competitors.first().map(|first| first.plan) else {
            return Ok(());
        };
        // The last launch that began may be incomplete, so it is done again.
        let begun = competitors.iter().map(|it| self.run.results[it.index].launches.len()).min();
        for launch in (begun.unwrap_or(0) as u32).saturating_sub(1)..launches {
            self.launch(&mut competitors, launch, group_seed, watch)?;
        }
        let mut finishers = competitors.iter().filter(|competitor| !competitor.failed);
        finishers.try_for_each(|competitor| self.finish(competitor.index, None))
    }

    /// Whether all have started, with the same launches and rounds. A resumed file may say otherwise.
    fn have_one_schedule(&self, indices: &[usize]) -> bool {
        let schedule = |&index: &usize| {
            let start = self.run.results[index].start.as_ref()?;
            Some((start.plan.launches, start.plan.rounds))
        };
        matches!(indices.iter().map(schedule).all_equal_value(), Ok(Some(_)))
    }

    fn start(
        &mut self,
        indices: &[usize],
        group_seed: GroupSeed,
        checker: &mut Checker<'_>,
    ) -> Result<(), RunError> {
        let (mut starts, mut pilots) = (Vec::new(), Vec::new());
        for &index in indices {
            match survive(self.admit(&self.run.header.cases[index], group_seed, checker))? {
                Ok((start, pilot)) => {
                    starts.push((index, start));
                    pilots.push(pilot);
                }
                Err(fault) => self.finish(index, Some(fault))?,
            }
        }
        let (budget, launches) = (self.run.header.budget, self.run.header.launches);
        let plans = match self.run.header.cases[indices[0]].link() {
            Some(_) => links::freeze(budget, launches, starts.iter().map(|(_, start)| start)),
            None => plan::freeze(budget, launches, &pilots),
        };
        starts.into_iter().zip(plans).try_for_each(|((case, start), plan)| {
            self.record(Record::Start { case, start: Box::new(CaseStart { plan, ..start }) })
        })
    }

    fn launch(
        &mut self,
        competitors: &mut [Competitor],
        launch: u32,
        group_seed: GroupSeed,
        watch: &mut DisturbanceWatch,
    ) -> Result<(), RunError> {
        let CasePlan { rounds, launches, .. } = competitors[0].plan;
        let first_round = u64::from(launch) * u64::from(rounds);
        let mut workers: Vec<Option<Worker>> = competitors.iter().map(|_| None).collect();
        for turn in group_seed.order(competitors.len(), first_round) {
            let competitor = &mut competitors[turn];
            if !competitor.failed {
                self.record(Record::Launch { case: competitor.index, launch })?;
                // Every case on a link meets the same losses, so that luck does not rank them.
                let shared = competitor.case.link().map(|_| GroupSeed { group: 0, ..group_seed });
                let worker =
                    self.warm_worker(competitor, shared.unwrap_or(group_seed).input_seed(launch));
                workers[turn] = self.unless_failed(competitor, worker)?;
            }
        }
        for round in 0..rounds {
            for turn in group_seed.order(competitors.len(), first_round + u64::from(round)) {
                let competitor = &mut competitors[turn];
                let calls = plan::calls_in(&competitor.plan, launch, round);
                let Some(worker) = workers[turn].as_mut().filter(|_| calls > 0) else { continue };
                let slice = watch.take_slice(worker, competitor.index, calls, &competitor.plan);
                match self.unless_failed(competitor, slice)? {
                    Some(slice) => self.record(Record::Slice(Box::new(slice)))?,
                    None => workers[turn] = None,
                }
                let alive = links::require_life(&self.run.results[competitor.index]);
                if self.unless_failed(competitor, alive)?.is_none() {
                    workers[turn] = None;
                }
            }
            let done = (first_round + u64::from(round) + 1) as f64
                / (f64::from(launches) * f64::from(rounds));
            (self.observe)(Event::Round { share_of_group: done });
        }
        Ok(())
    }

    fn warm_worker(&self, competitor: &Competitor, seed: u64) -> Result<Worker, Stop> {
        let member = self.member(&competitor.case)?;
        let capture = self.capture.filter(|_| competitor.case.link().is_some());
        let capture =
            capture.map(|file| Capture { file: file.into(), case: competitor.index as u32 });
        let mut worker = self.worker_for(&competitor.case)?.with_capture(capture);
        worker.prepare(&competitor.case, seed, competitor.plan.inputs)?;
        // A link's worker has warmed up off the link, to find its pace.
        if competitor.case.link().is_none() {
            pilot::warm_up(&mut worker, &competitor.plan, member.offer.jit)?;
        }
        Ok(worker)
    }

    /// A fault finishes the competitor's case, and no other.
    fn unless_failed<T>(
        &mut self,
        competitor: &mut Competitor,
        result: Result<T, Stop>,
    ) -> Result<Option<T>, RunError> {
        match survive(result)? {
            Ok(value) => Ok(Some(value)),
            Err(fault) => {
                competitor.failed = true;
                self.finish(competitor.index, Some(fault)).map(|()| None)
            }
        }
    }
}
