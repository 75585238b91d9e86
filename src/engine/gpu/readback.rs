//! Reads results back, and tells them from the zeros that a driver gives after a silent failure.
//!
//! OpenGL never reports that a buffer or texture got no memory. So a known *canary* value is
//! written to each, and must come back.

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{BufferUsages, COPY_BYTES_PER_ROW_ALIGNMENT};

use super::device::{CANARY, Gpu};
use super::texture::{extent, rows_of};
use crate::error::{Error, Result};
use crate::platform::thread::block_on;

const CANARY_BYTES: u64 = CANARY.len() as u64;

impl Gpu {
    /// A storage buffer with `bytes` zero bytes, followed by the canary.
    pub fn canary_buffer(&self, label: &str, bytes: u64) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = self.buffer(label, bytes + CANARY_BYTES, usage);
        self.queue.write_buffer(&buffer, bytes, &CANARY);
        buffer
    }

    /// The contents of a `canary_buffer`.
    pub fn download_buffer<T: Pod>(&self, from: &wgpu::Buffer) -> Result<Vec<T>> {
        self.download(from.size() - CANARY_BYTES, from, |encoder, to| {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size() - CANARY_BYTES);
        })
    }

    /// The first bytes of a `canary_buffer`.
    pub(super) fn download_start<T: Pod>(&self, from: &wgpu::Buffer) -> Result<T> {
        let bytes = size_of::<T>() as u64;
        Ok(self.download(bytes, from, |encoder, to| {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, bytes)
        })?[0])
    }

    /// Fails unless a `canary_buffer` has memory.
    pub(super) fn verify_buffer(&self, buffer: &wgpu::Buffer) -> Result<()> {
        self.download::<u8>(0, buffer, |_, _| {}).map(drop)
    }

    /// Whether a new texture has memory. The next submission restores the tested texel to zero. The
    /// test also makes wgpu clear the texture now, instead of in the first submission that uses it.
    pub(super) fn holds_data(&self, texture: &wgpu::Texture) -> Result<bool> {
        let origin = wgpu::Origin3d { x: texture.width() - 1, y: texture.height() - 1, z: 0 };
        let last = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
        let length = texture.format().block_copy_size(None).map_or(0, |bytes| bytes as usize);
        let (layout, size) = (rows_of(COPY_BYTES_PER_ROW_ALIGNMENT), extent([1, 1]));
        self.queue.write_texture(last, &CANARY[..length], layout, size);
        let found: Vec<u8> = self.download(CANARY_BYTES, &self.canary, |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(last, to, size);
        })?;
        self.queue.write_texture(last, &[0; CANARY.len()][..length], layout, size);
        Ok(found[..length] == CANARY[..length])
    }

    /// The texels of a rectangle, each a `T`, and how many lie between the starts of two rows.
    pub fn download_texels<T: Pod>(
        &self,
        from: wgpu::TexelCopyTextureInfo,
        size: wgpu::Extent3d,
    ) -> Result<(Vec<T>, usize)> {
        let pitch =
            (size.width * size_of::<T>() as u32).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
        let texels =
            self.download(u64::from(pitch * size.height), &self.canary, |encoder, buffer| {
                let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(pitch) };
                encoder.copy_texture_to_buffer(from, to, size);
            })?;
        Ok((texels, pitch as usize / size_of::<T>()))
    }

    /// Lets `copy` fill a buffer of this size, and returns it if the canary came back too.
    fn download<T: Pod>(
        &self,
        size: u64,
        with_canary: &wgpu::Buffer,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = self.buffer("download", size + CANARY_BYTES, usage);
        let mut encoder = self.encoder("download");
        copy(&mut encoder, &buffer);
        let canary_at = with_canary.size() - CANARY_BYTES;
        encoder.copy_buffer_to_buffer(with_canary, canary_at, &buffer, size, CANARY_BYTES);
        self.submit(encoder);
        let contents = self.map(&buffer, buffer.size(), |bytes| {
            bytes.strip_suffix(&CANARY).map(bytemuck::pod_collect_to_vec)
        })?;
        contents.ok_or_else(|| Error::Gpu(format!("{} lost data without an error", self.info.name)))
    }

    /// Waits for all work, and gives the first bytes of a buffer that the host may read.
    pub(super) fn read_mapped<T: Pod>(&self, buffer: &wgpu::Buffer, bytes: u64) -> Result<Vec<T>> {
        self.map(buffer, bytes, bytemuck::pod_collect_to_vec)
    }

    fn map<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| {
            sender.send(result).unwrap_or(())
        });
        self.wait()?;
        let failed = |error: &dyn std::error::Error| self.fail(format!("reading back: {error}"));
        block_on(mapped).map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let contents = read(&buffer.get_mapped_range(..bytes).map_err(|error| failed(&error))?);
        buffer.unmap();
        Ok(contents)
    }
}
