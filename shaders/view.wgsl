// Draws the map on the screen, with the grid lines and the edges of the world.
//
// All coordinates are relative to the screen or to the map, so they are small enough for f32
// however large the world is.

// Mirrors `ViewUniform` in `src/render/view.rs`. Each pair is (across, down).
struct View {
    // The map coordinate at the screen's top-left corner, and that of the world's.
    screen_corner: vec2<f32>,
    world_corner: vec2<f32>,
    // The first pixel at which the world begins, and its length in pixels.
    seam: vec2<f32>,
    period: vec2<f32>,
    // The pixels that show the world: all of them on a torus.
    inside_start: vec2<f32>,
    inside_end: vec2<f32>,
    // The size of the part of the texture that holds samples.
    samples: vec2<f32>,
    samples_per_pixel: f32,
    gain: f32,
    grid_opacity: f32,
    edge_opacity: f32,
    // How far a row lies left of the one above, and how far below. Other pixels here are upright,
    // as `src/render/lattice.rs` explains.
    row_step: vec2<f32>,
    // The screen's top-left corner, in cells from a triangle that points down.
    triangle_corner: vec2<f32>,
    // The pixel of the target at which the screen begins.
    origin: vec2<f32>,
    // The cells since the last bold line, at the screen's top-left corner and at the world's.
    screen_decade: vec2<f32>,
    world_decade: vec2<f32>,
    alive: vec4<f32>,
    dead: vec4<f32>,
    outside: vec4<f32>,
    line: vec4<f32>,
}

// The least brightness of a pixel that holds a few cells, however far out the view is.
const FAINTEST: f32 = 0.45;

// From about this many cells a pixel on, the shades are spent more and more on thin patterns,
// until half of them lie below this share of live cells.
const FAR_OUT: f32 = 24.0;
const THIN: f32 = 0.015;

// How many times as far from the ground the colour of a bold grid line is.
const BOLD: f32 = 2.5;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var map: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var icon_sheet: texture_2d<f32>;

fn upright(fragment: vec4<f32>) -> vec2<f32> {
    let pixel = fragment.xy - view.origin;
    let y = pixel.y / view.row_step.y;
    return vec2(pixel.x + view.row_step.x * y, y);
}

// Pixels since the last seam, or a negative number before the first.
fn past_seam(pixel: vec2<f32>) -> vec2<f32> {
    let past = pixel - view.seam;
    return select(past - view.period * floor(past / view.period), past, past < vec2(0.0));
}

// Sample n of the map lies at n + 0.5.
fn map_position(pixel: vec2<f32>) -> vec2<f32> {
    let past = past_seam(pixel);
    let before = view.screen_corner + pixel * view.samples_per_pixel;
    return select(view.world_corner + past * view.samples_per_pixel, before, past < vec2(0.0));
}

// The share of live cells is in w. If the colours are MIXED, theirs times that is in the rest.
fn read_map(position: vec2<f32>) -> vec4<f32> {
    let clamped = clamp(position, vec2(0.5), view.samples - 0.5);
    let value = textureSampleLevel(map, linear, clamped / vec2<f32>(textureDimensions(map)), 0.0);
    // While a new map is made, the old one may not cover the screen.
    return select(vec4(0.0), select(value.xxxx, value, MIXED), all(abs(position - clamped) < vec2(2.0)));
}

fn is_outside(pixel: vec2<f32>) -> bool {
    return any(pixel < view.inside_start) || any(pixel >= view.inside_end);
}

fn finish(pixel: vec2<f32>, sample: vec4<f32>, brightness: f32, grid_line: f32) -> vec4<f32> {
    let on_seam = abs(past_seam(pixel) - 0.5) <= vec2(0.5);
    let ground = mix(view.dead, view.line, select(0.0, view.edge_opacity, any(on_seam)));
    let alive = select(view.alive, vec4(sample.xyz / max(sample.w, 1e-7), 1.0), MIXED);
    let line = mix(ground, view.line, 0.4 * max(grid_line, 1.0));
    return mix(mix(ground, alive, brightness), line, min(grid_line, 1.0));
}

// The strength of the grid line at a pixel that may be the first of its cell, across and down.
fn square_grid_line(pixel: vec2<f32>, is_first: vec2<bool>) -> f32 {
    let past = past_seam(pixel);
    let before = view.screen_decade + pixel * view.samples_per_pixel;
    let cells = select(view.world_decade + past * view.samples_per_pixel, before, past < vec2(0.0));
    let is_bold = vec2<u32>(round(cells)) % BOLD_LINE_CELLS == vec2(0u);
    let strength = select(vec2(0.0), select(vec2(1.0), vec2(BOLD), is_bold), is_first);
    return select(view.grid_opacity * max(strength.x, strength.y), 0.0, any(abs(past - 0.5) <= vec2(0.5)));
}

// Cells as squares. A pixel on the border of two takes of each as much as it covers.
@fragment
fn cells(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = fragment.xy - view.origin;
    let position = map_position(pixel);
    let border = round(position);
    let pixels_past_border = (position - border) / view.samples_per_pixel;
    let value = read_map(border + clamp(pixels_past_border, vec2(-0.5), vec2(0.5)));
    let on_line = abs(pixels_past_border - 0.5) <= vec2(0.5);
    let colour = finish(pixel, value, value.w, square_grid_line(pixel, on_line));
    return select(colour, view.outside, is_outside(pixel));
}

// Cells as icons, from a map of states. `src/render/icons.rs` lays out the sheet.
@fragment
fn icons(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = fragment.xy - view.origin;
    let position = map_position(pixel);
    let value = read_map(floor(position) + 0.5);
    let state = u32(round(select(value.w, 255.0 * value.x, MIXED)));
    let size = vec2<f32>(textureDimensions(icon_sheet));
    let place = vec2<f32>(vec2(state % STATES_IN_A_ROW, state / STATES_IN_A_ROW)) + fract(position);
    let icon = textureSampleLevel(icon_sheet, linear, place * (size.x - 1.0) / f32(STATES_IN_A_ROW) / size, 0.0);
    let on_line = fract(position) < vec2(view.samples_per_pixel);
    let ground = finish(pixel, vec4(0.0), 0.0, square_grid_line(pixel, on_line));
    return select(select(icon, ground, any(on_line) || state == 0u), view.outside, is_outside(pixel));
}

// The cell whose middle is this many cells from a pixel.
fn nearby_cell(pixel: vec2<f32>, way: vec2<f32>, grid_line: f32) -> vec4<f32> {
    let middle = pixel + way / view.samples_per_pixel;
    let value = read_map(floor(map_position(middle)) + 0.5);
    return select(finish(pixel, value, value.w, grid_line), view.outside, is_outside(middle));
}

// A pixel of one cell, and the way to the middles of that and of the next.
fn near_a_border(pixel: vec2<f32>, own: vec2<f32>, other: vec2<f32>, pixels_to_border: f32) -> vec4<f32> {
    let grid_line = view.grid_opacity * saturate(1.1 - pixels_to_border);
    let colour = nearby_cell(pixel, own, grid_line);
    return mix(colour, nearby_cell(pixel, other, grid_line), saturate(0.5 - pixels_to_border));
}

// A pixel belongs to the nearest middle of a cell, and on a border also to the second nearest.
@fragment
fn hexagons(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = upright(fragment);
    let first = -fract(map_position(pixel) - 0.5);
    // The way to each, and the square of its length.
    var nearest = vec3(9.0);
    var second = vec3(9.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let way = first + vec2(f32(corner & 1u), f32(corner >> 1u));
        let found = vec3(way, dot(way, way) - way.x * way.y);
        second = select(select(second, found, found.z < second.z), nearest, found.z < nearest.z);
        nearest = select(nearest, found, found.z < nearest.z);
    }
    let pixels_to_border = (second.z - nearest.z) / 2.0 / view.samples_per_pixel;
    return near_a_border(pixel, nearest.xy, second.xy, pixels_to_border);
}

// A pixel belongs to the triangle of its column or to the one beside that, and on a border also to
// the one across it.
@fragment
fn triangles(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = upright(fragment);
    let point = view.triangle_corner + pixel * view.samples_per_pixel;
    let off_middle = fract(point) - 0.5;
    // 1 if the triangle of this column points down, and -1 if up.
    let column_tip = 1.0 - 2.0 * f32((u32(point.x) + u32(point.y)) % 2u);
    let cells_inside = 0.5 - column_tip * off_middle.y - abs(off_middle.x);
    let beside = vec2(select(-1.0, 1.0, off_middle.x >= 0.0), 0.0);
    let own = select(beside, vec2(0.0), cells_inside >= 0.0);
    let tip = select(-column_tip, column_tip, cells_inside >= 0.0);
    let to_side = abs(cells_inside) * view.row_step.y / 2.0;
    let to_base = (0.5 + tip * off_middle.y) * view.row_step.y;
    let other = select(beside - own, own - vec2(0.0, tip), to_base < to_side);
    return near_a_border(pixel, own - off_middle, other - off_middle, min(to_side, to_base) / view.samples_per_pixel);
}

// The mean of four points in the pixel, each between four samples, leaves no beat between the
// samples and the pixels.
@fragment
fn density(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = upright(fragment);
    let position = map_position(pixel);
    let low = position - 0.3 * view.samples_per_pixel;
    let high = position + 0.3 * view.samples_per_pixel;
    let value = (read_map(low) + read_map(high) + read_map(vec2(low.x, high.y)) + read_map(vec2(high.x, low.y))) / 4.0;
    let cells_nearby = value.w * view.gain;
    let share_alive = saturate(value.w / view.gain);
    let middle = max(THIN, pow(FAR_OUT / (view.gain * view.samples_per_pixel), 5.0));
    let shade = share_alive * (1.0 + middle) / (share_alive + middle);
    let colour = finish(pixel, value, mix(FAINTEST * saturate(2.0 * cells_nearby), 1.0, shade), 0.0);
    return select(colour, view.outside, is_outside(pixel));
}
