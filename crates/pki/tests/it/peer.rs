//! Certificates and keys exchanged with the program of OpenSSL 3.6, in both directions.

use std::path::PathBuf;
use std::process::Command;

use pqlab_pki::{
    Certificate, KeyForm, generate_key, pem, read_certificates, read_private_key, spki,
};
use tempfile::TempDir;

use crate::support::{REGISTRY, algorithm, issue, outside, spec, verified};

struct OpenSsl {
    program: PathBuf,
    folder: TempDir,
}

impl OpenSsl {
    fn find() -> Option<Self> {
        Some(Self { program: outside("PQLAB_TEST_OPENSSL")?, folder: TempDir::new().unwrap() })
    }

    fn write(&self, name: &str, label: &str, der: &[u8]) {
        std::fs::write(self.folder.path().join(name), pem::encode(label, der)).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Vec<u8> {
        let mut command = Command::new(&self.program);
        let output =
            command.args(arguments.split_whitespace()).current_dir(&self.folder).output().unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }
}

#[test]
fn openssl_accepts_our_chains_strictly() {
    let Some(openssl) = OpenSsl::find() else { return };
    for chain in [
        "ML-DSA-87,ML-DSA-65,ML-DSA-44",
        "SLH-DSA-SHA2-128s,SLH-DSA-SHAKE-128f,ML-DSA-65",
        "RSA-PKCS1-2048,RSA-PSS-2048,SLH-DSA-SHA2-192f",
        "ECDSA-P384,ECDSA-P256,RSA-PSS-2048",
        "Ed25519,Ed25519,ECDSA-P256",
    ] {
        let issued = issue(&spec(chain));
        openssl.write("ca.pem", pem::CERTIFICATE, &issued.ca);
        openssl.write("middle.pem", pem::CERTIFICATE, &issued.chain[1]);
        openssl.write("leaf.pem", pem::CERTIFICATE, &issued.chain[0]);
        openssl.run(
            "verify -x509_strict -check_ss_sig -purpose sslserver -verify_hostname localhost \
             -trusted ca.pem -untrusted middle.pem leaf.pem",
        );
    }
}

#[test]
fn openssl_reads_our_keys_in_each_form() {
    let Some(openssl) = OpenSsl::find() else { return };
    let classical = ["ECDSA-P256", "ECDH-P384", "RSA-OAEP-2048", "Ed25519", "X25519"];
    for name in ["ML-DSA-65", "ML-KEM-1024", "SLH-DSA-SHAKE-128f"].into_iter().chain(classical) {
        let key = generate_key(&REGISTRY, None, &algorithm(name)).unwrap();
        for &form in KeyForm::ALL {
            openssl.write("key.pem", pem::PRIVATE_KEY, &key.to_pkcs8(form));
            let derived = openssl.run("pkey -in key.pem -pubout -outform DER");
            assert_eq!(derived, spki(&key.algorithm, &key.public_key), "{name} {form}");
        }
    }
}

#[test]
fn we_read_the_keys_of_openssl() {
    let Some(openssl) = OpenSsl::find() else { return };
    let forms = ["seed-priv", "seed-only", "priv-only", "oqskeypair", "bare-seed", "bare-priv"];
    let lattices = forms.into_iter().flat_map(|form| {
        [("ML-DSA-44", "ml-dsa"), ("ML-KEM-768", "ml-kem")].map(|(name, family)| {
            (name, format!("genpkey -algorithm {name} -provparam {family}.output_formats={form}"))
        })
    });
    let others = [
        ("SLH-DSA-SHA2-128f", "genpkey -algorithm SLH-DSA-SHA2-128f -outform DER"),
        ("Ed25519", "genpkey -algorithm ED25519 -outform DER"),
        ("ECDSA-P256", "ecparam -name prime256v1 -genkey"),
        ("ECDSA-P384", "genpkey -algorithm EC -pkeyopt group:P-384 -outform DER"),
        ("RSA-PSS-2048", "genrsa -traditional"),
    ];
    for (name, command) in lattices.chain(others.map(|(name, command)| (name, command.into()))) {
        openssl.run(&format!("{command} -out key"));
        let key = read_private_key(&REGISTRY, &openssl.read("key")).expect(&command);
        assert_eq!(key.algorithm.name, name);
        let derived = openssl.run("pkey -in key -pubout -outform DER");
        assert_eq!(derived, spki(&key.algorithm, &key.public_key), "{command}");
    }
    for (command, cause) in [
        ("genpkey -algorithm EC -pkeyopt group:P-521", "type EC-P521"),
        ("genrsa 1024", "no RSA of 1024 bits"),
        ("genrsa -traditional -aes128 -passout pass:test 1024", "decrypt it"),
        ("pkcs8 -topk8 -in key -passout pass:test -outform DER", "decrypt it"),
        ("req -new -key key -subj /CN=x -outform DER", "a certificate request"),
        ("pkcs12 -export -nocerts -inkey key -passout pass:test", "PKCS#12"),
    ] {
        let message = read_private_key(&REGISTRY, &openssl.run(command)).unwrap_err().to_string();
        assert!(message.contains(cause), "{command}: {message}");
    }
}

#[test]
fn we_verify_the_certificates_of_openssl() {
    let Some(openssl) = OpenSsl::find() else { return };
    let curve = |name: &str| format!("ec -pkeyopt group:{name}");
    for (key, options, names) in [
        ("rsa:1024".into(), "-sha1", ["RSA-PKCS1-SHA1", "RSA-1024"]),
        ("rsa:2047".into(), "-sha384", ["RSA-PKCS1-SHA384", "RSA-2047"]),
        ("rsa:2048".into(), "-sha3-256", ["RSA-PKCS1-SHA3-256", "RSA-2048"]),
        ("rsa:2048".into(), "-sha512 -sigopt rsa_padding_mode:pss", ["RSA-PSS", "RSA-2048"]),
        ("rsa-pss".into(), "", ["RSA-PSS", "RSA-PSS-2048"]),
        (curve("P-521"), "-sha512", ["ECDSA-SHA512", "EC-P521"]),
        (curve("P-256"), "-sha384", ["ECDSA-SHA384", "EC-P256"]),
        (curve("P-384"), "-sha3-384", ["ECDSA-SHA3-384", "EC-P384"]),
        (curve("brainpoolP256r1"), "", ["ECDSA-SHA256", "EC-brainpoolP256r1"]),
        ("ed448".into(), "-x509v1", ["Ed448", "Ed448"]),
        (
            "ML-DSA-87".into(),
            "-addext 2.25.329800735698586629295641978511506172918=DER:0500 \
             -set_serial 0x0102030405060708090a0102030405060708090a0102030405",
            ["ML-DSA-87", "ML-DSA-87"],
        ),
    ] {
        let request =
            "req -x509 -noenc -keyout key.pem -out cert.pem -utf8 -subj /O=Zürich/CN=東京";
        openssl.run(&format!("{request} -newkey {key} {options}"));
        let mut chain = read_certificates(&openssl.read("cert.pem")).unwrap();
        let certificate = Certificate::parse(&chain[0]).unwrap();
        let found = [certificate.signature_algorithm(), certificate.public_key_algorithm()];
        assert_eq!(found, names);
        assert_eq!(certificate.subject(), "O=Zürich, CN=東京");
        assert_eq!(verified(&chain), [Some(true)], "{key} {options}");
        let inside_signature = chain[0].len() - 20;
        chain[0][inside_signature] ^= 1;
        assert_eq!(verified(&chain), [Some(false)], "{key} {options}");
    }

    let plain = read_certificates(&openssl.read("cert.pem"));
    for conversion in [
        "crl2pkcs7 -nocrl -certfile cert.pem",
        "crl2pkcs7 -nocrl -certfile cert.pem -outform DER",
        "x509 -in cert.pem -text -addtrust serverAuth",
    ] {
        assert_eq!(read_certificates(&openssl.run(conversion)), plain, "{conversion}");
    }
}
