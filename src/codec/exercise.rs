//! Takes arbitrary bytes through all that a job would do with an input, for mutation tests and the fuzzer.

use std::io::Write;

use super::metadata::Part;
use super::picture::open;
use crate::error::Result;
use crate::geometry::{Affine, Rect};
use crate::raster::{Buffer, Input, Workspace};

/// Larger pictures are only opened, so that each attempt is quick.
const MOST_PIXELS: usize = 1 << 18;

pub(crate) fn picture(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    let picture = open(file.path(), None)?;
    let (shape, mut metadata) = (picture.shape, picture.metadata.clone());
    metadata.follow(Affine::scale(2.0, 2.0), shape.size);
    metadata.profile_changed(metadata.icc.clone());
    // So little room makes it pack the EXIF and shrink the XMP.
    metadata.keep_only(Part::ALL, 256, "a test");
    if shape.size.area() > MOST_PIXELS {
        return Ok(());
    }
    let mut pixels = Buffer::zeroed(shape.bytes());
    match picture.decode(&Workspace {
        memory: 64 << 20,
        scratch: std::env::temp_dir(),
        control: Default::default(),
    })? {
        Input::Sequential(mut rows) => rows.read_rows(&mut pixels),
        Input::Random(source) => {
            let corner = Rect::spanning(
                shape.size.width / 2..shape.size.width,
                shape.size.height / 2..shape.size.height,
            );
            let part = source.read(corner, &mut pixels[..corner.area() * shape.layout.bytes()]);
            source.read(shape.size.rect(), &mut pixels).and(part)
        }
    }
}
