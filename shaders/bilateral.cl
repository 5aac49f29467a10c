// The bilateral filter, one work-item for each pixel. A work-group first copies its pixels and
// their halo into `patch`, as three planes; grey leaves the other two at 0. Alpha is copied.

kernel void bilateral(global const float *input, global float *output, int4 from, int4 to, int channels,
                      global const float *spatial, int radius, float range, local float *patch) {
    int x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
    int width = GROUP_WIDTH + 2 * radius, plane = width * (GROUP_HEIGHT + 2 * radius);
    for (int i = row * GROUP_WIDTH + column; i < plane; i += GROUP_WIDTH * GROUP_HEIGHT) {
        int at = nearest(from, to.x + x - column - radius + i % width, to.y + y - row - radius + i / width) * channels;
        patch[i] = input[at];
        patch[plane + i] = channels >= 3 ? input[at + 1] : 0.0f;
        patch[2 * plane + i] = channels >= 3 ? input[at + 2] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;

    int middle = (row + radius) * width + column + radius;
    float3 centre = (float3)(patch[middle], patch[plane + middle], patch[2 * plane + middle]), sum = 0.0f;
    float total = 0.0f;
    for (int dy = 0; dy <= 2 * radius; dy++) {
        local const float *line = patch + (row + dy) * width + column;
        for (int dx = 0; dx <= 2 * radius; dx++) {
            // The weights are approximate on both backends, so nothing is lost by fusing.
            float3 near = (float3)(line[dx], line[plane + dx], line[2 * plane + dx]), d = near - centre;
            float distance = mad(d.x, d.x, mad(d.y, d.y, d.z * d.z));
            float weight = exp2(fmax(mad(distance, range, *spatial++), -60.0f));
            total += weight;
            sum = mad(near, (float3)weight, sum);
        }
    }

    global float *pixel = output + (y * WIDTH(to) + x) * channels;
    if (channels >= 3) vstore3(sum / total, 0, pixel);
    else pixel[0] = sum.x / total;
    if (channels % 2 == 0) pixel[channels - 1] = input[nearest(from, to.x + x, to.y + y) * channels + channels - 1];
}
