// Resampling through an affine map, one work-item for each sample. Positions have 32 bits of fraction.

float fraction(long position) {
    return ((uint)position >> 8) * (1.0f / 16777216.0f);
}

kernel void bilinear(global const float *input, global float *output, int4 from, int4 to, int channels,
                     long2 origin, long2 across, long2 down) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    long2 source = origin + (long)(to.x + x) * across + (long)(to.y + y) * down;
    int left = (int)(source.x >> 32), top = (int)(source.y >> 32);
    input += sample % channels;

    float2 lefts = (float2)(input[nearest(from, left, top) * channels], input[nearest(from, left, top + 1) * channels]);
    float2 rights = (float2)(input[nearest(from, left + 1, top) * channels], input[nearest(from, left + 1, top + 1) * channels]);
    float2 rows = lefts + fraction(source.x) * (rights - lefts);
    output[y * WIDTH(to) * channels + sample] = rows.x + fraction(source.y) * (rows.y - rows.x);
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

kernel void bicubic(global const float *input, global float *output, int4 from, int4 to, int channels,
                    long2 origin, long2 across, long2 down) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    long2 source = origin + (long)(to.x + x) * across + (long)(to.y + y) * down;
    int left = (int)(source.x >> 32) - 1, top = (int)(source.y >> 32) - 1;
    input += sample % channels;

    float4 rows = catmull_rom(source.y);
    float4 sums = four_from(input, from, channels, left, top) * rows.x
                + four_from(input, from, channels, left, top + 1) * rows.y
                + four_from(input, from, channels, left, top + 2) * rows.z
                + four_from(input, from, channels, left, top + 3) * rows.w;
    sums *= catmull_rom(source.x);
    output[y * WIDTH(to) * channels + sample] = sums.x + sums.y + sums.z + sums.w;
}
