//! Takes off what may lie around a file's content: gzip, and an encoding other than UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::checkpoint;
use super::gzip::Unpacker;

const MAX_PNG_BYTES: u64 = 1 << 30;

pub(super) enum Content<'a> {
    Png(Vec<u8>),
    Checkpoint(Box<dyn Read + 'a>),
    Text(Box<dyn Read + 'a>),
}

pub(super) fn open<'a>(input: &'a mut dyn Read) -> io::Result<Content<'a>> {
    let (mut start, mut input) = peek(Box::new(input))?;
    if start.starts_with(&[0x1F, 0x8B]) {
        (start, input) = peek(Box::new(Unpacker::new(input)))?;
    }
    let encoding = match start[..] {
        _ if checkpoint::starts_one(&start) => return Ok(Content::Checkpoint(input)),
        [0x89, b'P', b'N', b'G', ..] => {
            let mut bytes = Vec::new();
            if input.take(MAX_PNG_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_PNG_BYTES {
                return Err(io::Error::other("it passes the limit of 1 GiB for a PNG"));
            }
            return Ok(Content::Png(bytes));
        }
        [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ => return Ok(Content::Text(input)),
    };
    let decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input);
    Ok(Content::Text(Box::new(decoded)))
}

/// The first eight bytes, and the input from its start.
fn peek<'a>(mut input: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}
