// What decoding and encoding share. Blocks are numbered in the order of coding.

// A coding is an int4: the luma blocks across and down an MCU, the planes, and whether they are YCbCr.
#define PLANES(coding) (coding).z
#define IS_YCBCR(coding) (coding).w
#define LUMA_BLOCKS(coding) ((coding).x * (coding).y)
#define MCU_BLOCKS(coding) (LUMA_BLOCKS(coding) + PLANES(coding) - 1)

#define LOOKUP_BITS 10

// `bands/tables.rs` fills these in. An entry is a code's length, and then its symbol in the low byte.
typedef struct {
    // The entry for each pattern of bits, or 0 where its code is longer.
    uint lookup[1 << LOOKUP_BITS];
    // For each length: the first code that is past its own, and what leads from a code to its entry.
    uint beyond[17], offset[17];
    uint entries[256];
    // For each symbol: its code, and then the code's length in the low byte.
    uint codes[256];
} Huffman;

typedef struct {
    // What each coefficient is multiplied by, in reading order.
    float factors[64];
    // For a block's level, and for its other coefficients.
    Huffman huffman[2];
} Plane;

// For each coefficient in reading order, its place in the order of coding.
constant uchar ZIGZAG[64] = {
    0,  1,  5,  6,  14, 15, 27, 28, 2,  4,  7,  13, 16, 26, 29, 42, 3,  8,  12, 17, 25, 30,
    41, 43, 9,  11, 18, 24, 31, 40, 44, 53, 10, 19, 23, 32, 39, 45, 52, 54, 20, 22, 33, 38,
    46, 51, 55, 60, 21, 34, 37, 47, 50, 56, 59, 61, 35, 36, 48, 49, 57, 58, 62, 63,
};

// The plane of the block that has this slot in its MCU.
int plane_of(int4 coding, int slot) { return max(slot - LUMA_BLOCKS(coding) + 1, 0); }

uint big_endian(uint word) {
#ifdef __ENDIAN_LITTLE__
    return as_uint(as_uchar4(word).wzyx);
#else
    return word;
#endif
}

// In a list of records of `words` words, sorted by their first, the last that begins at or before `key`.
uint record_of(global const uint *list, uint words, uint count, uint key) {
    uint low = 0;
    while (count > 1) {
        uint left = count / 2;
        if (list[(low + left) * words] <= key) low += left;
        count -= left;
    }
    return low;
}

// The mean of four, with halves rounded to even.
int mean_of_four(int sum) { return (sum + 1 + (sum >> 2 & 1)) >> 2; }

// One step down a pyramid of 8-bit pixels, for each sample.
kernel void halve(global const uchar *input, global uchar *output, int4 from, int4 to, int channels) {
    int sample = get_global_id(0), row = get_global_id(1);
    if (sample >= WIDTH(to) * channels || row >= HEIGHT(to)) return;
    int x = 2 * (sample / channels), y = 2 * (to.y + row), sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        sum += input[nearest(from, x + corner % 2, y + corner / 2) * channels + sample % channels];
    }
    output[row * WIDTH(to) * channels + sample] = mean_of_four(sum);
}
