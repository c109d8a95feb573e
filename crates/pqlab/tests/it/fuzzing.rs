//! Each fuzz target takes a valid input all the way, or fuzzing it would prove nothing.

use std::process::Command;

use crate::support::{Lab, Outcome, example, workspace};

#[test]
fn each_target_accepts_a_valid_input_and_refuses_rubbish() {
    let lab = Lab::new();
    lab.run("cert new --sig ml-dsa-44 --out pki").expect(0);
    lab.write("link", "mobile,loss=3%");
    lab.write("table", "Method,Mean\nEncapsulate,21.5 us\n");
    lab.write("rubbish", "{]");
    for (target, valid) in [
        ("run", workspace().join("crates/model/tests/fixtures/run-v1.jsonl")),
        ("suite", workspace().join("suites/quick.toml")),
        ("link", lab.path("link")),
        ("import", lab.path("table")),
        ("protocol", workspace().join("crates/pqlab/examples/fuzz/replies.jsonl")),
        ("certificate", lab.path("pki/chain.pem")),
    ] {
        let mut replay = Command::new(example("fuzz"));
        let output = replay.arg(target).args([valid, lab.path("rubbish")]).output().unwrap();
        let printed = Outcome::from(output).expect(0).stdout;
        let verdicts: Vec<_> = printed.lines().filter_map(|line| line.rsplit(' ').next()).collect();
        assert_eq!(verdicts, ["accepted", "refused"], "{target}");
    }
}
