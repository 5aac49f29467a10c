//! Takes arbitrary bytes through all that a job would do with an input, for mutation tests and the fuzzer.

use std::io::Write;

use crate::base::error::{Kind, Result};
use crate::base::geometry::{Affine, Rect, Size};
use crate::codec::metadata::ifd::TiffStructure;
use crate::codec::metadata::{Geo, Metadata, MetadataPart, Reframing, Xmp};
use crate::codec::{Picture, WriteOptions, create, open, recognise};
use crate::raster::{Buffer, Input, Layout, Shape, Sink};
use crate::system::Workspace;

/// Larger pictures are only opened, so that each attempt is quick.
const MOST_PIXELS: usize = 1 << 18;

pub(crate) fn picture(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    let picture = open(file.path(), None)?;
    let shape = picture.shape;
    edit(picture.metadata.clone(), shape.size);
    if shape.size.area() > MOST_PIXELS {
        return Ok(());
    }
    let outcome = decode(&picture);
    let others =
        picture.as_stored().map(|(stored, _)| stored).into_iter().chain(picture.reduced_copies().pop());
    for other in others.filter(|other| other.shape.bytes() <= 16 * MOST_PIXELS) {
        decode(&other).or_else(|error| if error.kind == Kind::Internal { Err(error) } else { Ok(()) })?;
    }
    outcome
}

fn decode(picture: &Picture) -> Result<()> {
    let shape = picture.shape;
    let mut pixels = Buffer::zeroed(shape.bytes());
    match picture.decode(&workspace())? {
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

/// Reads the bytes as each kind of metadata. Whatever comes of that must go into an output that opens.
pub(crate) fn metadata(bytes: &[u8]) -> Result<()> {
    let mut metadata = Metadata::default();
    metadata.set_photoshop(bytes);
    metadata.set_exif(bytes);
    metadata.set_xmp(Xmp::join(bytes, bytes).as_ref().map_or(bytes, String::as_bytes));
    if let Ok(structure) = TiffStructure::new(bytes) {
        metadata.geo = structure.directory(structure.first).ok().and_then(|main| Geo::from_directory(&main));
    }
    metadata.take_orientation();
    metadata.imply_profile();
    let shape = Shape { size: Size::new(1, 1), layout: Layout::RGB8 };
    let metadata = edit(metadata, shape.size);

    let folder = tempfile::tempdir()?;
    let path = folder.path().join(["a.tif", "a.jpg", "a.png"][bytes.len() % 3]);
    let output = create(&path, shape, &metadata, &WriteOptions::default(), false, &workspace())?;
    output.write(0, &mut [0; 3])?;
    output.finish()?.commit()?;
    assert_eq!(open(&path, None).map(|picture| picture.shape), Ok(shape));
    Ok(())
}

fn edit(mut metadata: Metadata, size: Size) -> Metadata {
    metadata.follow(Reframing {
        is_bent: false,
        source: Size::new(40, 30),
        output: size,
        to_source: Affine::scale(2.0, 2.0),
    });
    metadata.profile_changed(metadata.icc.clone());
    // So little room makes it pack the EXIF and split the XMP.
    for room in [256, 1024] {
        metadata.clone().keep_only(MetadataPart::ALL, room, "a test");
    }
    metadata
}

pub(crate) fn workspace() -> Workspace {
    Workspace { memory: 64 << 20, scratch: std::env::temp_dir(), control: Default::default() }
}

/// The name that the fuzzer has for the reader of a file.
pub(crate) fn parser_of(bytes: &[u8]) -> Option<String> {
    let format = recognise(&bytes[..bytes.len().min(64)])?;
    Some(match format.name {
        "PAM" | "PFM" => "pnm".into(),
        name => name.to_lowercase().replace(' ', ""),
    })
}
