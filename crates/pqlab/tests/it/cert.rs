//! `pqlab cert new` and `pqlab cert inspect`, as a user runs them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pqlab_pki::pem;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Outcome, outside};

struct Printed {
    out: String,
    err: String,
}

impl Printed {
    fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.out).unwrap()
    }

    fn column(&self, field: &str) -> Value {
        self.rows().iter().map(|row| row[field].clone()).collect()
    }
}

#[track_caller]
fn cert(folder: impl AsRef<Path>, arguments: &str, status: i32) -> Printed {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pqlab"));
    command.current_dir(folder).arg("cert").args(arguments.split(' '));
    let ran = Outcome::from(command.output().unwrap()).expect(status);
    Printed { out: ran.stdout, err: ran.stderr }
}

fn shared_certificates() -> Option<PathBuf> {
    outside("PQLAB_TEST_DATA").map(|data| data.join("certs"))
}

#[test]
fn inspect_matches_every_expected_row() {
    let Some(folder) = shared_certificates() else { return };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let expected = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let (bad, good): (Vec<_>, Vec<_>) = expected.partition(|row| row[0].contains("/bad-"));
    let files = Vec::from_iter(BTreeSet::from_iter(good.iter().map(|row| row[0])));
    let rows = cert(&folder, &format!("inspect --format json {}", files.join(" ")), 0).rows();
    assert_eq!(rows.len(), good.len());
    let shown = |value: &Value| match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    for expected in good {
        let [file, der, signature_oid, key_oid, key, signature, index, kind, issuer] = expected[..]
        else {
            panic!("{expected:?} has not nine columns")
        };
        let row =
            rows.iter().find(|row| row["file"] == file && shown(&row["index"]) == index).unwrap();
        let fields = ["der_bytes", "signature_oid", "public_key_oid", "signature_bytes"];
        assert_eq!(
            fields.map(|field| shown(&row[field])),
            [der, signature_oid, key_oid, signature]
        );
        if let Some(form) = kind.strip_prefix("private-key-") {
            assert_eq!(row["kind"], "private-key", "{file}");
            assert_eq!(shown(&row["key_form"]), form.replace("raw", "-"), "{file}");
            continue;
        }
        assert_eq!([shown(&row["kind"]), shown(&row["public_key_bytes"])], [kind, key], "{file}");
        match issuer {
            "-" | "not-checked" => assert_ne!(row["verified"], false, "{file}"),
            "self" => assert_eq!(row["verified_by"], format!("{file}#{index}")),
            _ if issuer.contains('#') => assert_eq!(row["verified_by"], issuer),
            _ => assert_eq!(row["verified_by"], format!("{issuer}#0")),
        }
        if kind == "certificate" {
            assert_eq!(row["verified"] == true, row["verified_by"].is_string(), "{file}");
            assert_eq!(row["verified"].is_null(), row["reason"].is_string(), "{file}");
            assert_ne!(row["signature_algorithm"], row["signature_oid"], "{file} is named");
            assert_ne!(row["public_key_algorithm"], row["public_key_oid"], "{file} is named");
        }
    }
    assert_eq!(bad.len(), 1);
    assert!(cert(&folder, &format!("inspect {}", bad[0][0]), 2).err.contains("inconsistent"));
}

#[test]
fn the_table_breaks_a_chain_down_and_projects_it() {
    let folder = TempDir::new().unwrap();
    cert(&folder, "new --chain rsa2048,ed25519,ml-dsa-44 --name example.org --out pki", 0);
    let printed = cert(&folder, "inspect pki/chain.pem pki/ca.pem pki/key.pem --as falcon-512", 0);
    // An authority's name ends in eight random digits.
    let mut table = printed.out;
    for name in ["Test root ", "Test intermediate "] {
        let at = table.find(name).unwrap() + name.len();
        table.replace_range(at..at + 8, "00000000");
    }
    insta::assert_snapshot!(table);
}

#[test]
fn new_follows_its_flags() {
    let folder = TempDir::new().unwrap();
    let chain = "--chain slh-dsa-sha2-128f,ml-dsa-87,ml-dsa-44 --sig mldsa44";
    cert(&folder, &format!("new {chain} --key-form both --impl LibOQS --days 36500 --out a/b"), 0);
    let printed = cert(&folder, "inspect a/b/chain.pem a/b/ca.pem a/b/key.pem --format json", 0);
    let slh_dsa = "SLH-DSA-SHA2-128f";
    let keys = json!(["ML-DSA-44", "ML-DSA-87", slh_dsa, "ML-DSA-44"]);
    assert_eq!(printed.column("public_key_algorithm"), keys);
    assert_eq!(printed.column("signature_algorithm"), json!(["ML-DSA-87", slh_dsa, slh_dsa, null]));
    assert_eq!(printed.column("verified"), json!([true, true, true, null]));
    assert_eq!(printed.column("key_form")[3], "both");
    assert!(printed.column("not_after")[0].as_str().unwrap() > "2120");

    let printed = cert(&folder, "new --sig ed25519 --chain leaf --out c --format json", 0);
    assert_eq!(printed.column("file"), json!(["c/chain.pem", "c/ca.pem"]));
    assert_eq!(printed.column("subject")[0], "CN=localhost");
}

#[test]
fn a_hybrid_is_labelled_as_a_cost_model() {
    let folder = TempDir::new().unwrap();
    let printed = cert(&folder, "new --sig ecdsa-p256/ml-dsa-44 --out .", 0);
    assert!(printed.out.contains("cost model") && printed.err.contains("private OID"));
    assert!(cert(&folder, "inspect ca.pem", 0).out.contains("cost model"));
}

#[test]
fn the_key_is_its_owners_alone_and_nothing_is_replaced_unasked() {
    use std::os::unix::fs::PermissionsExt;

    let folder = TempDir::new().unwrap();
    let key = folder.path().join("key.pem");
    fs::write(&key, "precious").unwrap();
    fs::set_permissions(&key, PermissionsExt::from_mode(0o644)).unwrap();
    assert!(cert(&folder, "new --sig ml-dsa-65 --out .", 2).err.contains("--force"));
    assert_eq!(fs::read_to_string(&key).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    cert(&folder, "new --sig ml-dsa-65 --out . --force", 0);
    assert_eq!(fs::metadata(&key).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn wrong_usage_names_its_cause_and_writes_nothing() {
    let folder = TempDir::new().unwrap();
    for (arguments, cause) in [
        ("new --out x", "--sig ML-DSA-65"),
        ("new --out x --sig ml-dsa-56", "did you mean `ML-DSA-65`"),
        ("new --out x --sig ml-kem-768", "is a KEM"),
        ("new --out x --sig ed25519 --chain ml-dsa-87,ml-dsa-44", "leave --sig out"),
        ("new --out x --sig ed25519 --name example.org:443", "host alone"),
        ("new --out x --sig ed25519 --impl boring", "Choose from"),
        ("new --out x --sig ed25519 --days 0", "--days"),
        ("inspect x.pem --as ml-kem-768", "is a KEM"),
        ("inspect x.pem", "cannot read x.pem"),
    ] {
        let printed = cert(&folder, arguments, 2);
        assert!(printed.err.contains(cause) && printed.out.is_empty(), "{}", printed.err);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn the_status_tells_a_wrong_signature_from_an_unreadable_file() {
    let folder = TempDir::new().unwrap();
    cert(&folder, "new --sig ml-dsa-44 --out .", 0);
    let mut root =
        pem::read(&fs::read(folder.path().join("ca.pem")).unwrap()).unwrap().remove(0).der;
    let inside_signature = root.len() - 1000;
    root[inside_signature] ^= 1;
    fs::write(folder.path().join("flipped.der"), root).unwrap();
    fs::write(folder.path().join("notes.txt"), "no certificate here").unwrap();

    let flipped = cert(&folder, "inspect flipped.der --format json", 1);
    assert_eq!(flipped.column("verified"), json!([false]));
    let partly = cert(&folder, "inspect notes.txt chain.pem --format json", 2);
    assert_eq!(partly.column("verified"), json!([true, null]));
    assert!(partly.err.contains("notes.txt: it holds no certificate or key"), "{}", partly.err);
}
