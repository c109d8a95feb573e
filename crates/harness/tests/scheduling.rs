//! The schedule, against workers that follow a script and have no clock.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use pqlab_harness::roster::Roster;
use pqlab_harness::worker::{Connection, Launcher, Stop};
use pqlab_harness::{RunError, Scheduler, select};
use pqlab_model::case::Fault;
use pqlab_model::protocol::{
    Evidence, Hello, Offer, Prepared, Reply, Request, Samples, Vector, VectorOutput,
};
use pqlab_model::run::{Header, Record, Run};
use pqlab_model::suite::Budget;

const STEADY_NS: u64 = 10_000;
/// A script that gives this time has the reference loop slow down with it.
const ON_A_SLOW_CORE_NS: u64 = 17_001;

/// A `run` request, as a script sees it.
struct Turn {
    /// Counted over all workers.
    number: usize,
    /// Calls that this worker has made before.
    made: u64,
}

/// The time of each call of the turn, and the share of the turn that it was off the CPU.
type Script = fn(&Turn) -> Result<(u64, f64), Stop>;

#[derive(Clone)]
struct Fake {
    script: Script,
    turns: Rc<RefCell<usize>>,
    made: u64,
}

impl Launcher for Fake {
    fn programs(&self) -> usize {
        1
    }

    fn describe(&self, _: usize) -> String {
        "fake".into()
    }

    fn launch(&self, _: usize) -> Result<Box<dyn Connection>, Stop> {
        Ok(Box::new(self.clone()))
    }
}

impl Connection for Fake {
    fn ask(&mut self, request: &Request, _: Duration) -> Result<(Reply, Duration), Stop> {
        let output = VectorOutput::Kem { ciphertext: vec![0; 32], shared_secret: vec![] };
        let only_vector = Vector { public_key: vec![], secret_key: vec![], output };
        let offer = |name: &str| Offer {
            name: name.into(),
            algorithms: vec!["X25519".into()],
            ..Offer::default()
        };
        let reply = match request {
            Request::Hello { protocol } => Reply::Hello(Hello {
                protocol: *protocol,
                optimised: true,
                implementations: ["a", "b", "c"].map(offer).into(),
            }),
            Request::Check { vector: None, .. } => Reply::Vector(only_vector),
            Request::Check { vector: Some(vector), .. } => {
                Reply::Verdict { valid: *vector == only_vector }
            }
            Request::Run { calls, .. } => {
                let number = self.turns.replace_with(|turns| *turns + 1);
                let (ns, lost) = (self.script)(&Turn { number, made: self.made })?;
                self.made += calls;
                let (wall_ns, cpu_ns) = (Some(1000), Some((1000.0 * (1.0 - lost)) as u64));
                let reference_ns = Some(if ns == ON_A_SLOW_CORE_NS { 3_400 } else { 2_000 });
                let evidence = Evidence { wall_ns, cpu_ns, reference_ns, ..Evidence::default() };
                let samples =
                    Samples { ns: vec![ns; *calls as usize], evidence, ..Samples::default() };
                return Ok((Reply::Samples(samples), Duration::from_nanos(ns * calls)));
            }
            _ => Reply::Prepared(Prepared::default()),
        };
        Ok((reply, Duration::from_micros(50)))
    }
}

fn roster(script: Script) -> Roster {
    Roster::call(Box::new(Fake { script, turns: Rc::default(), made: 0 }), Duration::from_secs(1))
        .unwrap()
}

/// Three competitors, with five launches of three rounds at the steady speed.
fn new_run(seed: u64) -> Run {
    let suite = "[[primitives]]\nalgorithms = 'x25519'\noperations = 'encaps'".parse().unwrap();
    let cases = select::cases(&suite, &roster(steady)).unwrap();
    Run::new(Header::new("test".into(), seed, Budget::Iterations(7_500), cases))
}

fn complete(run: &mut Run, script: Script) -> (Vec<Record>, Result<(), RunError>) {
    let mut saved = Vec::new();
    let mut save = |record: &Record| {
        saved.push(record.clone());
        Ok(())
    };
    let outcome = Scheduler {
        run,
        roster: &roster(script),
        cpus: &[],
        capture: None,
        save: &mut save,
        observe: &mut |_| {},
    }
    .complete();
    (saved, outcome)
}

fn steady(_: &Turn) -> Result<(u64, f64), Stop> {
    Ok((STEADY_NS, 0.0))
}

fn times(run: &Run) -> Vec<u64> {
    run.results
        .iter()
        .flat_map(|result| result.slices())
        .flat_map(|slice| slice.samples.ns.clone())
        .collect()
}

fn turns(seed: u64) -> Vec<usize> {
    let case = |record| if let Record::Slice(slice) = record { Some(slice.case) } else { None };
    complete(&mut new_run(seed), steady).0.into_iter().filter_map(case).collect()
}

#[test]
fn competitors_take_turns_in_a_balanced_order_that_the_seed_decides() {
    let order = turns(1);
    assert_eq!(order.len(), 3 * 5 * 3);
    assert!(order.chunks(3).all(|round| (0..3).all(|case| round.contains(&case))));
    assert_eq!(order.chunks(3).filter(|round| round[0] == 0).count(), 5);
    assert_eq!(order, turns(1));
    assert_ne!(order, turns(2));
}

#[test]
fn a_slow_start_is_warmed_away_in_every_launch() {
    let mut run = new_run(1);
    complete(&mut run, |turn| {
        Ok((STEADY_NS + 3 * STEADY_NS * 300u64.saturating_sub(turn.made) / 600, 0.0))
    })
    .1
    .unwrap();
    assert_eq!(times(&run), [STEADY_NS; 3 * 7_500]);
}

#[test]
fn a_disturbed_slice_is_repeated() {
    let mut run = new_run(1);
    let script: Script = |turn| {
        Ok(if turn.made > 400 && turn.number % 4 == 0 {
            (2 * STEADY_NS, 0.5)
        } else {
            (STEADY_NS, 0.0)
        })
    };
    complete(&mut run, script).1.unwrap();
    assert_eq!(times(&run), [STEADY_NS; 3 * 7_500]);
    assert!(run.results.iter().flat_map(|result| result.slices()).any(|slice| slice.repeats > 0));
}

#[test]
fn a_slow_slice_without_outside_evidence_is_kept() {
    let mut run = new_run(1);
    complete(&mut run, |turn| {
        Ok((if turn.number % 7 == 0 { 50 * STEADY_NS } else { STEADY_NS }, 0.0))
    })
    .1
    .unwrap();
    assert!(times(&run).contains(&(50 * STEADY_NS)));
    assert!(run.results.iter().flat_map(|result| result.slices()).all(|slice| slice.repeats == 0));
}

#[test]
fn a_slow_core_is_waited_for_but_not_for_ever() {
    let mut run = new_run(1);
    complete(&mut run, |turn| {
        Ok((if (60..75).contains(&turn.number) { ON_A_SLOW_CORE_NS } else { STEADY_NS }, 0.0))
    })
    .1
    .unwrap();
    assert_eq!(times(&run), [STEADY_NS; 3 * 7_500]);

    let mut run = new_run(1);
    complete(&mut run, |turn| {
        Ok((if turn.number >= 60 { ON_A_SLOW_CORE_NS } else { STEADY_NS }, 0.0))
    })
    .1
    .unwrap();
    assert!(run.unfinished() == 0 && times(&run).contains(&ON_A_SLOW_CORE_NS));
}

#[test]
fn repeats_are_bounded_and_what_is_kept_is_marked() {
    let mut run = new_run(1);
    complete(&mut run, |_| Ok((STEADY_NS, 0.5))).1.unwrap();
    assert_eq!(run.unfinished(), 0);
    assert!(run.results[0].slices().all(|slice| slice.disturbed && slice.repeats == 2));
}

#[test]
fn a_crash_in_a_late_launch_leaves_the_competitors_whole() {
    let mut run = new_run(1);
    complete(&mut run, |turn| {
        if turn.number == 90 { Err(Fault::crashed("late").into()) } else { steady(turn) }
    })
    .1
    .unwrap();
    assert_eq!((run.unfinished(), run.failures()), (0, 1));
    assert!(run.results.iter().all(|result| result.launches.len() > 1));
}

#[test]
fn a_run_that_is_cut_after_any_record_resumes_to_the_planned_counts() {
    let (saved, _) = complete(&mut new_run(1), steady);
    for cut in 0..saved.len() {
        let mut run = new_run(1);
        saved[..cut].iter().for_each(|record| run.apply(record.clone()).unwrap());
        complete(&mut run, steady).1.unwrap();
        assert_eq!((run.unfinished(), times(&run).len()), (0, 3 * 7_500), "cut at {cut}");
    }
}

#[test]
fn competitors_whose_saved_plans_disagree_start_again() {
    let (saved, _) = complete(&mut new_run(1), steady);
    let mut run = new_run(1);
    saved[..3].iter().for_each(|start| run.apply(start.clone()).unwrap());
    run.results[2].start.as_mut().unwrap().plan.rounds = 0;
    complete(&mut run, steady).1.unwrap();
    assert_eq!((run.unfinished(), times(&run).len()), (0, 3 * 7_500));
}
