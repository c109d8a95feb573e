//! The parser of policies.

use pqlab_analysis::advice::{Policy, Use, Verdict};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const POLICY: &str = "title = 'Ours'\n\n[[rule]]\nalgorithms = ['mlkem768', 'falcon-5*']\nuses = 'IoT'\n\
                      verdict = 'Allow'\nsays = 'reviewed'\nsource = 'Our handbook'\ndate = 2026-03-01\n";

#[test]
fn a_policy_reads_as_it_is_written() {
    let rule = Policy::parse("ours", POLICY).unwrap().rules.remove(0);
    assert_eq!(rule.algorithms, ["ML-KEM-768", "Falcon-512"]);
    assert_eq!(
        (&rule.uses[..], rule.verdict, &rule.date[..]),
        (&[Use::Iot][..], Verdict::Allow, "2026-03-01")
    );
    assert_eq!(Policy::built_in("CNSA 2.0").unwrap().name, "cnsa2");
}

#[test]
fn a_rule_needs_a_source_a_date_and_names_that_exist() {
    for (from, to, line, problem) in [
        ("source = 'Our handbook'\n", "", 3, "missing field `source`"),
        ("'Our handbook'", "' '", 3, "`source` is empty"),
        ("date = 2026-03-01\n", "", 3, "missing field `date`"),
        ("2026-03-01", "'1/3/2026'", 9, "not like 2026-01-23"),
        ("2026-03-01", "'2026-13'", 9, "not like 2026-01-23"),
        ("mlkem768", "mlkem786", 4, "did you mean `ML-KEM-768`"),
        ("mlkem768", "ecdsa*/*", 3, "narrow the globs"),
        ("'Allow'", "'yes'", 6, "allow, fallback, refuse, note"),
        ("uses", "use", 5, "unknown field `use`"),
        (POLICY, "", 1, "no rules"),
    ] {
        let error = Policy::parse("ours", &POLICY.replace(from, to)).unwrap_err();
        assert!(error.line == line && error.problem.contains(problem), "{to}: {error}");
    }
}

#[test]
fn a_hybrid_counts_once_however_often_it_is_named() {
    let rule = POLICY.replace("title = 'Ours'", "").replace("mlkem768", "X25519/ML-KEM-768");
    assert_eq!(Policy::parse("ours", &rule.repeat(51)).unwrap().rules.len(), 51);
    let twice = Policy::parse("ours", &POLICY.replace("falcon-5*", "ML-KEM-7*8")).unwrap();
    assert_eq!(twice.rules[0].algorithms, ["ML-KEM-768"]);
}

/// The misspelt name would be the error if the rest of the list were read.
#[test]
fn no_glob_is_expanded_after_one_that_names_too_many_hybrids() {
    let text = POLICY.replace("'mlkem768'", "'*/*', 'mlkem786'");
    let error = Policy::parse("ours", &text).unwrap_err();
    assert!(error.problem.contains("narrow the globs"), "{error}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_policy_is_whole_or_names_one_of_its_lines(at: Index, cut in 0..8usize, noise in "\\PC{0,4}|[\\[\\]'=,.\n]") {
        let at = at.index(POLICY.len());
        let damaged = format!("{}{noise}{}", &POLICY[..at], &POLICY[POLICY.len().min(at + cut)..]);
        match Policy::parse("ours", &damaged) {
            Ok(policy) => prop_assert!(policy.rules.iter().all(|it| !it.algorithms.is_empty() && !it.source.is_empty())),
            Err(error) => prop_assert!((1..=damaged.split('\n').count()).contains(&error.line)),
        }
    }
}
