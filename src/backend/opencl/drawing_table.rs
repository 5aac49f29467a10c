//! Lays out a drawing as the words that `draw.cl` reads. That file describes them.

use crate::base::geometry::Rect;
use crate::graph::{Drawing, Field, Layer, Polyline};

const LAYER_WORDS: usize = 24;

/// An integer among floats. Kernels read it back with `as_int`.
pub(super) fn integer(value: usize) -> f32 {
    f32::from_bits(value as u32)
}

/// Every place that the words refer to is counted from the start of `words`.
pub(super) fn append(drawing: &Drawing, words: &mut Vec<f32>) {
    let grid = CellGrid::over(drawing);
    let mut lists = vec![Vec::new(); grid.cells()];
    for (index, layer) in drawing.layers.iter().enumerate() {
        let cells = grid.cells_under(layer);
        for row in cells.rows() {
            for column in cells.columns() {
                lists[row * grid.all.width + column].push(index);
            }
        }
    }
    words.extend([integer(grid.shift), integer(grid.all.width)]);
    let mut list_start = words.len() + lists.len() + 1;
    for list in &lists {
        words.push(integer(list_start));
        list_start += list.len();
    }
    words.push(integer(list_start));
    let first_layer = list_start;
    words.extend(lists.iter().flatten().map(|index| integer(first_layer + index * LAYER_WORDS)));
    words.resize(first_layer + drawing.layers.len() * LAYER_WORDS, 0.0);
    for (index, layer) in drawing.layers.iter().enumerate() {
        let record = layer_record(layer, words);
        words[first_layer + index * LAYER_WORDS..][..record.len()].copy_from_slice(&record);
    }
}

/// A line's points and spans go on the end of `words`.
fn layer_record(layer: &Layer, words: &mut Vec<f32>) -> Vec<f32> {
    let reach = layer.field.reach();
    let (code, parameters) = match layer.field {
        Field::Ramp => (0, Vec::new()),
        Field::Disc { steepness } => (1, vec![steepness]),
        Field::Stroke { ref line, radius, steepness } => {
            let [first, end] = append_line(line, words);
            (2, vec![steepness, reach, first, end, radius])
        }
        Field::Polygon { ref line, steepness } => {
            let [first, end] = append_line(line, words);
            (3, vec![steepness, reach, first, end])
        }
        Field::Luma { low, high, steepness } => (4, vec![steepness, low, high]),
        Field::Hue { hue, is_linear, steepness } => {
            (5, vec![steepness, hue[0], hue[1], hue[2], integer(is_linear.into())])
        }
    };
    let (mixing, bounds) = (layer.mixing, layer.bounds);
    let mut record =
        vec![integer(code), integer(mixing.mode as usize), integer(mixing.invert.into()), mixing.opacity];
    record.extend([bounds.x, bounds.y, bounds.right(), bounds.bottom()].map(integer));
    record.extend(layer.anchor.map(|along| integer(along as usize)));
    record.extend(layer.map.as_flattened());
    record.extend(parameters);
    record
}

/// Returns where its spans begin and end.
fn append_line(line: &Polyline, words: &mut Vec<f32>) -> [f32; 2] {
    const SPAN_WORDS: usize = 7;
    let first_point = words.len();
    words.extend(line.points.as_flattened());
    let first_span = words.len();
    for span in &line.spans {
        words.extend([span.bounds.low, span.bounds.high].as_flattened());
        let places =
            [first_point + 2 * span.first_point, span.leaf_segments, first_span + SPAN_WORDS * span.skip_to];
        words.extend(places.map(integer));
    }
    [integer(first_span), integer(words.len())]
}

/// Square cells over the picture, each of which lists the layers that bear on it.
struct CellGrid {
    /// A cell's side is 2 to this power.
    shift: usize,
    all: Rect,
}

impl CellGrid {
    /// The finest that keeps within the room that the drawing has declared.
    fn over(drawing: &Drawing) -> Self {
        let most_cells = (Drawing::CELLS_FOR_A_LAYER * drawing.layers.len()).max(1);
        let mut shift = 4;
        loop {
            let grid = Self { shift, all: drawing.size.at_level(shift as u32).rect() };
            let entries: usize = drawing.layers.iter().map(|layer| grid.cells_under(layer).area()).sum();
            if grid.cells() <= most_cells && entries <= 2 * most_cells {
                return grid;
            }
            shift += 1;
        }
    }

    fn cells(&self) -> usize {
        self.all.area()
    }

    fn cells_under(&self, layer: &Layer) -> Rect {
        let bounds = layer.bounds;
        if layer.mixing.acts_everywhere() {
            self.all
        } else if bounds.area() == 0 {
            Rect::default()
        } else {
            let side = 1 << self.shift;
            Rect::spanning(
                bounds.x / side..bounds.right().div_ceil(side),
                bounds.y / side..bounds.bottom().div_ceil(side),
            )
        }
    }
}
