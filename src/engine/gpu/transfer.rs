//! Copies cells between bitmaps and tiles. Both pack cells alike, so rows are copied as bytes.

use super::device::Gpu;
use super::tile::{TEXEL_BYTES, TEXEL_CELLS, Tile, extent};
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::bitmap::{Bitmap, WORD_CELLS};

const TEXEL_WORDS: u32 = TEXEL_CELLS / WORD_CELLS;

/// The part of an area that one copy moves.
struct Piece<'a> {
    tile: &'a Tile,
    /// In the tile's texture.
    corner: [u32; 2],
    texels: [u32; 2],
    /// In the bitmap of the whole area.
    first_word: usize,
    first_row: u32,
}

/// Pieces are small, because running out of staging memory loses the device.
fn pieces<'a>(tiles: &'a [Tile], area: &'a Area) -> impl Iterator<Item = Piece<'a>> {
    let shares =
        tiles.iter().filter_map(|tile| Some((tile, tile.place.area().intersection(area)?)));
    shares.flat_map(move |(tile, share)| {
        share.bands().map(move |band| Piece {
            tile,
            corner: [
                (band.columns.start - tile.place.across.start) / TEXEL_CELLS,
                band.rows.start - tile.place.down.start,
            ],
            texels: [band.width().div_ceil(TEXEL_CELLS), band.height()],
            first_word: ((band.columns.start - area.columns.start) / WORD_CELLS) as usize,
            first_row: band.rows.start - area.rows.start,
        })
    })
}

pub(crate) fn rows_of(bytes_per_row: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes_per_row), ..Default::default() }
}

pub(super) fn read(gpu: &Gpu, tiles: &[Tile], area: &Area) -> Result<Bitmap> {
    let mut cells = Bitmap::new(area.width(), area.height());
    for piece in pieces(tiles, area) {
        let [columns, rows] = piece.texels;
        let pitch = (columns * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let words: Vec<u64> = gpu.download(u64::from(pitch * rows), |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(pitch) };
            let from = piece.tile.current.at(piece.corner);
            encoder.copy_texture_to_buffer(from, to, extent(piece.texels));
        })?;
        for (padded, row) in words.chunks(pitch as usize / size_of::<u64>()).zip(piece.first_row..)
        {
            cells.copy_in(row, piece.first_word, &padded[..(columns * TEXEL_WORDS) as usize]);
        }
    }
    Ok(cells)
}

pub(super) fn write(gpu: &Gpu, tiles: &[Tile], area: &Area, cells: &Bitmap) -> Result<()> {
    for piece in pieces(tiles, area) {
        let [columns, rows] = piece.texels;
        let row_words = (columns * TEXEL_WORDS) as usize;
        let mut words = vec![0_u64; row_words * rows as usize];
        for (padded, row) in words.chunks_mut(row_words).zip(piece.first_row..) {
            let from = &cells.row(row)[piece.first_word..];
            let count = from.len().min(row_words);
            padded[..count].copy_from_slice(&from[..count]);
        }
        let (to, bytes) = (piece.tile.current.at(piece.corner), bytemuck::cast_slice(&words));
        gpu.queue.write_texture(to, bytes, rows_of(columns * TEXEL_BYTES), extent(piece.texels));
        gpu.queue.submit([]);
        gpu.wait()?;
    }
    Ok(())
}
