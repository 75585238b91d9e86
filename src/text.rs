//! Detects the encoding of text and decodes it, and handles invisible characters.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The encoding is guessed from this much of the start.
const SAMPLE_BYTES: u64 = 1 << 16;

/// The input as UTF-8.
pub(crate) fn decoded(mut input: impl Read) -> io::Result<impl Read> {
    let (mut sample, mut detector) = (Vec::new(), EncodingDetector::new(Iso2022JpDetection::Deny));
    let length = input.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    detector.feed(&sample, (length as u64) < SAMPLE_BYTES);
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(sample).chain(input));
    Ok(WithoutPadding { text, is_after_nul: false })
}

/// Drops a NUL between characters, which UTF-16 without a byte order mark leaves there. Several in
/// a row are damage, and stay for the reader to refuse.
struct WithoutPadding<R> {
    text: R,
    is_after_nul: bool,
}

impl<R: Read> Read for WithoutPadding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, mut kept) = (self.text.read(buffer)?, 0);
        if !buffer[..count].contains(&0) {
            self.is_after_nul = false;
            return Ok(count);
        }
        for index in 0..count {
            let byte = buffer[index];
            buffer[kept] = byte;
            kept += usize::from(std::mem::replace(&mut self.is_after_nul, byte == 0) || byte != 0);
        }
        if kept == 0 { self.read(buffer) } else { Ok(kept) }
    }
}

/// Forums and word processors put these into long words, to break the line or set its direction.
pub(crate) fn is_zero_width(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}')
}

pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || is_zero_width(character)
}

/// The text as it looks: other spaces become plain ones, and zero-width characters are dropped.
pub(crate) fn normalised(text: &str) -> String {
    let seen = text.chars().filter(|&character| !is_zero_width(character));
    seen.map(
        |character| {
            if character.is_whitespace() && !character.is_ascii() { ' ' } else { character }
        },
    )
    .collect()
}

/// Quotes the text for a shell, if needed.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|sign| sign.is_alphanumeric() || "._-/,:+".contains(sign));
    if is_plain && !text.is_empty() {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "'\\''"))
    }
}

/// One of `all`, by its name in any letter case.
pub(crate) fn choice<T: Copy, S: AsRef<str>>(
    text: &str,
    all: &[T],
    name: impl Fn(T) -> S,
) -> Result<T, String> {
    let found = all.iter().copied().find(|&one| name(one).as_ref().eq_ignore_ascii_case(text));
    let names = || Vec::from_iter(all.iter().map(|&one| name(one).as_ref().to_owned())).join(", ");
    found.ok_or_else(|| format!("the choices are {}", names()))
}
