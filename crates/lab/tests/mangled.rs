//! Mangled source gets errors or layouts, never a panic. `PADMAP_ROUNDS` asks for more rounds.

use padmap::{Input, Target};
use padmap_lab::{exercise, in_workspace, random};
use rayon::prelude::*;

const PIECES: &str = "{ } ( ) [ ] ; , : :: * & < > ## # \\ \" ' /* ... = 0 -1 1ull<<63 struct union enum typedef sizeof typeof _Atomic \
    _Alignas( __attribute__(( aligned( vector_size( __VA_OPT__( _Pragma( defined static extern template using namespace class @ @end \
    @interface R\"( \n#if \n#else\n \n#endif\n \n#define \n#include \n#pragma\tpack( \n#line \u{FF1B} \u{A0} \0 \r";
const PROGRAM: &str = "#import <Foundation/Foundation.h>\nusing namespace std; extern \"C\" { enum class E : char { A }; }\n\
    template <class T> struct B { T t; }; struct O { struct I { E e; }; I i; std::size_t n; private: B<int> b; };\n\
    @interface P : Q <R> { int i; } @end\n@implementation P\n- (void)m:(int)x { struct L { id o; }; } @end\n\
    int main() { for (int i = 0;;) { struct M { char c[sizeof(O::I)]; } m = {{ 1 }}; } }";

fn mangled(source: &str, rng: &mut fastrand::Rng) -> Vec<u8> {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut bytes = source.as_bytes().to_vec();
    for _ in 0..rng.usize(1..8) {
        let start = rng.usize(0..=bytes.len());
        let end = bytes.len().min(start + rng.usize(0..30));
        let from = rng.usize(0..source.len());
        match rng.u8(0..8) {
            0 => bytes.truncate(start),
            1 | 2 => drop(bytes.drain(start..end)),
            3 => drop(bytes.splice(start..end, source.bytes().skip(from).take(60))),
            _ => drop(bytes.splice(start..start, pieces[rng.usize(..pieces.len())].bytes())),
        }
    }
    bytes
}

#[test]
fn mangled_source_never_panics() {
    let targets: Vec<_> = Target::all().collect();
    let mut sources = vec![
        PROGRAM.to_owned(),
        include_str!("../classes/language.cpp").to_owned(),
        random::records(targets[1], &[], 1, 12),
    ];
    for case in [
        "preprocessor.c",
        "declarations.c",
        "c23.c",
        "pragma-pack.c",
        "microsoft-keywords.c",
        "include/hidden-braces.h",
    ] {
        sources.push(
            std::fs::read_to_string(in_workspace("crates/lab/cases").join(case))
                .unwrap()
                .replace("#include", "//"),
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let round = |seed: u64| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = mangled(&sources[rng.usize(..sources.len())], &mut rng);
        // Only a header's bodies are skipped.
        let header = folder.path().join(format!("{seed}.h"));
        if rng.bool() {
            std::fs::write(&header, std::mem::replace(&mut bytes, format!("#include \"{seed}.h\"").into()))
                .unwrap();
        }
        let input =
            Input::text(folder.path().join(["a.c", "a.c", "a.h", "a.cpp", "a.mm"][rng.usize(..5)]), bytes);
        let pair = [(); 2].map(|()| targets[rng.usize(..targets.len())]);
        let records = std::panic::catch_unwind(|| exercise::records(input, &pair).unwrap());
        let _ = std::fs::remove_file(header);
        records.unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let rounds = std::env::var("PADMAP_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let records: usize = (0..rounds).into_par_iter().map(round).sum();
    assert!(records as u64 > rounds / 2, "the mangling left only {records} records");
}
