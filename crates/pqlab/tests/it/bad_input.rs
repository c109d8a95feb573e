//! What is refused before anything is measured, and in which words.

use crate::support::{Lab, scripted};

#[test]
fn refusals_name_the_cause_and_the_next_step() {
    let lab = Lab::new();
    lab.write("typo.toml", "time = '1s'\n\n[[primitives]]\nalgoritms = ['ML-KEM-768']\n");
    lab.write("name.toml", "[[primitives]]\nalgorithms = [\n  'X25519',\n  'Falkon-512',\n]\n");
    lab.write("late.toml", "[[primitives]]\nalgorithms = 'X25519'\nseed = 1\n");
    lab.write("broken.toml", "time = 1s\n");
    lab.write("deep.toml", format!("time = {}", "[".repeat(100_000)));
    lab.write("huge.toml", "#".repeat(2 << 20));
    lab.write("notes.txt", "not a run\n");
    lab.write("future.jsonl", "{\"format\":\"pqlab-run\",\"version\":99}\n");
    let lines = [
        "run --alg ml-kem-786",
        "run --alg 'frodo*-des'",
        "run --alg x25519/ml-dsa-44",
        "run --alg x25519 --impl opnssl",
        "run --alg x25519 --baseline liboqs",
        "run --alg x25519 --op sign",
        "run --alg x25519 --op sing",
        "run --alg 'hqc*' --impl aws-lc",
        "run --alg x25519 --time 0s",
        "run --alg x25519 --time -1s",
        "run --alg x25519 --iterations 0",
        "run --alg ed25519 --message-bytes 2GiB",
        "run --alg x25519 -o no/such/folder/run.jsonl",
        "run --alg x25519 -o notes.txt",
        "run --alg x25519 -o typo.toml --force",
        "run --alg kyber",
        "run quik",
        "run ml-kem-768",
        "run missing.toml",
        "run typo.toml",
        "run name.toml",
        "run late.toml",
        "run broken.toml",
        "run deep.toml",
        "run huge.toml",
        "run --resume notes.txt",
        "show notes.txt",
        "show future.jsonl",
        "check --acvp .",
        "vectors --alg falcon-512 --impl openssl",
        "list --format yaml",
    ];
    let refusal = |line| format!("$ pqlab {line}\n{}\n", lab.refusal(line).lines().next().unwrap());
    insta::assert_snapshot!(lines.map(refusal).join("\n"));
    assert_eq!(std::fs::read_to_string(lab.path("notes.txt")).unwrap(), "not a run\n");
}

#[test]
fn force_replaces_a_file() {
    let lab = Lab::new();
    lab.write("run.jsonl", "x".repeat(1 << 20));
    lab.rows("run --alg x25519 --impl aws-lc --op keygen --iterations 5 -o run.jsonl --force");
    assert_eq!(lab.rows("show run.jsonl").len(), 1);
}

#[test]
fn a_program_that_is_no_runner_is_refused() {
    let lab = Lab::new();
    assert!(lab.refusal("run --runner ./missing").contains("did not start"));
    assert!(lab.refusal("run --runner 'echo hello'").contains("printed `hello`"));
    assert!(
        lab.refusal(&format!("run {}", scripted("newer-protocol"))).contains("speaks protocol 2")
    );
    assert!(lab.refusal(&format!("run {0} {0}", scripted("none"))).contains("which is taken"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let lab = Lab::new();
    let run = "run --alg x25519 --op keygen --iterations 5";
    for line in ["list", "list --format csv", "list --format json", "vectors --alg x25519", run] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            lab.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
}

#[test]
fn help_reads_well() {
    insta::assert_snapshot!(Lab::new().run("run --help").expect(0).stdout);
}

#[test]
fn an_unknown_keccak_kernel_is_refused() {
    let output = Lab::new().command("run").env("PQLAB_KECCAK_KERNEL", "fastest").output().unwrap();
    assert!(crate::support::Outcome::from(output).expect(2).stderr.contains("portable"));
}
