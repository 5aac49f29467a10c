//! Picture files for the tests of the preview and the window.

use std::path::Path;
use std::sync::Arc;

use crate::backend::Cpu;
use crate::base::geometry::Size;
use crate::codec::{self, Metadata, WriteOptions};
use crate::engine::Engine;
use crate::filters::Chain;
use crate::raster::{Input, Layout, Pixels, Shape, Sink, Source, Store};
use crate::system::Workspace;

/// 8-bit RGB from a function of x and y.
pub(crate) fn painted(size: Size, mut colour: impl FnMut(usize, usize) -> [u8; 3]) -> Pixels {
    let mut pixels = Pixels::zeroed(Shape { size, layout: Layout::RGB8 });
    for (index, pixel) in pixels.bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *pixel = colour(index % size.width, index / size.width);
    }
    pixels
}

/// Smooth colours under seeded grain, short of black and white.
pub(crate) fn grainy(size: Size) -> Pixels {
    let mut random = fastrand::Rng::with_seed(11);
    painted(size, |x, y| {
        let [across, down] = [x * 150 / size.width, y * 150 / size.height];
        [across, down, (across + down) / 2].map(|value| 40 + value as u8 + random.u8(..24))
    })
}

pub(crate) fn write(path: &Path, mut pixels: Pixels, metadata: &Metadata, options: &WriteOptions) {
    let output = codec::create(path, pixels.shape, metadata, options, true, &Workspace::default()).unwrap();
    output.write(0, &mut pixels.bytes).unwrap();
    output.finish().unwrap().commit().unwrap();
}

pub(crate) fn read(path: &Path) -> Pixels {
    let (picture, workspace) = (codec::open(path, None).unwrap(), Workspace::default());
    let (shape, input): (Shape, Input) = (picture.shape, picture.decode(&workspace).unwrap());
    let store = Store::new(shape, &workspace).unwrap();
    let copy = Chain::new(shape, None, 0).finish(shape.layout.depth);
    Engine::new(Arc::new(Cpu::default())).stream(&copy, input, &store, &workspace, 1.0).unwrap();
    let mut pixels = Pixels::zeroed(shape);
    store.read(shape.size.rect(), &mut pixels.bytes).unwrap();
    pixels
}
