//! The commands that move the camera or change the style.

use std::time::Duration;

use super::Controller;
use super::commands::View;
use super::follower::Follower;
use super::state::ViewState;
use crate::error::Result;
use crate::render::camera::Camera;
use crate::render::style::Colouring;
use crate::render::theme::THEMES;

/// An arrow key pans by this share of the viewport's shorter side.
const PAN_SHARE: f64 = 0.125;

/// Longer than any camera animation.
pub(in crate::viewer) const INSTANTLY: Duration = Duration::from_secs(60);

/// The item that is `places` after `current`, wrapping around.
pub(in crate::viewer) fn cycle<T: Copy + PartialEq>(all: &[T], current: T, places: i32) -> T {
    let place = all.iter().position(|&one| one == current).unwrap_or(0) as i32 + places;
    all[place.rem_euclid(all.len() as i32) as usize]
}

impl ViewState {
    /// Carries out the commands that do not depend on the cells.
    pub fn apply(&mut self, command: View) {
        use View::{CentreOn, FitWorld, Middle, Pan, Scale, Zoom};
        if matches!(command, Zoom(_) | Scale(_) | Pan(_) | FitWorld | Middle | CentreOn(_)) {
            self.set_following(false);
        }
        let aim = self.aim();
        let Self { camera, style, .. } = self;
        match command {
            // Keys keep to powers of two, where cells are sharp.
            Zoom(factor) => {
                camera.glide_to_scale(camera.target_scale().log2().round().exp2() * factor, aim)
            }
            Scale(scale) => camera.glide_to_scale(scale, aim),
            Pan(way) => {
                let [width, height] = camera.viewport();
                camera.glide_by(way.map(|sign| -sign * (PAN_SHARE * width.min(height)).ceil()));
            }
            FitWorld => camera.fit_world(),
            Middle => camera.look_at_middle(camera.scale()),
            CentreOn(position) => camera.centre_on(&position),
            View::GridLines => style.grid_lines ^= true,
            View::Invert => {
                let (shown, theme) = (style.colours(), style.theme);
                style.alive = Some(shown.dead).filter(|&colour| colour != theme.alive);
                style.dead = Some(shown.alive).filter(|&colour| colour != theme.dead);
            }
            View::NextTheme => *style = style.with_theme(cycle(&THEMES, style.theme, 1)),
            View::SetStyle(new) => *style = new,
            View::AutoFit => self.set_following(!self.follower.is_on),
            View::FitPattern | View::FitSelection | View::NextColouring => {}
        }
    }

    pub fn next_colouring(&mut self) {
        self.style.colouring = cycle(&Colouring::ALL, self.style.colouring, 1);
        self.tell(format!("colour by {}", self.style.colouring.name()));
    }
}

impl dyn Controller {
    pub(super) fn change_view(&mut self, command: View) -> Result<()> {
        let fits = matches!(command, View::FitPattern)
            || matches!(command, View::FitWorld) && !self.simulation().grid().is_finite();
        match command {
            View::FitWorld if fits => self.view_mut().set_following(false),
            command => self.view_mut().apply(command),
        }
        if fits { self.fit_pattern() } else { Ok(()) }
    }

    /// If a model was shown whole, or a pattern by auto-fit, it still is afterwards.
    pub(in crate::viewer) fn resize(&mut self, pixels: [u32; 2]) {
        let is_a_model = self.scene().world().is_none();
        let ViewState { camera, follower, .. } = self.view_mut();
        if camera.pixels() == pixels.map(|side| side.max(1)) {
            return;
        }
        let was_whole = *camera == Camera::new(camera.grid(), camera.lattice(), camera.pixels());
        camera.resize(pixels);
        *follower = Follower::new(follower.is_on);
        if is_a_model && was_whole {
            camera.fit_world();
        }
    }
}
