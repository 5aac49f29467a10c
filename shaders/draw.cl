// Masks from each pixel's position and colour. `graph/ops/draw.rs` defines the fields.
//
// A drawing is a grid: the power of two of a cell's side, the cells in a row, and for each cell and
// one more, where its list begins. A list says where each of its layers begins. A layer holds:
//   0 the field   1 mode   2 invert   3 opacity   4 its bounds: left, top, right, bottom
//   8 the anchor   10 the map to u   13 the map to v   16 steepness   17 the field's other numbers
// A line is a tree of spans, parent first. A span holds:
//   0 its box: low u and v, high u and v   4 where its points begin   5 a leaf's segments
//   6 where the next span begins that is not its descendant

#define SPAN_WORDS 7

// The distance from `at` to a line, or `reach` if that is less.
float distance_to_line(global const float *table, int next, int end, float2 at, float reach) {
    float nearest_square = reach * reach;
    while (next < end) {
        global const float *span = table + next;
        bool is_near = span[0] <= at.x + reach && at.x - reach <= span[2] && span[1] <= at.y + reach && at.y - reach <= span[3];
        next = is_near ? next + SPAN_WORDS : as_int(span[6]);
        global const float *points = table + as_int(span[4]);
        for (int i = 0; is_near && i < as_int(span[5]); i++) {
            float2 start = vload2(i, points), way = vload2(i + 1, points) - start, offset = at - start;
            float per_length = 1.0f / (way.x * way.x + way.y * way.y + 1e-20f);
            offset -= limit((offset.x * way.x + offset.y * way.y) * per_length, 0.0f, 1.0f) * way;
            nearest_square = fmin(nearest_square, offset.x * offset.x + offset.y * offset.y);
        }
    }
    return sqrt(nearest_square);
}

// How many times a closed line winds round `at`, counted along a ray to the right.
int winding(global const float *table, int next, int end, float2 at) {
    int turns = 0;
    while (next < end) {
        global const float *span = table + next;
        bool is_on_ray = at.x - 1.0f <= span[2] && span[1] <= at.y && at.y <= span[3];
        next = is_on_ray ? next + SPAN_WORDS : as_int(span[6]);
        global const float *points = table + as_int(span[4]);
        for (int i = 0; is_on_ray && i < as_int(span[5]); i++) {
            float2 start = vload2(i, points), stop = vload2(i + 1, points);
            float side = (stop.x - start.x) * (at.y - start.y) - (stop.y - start.y) * (at.x - start.x);
            if (start.y <= at.y && stop.y > at.y && side > 0.0f) turns++;
            if (start.y > at.y && stop.y <= at.y && side < 0.0f) turns--;
        }
    }
    return turns;
}

float3 hue_of(float3 v, int is_linear) {
    v = (float3)(limit(v.x, 0.0f, 1e6f), limit(v.y, 0.0f, 1e6f), limit(v.z, 0.0f, 1e6f));
    v = 0.03f + (is_linear ? sqrt(v) : v);
    return v * (1.0f / sqrt(sum_of_products(v, v)));
}

float field_value(global const float *table, global const float *layer, int x, int y, float3 colour) {
    if (x < as_int(layer[4]) || y < as_int(layer[5]) || x >= as_int(layer[6]) || y >= as_int(layer[7])) return 0.0f;
    float across = x - as_int(layer[8]), down = y - as_int(layer[9]), steepness = layer[16];
    float2 at = (float2)(layer[10] * across + (layer[11] * down + layer[12]),
                         layer[13] * across + (layer[14] * down + layer[15]));
    global const float *p = layer + 17;
    switch (as_int(layer[0])) {
    case 0: // a ramp
        return 1.0f - smooth(at.x);
    case 1: // a disc
        return smooth((1.0f - sqrt(at.x * at.x + at.y * at.y)) * steepness);
    case 2: // a stroke: reach, first span, end of spans, radius
        return smooth((1.0f - distance_to_line(table, as_int(p[1]), as_int(p[2]), at, p[0]) / p[3]) * steepness);
    case 3: // a polygon: reach, first span, end of spans
        if (winding(table, as_int(p[1]), as_int(p[2]), at) == 0) return 0.0f;
        return smooth(distance_to_line(table, as_int(p[1]), as_int(p[2]), at, p[0]) * steepness);
    case 4: { // a range of luma: low, high
        float luma = sum_of_products((float3)(0.2126f, 0.7152f, 0.0722f), colour);
        return smooth(1.0f - (luma < p[0] ? p[0] - luma : luma - p[1]) * steepness);
    }
    default: { // a hue: red, green, blue, whether the light is linear
        float3 difference = hue_of(colour, as_int(p[3])) - vload3(0, p);
        return smooth(2.0f - sqrt(sum_of_products(difference, difference)) * steepness);
    }
    }
}

// `mask` after the drawing that begins at `start`.
float drawn(global const float *table, int start, int x, int y, float3 colour, float mask) {
    int shift = as_int(table[start]), cell = start + 2 + (y >> shift) * as_int(table[start + 1]) + (x >> shift);
    for (int entry = as_int(table[cell]); entry < as_int(table[cell + 1]); entry++) {
        global const float *layer = table + as_int(table[entry]);
        mask = with_shape(mask, field_value(table, layer, x, y, colour), as_int(layer[1]), as_int(layer[2]), layer[3]);
    }
    return mask;
}

kernel void draw(global const float *input, global float *output, int4 from, int4 to, int channels,
                 global const float *table, global const float *mask, int4 mask_rect) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float3 colour = colour_at(input, nearest(from, to.x + x, to.y + y), channels);
    float so_far = WIDTH(mask_rect) > 0 ? mask[nearest(mask_rect, to.x + x, to.y + y)] : 0.0f;
    output[y * WIDTH(to) + x] = drawn(table, 0, to.x + x, to.y + y, colour, so_far);
}
