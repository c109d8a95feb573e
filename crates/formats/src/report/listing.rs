//! A table of the report: as people read it, and as exact records for CSV.

use itertools::Itertools;
use pqlab_analysis::survey::Entry;
use pqlab_model::case::Case;
use pqlab_model::units;
use serde_json::{Value, json};

use super::words;
use crate::sheet::{Record, record_of};
use crate::sheets::footnotes::Footnotes;
use crate::{Align, Column, Table};

pub struct Listing {
    /// The stem of its files.
    pub name: String,
    pub table: Table,
    pub records: Vec<Record>,
    /// Whether the page shows it at once. Others wait under their charts.
    pub unfolded: bool,
}

type Cell = Box<dyn Fn(&Entry) -> Option<String>>;

/// How much of its case a table's line stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Case,
    /// A case, apart from how one run of it went.
    Untimed,
    /// Several operations of one implementation.
    Implementation,
    /// What holds whoever runs it.
    Algorithm,
}

/// The lines of a table, each about one entry.
pub struct Lines<'a, Item> {
    pub items: &'a [Item],
    pub entry: fn(&Item) -> &Entry,
    pub scope: Scope,
}

impl<Item> Lines<'_, Item> {
    /// `columns` between those that tell the lines apart and the marks for their notes.
    /// `figures` gives a line's exact figures, as a JSON object.
    pub fn listing(
        &self,
        (name, title): (&str, &str),
        columns: Vec<Column<'_, Item>>,
        figures: impl Fn(&Item) -> Value,
    ) -> Listing {
        let entries = self.items.iter().map(self.entry).collect_vec();
        let (mut all, shared) = self.identity(&entries);
        all.extend(columns);
        let mut table = Table::new(self.items, all).titled(title);
        let mut footnotes = Footnotes::default();
        let marks = entries.iter().map(|entry| footnotes.mark(self.notes(entry))).collect_vec();
        if marks.iter().any(Option::is_some) {
            table.headings.push(("notes".into(), Align::Left));
            table.rows.iter_mut().zip(marks).for_each(|(row, it)| row.push(it.unwrap_or_default()));
        }
        table.notes = footnotes.into_lines();
        table
            .notes
            .extend((!shared.is_empty()).then(|| format!("Throughout: {}.", shared.join(", "))));
        let record = |(item, entry): (&Item, &Entry)| {
            let mut record = record_of(&entry.row.case);
            record.retain(|field, _| match self.scope {
                Scope::Case | Scope::Untimed => true,
                Scope::Implementation => field != "operation",
                Scope::Algorithm => field == "algorithm",
            });
            record.extend(record_of(json!({ "warnings": self.notes(entry) })));
            record.extend(record_of(figures(item)));
            record.extend(record_of(json!({ "labels": words::labels(entry), "file": entry.file })));
            record
        };
        Listing {
            name: name.into(),
            table,
            records: self.items.iter().zip(entries).map(record).collect(),
            unfolded: false,
        }
    }

    fn notes(&self, entry: &Entry) -> Vec<String> {
        match self.scope {
            Scope::Case => crate::sheets::run::notes(&entry.row).collect(),
            _ => entry.cautions().iter().filter_map(|it| it.caveat()).map(String::from).collect(),
        }
    }

    /// The columns that name a line, and in words those on which all lines agree.
    fn identity<'a>(&self, entries: &[&Entry]) -> (Vec<Column<'a, Item>>, Vec<String>)
    where
        Item: 'a,
    {
        let mut named: Vec<(&str, Cell)> = vec![
            (
                "algorithm",
                Box::new(|it| Some(words::algorithm(it, &it.primitive()?.case.algorithm))),
            ),
            ("kem", Box::new(|it| Some(words::algorithm(it, &it.handshake()?.case.kem)))),
            (
                "signature",
                Box::new(|it| Some(words::algorithm(it, &it.handshake()?.case.signature))),
            ),
        ];
        let mut optional: Vec<(&str, Cell)> = Vec::new();
        if matches!(self.scope, Scope::Case | Scope::Untimed) {
            named.push((
                "operation",
                Box::new(|it| Some(it.primitive()?.case.operation.to_string())),
            ));
        }
        if self.scope != Scope::Algorithm {
            named.push((
                "implementation",
                Box::new(|it| Some(it.primitive()?.case.implementation.clone())),
            ));
            optional.push(("keys", Box::new(|it| Some(it.primitive()?.case.keys?.to_string()))));
            optional.push((
                "message bytes",
                Box::new(|it| it.primitive()?.case.message_bytes.map(units::format_bytes)),
            ));
            for (heading, of) in words::settings().filter(|(heading, _)| *heading != "threads") {
                optional.push((heading, Box::new(move |it| Some(of(it.handshake()?.case)))));
            }
            optional
                .push(("threads", Box::new(|it| Some(Case::threads(&it.row.case).to_string()))));
        }
        if matches!(self.scope, Scope::Case | Scope::Implementation) {
            optional.push(("run", Box::new(|it| Some(it.file.clone()))));
        }
        let mut shared = Vec::new();
        for (heading, cell) in optional {
            match &entries.iter().filter_map(|entry| cell(entry)).unique().collect_vec()[..] {
                [only] if !only.is_empty() => shared.push(format!("{heading}: {only}")),
                [] | [_] => {}
                _ => named.push((heading, cell)),
            }
        }
        let entry = self.entry;
        let column =
            |(heading, cell): (&str, Cell)| Column::text(heading, move |it| cell(entry(it)));
        (named.into_iter().map(column).collect(), shared)
    }
}

impl Listing {
    /// A table that is not about cases.
    pub fn plain(name: &str, table: Table, records: impl IntoIterator<Item = Value>) -> Self {
        let records = records.into_iter().map(record_of).collect();
        Self { name: name.into(), table, records, unfolded: false }
    }

    pub fn unfolded(self) -> Self {
        Self { unfolded: true, ..self }
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.table.notes.push(note.into());
        self
    }
}
