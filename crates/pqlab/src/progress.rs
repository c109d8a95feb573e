//! A run's progress, and an estimate of the time left.

use std::time::Instant;

use pqlab_harness::Event;
use pqlab_model::link::Link;
use pqlab_model::suite::Budget;

use crate::meter::Meter;
use crate::output::tell;

const JIT_SECONDS_A_CASE: f64 = 10.0;
/// The first guess counts for this many measured cases.
const WEIGHT_OF_GUESS: f64 = 3.0;

pub struct Progress {
    meter: Meter,
    started: Instant,
    guessed_seconds_a_case: f64,
    cases: usize,
    finished: usize,
    group: (String, usize),
}

impl Progress {
    /// `on_a_jit` of the cases must wait for a compiler in every launch, and others for `links`.
    pub fn start(cases: usize, on_a_jit: usize, links: &[&Link], budget: Budget) -> Self {
        let on_links: f64 = links.iter().map(|link| seconds_on(link, budget)).sum();
        // Checks take about twice as long as the calls, and launching has a cost of its own.
        let guessed_seconds_a_case = match budget {
            Budget::TimeNs(ns) => 0.15 + 3.0 * ns as f64 / 1e9,
            Budget::Iterations(calls) => 0.15 + 3e-4 * calls as f64,
        } + (JIT_SECONDS_A_CASE * on_a_jit as f64 + on_links)
            / cases as f64;
        let estimate = spoken(guessed_seconds_a_case * cases as f64);
        let premise = match budget {
            Budget::TimeNs(_) => "",
            Budget::Iterations(_) => ", if a call takes 0.1 ms",
        };
        tell(format_args!(
            "Measuring {cases} case{}: about {estimate}{premise}.",
            if cases == 1 { "" } else { "s" }
        ));
        Self {
            meter: Meter::new(),
            started: Instant::now(),
            guessed_seconds_a_case,
            cases,
            finished: 0,
            group: Default::default(),
        }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Group { work, cases } => {
                self.finished += self.group.1;
                self.group = (work.to_string(), cases);
                self.draw(0.0);
            }
            Event::Round { share_of_group } => self.draw(share_of_group),
            Event::Failed { case, fault } => self.meter.tell(format_args!("{case}: {fault}")),
        }
    }

    fn draw(&mut self, share_of_group: f64) {
        let done = self.finished as f64 + share_of_group * self.group.1 as f64;
        let spent =
            self.started.elapsed().as_secs_f64() + WEIGHT_OF_GUESS * self.guessed_seconds_a_case;
        let left = spoken(spent / (done + WEIGHT_OF_GUESS) * (self.cases as f64 - done));
        let message =
            format!("{}/{} cases, about {left} left: {}", self.finished, self.cases, self.group.0);
        self.meter.show(done / self.cases as f64, message);
    }
}

/// Handshakes start some milliseconds apart, and each of five launches waits for its slowest.
fn seconds_on(link: &Link, budget: Budget) -> f64 {
    let starting = if let Budget::Iterations(calls) = budget { 6e-3 * calls as f64 } else { 0.0 };
    starting + 5.0 * (3.0 * link.rtt.as_secs_f64() + (link.loss() * 70.0).min(2.0))
}

fn spoken(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{:.0} s", seconds.max(1.0)),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
