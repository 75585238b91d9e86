//! Draws a world as RGBA pixels in main memory.

use super::camera::Camera;
use super::offscreen::{OffscreenRenderer, in_bands};
use super::region::{DEFAULT_SIDE, FOLLOWED_SCALE, Region};
use super::scene::Scene;
use super::style::Style;
use super::theme::Theme;
use crate::error::{Error, Result};
use crate::geometry::{Rectangle, point, rectangle_at};
use crate::world::World;

/// So that a picture takes at most 1 GiB.
const MAX_SIDE: u32 = 16_384;

/// What a [`Picture`] shows. By default that is the whole of a finite grid, or else all live cells,
/// in up to 1024 pixels a side.
///
/// ```
/// let options = toruslife::PictureOptions::default().region(-8, -4, 16, 8).theme("paper");
/// let picture = toruslife::World::infinite()?.picture(&options)?;
/// assert_eq!(picture.width, 2 * picture.height);
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PictureOptions {
    pixels: Option<[u32; 2]>,
    longest_side: Option<u32>,
    pub(crate) cells: Option<Rectangle>,
    theme: Option<String>,
}

impl PictureOptions {
    /// Sets the size of the picture, up to 16,384 pixels a side.
    pub fn pixels(self, width: u32, height: u32) -> Self {
        Self { pixels: Some([width, height]), ..self }
    }

    /// Gives the picture the shape of what it shows, with at most this many pixels a side and 16 a
    /// cell. Along an infinite side, it shows the live cells and a narrow margin.
    pub fn within(self, pixels: u32) -> Self {
        Self { longest_side: Some(pixels), ..self }
    }

    /// Shows the rectangle of cells whose top-left cell is at (`x`, `y`).
    pub fn region(self, x: i64, y: i64, width: u32, height: u32) -> Self {
        Self { cells: Some(rectangle_at(&point(x, y), [width, height])), ..self }
    }

    /// Sets the colours: `night`, `paper`, `amber`, `ocean`, `neon`, `mono` or `clear`.
    pub fn theme(self, name: &str) -> Self {
        Self { theme: Some(name.to_owned()), ..self }
    }
}

/// The pixels that [`World::picture`] draws.
///
/// ```
/// use toruslife::{PictureOptions, World};
///
/// let mut world = World::torus(2, 1)?;
/// world.set_cell(0, 0, true)?;
/// let picture = world.picture(&PictureOptions::default().pixels(2, 1).theme("mono"))?;
/// assert_eq!(picture.rgba, [0, 0, 0, 255, 255, 255, 255, 255]);
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The number of columns of pixels.
    pub width: u32,
    /// The number of rows of pixels.
    pub height: u32,
    /// Four bytes for each pixel in reading order: red, green and blue in sRGB, and an alpha of
    /// 255.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut it| it.write_image_data(&self.rgba));
        written.map(|()| bytes).map_err(|error| invalid!("cannot make a PNG: {error}"))
    }
}

/// The cells of a picture of whatever lives within these bounds.
pub(crate) fn with_margin(bounds: Option<Rectangle>) -> Rectangle {
    const MARGIN_CELLS: u8 = 2;
    bounds.unwrap_or_default().map(|side| side.start - MARGIN_CELLS..side.end + MARGIN_CELLS)
}

impl World {
    /// Draws the world. It needs no graphics adapter, and draws no grid lines.
    pub fn picture(&self, options: &PictureOptions) -> Result<Picture> {
        let theme = options.theme.as_deref().map_or(Ok(Theme::DEFAULT), Theme::named);
        let style = Style::DEFAULT.with_theme(theme.map_err(Error::Invalid)?);
        let region = match &options.cells {
            Some(cells) if cells.iter().any(|side| side.is_empty()) => {
                bail!("a region needs at least one cell")
            }
            Some(cells) => Region::Cells(cells.clone()),
            None if options.longest_side.is_some() && !self.grid().is_finite() => {
                Region::Cells(with_margin(self.bounds()?))
            }
            None => Region::All,
        };
        let lattice = style.lattice(self.rule());
        let usual = || {
            <[u64; 2]>::from(region.default_pixels(
                self.grid(),
                lattice,
                options.longest_side.unwrap_or(DEFAULT_SIDE),
            ))
            .map(|side| side as u32)
        };
        let size @ [width, height] = options.pixels.unwrap_or_else(usual);
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            bail!("a picture cannot be {width}x{height}: each side is 1 to {MAX_SIDE} pixels");
        }
        let (mut camera, mut rgba) = (Camera::new(self.grid(), lattice, size), Vec::new());
        region.show(&mut camera, |camera| {
            self.bounds()?.inspect(|bounds| camera.fit(bounds, FOLLOWED_SCALE));
            Ok(())
        })?;
        let scene = Scene::Cells(self);
        let mut renderer = OffscreenRenderer::new(None, &scene, style);
        for band in in_bands(&camera, renderer.tile_size(), |tile| renderer.draw(&scene, tile)) {
            Error::if_set(self.interrupt().flag())?;
            rgba.extend(
                band?.into_iter().flat_map(|[red, green, blue]| [red, green, blue, u8::MAX]),
            );
        }
        Ok(Picture { width, height, rgba })
    }
}
