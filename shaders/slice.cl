// Looks up each pixel in a bilateral grid, by its place and its lightness. `sides` is the grid's
// width, height and levels.

float between(float low, float high, float share) { return low + share * (high - low); }

kernel void slice(global const float *input, global float *output, int4 from, int4 to, int channels,
                  global const float *grid, int4 sides, float4 to_x, float4 to_y) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float u = to.x + x, v = to.y + y, across, down, up;
    int column = locate(to_x.x * u + (to_x.y * v + to_x.z), sides.x - 1, &across);
    int row = locate(to_y.x * u + (to_y.y * v + to_y.z), sides.y - 1, &down);
    int level = locate(input[nearest(from, to.x + x, to.y + y)] * (sides.z - 1), sides.z - 1, &up);
    float rows[2];
    for (int i = 0; i < 2; i++) {
        global const float *left = grid + ((row + i) * sides.x + column) * sides.z + level, *right = left + sides.z;
        rows[i] = between(between(left[0], left[1], up), between(right[0], right[1], up), across);
    }
    output[y * WIDTH(to) + x] = between(rows[0], rows[1], down);
}
