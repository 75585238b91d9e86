//! Proof that the device did the work that it reports as finished. Metal reports failed work so too.
//!
//! Each workgroup ends by adding its number to a counter (`shaders/receipt.wgsl`), and the host
//! keeps the sum that it expects. A *stamp* copies the counter to where the host can read it. Copies
//! and uploads run no shader, so they are proved by a stamp or a new sum in the same batch.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use wgpu::BufferUsages;

use super::device::Gpu;
use super::drill::Fault;
use crate::error::{Error, Result};

/// Between two calls of `submit_and_verify`.
pub(super) const MAX_STAMPS: u32 = 1024;
const STAMP_BYTES: u64 = size_of::<u32>() as u64;

#[derive(Default)]
struct Expected {
    sum: u32,
    stamps: Vec<u32>,
}

pub(crate) struct Receipts {
    counter: wgpu::Buffer,
    stamps: wgpu::Buffer,
    expected: Mutex<Expected>,
}

impl Receipts {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let readable = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let receipts = Self {
            counter: gpu.buffer("receipts", STAMP_BYTES, usage),
            stamps: gpu.buffer("stamps", u64::from(MAX_STAMPS) * STAMP_BYTES, readable),
            expected: Mutex::default(),
        };
        receipts.cover_uploads(gpu);
        receipts
    }

    /// It follows the output in a kernel's bind group.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.counter.as_entire_binding()
    }

    fn expected(&self) -> MutexGuard<'_, Expected> {
        self.expected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the counter a new value along with the queue's other writes, which share its fate.
    /// No work is recorded and not yet submitted.
    pub fn cover_uploads(&self, gpu: &Gpu) {
        let sum = &mut self.expected().sum;
        *sum = sum.wrapping_add(0x9E37_79B9);
        gpu.queue.write_buffer(&self.counter, 0, bytemuck::bytes_of(sum));
    }

    /// Dispatches these workgroups of a sweep along x, for so many lines along y and z.
    pub fn dispatch(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::ComputePass,
        workgroups: Range<u32>,
        workgroup_size: u32,
        [y, z]: [u32; 2],
    ) {
        let (first, count) = (u64::from(workgroups.start), workgroups.len() as u64);
        let numbers = first * count + count * count.saturating_sub(1) / 2;
        let of_a_line = (numbers * u64::from(workgroup_size) + count) as u32;
        let sum = &mut self.expected().sum;
        *sum = sum.wrapping_add(of_a_line.wrapping_mul(y * z));
        if !gpu.is_drilled_in(Fault::Stuck) {
            pass.dispatch_workgroups(count as u32, y, z);
        }
    }

    /// Starts a batch of copies, which see all that the passes before it wrote.
    pub fn stamp(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        gpu.order_copies(encoder);
        let Expected { sum, stamps } = &mut *self.expected();
        let at = stamps.len() as u64 * STAMP_BYTES;
        encoder.copy_buffer_to_buffer(&self.counter, 0, &self.stamps, at, STAMP_BYTES);
        stamps.push(*sum);
    }

    /// Waits for all work, and fails unless there is proof of it.
    pub fn submit_and_verify(&self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Result<()> {
        self.stamp(gpu, &mut encoder);
        gpu.submit(encoder);
        let expected = std::mem::take(&mut self.expected().stamps);
        if gpu.read_mapped::<u32>(&self.stamps, expected.len() as u64 * STAMP_BYTES)? == expected {
            return Ok(());
        }
        self.cover_uploads(gpu);
        Err(Error::Gpu(format!("{} reported work as finished that it did not do", gpu.info.name)))
    }
}
