// Crops, flips and quarter turns, one work-item for each pixel. Output (x, y) is the input at
// `origin` + x `steps.xy` + y `steps.zw`.

kernel void remap(global const uchar *input, global uchar *output, int4 from, int4 to, int channels,
                  int2 origin, int4 steps, int pixel_bytes) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int2 source = origin + (to.x + x) * steps.xy + (to.y + y) * steps.zw;
    input += nearest(from, source.x, source.y) * pixel_bytes;
    output += (y * WIDTH(to) + x) * pixel_bytes;
    for (int i = 0; i < pixel_bytes; i++) output[i] = input[i];
}
