//! Runs the soups of a search on the device, from their names to the counts of their objects.
//!
//! Two kernels in `shaders/search` take turns. `advance` steps the soups, and `census` counts those
//! that have settled and starts new ones. The host only supplies a table of known shapes, and reads
//! the counts and the numbers of the soups that were not counted.

mod kernels;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::{Pod, Zeroable};
use num_bigint::BigUint;
use wgpu::BufferUsages;

use super::completion::CompletionCounter;
use super::device::Gpu;
use super::fault_injection::InjectedFault;
use super::variant::{SizeClass, Variant};
use crate::engine::pacer::Pacer;
use crate::error::{Error, Result};
use crate::pattern::bitmap::set_bits;
use crate::platform::Instant;
use crate::rule::Rule;
use kernels::{
    ADVANCE_WORKGROUP, CENSUS_WORKGROUP, LOG_ENTRIES, MAX_SLOTS, MAX_SOUPS, SLOTS_PER_WORKGROUP,
    STATE_WORDS, TILE_BYTES,
};
pub(crate) use kernels::{
    DEPTH, MAX_SPECIES, SHAPE_SLOTS, SearchKernels, Shape, SoupLimits, USEFUL_WORDS_PER_TILE_PASS,
    WORDS_PER_TILE_PASS,
};

/// On a software adapter, on an integrated GPU and on a card.
const MOST_SLOTS: [u32; 3] = [128, 8192, MAX_SLOTS];

const MAX_ROUNDS_PER_SUBMISSION: u64 = 256;

/// The kernels count with the last nine digits of a soup's number.
const DIGIT_BLOCK: u64 = 1_000_000_000;

/// The last soups of a run would leave the device nearly idle. So it ends when this part of its
/// soups is left, or this part of the slots if that is less.
const ABANDONED_DIVISORS: [u32; 2] = [512, 16];

/// The start of `Results` in `slots.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counters {
    started: u32,
    finished: u32,
    log_reserved: u32,
    log_length: u32,
    tile_passes: [u32; 2],
}

const RESULT_WORDS: usize =
    size_of::<Counters>() / 4 + MAX_SPECIES + MAX_SOUPS as usize / 32 + 2 * LOG_ENTRIES;

pub(crate) struct DeviceCensus {
    pub soups: Range<u64>,
    /// By species.
    pub counts: Vec<u32>,
    pub unresolved: Vec<u64>,
    /// The species and the soup of each object that needs samples, or is in an audited soup.
    pub log: Vec<(usize, u64)>,
    pub tile_passes: u64,
}

/// The round constants and the initial state: fractions of the cube and square roots of primes.
fn sha_constants() -> Vec<u32> {
    let primes = || (2_u32..).filter(|number| (2..*number).all(|factor| number % factor != 0));
    let fraction = |prime: u32, root: u32| {
        (BigUint::from(prime) << (32 * root)).nth_root(root).to_u32_digits()[0]
    };
    let rounds = primes().take(64).map(|prime| fraction(prime, 3));
    rounds.chain(primes().take(8).map(|prime| fraction(prime, 2))).collect()
}

/// The length of a soup's name, and its padded blocks with zeros for the last nine digits.
fn message_of(root: &str, number: u64) -> (u32, Vec<u32>) {
    let digits = number.to_string().len();
    let mut bytes = format!("{root}{:0digits$}", number - number % DIGIT_BLOCK).into_bytes();
    let length = bytes.len();
    bytes.push(0x80);
    bytes.resize((length + 9).next_multiple_of(64) - 8, 0);
    bytes.extend((8 * length as u64).to_be_bytes());
    bytes.resize(256, 0);
    (length as u32, bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect())
}

pub(crate) struct SoupDevice {
    gpu: Arc<Gpu>,
    root: String,
    kernels: SearchKernels,
    pipelines: [wgpu::ComputePipeline; 2],
    completion: CompletionCounter,
    slots: wgpu::BindGroup,
    /// Counts in rounds of both kernels.
    pacer: Pacer,
}

impl SoupDevice {
    /// For a search of about this many soups.
    pub fn new(
        gpu: &Arc<Gpu>,
        rule: &Rule,
        root: &str,
        mut kernels: SearchKernels,
        soups: u64,
    ) -> Result<Self> {
        let (limits, slot_bytes) =
            (gpu.device.limits(), u64::from(kernels.pool_tiles) * TILE_BYTES);
        let bytes = limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            .min(gpu.available_bytes() / 4);
        let most =
            MOST_SLOTS[usize::from(!gpu.is_software()) + usize::from(!gpu.shares_host_memory())];
        let mut workgroups = ((bytes / slot_bytes).min(soups / 16).min(most.into()) as u32
            / ADVANCE_WORKGROUP)
            .max(1);
        let buffers = loop {
            kernels.slots = workgroups * ADVANCE_WORKGROUP;
            let sizes = [slot_bytes, 4 * u64::from(STATE_WORDS)]
                .map(|bytes| bytes * u64::from(kernels.slots));
            match gpu
                .attempt(|| sizes.map(|bytes| gpu.buffer("soups", bytes, BufferUsages::STORAGE)))
            {
                Some(buffers) => break buffers,
                None if workgroups > 1 => workgroups /= 2,
                None => {
                    return Err(Error::Gpu(format!("{} has no memory for soups", gpu.info.name)));
                }
            }
        };
        let (gates, groups) = (
            Variant::likely_best(gpu, SizeClass::Large).gates,
            [&gpu.answer_layout, &gpu.answer_layout, &gpu.list_layout],
        );
        let compile = || {
            [
                kernels.census(rule, gates).compute_pipeline(gpu, "census", &groups),
                kernels.advance(rule, gates).compute_pipeline(gpu, "advance", &groups),
            ]
        };
        let refused = || {
            Error::Gpu(format!("{} refuses the kernels of a search under {rule}", gpu.info.name))
        };
        Ok(Self {
            pipelines: gpu.attempt(compile).ok_or_else(refused)?,
            gpu: Arc::clone(gpu),
            root: root.to_owned(),
            kernels,
            completion: CompletionCounter::new(gpu),
            slots: gpu.bind(
                "soups",
                &gpu.answer_layout,
                &buffers.each_ref().map(wgpu::Buffer::as_entire_binding),
            ),
            pacer: Pacer::new(1),
        })
    }

    /// Runs the first of these soups, as many as fit one run. Each one whose distance from the first
    /// is a multiple of `audit_stride` is audited. After an error, it must not be used again.
    pub fn run(
        &mut self,
        soups: Range<u64>,
        shapes: &[Shape],
        audit_stride: u32,
        cancelled: &AtomicBool,
    ) -> Result<DeviceCensus> {
        let (gpu, first) = (&*self.gpu, soups.start);
        let more_digits = 10_u64.pow(first.checked_ilog10().unwrap_or(0) + 1);
        let end = soups
            .end
            .min(more_digits)
            .min((first / DIGIT_BLOCK + 1) * DIGIT_BLOCK)
            .min(first + u64::from(MAX_SOUPS));
        let (count, (name_bytes, message)) = ((end - first) as u32, message_of(&self.root, first));
        let head = [0, count, audit_stride, (first % DIGIT_BLOCK) as u32, name_bytes];
        let words = [
            &head[..],
            &message,
            &sha_constants(),
            bytemuck::cast_slice(shapes),
            &self.kernels.start,
        ]
        .concat();
        let job = gpu.canary_buffer("search job", 4 * words.len() as u64);
        gpu.queue.write_buffer(&job, 0, bytemuck::cast_slice(&words));
        let results = gpu.canary_buffer("search results", 4 * RESULT_WORDS as u64);
        let groups = [
            &gpu.bind(
                "search results",
                &gpu.answer_layout,
                &[results.as_entire_binding(), self.completion.binding()],
            ),
            &self.slots,
            &gpu.bind("search job", &gpu.list_layout, &[job.as_entire_binding()]),
        ];
        self.completion.track_uploads(gpu);
        let slots = self.kernels.slots.min(count.next_multiple_of(ADVANCE_WORKGROUP));
        let abandoned = (count / ABANDONED_DIVISORS[0]).min(slots / ABANDONED_DIVISORS[1]);
        // A round takes longest when all slots are busy, as they are at first.
        self.pacer = Pacer::new(1);
        loop {
            Error::if_set(cancelled)?;
            self.submit_rounds(groups, slots)?;
            let Counters { started, finished, .. } = gpu.download_start(&results)?;
            if finished >= count {
                break;
            } else if started >= count && count - finished <= abandoned {
                gpu.queue.write_buffer(&job, 0, bytemuck::bytes_of(&1_u32));
            }
        }
        let words: Vec<u32> = gpu.download_buffer(&results)?;
        let (counters, words) = words.split_at(size_of::<Counters>() / 4);
        let Counters { log_length, tile_passes: [low, high], .. } =
            *bytemuck::from_bytes(bytemuck::cast_slice(counters));
        let (counts, words) = words.split_at(MAX_SPECIES);
        let (unresolved, log) = words.split_at(MAX_SOUPS as usize / 32);
        let unresolved = (first..)
            .step_by(32)
            .zip(unresolved)
            .flat_map(|(soup, &bits)| set_bits(bits.into()).map(move |bit| soup + u64::from(bit)));
        let is_wrong = usize::from(gpu.is_injecting(InjectedFault::Wrong));
        let log = log.as_chunks().0.iter().take(log_length as usize).skip(is_wrong);
        Ok(DeviceCensus {
            soups: first..end,
            counts: counts.to_vec(),
            unresolved: unresolved.collect(),
            log: log.map(|&[species, soup]| (species as usize, first + u64::from(soup))).collect(),
            tile_passes: u64::from(high) << 32 | u64::from(low),
        })
    }

    fn submit_rounds(&self, groups: [&wgpu::BindGroup; 3], slots: u32) -> Result<()> {
        let (gpu, rounds, started) =
            (&*self.gpu, self.pacer.budget().min(MAX_ROUNDS_PER_SUBMISSION), Instant::now());
        let shapes = [
            (slots / SLOTS_PER_WORKGROUP, CENSUS_WORKGROUP),
            (slots / ADVANCE_WORKGROUP, ADVANCE_WORKGROUP),
        ];
        let mut encoder = gpu.encoder("search");
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("search"),
            timestamp_writes: None,
        });
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        for (pipeline, (workgroups, size)) in
            (0..rounds).flat_map(|_| self.pipelines.iter().zip(shapes))
        {
            pass.set_pipeline(pipeline);
            self.completion.dispatch(gpu, &mut pass, 0..workgroups, size, [1, 1]);
        }
        drop(pass);
        self.completion.submit_and_verify(gpu, encoder)?;
        self.pacer.record(rounds, started.elapsed());
        Ok(())
    }
}
