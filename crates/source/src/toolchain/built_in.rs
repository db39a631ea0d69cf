//! The headers that padmap carries: a compiler's own, and stand-ins for a C library that is not installed.

use std::borrow::Cow;

use padmap_abi::Compiler;

use super::recorded::Row;
use super::{Toolchain, predefined};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// `stddef.h` and the others that a freestanding compiler has.
    Compiler,
    /// The vector types of each CPU's intrinsics.
    Intrinsics,
    /// The rest of ISO C's headers, with what the target fixes and no more.
    StandIns,
}

macro_rules! headers {
    ($folder:literal, $name:expr; $($file:literal)*) => {
        match $name {
            $($file => Some(include_str!(concat!("headers/", $folder, "/", $file))),)*
            _ => None,
        }
    };
}

impl BuiltIn {
    pub fn label(self) -> &'static str {
        match self {
            Self::Compiler | Self::Intrinsics => "<built-in>",
            Self::StandIns => "<stand-in>",
        }
    }

    pub fn text(self, name: &str, toolchain: &Toolchain) -> Option<Cow<'static, str>> {
        let text = match self {
            Self::Compiler => headers!("compiler", name;
                "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h"
                "stddef.h" "stdint.h" "stdnoreturn.h" "padmap/fixed-width.h" "omp.h" "unwind.h"),
            Self::Intrinsics => intrinsics(name, toolchain),
            Self::StandIns => headers!("stand-in", name;
                "assert.h" "complex.h" "ctype.h" "errno.h" "fenv.h" "inttypes.h" "limits.h" "locale.h" "math.h" "setjmp.h"
                "signal.h" "stdbit.h" "stdint.h" "stdio.h" "stdlib.h" "string.h" "tgmath.h" "threads.h" "time.h" "uchar.h"
                "wchar.h" "wctype.h"),
        }?;
        let text = match text.contains(LIBC) {
            true => {
                Cow::Owned(text.replace(LIBC, &format!("{LIBC_PREFIX}{:?}", toolchain.target.platform.libc)))
            }
            false => Cow::Borrowed(text),
        };
        Some(if toolchain.target.compiler == Compiler::Msvc {
            with_gnu_macros_replaced(&text, toolchain).into()
        } else {
            text
        })
    }
}

/// A header that says `#define __PADMAP_LIBC` defines, say, `__PADMAP_Glibc`.
const LIBC: &str = "__PADMAP_LIBC";
const LIBC_PREFIX: &str = "__PADMAP_";

fn intrinsics(name: &str, toolchain: &Toolchain) -> Option<&'static str> {
    let file = match (toolchain.target.platform.cpu(), name) {
        ("i686" | "x86_64", "mmintrin.h" | "xmmintrin.h" | "emmintrin.h" | "immintrin.h" | "mm_malloc.h") => {
            name
        }
        ("i686" | "x86_64", "cpuid.h" | "x86gprintrin.h") => "nothing.h",
        ("i686" | "x86_64", "mm3dnow.h") => "mmintrin.h",
        ("i686" | "x86_64", "x86intrin.h") => "immintrin.h",
        (
            "i686" | "x86_64",
            "pmmintrin.h" | "tmmintrin.h" | "smmintrin.h" | "nmmintrin.h" | "wmmintrin.h" | "ammintrin.h",
        ) => "emmintrin.h",
        ("i686" | "x86_64", "popcntintrin.h") => "nothing.h",
        ("i686" | "x86_64", "intrin.h") if toolchain.target.abi.microsoft => "immintrin.h",
        (cpu, "arm_neon.h" | "arm_acle.h" | "arm_fp16.h" | "arm_cmse.h")
            if cpu.starts_with("thumb") || matches!(cpu, "arm" | "aarch64") =>
        {
            if name == "arm_neon.h" {
                name
            } else {
                "nothing.h"
            }
        }
        ("powerpc64" | "powerpc64le", "altivec.h") | ("wasm32", "wasm_simd128.h") => name,
        _ => return None,
    };
    headers!("intrinsics", file;
        "mmintrin.h" "xmmintrin.h" "emmintrin.h" "immintrin.h" "mm_malloc.h" "arm_neon.h" "altivec.h" "wasm_simd128.h" "nothing.h")
}

/// The headers speak of `__SIZE_TYPE__` and the like, which MSVC does not define and user code must not see.
/// Their values are those of Clang's imitation.
fn with_gnu_macros_replaced(text: &str, toolchain: &Toolchain) -> String {
    let imitation: String = Row::nearest(&toolchain.target).macros().collect();
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let describes_a_type = |word: &str| {
        ["_TYPE__", "_MAX__", "_MIN__", "_DIG__", "_EXP__", "_BIT__", "_RADIX__", "_EPSILON__"]
            .iter()
            .any(|end| word.ends_with(end))
    };
    let pieces = text.split_inclusive(|c| !is_word(c)).flat_map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        let known = (describes_a_type(word) || word.starts_with("__SIZEOF_"))
            .then(|| predefined::value(&imitation, word));
        [known.flatten().unwrap_or(word), rest]
    });
    pieces.collect()
}
