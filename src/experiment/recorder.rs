//! The picture at the end of a run, or the frames of its animation.

use std::sync::Arc;
use std::time::Duration;

use num_bigint::BigUint;
use num_integer::Integer;

use super::output::Output;
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::film::{self, Bands, Film, MAX_FRAMES, Medium};
use crate::render::camera::Camera;
use crate::render::offscreen::{MAX_TRAIL_SIDE, OffscreenRenderer, in_bands};
use crate::render::region::Region;
use crate::render::scene::Scene;
use crate::render::style::Style;
use crate::render::trail_pass::MEMORY_GENERATIONS;
use crate::simulation::Simulation;
use crate::world::timeline::{MAX_NEW_DEVICES, RunObserver};

/// The generations at which the frames of an animation are taken.
pub(crate) struct FrameSchedule {
    generations: BigUint,
    every: Option<BigUint>,
    frames: u64,
}

impl FrameSchedule {
    /// At least two frames, evenly spaced.
    pub fn spread(generations: BigUint, frames: u64) -> Self {
        Self { generations, every: None, frames }
    }

    /// The last generation gets a frame too.
    pub fn every(generations: BigUint, every: BigUint) -> Result<Self> {
        let frames = generations.div_ceil(&every) + 1_u8;
        match u64::try_from(&frames) {
            Ok(frames @ ..=MAX_FRAMES) => Ok(Self { generations, every: Some(every), frames }),
            _ => Err(invalid!(
                "{frames} frames are past the limit of {MAX_FRAMES}; give a larger --every"
            )),
        }
    }

    /// Counted from the start.
    fn generation_of(&self, frame: u64) -> Option<BigUint> {
        (frame < self.frames).then(|| match &self.every {
            Some(every) => (every * frame).min(self.generations.clone()),
            None => &self.generations * frame / (self.frames - 1),
        })
    }
}

pub(crate) struct RecorderOptions {
    pub out: Output,
    /// Without a size, the picture has the shape of the region.
    pub pixels: Option<(u64, u64)>,
    pub style: Style,
    /// Without one, the simulation aims the camera.
    pub region: Option<Region>,
    /// Where the camera ends, if it moves.
    pub last_region: Option<Region>,
    /// Without one, it is a single picture.
    pub schedule: Option<FrameSchedule>,
    pub frames_per_second: u32,
    /// The user's choice, for opening another device.
    pub adapter: Option<String>,
}

struct Animation {
    film: Film,
    schedule: FrameSchedule,
    first_generation: BigUint,
    frame: u64,
    last_taken: Option<BigUint>,
    /// The first and last camera, if it moves between two regions.
    camera_path: Option<[Camera; 2]>,
    /// The hash of a GIF's first frame. If the last frame has the same cells, it is left out of the
    /// loop.
    first_frame_hash: Option<String>,
}

impl Animation {
    fn next_generation(&self) -> Option<BigUint> {
        self.schedule.generation_of(self.frame).map(|count| count + &self.first_generation)
    }
}

/// A renderer that replaces its device if that fails.
struct RecoveringRenderer {
    renderer: OffscreenRenderer,
    style: Style,
    adapter: Option<String>,
    failed_devices: u32,
    observer: RunObserver<'static>,
}

impl RecoveringRenderer {
    fn run<T>(
        &mut self,
        simulation: &mut dyn Simulation,
        work: impl Fn(&mut OffscreenRenderer, &Scene) -> Result<T>,
    ) -> Result<T> {
        loop {
            Error::if_set(self.observer.cancelled)?;
            // A simulation that has moved to a new device must not be drawn with the old one.
            let outcome = (self.renderer.check_device())
                .and_then(|()| work(&mut self.renderer, &simulation.scene()));
            let Err(fault) = self.renderer.check_device() else {
                return outcome;
            };
            self.failed_devices += 1;
            let tries_again = self.failed_devices <= MAX_NEW_DEVICES;
            let gpu =
                tries_again.then(|| Gpu::open_headless(self.adapter.as_deref()).ok()).flatten();
            let message = simulation.change_device(gpu.clone())?;
            self.renderer = OffscreenRenderer::new(gpu.as_ref(), &simulation.scene(), self.style);
            let how = if gpu.is_some() { "on a new device" } else { "without an adapter" };
            let note = format!("{}\ndrawing continues {how}", fault.headline().unwrap_or_default());
            [note].iter().chain(&message).for_each(|note| (self.observer.notify)(note));
        }
    }

    fn draw(
        &mut self,
        simulation: &mut dyn Simulation,
        camera: &Camera,
        write: impl FnOnce(Bands) -> Result<()>,
    ) -> Result<()> {
        write(&mut in_bands(camera, self.renderer.tile_size(), |tile| {
            self.run(simulation, |renderer, scene| renderer.draw(scene, tile))
        }))
    }
}

pub(crate) struct Recorder {
    pub out: Output,
    renderer: RecoveringRenderer,
    camera: Camera,
    region: Option<Region>,
    frame_time: Duration,
    animation: Option<Animation>,
    last_observed: Option<BigUint>,
}

fn camera_on(
    simulation: &dyn Simulation,
    region: Option<&Region>,
    style: Style,
    size: [u32; 2],
) -> Result<Camera> {
    let mut camera = Camera::new(simulation.grid(), simulation.scene().lattice(style), size);
    let aim = |camera: &mut Camera| simulation.aim(camera, simulation.close_scale());
    match region {
        Some(region) => region.show(&mut camera, aim)?,
        None => aim(&mut camera)?,
    }
    Ok(camera)
}

fn hash_of(simulation: &dyn Simulation) -> Result<Option<String>> {
    simulation.scene().world().map(|world| world.hash()).transpose()
}

impl Recorder {
    /// If the simulation steps on a device, that is the one to give.
    pub fn new(
        options: RecorderOptions,
        simulation: &dyn Simulation,
        gpu: Option<&Arc<Gpu>>,
        observer: RunObserver<'static>,
    ) -> Result<Self> {
        let RecorderOptions { out, style, region, frames_per_second, adapter, .. } = options;
        let (medium, shown) =
            (Medium::of_path(&out.path)?, region.as_ref().unwrap_or(&Region::All));
        medium.check_rate(frames_per_second)?;
        let default = || {
            shown.default_pixels(
                simulation.grid(),
                simulation.scene().lattice(style),
                crate::render::region::DEFAULT_SIDE,
            )
        };
        let size = medium.checked_size(options.pixels.unwrap_or_else(default))?;
        let renderer = OffscreenRenderer::new(gpu, &simulation.scene(), style);
        if renderer.needs_history() && size.iter().any(|&side| side > MAX_TRAIL_SIDE) {
            bail!("with --colour-by, a side has at most {MAX_TRAIL_SIDE} pixels");
        }
        let camera = camera_on(simulation, region.as_ref(), style, size)?;
        let start_film = |schedule: FrameSchedule| {
            let last =
                options.last_region.map(|last| camera_on(simulation, Some(&last), style, size));
            let loops = medium == Medium::Gif && last.is_none();
            Ok::<Animation, Error>(Animation {
                camera_path: last.transpose()?.map(|last| [camera.clone(), last]),
                first_frame_hash: if loops { hash_of(simulation)? } else { None },
                film: Film::create(&out.path, size, frames_per_second, schedule.frames)?,
                schedule,
                first_generation: simulation.generation_big(),
                frame: 0,
                last_taken: None,
            })
        };
        Ok(Self {
            animation: options.schedule.map(start_film).transpose()?,
            renderer: RecoveringRenderer { renderer, style, adapter, failed_devices: 0, observer },
            out,
            camera,
            region,
            frame_time: Duration::from_secs(1) / frames_per_second,
            last_observed: None,
        })
    }

    /// The frames so far and in all, if it is an animation.
    pub fn frames(&self) -> Option<(u64, u64)> {
        self.animation.as_ref().map(|animation| (animation.frame, animation.schedule.frames))
    }

    /// The generation of the next picture, and the first of those that it shows.
    fn next_picture(&self, end: &BigUint) -> (BigUint, BigUint) {
        let next =
            self.animation.as_ref().and_then(Animation::next_generation).unwrap_or(end.clone());
        let past = if self.renderer.renderer.needs_history() { MEMORY_GENERATIONS } else { 0 };
        (&next - BigUint::from(past).min(next.clone()), next)
    }

    /// The next generation after `now` that it has to see.
    pub(super) fn next_stop(&self, now: &BigUint, end: &BigUint) -> BigUint {
        self.next_picture(end).0.max(now + 1_u8)
    }

    /// A run that is over early gets a last frame.
    pub(super) fn is_frame_due(&self, simulation: &dyn Simulation) -> bool {
        let now = Some(simulation.generation_big());
        self.animation.as_ref().is_some_and(|animation| {
            animation.next_generation() == now
                || simulation.is_over() && animation.last_taken != now
        })
    }

    pub(super) fn add_frame(&mut self, simulation: &mut dyn Simulation) -> Result<()> {
        let Some(animation) = &mut self.animation else {
            return Ok(());
        };
        let (frame, last_frame) = (animation.frame, animation.schedule.frames - 1);
        if let Some([first, last]) = &animation.camera_path {
            self.camera = Camera::between(first, last, frame as f64 / last_frame.max(1) as f64);
        } else if frame > 0
            && self.region.is_none()
            && simulation.is_followed()
            && let Some(bounds) = simulation.follow_target()?
        {
            self.camera.follow(&bounds, simulation.close_scale());
            self.camera.glide(self.frame_time);
        }
        let may_close_the_loop =
            frame > 0 && frame == last_frame && animation.first_frame_hash.is_some();
        if !may_close_the_loop || hash_of(simulation)? != animation.first_frame_hash {
            self.renderer.draw(simulation, &self.camera, |bands| animation.film.add(bands))?;
        }
        (animation.frame, animation.last_taken) = (frame + 1, Some(simulation.generation_big()));
        Ok(())
    }

    /// Shows the renderer a generation whose age, trails or heat the next picture has.
    pub(super) fn observe(&mut self, simulation: &mut dyn Simulation, end: &BigUint) -> Result<()> {
        let ((first, next), now) = (self.next_picture(end), simulation.generation_big());
        if !(first..next).contains(&now) || self.last_observed.as_ref() >= Some(&now) {
            return Ok(());
        }
        self.last_observed = Some(now);
        self.aim_if_still(simulation)?;
        self.renderer.run(simulation, |renderer, scene| renderer.observe(scene, &self.camera))
    }

    fn aim_if_still(&mut self, simulation: &dyn Simulation) -> Result<()> {
        if self.animation.is_none() {
            let (region, style) = (self.region.as_ref(), self.renderer.style);
            self.camera = camera_on(simulation, region, style, self.camera.pixels())?;
        }
        Ok(())
    }

    /// Takes the picture, or completes the animation.
    pub fn finish(&mut self, simulation: &mut dyn Simulation) -> Result<()> {
        self.aim_if_still(simulation)?;
        let Self { out, renderer, camera, animation, .. } = self;
        out.replace(|path| match animation.take() {
            Some(animation) => animation.film.finish(),
            None => renderer
                .draw(simulation, camera, |bands| film::write_png(path, camera.pixels(), bands)),
        })
    }
}
