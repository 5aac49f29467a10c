// Encodes baseline JPEG to the bits that `codec/formats/jpeg/encode` gives, with a work-item for each block.
//
// Blocks are transformed, and their codes measured. A running sum then tells each where its bits go.

// A part of the picture that is coded by itself. Its edge pixels repeat to fill its MCUs.
typedef struct {
    uint first_block, mcus_across;
    int x, y, width, height;
} Piece;

// The same coefficient of 32 blocks lies side by side, so that neighbouring items read it together.
uint coefficient_at(uint block, int place) { return (block / 32 * 64 + place) * 32 + block % 32; }

// A pixel's sample in one plane, with the rounding of the CPU's 16-bit arithmetic.
int converted(global const uchar *pixel, int plane) {
    int g = pixel[1], r = pixel[0] - g, b = pixel[2] - g;
    if (plane == 0) return (g + (((r * 128 * 9798 >> 16) + (b * 128 * 3736 >> 16) + 33) >> 6)) & 255;
    int sum = plane == 1 ? (r * 128 * -5529 >> 16) + b * 32 : (b * 128 * -2664 >> 16) + r * 32;
    return min(128 + ((sum + 32) >> 6), 255) & 255;
}

// Eight values that lie `stride` apart, in the CPU's order of operations.
void forward_transform(float *v, int stride) {
    float sum[4], gap[4];
    #pragma unroll
    for (int index = 0; index < 4; index++) {
        sum[index] = v[index * stride] + v[(7 - index) * stride];
        gap[index] = v[index * stride] - v[(7 - index) * stride];
    }
    float outer = sum[0] + sum[3], inner = sum[1] + sum[2], spread = sum[0] - sum[3];
    float turned = (sum[1] - sum[2] + spread) * M_SQRT1_2_F;
    float late = gap[3] + gap[2], middle = (gap[2] + gap[1]) * M_SQRT1_2_F, early = gap[1] + gap[0];
    float both = (late - early) * 0.38268343f, plus = gap[0] + middle, minus = gap[0] - middle;
    late = late * 0.5411961f + both;
    early = early * 1.306563f + both;
    v[0] = outer + inner;
    v[stride] = plus + early;
    v[2 * stride] = spread + turned;
    v[3 * stride] = minus - late;
    v[4 * stride] = outer - inner;
    v[5 * stride] = minus + late;
    v[6 * stride] = spread - turned;
    v[7 * stride] = plus - early;
}

kernel void jpeg_forward(global const Plane *planes, int4 coding, global const Piece *pieces, uint piece_count,
                         uint count, global short *blocks, global const uchar *input, int4 from) {
    uint block = get_global_id(0);
    if (block >= count) return;
    Piece piece = pieces[record_of((global const uint *)pieces, sizeof(Piece) / 4, piece_count, block)];
    uint mcu = (block - piece.first_block) / MCU_BLOCKS(coding);
    int slot = (block - piece.first_block) % MCU_BLOCKS(coding), plane = plane_of(coding, slot);
    // The pixels along each side of a sample, and the block's first pixel in the piece.
    int side = plane == 0 ? 1 : coding.x;
    int2 corner = 8 * ((int2)(mcu % piece.mcus_across, mcu / piece.mcus_across) * coding.xy
                       + (plane == 0 ? (int2)(slot % coding.x, slot / coding.x) : (int2)0));
    input += nearest(from, piece.x, piece.y) * PLANES(coding);

    float values[64];
    // Unrolled, this loop would double the time that the program takes to build.
    #pragma unroll 1
    for (int y = 0; y < 8; y++) {
        int sums[8] = {0};
        for (int part = 0; part < side * side; part++) {
            global const uchar *row = input + min(corner.y + y * side + part / 2, piece.height - 1) * WIDTH(from) * PLANES(coding);
            #pragma unroll
            for (int x = 0; x < 8; x++) {
                int column = min(corner.x + x * side + part % 2, piece.width - 1);
                sums[x] += PLANES(coding) == 1 ? row[column] : converted(row + 3 * column, plane);
            }
        }
        #pragma unroll
        for (int x = 0; x < 8; x++) values[8 * y + x] = side == 1 ? sums[x] : mean_of_four(sums[x]);
        forward_transform(values + 8 * y, 1);
        values[8 * y] -= 8.0f * 128.0f;
    }
    #pragma unroll
    for (int x = 0; x < 8; x++) forward_transform(values + x, 8);
    #pragma unroll
    for (int index = 0; index < 64; index++) {
        blocks[coefficient_at(block, ZIGZAG[index])] = convert_int_rte(values[index] * planes[plane].factors[index]);
    }
}

// Without `data`, it only counts bits.
typedef struct {
    global uint *data;
    uint position;
    // This item's bits of the word that `position` is in. Its neighbours may have others there.
    uint held;
} Writer;

void put_bits(Writer *writer, uint bits, int length) {
    int used = writer->position % 32;
    if (writer->data) {
        ulong placed = (ulong)bits << (64 - used - length);
        writer->held |= placed >> 32;
        if (used + length >= 32) {
            atomic_or(writer->data + writer->position / 32, big_endian(writer->held));
            writer->held = placed;
        }
    }
    writer->position += length;
}

// Adds the code for a run of zeros and a value. A negative value is stored inverted.
void put_value(Writer *writer, global const Huffman *table, int zeros, int value) {
    int size = 32 - clz(abs(value));
    uint code = table->codes[zeros << 4 | size];
    put_bits(writer, code >> 8 << size | ((value + (value >> 31)) & ((1 << size) - 1)), (code & 255) + size);
}

// `number` is the block's within its piece.
void put_block(Writer *writer, global const Plane *planes, int4 coding, global const short *blocks, uint block, uint number) {
    int slot = number % MCU_BLOCKS(coding), plane = plane_of(coding, slot);
    // How far back the last block of the same plane is.
    uint back = plane > 0 ? MCU_BLOCKS(coding) : slot > 0 ? 1 : PLANES(coding);
    int level = number >= back ? blocks[coefficient_at(block - back, 0)] : 0, zeros = 0;
    global const Huffman *tables = planes[plane].huffman;
    put_value(writer, tables, 0, blocks[coefficient_at(block, 0)] - level);
    for (int place = 1; place < 64; place++) {
        int value = blocks[coefficient_at(block, place)];
        if (value != 0) {
            for (; zeros >= 16; zeros -= 16) put_value(writer, tables + 1, 15, 0);
            put_value(writer, tables + 1, zeros, value);
        }
        zeros = value == 0 ? zeros + 1 : 0;
    }
    if (zeros > 0) put_value(writer, tables + 1, 0, 0);
}

// Gives each block's length in bits, and then a 0, whose running sum is the total.
kernel void jpeg_measure(global const Plane *planes, int4 coding, global const Piece *pieces, uint piece_count,
                         uint count, global const short *blocks, global uint4 *lengths) {
    uint block = get_global_id(0);
    if (block > count) return;
    uint piece = record_of((global const uint *)pieces, sizeof(Piece) / 4, piece_count, block);
    Writer writer = {0, 0, 0};
    if (block < count) put_block(&writer, planes, coding, blocks, block, block - pieces[piece].first_block);
    lengths[block] = (uint4)(writer.position, 0, 0, 0);
}

// Gives the bits before each piece, and then the total, once `lengths` has been summed.
kernel void jpeg_locate(global const Piece *pieces, uint piece_count, uint count, global const uint4 *lengths,
                        global uint *starts) {
    uint piece = get_global_id(0);
    if (piece > piece_count) return;
    starts[piece] = sum_before(lengths, count + 1, piece < piece_count ? pieces[piece].first_block : count).x;
}

kernel void clear(global uint *data, uint count) {
    if (get_global_id(0) < count) data[get_global_id(0)] = 0;
}

// Each piece starts at a word, and is moved on by one word for each piece before it, so that none overlap.
kernel void jpeg_pack(global const Plane *planes, int4 coding, global const Piece *pieces, uint piece_count,
                      uint count, global const short *blocks, global const uint4 *lengths, global const uint *starts,
                      global uint *data) {
    uint block = get_global_id(0);
    if (block >= count) return;
    uint piece = record_of((global const uint *)pieces, sizeof(Piece) / 4, piece_count, block);
    Writer writer = {data + starts[piece] / 32 + piece, sum_before(lengths, count + 1, block).x - starts[piece], 0};
    put_block(&writer, planes, coding, blocks, block, block - pieces[piece].first_block);
    // The last byte is padded with ones.
    int padding = -writer.position % 8;
    if (writer.position == starts[piece + 1] - starts[piece] && padding > 0) put_bits(&writer, (1 << padding) - 1, padding);
    if (writer.held != 0) atomic_or(writer.data + writer.position / 32, big_endian(writer.held));
}
