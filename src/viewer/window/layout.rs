//! Where the bars, the panel and the world lie in the window.

use egui::{Rect, pos2, vec2};

use super::bars::{MENU_HEIGHT, TABS_HEIGHT};
use super::screen::Screen;
use super::{panel, status_bar};
use crate::viewer::workspace::Pane;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// In pixels: the top of the area that the panes share, and its size.
    pub world_top: u32,
    pub world_size: [u32; 2],
    window: Rect,
    pixels_per_point: f32,
}

impl Layout {
    pub fn new(screen: &Screen, has_panel: bool, tab_count: usize) -> Self {
        let ([width, height], pixels_per_point) =
            (screen.size(), screen.window.scale_factor() as f32);
        let top = MENU_HEIGHT + if tab_count > 1 { TABS_HEIGHT } else { 0.0 };
        let [world_top, right, bottom] =
            [top, if has_panel { panel::WIDTH } else { 0.0 }, status_bar::HEIGHT]
                .map(|points| (points * pixels_per_point) as u32);
        Self {
            world_top,
            world_size: [width.saturating_sub(right), height.saturating_sub(world_top + bottom)],
            window: Rect::from_min_size(
                pos2(0.0, 0.0),
                vec2(width as f32, height as f32) / pixels_per_point,
            ),
            pixels_per_point,
        }
    }

    /// These are all in points.
    pub fn pane(&self, pane: Pane) -> Rect {
        let (corner, size) = ([pane.left, self.world_top], pane.size);
        let [corner, size] =
            [corner, size].map(|pair| pair.map(|pixels| pixels as f32 / self.pixels_per_point));
        Rect::from_min_size(corner.into(), size.into())
    }

    /// Between the bars.
    pub fn body(&self) -> Rect {
        self.pane(Pane { tab: 0, left: 0, size: self.world_size }).with_max_x(self.window.right())
    }

    pub fn panel(&self) -> Rect {
        self.body().with_min_x(self.world_size[0] as f32 / self.pixels_per_point)
    }

    pub fn menu_bar(&self) -> Rect {
        self.window.with_max_y(MENU_HEIGHT)
    }

    pub fn tab_bar(&self) -> Rect {
        self.window.with_min_y(MENU_HEIGHT).with_max_y(self.body().top())
    }

    pub fn status_bar(&self) -> Rect {
        self.window.with_min_y(self.body().bottom())
    }
}
