//! `optimize` against brute force. The live tests hold the same orders against the compilers.

use padmap::Target;
use padmap_lab::{check, orders};
use rayon::prelude::*;

#[test]
fn the_order_is_the_best_of_all_permitted() -> anyhow::Result<()> {
    let sets = [
        "x86_64-linux-gnu:gcc",
        "x86_64-linux-gnu:clang",
        "i686-linux-gnu",
        "arm-none-eabi",
        "m68k-linux-gnu",
        "armv7-apple-ios",
        "x86_64-w64-mingw32",
        "x86_64-pc-windows-msvc",
        "i686-pc-windows-msvc:clang",
        "x86_64-linux-gnu i686-linux-gnu x86_64-w64-mingw32",
    ];
    let rounds = std::env::var("PADMAP_ROUNDS").map_or(Ok(1), |rounds| rounds.parse())?;
    let jobs: Vec<_> = (0..rounds).flat_map(|_| sets).zip(0..).collect();
    let check = |(set, seed): (&str, u64)| {
        let targets = set.split(' ').map(str::parse).collect::<Result<Vec<Target>, _>>()?;
        orders::check(&targets, seed, 100, 6, false)
    };
    let shrunk = check::all_pass(jobs.into_par_iter().map(check).collect())?;
    println!("{shrunk} of {} shrink", rounds * sets.len() * 100);
    anyhow::ensure!(shrunk > 200, "only {shrunk} structs could shrink");
    Ok(())
}
