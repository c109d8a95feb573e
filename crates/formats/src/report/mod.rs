//! The report on a survey: findings, charts and tables, as one HTML page or as files for a paper.

mod alerts;
mod chart;
mod files;
mod findings;
mod listing;
mod page;
mod sections;
mod words;

use itertools::Itertools;
use pqlab_analysis::survey::Survey;

use self::chart::Chart;
use self::findings::Finding;
use self::listing::Listing;
pub use self::page::GENERATOR;
use crate::human;

pub struct Report {
    /// The suites, the machines and the dates, in one line.
    summary: String,
    machines: Vec<String>,
    alerts: Vec<String>,
    findings: Vec<Finding>,
    sections: Vec<Section>,
}

struct Section {
    id: &'static str,
    /// For the table of contents.
    short_title: &'static str,
    title: &'static str,
    introduction: &'static str,
    parts: Vec<Part>,
}

/// What a section has of one machine, or of all together.
#[derive(Default)]
struct Part {
    machine: Option<usize>,
    /// Whether it goes on from the part before it, and so does not name its machine again.
    continues: bool,
    heading: Option<String>,
    /// What to read before its figures.
    notes: Vec<String>,
    figures: Vec<Figure>,
    listings: Vec<Listing>,
    /// Each a file's name, and the command that repeats its run.
    commands: Vec<(String, String)>,
}

struct Figure {
    /// The stem of its file. Of figures with the same name, the page opens with only the first unfolded.
    name: String,
    chart: Chart,
    notes: Vec<String>,
}

impl Report {
    pub fn of(survey: &Survey) -> Self {
        Self {
            summary: summary(survey),
            machines: survey.machines.iter().map(words::machine).collect(),
            alerts: alerts::of(survey),
            findings: findings::of(survey),
            sections: sections::of(survey),
        }
    }
}

fn summary(survey: &Survey) -> String {
    let headers = || survey.machines.iter().flat_map(|it| &it.sources).map(|source| &source.header);
    let cases = survey.machines.iter().map(|machine| machine.entries.len()).sum();
    let days = headers().filter_map(|header| header.started.get(..10)).minmax().into_option();
    let parts = [
        Some(format!(
            "{}: {}",
            words::list(headers().map(|it| &it.suite).unique()),
            human::counted(cases, "case")
        )),
        Some(match &survey.machines[..] {
            [only] => words::machine(only),
            several => human::counted(several.len(), "machine"),
        }),
        days.map(|(first, last)| [first, last].iter().dedup().join(" to ")),
    ];
    parts.into_iter().flatten().join(" · ")
}
