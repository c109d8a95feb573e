//! Instruction counts from Valgrind's Callgrind, for a process that runs under it.
//!
//! The crates for Valgrind's client requests need its headers at build time, so the three
//! requests that counting takes are made here.
#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Tells the counted process where Callgrind writes.
const FILE_VARIABLE: &str = "PQLAB_CALLGRIND_FILE";

/// Callgrind numbers its requests from the letters C and T.
const FIRST_REQUEST: usize = 0x4354_0000;
const DUMP_STATS: usize = FIRST_REQUEST;
const ZERO_STATS: usize = FIRST_REQUEST + 1;
const START_INSTRUMENTATION: usize = FIRST_REQUEST + 4;

pub fn is_installed() -> bool {
    Command::new("valgrind").arg("--version").output().is_ok_and(|output| output.status.success())
}

/// A command that runs `program` under Callgrind, whose files go to `folder`.
pub fn command(folder: &Path, program: &OsStr) -> Command {
    let file = folder.join("counts");
    let mut file_flag = OsString::from("--callgrind-out-file=");
    file_flag.push(&file);
    let mut command = Command::new("valgrind");
    // A user's own options for Valgrind could change what it counts.
    command.args(["--command-line-only=yes", "--tool=callgrind", "--quiet", "--vgdb=no"]);
    command.arg("--instr-atstart=no").arg(file_flag).arg(program).env(FILE_VARIABLE, file);
    command
}

pub struct Counter {
    file: PathBuf,
    dumps: u32,
}

impl Counter {
    /// `None` unless [`command`] started this process. Only one may be opened.
    pub fn open() -> Option<Self> {
        let file = std::env::var_os(FILE_VARIABLE)?.into();
        request(START_INSTRUMENTATION);
        Some(Self { file, dumps: 0 })
    }

    /// The instructions that `work` executes.
    pub fn count(&mut self, work: impl FnOnce()) -> io::Result<u64> {
        request(ZERO_STATS);
        work();
        request(DUMP_STATS);
        self.dumps += 1;
        let dump = self.file.with_extension(self.dumps.to_string());
        let profile = std::fs::read(&dump)?;
        std::fs::remove_file(&dump)?;
        total(&String::from_utf8_lossy(&profile))
            .ok_or_else(|| io::Error::other("Callgrind's profile has no total"))
    }
}

fn total(profile: &str) -> Option<u64> {
    profile.lines().rev().find_map(|line| line.strip_prefix("totals:"))?.trim().parse().ok()
}

/// Valgrind knows a request by rotations that add up to no change, and that a real CPU just runs.
fn request(code: usize) {
    let arguments = [code, 0, 0, 0, 0, 0];
    #[cfg(target_arch = "x86_64")]
    // SAFETY: natively only the flags change. Valgrind reads six words and answers in rdx.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") 0usize => _,
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: natively nothing changes. Valgrind reads six words and answers in x3.
    unsafe {
        std::arch::asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") arguments.as_ptr(), inout("x3") 0usize => _,
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = arguments;
}
