//! Three by three matrices, as rows, for colours and for perspective.

pub(crate) type Matrix = [[f64; 3]; 3];

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn diagonal([a, b, c]: [f64; 3]) -> Matrix {
    [[a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]]
}

pub(crate) fn transposed(matrix: Matrix) -> Matrix {
    [0, 1, 2].map(|column| matrix.map(|row| row[column]))
}

pub(crate) fn apply(matrix: Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| dot(row, vector))
}

/// The matrix that applies `first`, and then `second`.
pub(crate) fn chained(first: Matrix, second: Matrix) -> Matrix {
    second.map(|row| apply(transposed(first), row))
}

/// It is not finite if the matrix has none.
pub(crate) fn inverse([a, b, c]: Matrix) -> Matrix {
    let determinant = dot(a, cross(b, c));
    transposed([cross(b, c), cross(c, a), cross(a, b)]).map(|row| row.map(|entry| entry / determinant))
}

pub(crate) fn is_finite(matrix: Matrix) -> bool {
    matrix.as_flattened().iter().all(|entry| entry.is_finite())
}

/// With each row scaled so that white, (1, 1, 1), stays white.
pub(crate) fn keeping_white(matrix: Matrix) -> Matrix {
    matrix.map(|row| row.map(|entry| entry / (row[0] + row[1] + row[2])))
}

pub(crate) fn narrowed(matrix: Matrix) -> [[f32; 3]; 3] {
    matrix.map(|row| row.map(|entry| entry as f32))
}
