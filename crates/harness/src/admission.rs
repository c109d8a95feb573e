//! What a case goes through before it is timed: checks, the pilot, and any probes.

use pqlab_model::case::{Case, Fault, Operation};
use pqlab_model::catalogue;
use pqlab_model::handshake::{DEFAULT_IMPLEMENTATION, HandshakeCase, Stack};
use pqlab_model::probe::{Probe, Probed};
use pqlab_model::run::CaseStart;

use crate::checks::Checker;
use crate::links;
use crate::order::GroupSeed;
use crate::pilot::{self, Pilot};
use crate::probes;
use crate::roster::Member;
use crate::schedule::Scheduler;
use crate::select::lends_to;
use crate::worker::{Stop, Worker};

impl Scheduler<'_> {
    /// The start that this gives has no plan yet.
    pub(crate) fn admit(
        &self,
        case: &Case,
        group_seed: GroupSeed,
        checker: &mut Checker<'_>,
    ) -> Result<(CaseStart, Pilot), Stop> {
        let member = self.member(case)?;
        let mut start = CaseStart { optimised: member.optimised, ..CaseStart::default() };
        match case {
            Case::Primitive(primitive) => {
                let algorithm = catalogue::find(&primitive.algorithm)
                    .map_err(|error| Fault::unsupported(error.0))?;
                let passed = checker.require(&algorithm, member)?;
                (start.sizes, start.checked_against) = (passed.sizes, passed.against);
                start.shared_secret_bytes = passed.shared_secret_bytes;
            }
            // Each handshake checks itself, in the worker.
            Case::Handshake(handshake) => require_a_part(member, handshake)?,
        }
        let seed = group_seed.input_seed(u32::MAX);
        if case.link().is_some() {
            start.prepared = self.worker_for(case)?.prepare(case, seed, 1)?;
            let pilot = links::pilot(&start.prepared)?;
            return Ok((start, pilot));
        }
        let pilot;
        (pilot, start.prepared) =
            pilot::run(&mut self.worker_for(case)?, case, seed, member.offer.jit)?;
        start.first_call_ns = Some(pilot.first_call_ns);
        if let Case::Primitive(_) = case {
            start.probed = self.probe(&case.clone().on_one_thread(), seed, &pilot)?;
        }
        Ok((start, pilot))
    }

    fn probe(&self, case: &Case, seed: u64, pilot: &Pilot) -> Result<Probed, Stop> {
        self.run.header.probes.iter().try_fold(Probed::default(), |found, &probe| {
            Ok(found.and(match self.member(case)?.has_own_worker() {
                true => probes::pass(&mut self.worker_for(case)?, case, seed, pilot, probe)?,
                // The DER of a key does not depend on who makes it, so the built-in rows tell it.
                false if probe == Probe::Sizes => Probed::default(),
                false => probes::missing(probe, "a runner cannot be probed"),
            }))
        })
    }

    /// A fresh worker, which knows the CPUs of the case's threads.
    pub(crate) fn worker_for(&self, case: &Case) -> Result<Worker, Stop> {
        let member = self.member(case)?;
        let threads = threads_at_once(member, case)? as usize;
        if case.link().is_some() {
            let for_relay = self.cpus.get(1..).unwrap_or_default().to_vec();
            return Ok(self.roster.launch(&member.offer.name)?.with_cpus(for_relay));
        } else if threads == 1 {
            return self.roster.launch(&member.offer.name);
        }
        let cpus = self.run.header.setting.machine.logical_cpus.unwrap_or(1);
        let obstacle = match member.has_own_worker() {
            true if threads <= cpus => {
                let pinned = self.cpus.get(..threads).unwrap_or_default().to_vec();
                return Ok(self.roster.launch(&member.offer.name)?.with_cpus(pinned));
            }
            true => format!("{threads} threads need a CPU each, and pqlab may use {cpus} here"),
            false => "a runner has one thread".into(),
        };
        Err(Fault::unsupported(obstacle).into())
    }

    /// The implementation whose worker runs the case.
    pub(crate) fn member(&self, case: &Case) -> Result<&Member, Fault> {
        let member = self.roster.serving(case);
        member.ok_or_else(|| Fault::unsupported(self.roster.unknown(case.implementation()).0))
    }
}

fn threads_at_once(member: &Member, case: &Case) -> Result<u32, Fault> {
    let Some(signing_threads) = member.offer.signing_threads else { return Ok(case.threads()) };
    let advice = match case {
        _ if case.threads() > 1 => "shares one call among its threads, so leave out --threads",
        Case::Primitive(case) if case.operation == Operation::Sign => return Ok(signing_threads),
        _ => "only signs, so measure this on the implementation without threads",
    };
    Err(Fault::unsupported(format!("{} {advice}", member.offer.name)))
}

/// A row must not bear the name of an implementation that had no part in it.
fn require_a_part(member: &Member, case: &HandshakeCase) -> Result<(), Fault> {
    let is_unnamed = case.stack == Stack::OpenSsl || case.implementation == DEFAULT_IMPLEMENTATION;
    match is_unnamed || lends_to(member, case) {
        true => Ok(()),
        false => Err(Fault::unsupported(format!(
            "{} has neither {} nor {}",
            case.implementation, case.kem, case.signature
        ))),
    }
}
