//! Describes the machine, for the setting of a run.

use pqlab_model::setting::Machine;

use crate::os;

/// Call this before any worker starts, while the harness may still use every CPU.
pub fn machine() -> Machine {
    let system = rustix::system::uname();
    let (name, release) = (system.sysname().to_string_lossy(), system.release().to_string_lossy());
    Machine {
        architecture: std::env::consts::ARCH.into(),
        logical_cpus: std::thread::available_parallelism().ok().map(usize::from),
        features: cpu_features(),
        kernel: format!("{name} {release}"),
        ..os::machine()
    }
}

/// The extensions that matter to cryptography, of those that this process sees.
pub fn cpu_features() -> Vec<String> {
    #[allow(unused_macros)]
    macro_rules! detected {
        ($test:ident: $($feature:tt)+) => {
            [$(std::arch::$test!($feature).then(|| $feature.into())),+].into_iter().flatten().collect()
        };
    }
    #[cfg(target_arch = "x86_64")]
    return detected!(is_x86_feature_detected: "adx" "aes" "avx2" "avx512f" "avx512ifma" "avx512vl"
        "bmi1" "bmi2" "gfni" "pclmulqdq" "popcnt" "sha" "vaes" "vpclmulqdq");
    #[cfg(target_arch = "aarch64")]
    return detected!(is_aarch64_feature_detected: "neon" "aes" "pmull" "sha2" "sha3" "sve" "sve2");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Vec::new()
}
