//! How each floating type is stored.

use padmap_model::FloatFormat;

use crate::{Extras, Scalar, Target};

impl Target {
    /// `None` for an integer.
    pub fn float_format(&self, scalar: Scalar) -> Option<FloatFormat> {
        let size = self.scalar_size(scalar);
        Some(match scalar {
            _ if scalar.is_integer() => return None,
            Scalar::BFloat16 => FloatFormat::Bfloat16,
            Scalar::Ibm128 => FloatFormat::DoubleDouble,
            Scalar::Decimal32 | Scalar::Decimal64 | Scalar::Decimal128 => FloatFormat::Decimal,
            Scalar::Float80 | Scalar::Float64x if self.abi.extras.has(Extras::FLOAT80) => FloatFormat::X87,
            Scalar::LongDouble if size > 8 => self.abi.wide_long_double,
            _ => FloatFormat::ieee(size.into())?,
        })
    }
}
