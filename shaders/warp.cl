// Resampling through a map, one work-item for each sample. Positions have 32 bits of fraction.

float fraction(long position) {
    return ((uint)position >> 8) * (1.0f / 16777216.0f);
}

float bilinear(global const float *channel, int4 from, int channels, long2 source) {
    int left = (int)(source.x >> 32), top = (int)(source.y >> 32);
    float2 lefts = (float2)(channel[nearest(from, left, top) * channels], channel[nearest(from, left, top + 1) * channels]);
    float2 rights = (float2)(channel[nearest(from, left + 1, top) * channels], channel[nearest(from, left + 1, top + 1) * channels]);
    float2 rows = lefts + fraction(source.x) * (rights - lefts);
    return rows.x + fraction(source.y) * (rows.y - rows.x);
}

float4 catmull_rom(long position) {
    float t = fraction(position);
    float4 weights = (float4)(-0.5f, 1.5f, -1.5f, 0.5f) * t + (float4)(1.0f, -2.5f, 2.0f, -0.5f);
    return (weights * t + (float4)(-0.5f, 0.0f, 0.5f, 0.0f)) * t + (float4)(0.0f, 1.0f, 0.0f, 0.0f);
}

float4 four_from(global const float *channel, int4 rect, int channels, int x, int y) {
    return (float4)(channel[nearest(rect, x, y) * channels], channel[nearest(rect, x + 1, y) * channels],
                    channel[nearest(rect, x + 2, y) * channels], channel[nearest(rect, x + 3, y) * channels]);
}

float bicubic(global const float *channel, int4 from, int channels, long2 source) {
    int left = (int)(source.x >> 32) - 1, top = (int)(source.y >> 32) - 1;
    float4 rows = catmull_rom(source.y);
    float4 sums = four_from(channel, from, channels, left, top) * rows.x
                + four_from(channel, from, channels, left, top + 1) * rows.y
                + four_from(channel, from, channels, left, top + 2) * rows.z
                + four_from(channel, from, channels, left, top + 3) * rows.w;
    sums *= catmull_rom(source.x);
    return sums.x + sums.y + sums.z + sums.w;
}

float resampled(global const float *channel, int4 from, int channels, long2 source, int is_cubic) {
    return is_cubic ? bicubic(channel, from, channels, source) : bilinear(channel, from, channels, source);
}

kernel void warp_affine(global const float *input, global float *output, int4 from, int4 to, int channels,
                        int is_cubic, long2 origin, long2 across, long2 down) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    long2 source = origin + (long)(to.x + x) * across + (long)(to.y + y) * down;
    output[y * WIDTH(to) * channels + sample] = resampled(input + sample % channels, from, channels, source, is_cubic);
}

// Where the side of a cell comes from, `down` pixels below its corner. Corners have 8 bits of fraction.
long2 cell_side(global const int *corners, int corner, int stride, int shift, int down) {
    long2 above = convert_long2(vload2(corner, corners)), below = convert_long2(vload2(corner + stride, corners));
    return (above * (1L << shift) + (below - above) * (long)down) * (1L << (24 - shift));
}

// `mesh` is the corners across and down, the power of two of a cell's side, and the planes. Of three
// planes, alpha takes green's.
kernel void warp_mesh(global const float *input, global float *output, int4 from, int4 to, int channels,
                      global const int *corners, int is_cubic, int4 mesh) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int plane = mesh.w == 1 ? 0 : channel == 3 ? 1 : channel, shift = mesh.z, within = (1 << shift) - 1;
    int corner = (plane * mesh.y + ((to.y + y) >> shift)) * mesh.x + ((to.x + x) >> shift), down = (to.y + y) & within;
    long2 left = cell_side(corners, corner, mesh.x, shift, down), right = cell_side(corners, corner + 1, mesh.x, shift, down);
    long2 source = left + ((right - left) >> shift) * (long)((to.x + x) & within);
    output[y * WIDTH(to) * channels + sample] = resampled(input + channel, from, channels, source, is_cubic);
}
