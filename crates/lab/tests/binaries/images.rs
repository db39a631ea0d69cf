//! Variables and addresses, against `llvm-nm` and against the bytes that are really in the file.

use anyhow::{Context, Result, ensure};
use padmap::{Address, Global, Options};
use padmap_lab::binaries::Build;

const SOURCE: &str = r#"
    struct item { char tag; char mark[7]; short count; };
    short m = 1; char c = 2; short n = 3;
    struct item items[3] = { {1}, {2}, {3, "<HERE>"} };
    char zeros[9000];
    int main(void) { static short calls = 5; return zeros[m] + calls++; }
"#;

const LLD_LINK: &str =
    "$CC -g -gcodeview -c a.c && lld-link-19 /debug /nodefaultlib /entry:main a.o /out:out";
const LD64: &str = "$CC -g -c a.c && $CC -fuse-ld=lld --ld-path=ld64.lld-19 -nostdlib a.o -o out";

fn globals(build: &Build, file: &str) -> Result<Vec<Global>> {
    let globals = padmap::globals(build.input(file), &Options::default())?;
    ensure!(!globals.diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "{:?}", globals.diagnostics);
    for section in &globals.sections {
        ensure!(section.globals.is_sorted_by_key(|global| global.address));
    }
    Ok(globals.sections.into_iter().flat_map(|section| section.globals).collect())
}

fn find<'g>(globals: &'g [Global], name: &str) -> Result<&'g Global> {
    globals.iter().find(|global| global.name == name).with_context(|| format!("{name} is not listed"))
}

fn has_types_and_sizes(globals: &[Global]) -> Result<()> {
    for (name, size) in [("m", 2), ("c", 1), ("items", 30), ("zeros", 9000), ("calls", 2)] {
        let global = find(globals, name)?;
        ensure!(
            (global.size, global.size_is_bound, global.value.is_some()) == (size, false, true),
            "{global:?}"
        );
    }
    Ok(())
}

#[test]
fn linked_programs() -> Result<()> {
    let builds = [
        ("gcc", "$CC -g a.c -o out".to_owned()),
        ("gcc", "$CC -g -no-pie -gsplit-dwarf a.c -o out".to_owned()),
        ("clang-19", "$CC -g -gsplit-dwarf -c a.c && $CC a.o -o out".to_owned()),
        ("gcc", "$CC -g -flto -rdynamic a.c -o out".to_owned()),
        ("mips-linux-gnu-gcc", "$CC -g a.c -o out".to_owned()),
        (
            "arm-none-eabi-gcc",
            "$CC -g -nostdlib -Wl,-e,main,-Ttext=0,-Tdata=0x20000000 a.c -o out".to_owned(),
        ),
        ("x86_64-w64-mingw32-gcc", "$CC -g a.c -o out.exe && mv out.exe out".to_owned()),
        ("i686-w64-mingw32-gcc", "$CC -g a.c -o out.exe && mv out.exe out".to_owned()),
        ("clang-19 --target=x86_64-pc-windows-msvc", LLD_LINK.to_owned()),
        (
            "clang-19 --target=i686-pc-windows-msvc",
            format!("{LLD_LINK} /subsystem:efi_application /align:32 /filealign:32 /driver"),
        ),
        ("clang-19 --target=arm64-apple-macos", format!("{LD64} && dsymutil-19 out")),
        (
            "clang-19 --target=x86_64-apple-macos",
            format!("{LD64} && dsymutil-19 out && llvm-lipo-19 -create out -output out"),
        ),
    ];
    for (compiler, script) in builds {
        let check = || {
            let build = Build::new(&[("a.c", SOURCE)], compiler, &script)?;
            let globals = globals(&build, "out")?;
            has_types_and_sizes(&globals)?;
            let (items, zeros) = (find(&globals, "items")?.address, find(&globals, "zeros")?.address);
            if !script.contains("lld-link") {
                let by_nm = build.run("", "llvm-nm-19 out | awk '$3 ~ /^_?items$/ { print $1 }'")?;
                assert_eq!(items, u64::from_str_radix(by_nm.trim(), 16)?);
            }

            let place = |address, base| {
                anyhow::Ok(padmap::place(build.input("out"), address, base, &Options::default())?.0)
            };
            let offset = memchr::memmem::find(&std::fs::read(build.path("out"))?, b"<HERE>")
                .context("no mark")? as u64;
            let mark = place(Address::Virtual(items + 21), None)?;
            assert_eq!(mark.offset, Some(offset));
            assert_eq!(mark.variable.as_ref().map(|at| &*at.parts[0].path), Some("items[2].mark[0]"));
            assert_eq!(place(Address::Offset(offset), None)?.va, items + 21);
            let moved = place(Address::Relative(mark.rva), Some(0x5000_0000))?;
            assert_eq!(
                (moved.va, moved.offset, moved.variable),
                (0x5000_0000 + mark.rva, mark.offset, mark.variable)
            );
            assert_eq!(place(Address::Virtual(zeros + 8999), None)?.offset, None);
            ensure!(place(Address::Virtual(zeros + 0x100_0000), None).is_err());
            anyhow::Ok(())
        };
        check().with_context(|| format!("{compiler} with `{script}`"))?;
    }
    Ok(())
}

#[test]
fn object_files_and_archives() -> Result<()> {
    let targets =
        ["arm64-apple-macos", "x86_64-pc-windows-msvc", "riscv32-unknown-none-elf", "bpfel", "msp430"];
    let clang = targets.map(|target| format!("clang-19 --target={target}"));
    let gcc = ["gcc -fdata-sections", "avr-gcc -gdwarf-2", "sh4-linux-gnu-gcc", "i686-w64-mingw32-gcc"];
    for compiler in clang.iter().map(String::as_str).chain(gcc) {
        let build = Build::new(
            &[("a.c", SOURCE)],
            compiler,
            "$CC -g -fno-common -c a.c && llvm-ar-19 rcs lib.a a.o",
        )?;
        for file in ["a.o", "lib.a"] {
            has_types_and_sizes(&globals(&build, file)?).with_context(|| format!("{compiler}: {file}"))?;
        }
    }
    Ok(())
}

#[test]
fn without_debug_info_only_elf_has_sizes() -> Result<()> {
    for (compiler, script, is_bound) in [
        ("gcc", "$CC a.c -o out", false),
        ("gcc", "$CC -shared -fPIC -s a.c -o out", false),
        ("x86_64-w64-mingw32-gcc", "$CC a.c -o out.exe && objcopy --strip-debug out.exe out", true),
        ("x86_64-w64-mingw32-gcc", "$CC -shared -s a.c -o out.dll && mv out.dll out", true),
        ("clang-19 --target=arm64-apple-macos", LD64, true),
    ] {
        let globals = globals(&Build::new(&[("a.c", SOURCE)], compiler, script)?, "out")?;
        let c = find(&globals, "c")?;
        assert_eq!(
            (c.size, c.size_is_bound, &c.value),
            (if is_bound { 2 } else { 1 }, is_bound, &None),
            "{script}"
        );
    }
    Ok(())
}

/// A row of the textbook.
#[test]
fn gcc_keeps_the_order_and_aligns_each() -> Result<()> {
    let source = "int m; char c; int n; _Thread_local long own = 1; _Alignas(64) char hot; int main(void) {}";
    let globals = globals(&Build::new(&[("a.c", source)], "gcc", "$CC -g a.c -o out")?, "out")?;
    let m = find(&globals, "m")?.address;
    assert_eq!([find(&globals, "c")?.address - m, find(&globals, "n")?.address - m], [4, 8]);
    assert_eq!([find(&globals, "m")?.align, find(&globals, "hot")?.align], [None, Some(64)]);
    assert_eq!(find(&globals, "own")?.value.as_ref().map(|value| &*value.type_name), Some("long int"));
    Ok(())
}

/// The linker gives what it drops the address zero, where this program has another variable.
#[test]
fn a_dropped_variable_is_not_listed() -> Result<()> {
    let source =
        "long long dropped = 1; const char kept[8] = {1}; int main(void) { return *(volatile char *)kept; }";
    let script = "$CC -g -fdata-sections -nostdlib -Wl,-e,main,--gc-sections,--section-start=.rodata=0,-Ttext=0x100 a.c -o out";
    let globals = globals(&Build::new(&[("a.c", source)], "arm-none-eabi-gcc", script)?, "out")?;
    assert_eq!(
        globals.iter().map(|global| (&*global.name, global.address)).collect::<Vec<_>>(),
        [("kept", 0)]
    );
    Ok(())
}
