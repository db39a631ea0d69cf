//! A header, whose bodies are skipped unexpanded.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::header(bytes));
