//! Rule strings to [`Rule`]s.

use std::str::FromStr;

use super::{Neighbourhood, Rule};
use crate::error::{Error, Result};

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text.trim()).map_err(|reason| Error::Rule { text: text.to_owned(), reason })
    }
}

const SUPPORTED: &str = "write a birth and survival rule such as B3/S23, B2/S34H or B1/S1V";

fn parse(text: &str) -> Result<Rule, String> {
    let upper = text.to_ascii_uppercase();
    if upper == "LIFE" {
        return Ok(Rule::default());
    }
    let (body, neighbourhood) = match upper.as_bytes() {
        [.., b'V'] => (&upper[..upper.len() - 1], Neighbourhood::VonNeumann),
        [.., b'H'] => (&upper[..upper.len() - 1], Neighbourhood::Hexagonal),
        _ => (upper.as_str(), Neighbourhood::Moore),
    };
    if let Some(family) = unsupported_family(body) {
        return Err(format!("{family} are not supported; {SUPPORTED}"));
    }
    let (birth, survival) =
        split_counts(body).ok_or_else(|| format!("it is not a known rule; {SUPPORTED}"))?;
    Ok(Rule::from_counts(
        parse_counts(birth, neighbourhood)?,
        parse_counts(survival, neighbourhood)?,
        neighbourhood,
    ))
}

/// The birth digits and the survival digits, in whichever order and spelling they came.
fn split_counts(body: &str) -> Option<(&str, &str)> {
    let second_letter = body.rfind(['B', 'S']).filter(|&at| at > 0);
    let (first, second) = match (body.split_once('/'), second_letter) {
        (Some(halves), _) => halves,
        (None, Some(at)) => body.split_at(at),
        (None, None) if body.starts_with(['B', 'S']) => (body, ""),
        (None, None) => return None,
    };
    // With no letter at all, survival comes first.
    let (birth, survival) = if first.starts_with('B') || second.starts_with('S') {
        (first, second)
    } else {
        (second, first)
    };
    let birth = birth.strip_prefix('B').unwrap_or(birth);
    let survival = survival.strip_prefix('S').unwrap_or(survival);
    let only_digits = birth.chars().chain(survival.chars()).all(|c| c.is_ascii_digit());
    only_digits.then_some((birth, survival))
}

fn parse_counts(digits: &str, neighbourhood: Neighbourhood) -> Result<u16, String> {
    digits.bytes().try_fold(0, |counts, digit| {
        let (count, most) = (u32::from(digit - b'0'), neighbourhood.size());
        if count > most {
            return Err(format!("a cell has {most} neighbours, so it cannot count {count}"));
        }
        Ok(counts | 1 << count)
    })
}

/// Recognises Golly's other families, so that the error can name them.
fn unsupported_family(body: &str) -> Option<&'static str> {
    let numbered = |letter: char| {
        body.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_arrangement = body
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_digit() && b"-ACEIJKNQRTWYZ".contains(&pair[1]));
    if body.contains(':') {
        Some("grid suffixes in this place")
    } else if body.starts_with("MAP") {
        Some("MAP rules")
    } else if numbered('R') || body.matches(',').count() == 4 {
        Some("Larger than Life and cyclic rules")
    } else if numbered('W') {
        Some("Wolfram rules")
    } else if body.matches('/').count() == 2 {
        Some("Generations rules")
    } else if has_arrangement && numbered('B') {
        Some("isotropic rules")
    } else {
        None
    }
}
