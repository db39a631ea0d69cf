//! `%f`, `%e` and `%g` for a finite number that is not zero.
//!
//! fish-printf takes nothing wider than a double, and may round the last digit wrongly, as in `%.17e` of `1e-5f`.

use padmap_analysis::decode::Float;
use padmap_analysis::decode::decimal::with_point;

/// Its sign, and the rest.
pub fn convert(value: Float, letter: char, precision: Option<usize>, flags: &str) -> (&'static str, String) {
    let ((is_negative, magnitude), precision) = (value.sign_and_magnitude(), precision.unwrap_or(6));
    let keeps_point = flags.contains('#');
    let tidy = |text: String, drops_zeros: bool| match drops_zeros {
        _ if keeps_point => text,
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.trim_end_matches('.').to_owned(),
    };
    let scientific = |(digits, power): (String, i32), drops_zeros| {
        let mark = if letter.is_uppercase() { 'E' } else { 'e' };
        format!("{}{mark}{power:+03}", tidy(with_point(&digits, 0), drops_zeros))
    };
    let body = match letter.to_ascii_lowercase() {
        'f' => {
            let digits = magnitude.scaled(precision as i32);
            tidy(with_point(&digits, digits.len() as i32 - 1 - precision as i32), false)
        }
        'e' => scientific(magnitude.significant(precision + 1), false),
        _ => match magnitude.significant(precision.max(1)) {
            (digits, power) if (-4..digits.len() as i32).contains(&power) => {
                tidy(with_point(&digits, power), true)
            }
            other => scientific(other, true),
        },
    };
    let sign = if is_negative { Some("-") } else { ["+", " "].into_iter().find(|sign| flags.contains(sign)) };
    (sign.unwrap_or(""), body)
}
