// Lays the input on a plain ground, one work-item for each sample.

kernel void pad(global const float *input, global float *output, int4 from, int4 to, int channels,
                int4 inner, float4 fill) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int column = to.x + x - inner.x, row = to.y + y - inner.y;
    bool is_inside = column >= 0 && row >= 0 && column < WIDTH(inner) && row < HEIGHT(inner);
    float ground = channel == 0 ? fill.x : channel == 1 ? fill.y : channel == 2 ? fill.z : fill.w;
    output[y * WIDTH(to) * channels + sample] = is_inside ? input[nearest(from, column, row) * channels + channel] : ground;
}
