// Medians of samples of any depth, which is given as the bytes in a sample. They are compared as
// keys: unsigned integers that sort as the samples do. Alpha is copied.

uint load_key(global const uchar *samples, int depth, int index) {
    if (depth == 1) return samples[index];
    if (depth == 2) return ((global const ushort *)samples)[index];
    uint bits = ((global const uint *)samples)[index];
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

void store_key(global uchar *samples, int depth, int index, uint key) {
    if (depth == 1) samples[index] = key;
    else if (depth == 2) ((global ushort *)samples)[index] = key;
    else ((global uint *)samples)[index] = key >> 31 ? key & 0x7fffffffu : ~key;
}

#define ORDER(a, b) { uint lower = min(a, b); b = max(a, b); a = lower; }

// Forgetful selection, which unrolls into a network in registers: among more than half of the
// values, the least and the greatest cannot be the median, so both make way for the next value.
#define SMALL_MEDIAN(name, SIDE)                                                                   \
    uint name(local const uint *square, int width) {                                               \
        uint kept[SIDE * SIDE / 2 + 2];                                                            \
        const int top = SIDE * SIDE / 2 + 1;                                                       \
        _Pragma("unroll") for (int i = 0; i < top; i++) kept[i] = square[i / SIDE * width + i % SIDE]; \
        _Pragma("unroll") for (int low = 0; low < top - 1; low++) {                                \
            kept[top] = square[(top + low) / SIDE * width + (top + low) % SIDE];                   \
            _Pragma("unroll") for (int i = 1; i <= top; i++) if (i > low) ORDER(kept[low], kept[i]) \
            _Pragma("unroll") for (int i = 1; i < top; i++) if (i > low) ORDER(kept[i], kept[top]) \
        }                                                                                          \
        return kept[top - 1];                                                                      \
    }

SMALL_MEDIAN(median_of_9, 3)
SMALL_MEDIAN(median_of_25, 5)

// Settles the median's bits from the highest down, by counting the keys below each guess.
uint counted_median(local const uint *square, int width, int side, int depth) {
    uint median = 0;
    for (int bit = 8 * depth - 1; bit >= 0; bit--) {
        uint guess = median | 1u << bit;
        int below = 0;
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) below += square[y * width + x] < guess;
        if (below <= side * side / 2) median = guess;
    }
    return median;
}

// The same among the pixels whose key in `alphas` is above `hole`.
uint median_of_whole(local const uint *square, local const uint *alphas, uint hole, int width, int side, int depth) {
    uint median = 0;
    for (int bit = 8 * depth - 1; bit >= 0; bit--) {
        uint guess = median | 1u << bit;
        int whole = 0, below = 0;
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                whole += alphas[y * width + x] > hole;
                below += alphas[y * width + x] > hole && square[y * width + x] < guess;
            }
        if (below <= whole / 2) median = guess;
    }
    return median;
}

// One work-item for each pixel. A work-group first copies its pixels and their halo into `patch`,
// as one plane for each channel.
kernel void median(global const uchar *input, global uchar *output, int4 from, int4 to, int channels,
                   int radius, int depth, int skips_holes, local uint *patch) {
    int x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
    int width = GROUP_WIDTH + 2 * radius, plane = width * (GROUP_HEIGHT + 2 * radius);
    for (int i = row * GROUP_WIDTH + column; i < plane; i += GROUP_WIDTH * GROUP_HEIGHT) {
        int at = nearest(from, to.x + x - column - radius + i % width, to.y + y - row - radius + i / width) * channels;
        for (int channel = 0; channel < channels; channel++) patch[channel * plane + i] = load_key(input, depth, at + channel);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;

    local const uint *alphas = patch + (channels - 1) * plane + row * width + column;
    uint hole = depth == 4 ? 0x80000000u : 0;
    bool is_beside_hole = false;
    if (skips_holes && alphas[radius * width + radius] > hole)
        for (int dy = 0; dy <= 2 * radius; dy++)
            for (int dx = 0; dx <= 2 * radius; dx++) is_beside_hole |= alphas[dy * width + dx] <= hole;

    for (int channel = 0; channel < channels; channel++) {
        local const uint *square = patch + channel * plane + row * width + column;
        uint key = is_alpha(channel, channels) ? square[radius * width + radius]
                 : is_beside_hole ? median_of_whole(square, alphas, hole, width, 2 * radius + 1, depth)
                 : radius == 1 ? median_of_9(square, width)
                 : radius == 2 ? median_of_25(square, width)
                 : counted_median(square, width, 2 * radius + 1, depth);
        store_key(output, depth, (y * WIDTH(to) + x) * channels + channel, key);
    }
}
