//! Aligned columns under one rule. Lines are never wrapped, so that each row stays one line for `grep`.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, TableStyle};

use super::{Exporter, escaped};
use crate::{Align, Sheet, Table};

const STYLE: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::none().junction(' '))
    .header_separator(LineStyle::none().fill('─').junction('─'))
    .content_lines(ContentLineStyle::none().junction(' '));

pub(super) const EXPORTER: Exporter =
    Exporter { write, has_notes: true, extension: None, rows_on_a_page: None };

fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    let tables = sheet.tables.iter().filter(|table| !table.rows.is_empty());
    let mut blocks: Vec<String> = tables.map(render).collect();
    blocks.extend((!sheet.notes.is_empty()).then(|| lines(&sheet.notes)));
    out.write_all(blocks.join("\n").as_bytes())
}

fn render(table: &Table) -> String {
    let mut drawn = comfy_table::Table::new();
    drawn.load_style(STYLE).set_header(table.headings.iter().map(|(heading, _)| plain(heading)));
    drawn.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| plain(cell))));
    for (column, (_, align)) in drawn.column_iter_mut().zip(&table.headings) {
        column.set_padding((0, 1));
        if *align == Align::Right {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    format!("{}{}\n{}", lines(table.title.as_slice()), drawn.trim_fmt(), lines(&table.notes))
}

fn lines(texts: &[String]) -> String {
    texts.iter().map(|text| plain(text) + "\n").collect()
}

fn plain(text: &str) -> String {
    escaped(text, |_| None)
}
