//! Encodes a looping GIF, a frame at a time.

use std::io::{self, Write};

/// From 1 for the best palette to 30 for the quickest, if a frame has more than 256 colours.
const SPEED: i32 = 10;

pub(super) struct GifEncoder<W: Write> {
    encoder: gif::Encoder<W>,
    size: [u16; 2],
    frames_per_second: u64,
    frames: u64,
}

impl<W: Write> GifEncoder<W> {
    pub fn new(out: W, size: [u32; 2], frames_per_second: u32) -> io::Result<Self> {
        let size = size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(out, size[0], size[1], &[]).map_err(failure)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
        Ok(Self { encoder, size, frames_per_second: frames_per_second.into(), frames: 0 })
    }

    /// Adds RGB pixels that last for this many frames.
    pub fn add(&mut self, pixels: &[u8], frames: u64) -> io::Result<()> {
        let mut frame = gif::Frame::from_rgb_speed(self.size[0], self.size[1], pixels, SPEED);
        // In hundredths of a second, rounded so that the errors do not add up.
        let time_of = |frames: u64| 100 * frames / self.frames_per_second;
        frame.delay = (time_of(self.frames + frames) - time_of(self.frames)) as u16;
        self.frames += frames;
        self.encoder.write_frame(&frame).map_err(failure)
    }

    pub fn finish(self) -> io::Result<W> {
        self.encoder.into_inner().map_err(failure)
    }
}

fn failure(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
