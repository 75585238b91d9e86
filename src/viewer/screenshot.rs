//! Saves what the window shows of the world, in the current folder.

use std::path::PathBuf;

use crate::film::write_png;
use crate::render::camera::Camera;
use crate::render::photo::Photographer;
use crate::world::World;

/// Returns what to tell the user.
pub(super) fn save(photographer: &mut Photographer, world: &World, camera: &Camera) -> String {
    let mut names =
        (1..=u32::MAX).map(|number| PathBuf::from(format!("toruslife-{number:04}.png")));
    let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    let size = camera.viewport().map(|side| side as u32);
    match write_png(&path, size, &mut photographer.bands(world, camera)) {
        Ok(()) => format!("saved {}", std::path::absolute(&path).unwrap_or(path).display()),
        Err(error) => error.to_string(),
    }
}
