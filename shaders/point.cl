// Runs a list of point operations on each pixel. The host defines the OP_ codes and RECORD_WORDS,
// and lays out `program` as one record for each operation, followed by their tables.

void store_unit(global uchar *samples, int depth, int index, float value) {
    if (depth == 1) samples[index] = convert_uchar_rte(limit(value, 0.0f, 1.0f) * 255.0f);
    else if (depth == 2) ((global ushort *)samples)[index] = convert_ushort_rte(limit(value, 0.0f, 1.0f) * 65535.0f);
    else ((global float *)samples)[index] = value;
}

float safe_log2(float value) { return log2(limit(value, FLT_MIN, FLT_MAX)); }
float safe_exp2(float value) { return exp2(limit(value, -125.0f, 127.0f)); }

// `p` holds knee, slope, toe, scale, offset, exponent, gain and lift.
float power_curve(global const float *p, float value) {
    if (value < p[0]) return value * p[1] + p[2];
    float base = value * p[3] + p[4];
    return (base > 0.0f ? safe_exp2(p[5] * safe_log2(base)) : 0.0f) * p[6] + p[7];
}

// `p` holds where the samples begin, the index of the last, and the slopes beyond the two ends.
float table_curve(global const float *program, global const float *p, float value) {
    global const float *samples = program + as_int(p[0]);
    float inside = limit(value, 0.0f, 1.0f);
    float position = inside * p[1];
    float cell = limit(floor(position), 0.0f, p[1] - 1.0f);
    float left = samples[(int)cell], right = samples[(int)cell + 1];
    float outside = limit(value, -FLT_MAX, FLT_MAX) - inside;
    return left + (position - cell) * (right - left) + outside * (outside < 0.0f ? p[2] : p[3]);
}

// `p` holds the eight words of one channel.
float curve(int code, global const float *program, global const float *p, float value) {
    switch (code) {
    case OP_LINE: return value * p[0] + p[1];
    case OP_CLAMP: return limit(value, p[0], p[1]);
    case OP_POWER: return power_curve(p, value);
    case OP_LOG2: return safe_log2(value);
    case OP_EXP2: return safe_exp2(value);
    case OP_STEP: return value >= p[0] ? 1.0f : 0.0f;
    default: return table_curve(program, p, value);
    }
}

float weighted(global const float *weights, float3 v) {
    return weights[0] * v.x + weights[1] * v.y + weights[2] * v.z;
}

float3 cube(global const float *entries, int side, bool is_trilinear, float3 v) {
    float last = side - 1;
    float3 position = (float3)(limit(v.x, 0.0f, 1.0f), limit(v.y, 0.0f, 1.0f), limit(v.z, 0.0f, 1.0f)) * last;
    float3 cell = fmin(floor(position), last - 1.0f), f = position - cell;
    int first = (int)cell.x + side * ((int)cell.y + side * (int)cell.z), whole = 1 + side + side * side;
    if (is_trilinear) {
        float3 edges[4];
        for (int edge = 0; edge < 4; edge++) {
            int start = first + edge % 2 * side + edge / 2 * side * side;
            edges[edge] = mix(vload3(start, entries), vload3(start + 1, entries), f.x);
        }
        return mix(mix(edges[0], edges[1], f.y), mix(edges[2], edges[3], f.y), f.z);
    }
    float most = fmax(fmax(f.x, f.y), f.z), least = fmin(fmin(f.x, f.y), f.z);
    float middle = fmax(fmin(f.x, f.y), fmin(fmax(f.x, f.y), f.z));
    int longest = f.x == most ? 1 : f.y == most ? side : side * side;
    int shortest = f.z == least ? side * side : f.y == least ? side : 1;
    float3 p = vload3(first, entries), q = vload3(first + longest, entries);
    float3 s = vload3(first + whole - shortest, entries), t = vload3(first + whole, entries);
    return p + most * (q - p) + middle * (s - q) + least * (t - s);
}

// `graph/ops/hues.rs` defines these two, on Oklab.
float3 change_hue(global const float *table, float steps, float3 v) {
    float across = v.y / (fabs(v.y) + fabs(v.z) + 1e-12f), share;
    int cell = locate((v.z < 0.0f ? 3.0f + across : 1.0f - across) * (steps / 4.0f), steps, &share);
    float4 low = vload4(cell, table), change = low + share * (vload4(cell + 1, table) - low);
    float saturation = sqrt(v.y * v.y + v.z * v.z) / limit(v.x, 0.05f, FLT_MAX);
    float lighter = 1.0f + change.w * saturation / (saturation + 0.12f) * (1.3f - limit(v.x, 0.3f, 1.0f));
    float stronger = lighter * (1.0f + change.z / (1.0f + 45.0f * saturation * saturation));
    return (float3)(v.x * lighter, (v.y * change.x - v.z * change.y) * stronger, (v.y * change.y + v.z * change.x) * stronger);
}

float2 tint(global const float *table, float steps, float lightness) {
    float share;
    int cell = locate(lightness * steps, steps, &share);
    return vload2(cell, table) + share * (vload2(cell + 1, table) - vload2(cell, table));
}

kernel void point(global const uchar *input, global uchar *output, int4 from, int4 to, int channels,
                  global const float *program, int ops, int depth, int output_channels, int output_depth) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int pixel = y * WIDTH(to) + x, at = nearest(from, to.x + x, to.y + y) * channels;

    // Grey rides in all three channels, and only the first is stored.
    float3 v = load_unit(input, depth, at);
    if (channels >= 3) v.yz = (float2)(load_unit(input, depth, at + 1), load_unit(input, depth, at + 2));
    float alpha = channels % 2 == 0 ? load_unit(input, depth, at + channels - 1) : 1.0f;

    bool is_grey = channels < 3;
    float3 before = 0.0f;
    float share = 0.0f;

    for (int op = 0; op < ops; op++) {
        int code = as_int(program[op * RECORD_WORDS]);
        global const float *p = program + op * RECORD_WORDS + 1;
        switch (code) {
        case OP_MATRIX: v = (float3)(weighted(p, v), weighted(p + 8, v), weighted(p + 16, v)); break;
        case OP_CUBE: v = cube(program + as_int(p[0]), (int)p[1], p[2] != 0.0f, v); break;
        case OP_HUES: v = change_hue(program + as_int(p[0]), p[1], v); break;
        case OP_TINTS: v.yz += tint(program + as_int(p[0]), p[1], v.x); break;
        case OP_OPAQUE: alpha = 1.0f; break;
        case OP_TOGREY: v = weighted(p, v); is_grey = true; break;
        case OP_TORGB: v = v.x; is_grey = false; break;
        case OP_PREMULTIPLY: v *= alpha; break;
        case OP_UNPREMULTIPLY: v = alpha > 0.0f ? v / alpha : (float3)0.0f; break;
        case OP_UNPREMULTIPLYHOLES:
            v = alpha >= p[0] ? v / alpha : (float3)0.0f;
            alpha = alpha >= p[0] ? 1.0f : 0.0f;
            break;
        case OP_FLATTEN: v = 1.0f + (v - 1.0f) * limit(alpha, 0.0f, 1.0f); break;
        case OP_MASK: // where its drawing begins, and how many records to skip where that is 0
            before = v;
            share = drawn(program, as_int(p[0]), to.x + x, to.y + y, is_grey ? (float3)v.x : v, 0.0f);
            if (!(share > 0.0f)) op += as_int(p[1]);
            break;
        case OP_BLEND:
            v = (float3)(blended(before.x, v.x, share), blended(before.y, v.y, share), blended(before.z, v.z, share));
            break;
        default:
            v = (float3)(curve(code, program, p, v.x), curve(code, program, p + 8, v.y), curve(code, program, p + 16, v.z));
        }
    }

    at = pixel * output_channels;
    store_unit(output, output_depth, at, v.x);
    if (output_channels >= 3) {
        store_unit(output, output_depth, at + 1, v.y);
        store_unit(output, output_depth, at + 2, v.z);
    }
    if (output_channels % 2 == 0) store_unit(output, output_depth, at + output_channels - 1, alpha);
}
