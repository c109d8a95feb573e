//! Which CPUs pqlab may use, and how busy they are.

use std::cmp::Reverse;
use std::time::Duration;

use rustix::thread::{CpuSet, sched_getaffinity};

use super::{CPUS, read};
use crate::activity::Ticks;

/// Idle before busy, fast cores before slow ones, and CPU 0, which takes most interrupts, last.
pub fn cpus_by_merit() -> Vec<usize> {
    let Ok(allowed) = sched_getaffinity(None) else {
        return Vec::new();
    };
    // /proc/stat counts in hundredths of a second.
    let before = read("/proc/stat").unwrap_or_default();
    std::thread::sleep(Duration::from_millis(50));
    let after = read("/proc/stat").unwrap_or_default();
    let mut cpus: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect();
    cpus.sort_by_cached_key(|&cpu| {
        let busy = idle_ticks(&after, cpu).saturating_sub(idle_ticks(&before, cpu)) < 3;
        let speed = ["cpu_capacity", "cpufreq/cpuinfo_max_freq"]
            .map(|file| read(format!("{CPUS}/cpu{cpu}/{file}"))?.parse::<u64>().ok());
        (busy, Reverse(speed), Reverse(cpu))
    });
    cpus
}

fn idle_ticks(stat: &str, cpu: usize) -> u64 {
    let line = stat.lines().find_map(|line| line.strip_prefix(&format!("cpu{cpu} ")));
    line.and_then(|line| line.split_whitespace().nth(3)?.parse().ok()).unwrap_or(0)
}

pub(crate) fn cpu_ticks() -> Option<Ticks> {
    let stat = read("/proc/stat")?;
    let fields = stat.lines().next()?.split_whitespace().skip(1).take(8);
    let ticks: Vec<u64> = fields.filter_map(|field| field.parse().ok()).collect();
    let [_, _, _, idle, waiting, _, _, stolen] = ticks[..] else { return None };
    let total = ticks.iter().sum();
    Some(Ticks { total, busy: total - idle - waiting - stolen, stolen })
}
