// Shrinks the coefficients of overlapping cosine transforms. `graph/ops/shrinkage.rs` defines it.
//
// A work-item makes the 2 × 2 pixels that lie under the same 16 blocks. It works out those blocks for
// itself, one frequency down them at a time, so it shares no memory with the others and keeps few numbers.
// `table` holds the sensitivities, the removals, and for each frequency its cosine at each pixel.

kernel void shrinkage(global const float *input, global float *output, int4 from, int4 to, int channels,
                      global const float *table, float shared) {
    int left = (to.x & ~1) + 2 * get_global_id(0), top = (to.y & ~1) + 2 * get_global_id(1);
    if (left >= to.x + WIDTH(to) || top >= to.y + HEIGHT(to)) return;
    int colours = channels >= 3 ? 3 : 1;
    float3 removed[4] = {(float3)0.0f, (float3)0.0f, (float3)0.0f, (float3)0.0f};

    for (int above = 6; above >= 0; above -= 2) {
        for (int down = 0; down < 8; down++) {
            global const float *cosine = table + 384 + 8 * down;
            float3 columns[14];
            for (int x = 0; x < 14; x++) {
                columns[x] = 0.0f;
                for (int y = 0; y < 8; y++) {
                    columns[x] += cosine[y] * colour_at(input, nearest(from, left - 6 + x, top - above + y), channels);
                }
            }
            float3 even = 0.0f, odd = 0.0f;
            for (int across = 0; across < 8; across++) {
                global const float *wave = table + 384 + 8 * across, *entry = table + 8 * down + across;
                float3 sensitivity = (float3)(entry[0], entry[64], entry[128]);
                float3 removal = (float3)(entry[192], entry[256], entry[320]);
                for (int before = 0; before < 8; before += 2) {
                    float3 coefficient = 0.0f;
                    for (int x = 0; x < 8; x++) coefficient += wave[x] * columns[6 - before + x];
                    float3 energy = coefficient * coefficient * sensitivity;
                    float all = colours == 3 ? energy.x + energy.y + energy.z : energy.x;
                    energy = fmin(fmax(energy * (1.0f - colours * shared) + all * shared, 1e-3f), 1e4f);
                    float3 lost = coefficient * removal / (1.0f + energy * energy * energy);
                    even += wave[before] * lost;
                    odd += wave[before + 1] * lost;
                }
            }
            removed[0] += cosine[above] * even;
            removed[1] += cosine[above] * odd;
            removed[2] += cosine[above + 1] * even;
            removed[3] += cosine[above + 1] * odd;
        }
    }

    for (int i = 0; i < 4; i++) {
        int x = left + i % 2 - to.x, y = top + i / 2 - to.y;
        if (x < 0 || y < 0 || x >= WIDTH(to) || y >= HEIGHT(to)) continue;
        int at = nearest(from, to.x + x, to.y + y);
        float3 colour = colour_at(input, at, channels) - removed[i] * (1.0f / 16.0f);
        global float *pixel = output + (y * WIDTH(to) + x) * channels;
        if (colours == 3) vstore3(colour, 0, pixel);
        else pixel[0] = colour.x;
        if (channels > colours) pixel[colours] = input[at * channels + colours];
    }
}
