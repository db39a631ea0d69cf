//! C++ and CUDA.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::text(&["a.cpp", "a.cpp", "a.cu", "a.mm"], bytes));
