//! Seeded random records, compiled into each format and read back.

use anyhow::Result;
use padmap_lab::binaries::Sample;
use padmap_lab::check;
use padmap_lab::compiler::RealCompiler;
use rayon::prelude::*;

/// Each script makes `out` of `a.c` and `b.c`. `PADMAP_SEED` tries other records.
fn read_back_with(compilers: Vec<RealCompiler>, scripts: &[&str]) -> Result<()> {
    let seed = std::env::var("PADMAP_SEED").map_or(Ok(3), |seed| seed.parse())?;
    let check = |(compiler, script): (&RealCompiler, &&str)| {
        let is_old_dwarf = ["-gdwarf-2", "-gdwarf-3", "-gdwarf-4"].iter().any(|flag| script.contains(flag));
        let is_no_dwarf = ["BTF", "btf", "codeview"].iter().any(|word| script.contains(word));
        let is_lossy = is_no_dwarf || is_old_dwarf && compiler.target.is_clang();
        Ok(Sample::new(compiler.clone(), seed, 300, is_lossy)?.check(script)?.records)
    };
    let jobs: Vec<_> =
        compilers.iter().flat_map(|compiler| scripts.iter().map(move |script| (compiler, script))).collect();
    let builds = jobs.len();
    println!(
        "{} records agree in {builds} builds",
        check::all_pass(jobs.into_par_iter().map(check).collect())?
    );
    Ok(())
}

fn read_back(targets: &[&str], scripts: &[&str]) -> Result<()> {
    read_back_with(targets.iter().map(|target| RealCompiler::named(target)).collect::<Result<_>>()?, scripts)
}

const X86_64: [&str; 2] = ["x86_64-linux-gnu:gcc", "x86_64-linux-gnu:clang"];

#[test]
fn object_files_of_every_compiler() -> Result<()> {
    // There is no assembler for PTX.
    let compilers: Vec<_> =
        RealCompiler::all().into_iter().filter(|it| it.target.platform.cpu() != "nvptx64").collect();
    read_back_with(compilers, &["$CC -gdwarf-2 -c a.c -o out", "$CC -gdwarf-5 -c a.c -o out"])
}

#[test]
fn every_version_of_dwarf_and_compression() -> Result<()> {
    read_back(
        &X86_64,
        &[
            "$CC -gdwarf-2 a.c b.c -o out",
            "$CC -gdwarf-3 a.c b.c -o out",
            "$CC -gdwarf-4 a.c b.c -o out",
            "$CC -gdwarf-5 -O2 a.c b.c -o out",
            "$CC -gdwarf-5 -gdwarf64 -c a.c -o out",
            "$CC -gdwarf-4 -c a.c && $CC -gdwarf-5 -c b.c && ld -r a.o b.o -o out",
            "$CC -g -gz=zlib -c a.c -o out",
            "$CC -g a.c b.c -o out && objcopy --compress-debug-sections=zstd out",
            "$CC -g a.c b.c -o out && objcopy --compress-debug-sections=zlib-gnu out",
        ],
    )
}

#[test]
fn split_dwarf() -> Result<()> {
    read_back(
        &X86_64,
        &[
            "$CC -gdwarf-5 -gsplit-dwarf -c a.c b.c && $CC a.o b.o -o out",
            "$CC -gdwarf-4 -gsplit-dwarf -c a.c b.c && $CC a.o b.o -o out",
            "$CC -g -gsplit-dwarf -c a.c && mv a.o out",
            "$CC -g -gsplit-dwarf -c a.c && mv a.dwo out",
            "$CC -gdwarf-4 -gsplit-dwarf -c a.c b.c && $CC a.o b.o -o out && dwp -e out && rm *.dwo",
            "$CC -gdwarf-4 -gsplit-dwarf -c a.c b.c && dwp a.dwo b.dwo -o out",
        ],
    )?;
    read_back(
        &X86_64[1..],
        &[
            "$CC -gdwarf-5 -gsplit-dwarf -c a.c b.c && $CC a.o b.o -o out && llvm-dwp-19 -e out -o out.dwp && rm *.dwo",
            "$CC -g -gsplit-dwarf=single -c a.c b.c && $CC a.o b.o -o out",
        ],
    )
}

#[test]
fn units_that_refer_to_one_another() -> Result<()> {
    read_back(
        &X86_64[..1],
        &[
            "$CC -gdwarf-4 -fdebug-types-section a.c b.c -o out",
            "$CC -gdwarf-5 -fdebug-types-section a.c b.c -o out",
            "$CC -gdwarf-4 -fdebug-types-section -c a.c -o out",
            "$CC -gdwarf-5 -fdebug-types-section -c a.c -o out",
            "$CC -gdwarf-5 -fdebug-types-section -gsplit-dwarf -c a.c b.c && $CC a.o b.o -o out",
            "$CC -g -flto -O1 a.c b.c -o out",
            "$CC -g -flto -c a.c -o out",
            "$CC -g a.c b.c -o out && dwz out",
            "$CC -g a.c b.c -o out && $CC -g a.c -o other && dwz -m shared out other",
            "$CC -g a.c b.c -o out && $CC -g a.c -o other && dwz --dwarf-5 -m shared out other",
        ],
    )?;
    read_back(
        &X86_64[1..],
        &[
            "$CC -g -flto -O1 -fuse-ld=lld-19 a.c b.c -o out",
            "$CC -g -flto=thin -O1 -fuse-ld=lld-19 a.c b.c -o out",
            "$CC -gdwarf-4 a.c b.c -o out && dwz out",
        ],
    )
}

#[test]
fn debug_files_and_archives() -> Result<()> {
    read_back(
        &X86_64,
        &[
            "$CC -g -Wl,--build-id=none a.c -o out && objcopy --only-keep-debug out out.debug && objcopy -S --add-gnu-debuglink=out.debug out",
            "$CC -g a.c -o out && mkdir .debug && objcopy --only-keep-debug out .debug/x && objcopy -S --add-gnu-debuglink=.debug/x out",
            "$CC -g a.c -o whole && objcopy --only-keep-debug whole out",
            "$CC -g -c a.c b.c && ar rcs out a.o b.o",
            "$CC -g -c a.c b.c && ar rcsT out a.o b.o",
        ],
    )
}

#[test]
fn windows() -> Result<()> {
    read_back(&["x86_64-w64-mingw32", "i686-w64-mingw32"], &["$CC -g a.c b.c -o out.exe && mv out.exe out"])?;
    let link =
        "$CC -gcodeview -g -c a.c b.c && lld-link-19 /debug /nodefaultlib /entry:main a.o b.o /out:app.exe";
    read_back(
        &["x86_64", "i686", "aarch64"]
            .map(|cpu| format!("{cpu}-pc-windows-msvc:clang"))
            .each_ref()
            .map(String::as_str),
        &[
            "$CC -gcodeview -g -c a.c -o out",
            "$CC -gcodeview -g -c a.c b.c && llvm-lib-19 a.o b.o /out:out",
            &format!("{link} && mv app.exe out"),
            &format!("{link} && mv app.pdb out"),
        ],
    )
}

#[test]
fn apple() -> Result<()> {
    let link = "$CC -gdwarf-4 -c a.c b.c && $CC -fuse-ld=lld --ld-path=ld64.lld-19 -nostdlib a.o b.o -o app && dsymutil-19 app";
    read_back(
        &["arm64-apple-macos", "x86_64-apple-macos"],
        &[
            &format!("{link} && mv app out && mv app.dSYM out.dSYM"),
            &format!("{link} && mv app.dSYM out"),
            "$CC -gdwarf-5 -c a.c b.c && llvm-ar-19 --format=darwin rcs lib.a a.o b.o && llvm-lipo-19 -create lib.a -output out",
        ],
    )
}

#[test]
fn btf() -> Result<()> {
    read_back(
        &["bpfel-unknown-none", "bpfeb-unknown-none"],
        &[
            "$CC -g -c a.c -o out && llvm-objcopy-19 --strip-debug --keep-section=.BTF out",
            "$CC -g -c a.c && llvm-objcopy-19 --dump-section .BTF=out a.o",
        ],
    )?;
    read_back(&X86_64, &["$CC -g a.c b.c -o whole && pahole -J --btf_encode_detached out whole"])
}
