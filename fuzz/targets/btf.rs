//! Raw BTF, from after its magic number.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::binary(&[b"\x9f\xeb\x01\0", bytes].concat()));
