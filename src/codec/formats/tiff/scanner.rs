//! Recognises a scanner's raw file, whose samples are linear light although it has no profile to say so.

use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::metadata::{Xmp, profile};
use crate::raster::{Depth, Layout};

/// VueScan embeds a profile in all that it has processed, and keeps its raw files linear at 16 bits.
/// SilverFast gives its gamma in XMP.
pub fn profile(main: &Ifd<InputFile>, layout: Layout) -> Option<Vec<u8>> {
    let is_vuescan =
        main.text(tag::SOFTWARE).is_some_and(|software| software.to_lowercase().starts_with("vuescan"));
    let gamma = || Xmp::scanner_gamma(&main.bytes(tag::XMP).ok()??);
    let is_linear = layout.depth == Depth::U16 && (is_vuescan || gamma() == Some(1.0));
    is_linear.then(|| profile::from_gamma(1.0, None, layout.colours))?
}
