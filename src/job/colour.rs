//! The colour space that a job starts from, and the one that it ends in.

use parking_lot::Mutex;

use crate::base::error::Result;
use crate::base::warning::{Topic, Warning};
use crate::codec::{Picture, Rendering};
use crate::colour::{ColourSpace, Profile};
use crate::filters::profile::first_conversion;
use crate::filters::{Chain, Step};
use crate::raster::Depth;

/// A picture's colour space, with a warning if its own profile had to be passed over.
pub(crate) fn colour_space_of(
    picture: &Picture,
    assumed: Option<&Profile>,
) -> (ColourSpace, Option<Warning>) {
    let layout = picture.shape.layout;
    // A raw file is developed into a profile of our own choosing.
    match (assumed.filter(|_| picture.camera.is_none()), picture.metadata.icc.as_deref().map(parse_embedded))
    {
        (Some(assumed), _) => (ColourSpace::new(Some(assumed.clone()), layout), None),
        (None, Some(Err(error))) => {
            let text = format!("its colour profile is of no use, so it is taken as sRGB: {error}");
            (ColourSpace::new(None, layout), Some(Warning::new(Topic::Profile, text)))
        }
        (None, parsed) => (ColourSpace::new(parsed.and_then(Result::ok), layout), None),
    }
}

/// A folder's pictures mostly share one profile, and tabulating its curves takes longer than opening a file.
fn parse_embedded(icc: &[u8]) -> Result<Profile> {
    static LAST: Mutex<Option<Profile>> = Mutex::new(None);
    let last = LAST.lock().clone();
    if let Some(last) = last.filter(|last| last.icc() == icc) {
        return Ok(last);
    }
    let profile = Profile::parse(icc.to_vec())?;
    *LAST.lock() = Some(profile.clone());
    Ok(profile)
}

/// Inks and Lab are read as sRGB. If the steps lead elsewhere, this reads them as floats instead,
/// which hold the colours that sRGB would clip.
pub(super) fn unclipped(picture: &Picture, steps: &[Step]) -> Option<Picture> {
    let (target, rendering) = first_conversion(steps)?;
    if target == Profile::srgb() && rendering == Rendering::default() {
        return None;
    }
    picture.unclipped(rendering)
}

/// Eight bits can hold neither linear light, HDR nor a raw file's wide gamut, so those are converted, unless
/// a step asked for them. An input of eight bits has no more shadows to lose, and stays as it is.
pub(super) fn fit_to_depth(
    chain: &mut Chain,
    steps: &[Step],
    picture: &Picture,
    to: Depth,
) -> Result<Option<Warning>> {
    let colour = chain.colour().clone();
    let (is_hdr, may_convert) =
        (colour.profile().hdr().is_some(), to == Depth::U8 && first_conversion(steps).is_none());
    if is_hdr && may_convert {
        chain.convert_profile(&Profile::srgb(), Rendering::default())?;
        let text = "8 bits cannot hold HDR, so it is sRGB, with its highlights rolled off";
        return Ok(Some(Warning::new(Topic::Converted, text)));
    } else if is_hdr {
        let text = "its HDR values are kept as they are, so it looks flat where profiles are ignored";
        return Ok(Some(Warning::new(Topic::Profile, text)));
    }
    if picture.camera.is_some() && may_convert {
        chain.convert_profile(&Profile::srgb().for_colours(chain.layout().colours), Rendering::default())?;
    } else if colour.is_linear() && may_convert && picture.shape.layout.depth != Depth::U8 {
        match colour.stated_profile() {
            Some(linear) => chain.convert_profile(&linear.with_srgb_curve(), Rendering::default())?,
            None => chain.encode_as_srgb(),
        }
    }
    Ok(None)
}
