//! C and Objective-C.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::text(&["a.c", "a.c", "a.h", "a.m"], bytes));
