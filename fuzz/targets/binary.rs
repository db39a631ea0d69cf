//! ELF, PE, Mach-O, archives and PDB.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| padmap_fuzz::binary(bytes));
