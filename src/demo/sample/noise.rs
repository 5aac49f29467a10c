//! Repeatable noise, from 0 to 1.

/// Unrelated for each pair of integers.
pub(super) fn hash(x: i32, y: i32) -> f32 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth, with features about 1 apart.
pub(super) fn smooth(x: f32, y: f32) -> f32 {
    let split = |value: f32| {
        let cell = value as i32 - i32::from(value < 0.0);
        let t = value - cell as f32;
        (cell, t * t * (3.0 - 2.0 * t))
    };
    let ((column, across), (row, down)) = (split(x), split(y));
    let along = |row| hash(column, row) * (1.0 - across) + hash(column + 1, row) * across;
    along(row) * (1.0 - down) + along(row + 1) * down
}

/// Layers of `layer`, each twice as fine as the last and `roughness` times as strong.
pub(super) fn fractal(x: f32, y: f32, octaves: u32, roughness: f32, layer: impl Fn(f32, f32) -> f32) -> f32 {
    let (mut x, mut y, mut weight, mut sum, mut total) = (x, y, 1.0, 0.0, 0.0);
    for _ in 0..octaves {
        sum += weight * layer(x, y);
        total += weight;
        // Turning each layer hides the grid.
        (x, y, weight) = (1.9 * x + 0.8 * y + 17.0, 1.9 * y - 0.8 * x + 5.0, weight * roughness);
    }
    sum / total
}

/// Like [`smooth`], with sharp crests.
pub(super) fn ridged(x: f32, y: f32) -> f32 {
    1.0 - (2.0 * smooth(x, y) - 1.0).abs()
}
