// Functions of several pictures, pixel by pixel. `graph/ops/combine.rs` defines them.

#define AT(rect) nearest(rect, to.x + x, to.y + y)

kernel void unsharp(global const float *input, global float *output, int4 from, int4 to, int channels,
                    global const float *soft, int4 soft_rect, float amount, float threshold) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float value = input[AT(from) * channels + channel], detail = value - soft[AT(soft_rect) * channels + channel];
    bool sharpens = !is_alpha(channel, channels) && fabs(detail) >= threshold;
    output[y * WIDTH(to) * channels + sample] = sharpens ? value + amount * detail : value;
}

// A product, or a sum with `weight`.
kernel void pairwise(global const float *input, global float *output, int4 from, int4 to, int channels,
                     global const float *second, int4 second_rect, int second_channels, int is_sum, float weight) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float v = input[AT(from) * channels + channel];
    float w = second[AT(second_rect) * second_channels + (second_channels >= 3 ? min(channel, 2) : 0)];
    output[y * WIDTH(to) * channels + sample] = is_alpha(channel, channels) ? v : is_sum ? v + weight * w : v * w;
}

// A tile that the mark does not touch has no `mark`.
kernel void over(global const float *input, global float *output, int4 from, int4 to, int channels,
                 global const float *mark, int4 mark_rect, float opacity) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    int colours = channels >= 3 ? 3 : 1, at = WIDTH(mark_rect) > 0 ? AT(mark_rect) * (colours + 1) : -1;
    global const float *pixel = input + AT(from) * channels;
    float value = pixel[channel], cover = at < 0 ? 0.0f : limit(mark[at + colours], 0.0f, 1.0f) * opacity;
    if (cover > 0.0f) {
        float beneath = (channels > colours ? pixel[colours] : 1.0f) * (1.0f - cover);
        value = channel == colours ? beneath + cover : (value * beneath + mark[at + channel] * opacity) / (beneath + cover);
    }
    output[y * WIDTH(to) * channels + sample] = value;
}

// A tile that the mask does not touch has neither `after` nor `mask`.
kernel void blend(global const float *input, global float *output, int4 from, int4 to, int channels,
                  global const float *after, int4 after_rect, global const float *mask, int4 mask_rect) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float value = input[AT(from) * channels + channel];
    if (WIDTH(mask_rect) > 0) value = blended(value, after[AT(after_rect) * channels + channel], mask[AT(mask_rect)]);
    output[y * WIDTH(to) * channels + sample] = value;
}

kernel void take_colours(global const float *input, global float *output, int4 from, int4 to, int channels,
                         global const float *copy, int4 copy_rect, int in_holes) {
    int sample = get_global_id(0), y = get_global_id(1), x = sample / channels, channel = sample % channels;
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    global const float *pixel = input + AT(from) * channels;
    bool takes = !is_alpha(channel, channels) && (pixel[channels - 1] <= 0.0f) == in_holes;
    output[y * WIDTH(to) * channels + sample] = takes ? copy[AT(copy_rect) * channels + channel] : pixel[channel];
}

kernel void merge(global const float *input, global float *output, int4 from, int4 to, int channels,
                  global const float *mask, int4 mask_rect, int mode, int invert, float opacity) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float so_far = WIDTH(mask_rect) > 0 ? mask[AT(mask_rect)] : 0.0f;
    output[y * WIDTH(to) + x] = with_shape(so_far, limit(input[AT(from) * channels], 0.0f, 1.0f), mode, invert, opacity);
}

float3 unit_colour_at(global const float *pixels, int index, int channels) {
    float3 v = colour_at(pixels, index, channels);
    return (float3)(limit(v.x, 0.0f, 1.0f), limit(v.y, 0.0f, 1.0f), limit(v.z, 0.0f, 1.0f));
}

kernel void moments(global const float *input, global float *output, int4 from, int4 to, int channels) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float3 colour = unit_colour_at(input, AT(from), channels);
    vstore4((float4)(colour, sum_of_products(colour, colour)), y * WIDTH(to) + x, output);
}

kernel void weigh(global const float *input, global float *output, int4 from, int4 to, int channels,
                  global const float *shape, int4 shape_rect) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float weight = shape[AT(shape_rect)];
    vstore4((float4)(unit_colour_at(input, AT(from), channels) * weight, weight), y * WIDTH(to) + x, output);
}

kernel void snap(global const float *input, global float *output, int4 from, int4 to, int channels,
                 global const float *shapes, int4 shape_rect, global const float *all_moments, int4 moments_rect,
                 global const float *all_weighed, int4 weighed_rect) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= WIDTH(to) || y >= HEIGHT(to)) return;
    float shape = shapes[AT(shape_rect)];
    float4 means = vload4(AT(moments_rect), all_moments), weighed = vload4(AT(weighed_rect), all_weighed);
    float coverage = weighed.w, nearness = smooth((fmin(coverage, 1.0f - coverage) - 0.04f) * 20.0f);
    if (nearness > 0.0f) {
        float3 inside = weighed.xyz / coverage, outside = (means.xyz - weighed.xyz) / (1.0f - coverage);
        float separation = sum_of_products(inside - outside, inside - outside);
        float along = sum_of_products(unit_colour_at(input, AT(from), channels) - outside, inside - outside);
        float variance = means.w - means.x * means.x - means.y * means.y - means.z * means.z;
        float confidence = smooth(separation / (0.25f * fmax(variance, 0.0f) + 0.002f));
        float side = smooth((along / (separation + 1e-9f) - 0.2f) / 0.6f);
        shape += nearness * confidence * (side - shape);
    }
    output[y * WIDTH(to) + x] = shape;
}
