//! Fuzz targets for pqlab's own parsers, and for all that is computed from what they accept.
//!
//! `scripts/fuzz` builds this with libFuzzer. In a plain build, `fuzz TARGET FILE..` replays inputs.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
mod mutator;
mod protocol;
mod targets;

use self::targets::Target;

fn find(name: &str) -> Target {
    let found = targets::ALL.iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("the targets are {:?}", targets::ALL.map(|it| it.0))).1
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static TARGET: std::sync::LazyLock<Target> =
        std::sync::LazyLock::new(|| find(&std::env::var("PQLAB_FUZZ_TARGET").unwrap_or_default()));
    TARGET(input);
});

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = find(&arguments.next().unwrap_or_default());
    for file in arguments {
        let is_accepted = target(&std::fs::read(&file)?);
        println!("{file}: {}", if is_accepted { "accepted" } else { "refused" });
    }
    Ok(())
}
