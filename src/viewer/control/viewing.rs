//! The commands that move the camera or change the looks.

use std::time::Duration;

use super::Controller;
use super::commands::View;
use crate::error::Result;
use crate::render::camera::Camera;
use crate::render::looks::{Colouring, Looks};
use crate::render::theme::THEMES;

/// An arrow key pans by this share of the viewport's shorter side.
const PAN_SHARE: f64 = 0.125;

/// No glide takes so long.
pub(in crate::viewer) const AT_ONCE: Duration = Duration::from_secs(60);

/// In pixels a cell, for a screen with few or many of them.
#[derive(Clone, Copy)]
pub(in crate::viewer) struct Scales {
    /// A pattern that is fitted gets no larger cells than this, and at launch room to grow.
    pub fit: f64,
    pub launch: f64,
    /// Sharp cells are worth more than the rest of a world that would fit at this scale or more.
    pub cropped: f64,
    /// From here on, the object under the pointer is named.
    pub naming: f64,
}

/// The one so many places after `current`, with the first after the last.
pub(super) fn round_from<T: Copy + PartialEq>(all: &[T], current: T, places: i32) -> T {
    let place = all.iter().position(|&one| one == current).unwrap_or(0) as i32 + places;
    all[place.rem_euclid(all.len() as i32) as usize]
}

impl View {
    /// Whether it puts an end to following.
    pub fn takes_the_helm(&self) -> bool {
        use View::{CentreOn, FitWorld, Middle, Pan, Scale, Zoom};
        matches!(self, Zoom(_) | Scale(_) | Pan(_) | FitWorld | Middle | CentreOn(_))
    }

    /// Does what needs no knowledge of the cells. A zoom is about the pixel `aim`.
    pub fn apply(self, camera: &mut Camera, looks: &mut Looks, aim: [f64; 2]) {
        match self {
            // Keys keep to powers of two, where cells are sharp.
            Self::Zoom(factor) => {
                camera.glide_to_scale(camera.target_scale().log2().round().exp2() * factor, aim)
            }
            Self::Scale(scale) => camera.glide_to_scale(scale, aim),
            Self::Pan(way) => {
                let [width, height] = camera.viewport();
                camera.glide_by(way.map(|sign| -sign * (PAN_SHARE * width.min(height)).ceil()));
            }
            Self::FitWorld => camera.fit_world(),
            Self::Middle => camera.look_at_middle(camera.scale()),
            Self::CentreOn(position) => camera.centre_on(&position),
            Self::GridLines => looks.grid_lines ^= true,
            Self::Invert => {
                let (shown, theme) = (looks.colours(), looks.theme);
                looks.alive = Some(shown.dead).filter(|&colour| colour != theme.alive);
                looks.dead = Some(shown.alive).filter(|&colour| colour != theme.dead);
            }
            Self::NextTheme => *looks = looks.with_theme(round_from(&THEMES, looks.theme, 1)),
            Self::SetLooks(new) => *looks = new,
            Self::FitPattern | Self::AutoFit | Self::NextColouring => {}
        }
    }
}

impl Controller {
    pub fn follows(&self) -> bool {
        self.follower.is_on()
    }

    /// Aims the camera at a world that it has not seen.
    pub(super) fn take_first_look(&mut self) -> Result<()> {
        let (world, Scales { launch, cropped, .. }) = (self.session.world(), self.scales);
        self.camera =
            Camera::new(world.grid(), self.looks.lattice(world.rule()), self.camera.pixels());
        self.follower.set(!world.grid().is_finite(), &mut self.camera);
        let has_soup = self.session.history().start().soup.is_some();
        if !has_soup && self.camera.scale() < launch / 2.0 || self.follower.is_on() {
            self.fit_pattern(launch)?;
        } else if (cropped..1.0).contains(&self.camera.scale()) {
            self.camera.look_at_middle(1.0);
        }
        Ok(())
    }

    pub(super) fn change_view(&mut self, command: View) -> Result<()> {
        if command.takes_the_helm() {
            self.follower.set(false, &mut self.camera);
        }
        let aim = self.aim();
        match command {
            View::FitWorld if !self.camera.grid().is_finite() => {
                self.fit_pattern(self.scales.fit)?
            }
            View::FitPattern => self.fit_pattern(self.scales.fit)?,
            View::AutoFit => self.follower.set(!self.follower.is_on(), &mut self.camera),
            View::NextColouring => {
                self.looks.colouring = round_from(&Colouring::ALL, self.looks.colouring, 1);
                self.tell(format!("colour by {}", self.looks.colouring.name()));
            }
            _ => command.apply(&mut self.camera, &mut self.looks, aim),
        }
        Ok(())
    }

    pub fn resize(&mut self, pixels: [u32; 2]) {
        self.camera.resize(pixels);
    }

    pub fn end_glide(&mut self) {
        self.camera.glide(AT_ONCE);
    }

    /// For the wheel, and a pinch.
    pub fn zoom_by(&mut self, factor: f64) {
        self.follower.set(false, &mut self.camera);
        self.camera.glide_to_scale(self.camera.target_scale() * factor, self.aim());
    }

    fn fit_pattern(&mut self, max_scale: f64) -> Result<()> {
        match self.session.world().bounds()? {
            Some(bounds) => self.camera.fit(&bounds, max_scale),
            None if self.camera.grid().is_finite() => self.camera.fit_world(),
            None => self.camera.look_at_middle(self.scales.launch),
        }
        Ok(())
    }
}
