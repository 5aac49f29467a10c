//! Luma and chroma, and their conversion to RGB.

pub struct YCbCr {
    /// The shares of red, green and blue in luma.
    pub weights: [f32; 3],
    /// For each channel, the codes for zero and for full strength, on a scale that ends at 255.
    pub reference: [[f32; 2]; 3],
}

impl YCbCr {
    pub const JPEG: Self =
        Self { weights: [0.299, 0.587, 0.114], reference: [[0.0, 255.0], [128.0, 255.0], [128.0, 255.0]] };

    /// Converts the first three channels, which were stored with `white` as their highest code.
    pub fn to_rgb(&self, colour: &mut [f32; 4], white: f32) {
        let chroma_scale = if white > 255.0 { white * 256.0 / (white + 1.0) } else { 255.0 };
        let level = |channel: usize, scale: f32| {
            let [zero, full] = self.reference[channel];
            (colour[channel] * scale - zero) / (full - zero)
        };
        let luma = level(0, 255.0);
        let [cb, cr] = [1, 2].map(|channel| level(channel, chroma_scale) * (127.0 / 255.0));
        let [in_red, in_green, in_blue] = self.weights;
        let red = luma + cr * (2.0 - 2.0 * in_red);
        let blue = luma + cb * (2.0 - 2.0 * in_blue);
        colour[..3].copy_from_slice(&[red, (luma - in_red * red - in_blue * blue) / in_green, blue]);
    }
}
