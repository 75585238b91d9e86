//! Picture and film files. Frames go straight through, so memory does not grow with their number.

mod animation;
mod ffmpeg;
mod gif;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
use crate::rule::colour::Colour;
use ffmpeg::Ffmpeg;
use gif::GifEncoder;

/// A PNG is written a band at a time, and a frame of a film as a whole.
const MAX_PNG_SIDE: u64 = 65_536;
const MAX_FILM_SIDE: u64 = 8192;

pub(crate) const FILM_GENERATIONS: u8 = 100;
pub(crate) const MAX_FRAMES: u64 = 10_000_000;

/// The least digits of the numbers in a series of PNGs.
const LEAST_DIGITS: usize = 4;

/// Browsers slow down a GIF that asks for more.
const MAX_GIF_RATE: u32 = 50;

/// Whole rows of a frame, from the top.
pub(crate) type Bands<'a> = &'a mut dyn Iterator<Item = Result<Vec<Colour>>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Png,
    Gif,
    /// With ffmpeg's name for the container.
    Video(&'static str),
}

impl Medium {
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().map(|end| end.to_string_lossy().to_ascii_lowercase()).as_deref() {
            Some("png") => Ok(Self::Png),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Video("mp4")),
            Some("webm") => Ok(Self::Video("webm")),
            _ => Err(invalid!(
                "cannot tell what to make from the name {}; end it in .png, .gif, .mp4 or .webm",
                path.display()
            )),
        }
    }

    pub fn check_rate(self, frames_per_second: u32) -> Result<()> {
        if self == Self::Gif && !(1..=MAX_GIF_RATE).contains(&frames_per_second) {
            bail!("a GIF has at least 1 and at most {MAX_GIF_RATE} frames a second");
        }
        Ok(())
    }

    pub fn checked_size(self, (width, height): (u64, u64)) -> Result<[u32; 2]> {
        let (noun, most) =
            if self == Self::Png { ("picture", MAX_PNG_SIDE) } else { ("film", MAX_FILM_SIDE) };
        if [width, height].iter().all(|side| (1..=most).contains(side)) {
            return Ok([width as u32, height as u32]);
        }
        Err(invalid!("a {noun} cannot be {width}x{height}: each side is 1 to {most} pixels"))
    }
}

fn write_bands(bands: Bands, out: &mut dyn Write) -> io::Result<()> {
    for band in bands {
        out.write_all(band?.as_flattened())?;
    }
    Ok(())
}

pub(crate) fn write_png(path: &Path, [width, height]: [u32; 2], bands: Bands) -> Result<()> {
    AtomicFile::write(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        write_bands(bands, &mut stream)?;
        stream.finish()?;
        Ok(writer.finish()?)
    })
}

/// Whether a series of PNGs that is named after `path` may write this file.
pub(crate) fn is_frame_of(path: &Path, file: &Path) -> bool {
    let number = || {
        let (stem, name) = (path.file_stem()?.to_str()?, file.file_name()?.to_str()?);
        name.strip_prefix(stem)?.strip_prefix('-')?.strip_suffix(".png")
    };
    let is_number = |text: &str| text.len() >= LEAST_DIGITS && text.parse::<u64>().is_ok();
    path.parent() == file.parent() && number().is_some_and(is_number)
}

enum FilmSink {
    /// With the digits of each file's number.
    Series(usize),
    Gif(GifEncoder<AtomicFile>),
    Video(Ffmpeg),
}

/// Dropping it without `finish` leaves no file, but for those of a series that are whole.
pub(crate) struct Film {
    path: PathBuf,
    size: [u32; 2],
    frames: u64,
    sink: FilmSink,
}

impl Film {
    pub fn create(
        path: &Path,
        size: [u32; 2],
        frames_per_second: u32,
        most_frames: u64,
    ) -> Result<Self> {
        let start_gif = || GifEncoder::new(AtomicFile::create(path)?, size, frames_per_second);
        let sink = match Medium::of_path(path)? {
            Medium::Png => FilmSink::Series((most_frames - 1).to_string().len().max(LEAST_DIGITS)),
            Medium::Gif => FilmSink::Gif(start_gif().map_err(Error::writing(path))?),
            Medium::Video(container) => FilmSink::Video(
                Ffmpeg::start(path, container, size, frames_per_second)
                    .map_err(Error::writing(path))?,
            ),
        };
        Ok(Self { path: path.to_owned(), size, frames: 0, sink })
    }

    /// Adds a picture that lasts for several frames. A GIF holds it only once.
    #[cfg(feature = "window")]
    pub fn hold(&mut self, pixels: &[Colour], frames: u32) -> Result<()> {
        let bands = || [Ok(pixels.to_vec())].into_iter();
        match self.sink {
            FilmSink::Gif(_) => self.add_lasting(&mut bands(), frames.into()),
            _ => (0..frames).try_for_each(|_| self.add(&mut bands())),
        }
    }

    pub fn add(&mut self, bands: Bands) -> Result<()> {
        self.add_lasting(bands, 1)
    }

    fn add_lasting(&mut self, bands: Bands, frames: u64) -> Result<()> {
        let index = self.frames;
        self.frames += frames;
        let written = match &mut self.sink {
            FilmSink::Series(digits) => {
                let mut name = self.path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("-{index:0digits$}.png", digits = *digits));
                return write_png(&self.path.with_file_name(name), self.size, bands);
            }
            FilmSink::Gif(encoder) => {
                let mut pixels: Vec<u8> = Vec::new();
                write_bands(bands, &mut pixels).and_then(|()| encoder.add(&pixels, frames))
            }
            FilmSink::Video(ffmpeg) => write_bands(bands, ffmpeg),
        };
        written.map_err(Error::writing(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let finished = match self.sink {
            FilmSink::Series(_) => Ok(()),
            FilmSink::Gif(encoder) => encoder.finish().and_then(AtomicFile::commit),
            FilmSink::Video(ffmpeg) => ffmpeg.finish(),
        };
        finished.map_err(Error::writing(&self.path))
    }
}
