//! The ratios of a real run: to classical, to a baseline and to a precision, and the gate on them.

use serde_json::Value;

use crate::liboqs::toy;
use crate::support::{Lab, column, workspace};

const BRIEFLY: &str = "--iterations 20 --launches 5";

fn is_inside_its_interval(row: &Value, ratio: &str) -> bool {
    let ends = [0, 1].map(|end| row[format!("{ratio}_ci95")][end].as_f64().unwrap());
    (ends[0]..=ends[1]).contains(&row[ratio].as_f64().unwrap())
}

#[test]
fn a_post_quantum_row_has_a_ratio_to_its_own_library_s_classical_case() {
    let run = "run --alg ml-kem-768,ml-dsa-44,ed25519 --op encaps,verify --impl liboqs,openssl";
    let rows = Lab::new().rows(&format!("{run} {BRIEFLY}"));
    assert_eq!(
        column(&rows, "classical_algorithm"),
        ["X25519", "X25519", "ECDSA-P256", "ECDSA-P256", "null", "null"]
    );
    assert_eq!(
        column(&rows[..4], "classical_implementation"),
        ["aws-lc", "openssl", "aws-lc", "openssl"]
    );
    for ratio in ["ratio_to_classical", "ratio_to_fastest"] {
        assert!(rows[..4].iter().all(|row| is_inside_its_interval(row, ratio)), "{rows:?}");
    }
    assert!(rows[5]["ratio_to_classical"].is_null() && rows[5]["interrupted_calls"].is_u64());
}

#[test]
fn the_baseline_may_be_an_algorithm_in_the_run_and_afterwards() {
    let lab = Lab::new();
    let run = "run --alg ml-dsa-44 --op verify --impl liboqs,openssl --baseline ed25519 -o run";
    let rows = lab.rows(&format!("{run} {BRIEFLY}"));
    assert_eq!(column(&rows, "algorithm"), ["ML-DSA-44", "ML-DSA-44", "Ed25519", "Ed25519"]);
    assert_eq!(column(&rows[..2], "baseline_algorithm"), ["Ed25519"; 2]);
    assert_eq!(column(&rows[..2], "baseline_implementation"), ["aws-lc", "openssl"]);
    assert!(is_inside_its_interval(&rows[0], "ratio") && rows[2]["ratio"] == 1.0);
    let afterwards = lab.rows("show run --baseline ecdsap256");
    assert_eq!(column(&afterwards[..2], "ratio"), column(&rows[..2], "ratio_to_classical"));
    assert!(lab.refusal("run --alg ml-dsa-44 --baseline x25519").contains("of another type"));
    assert!(
        lab.refusal("run --alg ml-dsa-44 --baseline ed25518").contains("did you mean `Ed25519`")
    );
}

#[test]
fn each_row_says_what_its_key_holds() {
    let run =
        "run --alg ml-kem-768 --op encaps,decaps --impl aws-lc,openssl --keys ready,bytes,seed";
    let rows = Lab::new().rows(&format!("{run} --iterations 2 --launches 1"));
    assert_eq!(column(&rows, "status"), ["ok"; 10]);
    let of = |library: &str| {
        let rows: Vec<Value> =
            rows.iter().filter(|it| it["implementation"] == library).cloned().collect();
        assert_eq!(column(&rows, "keys"), ["ready", "bytes", "ready", "bytes", "seed"]);
        column(&rows, "key_holds")
    };
    assert_eq!(of("aws-lc"), ["bytes", "bytes", "bytes", "bytes", "seed"]);
    assert_eq!(
        of("openssl"),
        ["expanded-matrix", "bytes", "expanded-matrix", "validated-bytes", "seed"]
    );
}

#[test]
fn every_built_in_library_signs_from_a_seed() {
    let rows =
        Lab::new().rows("run --alg ml-dsa-44 --op sign --keys seed --iterations 2 --launches 1");
    assert!(
        rows.len() >= 3
            && rows.iter().all(|row| row["status"] == "ok" && row["key_holds"] == "seed")
    );
}

#[test]
fn a_run_to_a_precision_says_whether_it_got_there() {
    let lab = Lab::new();
    let run = "run --alg ml-kem-512 --op decaps --impl aws-lc --iterations 2000 --launches 20 --format json";
    let reached = lab.run(&format!("{run} --precision 100%")).expect(0);
    assert!(reached.stderr.contains("Precision reached"), "{}", reached.stderr);
    assert_eq!(reached.rows()[0]["precision_reached"], true);
    let missed = lab.run(&format!("{run} --precision 0.0001%")).expect(0);
    assert!(missed.stderr.contains("the budget ended before 1 of 1 row"), "{}", missed.stderr);
    assert_eq!([&missed.rows()[0]["launches"], &missed.rows()[0]["n"]], [20, 2_000]);
}

#[test]
fn one_command_measures_and_gates_and_its_markdown_has_the_verdict() {
    let lab = Lab::new();
    toy(&lab, "old.so", "VERSION=0.15.0");
    toy(&lab, "new.so", "SLOW");
    let run = "run --liboqs old.so --liboqs new.so --alg toy-1 --op decaps --iterations 5 --fail-slower 5%";
    let markdown = |baseline: &str| {
        lab.run(&format!("{run} --baseline {baseline} --format markdown -o {baseline}"))
    };
    assert!(markdown("liboqs@0.15.0").expect(1).stdout.contains("- Gate failed: 1 of 1"));
    assert!(markdown("liboqs@0.16.0").expect(0).stdout.contains("- Gate passed: 0 of 1"));
    assert!(lab.refusal(run).contains("add --baseline"));
}

#[test]
fn a_run_with_handshakes_ends_with_the_cost_of_each_step() {
    let outcome =
        Lab::new().run(&format!("tls --sig ecdsa-p256,ml-dsa-65 --report {BRIEFLY}")).expect(0);
    let [certificates, hybrid] = [0, 1].map(|line| outcome.stdout.lines().nth_back(line).unwrap());
    assert!(
        hybrid.starts_with("The hybrid X25519MLKEM768 costs ") && hybrid.contains("95% interval")
    );
    assert!(
        certificates.starts_with("With ML-DSA-65 certificates")
            && certificates.contains("95% interval")
    );
}

/// The figures are those that the first release printed for this file.
#[test]
fn a_run_file_of_version_1_keeps_its_ratios() {
    let file = workspace().join("crates/model/tests/fixtures/run-v1.jsonl");
    let rows = Lab::new().rows(&format!("show '{}' --baseline liboqs", file.display()));
    let released: Vec<Value> = serde_json::from_str(include_str!("run-v1-ratios.json")).unwrap();
    assert_eq!(rows.len(), released.len());
    for (row, released) in rows.iter().zip(&released) {
        released
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(field, value)| assert_eq!(&row[field], value, "{field}"));
    }
}
