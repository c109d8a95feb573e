//! After Ctrl-C or kill -9: the file opens, `--resume` completes the run, and no worker stays.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use pqlab_model::run::Run;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{Lab, Outcome, column, scripted};

const RUN: &str = "run --alg ml-kem-768 --impl scripted,aws-lc --iterations 10 --launches 2";

/// A run whose scripted worker now hangs in the second launch, and that worker's and its child's ids.
fn hanging_run(lab: &Lab) -> (Child, Vec<String>) {
    let mut command = lab.command(&format!("{RUN} -o run.jsonl {}", scripted("hang-later pids")));
    let harness =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the worker hangs", || lab.path("pids").exists());
    let pids = std::fs::read_to_string(lab.path("pids")).unwrap();
    let pids: Vec<String> = pids.split(' ').map(Into::into).collect();
    assert!(pids.iter().all(|pid| is_running(pid)));
    (harness, pids)
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..3_000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    });
    assert!(held, "gave up waiting until {what}");
}

/// A zombie has ended; it only waits for an init process that a container may lack.
pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn opens_and_resumes(lab: &Lab, pids: &[String], resume: &str) {
    eventually("the workers are gone", || !pids.iter().any(|pid| is_running(pid)));
    let shown = lab.run("show run.jsonl --format json").expect(0);
    assert!(shown.stderr.contains("6 of 6 cases are unfinished"), "{}", shown.stderr);
    let before = Run::read(&lab.path("run.jsonl")).unwrap();

    assert!(lab.refusal("run --resume run.jsonl").contains("give the same --runner"));
    let other = format!("run --resume run.jsonl --alg x25519 {}", scripted("none"));
    assert!(lab.refusal(&other).contains("other cases"));

    let resumed = lab.rows(&format!("{resume} --resume run.jsonl {}", scripted("none")));
    assert_eq!(column(&resumed, "n"), ["10"; 6]);
    let after = Run::read(&lab.path("run.jsonl")).unwrap();
    for (before, after) in before.results.iter().zip(&after.results) {
        assert_eq!(before.launches[0], after.launches[0], "a whole launch is not measured again");
    }
    assert_eq!(lab.rows("show run.jsonl"), resumed);
}

#[test]
fn ctrl_c() {
    let lab = Lab::new();
    let (harness, pids) = hanging_run(&lab);
    assert!(lab.refusal("run --resume run.jsonl").contains("another pqlab is writing"));
    // A terminal signals its whole foreground group.
    kill_process_group(Pid::from_child(&harness), Signal::INT).unwrap();
    let outcome = Outcome::from(harness.wait_with_output().unwrap()).expect(130);
    assert!(outcome.stderr.contains("--resume run.jsonl"));
    opens_and_resumes(&lab, &pids, "run");
}

#[test]
fn ctrl_c_while_a_runner_starts_does_not_blame_the_runner() {
    let lab = Lab::new();
    let mut command = lab.command("run --alg x25519 --runner 'sh -c \"touch started; sleep 60\"'");
    let harness = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the runner starts", || lab.path("started").exists());
    kill_process(Pid::from_child(&harness), Signal::INT).unwrap();
    assert_eq!(Outcome::from(harness.wait_with_output().unwrap()).expect(130).stderr, "");
}

#[test]
fn kill_9_in_the_middle_of_a_line() {
    let lab = Lab::new();
    let (mut harness, pids) = hanging_run(&lab);
    kill_process(Pid::from_child(&harness), Signal::KILL).unwrap();
    harness.wait().unwrap();
    let whole = std::fs::read_to_string(lab.path("run.jsonl")).unwrap();
    lab.write("run.jsonl", whole + "{\"slice\":{\"case\":2,\"rep");
    opens_and_resumes(&lab, &pids, RUN);
}

#[test]
fn a_run_from_another_machine_is_not_resumed() {
    let lab = Lab::new();
    lab.rows("run --alg x25519 --op keygen --iterations 1 -o run.jsonl");
    let whole = std::fs::read_to_string(lab.path("run.jsonl")).unwrap();
    lab.write(
        "run.jsonl",
        whole.lines().next().unwrap().replace("\"features\":[", "\"features\":[\"other\","),
    );
    assert!(lab.refusal("run --resume run.jsonl").contains("must not be mixed"));
}
