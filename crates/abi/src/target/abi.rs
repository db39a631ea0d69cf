use padmap_model::{Endian, FloatFormat};

use crate::Scalar;

/// The optional types and attributes that a compiler offers on a target, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extras(u16);

impl Extras {
    pub const NONE: Self = Self(0);
    pub const INT128: Self = Self(1);
    pub const FLOAT16: Self = Self(1 << 1);
    pub const FP16: Self = Self(1 << 2);
    pub const BFLOAT16: Self = Self(1 << 3);
    /// `_Float32`, `_Float64` and `_Float32x`.
    pub const FLOAT_N: Self = Self(1 << 4);
    pub const FLOAT64X: Self = Self(1 << 5);
    /// `_Float128` or `__float128`.
    pub const FLOAT128: Self = Self(1 << 6);
    pub const FLOAT80: Self = Self(1 << 7);
    pub const IBM128: Self = Self(1 << 8);
    pub const DECIMAL: Self = Self(1 << 9);
    /// The `ms_struct` attribute.
    pub const MS_STRUCT: Self = Self(1 << 10);
    /// AVR's `__int24`, and its named address spaces.
    pub const INT24: Self = Self(1 << 11);
    /// PowerPC's `__vector`.
    pub const ALTIVEC: Self = Self(1 << 12);
    /// Whether `__ptr32` and `__ptr64` change a pointer's size.
    pub const POINTER_SIZES: Self = Self(1 << 13);

    pub const fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub const fn without(self, fewer: Self) -> Self {
        Self(self.0 & !fewer.0)
    }

    pub const fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}

/// What one compiler does on one platform. Sizes and alignments are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    pub endian: Endian,
    pub pointer_size: u32,
    /// The size of `mode(word)`.
    pub word_size: u32,
    pub int_size: u32,
    pub long_size: u32,
    pub double_size: u32,
    pub long_double_size: u32,
    pub long_double_align: u32,
    /// The format of a `long double` of more than 8 bytes.
    pub wide_long_double: FloatFormat,
    /// The most that an ordinary scalar aligns to, `long double` and `short` aside.
    pub scalar_align: u32,
    pub short_align: u32,
    /// Whether `__alignof__` of `double` and `long long` is their size even where a member's is less.
    pub prefers_natural_align: bool,
    /// The alignment of `__int128` and of the other 16-byte extension types.
    pub wide_align: u32,
    /// What `aligned` with no argument gives.
    pub biggest_align: u32,
    /// The size of AVX registers, if flags turned them on. They raise GCC's `BIGGEST_ALIGNMENT`.
    pub widest_register: u32,
    pub vector_align: u32,
    /// Whether vector registers take 8-byte vectors. Without them GCC treats those as integers.
    pub short_vectors: bool,
    /// The largest `_Atomic` type that is aligned for lock-free access.
    pub atomic_size: u32,
    /// The most that a `_BitInt` aligns to; zero where there is none.
    pub bit_int_align: u32,
    /// The size of the record that `va_list` is; `None` where it is a pointer.
    pub va_list_size: Option<u32>,
    pub char_is_signed: bool,
    pub wchar: Scalar,
    pub char32: Scalar,
    pub size_t: Scalar,
    pub extras: Extras,
    /// GCC's `STRICT_ALIGNMENT`: misaligned data is never moved as one value.
    pub strict_align: bool,
    pub short_enums: bool,
    /// Whether records follow Microsoft's rules in full.
    pub microsoft: bool,
    /// Whether `ms_struct` is the default.
    pub ms_bitfields: bool,
    /// Whether a bit-field's declared type gives it a unit and an alignment.
    pub bitfield_type_matters: bool,
    /// Whether unnamed bit-fields align their record.
    pub unnamed_bitfields_align: bool,
    /// The least alignment of a zero-width bit-field where its type does not matter.
    pub zero_width_align: u32,
    /// The pack in force when no pragma is.
    pub default_pack: Option<u32>,
    /// Microsoft rules take a greater `#pragma pack` as no pragma at all.
    pub greatest_pack: u32,
    /// GCC's `-fpack-struct` with no value: every record is `packed`.
    pub all_packed: bool,
    /// Whether the POD that keeps its tail padding is C++11's, and not C++03's.
    pub has_cpp11_pod: bool,
}

impl Abi {
    /// GCC's `BIGGEST_ALIGNMENT`.
    pub(crate) fn greatest_needed_align(&self) -> u32 {
        self.biggest_align.max(self.widest_register)
    }
}
