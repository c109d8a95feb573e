//! Changes where AWS-LC's own generator gets its seeds, through the library's hook for that.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use crate::repeatable;

/// `CTR_DRBG_ENTROPY_LEN` and `RAND_PRED_RESISTANCE_LEN`.
const SEED_BYTES: usize = 48;
const PREDICTION_RESISTANCE_BYTES: usize = 32;
/// `TREE_DRBG_JITTER_ENTROPY_SOURCE`.
const JITTER_SOURCE: c_int = 1;

type Source = *mut c_void;
type Draw = unsafe extern "C" fn(Source, *mut u8) -> c_int;

/// `struct entropy_source_methods`, which no public header has.
#[repr(C)]
struct Methods {
    initialize: extern "C" fn(Source) -> c_int,
    zeroize_thread: extern "C" fn(Source),
    free_thread: extern "C" fn(Source),
    get_seed: Draw,
    get_extra_entropy: Draw,
    get_prediction_resistance: Draw,
    id: c_int,
}

static FROM_THE_SYSTEM: Methods = Methods::new(system_seed, rdrand);
static REPEATABLE: Methods =
    Methods::new(repeatable::<SEED_BYTES>, repeatable::<PREDICTION_RESISTANCE_BYTES>);

unsafe extern "C" {
    #[link_name = "aws_lc_0_48_0_override_entropy_source_method_FOR_TESTING"]
    fn override_entropy_source(methods: *const Methods);
    #[link_name = "aws_lc_0_48_0_get_entropy_source_method_id_FOR_TESTING"]
    safe fn entropy_source_id() -> c_int;
    #[link_name = "aws_lc_0_48_0_have_hw_rng_x86_64_for_testing"]
    safe fn uses_rdrand() -> c_int;
    #[link_name = "aws_lc_0_48_0_rdrand_multiple8"]
    fn fill_from_rdrand(out: *mut u8, length: usize) -> c_int;
    #[link_name = "aws_lc_0_48_0_CRYPTO_sysrand"]
    fn fill_from_the_system(out: *mut u8, length: usize);
}

/// Seeds AWS-LC from the system, and not from CPU jitter, which takes each new process some 50 ms.
///
/// A call does the same work as before: the same generator, with RDRAND mixed into every draw.
pub fn skip_jitter_entropy() {
    aws_lc_rs::init();
    if uses_rdrand() == 1 && entropy_source_id() == JITTER_SOURCE {
        FROM_THE_SYSTEM.install();
    }
}

/// AWS-LC then aborts on a thread that has no seed.
pub(super) fn make_repeatable() {
    REPEATABLE.install();
}

impl Methods {
    const fn new(seed: Draw, get_prediction_resistance: Draw) -> Self {
        Self {
            initialize: succeed,
            zeroize_thread: do_nothing,
            free_thread: do_nothing,
            get_seed: seed,
            get_extra_entropy: seed,
            get_prediction_resistance,
            id: 0,
        }
    }

    /// It holds for each thread that has not yet drawn.
    fn install(&'static self) {
        // SAFETY: the table is static, and has the layout of the version that the symbol names.
        unsafe { override_entropy_source(self) }
    }
}

extern "C" fn succeed(_: Source) -> c_int {
    1
}

extern "C" fn do_nothing(_: Source) {}

unsafe extern "C" fn system_seed(_: Source, out: *mut u8) -> c_int {
    // SAFETY: each entry of the table is given a buffer of its length. A failure aborts.
    unsafe { fill_from_the_system(out, SEED_BYTES) };
    1
}

unsafe extern "C" fn rdrand(_: Source, out: *mut u8) -> c_int {
    // SAFETY: as above, and this table is installed only where the CPU has the instruction.
    unsafe { fill_from_rdrand(out, PREDICTION_RESISTANCE_BYTES) }
}

unsafe extern "C" fn repeatable<const BYTES: usize>(_: Source, out: *mut u8) -> c_int {
    // SAFETY: as above.
    unsafe { repeatable::fill_raw(out, BYTES) }.into()
}
