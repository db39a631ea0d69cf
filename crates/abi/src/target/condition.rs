//! How source can tell, with `#if`, which target it is being compiled for.

use super::{Compiler, Libc, Platform};

impl Platform {
    /// A condition that holds for this CPU and system, under any of their compilers.
    pub fn condition(&self) -> String {
        let cpu = match self.cpu() {
            "x86_64" => "(defined __x86_64__ || defined _M_X64)",
            "i686" => "(defined __i386__ || defined _M_IX86)",
            "aarch64" => "(defined __aarch64__ || defined _M_ARM64)",
            "mips" => "defined __MIPSEB__",
            "mipsel" => "defined __MIPSEL__",
            "m68k" => "defined __m68k__",
            "sh4" => "defined __sh__",
            "alpha" => "defined __alpha__",
            "ia64" => "defined __ia64__",
            "powerpc64" => "defined __powerpc64__ && defined __BIG_ENDIAN__",
            "powerpc64le" => "defined __powerpc64__ && defined __LITTLE_ENDIAN__",
            "s390x" => "defined __s390x__",
            "riscv32" => "defined __riscv && __riscv_xlen == 32",
            "riscv64" => "defined __riscv && __riscv_xlen == 64",
            "avr" => return "defined __AVR__".to_owned(),
            "msp430" => return "defined __MSP430__".to_owned(),
            "nvptx64" => return "defined __NVPTX__".to_owned(),
            "bpfel" => return "defined __bpf__ && defined __LITTLE_ENDIAN__".to_owned(),
            "bpfeb" => return "defined __bpf__ && defined __BIG_ENDIAN__".to_owned(),
            "wasm32" if self.triple.ends_with("emscripten") => return "defined __EMSCRIPTEN__".to_owned(),
            "wasm32" => return "defined __wasm32__ && !defined __EMSCRIPTEN__".to_owned(),
            _ => "defined __arm__",
        };
        let system = match self.libc {
            Libc::Glibc | Libc::Musl => "defined __linux__ && !defined __ANDROID__",
            Libc::Bionic => "defined __ANDROID__",
            Libc::Darwin => "defined __APPLE__",
            Libc::FreeBsd => "defined __FreeBSD__",
            Libc::MinGw => "defined __MINGW32__",
            Libc::Ucrt => "defined _MSC_VER",
            Libc::Newlib | Libc::AvrLibc | Libc::Unsettled => {
                "!defined __unix__ && !defined __APPLE__ && !defined _WIN32"
            }
        };
        format!("{cpu} && {system}")
    }
}

impl Compiler {
    /// A condition that tells this compiler from the other on any one platform.
    pub fn condition(self) -> &'static str {
        if self == Self::Clang { "defined __clang__" } else { "!defined __clang__" }
    }
}
