/* A library with liboqs's interface and one toy KEM, which is no cryptography.
 *
 * The compiler's flags give VERSION, NAME, SOURCE and the lengths PUBLIC, SECRET and CIPHERTEXT.
 * Builds with different values of TWEAK have equal sizes and disagree. CRASH crashes it on loading.
 * SLOW adds to each operation a sleep of a thousand times its work, and WORK a loop of so many steps.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TEXT_OF(word) #word
#define TEXT(macro) TEXT_OF(macro)
#define SHARED 32

static const struct {
    const char *name, *source;
    uint8_t level;
    bool ind_cca;
    size_t public_key, secret_key, ciphertext, shared_secret;
} kem = {TEXT(NAME), TEXT(SOURCE), 3, false, PUBLIC, SECRET, CIPHERTEXT, SHARED};

#ifdef CRASH
__attribute__((constructor)) static void crash(void) { raise(SIGILL); }
#endif

static void (*custom_draw)(uint8_t *, size_t);
void OQS_randombytes_custom_algorithm(void (*draw)(uint8_t *, size_t)) { custom_draw = draw; }

static int draw(uint8_t *out, size_t length) {
    if (custom_draw) return custom_draw(out, length), 0;
    FILE *source = fopen("/dev/urandom", "rb");
    return !source || fread(out, 1, length, source) != length || fclose(source);
}

static void dawdle(void) {
#ifdef SLOW
    usleep(10000);
#endif
#ifdef WORK
    for (volatile int step = 0; step < WORK; step++) {}
#endif
}

void OQS_init(void) {}
const char *OQS_version(void) { return TEXT(VERSION); }

int OQS_KEM_alg_count(void) { return 1; }
const char *OQS_KEM_alg_identifier(size_t index) { return kem.name; }
const void *OQS_KEM_new(const char *name) { return &kem; }

int OQS_KEM_keypair(const void *self, uint8_t *public_key, uint8_t *secret_key) {
    dawdle();
    int failed = draw(public_key, PUBLIC);
    memcpy(secret_key, public_key, SHARED);
    return failed;
}

int OQS_KEM_decaps(const void *self, uint8_t *shared, const uint8_t *ciphertext, const uint8_t *key) {
    dawdle();
    memcpy(shared, key, SHARED);
    for (size_t i = 0; i < CIPHERTEXT; i++) shared[i % SHARED] ^= ciphertext[i];
    shared[0] ^= TWEAK;
    return 0;
}

/* This call goes through the dynamic linker, so another library's decaps would show as a wrong answer. */
int OQS_KEM_encaps(const void *self, uint8_t *ciphertext, uint8_t *shared, const uint8_t *key) {
    return draw(ciphertext, CIPHERTEXT) || OQS_KEM_decaps(self, shared, ciphertext, key);
}

int OQS_SIG_alg_count(void) { return 0; }
void OQS_SIG_alg_identifier(void) {}
void OQS_SIG_new(void) {}
void OQS_SIG_keypair(void) {}
void OQS_SIG_sign(void) {}
void OQS_SIG_verify(void) {}
