//! A binary that does not settle its layouts is refused, with the cause and the cure.

use anyhow::Result;
use padmap::Options;
use padmap_lab::binaries::Build;

const SOURCE: &str = "struct s { char c; int i; } v; int main(void) { return 0; }";
const OTHER: &str = "struct s { int i; char c[9]; } v; int main(void) { return 1; }";

fn build(compiler: &str, script: &str) -> Result<Build> {
    Build::new(&[("a.c", SOURCE), ("b.c", OTHER)], compiler, script)
}

/// All that is said against the file `out`.
fn complaints(build: &Build, options: &Options) -> String {
    match padmap::show(vec![build.input("out")], options) {
        Ok(report) => {
            report.diagnostics.iter().map(|it| format!("{:?}: {}\n", it.severity, it.message)).collect()
        }
        Err(error) => format!("Error: {error}"),
    }
}

#[test]
fn each_cause_is_named() -> Result<()> {
    let msvc = "clang-19 --target=x86_64-pc-windows-msvc";
    let link = |name: &str| {
        format!(
            "$CC -g -gcodeview -c {name}.c && lld-link-19 /debug /nodefaultlib /entry:main {name}.o /out:out /pdb:out.pdb"
        )
    };
    let apple = "clang-19 --target=arm64-apple-macos";
    let ld64 = |name: &str| {
        format!("$CC -g -c {name}.c && $CC -fuse-ld=lld --ld-path=ld64.lld-19 -nostdlib {name}.o -o out")
    };
    let stripped = "$CC -g a.c -o out && objcopy --only-keep-debug out x.debug && objcopy -S --add-gnu-debuglink=x.debug out";
    let split = "$CC -g -gsplit-dwarf -c a.c && $CC a.o -o out";
    let cases = [
        ("gcc", "$CC a.c -o out", "no debug info; build it with -g"),
        ("gcc", "$CC -g1 a.c -o out", "no types; build it with -g, not -g1"),
        ("gcc", "$CC -c a.c && ar rcs out a.o", "no debug info; build it with -g"),
        ("gcc", "$CC -g a.c -o whole && head -c 5000 whole > out", "cut short"),
        ("gcc", "$CC -g a.c -o whole && head -c 9 whole > out", "cut short"),
        ("gcc", "$CC -g -c a.c && ar rcs whole a.o && head -c 1500 whole > out", "cut short"),
        ("gcc", "$CC -g -c a.c && gzip < a.o > out", "unpack it with gunzip"),
        ("gcc", &format!("{stripped} && rm x.debug"), "debug file 'x.debug' is not found; install"),
        ("gcc", &format!("{stripped} && $CC -g b.c -o x.debug"), "x.debug comes from another build"),
        ("gcc", &format!("{split} && rm a.dwo"), "split DWARF file 'a.dwo' is not found"),
        (
            "gcc",
            &format!("{split} && $CC -g -gsplit-dwarf -c b.c && mv b.dwo a.dwo"),
            "a.dwo comes from another build",
        ),
        (
            "gcc",
            "$CC -g a.c -o out && cp out two && dwz -m shared out two && rm shared",
            "shared debug file 'shared' is not found",
        ),
        ("gcc", "$CC -g -c a.c && arm-none-eabi-gcc -g -c b.c && ar rcS out a.o b.o", "holds code for both"),
        (
            "gcc",
            "echo 'int f(int n) { struct v { char a[n]; } x; return sizeof x; }' | $CC -g -xc -c - -o out",
            "found at run time",
        ),
        ("clang-19", "$CC -g -flto -c a.c -o out", "LLVM bitcode"),
        (
            "avr-gcc",
            "$CC -gstabs -mmcu=atmega328p a.c -o out",
            "STABS, which padmap does not read; build it with -gdwarf-2",
        ),
        (msvc, &format!("{} && rm out.pdb", link("a")), "out.pdb' is not found; put it beside"),
        (
            msvc,
            &format!("{} && mv out old && {} && mv old out", link("a"), link("b")),
            "out.pdb comes from another build",
        ),
        (msvc, &format!("{} && head -c 9000 out.pdb > out", link("a")), "cut short"),
        (apple, &ld64("a"), "run dsymutil on it"),
        (apple, &format!("{} && dsymutil-19 out && {}", ld64("a"), ld64("b")), "comes from another build"),
    ];
    for (compiler, script, expected) in cases {
        let said = complaints(&build(compiler, script)?, &Options::default());
        assert!(said.contains("Error") && said.contains(expected), "`{script}` gives: {said}");
    }
    Ok(())
}

#[test]
fn a_debug_file_is_found_by_its_build_id_in_a_given_folder() -> Result<()> {
    let script = "
        $CC -g -Wl,--build-id=0xabcdef0123456789 a.c -o out && mkdir -p store/.build-id/ab
        objcopy --only-keep-debug out store/.build-id/ab/cdef0123456789.debug && strip out";
    let (build, mut options) = (build("gcc", script)?, Options::default());
    assert!(complaints(&build, &options).contains("no debug info"));
    options.debug_info.folders.push(build.path("store"));
    assert_eq!(
        crate::line(&padmap::show(vec![build.input("out")], &options)?.layouts, "s"),
        "8: c@0+1 i@4+4"
    );
    Ok(())
}

#[test]
fn a_target_chooses_a_part_of_a_fat_file_and_must_fit_any_other() -> Result<()> {
    let script = "$CC --target=x86_64-apple-macos -g -c a.c && $CC --target=arm64-apple-macos -g -c b.c && llvm-lipo-19 -create a.o b.o -output out";
    let build = build("clang-19", script)?;
    let on = |target: &str| anyhow::Ok(Options { target: Some(target.parse()?), ..Options::default() });
    for (target, expected) in
        [("x86_64-apple-darwin", "8: c@0+1 i@4+4"), ("aarch64-apple-darwin", "16: i@0+4 c@4+9")]
    {
        assert_eq!(
            crate::line(&padmap::show(vec![build.input("out")], &on(target)?)?.layouts, "s"),
            expected
        );
    }
    assert!(complaints(&build, &Options::default()).contains("Warning"));
    assert!(complaints(&build, &on("avr-none")?).contains("not avr-none:gcc"));
    let both = padmap::show(vec![build.input("a.o"), build.input("b.o")], &Options::default());
    assert!(both.is_err_and(|error| error.to_string().contains("one at a time")));
    Ok(())
}

#[test]
fn the_target_comes_from_the_file() -> Result<()> {
    for (compiler, expected) in [
        ("gcc", "x86_64-unknown-linux-gnu:gcc"),
        ("mips-linux-gnu-gcc", "mips-unknown-linux-gnu:gcc"),
        ("arm-linux-gnueabihf-gcc", "arm-unknown-linux-gnueabihf:gcc"),
        ("arm-none-eabi-gcc -mcpu=cortex-m0", "thumbv6m-none-eabi:gcc"),
        ("avr-gcc -gdwarf-2", "avr-none:gcc"),
        ("i686-w64-mingw32-gcc", "i686-pc-windows-gnu:gcc"),
        ("clang-19 --target=aarch64-pc-windows-msvc -gcodeview", "aarch64-pc-windows-msvc"),
        ("clang-19 --target=arm64-apple-ios17", "arm64-apple-ios:clang"),
        ("clang-19 --target=loongarch64-linux-gnu", "loongarch64-unknown-linux-gnu:clang"),
        ("clang-19 --target=sparcv9-linux-gnu -fintegrated-as", "sparc64-unknown-linux-gnu:clang"),
    ] {
        let layouts = build(compiler, "$CC -g -c a.c -o out")?.layouts("out")?;
        let place = layouts
            .record("s")
            .and_then(|record| record.location.as_ref())
            .map(|at| (at.file.ends_with("a.c"), at.line));
        assert_eq!((&*layouts.target, place), (expected, Some((true, 1))));
    }
    Ok(())
}
