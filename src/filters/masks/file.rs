//! `file`: a mask that was made elsewhere.

use std::sync::Arc;

use crate::filters::declare::picture_file::PictureFile;
use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "file",
    summary: "A mask that was made elsewhere",
    definition: "The luma of a picture, times its alpha, stretched over the source. It may be as large as the source.",
    example: "mask:file,file=mask.png",
    params: shape_params![FILE],
    check: any_combination,
    figure,
};

pub(crate) const FILE: Param<Arc<PictureFile>> =
    Param::picture("file", "File", "White where the step applies").required();

fn figure(shape: &Arguments, _: Size, _: &ColourSpace) -> Figure {
    Figure::File(shape.value(&FILE))
}
