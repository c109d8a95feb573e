//! Reads a suite's TOML. Values go through the flags' own parsers, and every error has its line.

use std::fmt::Display;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{
    Budget, Handshakes, MAX_ITERATIONS, MAX_LAUNCHES, MAX_SEED, Primitives, Suite, Switch,
    parse_threads,
};
use crate::names::{NameError, normalise};
use crate::{catalogue, units};

pub const MAX_SUITE_BYTES: u64 = 1 << 20;

const SUITE_KEYS: &[&str] = &[
    "description",
    "time",
    "iterations",
    "precision",
    "launches",
    "timeout",
    "seed",
    "baseline",
    "memory",
    "hash_share",
    "sizes",
    "instructions",
    "primitives",
    "handshakes",
];
const PRIMITIVES_KEYS: &[&str] =
    &["algorithms", "implementations", "operations", "keys", "message_bytes", "threads", "time"];
const HANDSHAKES_KEYS: &[&str] = &[
    "kems",
    "signatures",
    "stacks",
    "implementations",
    "modes",
    "chains",
    "compress",
    "transports",
    "links",
    "payload_bytes",
    "threads",
    "time",
];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct SuiteError {
    pub line: usize,
    pub problem: String,
}

impl FromStr for Suite {
    type Err = SuiteError;

    fn from_str(text: &str) -> Result<Self, SuiteError> {
        let text = &crate::text::without_paste_marks(text);
        suite(text).map_err(|Problem(offset, problem)| SuiteError {
            line: 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
            problem,
        })
    }
}

/// What is wrong, and at which byte.
struct Problem(usize, String);

fn suite(text: &str) -> Result<Suite, Problem> {
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        Problem(offset, format!("not valid TOML: {}", error.message()))
    })?;
    let mut suite = Suite::default();
    let options = &mut suite.options;
    for entry in entries(table.get_ref(), SUITE_KEYS)? {
        match entry.key {
            "time" | "iterations" if options.budget.is_some() => {
                return Err(entry.problem("give `time` or `iterations`, not both"));
            }
            "time" => options.budget = Some(entry.time()?),
            "precision" => options.precision = Some(entry.one(units::parse_precision)?),
            "iterations" => {
                options.budget = Some(Budget::Iterations(entry.count(1, MAX_ITERATIONS)?));
            }
            "launches" => options.launches = Some(entry.count(1, MAX_LAUNCHES)? as u32),
            "timeout" => options.timeout = Some(entry.one(units::parse_duration)?),
            "seed" => options.seed = Some(entry.count(0, MAX_SEED)?),
            "baseline" => options.baseline = Some(entry.one(String::from_str)?),
            "description" => suite.description = Some(entry.one(String::from_str)?),
            "memory" => options.memory = entry.one(Switch::from_str)? == Switch::On,
            "hash_share" => options.hash_share = entry.one(Switch::from_str)? == Switch::On,
            "sizes" => options.sizes = entry.one(Switch::from_str)? == Switch::On,
            "instructions" => options.instructions = entry.one(Switch::from_str)? == Switch::On,
            "handshakes" => suite.handshakes = entry.blocks(handshakes)?,
            _ => suite.primitives = entry.blocks(primitives)?,
        }
    }
    if suite.primitives.is_empty() && suite.handshakes.is_empty() {
        let problem = "the suite lists no cases; add a [[primitives]] or a [[handshakes]] table";
        return Err(Problem(0, problem.into()));
    }
    Ok(suite)
}

fn primitives(table: &DeTable<'_>, offset: usize) -> Result<Primitives, Problem> {
    let mut block = Primitives::default();
    for entry in entries(table, PRIMITIVES_KEYS)? {
        match entry.key {
            "algorithms" => block.algorithms = entry.list(algorithm_pattern)?,
            "implementations" => block.implementations = entry.list(String::from_str)?,
            "operations" => block.operations = entry.list(str::parse)?,
            "keys" => block.keys = entry.list(str::parse)?,
            "threads" => block.threads = entry.list(parse_threads)?,
            "time" => block.budget = Some(entry.time()?),
            _ => block.message_bytes = entry.list(units::parse_bytes)?,
        }
    }
    if block.algorithms.is_empty() {
        let problem = "[[primitives]] needs `algorithms`, such as algorithms = [\"ML-KEM-*\"]";
        return Err(Problem(offset, problem.into()));
    }
    Ok(block)
}

fn handshakes(table: &DeTable<'_>, _offset: usize) -> Result<Handshakes, Problem> {
    let mut block = Handshakes::default();
    for entry in entries(table, HANDSHAKES_KEYS)? {
        match entry.key {
            "kems" => block.kems = entry.list(algorithm_pattern)?,
            "signatures" => block.signatures = entry.list(algorithm_pattern)?,
            "stacks" => block.stacks = entry.list(str::parse)?,
            "implementations" => block.implementations = entry.list(String::from_str)?,
            "modes" => block.modes = entry.list(str::parse)?,
            "chains" => block.chains = entry.list(str::parse)?,
            "compress" => block.compress = entry.list(str::parse)?,
            "links" => block.links = entry.list(str::parse)?,
            "transports" => block.transports = entry.list(str::parse)?,
            "threads" => block.threads = entry.list(parse_threads)?,
            "time" => block.budget = Some(entry.time()?),
            _ => block.payload_bytes = entry.list(units::parse_bytes)?,
        }
    }
    Ok(block)
}

fn algorithm_pattern(pattern: &str) -> Result<String, NameError> {
    catalogue::confirm_selects(pattern).map(|()| pattern.to_owned())
}

struct Entry<'a> {
    key: &'static str,
    offset: usize,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table's entries in the order of the file, each under the one of `keys` that it spells.
fn entries<'a>(table: &'a DeTable<'a>, keys: &[&'static str]) -> Result<Vec<Entry<'a>>, Problem> {
    let mut written: Vec<_> = table.iter().collect();
    written.sort_by_key(|(key, _)| key.span().start);
    let mut entries: Vec<Entry<'a>> = Vec::new();
    for (typed, value) in written {
        let (offset, typed) = (typed.span().start, typed.get_ref().as_ref());
        let spelt = |known: &[&'static str]| {
            known.iter().copied().find(|key| normalise(key) == normalise(typed))
        };
        let problem = match (spelt(keys), spelt(SUITE_KEYS)) {
            (Some(key), _) if entries.iter().all(|entry| entry.key != key) => {
                entries.push(Entry { key, offset, value });
                continue;
            }
            (Some(key), _) => format!("`{key}` is given twice, in two spellings; keep one"),
            (None, Some(key)) => {
                format!("`{key}` is for the whole suite; move it above the first table")
            }
            (None, None) => NameError::not_among("key", typed, keys).to_string(),
        };
        return Err(Problem(offset, problem));
    }
    Ok(entries)
}

impl Entry<'_> {
    fn problem(&self, problem: impl Display) -> Problem {
        Problem(self.offset, problem.to_string())
    }

    fn one<T, E: Display>(&self, parse: impl Fn(&str) -> Result<T, E>) -> Result<T, Problem> {
        parse(&self.scalar(self.value)?).map_err(|error| self.problem(error))
    }

    fn time(&self) -> Result<Budget, Problem> {
        self.one(units::parse_duration).map(Budget::time)
    }

    fn count(&self, least: u64, most: u64) -> Result<u64, Problem> {
        self.one(|text| units::parse_count(text, least, most))
    }

    /// An array, or one value that stands for an array of one.
    fn list<T, E: Display>(&self, parse: impl Fn(&str) -> Result<T, E>) -> Result<Vec<T>, Problem> {
        let values = self.values();
        if values.is_empty() {
            return Err(self.problem(format!("`{}` is empty; fill it or leave it out", self.key)));
        }
        let parse_value = |value: &Spanned<DeValue<'_>>| {
            let parsed = parse(self.scalar(value)?.trim());
            parsed.map_err(|error| Problem(value.span().start, error.to_string()))
        };
        values.iter().map(parse_value).collect()
    }

    fn blocks<T>(
        &self,
        parse: impl Fn(&DeTable<'_>, usize) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let parse_value = |value: &Spanned<DeValue<'_>>| match value.get_ref() {
            DeValue::Table(table) => parse(table, value.span().start),
            _ => Err(self.problem(format!("write `{0}` as a table: [[{0}]]", self.key))),
        };
        self.values().iter().map(parse_value).collect()
    }

    fn values(&self) -> &[Spanned<DeValue<'_>>] {
        match self.value.get_ref() {
            DeValue::Array(values) => values,
            _ => std::slice::from_ref(self.value),
        }
    }

    fn scalar(&self, value: &Spanned<DeValue<'_>>) -> Result<String, Problem> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => Ok(i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |number| number.to_string())),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            other => Err(Problem(
                value.span().start,
                format!(
                    "`{}` takes text or a number here, not this {}",
                    self.key,
                    other.type_str()
                ),
            )),
        }
    }
}
