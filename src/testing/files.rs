//! Picture files for the tests of the preview and the window.

use std::path::Path;
use std::sync::Arc;

use crate::backend::Cpu;
use crate::base::geometry::Size;
use crate::codec::{self, Metadata, WriteOptions};
use crate::engine::Engine;
use crate::plan::Pipeline;
use crate::raster::{Layout, Pixels, Shape, Sink};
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
    let input = picture.decode(&workspace).unwrap();
    Engine::new(Arc::new(Cpu::default()))
        .collect(&Pipeline::copy(picture.shape), input, &workspace, 1.0)
        .unwrap()
}
