//! What `pqlab report` writes where, and what it refuses.

use super::made_up::{MadeUp, key_exchange};
use super::{read, sections};
use crate::support::Lab;

fn lab() -> Lab {
    let lab = Lab::new();
    key_exchange("laptop").save(&lab, "run.jsonl");
    lab
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    let lab = lab();
    lab.run("report run.jsonl").expect(0);
    let first = read(&lab, "report.html");
    assert!(lab.run("report run.jsonl").expect(0).stderr.contains("Replaced the report"));
    assert_eq!(read(&lab, "report.html"), first, "the same run must give the same bytes");

    lab.write("index.html", "mine");
    assert!(lab.refusal("report run.jsonl -o index.html").contains("--force"));
    assert_eq!(read(&lab, "index.html"), "mine");
    lab.run("report run.jsonl -o index.html --force").expect(0);

    key_exchange("laptop").save(&lab, "run");
    assert!(lab.refusal("report run -o run --force").contains("never replaces"));
}

#[test]
fn an_edited_table_is_kept() {
    let lab = lab();
    lab.run("report run.jsonl --figures paper/figures").expect(0);
    assert!(!lab.path("report.html").exists());
    lab.run("report run.jsonl --figures paper/figures").expect(0);
    lab.write("paper/figures/times.tex", "edited");
    assert!(lab.refusal("report run.jsonl --figures paper/figures").contains("times.tex"));
    assert_eq!(read(&lab, "paper/figures/times.tex"), "edited");
}

#[test]
fn refusals_name_the_cause_and_the_next_step() {
    let lab = lab();
    lab.write("notes.txt", "hello\n");
    MadeUp::new("mine", "laptop").unfinished("X25519 keygen aws-lc").save(&lab, "begun.jsonl");
    let lines = [
        "report absent.jsonl",
        "report notes.txt",
        "report begun.jsonl",
        "report run.jsonl -o report.pdf",
        "report run.jsonl -o .",
        "report run.jsonl -o absent/report.html",
        "report run.jsonl --figures notes.txt",
    ];
    insta::assert_snapshot!(lines.map(|it| format!("$ {it}\n{}", lab.refusal(it))).join("\n"));
}

#[test]
fn a_run_can_end_with_its_report() {
    let lab = Lab::new();
    let line = "run --alg x25519 --impl aws-lc --op keygen --iterations 5 -o run.jsonl --report";
    let outcome = lab.run(&format!("{line} --format json")).expect(0);
    assert_eq!(outcome.rows().len(), 1);
    assert!(outcome.stderr.contains("\nWrote the report run.html\n"), "{}", outcome.stderr);
    std::fs::rename(lab.path("run.html"), lab.path("report.html")).unwrap();
    assert!(sections(&lab).contains(&"times".into()));
    assert!(read(&lab, "report.html").contains("<code>pqlab run --alg x25519 --impl aws-lc"));
}
