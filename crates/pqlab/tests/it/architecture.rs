//! The three rules of docs/architecture.md, checked on what Cargo resolves.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::workspace;

const CRYPTOGRAPHY: [&str; 7] = [
    "pqlab-backends",
    "pqlab-keccak",
    "pqlab-slh-dsa",
    "oqs-sys",
    "aws-lc-sys",
    "openssl-sys",
    "rustls",
];

#[test]
fn the_crates_keep_the_three_rules() {
    let version = Command::new("rustc").arg("-vV").output().unwrap().stdout;
    let version = String::from_utf8(version).unwrap();
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let arguments = ["metadata", "--format-version", "1", "--offline", "--filter-platform", host];
    let output =
        Command::new(env!("CARGO")).args(arguments).current_dir(workspace()).output().unwrap();
    let metadata: Value =
        serde_json::from_slice(&output.stdout).expect("cargo metadata prints JSON");
    let links = |name| linked_by(&metadata, name);
    let links_any = |name, others: &[&str]| others.iter().any(|other| links(name).contains(*other));

    assert!(links_any("pqlab-worker", &["oqs-sys"]), "the walk must see indirect dependencies");
    assert!(!links_any("pqlab-harness", &CRYPTOGRAPHY));
    for name in ["pqlab-analysis", "pqlab-formats"] {
        assert!(
            !links_any(name, &["pqlab-harness", "pqlab-worker", "pqlab-platform"])
                && !links_any(name, &CRYPTOGRAPHY)
        );
    }
    assert!(!links("pqlab-model").iter().any(|name| name.starts_with("pqlab")));
}

fn linked_by(metadata: &Value, name: &str) -> BTreeSet<String> {
    let find = |list: &Value, key: &str, value: &Value| {
        list.as_array().unwrap().iter().find(|item| item[key] == *value).unwrap().clone()
    };
    let mut waiting = vec![find(&metadata["packages"], "name", &name.into())["id"].clone()];
    let mut linked = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        for dependency in find(&metadata["resolve"]["nodes"], "id", &id)["deps"].as_array().unwrap()
        {
            let is_normal = dependency["dep_kinds"]
                .as_array()
                .unwrap()
                .iter()
                .any(|kind| kind["kind"].is_null());
            let package = find(&metadata["packages"], "id", &dependency["pkg"]);
            if is_normal && linked.insert(package["name"].as_str().unwrap().to_owned()) {
                waiting.push(dependency["pkg"].clone());
            }
        }
    }
    linked
}
