//! Reading text files as people save them, and quoting foreign text in messages.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads a file of at most `limit` bytes, without reading the rest of a longer one.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_up_to(File::open(path)?, limit)
}

/// The same, where `-` stands for standard input.
pub fn read_bytes_or_stdin(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if path == Path::new("-") { read_up_to(io::stdin(), limit) } else { read_bytes(path, limit) }
}

fn read_up_to(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let limit = crate::units::format_bytes(limit);
        return Err(io::Error::other(format!("it is larger than the limit of {limit}")));
    }
    Ok(bytes)
}

pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    read_bytes(path, limit).map(|bytes| decode(&bytes))
}

/// Decodes UTF-8, UTF-16 or Windows-1252, drops a byte-order mark, and ends lines with `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_of(bytes).decode(bytes);
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text.into_owned(),
    }
}

/// Whether a file that starts with these bytes is UTF-16.
pub fn is_utf16(start: &[u8]) -> bool {
    [UTF_16LE, UTF_16BE].contains(&encoding_of(start))
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=255, 0, 1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, 0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

/// TOML as it was before a web page or a chat gave it no-break spaces and a code fence. Lines keep their numbers.
pub fn without_paste_marks(text: &str) -> String {
    let is_fence = |line: &str| {
        let language = line.trim().strip_prefix("```");
        language.is_some_and(|language| language.chars().all(char::is_alphabetic))
    };
    let lines: Vec<&str> =
        text.split('\n').map(|line| if is_fence(line) { "" } else { line }).collect();
    lines.join("\n").replace('\u{a0}', " ")
}

/// At most `limit` characters of `text`, on one line and without terminal controls.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut characters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut shown: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        shown.push('…');
    }
    shown
}

/// `text` with the user's home folder as `~`, because that path holds the user's name.
pub fn without_home(text: &str) -> String {
    match std::env::var("HOME") {
        Ok(home) if home.len() > 1 => text.replace(home.trim_end_matches('/'), "~"),
        _ => text.to_owned(),
    }
}
