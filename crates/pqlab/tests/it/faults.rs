//! A faulty worker costs its own case, which is stored with the cause.

use serde_json::Value;

use crate::support::{Lab, column, scripted};

/// The stored rows of the scripted worker's keygen, encaps and decaps, beside a sound competitor.
fn rows_with(fault: &str, flags: &str, code: i32) -> Vec<Value> {
    let lab = Lab::new();
    let run = format!(
        "run --alg ml-kem-768 --impl scripted,aws-lc -o run.jsonl {flags} {}",
        scripted(fault)
    );
    lab.run(&run).expect(code);
    let (scripted, sound): (Vec<_>, Vec<_>) =
        lab.rows("show run.jsonl").into_iter().partition(|row| row["implementation"] == "scripted");
    assert_eq!(column(&sound, "status"), ["ok"; 3]);
    scripted
}

#[track_caller]
fn costs_its_own_case(fault: &str, flags: &str, status: &str, cause: &str) {
    let rows = rows_with(fault, flags, 1);
    assert_eq!(column(&rows, "status"), ["ok", status, "ok"]);
    let reason = rows[1]["reason"].as_str().unwrap();
    assert!(reason.contains(cause) && !reason.contains(char::is_control), "{reason}");
    for figure in
        ["n", "mean_ns", "median_ns", "ci95_ns", "ops_per_s", "cycles", "ratio_to_fastest"]
    {
        assert_eq!(rows[1][figure], Value::Null, "{figure}");
    }
}

const BRIEFLY: &str = "--iterations 10 --launches 2";

#[test]
fn a_crash() {
    costs_its_own_case("abort", BRIEFLY, "crashed", "SIGABRT");
}

#[test]
fn an_exit() {
    costs_its_own_case("exit", BRIEFLY, "crashed", "exited with status 3; it said: out of");
}

#[test]
fn a_stack_overflow() {
    costs_its_own_case("overflow", BRIEFLY, "crashed", "overflowed its stack");
}

#[test]
fn a_hang() {
    costs_its_own_case(
        "hang",
        &format!("{BRIEFLY} --timeout 3s"),
        "timed-out",
        "did not answer within 3s",
    );
}

#[test]
fn rubbish() {
    costs_its_own_case("rubbish", BRIEFLY, "crashed", "printed `Segmentation");
}

#[test]
fn a_line_without_end() {
    costs_its_own_case("flood", BRIEFLY, "crashed", "over 64MiB");
}

#[test]
fn more_samples_than_calls() {
    costs_its_own_case("miscount", BRIEFLY, "crashed", "sent 2 times");
}

#[test]
fn one_wrong_output_among_many() {
    // Every operation is checked by decapsulating, so each meets the hundredth, wrong, secret.
    let rows = rows_with("rarely-wrong", "--iterations 200 --launches 1", 1);
    assert_eq!(column(&rows, "status"), ["wrong-answer"; 3]);
    assert_eq!(column(&rows, "mean_ns"), ["null"; 3]);
    assert!(column(&rows, "reason").iter().all(|reason| reason.starts_with("a timed ")));
}

#[test]
fn code_that_agrees_only_with_itself_is_never_timed() {
    let rows = rows_with("other-algorithm", BRIEFLY, 1);
    assert_eq!(column(&rows, "status"), ["wrong-answer"; 3]);
    assert!(column(&rows, "reason")[0].contains("disagrees with"));
}

#[test]
fn an_unoptimised_build_warns_on_every_row() {
    let warnings = column(&rows_with("unoptimised", BRIEFLY, 0), "warnings");
    assert!(
        warnings.len() == 3 && warnings.iter().all(|it| it.contains("unoptimised")),
        "{warnings:?}"
    );
}

#[test]
fn a_machine_that_stays_busy_is_warned_of() {
    assert!(column(&rows_with("busy", BRIEFLY, 0), "warnings")[1].contains("busy"));
}

#[test]
fn cycles_past_32_bits_reach_the_output() {
    let row = &rows_with("many-cycles", BRIEFLY, 0)[1];
    assert_eq!(row["median_cycles"], 9e9);
    assert!(row["cycles"].as_f64().unwrap() > 2f64.powi(32));
}

#[test]
fn times_that_the_harness_did_not_see_pass() {
    costs_its_own_case("claims-a-second", BRIEFLY, "wrong-answer", "yet it answered within");
}

#[test]
fn times_far_below_what_the_harness_saw_are_warned_of() {
    let warnings = column(&rows_with("claims-nanoseconds", BRIEFLY, 0), "warnings");
    let warns = |row: usize| warnings[row].contains("far longer to answer");
    assert_eq!([0, 1, 2].map(warns), [false, true, false], "{warnings:?}");
}
