//! C's keywords, and which dialects have which.

use padmap_abi::{Extras, Scalar};

use super::types::Qualifiers;
use crate::toolchain::Toolchain;

/// The words that combine into an arithmetic type's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Short,
    Long,
    Signed,
    Unsigned,
    Complex,
    /// PowerPC's `__vector`.
    Vector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CppKeyword {
    Using,
    Namespace,
    Template,
    Access,
    Virtual,
    Friend,
    Operator,
    Explicit,
    Typename,
    Cast,
    /// `noexcept` and `throw`.
    Exceptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Typedef,
    Constexpr,
    /// A storage class or function specifier that has no bearing on layout.
    Storage,
    Extension,
    Qualifier(Qualifiers),
    Atomic,
    /// A calling convention, or a note on a pointer.
    Decoration,
    PointerSize(u8),
    Void,
    Scalar(Scalar),
    /// One of C++'s character types, which the qualifier tells from the integer.
    Character(Scalar, Qualifiers),
    Modifier(Modifier),
    BitInt,
    Struct,
    Union,
    Enum,
    Typeof {
        unqualified: bool,
    },
    AutoType,
    /// In a stand-in header: a type that only the real library could give.
    Unsettled,
    Attribute,
    Declspec,
    Alignas,
    Asm,
    StaticAssert,
    Sizeof,
    Alignof {
        preferred: bool,
    },
    Generic,
    RealOrImaginary,
    Truth(bool),
    Nullptr,
    For,
    Cpp(CppKeyword),
    /// Any other keyword that starts a statement.
    Statement,
}

impl Keyword {
    pub fn names_type(self) -> bool {
        use Keyword::*;
        matches!(
            self,
            Void | Scalar(_)
                | Character(..)
                | Modifier(_)
                | BitInt
                | Struct
                | Union
                | Enum
                | Typeof { .. }
                | AutoType
                | Unsettled
        )
    }

    pub fn starts_type_name(self) -> bool {
        self.names_type()
            || matches!(
                self,
                Self::Qualifier(_)
                    | Self::Atomic
                    | Self::Attribute
                    | Self::Alignas
                    | Self::Cpp(CppKeyword::Typename)
            )
    }

    pub fn starts_declaration(self) -> bool {
        self.starts_type_name()
            || matches!(
                self,
                Self::Typedef | Self::Constexpr | Self::Storage | Self::Declspec | Self::StaticAssert
            )
    }
}

/// Calls `add` with each keyword of the toolchain's dialect.
pub fn each(toolchain: &Toolchain, mut add: impl FnMut(&'static str, Keyword)) {
    use self::Modifier::{Complex, Long, Short, Signed, Unsigned, Vector};
    use Keyword::*;
    use padmap_abi::Scalar as S;

    let (target, dialect) = (&toolchain.target, &toolchain.dialect);
    let mut offer = |offered: bool, words: &'static str, keyword| {
        words.split(' ').filter(|_| offered).for_each(|word| add(word, keyword))
    };
    let (c99, c23, ms) = (dialect.standard >= 1999, dialect.is_c23(), dialect.ms_keywords);

    let cpp = dialect.language.is_cpp();
    offer(cpp, "class", Struct);
    offer(cpp, "using", Cpp(CppKeyword::Using));
    offer(cpp, "namespace", Cpp(CppKeyword::Namespace));
    offer(cpp, "template", Cpp(CppKeyword::Template));
    offer(cpp, "public protected private", Cpp(CppKeyword::Access));
    offer(cpp, "virtual", Cpp(CppKeyword::Virtual));
    offer(cpp, "friend", Cpp(CppKeyword::Friend));
    offer(cpp, "operator", Cpp(CppKeyword::Operator));
    offer(cpp, "explicit", Cpp(CppKeyword::Explicit));
    offer(cpp, "typename", Cpp(CppKeyword::Typename));
    offer(cpp, "static_cast const_cast reinterpret_cast dynamic_cast", Cpp(CppKeyword::Cast));
    let cpp20 = cpp && dialect.cpp_standard >= 2020;
    offer(cpp20, "consteval", Constexpr);
    offer(cpp20, "constinit", Storage);
    offer(cpp20, "char8_t", Character(S::UnsignedChar, Qualifiers::UNICODE));
    offer(cpp, "noexcept throw", Cpp(CppKeyword::Exceptions));
    offer(cpp, "mutable", Storage);
    offer(cpp, "decltype __decltype __underlying_type", Typeof { unqualified: false });
    offer(cpp, "new delete try catch", Statement);
    offer(cpp, "wchar_t", Character(target.abi.wchar, Qualifiers::WIDE));
    offer(
        cpp,
        "char16_t",
        Character(
            if target.abi.int_size == 2 && target.platform.libc == padmap_abi::Libc::AvrLibc {
                S::UnsignedInt
            } else {
                S::UnsignedShort
            },
            Qualifiers::UNICODE,
        ),
    );
    offer(cpp, "char32_t", Character(target.abi.char32, Qualifiers::UNICODE));
    offer(
        dialect.language.is_objective_c(),
        "__strong __weak __unsafe_unretained __autoreleasing __block __kindof",
        Qualifier(Qualifiers::NONE),
    );

    offer(true, "typedef", Typedef);
    offer(true, "extern static auto register _Thread_local __thread __inline __inline__ _Noreturn", Storage);
    offer(c99 || dialect.gnu, "inline", Storage);
    offer(target.is_clang(), "__private_extern__", Storage);
    offer(true, "__extension__", Extension);
    offer(true, "const __const __const__", Qualifier(Qualifiers::CONST));
    offer(true, "volatile __volatile __volatile__", Qualifier(Qualifiers::VOLATILE));
    offer(true, "__restrict __restrict__", Qualifier(Qualifiers::RESTRICT));
    offer(c99 && !cpp, "restrict", Qualifier(Qualifiers::RESTRICT));
    offer(true, "_Atomic", Atomic);
    offer(true, "void", Void);
    offer(true, "short", Modifier(Short));
    offer(true, "long", Modifier(Long));
    offer(true, "signed __signed __signed__", Modifier(Signed));
    offer(true, "unsigned", Modifier(Unsigned));
    offer(true, "_Complex __complex __complex__", Modifier(Complex));
    offer(true, "_BitInt", BitInt);
    offer(target.is_clang(), "_ExtInt", BitInt);
    offer(true, "struct", Struct);
    offer(true, "union", Union);
    offer(true, "enum", Enum);
    offer(true, "__typeof __typeof__", Typeof { unqualified: false });
    offer(dialect.gnu || c23, "typeof", Typeof { unqualified: false });
    offer(true, "__typeof_unqual __typeof_unqual__", Typeof { unqualified: true });
    offer(true, "__auto_type", AutoType);
    offer(true, "__padmap_unsettled", Unsettled);
    offer(true, "__attribute __attribute__", Attribute);
    offer(dialect.declspec, "__declspec _declspec", Declspec);
    offer(true, "_Alignas", Alignas);
    offer(true, "__asm __asm__", Asm);
    offer(dialect.gnu, "asm", Asm);
    offer(true, "_Static_assert", StaticAssert);
    offer(c23 || ms || cpp, "static_assert", StaticAssert);
    offer(true, "sizeof", Sizeof);
    offer(true, "_Alignof", Alignof { preferred: false });
    offer(true, "__alignof __alignof__", Alignof { preferred: true });
    offer(true, "_Generic", Generic);
    offer(true, "__real __real__ __imag __imag__", RealOrImaginary);
    offer(true, "for", For);
    offer(true, "if else while do switch case default break continue return goto __label__", Statement);

    // GCC 12 takes `-std=c2x` but has none of these, so code for it may still declare `bool`.
    let c23_words = cpp || c23 && !(target.is_gcc() && target.version.major < 13);
    offer(c23_words, "bool", Scalar(S::Bool));
    offer(c23_words, "true", Truth(true));
    offer(c23_words, "false", Truth(false));
    offer(c23 || cpp, "nullptr", Nullptr);
    offer(c23 || cpp, "constexpr", Constexpr);
    offer(c23 || cpp, "thread_local", Storage);
    offer(c23 || cpp, "alignas", Alignas);
    offer(c23 || cpp, "alignof", Alignof { preferred: false });
    offer(c23, "typeof_unqual", Typeof { unqualified: true });

    offer(ms, "__int8 _int8", Scalar(S::Char));
    offer(ms, "__int16 _int16", Modifier(Short));
    offer(ms, "__int32 _int32", Scalar(S::Int));
    offer(ms, "__int64 _int64", Scalar(S::LongLong));
    offer(ms, "__wchar_t", Scalar(S::UnsignedShort));
    offer(ms, "__forceinline _inline", Storage);
    offer(ms, "_asm", Asm);
    offer(ms, "_alignof __builtin_alignof", Alignof { preferred: true });
    let sized =
        |bytes| if target.abi.extras.has(Extras::POINTER_SIZES) { PointerSize(bytes) } else { Decoration };
    offer(ms, "__ptr32", sized(4));
    offer(ms, "__ptr64", sized(8));
    offer(ms, "__sptr __uptr _cdecl _stdcall _fastcall __clrcall", Decoration);
    offer(ms, "__unaligned", Qualifier(Qualifiers::UNALIGNED));
    offer(ms, "__w64", Qualifier(Qualifiers::NONE));
    offer(
        !target.is_gcc(),
        "__cdecl __stdcall __fastcall __thiscall __vectorcall __regcall __pascal",
        Decoration,
    );
    offer(
        target.is_clang(),
        "_Nonnull _Nullable _Nullable_result _Null_unspecified",
        Qualifier(Qualifiers::NONE),
    );

    let avr = target.abi.extras.has(Extras::INT24);
    offer(avr, "__flash __flash1 __flash2 __flash3 __flash4 __flash5", Qualifier(Qualifiers::NONE));
    offer(avr, "__memx", Qualifier(Qualifiers::FAR));
    offer(
        target.is_gcc() && target.abi.extras.has(Extras::FLOAT80),
        "__seg_fs __seg_gs",
        Qualifier(Qualifiers::NONE),
    );
    let altivec = target.abi.extras.has(Extras::ALTIVEC);
    offer(altivec, "__vector", Modifier(Vector));
    offer(altivec, "__bool", Modifier(Unsigned));
    offer(altivec, "__pixel", Scalar(S::UnsignedShort));

    // A C library declares the `_FloatN` types itself where the compiler lacks them.
    let float_n = target.is_gcc() && target.version.major >= if cpp { 13 } else { 7 };
    for scalar in [S::Float32, S::Float32x, S::Float64, S::Float64x, S::Float128] {
        offer(float_n && target.has_scalar(scalar), scalar.name(), Scalar(scalar));
    }
    offer(target.has_scalar(S::Float128), "__float128 __ieee128", Scalar(S::Float128));
    for scalar in [S::Bool, S::Char, S::Int, S::Float, S::Double, S::Int128] {
        offer(true, scalar.name(), Scalar(scalar));
    }
    for scalar in [
        S::Int24,
        S::UnsignedInt24,
        S::Float16,
        S::Fp16,
        S::BFloat16,
        S::Float80,
        S::Ibm128,
        S::Decimal32,
        S::Decimal64,
        S::Decimal128,
    ] {
        offer(target.has_scalar(scalar), scalar.name(), Scalar(scalar));
    }
}

pub fn is_keyword(word: &str, toolchain: &Toolchain) -> bool {
    let mut found = false;
    each(toolchain, |keyword, _| found |= keyword == word);
    found
}
