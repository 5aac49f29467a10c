// Turns 8-bit pixels into the tiles of textures, one work-item for each pixel. Tiles of `side` pixels are
// numbered in reading order. Each from `first` on gets room for a whole one, and has rows of its own width.

uchar4 times(uchar4 colour, uint alpha) {
    return convert_uchar4((convert_uint4(colour) * alpha + 127) / 255);
}

// `tint` is 0 for the picture, 1 for `colour` by the amount of grey, and 2 for clipping, which is `colour`
// at white and `other` at black.
kernel void screen(global const uchar *input, global uchar4 *output, int2 size, int channels, int side, int first,
                   int count, int tint, uchar4 colour, uchar4 other) {
    int x = get_global_id(0), y = get_global_id(1) % side, slot = get_global_id(1) / side;
    int across = (size.x + side - 1) / side;
    int2 corner = (int2)((first + slot) % across, (first + slot) / across) * side;
    // Oclgrind gets the minimum of a vector and a scalar wrong.
    int2 tile = min(size - corner, (int2)side);
    if (slot >= count || x >= tile.x || y >= tile.y) return;

    input += ((corner.y + y) * size.x + corner.x + x) * channels;
    uchar3 rgb = channels >= 3 ? vload3(0, input) : (uchar3)input[0];
    uint alpha = channels % 2 == 0 ? input[channels - 1] : 255;
    uchar4 shown = (uchar4)0;
    if (tint == 0) shown = times((uchar4)(rgb, (uchar)255), alpha);
    else if (tint == 1) shown = times(colour, rgb.x);
    else if (alpha > 0 && max(max(rgb.x, rgb.y), rgb.z) == 255) shown = colour;
    else if (alpha > 0 && min(min(rgb.x, rgb.y), rgb.z) == 0) shown = other;
    output[slot * side * side + y * tile.x + x] = shown;
}
