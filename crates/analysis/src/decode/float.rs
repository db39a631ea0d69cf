//! Numbers of every floating format, and their decimal digits.

use padmap_model::{Endian, FloatFormat};
use rustc_apfloat::ieee::{BFloat, Double, Half, IeeeFloat, Quad, Semantics, X87DoubleExtended};
use rustc_apfloat::{Float as Arithmetic, FloatConvert};

use super::decimal::{Magnitude, with_point};

/// So many tell any two quads apart.
const MOST_DIGITS: usize = 36;

#[derive(Clone, Copy, Debug)]
pub struct Float {
    format: FloatFormat,
    /// Of a double-double, the greater half is the upper.
    bits: u128,
}

/// The 106 bits to which compilers round a double-double.
struct TwoDoubles;

impl Semantics for TwoDoubles {
    const BITS: usize = 121;
    const EXP_BITS: usize = 15;
}

/// `value` in another format, and whether it is the same there.
fn converted<A: FloatConvert<B>, B: Arithmetic>(value: A) -> (B, bool) {
    let mut is_rounded = false;
    (value.convert(&mut is_rounded).value, !is_rounded)
}

/// The fewest digits that read back as `value` in the format `F`, and the power of ten of the first; `None` if that
/// has no such value.
fn shortest<F: Arithmetic>(value: Quad) -> Option<(String, i32)>
where
    Quad: FloatConvert<F>,
{
    let (own, true) = converted::<_, F>(value.abs()) else { return None };
    // Any decimal of so few digits survives the format, so rounding to them finds it.
    let fewest = if own.is_denormal() { 1 } else { (F::PRECISION - 1) * 30103 / 100_000 };
    let reads_back = |(digits, power): &(String, i32)| {
        F::from_str(&format!("0.{digits}e{}", power + 1)).is_ok_and(|read| read == own)
    };
    (fewest..=MOST_DIGITS).map(|count| Magnitude::of(value).significant(count)).find(reads_back)
}

impl Float {
    /// `bits` are all the bytes of its type, as one integer.
    #[inline]
    pub(super) fn new(format: FloatFormat, bits: u128, endian: Endian) -> Self {
        let is_swapped = format == FloatFormat::DoubleDouble && endian == Endian::Little;
        Self { format, bits: if is_swapped { bits.rotate_left(64) } else { bits } }
    }

    /// The sizes that a type of this format may have; none if it cannot be read.
    pub(super) fn sizes(format: FloatFormat) -> &'static [u64] {
        match format {
            FloatFormat::Half | FloatFormat::Bfloat16 => &[2],
            FloatFormat::Single => &[4],
            FloatFormat::Double => &[8],
            FloatFormat::X87 => &[10, 12, 16],
            FloatFormat::M68k => &[12],
            FloatFormat::Quad | FloatFormat::DoubleDouble => &[16],
            FloatFormat::Decimal => &[],
        }
    }

    /// A quad holds every other format exactly, but for a double-double whose halves lie far apart.
    fn quad(self) -> Quad {
        let double = |bits: u64| converted::<_, Quad>(Double::from_bits(bits.into())).0;
        match self.format {
            FloatFormat::Half => converted(Half::from_bits(self.bits)).0,
            FloatFormat::Bfloat16 => converted(BFloat::from_bits(self.bits)).0,
            FloatFormat::Single => double(f64::from(f32::from_bits(self.bits as u32)).to_bits()),
            FloatFormat::Double => double(self.bits as u64),
            FloatFormat::X87 => match X87DoubleExtended::from_bits(self.bits & ((1 << 80) - 1)) {
                value if value.is_nan() => {
                    if value.is_negative() {
                        -Quad::NAN
                    } else {
                        Quad::NAN
                    }
                }
                value => converted(value).0,
            },
            FloatFormat::M68k => {
                let (exponent, mantissa) = ((self.bits >> 80) as i32 & 0x7fff, self.bits as u64);
                let magnitude = match exponent {
                    0x7fff if mantissa << 1 == 0 => Quad::INFINITY,
                    0x7fff => Quad::NAN,
                    _ => Quad::from_u128(mantissa.into()).value.scalbn(exponent - 16383 - 63),
                };
                if self.bits >> 95 == 0 { magnitude } else { -magnitude }
            }
            FloatFormat::DoubleDouble => match (double((self.bits >> 64) as u64), double(self.bits as u64)) {
                (high, low) if high.is_finite() && !low.is_zero() => (high + low).value,
                (high, _) => high,
            },
            FloatFormat::Quad | FloatFormat::Decimal => Quad::from_bits(self.bits),
        }
    }

    /// `None` if no double has exactly this value. Any NaN is one.
    #[inline]
    pub fn to_f64(self) -> Option<f64> {
        match self.format {
            FloatFormat::Single => Some(f32::from_bits(self.bits as u32).into()),
            FloatFormat::Double => Some(f64::from_bits(self.bits as u64)),
            _ => self.other_to_f64(),
        }
    }

    #[inline(never)]
    fn other_to_f64(self) -> Option<f64> {
        let (double, is_exact) = converted::<_, Double>(self.quad());
        (is_exact || double.is_nan()).then(|| f64::from_bits(double.to_bits() as u64))
    }

    /// `NaN`, `Infinity` or `-Infinity`, if it is one.
    #[inline]
    pub fn special(self) -> Option<&'static str> {
        match self.to_f64()? {
            f64::INFINITY => Some("Infinity"),
            f64::NEG_INFINITY => Some("-Infinity"),
            value => value.is_nan().then_some("NaN"),
        }
    }

    /// Appends the fewest digits that read back as it in its own format; with `as_double`, in no narrower format
    /// than a double's.
    #[inline]
    pub fn write(self, as_double: bool, out: &mut String) {
        let is_narrow =
            matches!(self.format, FloatFormat::Half | FloatFormat::Bfloat16 | FloatFormat::Single);
        let mut digits = zmij::Buffer::new();
        match self.to_f64() {
            Some(value) if !value.is_finite() => out.push_str(self.special().unwrap_or_default()),
            Some(value) if self.format == FloatFormat::Double || is_narrow && as_double || value == 0.0 => {
                out.push_str(digits.format_finite(value));
            }
            Some(value) if self.format == FloatFormat::Single => {
                out.push_str(digits.format_finite(value as f32))
            }
            _ => self.write_other(out),
        }
    }

    #[inline(never)]
    fn write_other(self, out: &mut String) {
        let value = self.quad();
        let own = match self.format {
            FloatFormat::Half => shortest::<Half>(value),
            FloatFormat::Bfloat16 => shortest::<BFloat>(value),
            FloatFormat::X87 | FloatFormat::M68k => shortest::<X87DoubleExtended>(value),
            FloatFormat::DoubleDouble => shortest::<IeeeFloat<TwoDoubles>>(value),
            _ => None,
        };
        let (digits, power) = own
            .or_else(|| shortest::<Quad>(value))
            .unwrap_or_else(|| Magnitude::of(value).significant(MOST_DIGITS));
        let digits = digits.trim_end_matches('0');
        out.push_str(if value.is_negative() { "-" } else { "" });
        // As a double is written.
        if (-5..16).contains(&power) {
            out.push_str(&with_point(digits, power));
            out.push_str(if out.ends_with('.') { "0" } else { "" });
        } else {
            out.extend([with_point(digits, 0).trim_end_matches('.'), &format!("e{power:+}")]);
        }
    }

    /// Of a finite one, whether it is negative, and the rest.
    pub fn sign_and_magnitude(self) -> (bool, Magnitude) {
        (self.quad().is_negative(), Magnitude::of(self.quad()))
    }
}
