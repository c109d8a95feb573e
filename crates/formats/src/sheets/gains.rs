//! What TurboSHAKE gains, in two steps: pqlab's Keccak against the stock one, then 12 rounds against 24.

use std::collections::HashMap;

use pqlab_model::case::{Case, PrimitiveCase};
use pqlab_model::protocol::CycleSource;

use super::primitives::{self, Line, caveats};
use crate::{Column, Table, human};

pub(crate) const LEGEND: &str = "kernel: pqlab's Keccak against liboqs's, both at 24 rounds. rounds: 12 against 24, both on pqlab's.";

/// One figure of a line, in cycles where there are any.
type Figure = fn(&Line<'_>, bool) -> Option<f64>;

const MEAN: Figure =
    |line, cycles| if cycles { line.details.cycles } else { line.row.figures.mean_ns };
const MEDIAN: Figure =
    |line, cycles| if cycles { line.details.median_cycles } else { line.row.figures.median_ns };

/// Tables of the variants whose original ran on the same implementation.
pub(super) fn tables(lines: &[Line<'_>]) -> [Table; 2] {
    let by_case: HashMap<&PrimitiveCase, &Line<'_>> =
        lines.iter().map(|line| (line.case, line)).collect();
    let variants: Vec<Line<'_>> =
        lines.iter().filter(|line| line.details.ratio_to_original.is_some()).cloned().collect();
    let source = variants.first().and_then(|line| line.details.cycle_source);
    let unit = match source {
        Some(CycleSource::Pmu) => "cycles",
        Some(CycleSource::Tsc) => "cycles (tsc)",
        None => "nanoseconds",
    };
    // The variant's line, its original's, and the original's on the stock hash.
    let step = |line: &Line<'_>, back: usize| {
        let Case::Primitive(original) = line.row.case.clone().unaltered() else { return None };
        let cases = [Some(line.case.clone()), Some(original.clone()), original.on_stock()];
        by_case.get(cases[back].as_ref()?).copied()
    };
    [("mean", MEAN), ("median", MEDIAN)].map(|(name, figure)| {
        let value = |line: &Line<'_>, back| figure(step(line, back)?, source.is_some());
        let count = |heading, back| {
            Column::figure(heading, move |line: &Line<'_>| {
                value(line, back).map(human::significant)
            })
        };
        let change = |heading, from, to| {
            Column::figure(heading, move |line: &Line<'_>| {
                Some(human::change(value(line, to)? / value(line, from)?))
            })
        };
        let columns = vec![
            count("stock", 2),
            count("24 rounds", 1),
            count("12 rounds", 0),
            change("kernel", 2, 1),
            change("rounds", 1, 0),
            change("both", 2, 0),
        ];
        primitives::table(variants.clone(), columns, caveats, vec![LEGEND.into()])
            .titled(format!("The gain of TurboSHAKE, in {name} {unit}"))
    })
}
