//! Steps the tiles with `shaders/penrose.wgsl`, back and forth between two storage textures.
//!
//! The states go up at the start of a slice and come back at its end. At a byte a tile that costs
//! less than one generation, and no failure of the device can lose them.

use std::sync::Arc;

use wgpu::{BindingResource, ShaderStages, TextureFormat};

use super::rule::TileRule;
use super::tiling::Tiling;
use super::{TilingKind, reference};
use crate::engine::audit::random_below;
use crate::engine::gpu::completion::CompletionCounter;
use crate::engine::gpu::device::{
    Gpu, PING_PONG_USAGE, STORAGE, TEXTURE_TO_READ, layout, texture_to_write,
};
use crate::engine::gpu::fault_injection::InjectedFault;
use crate::engine::gpu::shader::Shader;
use crate::engine::pacer::Pacer;
use crate::error::{Error, Result};
use crate::pattern::soup_states::mix;
use crate::platform::Instant;

const WORKGROUP_WORDS: u32 = 64;

/// With this, the textures of the largest patch have sides that every adapter takes.
const ROW_WORDS: u32 = 1024;
const ROW_TILES: usize = 4 * ROW_WORDS as usize;
const STEP_TEXELS_PER_WORD: u32 = 6;

/// The limit for one slice, so that its commands take little memory.
const MAX_GENERATIONS: u64 = 1024;

/// The kernel is checked on this many tiles, which take two rows, for this many generations.
const CHECK_TILES: u64 = 4500;
const CHECK_GENERATIONS: usize = 3;

/// The reference repeats the last generation of each slice for this many tiles.
const AUDITED_TILES: usize = 64;

fn shader(rule: TileRule) -> Shader {
    let (birth, survival) = match rule {
        TileRule::Goucher => (0, 0),
        TileRule::Counting { birth, survival, .. } => (birth, survival),
    };
    Shader::default()
        .flag("GOUCHER", rule == TileRule::Goucher)
        .number("BIRTH", birth)
        .number("SURVIVAL", survival)
        .number("STATES", rule.states())
        .number("ROW_WORDS", ROW_WORDS)
        .number("WORKGROUP_SIZE", WORKGROUP_WORDS)
        .with_completion(1)
        .file(include_str!("../../../shaders/penrose.wgsl"))
}

pub(super) struct PenroseStepper {
    pub gpu: Arc<Gpu>,
    pipeline: wgpu::ComputePipeline,
    states: [wgpu::Texture; 2],
    /// To step from each of those to the other.
    bound: [[wgpu::BindGroup; 2]; 2],
    completion: CompletionCounter,
    pacer: Pacer,
}

/// Fills a texture that has a row for each `ROW_TILES` entries. Zeros follow the last.
fn upload<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture, tiles: &[T]) {
    let mut padded = tiles.to_vec();
    padded.resize(tiles.len().next_multiple_of(ROW_TILES), T::zeroed());
    gpu.upload(texture, &padded);
}

impl PenroseStepper {
    pub fn new(gpu: &Arc<Gpu>, tiling: &Tiling, rule: TileRule) -> Result<Self> {
        gpu.check_once(&[shader(rule)], || check_kernel(gpu, rule))?;
        Self::unchecked(gpu, tiling, rule)
    }

    fn unchecked(gpu: &Arc<Gpu>, tiling: &Tiling, rule: TileRule) -> Result<Self> {
        use TextureFormat::{R32Uint, Rgba32Uint};
        let texture = |(texels_per_word, format): (u32, TextureFormat)| {
            let size = [texels_per_word * ROW_WORDS, tiling.len().div_ceil(ROW_TILES) as u32];
            gpu.texture("tiles", size, format, PING_PONG_USAGE)
        };
        let kinds = [(STEP_TEXELS_PER_WORD, Rgba32Uint), (1, R32Uint), (1, R32Uint)];
        let [steps, states @ ..] = gpu.allocate(|| kinds.map(texture))?.ok_or_else(|| {
            Error::Gpu(format!("{} has no memory for {} tiles", gpu.info.name, tiling.len()))
        })?;
        upload(gpu, &steps, &tiling.steps);
        let completion = CompletionCounter::new(gpu);
        let [input, output] = [[TEXTURE_TO_READ; 2], [texture_to_write(R32Uint), STORAGE]]
            .map(|bindings| layout(&gpu.device, "tiles", ShaderStages::COMPUTE, &bindings));
        let bound = [0, 1].map(|from| {
            let views = [&steps, &states[from], &states[1 - from]]
                .map(|texture| texture.create_view(&Default::default()));
            let [steps, present, future] = views.each_ref().map(BindingResource::TextureView);
            [
                gpu.bind("tiles", &input, &[steps, present]),
                gpu.bind("tiles", &output, &[future, completion.binding()]),
            ]
        });
        let pipeline = shader(rule).compute_pipeline(gpu, "step_tiles", &[&input, &output]);
        gpu.without_counting_waits(|| completion.submit_and_verify(gpu, gpu.encoder("new tiles")))?;
        Ok(Self { gpu: Arc::clone(gpu), pipeline, states, bound, completion, pacer: Pacer::new(1) })
    }

    /// Returns how many generations it did. After an error, the states are as they were.
    pub fn advance_some(
        &self,
        tiling: &Tiling,
        rule: TileRule,
        states: &mut [u8],
        most: u64,
    ) -> Result<u64> {
        let started = Instant::now();
        let generations = most.min(self.pacer.budget()).min(MAX_GENERATIONS);
        let last = self.step(states, generations as usize)?;
        let before_last = (generations > 1).then(|| self.download(generations as usize - 1));
        let before_last = before_last.transpose()?;
        // Tiles are numbered by place, so those after a live one are near it.
        let (from, before) =
            (random_below(tiling.len() as u32) as usize, before_last.as_deref().unwrap_or(states));
        let around = (from..tiling.len()).chain(0..from);
        let mut audited =
            around.clone().skip_while(|&tile| before[tile] == 0).chain(around).take(AUDITED_TILES);
        if audited.any(|tile| last[tile] != reference::next_state(tiling, rule, before, tile)) {
            let name = &self.gpu.info.name;
            return Err(Error::Gpu(format!(
                "the audit found a mismatch: {name} computes wrong tiles"
            )));
        }
        states.copy_from_slice(&last[..states.len()]);
        self.pacer.record(generations, started.elapsed());
        Ok(generations)
    }

    fn step(&self, states: &[u8], generations: usize) -> Result<Vec<u8>> {
        let gpu = &*self.gpu;
        upload(gpu, &self.states[0], states);
        self.completion.track_uploads(gpu);
        let mut encoder = gpu.encoder("tiles");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for groups in self.bound.iter().cycle().take(generations) {
            (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            let (row, lines) = (0..ROW_WORDS / WORKGROUP_WORDS, [self.states[0].height(), 1]);
            self.completion.dispatch(gpu, &mut pass, row, WORKGROUP_WORDS, lines);
        }
        drop(pass);
        self.completion.submit_and_verify(gpu, encoder)?;
        self.download(generations + usize::from(gpu.is_injecting(InjectedFault::Wrong)))
    }

    /// The states after this many generations of the slice, which are its last or the one before.
    fn download(&self, generations: usize) -> Result<Vec<u8>> {
        let texture = &self.states[generations % 2];
        let (words, _) =
            self.gpu.download_texels::<[u8; 4]>(texture.as_image_copy(), texture.size())?;
        Ok(words.into_flattened())
    }
}

fn check_kernel(gpu: &Arc<Gpu>, rule: TileRule) -> Result<()> {
    let tiling = Tiling::new(TilingKind::Rhombi, CHECK_TILES)?;
    // From sparse to dense, so that every count of neighbours occurs.
    let state = |tile: u64| match mix(tile) {
        random if random % CHECK_TILES > tile => 0,
        random if random >> 63 == 1 => 1,
        random => ((random >> 32) % u64::from(rule.states())) as u8,
    };
    let start: Vec<u8> = (0..tiling.len() as u64).map(state).collect();
    let found = PenroseStepper::unchecked(gpu, &tiling, rule)?.step(&start, CHECK_GENERATIONS)?;
    let expected =
        (0..CHECK_GENERATIONS).fold(start, |states, _| reference::step(&tiling, rule, &states));
    match found.starts_with(&expected) {
        true => Ok(()),
        false => Err(Error::Gpu(format!("{} gives wrong tiles under {rule}", gpu.info.name))),
    }
}
