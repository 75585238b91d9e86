//! Refreshes each tile's margins from the tiles that own those cells. See `layout.rs`.

use std::sync::OnceLock;

use super::device::Gpu;
use super::layout::Layout;
use super::shader::Shader;
use super::tile::{TEXEL_CELLS, Tile, extent};

const WORKGROUP_SIZE: u32 = 64;

pub(super) struct Margins {
    /// For how many generations fresh margins hold; nothing if the layout has none.
    reach: Option<u32>,
    generations_left: u32,
    pipeline: OnceLock<wgpu::ComputePipeline>,
}

impl Margins {
    pub fn new(layout: &Layout) -> Self {
        Self { reach: layout.reach(), generations_left: 0, pipeline: OnceLock::new() }
    }

    pub fn hold_for(&self, generations: u32) -> bool {
        self.reach.is_none() || generations <= self.generations_left
    }

    pub fn age(&mut self, generations: u32) {
        self.generations_left = self.generations_left.saturating_sub(generations);
    }

    pub fn expire(&mut self) {
        self.generations_left = 0;
    }

    /// Columns go first, so that the rows carry the corners with them. Overwrites spare textures.
    pub fn refresh(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, tiles: &[Tile]) {
        if tiles[0].place.across.turn.is_some() {
            self.refresh_columns(gpu, encoder, tiles);
        }
        for tile in tiles {
            refresh_rows(encoder, tile, tiles);
        }
        self.generations_left = self.reach.unwrap_or(0);
    }

    /// A texture cannot be read and written at once, so the texels go by way of the spare.
    fn refresh_columns(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, tiles: &[Tile]) {
        let first_texel = |tile: &Tile| tile.place.across.cells / TEXEL_CELLS;
        let size =
            |tile: &Tile| [tile.place.texels()[0] - first_texel(tile), tile.place.down.cells];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(self.pipeline.get_or_init(|| pipeline(gpu)));
        for tile in tiles {
            pass.set_bind_group(0, &tile.current.read, &[]);
            pass.set_bind_group(1, &tile.spare.write, &[]);
            pass.set_bind_group(2, &tiles[tile.place.west].current.read, &[]);
            pass.set_bind_group(3, &tiles[tile.place.east].current.read, &[]);
            let [columns, rows] = size(tile);
            pass.dispatch_workgroups(rows.div_ceil(WORKGROUP_SIZE), columns, 1);
        }
        drop(pass);
        for tile in tiles {
            let corner = [first_texel(tile), 0];
            let (from, to) = (tile.spare.at(corner), tile.current.at(corner));
            encoder.copy_texture_to_texture(from, to, extent(size(tile)));
        }
    }
}

fn refresh_rows(encoder: &mut wgpu::CommandEncoder, tile: &Tile, tiles: &[Tile]) {
    let Some(turn) = tile.place.down.turn else {
        return;
    };
    let [columns, rows] = tile.place.texels();
    let (north, south) = (&tiles[tile.place.north], &tiles[tile.place.south]);
    let own_rows = tile.place.down.cells;
    let mut copy = |from: &Tile, from_row: u32, to_row: u32, count: u32| {
        let (from, to) = (from.current.at([0, from_row]), tile.current.at([0, to_row]));
        encoder.copy_texture_to_texture(from, to, extent([columns, count]));
    };
    copy(south, 0, own_rows, turn - own_rows);
    copy(north, north.place.down.cells - (rows - turn), turn, rows - turn);
}

fn pipeline(gpu: &Gpu) -> wgpu::ComputePipeline {
    let shader = Shader::for_tiles()
        .number("WORKGROUP_SIZE", WORKGROUP_SIZE)
        .file(include_str!("../../../shaders/margin.wgsl"));
    let groups = [&gpu.read_layout, &gpu.write_layout, &gpu.read_layout, &gpu.read_layout];
    shader.compute_pipeline(gpu, "fill_margins", &groups)
}
