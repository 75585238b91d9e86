//! Takes off what may lie around a file's content: gzip, and an encoding other than UTF-8.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// A gzip may unpack to this much, and to `MAX_RATIO` times its own size on top of that.
const FREE_BYTES: u64 = 32 << 20;
const MAX_RATIO: u64 = 100;

const MAX_PNG_BYTES: u64 = 1 << 30;

pub(super) enum Content<'a> {
    Png(Vec<u8>),
    Text(Box<dyn Read + 'a>),
}

pub(super) fn open<'a>(input: &'a mut dyn Read) -> io::Result<Content<'a>> {
    let (mut start, mut input) = peek(Box::new(input))?;
    if start.starts_with(&[0x1F, 0x8B]) {
        let packed = Rc::new(Cell::new(0));
        let decoder = MultiGzDecoder::new(Counted { input, bytes: Rc::clone(&packed) });
        (start, input) = peek(Box::new(Unpacked { decoder, packed, bytes: 0 }))?;
    }
    let encoding = match start[..] {
        [0x89, b'P', b'N', b'G', ..] => {
            let mut bytes = Vec::new();
            if input.take(MAX_PNG_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_PNG_BYTES {
                return Err(io::Error::other("it passes the limit of 1 GiB for a PNG"));
            }
            return Ok(Content::Png(bytes));
        }
        [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80] => UTF_16BE,
        _ => return Ok(Content::Text(input)),
    };
    let decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input);
    Ok(Content::Text(Box::new(decoded)))
}

/// The first four bytes, and the input from its start.
fn peek<'a>(mut input: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

struct Counted<R> {
    input: R,
    bytes: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&count| self.bytes.update(|bytes| bytes + count as u64))
    }
}

struct Unpacked<R> {
    decoder: R,
    packed: Rc<Cell<u64>>,
    bytes: u64,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("the gzip is damaged or cut short: {error}"))
        })?;
        self.bytes += count as u64;
        if self.bytes > FREE_BYTES + MAX_RATIO * self.packed.get() {
            return Err(io::Error::other(format!(
                "it unpacks past the limit of 32 MiB and {MAX_RATIO} times its size\n\
                 if you trust it, unpack it with gunzip first"
            )));
        }
        Ok(count)
    }
}
