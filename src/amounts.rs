//! Counts, sizes and amounts of memory, as people type them.

use num_bigint::BigUint;

use crate::geometry::{GENERATION_BITS, last_generation};

/// `1000`, `1_000`, `1e6`, `2.5e3` or `2^40`.
pub(crate) fn count(text: &str) -> Result<u64, String> {
    let count = whole_number(text)?.and_then(|count| count.try_into().ok());
    count.ok_or_else(|| "it is past the limit of 2^64 - 1".to_owned())
}

/// A generation count, in the same notations as `count`.
pub(crate) fn generations(text: &str) -> Result<BigUint, String> {
    let count = whole_number(text)?.filter(|count| *count <= last_generation());
    count.ok_or_else(|| format!("it is past the limit of 2^{GENERATION_BITS}"))
}

/// `None` if it is far past every limit.
fn whole_number(text: &str) -> Result<Option<BigUint>, String> {
    const EXPECTED: &str = "expected a whole number such as 1000, 1e6 or 2^40";
    let text = text.replace('_', "").to_ascii_lowercase();
    let number = |digits: &str| {
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(EXPECTED);
        }
        Ok(digits.parse::<BigUint>().ok().filter(|number| *number <= last_generation()))
    };
    let small =
        |number: Option<BigUint>| u32::try_from(number?).ok().filter(|&n| n <= 2 * GENERATION_BITS);
    let power = |base: Option<BigUint>, exponent: Option<u32>| Some(base?.pow(exponent?));
    Ok(if let Some((base, exponent)) = text.split_once('^') {
        power(number(base)?, small(number(exponent)?))
    } else if let Some((mantissa, exponent)) = text.split_once('e') {
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let fraction = fraction.trim_end_matches('0');
        let zeros =
            small(number(exponent)?).map(|exponent| exponent.checked_sub(fraction.len() as u32));
        let scale =
            power(Some(10_u8.into()), zeros.map(|zeros| zeros.ok_or(EXPECTED)).transpose()?);
        number(&format!("{whole}{fraction}"))?.zip(scale).map(|(a, b)| a * b)
    } else {
        number(&text)?
    })
}

/// `N` or `WxH`.
pub(crate) fn size(text: &str) -> Result<(u64, u64), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = count(width).ok().zip(count(height).ok());
    size.ok_or_else(|| {
        "expected a side such as 1024, or a width and height such as 200x100".to_owned()
    })
}

/// `512M`, `4GiB` or a number of bytes. A unit is a power of 1024, however it is spelled.
pub(crate) fn bytes(text: &str) -> Result<u64, String> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * 1024_f64.powi(power as i32)) as u64)
        }
        _ => Err("expected an amount of memory such as 512M or 4G".to_owned()),
    }
}

/// A list of arithmetic progressions, each with a first value, a step and the index after its last
/// value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progressions(Vec<[u64; 3]>);

impl Progressions {
    pub fn new(first: u64, last: u64, step: u64) -> Option<Self> {
        let count = last.checked_sub(first)?.checked_div(step)?.saturating_add(1);
        Some(Self(vec![[first, step, count]]))
    }

    pub fn followed_by(mut self, more: Self) -> Self {
        let before = self.len();
        let moved = |[first, step, end]: [u64; 3]| [first, step, end.saturating_add(before)];
        self.0.extend(more.0.into_iter().map(moved));
        self
    }

    pub fn len(&self) -> u64 {
        self.0.last().map_or(0, |&[.., end]| end)
    }

    /// The index is below `len`.
    pub fn at(&self, index: u64) -> u64 {
        let (before, rest) = self.0.split_at(self.0.partition_point(|&[.., end]| end <= index));
        let [first, step, _] = rest[0];
        first + (index - before.last().map_or(0, |&[.., end]| end)) * step
    }
}

impl FromIterator<u64> for Progressions {
    fn from_iter<I: IntoIterator<Item = u64>>(values: I) -> Self {
        Self(values.into_iter().zip(1..).map(|(value, end)| [value, 1, end]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_or_refused() {
        let good = [
            ("0", 0),
            ("1_000", 1000),
            ("1e6", 1_000_000),
            ("2.50E3", 2500),
            ("2^40", 1 << 40),
            ("9.007199254740993e15", 9_007_199_254_740_993),
            ("18446744073709551615", u64::MAX),
        ];
        for (text, value) in good {
            assert_eq!(count(text), Ok(value), "{text}");
        }
        for text in ["", "-1", "1.5", "1.25e1", "1e", "e3", "2^", "1e-3", "1,000", "ten"] {
            assert!(count(text).unwrap_err().contains("whole number"), "{text}");
        }
        for text in ["2^64", "1e20", "18446744073709551616", "2^99999999999999999999"] {
            assert!(count(text).unwrap_err().contains("limit"), "{text}");
        }
    }

    #[test]
    fn sizes_and_amounts_of_memory() {
        assert_eq!(size("200x100"), Ok((200, 100)));
        assert_eq!(size("2^16"), Ok((65_536, 65_536)));
        assert!(size("3x").is_err() && size("1x2x3").is_err());
        assert_eq!(bytes("1.5GiB"), Ok(3 << 29));
        assert_eq!(bytes("512m"), Ok(512 << 20));
        assert_eq!(bytes("4096"), Ok(4096));
        assert!(["", "0", "-1G", "4Q", "nan", "inf"].iter().all(|text| bytes(text).is_err()));
    }
}
