//! `call` against the code that the compilers generate. It needs qemu, and the packages in `.ci/run`.

use padmap::call::{Slot, call};
use padmap::{Input, Options};
use padmap_lab::calls::{self, Tally};
use padmap_lab::check::all_pass;
use padmap_lab::compiler::RealCompiler;
use padmap_lab::words;
use rayon::prelude::*;

/// Each is a target, and then its flags.
const C: &[&str] = &[
    "i686-linux-gnu:gcc",
    "i686-linux-gnu:clang -msse2",
    "i686-pc-windows-gnu:gcc -msse2",
    "i686-pc-windows-gnu:clang",
    "i686-pc-windows-msvc:clang",
    "x86_64-linux-gnu:gcc",
    "x86_64-linux-gnu:clang -mavx",
    "x86_64-linux-gnu:clang-14",
    "x86_64-apple-macos",
    "x86_64-pc-windows-gnu:gcc",
    "x86_64-pc-windows-msvc:clang",
    "arm-linux-gnueabi:gcc",
    "arm-linux-gnueabihf:gcc",
    "armv7a-linux-androideabi",
    "thumbv7em-none-eabi:clang -mfloat-abi=hard",
    "aarch64-linux-gnu:gcc",
    "aarch64-linux-gnu:clang",
    "arm64-apple-macos",
    "aarch64-pc-windows-msvc:clang",
    "riscv64-linux-gnu:gcc",
    "riscv64-linux-gnu:clang",
    "riscv32-linux-gnu:gcc -mabi=ilp32f",
    "riscv32-none-elf",
];
const CPP: &[&str] = &[
    "x86_64-linux-gnu:gcc -x c++",
    "aarch64-linux-gnu:clang -x c++",
    "i686-pc-windows-msvc:clang -x c++",
    "x86_64-pc-windows-msvc:clang -x c++",
];
const DEBUG_INFO: &[&str] =
    &["x86_64-linux-gnu:gcc", "arm-linux-gnueabihf:clang", "riscv32-none-elf", "i686-pc-windows-msvc:clang"];

type Check = fn(&RealCompiler, &[String], u64, usize) -> anyhow::Result<Tally>;

/// `least` of `count` prototypes have to be placed, so that refusing cannot pass for agreeing.
fn hold(check: Check, settings: &[&str], count: usize, least: usize) {
    let agreed = settings.par_iter().map(|setting| {
        let words = words(setting);
        let tally = check(&RealCompiler::named(&words[0])?, &words[1..], 1, count)?;
        anyhow::ensure!(tally.agreed >= least, "too few are placed on {setting}: {tally:?}");
        Ok(tally.agreed)
    });
    println!("{} calls agree", all_pass(agreed.collect()).unwrap());
}

#[test]
fn random_prototypes_are_placed_as_the_compilers_place_them() {
    hold(calls::check, C, 200, 80);
}

#[test]
fn so_are_those_with_classes_and_member_functions() {
    hold(calls::check, CPP, 150, 75);
}

#[test]
fn a_convention_that_gcc_does_not_record_is_noticed() {
    let source = "__attribute__((ms_abi)) long windows(long a, long b) { return a * b; }
        struct P { double x; long y; }; long plain(struct P p, int n) { return p.y * n; }";
    for flags in ["-c -g", "-c -g -O2", "-c -gbtf"] {
        let object =
            RealCompiler::named("x86_64-linux-gnu").unwrap().run(&words(flags), source.as_bytes()).unwrap();
        let ask =
            |name| call(name, "", Some(Input::text("a.o", object.clone())), &Options::default()).unwrap();
        assert_eq!(ask("plain").placed.unwrap().call.arguments[1].places[0].slot, Slot::Register("rsi"));
        // BTF has no locations to tell by.
        assert!(flags.ends_with("btf") || ask("windows").placed.is_none(), "{flags}");
    }
}

#[test]
fn debug_info_gives_what_its_source_does() {
    hold(calls::check_debug_info, DEBUG_INFO, 80, 30);
}
