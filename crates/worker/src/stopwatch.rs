//! The timed loop: times single calls, and gathers outside evidence of disturbance.

use std::hint::black_box;
use std::time::{Duration, Instant};

use pqlab_model::protocol::{Evidence, Samples};
use pqlab_platform::thread;

use crate::cycles::CycleCounter;
use crate::lost_time::LostTime;
use crate::workload::{Instrument, MOST_HELD_BYTES};

pub(crate) struct Stopwatch<'a> {
    counter: Option<&'a mut CycleCounter>,
    ns: Vec<u64>,
    cycles: Vec<u64>,
    lost_ns: Vec<u64>,
    wall: Duration,
    cpu: Duration,
    switches: u64,
    references: Vec<u64>,
}

impl<'a> Stopwatch<'a> {
    pub(crate) fn new(counter: Option<&'a mut CycleCounter>) -> Self {
        warm_the_heap();
        let (wall, cpu) = Default::default();
        Self {
            counter,
            ns: Vec::new(),
            cycles: Vec::new(),
            lost_ns: Vec::new(),
            wall,
            cpu,
            switches: 0,
            references: Vec::new(),
        }
    }

    pub(crate) fn finish(self) -> Samples {
        let every_call_counted = self.cycles.len() == self.ns.len();
        Samples {
            ns: self.ns,
            cycles: if every_call_counted { self.cycles } else { Vec::new() },
            lost_ns: self.lost_ns,
            evidence: Evidence {
                wall_ns: Some(self.wall.as_nanos() as u64),
                cpu_ns: Some(self.cpu.as_nanos() as u64),
                involuntary_switches: Some(self.switches),
                reference_ns: self
                    .references
                    .iter()
                    .sum::<u64>()
                    .checked_div(self.references.len() as u64),
                compile_ns: None,
            },
            ..Samples::default()
        }
    }

    #[inline]
    fn read_cycles(&mut self) -> Option<u64> {
        self.counter.as_mut()?.read()
    }
}

impl Instrument for Stopwatch<'_> {
    fn batch(&mut self, calls: usize, call: &mut dyn FnMut(usize)) {
        self.ns.reserve(calls);
        self.cycles.reserve(calls);
        self.lost_ns.resize(self.ns.len() + calls, 0);
        self.references.push(time_reference_loop());
        let (switches, cpu) = (thread::involuntary_switches(), thread::cpu_time());
        let wall = Instant::now();
        let mut lost_time = LostTime::watch_from(self.ns.len());
        for index in 0..calls {
            // The counter goes outside the clock, because reading it may be a system call.
            let before = self.read_cycles();
            let start = Instant::now();
            call(index);
            let end = Instant::now();
            let after = self.read_cycles();
            self.ns.push((end - start).as_nanos() as u64);
            self.cycles
                .extend(after.zip(before).and_then(|(after, before)| after.checked_sub(before)));
            lost_time.after_call(&self.ns, &mut self.lost_ns);
        }
        lost_time.settle(&self.ns, &mut self.lost_ns);
        self.wall += wall.elapsed();
        self.cpu += thread::cpu_time().saturating_sub(cpu);
        self.switches += thread::involuntary_switches() - switches;
        self.references.push(time_reference_loop());
    }
}

/// Other cases' turns leave cold the memory that a batch's outputs will fill, and a lead-in fills
/// only a part of it.
fn warm_the_heap() {
    drop(black_box(vec![1_u8; MOST_HELD_BYTES]));
}

/// About two microseconds of arithmetic that fills the core's integer units and touches no memory.
/// The faster of two tries counts, since an interrupt says nothing about the core's speed.
fn time_reference_loop() -> u64 {
    #[inline(never)]
    fn reference_loop(mut words: [u64; 8]) -> [u64; 8] {
        for step in 0..1_000 {
            // Unlike rotations and operations keep the compiler from using vectors.
            for (index, word) in words.iter_mut().enumerate() {
                let turned = word.rotate_left(2 * index as u32 + 3);
                *word = if index % 2 == 0 { turned ^ step } else { turned.wrapping_add(step) };
            }
        }
        words
    }
    let time = || {
        let start = Instant::now();
        black_box(reference_loop(black_box([1; 8])));
        start.elapsed().as_nanos() as u64
    };
    time().min(time())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A 32-bit count wraps within three seconds at any rate above 1.43 GHz.
    #[cfg(target_arch = "x86_64")]
    #[test]
    fn a_call_of_three_seconds_counts_at_the_same_rate_as_a_short_one() {
        let mut counter = CycleCounter::Tsc;
        let mut stopwatch = Stopwatch::new(Some(&mut counter));
        let lengths = [Duration::from_millis(500), Duration::from_secs(3)];
        stopwatch.batch(2, &mut |index| std::thread::sleep(lengths[index]));
        let Samples { ns, cycles, .. } = stopwatch.finish();
        let rate = |index: usize| cycles[index] as f64 / ns[index] as f64;
        assert!((rate(1) / rate(0) - 1.0).abs() < 0.05, "{cycles:?} in {ns:?} ns");
    }

    #[test]
    fn without_a_counter_there_are_times_and_no_cycles() {
        let mut stopwatch = Stopwatch::new(None);
        stopwatch.batch(3, &mut |_| ());
        let samples = stopwatch.finish();
        assert_eq!((samples.ns.len(), samples.cycles.len()), (3, 0));
    }
}
