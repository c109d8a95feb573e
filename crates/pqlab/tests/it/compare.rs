//! `pqlab compare` and the gates, on a stored run and on altered copies of it.

use serde_json::Value;

use crate::support::{Lab, column, workspace};

/// `old.jsonl` is the stored run, and `new.jsonl` the same with `alter` applied to each line.
fn lab(alter: impl Fn(&mut Value)) -> Lab {
    let (lab, path) = (Lab::new(), workspace().join("crates/model/tests/fixtures/run-v1.jsonl"));
    let stored = std::fs::read_to_string(path).unwrap();
    let line = |line: &str| {
        let mut record = serde_json::from_str(line).unwrap();
        alter(&mut record);
        format!("{record}\n")
    };
    lab.write("new.jsonl", stored.lines().map(line).collect::<String>());
    lab.write("old.jsonl", stored);
    lab
}

fn slow_first_case_on_a_new_kernel(record: &mut Value) {
    if let Some(kernel) = record.pointer_mut("/setting/machine/kernel") {
        *kernel = "Linux 9\u{1b}[2J".into();
    }
    if record["slice"]["case"] == 0 {
        for ns in record["slice"]["samples"]["ns"].as_array_mut().unwrap() {
            *ns = (ns.as_u64().unwrap() * 5).into();
        }
    }
}

#[test]
fn a_run_passes_the_gate_against_itself() {
    let rows = lab(|_| {}).rows("compare old.jsonl new.jsonl --fail-slower 0%");
    let compared: Vec<Value> = rows.into_iter().filter(|row| row["status"] == "ok").collect();
    assert!(!compared.is_empty() && column(&compared, "ratio").iter().all(|ratio| ratio == "1.0"));
}

#[test]
fn a_slowdown_fails_only_a_gate() {
    let lab = lab(slow_first_case_on_a_new_kernel);
    lab.run("compare old.jsonl new.jsonl").expect(0);
    lab.run("compare new.jsonl old.jsonl --fail-slower 5%").expect(0);
    insta::assert_snapshot!(
        lab.run("compare old.jsonl new.jsonl --fail-slower 5%").expect(1).stdout
    );
    let json = lab.run("compare old.jsonl new.jsonl --fail-slower 5% --format json").expect(1);
    assert_eq!([&json.rows()[0]["verdict"], &json.rows()[0]["gate"]], ["slower", "failed"]);
    assert!(
        json.stderr.contains("and is Linux 9 [2J.\n") && json.stderr.contains("Gate failed: 1 of")
    );
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let other_work = lab(|record| {
        for case in record.get_mut("cases").and_then(Value::as_array_mut).into_iter().flatten() {
            case["threads"] = (case["threads"].as_u64().unwrap() + 7).into();
        }
    });
    let refusal = other_work.refusal("compare old.jsonl new.jsonl");
    assert!(refusal.contains("no case in common") && refusal.contains("threads was 1 and is 8"));
    assert!(other_work.refusal("compare old.jsonl old.jsonl --fail-slower 5").contains("like 5%"));

    let stored = std::fs::read_to_string(other_work.path("old.jsonl")).unwrap();
    other_work.write("half.jsonl", &stored[..stored.len() / 2]);
    other_work.run("compare old.jsonl half.jsonl").expect(0);
    let refusal = other_work.refusal("compare old.jsonl half.jsonl --fail-slower 5%");
    assert!(refusal.contains("pqlab run --resume half.jsonl"), "{refusal}");
}

/// Keeps the stored run's ML-KEM cases, 0 on liboqs and 1 on aws-lc, and gives each call a time.
fn interleaved(liboqs_ns: u64, aws_lc_ns: u64) -> Lab {
    let lab = lab(|record| {
        if let Some(cases) = record.get_mut("cases").and_then(Value::as_array_mut) {
            cases.truncate(2);
        }
        let ns = if record["slice"]["case"] == 0 { liboqs_ns } else { aws_lc_ns };
        let times = record.pointer_mut("/slice/samples/ns").and_then(Value::as_array_mut);
        times.into_iter().for_each(|times| times.fill(ns.into()));
    });
    let stored = std::fs::read_to_string(lab.path("new.jsonl")).unwrap();
    let is_kept = |line: &&str| {
        let record: Value = serde_json::from_str(line).unwrap();
        record.as_object().unwrap().values().all(|it| it["case"].as_u64().unwrap_or(0) < 2)
    };
    lab.write("new.jsonl", stored.lines().filter(is_kept).collect::<Vec<_>>().join("\n"));
    lab
}

#[test]
fn the_gate_on_a_baseline_fails_just_past_its_limit() {
    let gate = "show new.jsonl --baseline aws-lc --fail-slower 5%";
    assert!(interleaved(1_040, 1_000).run(gate).expect(0).stderr.contains("Gate passed: 0 of 1"));
    let failed = interleaved(1_060, 1_000).run(gate).expect(1).stderr;
    assert!(failed.contains("+6.0% against aws-lc\nGate failed: 1 of 1"), "{failed}");
}

#[test]
fn an_interval_around_the_limit_fails_only_the_strict_gate() {
    let lab = interleaved(1_100, 1_000);
    let stored = std::fs::read_to_string(lab.path("new.jsonl")).unwrap();
    let slice = stored.lines().find(|line| line.starts_with("{\"slice\":{\"case\":0")).unwrap();
    lab.write("new.jsonl", stored.replacen(slice, &slice.replace("1100", "1600"), 1));
    let gate = "show new.jsonl --baseline aws-lc --fail-slower 5%";
    assert!(
        lab.run(gate).expect(0).stderr.contains("Unclear, with the limit inside the interval: 1.")
    );
    assert!(lab.run(&format!("{gate} --strict")).expect(1).stderr.contains(": unclear, "));
    interleaved(1_040, 1_000).run(&format!("{gate} --strict")).expect(0);
}

#[test]
fn the_gate_on_a_baseline_fails_what_cannot_run_and_refuses_what_it_cannot_judge() {
    let lab = lab(|_| {});
    let failed = lab.run("show old.jsonl --baseline liboqs --fail-slower 900%").expect(1).stderr;
    assert!(failed.contains("is unsupported: aws-lc has no Falcon-512"), "{failed}");

    let brief = "run --alg x25519 --op keygen --iterations 2 --launches 1 -o brief.jsonl";
    lab.run(brief).expect(0);
    let gate = "show brief.jsonl --fail-slower 5%";
    assert!(lab.refusal(gate).contains("add --baseline"));
    assert!(lab.refusal(&format!("{gate} --baseline aws-lc")).contains("can judge no case"));
}
