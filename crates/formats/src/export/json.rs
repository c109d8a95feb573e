//! One array of flat rows.

use std::io::{self, Write};

use super::Exporter;
use crate::Sheet;

pub(super) const EXPORTER: Exporter =
    Exporter { write, has_notes: false, extension: None, rows_on_a_page: None };

fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &sheet.records)?;
    writeln!(out)
}
