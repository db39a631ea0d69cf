//! Binaries with bytes changed at random: any answer will do, but no panic and no hang.

use anyhow::Result;
use padmap::Input;
use padmap_lab::binaries::Build;
use padmap_lab::exercise;
use rayon::prelude::*;

const C: &str = "
    typedef struct node { struct node *next; union { int i; char c[2][3]; }; unsigned bits : 3; enum e { E } e; void (*f)(int, ...); } node_t;
    struct holder { char c; node_t nodes[2]; struct { short s; } inner; } holder = {1};
    int main(void) { static int calls; return calls++; }";
const CPP: &str = "
    namespace n { struct A { virtual void f() {} int a; }; struct B : virtual A { char b; }; struct C : B { int C::*m; } c; }
    int main() { return 0; }";

/// `PADMAP_ROUNDS` tries more.
#[test]
fn no_change_of_bytes_brings_a_panic() -> Result<()> {
    let rounds: u64 = std::env::var("PADMAP_ROUNDS").map_or(Ok(1500), |rounds| rounds.parse())?;
    let script = "
        gcc -g -c a.c -o 0; g++ -gdwarf-4 -fdebug-types-section -c b.cpp -o 1; mips-linux-gnu-gcc -gdwarf-2 -c a.c -o 2
        clang-19 -g -nostdlib -Wl,-e,main,-N -static a.c -o 3; clang-19 --target=arm64-apple-macos -g -c b.cpp -o 4
        clang-19 --target=i686-pc-windows-msvc -g -gcodeview -fno-rtti -c b.cpp -o 5
        clang-19 --target=bpfel -g -c a.c; llvm-objcopy-19 --dump-section .BTF=6 a.o
        clang-19 --target=x86_64-pc-windows-msvc -g -gcodeview -c a.c; lld-link-19 /debug /nodefaultlib /entry:main a.o /out:7 /pdb:8
        ar rcs 9 0 1";
    let build = Build::new(&[("a.c", C), ("b.cpp", CPP)], "", script)?;
    for name in (0..10).map(|number| number.to_string()) {
        let whole = std::fs::read(build.path(&name))?;
        // Much of a PDB or a program is padding.
        let used: Vec<_> = (0..whole.len())
            .filter(|&at| whole[at.saturating_sub(4)..=at].iter().any(|&byte| byte != 0))
            .collect();
        (0..rounds).into_par_iter().try_for_each(|seed| {
            let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), whole.clone());
            for _ in 0..rng.u32(1..6) {
                let at = used[rng.usize(..used.len())];
                let (byte, count) = (
                    [0, 0xff, rng.u8(..), bytes[at].wrapping_add(1)][rng.usize(..4)],
                    [1, 1, 4, 8][rng.usize(..4)],
                );
                bytes[at..(at + count).min(whole.len())].fill(byte);
            }
            let attempt =
                std::panic::catch_unwind(|| exercise::binary(Input::text(build.path("mangled"), bytes)));
            attempt.unwrap_or_else(|_| anyhow::bail!("file {name} panics with seed {seed}"))
        })?;
    }
    Ok(())
}
