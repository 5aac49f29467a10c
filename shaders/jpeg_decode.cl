// Decodes baseline JPEG to the pixels that `codec/formats/jpeg/decode` gives.
//
// The data is cut into spans, one for each work-item, which owns the blocks that start in it. Where the
// first of those starts is not known. But Huffman codes that are read from a wrong bit soon fall into
// step, so each item starts from a guess, and then again from where the item before it ended, until
// nothing changes. The idea is from Weißenberger and Schmidt, arXiv 2111.09219.

#define SPAN_BITS 1024
#define BAD_CODE (1 << 16)

// Data that is read from a known state. It starts a span of its own.
typedef struct {
    uint first_span, first_bit, end_bit, first_block, end_block;
    // Whether a restart marker follows, so that only the padding of a byte may be left over.
    uint is_exact;
    uint levels[3];
} Interval;

// What the host reads back.
typedef struct {
    // The last round in which a work-group's end moved.
    uint unsettled;
    uint is_unsound;
} Verdict;

typedef struct {
    uint position;
    // Of the next block, in its MCU.
    int slot;
    // The three levels, and the number of the next block.
    uint4 tally;
    bool is_sound;
} Walk;

// A walk's state at the start of a span is its position in that span, and then its slot in three bits.
Walk walk_from(uint span, uint state, uint4 tally) {
    Walk walk = {span * SPAN_BITS + state / 8, state % 8, tally, true};
    return walk;
}

uint entry_of(global const Huffman *table, uint bits) {
    uint entry = table->lookup[bits >> (32 - LOOKUP_BITS)];
    if (entry != 0) return entry;
    for (int length = LOOKUP_BITS + 1; length <= 16; length++) {
        uint code = bits >> (32 - length);
        if (code < table->beyond[length]) return table->entries[code + table->offset[length]];
    }
    return BAD_CODE | 16 << 8;
}

// Goes through the blocks that start before `end_bit`, up to `end_block`. It stores them if given `blocks`.
// One loop takes a code at a time, so that the items of a group stay in step however long their blocks are.
void walk_on(Walk *walk, global const uint *data, global const Plane *planes, int4 coding, uint end_bit,
             uint end_block, global short *blocks) {
    uint word = walk->position / 32;
    ulong held = upsample(big_endian(data[word]), big_endian(data[word + 1]));
    int place = 0;
    while (place > 0 || (walk->position < end_bit && walk->tally.w < end_block)) {
        if (walk->position / 32 != word) held = held << 32 | big_endian(data[++word + 1]);
        int plane = plane_of(coding, walk->slot);
        uint bits = held << (walk->position % 32) >> 32, entry = entry_of(&planes[plane].huffman[place > 0], bits);
        int length = entry >> 8 & 255, run = entry >> 4 & 15, size = entry & 15;
        int value = bits << length >> 1 >> (31 - size);
        // A value that starts with a zero bit is negative.
        if (value < (1 << size) / 2) value -= (1 << size) - 1;
        walk->position += length + size;
        walk->is_sound &= entry < BAD_CODE && (place > 0 || run == 0);

        if (place == 0) {
            walk->tally.xyz += (uint3)(plane == 0 ? value : 0, plane == 1 ? value : 0, plane == 2 ? value : 0);
            value = plane == 0 ? walk->tally.x : plane == 1 ? walk->tally.y : walk->tally.z;
            for (int row = 0; blocks && row < 8; row++) ((global uint4 *)blocks)[walk->tally.w * 8 + row] = 0;
        } else if (size == 0 && run < 15) {
            place = 64;
        } else {
            place += run;
            walk->is_sound &= place < 64;
        }
        if (blocks && place < 64) blocks[walk->tally.w * 64 + place] = value;
        if (++place >= 64) {
            place = 0;
            walk->tally.w++;
            walk->slot = walk->slot + 1 < MCU_BLOCKS(coding) ? walk->slot + 1 : 0;
        }
    }
}

// Finds the state at the start and end of each span, and its tally. The items of a group settle among
// themselves. A group learns where the one before it ended from `handovers`, in the next round.
kernel void jpeg_settle(global const uint *data, global const Plane *planes, int4 coding,
                        global const Interval *intervals, uint interval_count, uint spans, global uint2 *states,
                        global uint4 *tallies, global Verdict *verdict, uint round) {
    local uint ends[GROUP];
    local uint has_moved;
    uint span = get_global_id(0), own = get_local_id(0), group = get_group_id(0), groups = get_num_groups(0);
    global uint *handovers = (global uint *)(states + spans);
    global uint *last_round = handovers + (round + 1) % 2 * groups;
    global const Interval *interval = intervals + record_of((global const uint *)intervals, sizeof(Interval) / 4, interval_count, span);
    bool is_first = span == interval->first_span, is_idle = span >= spans;

    uint2 state = round == 0 || is_idle ? (uint2)(UINT_MAX, 0) : states[span];
    uint start = is_first ? interval->first_bit * 8 : round == 0 ? 0 : own == 0 ? last_round[group - 1] : state.x;
    bool goes_on = true;
    while (goes_on) {
        if (own == 0) has_moved = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!is_idle && start != state.x) {
            uint end = (span + 1) * SPAN_BITS;
            Walk walk = walk_from(span, start, 0);
            walk_on(&walk, data, planes, coding, min(end, interval->end_bit), UINT_MAX, 0);
            state = (uint2)(start, sub_sat(walk.position, end) * 8 + walk.slot);
            states[span] = state;
            tallies[span] = walk.tally;
            atomic_or(&has_moved, 1);
        }
        ends[own] = state.y;
        barrier(CLK_LOCAL_MEM_FENCE);
        goes_on = has_moved;
        if (own > 0 && !is_first) start = ends[own - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == GROUP - 1) {
        if (round > 0 && last_round[group] != state.y) atomic_max(&verdict->unsettled, round);
        handovers[round % 2 * groups + group] = state.y;
    }
}

// Stores each span's blocks, once `tallies` has been summed.
kernel void jpeg_unpack(global const uint *data, global const Plane *planes, int4 coding,
                        global const Interval *intervals, uint interval_count, uint spans, global const uint2 *states,
                        global const uint4 *tallies, global Verdict *verdict, global short *blocks) {
    uint span = get_global_id(0), end = (span + 1) * SPAN_BITS;
    if (span >= spans) return;
    Interval interval = intervals[record_of((global const uint *)intervals, sizeof(Interval) / 4, interval_count, span)];
    uint4 tally = (uint4)(interval.levels[0], interval.levels[1], interval.levels[2], interval.first_block)
        + sum_before(tallies, spans, span) - sum_before(tallies, spans, interval.first_span);
    if (tally.w >= interval.end_block) return;

    Walk walk = walk_from(span, states[span].x, tally);
    walk_on(&walk, data, planes, coding, min(end, interval.end_bit), interval.end_block, blocks);
    bool ends_well = walk.tally.w < interval.end_block
        ? end < interval.end_bit
        : walk.position <= interval.end_bit && (!interval.is_exact || interval.end_bit - walk.position < 8);
    if (!walk.is_sound || !ends_well) atomic_or(&verdict->is_unsound, 1);
}

// Eight values that lie `stride` apart, in 13-bit fixed point. Unsigned, as damaged data may overflow.
void inverse_transform(uint *v, int stride, int offset, int shift) {
    uint v0 = v[0], v1 = v[stride], v2 = v[2 * stride], v3 = v[3 * stride];
    uint v4 = v[4 * stride], v5 = v[5 * stride], v6 = v[6 * stride], v7 = v[7 * stride];
    uint bias = (2 * offset + 1) << (shift - 1), sum = ((v0 + v4) << 13) + bias, gap = ((v0 - v4) << 13) + bias;
    uint both = (v2 + v6) * 4433, wide = both + v2 * 6270, narrow = both - v6 * 15137;
    uint even[4] = {sum + wide, gap + narrow, gap - narrow, sum - wide};

    uint all = (v1 + v3 + v5 + v7) * 9633, outer = (v1 + v7) * 7373, inner = (v3 + v5) * 20995;
    uint late = all - (v3 + v7) * 16069, early = all - (v1 + v5) * 3196;
    uint odd[4] = {v1 * 12299 - outer + early, v3 * 25172 - inner + late, v5 * 16819 - inner + early, v7 * 2446 - outer + late};
    #pragma unroll
    for (int index = 0; index < 4; index++) {
        v[index * stride] = as_int(even[index] + odd[index]) >> shift;
        v[(7 - index) * stride] = as_int(even[index] - odd[index]) >> shift;
    }
}

// Turns each block into its 64 samples.
kernel void jpeg_inverse(global const short8 *blocks, global const Plane *planes, int4 coding, uint count,
                         global uchar8 *samples) {
    uint block = get_global_id(0);
    if (block >= count) return;
    global const float *factors = planes[plane_of(coding, block % MCU_BLOCKS(coding))].factors;
    int coded[64];
    uint values[64];
    #pragma unroll
    for (int row = 0; row < 8; row++) vstore8(convert_int8(blocks[block * 8 + row]), row, coded);
    #pragma unroll
    for (int index = 0; index < 64; index++) values[index] = (uint)coded[ZIGZAG[index]] * (uint)factors[index];
    #pragma unroll
    for (int x = 0; x < 8; x++) inverse_transform(values + x, 8, 0, 11);
    #pragma unroll
    for (int y = 0; y < 8; y++) {
        inverse_transform(values + 8 * y, 1, 128, 18);
        samples[block * 8 + y] = convert_uchar8_sat(as_int8(vload8(y, values)));
    }
}

// The sample at `at` in a plane of the frame whose top left MCU is number `first`.
int sample_at(global const uchar *samples, int4 coding, int first, int across, int plane, int2 at) {
    int2 halvings = plane == 0 ? coding.xy - 1 : (int2)0, mcu = at >> (3 + halvings), inside = at >> 3 & halvings;
    int slot = plane == 0 ? inside.y * coding.x + inside.x : LUMA_BLOCKS(coding) + plane - 1;
    return samples[((first + mcu.y * across + mcu.x) * MCU_BLOCKS(coding) + slot) * 64 + (at.y & 7) * 8 + (at.x & 7)];
}

// The same of chroma, at a pixel, interpolated with libjpeg's weights and rounding.
int chroma_at(global const uchar *samples, int4 coding, int first, int across, int plane, int2 pixel, int2 frame) {
    int2 halvings = coding.xy - 1, near = pixel >> halvings, is_odd = pixel & halvings;
    int own = sample_at(samples, coding, first, across, plane, near);
    if (LUMA_BLOCKS(coding) == 1) return own;
    int2 far = clamp(near + 2 * is_odd - halvings, (int2)0, (frame - 1) >> halvings);
    int column = 3 * own + sample_at(samples, coding, first, across, plane, (int2)(near.x, far.y));
    if (coding.x == 1) return (column + 1 + is_odd.y) >> 2;
    int beside = 3 * sample_at(samples, coding, first, across, plane, (int2)(far.x, near.y))
        + sample_at(samples, coding, first, across, plane, far);
    return (3 * column + beside + (coding.y == 2 ? 8 - is_odd.x : 4 + 4 * is_odd.x)) >> 4;
}

// Makes each pixel of `to`. The samples are those of a rectangle of `frames`, in reading order, and of
// each frame's `rows` of MCUs, given as the first and their number.
kernel void jpeg_pixels(global const uchar *samples, global uchar *output, int4 to, int4 coding, int2 frame,
                        int4 frames, int2 rows) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int2 place = (to.xy + (int2)(x, y)) / frame, pixel = to.xy + (int2)(x, y) - place * frame;
    int across = (frame.x + 8 * coding.x - 1) >> (2 + coding.x);
    int first = (((place.y - frames.y) * WIDTH(frames) + place.x - frames.x) * rows.y - rows.x) * across;
    int luma = sample_at(samples, coding, first, across, 0, pixel);
    if (PLANES(coding) == 1) {
        output[y * WIDTH(to) + x] = luma;
        return;
    }
    int3 colour = (int3)(luma, chroma_at(samples, coding, first, across, 1, pixel, frame),
                         chroma_at(samples, coding, first, across, 2, pixel, frame));
    if (IS_YCBCR(coding)) {
        int blue = colour.y - 128, red = colour.z - 128;
        colour = luma + (int3)(red + (((2 * red * 26345 >> 16) + 1) >> 1),
                               -red + ((-22554 * blue + 18734 * red + 32768) >> 16),
                               2 * blue + (((2 * blue * -14942 >> 16) + 1) >> 1));
    }
    vstore3(convert_uchar3_sat(colour), y * WIDTH(to) + x, output);
}
