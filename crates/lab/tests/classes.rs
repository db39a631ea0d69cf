//! C++ against the installed compilers and libraries. A missing one fails; nothing is skipped.

use anyhow::{Context, Result, ensure};
use padmap::{Input, Options};
use padmap_lab::check::all_pass;
use padmap_lab::compiler::RealCompiler;
use padmap_lab::{classes, header_sets, library, random, words};
use rayon::prelude::*;

/// The targets whose GCC has C++ here.
const WITH_GPP: &str = "x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf mips-linux-gnu arm-none-eabi x86_64-w64-mingw32";

#[test]
fn random_hierarchies() -> Result<()> {
    let seed = std::env::var("PADMAP_SEED").map_or(Ok(7), |seed| seed.parse())?;
    let mut compilers = WITH_GPP.split(' ').map(RealCompiler::named).collect::<Result<Vec<_>>>()?;
    compilers.extend(RealCompiler::all().into_iter().filter(|compiler| compiler.target.is_clang()));
    let check = |(index, compiler): (usize, &RealCompiler)| {
        let flags = words(if index % 3 == 0 { "-std=c++20" } else { "" });
        classes::against(compiler, &flags, &random::hierarchies(compiler.target, seed + index as u64, 1000))
    };
    println!("{} random classes agree", all_pass(compilers.par_iter().enumerate().map(check).collect())?);
    Ok(())
}

/// Returns how many agree, which is at least `least`.
fn all_resolved(target: &str, flags: &str, source: &str, least: usize) -> Result<usize> {
    let shares = classes::shares(&RealCompiler::named(target)?, &words(flags), source)?;
    ensure!(shares.missing.is_empty() && shares.agreed >= least, "on {target} {flags}: {shares:?}");
    Ok(shares.agreed)
}

#[test]
fn everyday_language() -> Result<()> {
    let others = ["x86_64-linux-gnu:clang", "arm64-apple-macos", "x86_64-pc-windows-msvc:clang"];
    let targets: Vec<_> = WITH_GPP.split(' ').chain(others).collect();
    all_pass(
        targets
            .par_iter()
            .map(|target| all_resolved(target, "-std=c++17", include_str!("../classes/language.cpp"), 40))
            .collect(),
    )
    .map(drop)
}

/// Each file's first line names its targets. Clang stands in for Microsoft's compiler.
#[test]
fn traps() -> Result<()> {
    for source in [
        include_str!("../classes/base-tail-padding.cpp"),
        include_str!("../classes/no-unique-address.cpp"),
        include_str!("../classes/virtual-bases-member-pointers.cpp"),
    ] {
        for target in source.lines().next().unwrap_or_default().split(' ').skip(2) {
            let compiler = RealCompiler::named(&target.replace(":msvc", ":clang"))?;
            ensure!(
                classes::against(&compiler, &words("-std=c++20 -ffreestanding -nostdinc++"), source)? >= 4
            );
        }
    }
    Ok(())
}

#[test]
fn a_compiler_settles_the_rest() -> Result<()> {
    let source = "#include <regex>
        constexpr int triangle(int n) { int sum = 0; while (n) sum += n--; return sum; }
        struct Base { virtual ~Base(); };
        struct Unused : virtual Base { char c[triangle(4)]; std::regex r; alignas(32) int i; };
        static_assert(sizeof(Unused) == 96 && alignof(Unused) == 32);";
    for target in ["x86_64-linux-gnu:gcc", "x86_64-linux-gnu:clang"] {
        let options = Options { compiler: Some(RealCompiler::named(target)?.command), ..Options::default() };
        let report = padmap::show(vec![Input::text("a.cpp", source)], &options)?;
        let class = report.layouts.record("Unused").context("it is not listed")?;
        ensure!((class.size, class.align) == (96, Some(32)) && !report.has_errors(), "{report:?}");
        ensure!(report.layouts.built_by.is_some());
    }
    Ok(())
}

#[test]
fn the_models_are_the_libraries() -> Result<()> {
    let with_gnu = WITH_GPP
        .split(' ')
        .filter(|target| *target != "arm-none-eabi")
        .chain(["x86_64-linux-gnu:clang"])
        .map(|target| (target.to_owned(), ""));
    let with_llvm = ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf"]
        .map(|triple| (format!("{triple}:clang"), "-stdlib=libc++"));
    let jobs: Vec<_> = with_gnu
        .chain(with_llvm)
        .chain([("x86_64-linux-gnu".to_owned(), "-D_GLIBCXX_USE_CXX11_ABI=0")])
        .collect();
    let check = |(target, flags): &(String, &str)| {
        let (source, count) = library::source(target.contains("linux"));
        all_resolved(target, &format!("-std=c++20 {flags}"), &source, count)
    };
    println!("{} uses of the library agree", all_pass(jobs.par_iter().map(check).collect())?);
    Ok(())
}

#[test]
fn real_libraries() -> Result<()> {
    for (set, _folder) in header_sets::cpp_libraries()? {
        for target in ["x86_64-linux-gnu:gcc", "x86_64-linux-gnu:clang"] {
            println!(
                "{} on {target}: {} classes agree",
                set.name,
                all_resolved(target, &set.flags.join(" "), &set.source, 15)?
            );
        }
    }
    Ok(())
}
