//! Parsers for the values of options.

use std::path::PathBuf;
use std::time::Duration;

use num_bigint::{BigInt, BigUint};

use crate::amounts::generations;
use crate::render::region::Region;
use crate::row_schedule::RowSchedule;

/// `X,Y,W,H` or `all`.
pub(super) fn region(text: &str) -> Result<Region, String> {
    let along = |first: &str, side: &str| {
        let (sign, digits) =
            first.trim().strip_prefix('-').map_or((1, first.trim()), |digits| (-1, digits));
        let first: BigInt = sign * BigInt::from(generations(digits).ok()?);
        let side = generations(side.trim()).ok().filter(|side| side.bits() > 0)?;
        Some(first.clone()..first + BigInt::from(side))
    };
    let region = match text.split(',').collect::<Vec<&str>>()[..] {
        [word] if word.eq_ignore_ascii_case("all") => Some(Region::All),
        [x, y, width, height] => {
            along(x, width).zip(along(y, height)).map(|cells| Region::Cells(cells.into()))
        }
        _ => None,
    };
    region.ok_or_else(|| {
        "expected `all`, or a top-left position and a size, such as -50,0,200,100".to_owned()
    })
}

/// A number of generations that is at least 1.
pub(super) fn interval(text: &str) -> Result<BigUint, String> {
    Some(generations(text)?)
        .filter(|count| count.bits() > 0)
        .ok_or_else(|| "it is at least 1".to_owned())
}

/// An interval, or `log:N` for N rows in each decade.
pub(super) fn schedule(text: &str) -> Result<RowSchedule, String> {
    const MOST: u32 = RowSchedule::MAX_PER_DECADE;
    let text = text.to_ascii_lowercase();
    let Some(rest) = text.strip_prefix("log") else {
        return interval(&text).map(RowSchedule::Every);
    };
    let rows = rest
        .strip_prefix(':')
        .and_then(|rows| rows.trim().parse().ok())
        .filter(|rows| (1..=MOST).contains(rows));
    rows.map(RowSchedule::PerDecade)
        .ok_or_else(|| format!("expected log:N, with 1 to {MOST} rows in a decade, such as log:10"))
}

pub(super) fn position(text: &str) -> Result<[i64; 2], String> {
    pair(text).ok_or_else(|| "expected X,Y with two whole numbers, such as 10,-5".to_owned())
}

pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds, such as 600 or 0.5".to_owned())
}

pub(super) fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or_else(|| "it is not a folder".to_owned())
}

/// `X,Y`.
pub(super) fn pair<T: std::str::FromStr>(text: &str) -> Option<[T; 2]> {
    let (x, y) = text.split_once(',')?;
    Some([x.trim().parse().ok()?, y.trim().parse().ok()?])
}
