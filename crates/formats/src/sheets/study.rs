//! A study as a run repeats it: its tables with the published figures beside ours, and its findings.

use itertools::Itertools;
use pqlab_analysis::studies::{Cell, FindingRow, Heading, Line, Repetition, StudyTable, Unit};
use pqlab_analysis::warning::Warning;
use pqlab_model::case::{Case, Status};
use pqlab_model::catalogue;
use pqlab_model::protocol::CycleSource;

use super::footnotes::Footnotes;
use crate::{Align, Column, Sheet, Table, human};

type Platform = Option<&'static str>;

/// The tables and then the findings.
pub fn tables(repetition: &Repetition<'_>) -> Vec<Table> {
    [figure_tables(repetition), vec![findings(repetition)]].concat()
}

pub fn published_sheet(repetition: &Repetition<'_>) -> Sheet {
    let sheet = Sheet::new(&repetition.figures(), figure_tables(repetition));
    Sheet { notes: credit(repetition), ..sheet }
}

pub fn findings_sheet(repetition: &Repetition<'_>) -> Sheet {
    let sheet = Sheet::new(&repetition.findings, vec![findings(repetition)]);
    Sheet { notes: credit(repetition), ..sheet }
}

/// Whose the published figures are, and what to know before comparing with them.
pub fn credit(repetition: &Repetition<'_>) -> Vec<String> {
    let study = repetition.study;
    let source = format!("Published figures: {}, {}", study.authors, study.citation);
    [vec![source], study.cautions.clone(), vec![study.budget.clone()]].concat()
}

fn figure_tables(repetition: &Repetition<'_>) -> Vec<Table> {
    let authors = repetition.study.authors.as_str();
    let tables = repetition.tables.iter().filter(|table| !table.lines.is_empty());
    tables
        .flat_map(|it| if it.grid { grids(it, authors) } else { vec![listing(it, authors)] })
        .collect()
}

fn platforms(table: &StudyTable<'_>) -> Vec<Platform> {
    let cells = table.lines.iter().flat_map(|line| &line.cells);
    cells.flat_map(|cell| &cell.published).map(|&(platform, _)| platform).unique().collect()
}

fn listing(table: &StudyTable<'_>, authors: &str) -> Table {
    let mut footnotes = Footnotes::default();
    let lines: Vec<(&Line<'_>, Option<String>)> = table
        .lines
        .iter()
        .map(|line| (line, footnotes.mark(notes(line, table.of_sizes))))
        .collect();
    let mut columns = identity(table);
    let platforms = platforms(table);
    for (index, &heading) in table.headings.iter().enumerate() {
        columns.push(Column::figure(title(table, index), move |(line, _): &Marked<'_>| {
            measured(&line.cells[index], heading)
        }));
        for &platform in &platforms {
            let name = match platform.filter(|_| platforms.len() > 1) {
                Some(platform) => platform.split([',', '(']).next().unwrap_or(platform).trim(),
                None => "published",
            };
            columns.push(Column::figure(name, move |(line, _): &Marked<'_>| {
                published(&line.cells[index], heading, platform)
            }));
        }
    }
    columns.push(Column::text("notes", |(_, marks): &Marked<'_>| marks.clone()));
    let source = match platforms.iter().flatten().join("; ") {
        _ if platforms.is_empty() => None,
        machines if machines.is_empty() => Some(format!("Published by {authors}.")),
        machines => Some(format!("Published by {authors}, on: {machines}.")),
    };
    let notes = [footnotes.into_lines(), table.notes.to_vec(), Vec::from_iter(source)].concat();
    Table { notes, ..Table::new(&lines, columns).titled(table.title) }
}

type Marked<'a> = (&'a Line<'a>, Option<String>);

/// The columns that say what a line is. Those after the level are left out where all lines agree.
fn identity<'a>(table: &StudyTable<'_>) -> Vec<Column<'a, Marked<'a>>> {
    type Field = (&'static str, fn(&Case) -> Option<String>);
    let mut fields: Vec<Field> = vec![
        ("algorithm", |case| Some(case.primitive()?.algorithm.clone())),
        ("kem", |case| Some(case.handshake()?.kem.clone())),
        ("signature", |case| Some(case.handshake()?.signature.clone())),
        ("level", |case| Some(catalogue::listed(&case.primitive()?.algorithm)?.level?.to_string())),
    ];
    let mut details: Vec<Field> = vec![
        ("implementation", |case| Some(case.implementation().into())),
        ("chain", |case| Some(case.handshake()?.chain.to_string())),
        ("compression", |case| Some(if case.handshake()?.compress { "on" } else { "off" }.into())),
    ];
    if !table.across_operations && !table.of_sizes {
        fields.push(("operation", |case| Some(case.primitive()?.operation.to_string())));
        details.push(("keys", |case| Some(case.primitive()?.keys?.to_string())));
        details.push(("message", |case| Some(case.primitive()?.message_bytes?.to_string())));
    }
    let varies =
        |(_, of): &Field| !table.lines.iter().filter_map(|it| of(&it.row.case)).all_equal();
    fields.extend(details.into_iter().filter(|field| !table.of_sizes && varies(field)));
    let column = |(heading, of): Field| {
        Column::text(heading, move |(line, _): &Marked<'a>| of(&line.row.case))
    };
    fields.into_iter().map(column).collect()
}

fn title(table: &StudyTable<'_>, index: usize) -> String {
    let Heading { metric, operation, change } = table.headings[index];
    let is_ticks = |line: &Line<'_>| line.cells[index].cycle_source() == Some(CycleSource::Tsc);
    let ticks = metric.unit() == Unit::Cycles && table.lines.iter().any(is_ticks);
    let operation = operation.map(|operation| format!("{operation} ")).unwrap_or_default();
    match change {
        true => "change".into(),
        false => format!("{operation}{}{}", metric.heading(), if ticks { " (tsc)" } else { "" }),
    }
}

/// A size is the same however its case was timed.
fn notes(line: &Line<'_>, of_sizes: bool) -> Vec<String> {
    let rows = line.cells.iter().filter_map(|cell| cell.row);
    let warnings = rows.clone().flat_map(|row| &row.warnings).filter(|warning| match warning {
        Warning::Caveat(_) => true,
        Warning::FewCalls => false,
        _ => !of_sizes,
    });
    rows.filter_map(|row| row.reason.clone())
        .chain(warnings.map(ToString::to_string))
        .unique()
        .collect()
}

fn measured(cell: &Cell<'_>, heading: Heading) -> Option<String> {
    let status = cell.row.map(|row| row.status).filter(|&status| status != Status::Ok);
    cell.measured.map(|value| shown(value, heading)).or(status.map(|status| status.to_string()))
}

fn published(cell: &Cell<'_>, heading: Heading, platform: Platform) -> Option<String> {
    cell.published.iter().find(|it| it.0 == platform).map(|&(_, value)| shown(value, heading))
}

fn shown(value: f64, heading: Heading) -> String {
    match heading.metric.unit() {
        _ if heading.change => human::change(value),
        Unit::Nanoseconds => human::time(value),
        Unit::PerSecond | Unit::Cycles => human::significant(value),
        Unit::Bytes | Unit::Count => human::mean_count(value),
    }
}

/// One grid for this run, and one for each published platform.
fn grids(table: &StudyTable<'_>, authors: &str) -> Vec<Table> {
    let heading = table.headings[0];
    let pairs: Vec<(&str, &str, &Cell<'_>)> = (table.lines.iter())
        .filter_map(|line| {
            let case = line.row.case.handshake()?;
            Some((&*case.kem, &*case.signature, &line.cells[0]))
        })
        .collect();
    let signatures: Vec<&str> = pairs.iter().map(|pair| pair.1).unique().collect();
    let grid = |whose: String, show: &dyn Fn(&Cell<'_>) -> Option<String>| {
        let row = |kem: &str| {
            let cell = |signature: &&str| {
                let pair = pairs.iter().find(|pair| (pair.0, pair.1) == (kem, signature));
                pair.and_then(|pair| show(pair.2)).unwrap_or_else(|| "-".into())
            };
            [kem.to_owned()].into_iter().chain(signatures.iter().map(cell)).collect()
        };
        let headings = signatures.iter().map(|&signature| (signature.to_owned(), Align::Right));
        Table {
            title: Some(format!("{}: {whose}", table.title)),
            headings: [("kem".to_owned(), Align::Left)].into_iter().chain(headings).collect(),
            rows: pairs.iter().map(|pair| pair.0).unique().map(row).collect(),
            notes: Vec::new(),
        }
    };
    let here = grid("measured here".into(), &|cell| measured(cell, heading));
    let theirs = platforms(table).into_iter().map(|platform| {
        let whose = format!("published by {authors}, on {}", platform.unwrap_or("their machine"));
        grid(whose, &|cell| published(cell, heading, platform))
    });
    [Table { notes: table.notes.to_vec(), ..here }].into_iter().chain(theirs).collect()
}

fn findings(repetition: &Repetition<'_>) -> Table {
    type Noted<'a> = (&'a FindingRow, Option<String>);
    let mut footnotes = Footnotes::default();
    let mut note = |row: &FindingRow| {
        let bound = match (row.at_least, row.at_most) {
            (Some(least), Some(most)) if least == most => format!("exactly {least}"),
            (Some(least), Some(most)) => format!("from {least} to {most}"),
            (Some(least), None) => format!("at least {least}"),
            (None, most) => format!("at most {}", most.unwrap_or(f64::INFINITY)),
        };
        let reason = row.reason.as_ref().map(|reason| format!("Here: {reason}."));
        let parts =
            [Some(format!("{}: {bound}.", row.measure)), reason, row.remark.map(Into::into)];
        footnotes.mark([parts.into_iter().flatten().join(" ")])
    };
    let rows: Vec<Noted<'_>> = repetition.findings.iter().map(|row| (row, note(row))).collect();
    let columns = vec![
        Column::text("finding", |(row, _): &Noted<'_>| Some(row.finding.into())),
        Column::text("outcome", |(row, _): &Noted<'_>| Some(row.outcome.to_string())),
        Column::figure("here", |(row, _): &Noted<'_>| {
            Some(range(row.measured_range?, row.is_ratio))
        }),
        Column::figure("published", |(row, _): &Noted<'_>| {
            Some(range(row.published_range?, row.is_ratio))
        }),
        Column::text("test", |(_, marks): &Noted<'_>| marks.clone()),
    ];
    let title = format!("The findings of {}, tested on this run", repetition.study.authors);
    Table { notes: footnotes.into_lines(), ..Table::new(&rows, columns).titled(title) }
}

fn range(ends: [f64; 2], is_ratio: bool) -> String {
    ends.map(if is_ratio { human::factor } else { human::mean_count }).iter().dedup().join(" to ")
}
