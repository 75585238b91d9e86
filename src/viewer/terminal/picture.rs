//! The world as characters: a *dot* is a pixel of the camera, and a character has several.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::puzzle::BOARD_TEXT_ROWS;
use crate::error::Result;
use crate::render::camera::Camera;
use crate::render::colours::Colours;
use crate::render::software::SoftwareRenderer;
use crate::render::style::Style;
use crate::rule::colour::{Colour, blend};
use crate::viewer::control::Controller;
use crate::viewer::grid::GridController;
use crate::viewer::grid::preview::{FLOATING, FUTURE, PreviewCell, Quad};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GlyphMode {
    /// Eight dots in one colour.
    Braille,
    /// Two dots, each in its own colour.
    HalfBlocks,
    /// Two characters of text for each cell of the puzzle.
    Board,
}

impl GlyphMode {
    /// The dots of a character, across and down.
    fn dots(self) -> [f64; 2] {
        match self {
            Self::Braille => [2.0, 4.0],
            Self::HalfBlocks => [1.0, 2.0],
            Self::Board => [0.5, 1.0],
        }
    }

    /// The characters that some pixels from the left take.
    pub fn columns_of(self, pixels: u32) -> u16 {
        (f64::from(pixels) / self.dots()[0]) as u16
    }

    pub fn pixel_at(self, column: u16, row: u16) -> [f64; 2] {
        let [across, down] = self.dots();
        [(f64::from(column) * across).floor(), f64::from(row) * down]
    }

    pub fn pixels_in(self, area: Rect) -> [u32; 2] {
        let text_rows = if self == Self::Board { BOARD_TEXT_ROWS } else { 0 };
        self.pixel_at(area.width, area.height.saturating_sub(text_rows)).map(|side| side as u32)
    }
}

/// What lies behind a dot, and the cell on it.
#[derive(Clone, Copy)]
pub(super) struct Dot {
    pub ground: Colour,
    pub cell: Option<Colour>,
}

impl Dot {
    pub fn colour(self) -> Colour {
        self.cell.unwrap_or(self.ground)
    }
}

/// Keeps the dots until the cells, the camera or the colours change.
pub(super) struct DotBuffer {
    renderer: SoftwareRenderer,
    cache_key: Option<(u64, Camera, Style)>,
    dots: Vec<Dot>,
}

impl DotBuffer {
    pub fn new() -> Self {
        Self { renderer: SoftwareRenderer::new(Style::DEFAULT), cache_key: None, dots: Vec::new() }
    }

    pub fn update(&mut self, controller: &dyn Controller) -> Result<()> {
        let (scene, camera) = (controller.scene(), &controller.view().camera);
        let style = Style { grid_lines: false, icons: false, ..controller.view().style };
        let cache_key = Some((controller.revision(), camera.clone(), style));
        if std::mem::replace(&mut self.cache_key, cache_key) == self.cache_key {
            return Ok(());
        }
        self.renderer.style = style;
        let theme = style.colours();
        let ground =
            scene.world().map_or(theme.dead, |world| Colours::of(world.rule(), theme).of_state(0));
        let dot = |colour: Colour| match colour == ground || colour == theme.outside {
            true => Dot { ground: colour, cell: None },
            false => Dot { ground, cell: Some(colour) },
        };
        self.dots.clear();
        self.dots.extend(self.renderer.draw(&scene, camera)?.into_iter().map(dot));
        Ok(())
    }

    /// In reading order. There are none after an error.
    pub fn dots(&self) -> &[Dot] {
        &self.dots
    }

    /// With the selection, and the cells that a click would put down.
    fn marked(&self, controller: &GridController) -> Vec<Dot> {
        let (mut dots, [width, height]) = (self.dots.clone(), controller.view.camera.pixels());
        let marks = controller.marks();
        for (dot, index) in dots.iter_mut().zip(0..) {
            let middle = [index % width, index / width].map(|at| f64::from(at) + 0.5);
            if let Some((_, tint)) = marks.iter().rfind(|(outline, _)| encloses(outline, middle)) {
                dot.ground = blend(dot.ground, *tint, 1, 3);
            }
        }
        let future = controller.future_cells().into_iter().map(|cell| (cell, FUTURE));
        let placed = controller.preview().into_iter().map(|cell| (cell, FLOATING));
        for (PreviewCell { middle, side, .. }, colour) in future.chain(placed) {
            let [columns, rows] = [(middle[0], width), (middle[1], height)].map(|(at, end)| {
                let first = (at - side / 2.0).round();
                first as u32..((first + side.round().max(1.0)) as u32).min(end)
            });
            for index in rows.flat_map(|y| columns.clone().map(move |x| y * width + x)) {
                // The future does not hide the present.
                let dot = dots
                    .get_mut(index as usize)
                    .filter(|dot| colour != FUTURE || dot.cell.is_none());
                dot.into_iter().for_each(|dot| dot.cell = Some(colour));
            }
        }
        dots
    }

    pub fn draw(
        &self,
        controller: &dyn Controller,
        glyphs: GlyphMode,
        to_color: fn(Colour) -> Color,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        /// The bit of each dot of a Braille character, in reading order.
        const BITS: [u32; 8] = [1, 8, 2, 16, 4, 32, 64, 128];
        let dots =
            controller.downcast().map_or_else(|| self.dots.clone(), |grid| self.marked(grid));
        let ([across, down], width) =
            (glyphs.dots().map(|side| side as u32), controller.view().camera.pixels()[0]);
        for place in area.positions() {
            let first =
                u32::from(place.y - area.y) * down * width + u32::from(place.x - area.x) * across;
            let indices =
                (0..across * down).map(|at| (first + at / across * width + at % across) as usize);
            let Some(own) =
                indices.map(|index| dots.get(index).copied()).collect::<Option<Vec<Dot>>>()
            else {
                continue;
            };
            let (glyph, front, back) = match own[..] {
                [top, bottom] if top.colour() == bottom.colour() && top.cell.is_none() => {
                    (' ', top.ground, top.ground)
                }
                [top, bottom] => ('▀', top.colour(), bottom.colour()),
                _ => {
                    let bits: u32 =
                        own.iter().zip(BITS).filter_map(|(dot, bit)| dot.cell.map(|_| bit)).sum();
                    let glyph = char::from_u32(0x2800 + bits).filter(|_| bits != 0).unwrap_or(' ');
                    (
                        glyph,
                        mean(own.iter().filter_map(|dot| dot.cell)),
                        mean(own.iter().map(|dot| dot.ground)),
                    )
                }
            };
            buffer[place].set_char(glyph).set_fg(to_color(front)).set_bg(to_color(back));
        }
    }
}

fn encloses(outline: &Quad, [x, y]: [f64; 2]) -> bool {
    let is_right_of = |from: [f64; 2], to: [f64; 2]| {
        (to[0] - from[0]) * (y - from[1]) > (to[1] - from[1]) * (x - from[0])
    };
    (0..4).all(|corner| is_right_of(outline[corner], outline[(corner + 1) % 4]))
}

fn mean(colours: impl Iterator<Item = Colour>) -> Colour {
    colours.zip(1..).fold(Colour::default(), |mean, (colour, count)| blend(mean, colour, 1, count))
}

pub(super) fn color_mapping() -> fn(Colour) -> Color {
    match std::env::var("COLORTERM").as_deref() {
        Ok("truecolor" | "24bit") => |[red, green, blue]| Color::Rgb(red, green, blue),
        _ => nearest_xterm_colour,
    }
}

/// The nearest in xterm's cube of colours or its ramp of greys.
fn nearest_xterm_colour(colour: Colour) -> Color {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let nearest = |part: u8| {
        (0..6).min_by_key(|&level: &u8| LEVELS[usize::from(level)].abs_diff(part)).unwrap_or(0)
    };
    let [red, green, blue] = colour.map(nearest);
    let in_cube = (
        16 + 36 * red + 6 * green + blue,
        [red, green, blue].map(|level| LEVELS[usize::from(level)]),
    );
    let greys = (0..24).map(|step: u8| (232 + step, [8 + 10 * step; 3]));
    let distance = |(_, shown): &(u8, Colour)| {
        (0..3).map(|at| u32::from(shown[at].abs_diff(colour[at])).pow(2)).sum::<u32>()
    };
    Color::Indexed(greys.chain([in_cube]).min_by_key(distance).unwrap_or(in_cube).0)
}
