// Put in front of every program. Each kernel runs one work-item for each output pixel or sample,
// over a grid that may be larger than the tile.

// Fused multiply-adds would round differently from the CPU's twin.
#pragma OPENCL FP_CONTRACT OFF

// A rectangle of the picture is an int4: x, y, width, height. A buffer holds just its pixels.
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

bool is_alpha(int channel, int channels) {
    return channels % 2 == 0 && channel == channels - 1;
}
