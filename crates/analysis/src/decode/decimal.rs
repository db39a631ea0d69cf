//! The decimal digits of a floating number of any format, exactly rounded.

use num_bigint::BigUint;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

/// The magnitude of a finite number: `mantissa` times two to the `exponent`.
#[derive(Clone, Copy)]
pub struct Magnitude {
    mantissa: u128,
    exponent: i32,
}

impl Magnitude {
    pub(super) fn of(value: Quad) -> Self {
        let bits = value.abs().to_bits();
        let (biased, fraction) = ((bits >> 112) as i32, bits & ((1 << 112) - 1));
        Self { mantissa: fraction | u128::from(biased > 0) << 112, exponent: biased.max(1) - 16383 - 112 }
    }

    /// The digits of it times ten to the `power`, rounded to an integer, with a tie to the even one.
    pub fn scaled(self, power: i32) -> String {
        let factor =
            |power: i32, exponent: i32| BigUint::from(5u8).pow(power.max(0) as u32) << exponent.max(0);
        let twos = self.exponent + power;
        let (above, below) = (factor(power, twos) * self.mantissa, factor(-power, -twos));
        let quotient = &above / &below;
        let twice_rest = (above - &quotient * &below) << 1u8;
        let rounds_up = twice_rest > below || twice_rest == below && quotient.bit(0);
        (quotient + u8::from(rounds_up)).to_string()
    }

    /// Its first `count` digits, rounded, and the power of ten of the first. It is not zero.
    pub fn significant(self, count: usize) -> (String, i32) {
        let top_bit = self.exponent + self.mantissa.ilog2() as i32;
        // This is the power, or one too few; and rounding up may add another.
        let mut power = (f64::from(top_bit) * std::f64::consts::LOG10_2).floor() as i32;
        loop {
            match self.scaled(count as i32 - 1 - power) {
                digits if digits.len() > count => power += 1,
                digits => return (digits, power),
            }
        }
    }
}

/// `digits` with a point after the first `power + 1`, which zeros make up if they must.
pub fn with_point(digits: &str, power: i32) -> String {
    match usize::try_from(power) {
        Ok(power) if power < digits.len() => [&digits[..=power], ".", &digits[power + 1..]].concat(),
        Ok(power) => [digits, &"0".repeat(power + 1 - digits.len()), "."].concat(),
        Err(_) => ["0.", &"0".repeat(power.unsigned_abs() as usize - 1), digits].concat(),
    }
}
