/// C's arithmetic types. The integers come first, by rank, each signed type before its unsigned twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Int24,
    UnsignedInt24,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    BFloat16,
    Fp16,
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float80,
    Float64x,
    LongDouble,
    Ibm128,
    Float128,
    Decimal32,
    Decimal64,
    Decimal128,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        self <= Self::UnsignedInt128
    }

    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Int24 => Self::UnsignedInt24,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int128 => Self::UnsignedInt128,
            other => other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Int24 => "__int24",
            Self::UnsignedInt24 => "__uint24",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
            Self::BFloat16 => "__bf16",
            Self::Fp16 => "__fp16",
            Self::Float16 => "_Float16",
            Self::Float => "float",
            Self::Float32 => "_Float32",
            Self::Float32x => "_Float32x",
            Self::Double => "double",
            Self::Float64 => "_Float64",
            Self::Float80 => "__float80",
            Self::Float64x => "_Float64x",
            Self::LongDouble => "long double",
            Self::Ibm128 => "__ibm128",
            Self::Float128 => "_Float128",
            Self::Decimal32 => "_Decimal32",
            Self::Decimal64 => "_Decimal64",
            Self::Decimal128 => "_Decimal128",
        }
    }
}
