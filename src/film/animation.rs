//! A short film of a world's future, in memory.

use itertools::Itertools;
use num_bigint::BigUint;

use super::Medium;
use super::gif::GifEncoder;
use crate::error::{Error, Result};
use crate::format::memory_file::MemoryFile;
use crate::geometry::span_of;
use crate::render::picture::{Picture, PictureOptions, with_margin};
use crate::world::World;

const MAX_FRAMES: u64 = 10_000;

impl World {
    /// A looping GIF of up to 10,000 frames, which are `every` generations apart and start with the
    /// present one. The world itself is not stepped. Along an infinite side, the film shows all cells
    /// that come to life, unless the options have a region. It needs the feature `cli`.
    ///
    /// ```
    /// use toruslife::{Pattern, PictureOptions, World};
    ///
    /// let world = World::builder().pattern(&Pattern::named("glider")?).build()?;
    /// let gif = world.animation(16, &1_u8.into(), 10, &PictureOptions::default().within(200))?;
    /// assert!(gif.starts_with(b"GIF89a"));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn animation(
        &self,
        frames: u64,
        every: &BigUint,
        frames_per_second: u32,
        options: &PictureOptions,
    ) -> Result<Vec<u8>> {
        if !(1..=MAX_FRAMES).contains(&frames) {
            bail!("an animation has 1 to {MAX_FRAMES} frames, and this one would have {frames}");
        }
        Medium::Gif.check_rate(frames_per_second)?;
        let for_each_frame = |visit: &mut dyn FnMut(&Self) -> Result<()>| {
            let mut copy = self.try_clone()?;
            visit(&copy)?;
            (1..frames).try_for_each(|_| copy.advance_big(every).and_then(|()| visit(&copy)))
        };
        let mut options = options.clone();
        if options.cells.is_none() && !self.grid().is_finite() {
            let mut boxes = Vec::new();
            for_each_frame(&mut |world| world.bounds().map(|bounds| boxes.extend(bounds)))?;
            options.cells = Some(with_margin(boxes.into_iter().reduce(span_of)));
        }
        let Picture { width, height, .. } = self.picture(&options)?;
        let size = Medium::Gif.checked_size((width.into(), height.into()))?;
        MemoryFile::collect(|out| {
            let mut encoder = GifEncoder::new(out, size, frames_per_second)?;
            for_each_frame(&mut |world| {
                let rgba = world.picture(&options)?.rgba;
                let rgb = rgba.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect_vec();
                encoder.add(&rgb, 1).map_err(Error::writing("a GIF in memory".as_ref()))
            })?;
            encoder.finish().map(drop)
        })
    }
}
