//! Changes one value in a line of JSON. Changed bytes seldom leave the JSON whole, and so test only its parser.

use rand::prelude::*;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = StdRng::seed_from_u64(seed.into());
    let changed = rng.random_bool(0.8).then(|| change_a_line(&data[..size], &mut rng)).flatten();
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

fn change_a_line(input: &[u8], rng: &mut StdRng) -> Option<String> {
    let mut lines: Vec<String> = str::from_utf8(input).ok()?.lines().map(Into::into).collect();
    // A run's first line holds all its cases.
    let line = if rng.random_bool(0.2) { lines.first_mut() } else { lines.choose_mut(rng) }?;
    let mut value = serde_json::from_str(line).ok()?;
    change(&mut value, rng);
    *line = value.to_string();
    Some(lines.join("\n"))
}

fn change(value: &mut Value, rng: &mut StdRng) {
    let numbers = [0, 1, 2, 65_536, u32::MAX.into(), (1 << 53) - 1, i64::MAX as u64, u64::MAX];
    let number = json!(numbers.choose(rng));
    let texts = ["", "é<&\"\\\u{1b}_%", "a/b", "X25519", "ML-DSA-65", "rtt=0ms,rate=1kbit"];
    let others = [json!(null), json!(-1.5), json!(1e300), json!(1e-300), number.clone()];
    match (&mut *value, rng.random_range(0..12)) {
        (Value::Array(items), 0) => items.truncate(rng.random_range(0..=items.len())),
        (Value::Array(items), 1) => items.extend(items.choose(rng).cloned()),
        (Value::Array(items), 2..6) if items.iter().all(Value::is_number) => items.fill(number),
        (Value::Array(items), _) => {
            items.choose_mut(rng).into_iter().for_each(|it| change(it, rng))
        }
        (Value::Object(fields), 1..) => {
            fields.values_mut().choose(rng).into_iter().for_each(|it| change(it, rng));
        }
        (Value::Number(_), 3..) => *value = number,
        (Value::String(text), 1..) => *text = texts[rng.random_range(0..texts.len())].into(),
        (Value::Bool(flag), _) => *flag ^= true,
        _ => *value = others[rng.random_range(0..others.len())].clone(),
    }
}
