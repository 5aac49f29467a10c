// Linear filters over a small square, one work-item for each sample. Alpha is copied.

#define NEAR(dx, dy) input[nearest(from, to.x + x + (dx), to.y + y + (dy)) * channels + channel]

kernel void convolve(global const float *input, global float *output, int4 from, int4 to, int channels,
                     global const float *weights, int radius) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) sum += NEAR(dx, dy) * *weights++;
    output[y * WIDTH(to) * channels + sample] = is_alpha(channel, channels) ? NEAR(0, 0) : sum;
}

kernel void sobel(global const float *input, global float *output, int4 from, int4 to, int channels, float gain) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float nw = NEAR(-1, -1), ne = NEAR(1, -1), sw = NEAR(-1, 1), se = NEAR(1, 1);
    float across = (ne - nw) + 2.0f * (NEAR(1, 0) - NEAR(-1, 0)) + (se - sw);
    float down = (sw - nw) + 2.0f * (NEAR(0, 1) - NEAR(0, -1)) + (se - ne);
    float magnitude = sqrt(across * across + down * down) * gain;
    output[y * WIDTH(to) * channels + sample] = is_alpha(channel, channels) ? NEAR(0, 0) : magnitude;
}
