//! The known platforms. A new CPU or system is a row here, and a compiler command in the lab that checks it.

use padmap_model::FloatFormat::{self, DoubleDouble, M68k, Quad, X87};

use super::Compiler::{Clang, Gcc, Msvc};
use super::{Abi, Compiler, Endian, Extras, Version};
use crate::Scalar;
use crate::call::{self, Convention};

/// Whose C library a platform uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Libc {
    Glibc,
    Musl,
    Bionic,
    Darwin,
    FreeBsd,
    MinGw,
    Ucrt,
    Newlib,
    AvrLibc,
    /// The platform does not settle one.
    Unsettled,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    pub triple: &'static str,
    pub libc: Libc,
    /// The name under which GNU and Debian install its headers; empty if they have none.
    pub gnu_name: &'static str,
    /// The line size, in bytes, of the first-level data cache of its usual CPUs; zero if they have none.
    pub cache_line: u32,
    /// Its own compiler comes first.
    pub compilers: &'static [(Compiler, Abi)],
    /// Whether a real compiler has confirmed its rows.
    pub checked: bool,
    pub(super) convention: Option<Convention>,
    gcc_version: Version,
}

impl Platform {
    pub fn checked_version(&self, compiler: Compiler) -> Version {
        match compiler {
            Gcc => self.gcc_version,
            Clang => Version::new(19, 1, 7),
            Msvc => Version::new(19, 28, 29910),
        }
    }

    const fn calling(self, convention: Convention) -> Self {
        Self { convention: Some(convention), ..self }
    }

    pub fn is_windows(&self) -> bool {
        matches!(self.libc, Libc::MinGw | Libc::Ucrt)
    }
}

pub fn platforms() -> &'static [Platform] {
    PLATFORMS
}

const fn row(
    triple: &'static str,
    libc: Libc,
    gnu_name: &'static str,
    cache_line: u32,
    compilers: &'static [(Compiler, Abi)],
) -> Platform {
    Platform {
        triple,
        libc,
        gnu_name,
        cache_line,
        compilers,
        checked: true,
        convention: None,
        gcc_version: Version::new(12, 2, 0),
    }
}

#[rustfmt::skip]
const PLATFORMS: &[Platform] = {
    use {Convention::*, Libc::*, call::Aapcs64::*};
    const CDECL: Convention = X86(call::X86::Cdecl);
    const SOFT_FLOAT: Convention = Aapcs32 { has_vfp: false };
    const HARD_FLOAT: Convention = Aapcs32 { has_vfp: true };
    &[
        row("x86_64-unknown-linux-gnu", Glibc, "x86_64-linux-gnu", 64, X86_64).calling(SystemV64),
        row("i686-unknown-linux-gnu", Glibc, "i686-linux-gnu", 64, I686).calling(CDECL),
        row("aarch64-unknown-linux-gnu", Glibc, "aarch64-linux-gnu", 64, AARCH64).calling(Aapcs64(Standard)),
        row("arm-unknown-linux-gnueabihf", Glibc, "arm-linux-gnueabihf", 64, ARM_LINUX).calling(HARD_FLOAT),
        row("arm-unknown-linux-gnueabi", Glibc, "arm-linux-gnueabi", 32, &[(Gcc, ARM_GCC), (Clang, ARM_BARE_CLANG)]).calling(SOFT_FLOAT),
        row("mips-unknown-linux-gnu", Glibc, "mips-linux-gnu", 32, &[(Gcc, MIPS_GCC), (Clang, MIPS_CLANG)]),
        row("mipsel-unknown-linux-gnu", Glibc, "mipsel-linux-gnu", 32, &[(Gcc, little(MIPS_GCC)), (Clang, little(MIPS_CLANG))]),
        row("m68k-unknown-linux-gnu", Glibc, "m68k-linux-gnu", 16, &[(Gcc, M68K_GCC), (Clang, M68K_CLANG)]),
        row("sh4-unknown-linux-gnu", Glibc, "sh4-linux-gnu", 32, &[(Gcc, SH4_GCC)]),
        row("alpha-unknown-linux-gnu", Glibc, "alpha-linux-gnu", 64, &[(Gcc, ALPHA_GCC)]),
        row("powerpc64le-unknown-linux-gnu", Glibc, "powerpc64le-linux-gnu", 128, &[(Gcc, POWER_GCC), (Clang, POWER_CLANG)]),
        row("powerpc64-unknown-linux-gnu", Glibc, "powerpc64-linux-gnu", 128, &[(Gcc, POWER_BIG_GCC), (Clang, big(POWER_CLANG))]),
        row("s390x-unknown-linux-gnu", Glibc, "s390x-linux-gnu", 256, &[(Gcc, S390X_GCC), (Clang, S390X_CLANG)]),
        row("riscv64-unknown-linux-gnu", Glibc, "riscv64-linux-gnu", 64, &[(Gcc, RISCV64_GCC), (Clang, RISCV64_CLANG)]).calling(RiscV { flen: 8 }),
        row("riscv32-unknown-linux-gnu", Glibc, "riscv32-linux-gnu", 64, &[(Gcc, RISCV32_GCC), (Clang, RISCV32_CLANG)]).calling(RiscV { flen: 8 }),
        Platform { checked: false, ..row("ia64-unknown-linux-gnu", Glibc, "ia64-linux-gnu", 64, &[(Gcc, IA64_GCC)]) },

        row("x86_64-unknown-linux-musl", Musl, "x86_64-linux-musl", 64, X86_64).calling(SystemV64),
        row("i686-unknown-linux-musl", Musl, "i686-linux-musl", 64, I686).calling(CDECL),
        row("aarch64-unknown-linux-musl", Musl, "aarch64-linux-musl", 64, AARCH64).calling(Aapcs64(Standard)),
        row("arm-unknown-linux-musleabihf", Musl, "arm-linux-musleabihf", 64, ARM_LINUX).calling(HARD_FLOAT),
        row("x86_64-unknown-freebsd", FreeBsd, "", 64, &[(Clang, X86_64_CLANG)]).calling(SystemV64),

        row("x86_64-pc-windows-msvc", Ucrt, "", 64, &[(Msvc, X86_64_MSVC), (Clang, imitation(X86_64_MSVC, X86_64_CLANG))]).calling(Windows64),
        row("i686-pc-windows-msvc", Ucrt, "", 64, &[(Msvc, I686_MSVC), (Clang, imitation(I686_MSVC, I686_MINGW_CLANG))]).calling(CDECL),
        row("aarch64-pc-windows-msvc", Ucrt, "", 64, &[(Msvc, AARCH64_MSVC), (Clang, imitation(AARCH64_MSVC, AARCH64_CLANG))]).calling(Aapcs64(Windows)),
        row("x86_64-pc-windows-gnu", MinGw, "x86_64-w64-mingw32", 64, &[(Gcc, mingw64(X86_64_GCC)), (Clang, mingw64(X86_64_CLANG))]).calling(Windows64),
        row("i686-pc-windows-gnu", MinGw, "i686-w64-mingw32", 64, &[(Gcc, I686_MINGW_GCC), (Clang, I686_MINGW_CLANG)]).calling(CDECL),

        row("arm64-apple-macos", Darwin, "", 128, &[(Clang, ARM64_APPLE)]).calling(Aapcs64(Apple)),
        row("x86_64-apple-macos", Darwin, "", 64, &[(Clang, X86_64_APPLE)]).calling(SystemV64),
        row("arm64-apple-ios", Darwin, "", 128, &[(Clang, ARM64_APPLE)]).calling(Aapcs64(Apple)),
        row("armv7-apple-ios", Darwin, "", 64, &[(Clang, ARMV7_APPLE)]),
        row("x86_64-apple-ios", Darwin, "", 64, &[(Clang, X86_64_APPLE)]).calling(SystemV64),

        row("aarch64-linux-android", Bionic, "aarch64-linux-android", 64, &[(Clang, AARCH64_CLANG)]).calling(Aapcs64(Standard)),
        row("armv7a-linux-androideabi", Bionic, "arm-linux-androideabi", 64, &[(Clang, Abi { vector_align: ANY, biggest_align: 16, ..ARM_CLANG })]).calling(SOFT_FLOAT),
        row("x86_64-linux-android", Bionic, "x86_64-linux-android", 64, &[(Clang, long_double(Quad, X86_64_CLANG))]).calling(SystemV64),
        row("i686-linux-android", Bionic, "i686-linux-android", 64, &[(Clang, I686_ANDROID)]).calling(CDECL),

        cortex("arm-none-eabi", 32, ARM_BARE).calling(SOFT_FLOAT),
        cortex("arm-none-eabihf", 32, &[(Gcc, ARM_BARE_GCC), (Clang, ARM_CLANG)]).calling(HARD_FLOAT),
        cortex("thumbv6m-none-eabi", 0, CORTEX_M).calling(SOFT_FLOAT),
        cortex("thumbv7m-none-eabi", 0, CORTEX_M).calling(SOFT_FLOAT),
        cortex("thumbv7em-none-eabi", 32, CORTEX_M).calling(SOFT_FLOAT),
        cortex("thumbv7em-none-eabihf", 32, CORTEX_M_FPU).calling(HARD_FLOAT),
        cortex("thumbv8m.base-none-eabi", 0, CORTEX_M).calling(SOFT_FLOAT),
        cortex("thumbv8m.main-none-eabi", 32, CORTEX_M).calling(SOFT_FLOAT),
        cortex("thumbv8m.main-none-eabihf", 32, CORTEX_M_FPU).calling(HARD_FLOAT),
        row("aarch64-none-elf", Unsettled, "aarch64-none-elf", 64, &[(Clang, AARCH64_CLANG)]).calling(Aapcs64(Standard)),
        row("x86_64-unknown-none", Unsettled, "", 64, &[(Clang, X86_64_BARE)]).calling(SystemV64),
        row("riscv64-unknown-none-elf", Unsettled, "riscv64-unknown-elf", 64, &[(Clang, RISCV64_CLANG)]).calling(RiscV { flen: 0 }),
        row("riscv32-unknown-none-elf", Unsettled, "riscv32-unknown-elf", 32, &[(Clang, RISCV32_CLANG)]).calling(RiscV { flen: 0 }),
        Platform { gcc_version: Version::new(5, 4, 0), ..row("avr-none", AvrLibc, "avr", 0, &[(Gcc, AVR_GCC), (Clang, AVR_CLANG)]) },
        row("msp430-none-elf", Unsettled, "msp430", 0, &[(Clang, MSP430)]),

        row("wasm32-unknown-unknown", Unsettled, "", 64, &[(Clang, WASM32)]),
        row("wasm32-wasi", Unsettled, "wasm32-wasi", 64, &[(Clang, WASM32)]),
        row("wasm32-unknown-emscripten", Unsettled, "", 64, &[(Clang, Abi { long_double_align: 8, ..WASM32 })]),
        row("bpfel-unknown-none", Unsettled, "", 64, &[(Clang, BPF)]),
        row("bpfeb-unknown-none", Unsettled, "", 64, &[(Clang, big(BPF))]),
        row("nvptx64-nvidia-cuda", Unsettled, "", 128, &[(Clang, NVPTX64)]),
    ]
};

const fn cortex(triple: &'static str, cache_line: u32, compilers: &'static [(Compiler, Abi)]) -> Platform {
    Platform {
        gcc_version: Version::new(12, 2, 1),
        ..row(triple, Libc::Newlib, "arm-none-eabi", cache_line, compilers)
    }
}

const X86_64: &[(Compiler, Abi)] = &[(Gcc, X86_64_GCC), (Clang, X86_64_CLANG)];
const I686: &[(Compiler, Abi)] = &[(Gcc, I686_GCC), (Clang, I686_CLANG)];
const AARCH64: &[(Compiler, Abi)] = &[(Gcc, AARCH64_GCC), (Clang, AARCH64_CLANG)];
const ARM_LINUX: &[(Compiler, Abi)] = &[(Gcc, ARM_GCC), (Clang, ARM_CLANG)];
const ARM_BARE: &[(Compiler, Abi)] = &[(Gcc, ARM_BARE_GCC), (Clang, ARM_BARE_CLANG)];
const CORTEX_M: &[(Compiler, Abi)] =
    &[(Gcc, ARM_BARE_GCC), (Clang, Abi { atomic_size: 4, ..ARM_BARE_CLANG })];

const CORTEX_M_FPU: &[(Compiler, Abi)] = &[(Gcc, ARM_BARE_GCC), (Clang, Abi { atomic_size: 4, ..ARM_CLANG })];

/// No cap on an alignment.
const ANY: u32 = 1 << 28;

const QUAD_GCC: Extras = Extras::FLOAT_N.with(Extras::FLOAT64X).with(Extras::FLOAT128);
const X86_GCC: Extras = QUAD_GCC.with(Extras::FLOAT80).with(Extras::DECIMAL).with(Extras::MS_STRUCT);
const ALL_CLANG: Extras = Extras::FP16.with(Extras::MS_STRUCT);
const HALVES: Extras = Extras::FLOAT16.with(Extras::BFLOAT16);

const LP64_GCC: Abi = Abi {
    endian: Endian::Little,
    pointer_size: 8,
    word_size: 8,
    int_size: 4,
    long_size: 8,
    double_size: 8,
    long_double_size: 16,
    long_double_align: 16,
    wide_long_double: Quad,
    scalar_align: 8,
    short_align: 2,
    prefers_natural_align: false,
    wide_align: 16,
    biggest_align: 16,
    widest_register: 0,
    vector_align: ANY,
    short_vectors: true,
    atomic_size: 16,
    bit_int_align: 0,
    va_list_size: None,
    char_is_signed: true,
    wchar: Scalar::Int,
    char32: Scalar::UnsignedInt,
    size_t: Scalar::UnsignedLong,
    extras: QUAD_GCC.with(Extras::INT128),
    strict_align: false,
    short_enums: false,
    microsoft: false,
    ms_bitfields: false,
    bitfield_type_matters: true,
    unnamed_bitfields_align: false,
    zero_width_align: 1,
    default_pack: None,
    greatest_pack: 16,
    all_packed: false,
    has_cpp11_pod: false,
};
const LP64_CLANG: Abi = Abi { bit_int_align: 8, extras: ALL_CLANG.with(Extras::INT128), ..LP64_GCC };
const ILP32_GCC: Abi = Abi { biggest_align: 8, wide_align: 8, extras: Extras::FLOAT_N, ..ilp32(LP64_GCC) };
const ILP32_CLANG: Abi = Abi { atomic_size: 8, extras: ALL_CLANG, ..ilp32(LP64_CLANG) };

const fn ilp32(abi: Abi) -> Abi {
    Abi { pointer_size: 4, word_size: 4, long_size: 4, size_t: Scalar::UnsignedInt, ..short_long_double(abi) }
}

const fn short_long_double(abi: Abi) -> Abi {
    Abi { long_double_size: 8, long_double_align: 8, ..abi }
}

const fn long_double(format: FloatFormat, abi: Abi) -> Abi {
    Abi { wide_long_double: format, ..abi }
}

const fn big(abi: Abi) -> Abi {
    Abi { endian: Endian::Big, ..abi }
}

const fn little(abi: Abi) -> Abi {
    Abi { endian: Endian::Little, ..abi }
}

const fn adding(extras: Extras, abi: Abi) -> Abi {
    Abi { extras: abi.extras.with(extras), ..abi }
}

/// No scalar aligns beyond `align`.
const fn capped(align: u32, abi: Abi) -> Abi {
    Abi { scalar_align: align, long_double_align: align, wide_align: align, biggest_align: align, ..abi }
}

const fn i386(abi: Abi) -> Abi {
    Abi {
        long_double_size: 12,
        long_double_align: 4,
        scalar_align: 4,
        prefers_natural_align: true,
        ..long_double(X87, abi)
    }
}

/// The Arm procedure call standards, 32- and 64-bit alike.
const fn aapcs(abi: Abi) -> Abi {
    let align = 2 * abi.pointer_size;
    Abi {
        char_is_signed: false,
        wchar: Scalar::UnsignedInt,
        unnamed_bitfields_align: true,
        biggest_align: align,
        vector_align: align,
        va_list_size: Some(if abi.pointer_size == 8 { 32 } else { 4 }),
        ..abi
    }
}

const fn mingw32(abi: Abi) -> Abi {
    Abi {
        scalar_align: 8,
        long_size: 4,
        wchar: Scalar::UnsignedShort,
        ms_bitfields: true,
        va_list_size: None,
        ..abi
    }
}

const fn mingw64(abi: Abi) -> Abi {
    Abi { size_t: Scalar::UnsignedLongLong, ..mingw32(abi) }
}

const fn msvc(abi: Abi) -> Abi {
    Abi {
        microsoft: true,
        char_is_signed: true,
        greatest_pack: abi.pointer_size,
        extras: Extras::MS_STRUCT.with(Extras::POINTER_SIZES),
        bit_int_align: 0,
        ..short_long_double(abi)
    }
}

const fn imitation(msvc: Abi, clang: Abi) -> Abi {
    Abi {
        default_pack: None,
        greatest_pack: msvc.pointer_size,
        extras: clang.extras.without(Extras::FLOAT128),
        bit_int_align: clang.bit_int_align,
        ..msvc
    }
}

const X86_64_GCC: Abi = adding(
    X86_GCC.with(Extras::FLOAT16),
    Abi { va_list_size: Some(24), bit_int_align: 8, ..long_double(X87, LP64_GCC) },
);
const X86_64_BARE: Abi = adding(
    HALVES.with(Extras::POINTER_SIZES),
    Abi { va_list_size: Some(24), ..long_double(X87, LP64_CLANG) },
);
const X86_64_CLANG: Abi = adding(Extras::FLOAT128, X86_64_BARE);
const X86_64_APPLE: Abi = Abi { vector_align: 16, ..X86_64_BARE };
const X86_64_MSVC: Abi = msvc(mingw64(X86_64_CLANG));

const I686_GCC: Abi = Abi {
    wchar: Scalar::Long,
    wide_align: 16,
    biggest_align: 16,
    short_vectors: false,
    bit_int_align: 4,
    extras: X86_GCC,
    ..i386(ILP32_GCC)
};
const I686_CLANG: Abi =
    adding(Extras::FLOAT128.with(Extras::POINTER_SIZES), Abi { bit_int_align: 4, ..i386(ILP32_CLANG) });
const I686_ANDROID: Abi = adding(HALVES, Abi { long_double_size: 8, ..I686_CLANG });
const I686_MINGW_GCC: Abi = Abi { bit_int_align: 0, ..mingw32(I686_GCC) };
const I686_MINGW_CLANG: Abi = Abi { bit_int_align: 8, ..mingw32(I686_CLANG) };
const I686_MSVC: Abi = msvc(I686_MINGW_CLANG);

const AARCH64_GCC: Abi = adding(HALVES.with(Extras::FP16), aapcs(LP64_GCC));
const AARCH64_CLANG: Abi = adding(HALVES, Abi { bit_int_align: 16, ..aapcs(LP64_CLANG) });
const AARCH64_MSVC: Abi = Abi { default_pack: Some(8), greatest_pack: 16, ..msvc(mingw64(AARCH64_CLANG)) };
const ARM64_APPLE: Abi = adding(
    HALVES,
    Abi { vector_align: 16, bit_int_align: 16, has_cpp11_pod: true, ..short_long_double(LP64_CLANG) },
);

const ARM_GCC: Abi = adding(Extras::BFLOAT16, Abi { strict_align: true, ..aapcs(ILP32_GCC) });
const ARM_CLANG: Abi = adding(HALVES, aapcs(ILP32_CLANG));
const ARM_BARE_GCC: Abi = Abi { short_enums: true, char32: Scalar::UnsignedLong, ..ARM_GCC };
const ARM_BARE_CLANG: Abi = adding(Extras::FLOAT16, aapcs(ILP32_CLANG));
const ARMV7_APPLE: Abi = Abi {
    long_double_size: 8,
    bit_int_align: 4,
    size_t: Scalar::UnsignedLong,
    bitfield_type_matters: false,
    unnamed_bitfields_align: true,
    zero_width_align: 4,
    ..adding(HALVES, i386(ILP32_CLANG))
};

const MIPS_GCC: Abi = Abi { strict_align: true, ..big(ILP32_GCC) };
const MIPS_CLANG: Abi = Abi { atomic_size: 4, ..big(ILP32_CLANG) };

const M68K_GCC: Abi = Abi {
    wide_long_double: M68k,
    long_double_size: 12,
    wchar: Scalar::Long,
    bitfield_type_matters: false,
    zero_width_align: 2,
    ..capped(2, big(ILP32_GCC))
};
const M68K_CLANG: Abi = Abi { atomic_size: 0, bit_int_align: 0, ..big(ILP32_CLANG) };

const SH4_GCC: Abi =
    Abi { wchar: Scalar::Long, va_list_size: Some(20), strict_align: true, ..capped(4, ILP32_GCC) };
const ALPHA_GCC: Abi = Abi { va_list_size: Some(16), strict_align: true, ..LP64_GCC };
const IA64_GCC: Abi = adding(Extras::FLOAT80, Abi { strict_align: true, ..long_double(X87, LP64_GCC) });

const POWER_BIG_GCC: Abi = Abi {
    wide_long_double: DoubleDouble,
    char_is_signed: false,
    extras: Extras::FLOAT_N
        .with(Extras::INT128)
        .with(Extras::IBM128)
        .with(Extras::DECIMAL)
        .with(Extras::MS_STRUCT),
    ..big(LP64_GCC)
};
const POWER_GCC: Abi = adding(QUAD_GCC.with(Extras::ALTIVEC), little(POWER_BIG_GCC));
const POWER_CLANG: Abi = adding(
    Extras::IBM128.with(Extras::ALTIVEC),
    Abi { char_is_signed: false, ..long_double(DoubleDouble, LP64_CLANG) },
);

const S390X_GCC: Abi = adding(
    Extras::DECIMAL,
    Abi { char_is_signed: false, va_list_size: Some(32), ..capped(8, big(LP64_GCC)) },
);
const S390X_CLANG: Abi = Abi { char_is_signed: false, va_list_size: Some(32), ..capped(8, big(LP64_CLANG)) };

const RISCV64_GCC: Abi = Abi { char_is_signed: false, strict_align: true, ..LP64_GCC };
const RISCV64_CLANG: Abi = adding(HALVES, Abi { char_is_signed: false, ..LP64_CLANG });
const RISCV32_GCC: Abi = riscv32(RISCV64_GCC);
const RISCV32_CLANG: Abi = riscv32(RISCV64_CLANG);

const fn riscv32(abi: Abi) -> Abi {
    Abi {
        long_double_size: 16,
        long_double_align: 16,
        extras: abi.extras.without(Extras::INT128),
        ..ilp32(abi)
    }
}

const fn sixteen_bit(align: u32, abi: Abi) -> Abi {
    Abi { pointer_size: 2, word_size: 2, int_size: 2, char32: Scalar::UnsignedLong, ..capped(align, abi) }
}

const AVR_GCC: Abi = Abi {
    word_size: 1,
    short_align: 1,
    double_size: 4,
    long_double_size: 4,
    extras: Extras::INT24,
    bitfield_type_matters: false,
    ..sixteen_bit(1, ILP32_GCC)
};
const AVR_CLANG: Abi = Abi {
    double_size: 4,
    long_double_size: 4,
    prefers_natural_align: true,
    atomic_size: 0,
    bit_int_align: 0,
    ..sixteen_bit(1, ILP32_CLANG)
};
const MSP430: Abi = Abi {
    biggest_align: 16,
    char32: Scalar::UnsignedInt,
    atomic_size: 0,
    bit_int_align: 0,
    ..sixteen_bit(2, ILP32_CLANG)
};

const WASM32: Abi = Abi {
    has_cpp11_pod: true,
    long_double_size: 16,
    long_double_align: 16,
    size_t: Scalar::UnsignedLong,
    ..adding(Extras::INT128.with(Extras::FLOAT128), ILP32_CLANG)
};
const BPF: Abi = Abi { atomic_size: 8, bit_int_align: 0, ..short_long_double(LP64_CLANG) };
const NVPTX64: Abi = adding(HALVES, Abi { atomic_size: 0, ..short_long_double(LP64_CLANG) });
