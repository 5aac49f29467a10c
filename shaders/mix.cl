// An unsharp mask, one work-item for each sample. `original` holds the rectangle `around`.

kernel void unsharp(global const float *soft, global float *output, int4 from, int4 to, int channels,
                    global const float *original, int4 around, float amount, float threshold) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int at = y * WIDTH(to) * channels + sample;
    float value = original[nearest(around, to.x + x, to.y + y) * channels + channel], detail = value - soft[at];
    output[at] = !is_alpha(channel, channels) && fabs(detail) >= threshold ? value + amount * detail : value;
}
