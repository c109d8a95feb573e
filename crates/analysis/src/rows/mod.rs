//! A run's finished cases as flat rows. The field names are the JSON output's, and a contract.

mod handshake;
mod imported;
mod index;
mod link;
mod primitive;

use std::collections::HashMap;

use itertools::Itertools;
use pqlab_model::case::{Case, Status};
use pqlab_model::catalogue;
use pqlab_model::run::imported::Tool;
use pqlab_model::run::{CaseResult, Run};
use serde::Serialize;

pub(crate) use self::handshake::classical_pairs;
pub use self::handshake::{HandshakeDetails, MessageBytes};
pub use self::imported::{ImportedRow, Provenance, imported};
use self::index::Index;
pub use self::link::LinkDetails;
pub use self::primitive::PrimitiveDetails;
use crate::figures::{Figures, valid_launches};
use crate::ratio::Ratio;
use crate::warning::{self, Warning};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub case: Case,
    pub status: Status,
    pub reason: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub details: Details,
    /// This mean over that of the fastest case with the same work.
    pub ratio_to_fastest: Option<f64>,
    /// The rate of each of several threads over that of one thread alone.
    pub efficiency: Option<f64>,
    /// Present on every row of a run with a baseline, and on none of any other.
    #[serde(flatten)]
    pub against_baseline: Option<AgainstBaseline>,
    pub first_call_ns: Option<u64>,
    /// How much slower the core itself was than at its best in the run; 1 is not at all.
    pub core_slowdown: Option<f64>,
    /// Of the implementation, or of a handshake's stack.
    pub version: Option<String>,
    pub code_path: Option<String>,
    pub warnings: Vec<Warning>,
    /// The tool that measured it; `None` if pqlab did.
    pub imported: Option<Tool>,
    #[serde(flatten)]
    pub provenance: Option<Provenance>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Details {
    Primitive(Box<PrimitiveDetails>),
    Handshake(Box<HandshakeDetails>),
}

impl Details {
    pub fn primitive(&self) -> Option<&PrimitiveDetails> {
        match self {
            Self::Primitive(details) => Some(details),
            Self::Handshake(_) => None,
        }
    }

    pub fn handshake(&self) -> Option<&HandshakeDetails> {
        match self {
            Self::Primitive(_) => None,
            Self::Handshake(details) => Some(details),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AgainstBaseline {
    pub baseline: String,
    /// Set where the baseline lacks this variant, and ran the algorithm that it alters.
    pub baseline_algorithm: Option<String>,
    #[serde(flatten)]
    pub ratio: Ratio,
    #[serde(skip)]
    pub is_baseline: bool,
}

/// One row for each finished case, in the run's order. [`imported`] also has what is no case.
pub fn of(run: &Run, baseline: Option<&str>) -> Vec<Row> {
    let (index, best_reference_ns) = (Index::new(run), run.best_reference_ns());
    let slowdown = |result: &CaseResult| warning::core_slowdown(result, best_reference_ns);
    let slowdowns: HashMap<Case, f64> = run
        .cases()
        .filter_map(|(case, result)| Some((case.contest(), slowdown(result)?)))
        .collect();
    let row = |(case, result): (&Case, &CaseResult)| {
        if let Some(summary) = result.summary.and_then(|index| run.summaries.get(index)) {
            return Some(ImportedRow::of(summary).into_row(case));
        }
        let (status, figures) = (result.status()?, Figures::of(valid_launches(result)));
        let details = match case {
            Case::Primitive(case) => {
                Details::Primitive(PrimitiveDetails::of(case, result, &figures, &index).into())
            }
            Case::Handshake(case) => {
                Details::Handshake(HandshakeDetails::of(case, result, &figures, &index).into())
            }
        };
        let alone = Some(case.clone().on_one_thread()).filter(|alone| alone != case);
        let start = result.start.as_ref();
        // A runner has no reference loop, but met the same core as its competitors.
        let of_competitors = || figures.n.and(slowdowns.get(&case.contest()).copied());
        let core_slowdown = slowdown(result).or_else(of_competitors);
        Some(Row {
            case: case.clone(),
            status,
            reason: result.outcome.clone()?.err().map(|fault| fault.reason),
            ratio_to_fastest: index.fastest(case).and_then(|fastest| index.quotient(case, fastest)),
            efficiency: alone.and_then(|alone| index.quotient(&alone, case)),
            against_baseline: baseline.map(|name| against_baseline(case, name, &index)),
            first_call_ns: figures.n.and(start).and_then(|start| start.first_call_ns),
            version: run.header.setting.implementations.get(case.competitor_names()[0]).cloned(),
            code_path: start.and_then(|start| start.prepared.code_path.clone()),
            core_slowdown,
            warnings: warnings(
                run,
                case,
                [
                    warning::about_measurement(result, &figures, core_slowdown),
                    link::warnings(case, result, &figures),
                ]
                .concat(),
            ),
            figures,
            details,
            imported: None,
            provenance: None,
        })
    };
    run.cases().filter_map(row).collect()
}

fn against_baseline(case: &Case, name: &str, index: &Index<'_>) -> AgainstBaseline {
    let same_work = index.named(name, case);
    let compared = same_work.or_else(|| index.named(name, &case.clone().unaltered()));
    AgainstBaseline {
        baseline: name.into(),
        baseline_algorithm: compared.filter(|_| same_work.is_none()).map(|base| match base {
            Case::Primitive(base) => base.algorithm.clone(),
            Case::Handshake(base) => format!("{} with {}", base.kem, base.signature),
        }),
        ratio: compared.map(|base| index.paired(case, base)).unwrap_or_default(),
        is_baseline: compared == Some(case),
    }
}

fn warnings(run: &Run, case: &Case, of_measurement: Vec<Warning>) -> Vec<Warning> {
    let find = |name| catalogue::find_with(name, &run.header.setting.unlisted).ok();
    let of_build = (!run.header.setting.build.is_optimised()).then_some(Warning::Unoptimised);
    let caveats = case.algorithms().into_iter().filter_map(find).flat_map(|it| it.caveats());
    let caveats = caveats.map(Warning::Caveat);
    caveats.chain(of_build).chain(of_measurement).unique().collect()
}
