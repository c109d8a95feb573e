//! `--host`, through the system's ssh to a real sshd on loopback.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::stopping::{eventually, is_running};
use crate::support::{Lab, Outcome, column, outside, scripted};

const BRIEF_RUN: &str = "run --alg x25519 --impl aws-lc --iterations 2";
/// A name that a shell would split, expand and execute.
const AWKWARD: &str = "it's a $(touch oops) `name`; really";

/// A server that takes one key. To its client, every destination but `closed` is this server.
struct Site {
    lab: Lab,
    sshd: Child,
}

impl Site {
    fn start() -> Option<Self> {
        let (sshd, lab) = (outside("PQLAB_TEST_SSHD")?, Lab::new());
        let folder = lab.path("").display().to_string();
        for key in ["host_key", "user_key"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(lab.path(key));
            assert!(keygen.status().unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        fs::create_dir(lab.path("far")).unwrap();
        lab.write(
            "sshd_config",
            format!(
                "ListenAddress 127.0.0.1:{port}\nHostKey {folder}host_key\nPidFile none\n\
                 AuthorizedKeysFile {folder}user_key.pub\nStrictModes no\nUsePAM no\n\
                 AuthenticationMethods publickey\nSetEnv TMPDIR={folder}far HOME={folder}home\n"
            ),
        );
        let host_key = fs::read_to_string(lab.path("host_key.pub")).unwrap();
        lab.write("known_hosts", format!("site {host_key}"));
        lab.write(
            "ssh_config",
            format!(
                "Host closed\nProxyCommand false\n\
                 Host *\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias site\nBatchMode yes\n\
                 UserKnownHostsFile {folder}known_hosts\nIdentityFile {folder}user_key\n\
                 IdentitiesOnly yes\nIdentityAgent none\n"
            ),
        );
        fs::create_dir_all(lab.path("home/.cargo/bin")).unwrap();
        symlink(env!("CARGO_BIN_EXE_pqlab"), lab.path("home/.cargo/bin/pqlab")).unwrap();
        let mut sshd = Command::new(sshd);
        sshd.arg("-D").arg("-f").arg(lab.path("sshd_config")).arg("-E").arg(lab.path("sshd.log"));
        let site = Self { sshd: sshd.spawn().unwrap(), lab };
        site.script("ssh", "echo $$ >ssh.pid; exec ssh -F ssh_config \"$@\"");
        eventually("sshd listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Some(site)
    }

    fn script(&self, name: &str, body: &str) -> String {
        // Written by a child: a file that this process has open for writing cannot be executed.
        let mut write = Command::new("sh");
        write.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\""]).arg(self.lab.path(name));
        assert!(write.arg(body).status().unwrap().success());
        fs::set_permissions(self.lab.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.quoted_path(name)
    }

    fn quoted_path(&self, name: &str) -> String {
        shlex::try_quote(self.lab.path(name).to_str().unwrap()).unwrap().into()
    }

    fn run(&self, line: &str) -> Outcome {
        self.lab.run(&format!("{line} --ssh ./ssh --format json"))
    }

    fn is_clean(&self) -> bool {
        fs::read_dir(self.lab.path("far")).unwrap().next().is_none()
    }

    /// Stops, by `stop`, a run whose far worker hangs in its second launch; then completes it.
    fn stop_and_resume(&self, stop: impl FnOnce(&Child)) -> Outcome {
        let Self { lab, .. } = self;
        // The cases on 1,000 threads are unsupported, so they finish at once.
        let cases = "--alg ml-kem-768 --impl scripted,aws-lc --threads 1000,1";
        let run = format!("run {cases} --iterations 10 --launches 2");
        let (pids, far) = (lab.path("pids"), lab.path("far"));
        let runner = scripted(&format!("hang-later {} {}", pids.display(), far.display()));
        let mut command = lab.command(&format!("{run} {runner} --host a --ssh ./ssh -o run"));
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let near = command.spawn().unwrap();
        let stored = || pqlab_model::run::Run::read(&lab.path("run")).unwrap().results;
        let is_back = || stored().iter().any(|it| it.launches.len() > 1);
        eventually("the first launch has come back", || pids.exists() && is_back());
        let pids = fs::read_to_string(pids).unwrap();
        assert!(pids.split(' ').all(is_running) && !self.is_clean());

        stop(&near);
        let outcome = near.wait_with_output().unwrap().into();
        eventually("nothing is left there", || self.is_clean() && !pids.split(' ').any(is_running));
        assert_eq!(column(&lab.rows("show run"), "status"), ["unsupported"; 6]);
        let kept = stored();

        lab.write("run", fs::read_to_string(lab.path("run")).unwrap() + "{\"slice\":{\"ca");
        self.run(&format!("run --host a --resume run {}", scripted("none"))).expect(0);
        let mut resumed = lab.rows("show run");
        resumed.retain(|row| row["threads"] == 1);
        assert_eq!(column(&resumed, "n"), ["10"; 6]);
        for (kept, now) in kept.iter().zip(stored()) {
            assert_eq!(kept.launches.first(), now.launches.first(), "it was measured again");
        }
        outcome
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.sshd.kill();
        _ = self.sshd.wait();
    }
}

#[test]
fn each_host_runs_a_local_suite_at_the_same_time_and_sends_back_a_file() {
    let Some(site) = Site::start() else { return };
    // Neither goes on until both have begun. The first line is what a login script might print.
    let (met, pqlab) = (site.quoted_path("met"), env!("CARGO_BIN_EXE_pqlab"));
    let far_pqlab = site.script(
        AWKWARD,
        &format!(
            "printf 'Welcome!'; echo >>{met}; for _ in $(seq 600); do \
             [ $(wc -l <{met}) -eq 2 ] && exec '{pqlab}' \"$@\"; sleep 0.1; done"
        ),
    );
    site.lab.write("my suite.toml", "iterations = 3\n[[primitives]]\nalgorithms = ['x25519']\n");
    let label = shlex::try_quote(AWKWARD).unwrap();
    let run = format!("run 'my suite.toml' --impl 'aws*' --op keygen,decaps --label {label}");
    let outcome =
        site.run(&format!("{run} --host a --host b --remote-pqlab {far_pqlab} -o out.jsonl"));
    let rows = outcome.expect(0).rows();
    assert_eq!(column(&rows, "host"), ["a", "a", "b", "b"]);
    assert_eq!(column(&rows, "n"), ["3"; 4]);
    for (file, rows) in ["out-a.jsonl", "out-b.jsonl"].iter().zip(rows.chunks(2)) {
        let saved = site.lab.rows(&format!("show {file}"));
        assert_eq!(column(&saved, "mean_ns"), column(rows, "mean_ns"));
        let header = pqlab_model::run::Run::read(&site.lab.path(file)).unwrap().header;
        assert_eq!(header.setting.label.as_deref(), Some(AWKWARD));
        assert_eq!(header.command[..3], ["pqlab", "run", "my suite.toml"]);
        assert!(!header.command.concat().contains("host"), "{:?}", header.command);
    }
    assert!(site.is_clean());
}

#[test]
fn handshakes_run_there_too() {
    let Some(site) = Site::start() else { return };
    let tls = "tls --kem ml-kem-512,x25519 --sig ed25519 --compress --iterations 1";
    let rows = site.run(&format!("{tls} --shard 2/3 --host a")).expect(0).rows();
    let fields = ["host", "kem", "compress", "status"].map(|field| column(&rows, field).concat());
    assert_eq!(fields, ["a", "X25519", "true", "ok"]);
}

#[test]
fn a_host_that_cannot_be_reached_costs_no_other_its_run() {
    let Some(site) = Site::start() else { return };
    let outcome = site.run(&format!("{BRIEF_RUN} --shard 1/3 --host closed --host a")).expect(2);
    assert!(outcome.stderr.contains("closed: error: ssh cannot connect"), "{}", outcome.stderr);
    assert_eq!(column(&outcome.rows(), "host"), ["a"]);
    assert_eq!(fs::read_dir(site.lab.path("pqlab-runs")).unwrap().count(), 1);
}

#[test]
fn a_missing_or_incompatible_pqlab_is_named() {
    let Some(site) = Site::start() else { return };
    let older = site.script("older", "echo 'error: unrecognized subcommand' >&2; exit 2");
    let newer = site.script("newer", "echo 'pqlab-remote 99.0.0'; cat >/dev/null");
    for (program, expected) in [
        (site.quoted_path("absent"), "a: error: pqlab is missing"),
        (older, "a: error: its pqlab is incompatible"),
        (newer, "a: error: its pqlab 99.0.0 is incompatible"),
    ] {
        let line = format!("{BRIEF_RUN} --host a --ssh ./ssh --remote-pqlab {program}");
        let refusal = site.lab.refusal(&line);
        assert!(refusal.contains(expected) && refusal.contains("--remote-pqlab"), "{refusal}");
    }
    let refusal = site.lab.refusal("run --alg nonsense --host a --ssh ./ssh");
    assert!(refusal.starts_with("a: error: unknown algorithm"), "{refusal}");
}

#[test]
fn a_lost_connection_keeps_what_was_finished_and_leaves_nothing_running() {
    let Some(site) = Site::start() else { return };
    let outcome = site.stop_and_resume(|_| {
        let pid = fs::read_to_string(site.lab.path("ssh.pid")).unwrap();
        kill_process(Pid::from_raw(pid.trim().parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    });
    let Outcome { stdout, stderr, .. } = outcome.expect(1);
    assert!(stderr.contains("a: error: the connection was lost"), "{stderr}");
    assert!(stderr.contains("--host a --resume run") && stdout.contains("keygen"), "{stderr}");
}

#[test]
fn so_does_ctrl_c() {
    let Some(site) = Site::start() else { return };
    let stop = |near: &Child| kill_process_group(Pid::from_child(near), Signal::INT).unwrap();
    site.stop_and_resume(stop).expect(130);
}

#[test]
fn so_does_kill_9_here() {
    let Some(site) = Site::start() else { return };
    site.stop_and_resume(|near| kill_process(Pid::from_child(near), Signal::KILL).unwrap());
}

#[test]
fn what_is_wrong_here_is_refused_before_ssh_starts() {
    let lab = Lab::new();
    lab.write("out-b.jsonl", "precious");
    for (flags, expected) in [
        ("--host=-v", "would take that for an option"),
        ("--host ''", "give one destination"),
        ("--host a,b", "once for each machine"),
        ("--host a --host a", "given twice"),
        ("--host a --host b -o out.jsonl", "out-b.jsonl exists"),
        ("--host a --host b --resume out-b.jsonl", "one --host"),
        ("absent.toml --host a", "cannot read the suite absent.toml"),
        ("--host a", "cannot start `./no-ssh`"),
    ] {
        let refusal = lab.refusal(&format!("run {flags} --ssh ./no-ssh"));
        assert!(refusal.contains(expected), "{refusal}");
    }
}
