//! Turns a suite into its cases, given what the workers offer.

mod handshakes;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use pqlab_model::algorithm::Algorithm;
use pqlab_model::case::{Case, KeyForm, Operation, PrimitiveCase};
use pqlab_model::catalogue;
use pqlab_model::names::{self, NameError};
use pqlab_model::suite::{Primitives, Suite};

pub(crate) use self::handshakes::lends_to;
use crate::roster::{Member, Roster};

const DEFAULT_MESSAGE_BYTES: u64 = 32;
const MAX_CASES: usize = 100_000;

/// The suite's cases, each once, with competitors side by side. The baseline joins in wherever it can.
pub fn cases(suite: &Suite, roster: &Roster) -> Result<Vec<Case>, NameError> {
    let baseline = baseline(suite, roster)?;
    let (mut cases, mut seen) = (Vec::new(), HashSet::new());
    let mut add = |case: Case| {
        if seen.insert(case.clone()) {
            cases.push(case);
        }
        match cases.len() > MAX_CASES {
            true => Err(NameError(format!("that is over {MAX_CASES} cases; select fewer"))),
            false => Ok(()),
        }
    };
    for block in &suite.primitives {
        primitives(
            block,
            baseline.as_deref().and_then(|name| roster.member(name)),
            roster,
            &mut add,
        )?;
    }
    for block in &suite.handshakes {
        handshakes::select(block, baseline.as_deref(), roster, &mut add)?;
    }
    if let Some(block) = &suite.ssh {
        handshakes::select_ssh(block, &mut add)?;
    }
    if cases.is_empty() {
        return Err(nothing_to_measure(suite, roster));
    }
    if let Some(name) = baseline.as_deref()
        && !cases.iter().any(|case| case.competitor_names().contains(&name))
    {
        let problem = "runs none of these algorithms; `pqlab list` shows who does";
        return Err(NameError(format!("the baseline {name} {problem}")));
    }
    let mut places = HashMap::new();
    cases.sort_by_cached_key(|case| {
        let next = places.len();
        *places.entry(case.contest()).or_insert(next)
    });
    Ok(cases)
}

/// The suite's baseline as cases spell it: an implementation, or a stack if there are handshakes.
pub fn baseline(suite: &Suite, roster: &Roster) -> Result<Option<String>, NameError> {
    let Some(typed) = &suite.options.baseline else { return Ok(None) };
    match (roster.member(typed), typed.parse::<pqlab_model::handshake::Stack>()) {
        (Some(member), _) => Ok(Some(member.offer.name.clone())),
        (None, Ok(stack)) if !suite.handshakes.is_empty() => Ok(Some(stack.to_string())),
        _ => Err(roster.unknown(typed)),
    }
}

/// Takes a case into the run, unless there are too many.
type Add<'a> = dyn FnMut(Case) -> Result<(), NameError> + 'a;

fn primitives(
    block: &Primitives,
    baseline: Option<&Member>,
    roster: &Roster,
    add: &mut Add<'_>,
) -> Result<(), NameError> {
    for (algorithm, mut members) in pairs(&block.algorithms, &block.implementations, roster)? {
        let joins = baseline.filter(|baseline| baseline.offer.runs(&algorithm));
        members.extend(joins);
        primitive_cases(block, &algorithm, &members, add)?;
        // A baseline that lacks a variant runs the algorithm that the variant alters.
        let original = algorithm.variant_of.as_deref().and_then(catalogue::listed);
        if let (Some(baseline), Some(original), None) = (baseline, original, joins)
            && baseline.offer.runs(original)
        {
            primitive_cases(block, original, &[baseline], add)?;
        }
    }
    Ok(())
}

/// Each selected algorithm with its implementations.
///
/// A glob selects only what runs. An algorithm that is asked for by name is never dropped in
/// silence: it stays, to be reported as unsupported, on each implementation that was named too.
pub fn pairs<'a>(
    algorithms: &[String],
    implementations: &[String],
    roster: &'a Roster,
) -> Result<Vec<(Algorithm, Vec<&'a Member>)>, NameError> {
    let members = roster.select(implementations)?;
    let by_name = algorithms.iter().filter(|pattern| !names::is_glob(pattern));
    let by_name: HashSet<String> =
        by_name.filter_map(|name| Some(catalogue::find(name).ok()?.name)).collect();
    let pair = |algorithm: Algorithm| {
        let named = by_name.contains(&algorithm.name);
        let stays = |member @ Member { offer, .. }: &&Member| {
            let explains = offer.unavailable.contains_key(&algorithm.name);
            offer.runs(&algorithm)
                || explains && member.on_request
                || named && (explains || implementations.iter().any(|it| offer.is_named(it)))
        };
        let mut staying: Vec<&Member> = members.iter().copied().filter(stays).collect();
        if named && staying.is_empty() {
            staying.extend(members.first());
        }
        (!staying.is_empty()).then_some((algorithm, staying))
    };
    Ok(catalogue::select_all(algorithms)?.into_iter().filter_map(pair).collect())
}

fn primitive_cases(
    block: &Primitives,
    algorithm: &Algorithm,
    members: &[&Member],
    add: &mut Add<'_>,
) -> Result<(), NameError> {
    let wanted =
        |operation: &Operation| block.operations.is_empty() || block.operations.contains(operation);
    let forms = or_default(&block.keys, KeyForm::Ready);
    let lengths = or_default(&block.message_bytes, DEFAULT_MESSAGE_BYTES);
    let operations = algorithm.operations().into_iter().filter(wanted);
    // An axis that does not apply gives the same case again, which `add` drops.
    for (operation, form, length, member, threads) in
        itertools::iproduct!(operations, forms, lengths, members, or_default(&block.threads, 1))
    {
        let only_signs = member.offer.signing_threads.is_some();
        if only_signs && operation != Operation::Sign && block.operations.is_empty() {
            continue;
        }
        add(Case::Primitive(PrimitiveCase {
            algorithm: algorithm.name.clone(),
            implementation: member.offer.name.clone(),
            operation,
            keys: operation.takes_key().then_some(form),
            message_bytes: operation.takes_message().then_some(length),
            threads,
        }))?;
    }
    Ok(())
}

fn or_default<T: Clone + Eq + std::hash::Hash>(given: &[T], default: T) -> Vec<T> {
    if given.is_empty() { vec![default] } else { given.iter().unique().cloned().collect() }
}

fn nothing_to_measure(suite: &Suite, roster: &Roster) -> NameError {
    if suite.primitives.is_empty() && suite.handshakes.is_empty() {
        return NameError("the suite has only handshakes, which --alg and --op leave out".into());
    }
    if suite.primitives.is_empty() {
        let problem = "the selected implementations run none of these handshakes; TLS takes only built-in ones";
        return NameError(problem.into());
    }
    let has_pairs = |block: &Primitives| {
        pairs(&block.algorithms, &block.implementations, roster)
            .is_ok_and(|pairs| !pairs.is_empty())
    };
    if suite.primitives.iter().any(has_pairs) {
        let operations =
            suite.primitives.iter().flat_map(|block| &block.operations).unique().join(" or ");
        return NameError(format!(
            "none of these algorithms has {operations}, which --op or the suite asks for; KEMs have \
             keygen, encaps and decaps, and signatures have keygen, sign and verify"
        ));
    }
    let patterns: Vec<String> =
        suite.primitives.iter().flat_map(|block| block.algorithms.clone()).collect();
    nothing_runs(&patterns, roster)
}

/// Why `pairs` found nothing for these algorithms.
pub fn nothing_runs(algorithms: &[String], roster: &Roster) -> NameError {
    let stated =
        catalogue::select_all(algorithms).unwrap_or_default().into_iter().find_map(|algorithm| {
            roster.members().iter().find_map(|member| member.offer.unavailable.get(&algorithm.name))
        });
    let next_step = stated.map_or("`pqlab list` shows who runs what", String::as_str);
    NameError(format!("the selected implementations run none of these algorithms; {next_step}"))
}
