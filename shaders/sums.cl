// Running sums of a list of `count` values, in levels. Each level holds the sums within groups, and the
// next, which follows it in the buffer, does the same for the totals of those groups.

// The work-group of all the kernels of JPEG.
#define GROUP 128

kernel void sum_groups(global uint4 *sums, uint start, uint count) {
    local uint4 running[GROUP];
    uint index = get_global_id(0), own = get_local_id(0);
    uint4 value = index < count ? sums[start + index] : (uint4)0, total = value;
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        running[own] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own >= reach) total += running[own - reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (index < count) sums[start + index] = total - value;
    if (own == GROUP - 1) sums[start + count + index / GROUP] = total;
}

// The sum of the values before number `index`, which is less than `count`.
uint4 sum_before(global const uint4 *sums, uint count, uint index) {
    uint4 total = sums[index];
    while (count > GROUP) {
        sums += count;
        count = (count + GROUP - 1) / GROUP;
        index /= GROUP;
        total += sums[index];
    }
    return total;
}
