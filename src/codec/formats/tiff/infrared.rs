//! Finds a scan's infrared: VueScan's fourth sample, or SilverFast's page of its own.

use std::sync::Arc;

use super::colour::{GREY, is_from_scanner};
use super::page::{MASK, TiffPage, kind};
use super::source;
use crate::base::error::Result;
use crate::codec::format::Infrared;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};

/// The sample after the colours, if it is not alpha. A map's is just another band.
pub fn in_samples(main: &Ifd<InputFile>, page: &TiffPage) -> Result<Option<Infrared>> {
    let sample = match page.model.colour {
        Photometric::Rgb => 3,
        Photometric::Grey if is_from_scanner(main) => 1,
        _ => return Ok(None),
    };
    if page.is_map || sample >= page.samples || page.kept.contains(&sample) {
        return Ok(None);
    }
    let model =
        Arc::new(ColourModel { colour: Photometric::Grey, alpha: Alpha::None, depth: page.model.depth });
    let mut plane = TiffPage::new(main, false, &mut None)?;
    (plane.model, plane.kept) = (model, vec![sample]);
    Ok(Some(of_page(plane)))
}

/// Takes it out of `others`, where it has the subfile type of a transparency mask.
pub fn take_page(
    main: &Ifd<InputFile>,
    page: &TiffPage,
    others: &mut Vec<Ifd<InputFile>>,
) -> Option<Infrared> {
    let is_infrared = |ifd: &Ifd<InputFile>| {
        let number = |tag| ifd.integer(tag, 1).unwrap_or(0);
        kind(ifd) == MASK
            && [tag::WIDTH, tag::HEIGHT, tag::SAMPLES_PER_PIXEL, tag::PHOTOMETRIC].map(number)
                == [page.size.width, page.size.height, 1, GREY]
            && number(tag::BITS_PER_SAMPLE) >= 8
    };
    let index = others.iter().position(is_infrared).filter(|_| is_from_scanner(main))?;
    let plane = TiffPage::new(&others[index], false, &mut None).ok()?;
    others.remove(index);
    Some(of_page(plane))
}

fn of_page(plane: TiffPage) -> Infrared {
    let plane = Arc::new(plane);
    Infrared {
        depth: plane.model.depth,
        decode: Arc::new(move |workspace| source::stored(&plane, workspace)),
    }
}
