// Put in front of every program. Each kernel runs one work-item for each output pixel or sample,
// over a grid that may be larger than the tile.

// Fused multiply-adds would round differently from the CPU's twin.
#pragma OPENCL FP_CONTRACT OFF

// A rectangle of the picture is an int4: x, y, width, height. A buffer holds just its pixels.
// An input's rectangle may be larger than what a kernel needs of it, as others may read it too.
#define WIDTH(rect) (rect).z
#define HEIGHT(rect) (rect).w

#define GROUP_WIDTH ((int)get_local_size(0))
#define GROUP_HEIGHT ((int)get_local_size(1))

// The index, in a buffer that holds `rect`, of pixel (x, y) or the nearest that is there.
int nearest(int4 rect, int x, int y) {
    return clamp(y - rect.y, 0, HEIGHT(rect) - 1) * WIDTH(rect) + clamp(x - rect.x, 0, WIDTH(rect) - 1);
}

// Takes NaN as `low`.
float limit(float value, float low, float high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

// The cell of a table that a position from 0 to `last` lies in, and the way across it.
int locate(float position, float last, float *share) {
    position = limit(position, 0.0f, last);
    float cell = fmin(floor(position), last - 1.0f);
    *share = position - cell;
    return (int)cell;
}

bool is_alpha(int channel, int channels) {
    return channels % 2 == 0 && channel == channels - 1;
}

// 3t² - 2t³, with t held within 0 to 1.
float smooth(float t) {
    t = limit(t, 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

// At a share of 0 or 1 it is exactly `before` or `after`.
float blended(float before, float after, float share) {
    return share >= 1.0f ? after : share > 0.0f ? before + share * (after - before) : before;
}

// The mask with a shape added (mode 0), subtracted (1) or intersected (2).
float with_shape(float mask, float shape, int mode, int invert, float opacity) {
    shape = (invert ? 1.0f - shape : shape) * opacity;
    return mode == 0 ? fmax(mask, shape) : mask * (mode == 1 ? 1.0f - shape : shape);
}

// Red, green and blue of a pixel of floats. Grey serves as all three.
float3 colour_at(global const float *pixels, int index, int channels) {
    pixels += index * channels;
    return channels >= 3 ? vload3(0, pixels) : (float3)pixels[0];
}

// Unlike `dot`, it adds in a fixed order.
float sum_of_products(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// A depth is given as the bytes in a sample.
float load_unit(global const uchar *samples, int depth, int index) {
    if (depth == 1) return samples[index] * (1.0f / 255.0f);
    if (depth == 2) return ((global const ushort *)samples)[index] * (1.0f / 65535.0f);
    return ((global const float *)samples)[index];
}
