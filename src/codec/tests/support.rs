//! Makes pictures, takes them through the codecs, and runs other people's tools on the files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::{Compression, Metadata, Picture, WriteOptions, create, open};
use crate::raster::{Depth, Input, Layout, Pixels, Sample, Shape, Sink, Source, with_sample};
use crate::system::Workspace;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|each| each.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn save(&self, name: &str, pixels: &Pixels, options: &WriteOptions) -> PathBuf {
        write(&self.path(name), pixels, &Metadata::default(), options).unwrap();
        self.path(name)
    }

    /// Runs a command in the folder, requires success, and returns all that it printed.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let outcome = Command::new(words.next().unwrap()).args(words).current_dir(self.0.path()).output();
        let outcome = outcome.unwrap_or_else(|error| panic!("cannot run {line}: {error}"));
        let text = String::from_utf8_lossy(&[outcome.stdout, outcome.stderr].concat()).into_owned();
        assert!(outcome.status.success(), "{line}: {text}");
        text
    }
}

/// Smooth waves with a little noise, which lossy formats keep well and lossless ones cannot cheat on.
pub fn waves(width: usize, height: usize, layout: Layout) -> Pixels {
    let mut pixels = Pixels::zeroed(Shape { size: Size::new(width, height), layout });
    let mut random = fastrand::Rng::with_seed(1);
    with_sample!(layout.depth, S => {
            for (index, sample) in bytemuck::cast_slice_mut::<u8, S>(&mut pixels.bytes).iter_mut().enumerate() {
    let at = index / layout.channels();
    let channel = (index % layout.channels()) as f32;
                let phase = (at % width) as f32 / (17.0 + 5.0 * channel) + (at / width) as f32 / (29.0 - 4.0 * channel);
                *sample = S::from_unit(0.5 + 0.4 * phase.sin() + 0.01 * random.f32());
            }
        });
    pixels
}

pub fn every_layout() -> impl Iterator<Item = Layout> {
    [Depth::U8, Depth::U16, Depth::F32]
        .into_iter()
        .flat_map(|depth| (1..=4).map(move |channels| Layout::new(depth, channels)))
}

pub fn compressed(compression: Compression) -> WriteOptions {
    WriteOptions { compression: Some(compression), ..WriteOptions::default() }
}

pub fn write(path: &Path, pixels: &Pixels, metadata: &Metadata, options: &WriteOptions) -> Result<()> {
    let output = create(path, pixels.shape, metadata, options, true, &Workspace::default())?;
    output.write(0, &mut part(pixels, pixels.shape, pixels.shape.size.rect()).bytes)?;
    output.finish()?.commit()
}

pub fn part(source: &dyn Source, shape: Shape, rect: Rect) -> Pixels {
    let mut pixels = Pixels::zeroed(Shape { size: rect.size(), ..shape });
    source.read(rect, &mut pixels.bytes).unwrap();
    pixels
}

pub fn random_source(picture: &Picture) -> Arc<dyn Source> {
    match picture.decode(&Workspace::default()).unwrap() {
        Input::Random(source) => source,
        Input::Sequential(_) => panic!("{} cannot be read by position", picture.path.display()),
    }
}

pub fn read(path: &Path) -> Result<Pixels> {
    decode(&open(path, None)?, &Workspace::default())
}

/// Reads in bands of an awkward height.
pub fn decode(picture: &Picture, workspace: &Workspace) -> Result<Pixels> {
    let shape = picture.shape;
    let mut input = picture.decode(workspace)?;
    let mut pixels = Pixels::zeroed(shape);
    let bands = shape.size.rect().tiles(Size::new(shape.size.width, 37));
    for (rect, out) in bands.zip(pixels.bytes.chunks_mut(37 * shape.row_bytes())) {
        match &mut input {
            Input::Random(source) => source.read(rect, out)?,
            Input::Sequential(rows) => rows.read_rows(out)?,
        }
    }
    Ok(pixels)
}

/// The mean and the greatest difference between two pictures of one shape, in 255ths.
pub fn difference(a: &Pixels, b: &Pixels) -> (f32, f32) {
    assert_eq!(a.shape, b.shape);
    let gaps: Vec<f32> = with_sample!(a.shape.layout.depth, S => {
        let [a, b] = [a, b].map(|pixels| bytemuck::cast_slice::<u8, S>(&pixels.bytes));
        a.iter().zip(b).map(|(a, b)| 255.0 * (a.to_unit() - b.to_unit()).abs()).collect()
    });
    (gaps.iter().sum::<f32>() / gaps.len() as f32, gaps.into_iter().fold(0.0, f32::max))
}

/// Requires a file to decode within a mean `tolerance` of `expected`, and any part of it to agree with the whole.
pub fn assert_reads_as(path: &Path, expected: &Pixels, tolerance: f32, case: &str) {
    let picture = open(path, None).unwrap_or_else(|error| panic!("{case}: {error}"));
    let whole = decode(&picture, &Workspace::default()).unwrap_or_else(|error| panic!("{case}: {error}"));
    let (mean, _) = difference(&whole, expected);
    assert!(mean <= tolerance, "{case}: off by {mean} on average");
    if let Input::Random(source) = picture.decode(&Workspace::default()).unwrap() {
        let Size { width, height } = whole.shape.size;
        let rect = Rect::new(width / 3, height / 3, width.div_ceil(2), height.div_ceil(2));
        assert!(
            *part(&*source, whole.shape, rect).bytes == *part(&whole, whole.shape, rect).bytes,
            "{case}: a part differs"
        );
    }
}

/// A picture of the project's own in a format that it cannot write.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pictures").join(name)
}
