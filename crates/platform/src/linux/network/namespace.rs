//! Enters namespaces, and explains a refusal. None has a name, so each ends with its last user.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::io::Errno;
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind, mount_change};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, UnshareFlags, capabilities, unshare_unsafe};

use crate::network::Refusal;

pub(super) const IN_A_CONTAINER: &str =
    "In Docker, start the container with `--security-opt seccomp=unconfined`";

/// The user's number inside. It is never 0, since a program that takes itself for root acts on that.
const INNER_ID: u32 = 1000;
/// Every Linux has this folder, and no program that pqlab starts needs what is in it.
const PRIVATE_FOLDER: &str = "/dev/shm";
const MOST_WAITS_FOR_THREADS: u32 = 2000;

/// Each setting that forbids the namespaces: its name, the value that does, and one that does not.
const SWITCHES: [(&str, &str, &str); 4] = [
    ("user.max_user_namespaces", "0", "10000"),
    ("user.max_net_namespaces", "0", "10000"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
];

/// Proof that this process may make namespaces.
#[derive(Clone)]
pub struct Isolation(());

/// Gives the process every right over the namespaces that it makes, and none over the host's.
///
/// The kernel allows this only while the process has a single thread. Later calls, from any
/// thread, repeat the first one's answer.
pub fn isolate() -> Result<Isolation, Refusal> {
    static OUTCOME: OnceLock<Result<Isolation, Refusal>> = OnceLock::new();
    OUTCOME.get_or_init(enter_user_namespace).clone()
}

fn enter_user_namespace() -> Result<Isolation, Refusal> {
    // A thread that has been joined still counts until the kernel has cleared it away.
    for _ in 0..MOST_WAITS_FOR_THREADS {
        match fs::read_dir("/proc/self/task").map(Iterator::count) {
            Ok(2..) => std::thread::sleep(Duration::from_millis(1)),
            _ => break,
        }
    }
    // Read first, because a new user namespace has limits of its own.
    let (user, group, switch) = (geteuid().as_raw(), getegid().as_raw(), forbidding_switch());
    if let Err(error) = unshare(UnshareFlags::NEWUSER) {
        let needed = CapabilitySet::SYS_ADMIN | CapabilitySet::NET_ADMIN;
        return match capabilities(None).is_ok_and(|held| held.effective.contains(needed)) {
            true => Ok(Isolation(())),
            false => Err(refusal("user", &error, switch)),
        };
    }
    let maps = [
        ("setgroups", "deny".into()),
        ("uid_map", format!("{INNER_ID} {user} 1")),
        ("gid_map", format!("{INNER_ID} {group} 1")),
    ];
    maps.iter()
        .try_for_each(|(file, content)| fs::write(Path::new("/proc/self").join(file), content))
        .map_err(|error| refusal("user", &error, switch))?;
    Ok(Isolation(()))
}

/// Moves the calling thread into a new network namespace, and gives a handle on that.
pub(super) fn new_network() -> Result<File, Refusal> {
    unshare(UnshareFlags::NEWNET)
        .and_then(|()| File::open("/proc/thread-self/ns/net"))
        .map_err(|error| refusal("network", &error, forbidding_switch()))
}

/// Gives the calling thread and its children a folder in memory that nothing else sees, and an
/// account, without which OpenSSH does not run.
pub fn private_folder(_: &Isolation) -> io::Result<PathBuf> {
    let in_memory = |folder: &str| mount("tmpfs", folder, "tmpfs", MountFlags::NOSUID, c"mode=700");
    unshare(UnshareFlags::NEWNS)?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    in_memory(PRIVATE_FOLDER)?;
    let accounts = Path::new(PRIVATE_FOLDER).join("passwd");
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    fs::write(&accounts, format!("pqlab:*:{user}:{group}::{PRIVATE_FOLDER}:/bin/false\n"))?;
    mount_bind(&accounts, "/etc/passwd")?;
    // Where this daemon runs, it would answer from the host's accounts.
    _ = in_memory("/var/run/nscd");
    Ok(PRIVATE_FOLDER.into())
}

fn unshare(namespace: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the table of descriptors can invalidate one, and no caller asks for that.
    Ok(unsafe { unshare_unsafe(namespace) }?)
}

/// The setting that is in the way, and the value to give it.
fn forbidding_switch() -> Option<(&'static str, &'static str)> {
    let value = |name: &str| fs::read_to_string(format!("/proc/sys/{}", name.replace('.', "/")));
    let forbids =
        |(name, bad, _): &(&str, &str, &str)| value(name).is_ok_and(|it| it.trim() == *bad);
    SWITCHES.into_iter().find(forbids).map(|(name, _, good)| (name, good))
}

fn refusal(kind: &str, error: &io::Error, switch: Option<(&str, &str)>) -> Refusal {
    // The kernel's word for a limit on namespaces speaks of a full disk.
    let is_at_limit = Errno::from_io_error(error) == Some(Errno::NOSPC);
    Refusal(match switch {
        Some((name, value)) => format!(
            "the setting {name} forbids {kind} namespaces. Allow them with `sudo sysctl -w {name}={value}`"
        ),
        None if is_at_limit => format!(
            "no more {kind} namespaces are allowed. Raise user.max_user_namespaces and \
             user.max_net_namespaces with sysctl, outside any container"
        ),
        None => format!(
            "the kernel refuses a {kind} namespace ({error}), as most containers have it do. {IN_A_CONTAINER}"
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_way_to_allow_it() {
        let (name, _, value) = SWITCHES[3];
        let said = |errno: Errno, switch| refusal("user", &errno.into(), switch).to_string();
        let on_ubuntu = "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`";
        assert!(said(Errno::PERM, Some((name, value))).ends_with(on_ubuntu));
        assert!(said(Errno::PERM, None).contains("seccomp=unconfined"));
        assert!(said(Errno::NOSPC, None).contains("user.max_user_namespaces"));
    }
}
