//! JSON that `show` has saved.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::text(&["a.json"], bytes));
