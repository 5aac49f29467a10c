// Weighted sums along one axis, one work-item for each sample. `table` holds, for each output of
// the first period, the index of its first input and then its `count` weights. An input's sample has `depth` bytes.

kernel void taps(global const uchar *input, global float *output, int4 from, int4 to, int channels,
                 global const float *table, int count, int period, int advance, int vertical, int depth) {
    int sample = get_global_id(0), y = get_global_id(1);
    if (sample >= WIDTH(to) * channels || y >= HEIGHT(to)) return;
    int x = sample / channels, stride = WIDTH(from) * channels;
    int position = vertical ? to.y + y : to.x + x;
    global const float *row = table + position % period * (count + 1);
    int start = position / period * advance + as_int(row[0]) - (vertical ? from.y : from.x);
    int last = (vertical ? HEIGHT(from) : WIDTH(from)) - 1, step = vertical ? stride : channels;
    int line = vertical ? (to.x - from.x) * channels + sample : (to.y - from.y + y) * stride + sample - x * channels;

    float sum = 0.0f;
    for (int tap = 0; tap < count; tap++)
        sum += load_unit(input, depth, line + clamp(start + tap, 0, last) * step) * row[1 + tap];
    output[y * WIDTH(to) * channels + sample] = sum;
}
