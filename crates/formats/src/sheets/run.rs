//! The results of a run, and the setting in which they were measured.

use pqlab_analysis::ratio::Ratio;
use pqlab_analysis::rows::{AgainstBaseline, Row};
use pqlab_model::case::Status;
use pqlab_model::run::Header;
use pqlab_model::setting::Setting;

use super::{handshakes, primitives};
use crate::{Sheet, human};

pub fn sheet(header: &Header, rows: &[Row]) -> Sheet {
    let tables =
        [primitives::tables(rows, &header.setting.machine.features), handshakes::tables(rows)]
            .concat();
    Sheet { notes: setting(header, rows), ..Sheet::new(rows, tables) }
}

/// The mean with its interval, or the status of a case that has none.
pub(crate) fn mean(row: &Row) -> Option<String> {
    if row.status != Status::Ok {
        return Some(row.status.to_string());
    }
    let mean = human::time(row.figures.mean_ns?);
    Some(match row.figures.relative_margin() {
        Some(margin) => format!("{mean} ± {:>4}", human::percent(margin)),
        None => mean,
    })
}

pub(super) fn against_baseline(row: &Row) -> Option<String> {
    let AgainstBaseline {
        baseline,
        baseline_algorithm,
        baseline_implementation,
        ratio,
        is_baseline,
    } = row.against_baseline.as_ref()?;
    let (factor, verdict) = (ratio.ratio?, ratio.verdict?);
    let original = match (baseline_algorithm, baseline_implementation) {
        (Some(algorithm), Some(library)) if algorithm == baseline => format!(" (on {library})"),
        (Some(algorithm), _) => format!(" (its {algorithm})"),
        (None, _) => String::new(),
    };
    Some(match ratio.ratio_ci95 {
        _ if *is_baseline => "baseline".into(),
        Some([low, high]) => format!("{factor:.3}× ({low:.3}-{high:.3}) {verdict}{original}"),
        None => format!("{factor:.3}× {verdict}{original}"),
    })
}

pub(crate) fn against_classical(row: &Row) -> Option<String> {
    match row.details.handshake() {
        Some(details) if details.classical => row.figures.mean_ns.map(|_| human::factor(1.0)),
        _ => human::ratio(&row.against_classical().ratio()),
    }
}

pub(super) fn against_fastest(row: &Row) -> Option<String> {
    let ratio_ci95 = row.ratio_to_fastest_ci95.filter(|[low, high]| low < high);
    human::ratio(&Ratio { ratio: row.ratio_to_fastest, ratio_ci95, verdict: None })
}

pub(super) fn baseline_heading(rows: &[Row]) -> String {
    let baseline = rows.iter().find_map(|row| row.against_baseline.as_ref());
    format!("time against {}", baseline.map_or("", |against| &against.baseline))
}

/// A row's failure and its warnings.
pub(crate) fn notes(row: &Row) -> impl Iterator<Item = String> {
    row.reason.clone().into_iter().chain(row.warnings.iter().map(ToString::to_string))
}

/// Whether any of the rows ran the implementation's code.
pub(crate) fn is_used<'a>(implementation: &str, rows: impl IntoIterator<Item = &'a Row>) -> bool {
    rows.into_iter().any(|row| {
        row.case.competitor_names().contains(&implementation)
            || row.against_classical().classical_implementation.as_deref() == Some(implementation)
            || row.code_path.as_ref().is_some_and(|path| path.contains(implementation))
    })
}

pub(crate) fn pinning(setting: &Setting) -> String {
    setting.pinned_cpu.map_or("not pinned to a CPU".into(), |cpu| format!("on CPU {cpu}"))
}

fn setting(header: &Header, rows: &[Row]) -> Vec<String> {
    let (setting, machine) = (&header.setting, &header.setting.machine);
    let facts = [
        setting.label.clone(),
        Some(machine.cpu.clone().unwrap_or_else(|| machine.architecture.clone())),
        Some(machine.kernel.clone()),
        machine.virtualisation.clone().filter(|kind| kind != "none"),
        machine.governor.as_ref().map(|governor| format!("{governor} governor")),
        Some(pinning(setting)),
    ];
    let libraries = setting.implementations.iter().filter(|(name, _)| is_used(name, rows));
    let own = format!("pqlab {}", setting.build.pqlab);
    let libraries = libraries.map(|(name, version)| format!("{name} {version}"));
    // pqlab is also an implementation.
    let software: Vec<_> =
        [own.clone()].into_iter().chain(libraries.filter(|it| *it != own)).collect();
    vec![
        format!("Machine: {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        format!("Software: {}", software.join(", ")),
        format!("Run: {}, seed {}, started {}", header.suite, header.seed, header.started),
    ]
}
