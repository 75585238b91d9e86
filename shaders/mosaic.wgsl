// Draws the polygons of a mosaic: quadrilaterals that are symmetric about the diagonal from their
// first corner to their third. Corners are in pixels.

struct MosaicUniform {
    line: vec4<f32>,
    target_size: vec2<f32>,
    // The pixel of the target at which the mosaic begins.
    origin: vec2<f32>,
    line_opacity: f32,
}

@group(0) @binding(0) var<uniform> settings: MosaicUniform;
@group(0) @binding(1) var backdrop: texture_2d<f32>;

struct Point {
    @builtin(position) position: vec4<f32>,
    // With an alpha of 0, the polygon shows the backdrop.
    @location(0) @interpolate(flat) colour: vec4<f32>,
    // In pixels, to the edges that meet at the first corner and to those at the third.
    @location(1) to_edges: vec2<f32>,
}

fn distance_to_line(point: vec2<f32>, start: vec2<f32>, end: vec2<f32>) -> f32 {
    let along = normalize(end - start);
    return abs(along.x * (point.y - start.y) - along.y * (point.x - start.x));
}

// The two triangles of the strip share the diagonal, which also lies inside a dart.
@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) first_two: vec4<f32>,
    @location(1) last_two: vec4<f32>,
    @location(2) colour: vec4<f32>,
) -> Point {
    var pixel = select(first_two.zw, last_two.zw, index == 3u);
    var to_edges = vec2(0.0);
    if index == 1u {
        pixel = first_two.xy;
        to_edges.y = distance_to_line(pixel, first_two.zw, last_two.xy);
    } else if index == 2u {
        pixel = last_two.xy;
        to_edges.x = distance_to_line(pixel, first_two.zw, first_two.xy);
    }
    let across = 2.0 * (pixel + settings.origin) / settings.target_size - 1.0;
    return Point(vec4(across.x, -across.y, 0.0, 1.0), colour, to_edges);
}

@fragment
fn polygons(point: Point) -> @location(0) vec4<f32> {
    if point.colour.a == 0.0 {
        return textureLoad(backdrop, vec2<u32>(point.position.xy - settings.origin), 0);
    }
    let on_line = saturate(1.0 - min(point.to_edges.x, point.to_edges.y));
    return mix(point.colour, settings.line, on_line * settings.line_opacity);
}
