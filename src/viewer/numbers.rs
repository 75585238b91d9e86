//! Numbers of any size, short enough for the status bar.

use num_bigint::BigUint;

/// In full up to 15 digits, and past that the first four.
pub(super) fn readable(number: &BigUint) -> String {
    match u64::try_from(number) {
        Ok(number @ ..1_000_000_000_000_000) => indicatif::HumanCount(number).to_string(),
        _ => {
            let digits = number.to_string();
            format!("{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
        }
    }
}
