//! The warm-up, mostly of compiled-as-it-runs code, against a runtime that follows a script and has no clock.

use std::time::Duration;

use pqlab_harness::Scheduler;
use pqlab_harness::roster::Roster;
use pqlab_harness::select::Selection;
use pqlab_harness::worker::{Connection, Launcher, Stop};
use pqlab_model::protocol::{
    Evidence, Hello, Offer, Prepared, Reply, Request, Samples, Vector, VectorOutput,
};
use pqlab_model::run::{Header, Run};
use pqlab_model::suite::Budget;

const TOP_TIER_NS: u64 = 100_000;
const CALLS: usize = 1_000;

#[derive(Clone)]
struct Runtime {
    /// The time of call number n, and how much of that is the compiler's if the runtime tells.
    call: fn(u64) -> (u64, Option<u64>),
    check_ns: u64,
    jit: bool,
    made: u64,
}

impl Launcher for Runtime {
    fn programs(&self) -> usize {
        1
    }

    fn describe(&self, _: usize) -> String {
        "runtime".into()
    }

    fn launch(&self, _: usize) -> Result<Box<dyn Connection>, Stop> {
        Ok(Box::new(self.clone()))
    }
}

impl Connection for Runtime {
    fn ask(&mut self, request: &Request, _: Duration) -> Result<(Reply, Duration), Stop> {
        let output = VectorOutput::Signature { message: vec![0], signature: vec![0; 64] };
        let sound = Vector { public_key: vec![], secret_key: vec![], output };
        let mut waited_ns = 1_000;
        let reply = match *request {
            Request::Hello { protocol } => {
                let (name, algorithms) = ("vm".into(), vec!["Ed25519".into()]);
                let offer = Offer { name, algorithms, jit: self.jit, ..Offer::default() };
                Reply::Hello(Hello { protocol, optimised: true, implementations: vec![offer] })
            }
            Request::Check { vector: Some(ref given), .. } => {
                Reply::Verdict { valid: *given == sound }
            }
            Request::Check { .. } => Reply::Vector(sound),
            Request::Run { calls, warm_up } => {
                let (ns, compiling): (Vec<u64>, Vec<_>) =
                    (self.made..self.made + calls).map(self.call).unzip();
                self.made += calls;
                let wall_ns: u64 = ns.iter().sum();
                waited_ns = wall_ns + if warm_up { 0 } else { calls * self.check_ns };
                let compile_ns = compiling.into_iter().sum();
                let evidence =
                    Evidence { wall_ns: Some(wall_ns), compile_ns, ..Evidence::default() };
                Reply::Samples(Samples { ns, evidence, ..Samples::default() })
            }
            _ => Reply::Prepared(Prepared::default()),
        };
        Ok((reply, Duration::from_nanos(waited_ns)))
    }
}

/// The times that are kept, and the first call's.
fn measure(check_ns: u64, call: fn(u64) -> (u64, Option<u64>)) -> (Vec<u64>, Option<u64>) {
    measure_on(Runtime { call, check_ns, jit: true, made: 0 })
}

fn measure_on(runtime: Runtime) -> (Vec<u64>, Option<u64>) {
    let roster = Roster::call(Box::new(runtime), Duration::from_secs(1)).unwrap();
    let suite = "[[primitives]]\nalgorithms = 'ed25519'\noperations = 'sign'".parse().unwrap();
    let cases = Selection::of(&suite, &roster).unwrap().cases;
    let mut run = Run::new(Header::new("test".into(), 1, Budget::Iterations(CALLS as u64), cases));
    let (save, observe) = (&mut |_: &_| Ok(()), &mut |_: pqlab_harness::Event<'_>| {});
    Scheduler {
        run: &mut run,
        roster: &roster,
        cpus: &[],
        capture: None,
        still_needed: None,
        save,
        observe,
    }
    .complete()
    .unwrap();
    let result = &run.results[0];
    let times = result.slices().flat_map(|slice| slice.samples.ns.clone()).collect();
    (times, result.start.as_ref().unwrap().first_call_ns)
}

#[test]
fn level_times_are_not_warm_while_the_compiler_works() {
    let (times, first_call) = measure(0, |n| match n {
        ..20_000 if n % 200 == 0 => (5_000_000, Some(4_800_000)),
        ..20_000 => (2 * TOP_TIER_NS, Some(0)),
        _ => (TOP_TIER_NS, Some(0)),
    });
    assert_eq!((times, first_call), (vec![TOP_TIER_NS; CALLS], Some(5_000_000)));
}

#[test]
fn a_dear_check_does_not_keep_the_calls_from_their_threshold() {
    let slow_until_promoted = |n| (if n < 1_500 { 2 * TOP_TIER_NS } else { TOP_TIER_NS }, Some(0));
    assert_eq!(measure(20_000_000, slow_until_promoted).0, [TOP_TIER_NS; CALLS]);
}

#[test]
fn a_runtime_that_says_nothing_is_warmed_until_its_times_stop_falling() {
    let falling = |n| (TOP_TIER_NS + 20 * 10_000u64.saturating_sub(n), None);
    assert_eq!(measure(0, falling).0, [TOP_TIER_NS; CALLS]);
}

#[test]
fn a_slice_in_which_the_compiler_ran_is_repeated() {
    // Too rare to prolong the warm-up, and frequent enough to meet every launch.
    let now_and_then = |n| match n % 190 {
        0 => (TOP_TIER_NS + 150_000, Some(150_000)),
        _ => (TOP_TIER_NS, Some(0)),
    };
    assert_eq!(measure(0, now_and_then).0, [TOP_TIER_NS; CALLS]);
}

#[test]
fn a_compiler_that_never_rests_does_not_stall_the_run() {
    assert_eq!(measure(0, |_| (TOP_TIER_NS, Some(TOP_TIER_NS / 2))).0.len(), CALLS);
}

#[test]
fn native_code_with_a_dear_check_warms_up_in_a_few_calls() {
    let numbered = |n| (1_000 + n, None);
    let (times, _) =
        measure_on(Runtime { call: numbered, check_ns: 20_000_000, jit: false, made: 0 });
    assert_eq!(times[0], 1_005, "four calls warm up, and one leads in");
}
