//! Where the bars, the panel and the world lie in the window.

use egui::{Rect, Vec2, pos2, vec2};

use super::bars::{MENU_HEIGHT, TABS_HEIGHT};
use super::screen::Screen;
use super::{panel, status_bar, toolbar};
use crate::viewer::control::actions::Front;
use crate::viewer::workspace::Pane;

/// A window that is narrower or lower, as a phone's is, has a toolbar instead of the menu bar. If
/// it is upright, the panel lies below the world, and takes this share of the height.
const COMPACT_SIZE: Vec2 = vec2(560.0, 440.0);
const PANEL_SHARE: f32 = 0.5;

pub(super) fn is_compact(window: Rect) -> bool {
    window.width() < COMPACT_SIZE.x || window.height() < COMPACT_SIZE.y
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// In pixels: the top of the area that the panes share, and its size.
    pub world_top: u32,
    pub world_size: [u32; 2],
    pub window: Rect,
    /// The heights of the menu bar and the status bar, in points.
    bars: [f32; 2],
    is_upright: bool,
    pixels_per_point: f32,
}

impl Layout {
    pub fn new(screen: &Screen, front: Front, has_panel: bool, tab_count: usize) -> Self {
        let ([width, height], pixels_per_point) =
            (screen.size(), screen.window.scale_factor() as f32);
        let size = vec2(width as f32, height as f32) / pixels_per_point;
        let window = Rect::from_min_size(pos2(0.0, 0.0), size);
        let bars @ [menus, status] = match front {
            Front::Embed => [0.0, toolbar::HEIGHT],
            _ if is_compact(window) => [toolbar::HEIGHT, status_bar::HEIGHT],
            _ => [MENU_HEIGHT, status_bar::HEIGHT],
        };
        let is_upright = is_compact(window) && size.y > size.x;
        let [right, below] = match has_panel {
            true if is_upright => [0.0, PANEL_SHARE * size.y],
            true => [panel::WIDTH, 0.0],
            false => [0.0; 2],
        };
        let top = menus + if tab_count > 1 { TABS_HEIGHT } else { 0.0 };
        let [world_top, right, bottom] =
            [top, right, below + status].map(|points| (points * pixels_per_point) as u32);
        let world_size = [width.saturating_sub(right), height.saturating_sub(world_top + bottom)];
        Self { world_top, world_size, window, bars, is_upright, pixels_per_point }
    }

    /// These are all in points.
    pub fn pane(&self, pane: Pane) -> Rect {
        let (corner, size) = ([pane.left, self.world_top], pane.size);
        let [corner, size] =
            [corner, size].map(|pair| pair.map(|pixels| pixels as f32 / self.pixels_per_point));
        Rect::from_min_size(corner.into(), size.into())
    }

    fn world(&self) -> Rect {
        self.pane(Pane { tab: 0, left: 0, size: self.world_size })
    }

    /// Between the bars.
    pub fn body(&self) -> Rect {
        self.window.with_min_y(self.world().top()).with_max_y(self.status_bar().top())
    }

    pub fn panel(&self) -> Rect {
        match self.is_upright {
            true => self.body().with_min_y(self.world().bottom()),
            false => self.body().with_min_x(self.world().right()),
        }
    }

    pub fn menu_bar(&self) -> Rect {
        self.window.with_max_y(self.bars[0])
    }

    pub fn tab_bar(&self) -> Rect {
        self.window.with_min_y(self.bars[0]).with_max_y(self.world().top())
    }

    pub fn status_bar(&self) -> Rect {
        self.window.with_min_y(self.window.bottom() - self.bars[1])
    }
}
