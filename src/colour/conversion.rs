//! The point operations that take a picture from one profile into another, as Little CMS would.

use lcms2::CIEXYZ;
use moxcms::{ProfileClass, ProfileVersion};
use parking_lot::Mutex;

use super::profile::Profile;
use super::tables::{self, D50};
use super::transfer::Transfer;
use crate::base::error::{Error, Kind, Result};
use crate::codec::{Intent, Rendering};
use crate::graph::{Curve, PointOp};

/// The preview asks for the same few conversions at every change, and a table's takes milliseconds.
const MOST_REMEMBERED: usize = 4;

struct Remembered {
    request: (Profile, Profile, Rendering),
    ops: Vec<PointOp>,
}

/// The operations that take RGB in `source` to RGB, or grey, in `target`.
pub(crate) fn conversion(source: &Profile, target: &Profile, rendering: Rendering) -> Result<Vec<PointOp>> {
    static RECENT: Mutex<Vec<Remembered>> = Mutex::new(Vec::new());
    if source == target {
        return Ok(Vec::new());
    }
    let request = (source.clone(), target.clone(), rendering);
    if let Some(known) = RECENT.lock().iter().find(|known| known.request == request) {
        return Ok(known.ops.clone());
    }
    let mut ops =
        to_xyz(source, rendering.intent, target.hdr().is_some()).ok_or_else(|| unusable("from", source))?;
    ops.extend(adaptation(source, target, rendering).map(PointOp::Curve));
    ops.extend(from_xyz(target, rendering.intent).ok_or_else(|| unusable("into", target))?);
    let mut recent = RECENT.lock();
    recent.truncate(MOST_REMEMBERED - 1);
    recent.insert(0, Remembered { request, ops: ops.clone() });
    Ok(ops)
}

/// A calibrated monitor's black is not zero, and without compensation the shadows below it would be lost.
pub(crate) const FOR_A_MONITOR: Rendering =
    Rendering { intent: Intent::RelativeColorimetric, compensate: true };

/// Fails unless pictures can be shown through this profile.
pub(crate) fn check_monitor(profile: Profile) -> Result<Profile> {
    if profile.colours() != 3 {
        return Err(Error::new(Kind::Unsupported, "a monitor's profile must be for RGB"));
    }
    conversion(&Profile::srgb(), &profile, FOR_A_MONITOR).map(|_| profile)
}

/// The first half of a conversion to a press: as far as Lab's codes, with a black of zero and D50's white.
pub(super) fn to_lab(source: &Profile, press: &Profile, rendering: Rendering) -> Result<Vec<PointOp>> {
    let mut ops = to_xyz(source, rendering.intent, false).ok_or_else(|| unusable("from", source))?;
    ops.extend(adaptation(source, press, rendering).map(PointOp::Curve));
    ops.extend(tables::xyz_to_lab(false));
    Ok(ops)
}

/// From Lab's codes to RGB in `target`.
pub(super) fn from_lab(target: &Profile) -> Result<Vec<PointOp>> {
    let mut ops = tables::lab_to_xyz(false);
    ops.extend(adaptation(&Profile::srgb(), target, FOR_A_MONITOR).map(PointOp::Curve));
    ops.extend(from_xyz(target, FOR_A_MONITOR.intent).ok_or_else(|| unusable("into", target))?);
    Ok(ops)
}

fn unusable(way: &str, profile: &Profile) -> Error {
    let cause = format!("the profile \"{}\" has no way to convert {way} it", profile.description());
    Error::new(Kind::Unsupported, cause)
}

/// HDR's highlights are rolled off, unless the target has room for them.
fn to_xyz(profile: &Profile, intent: Intent, keeps_highlights: bool) -> Option<Vec<PointOp>> {
    let model = profile.model();
    tables::to_xyz(model, intent).or_else(|| {
        let rolled_off =
            profile.hdr().filter(|_| !keeps_highlights).map(|hdr| Transfer::new([&hdr.rolled_off(); 3]));
        let decode = &rolled_off.as_ref().unwrap_or(profile.transfer()).decode;
        model.is_matrix_shaper().then(|| [as_ops(decode), tables::matrix(model.colorant_matrix())].concat())
    })
}

fn from_xyz(profile: &Profile, intent: Intent) -> Option<Vec<PointOp>> {
    let (model, encode) = (profile.model(), as_ops(&profile.transfer().encode));
    if profile.colours() == 1 {
        return Some([vec![PointOp::ToGrey([0.0, 1.0, 0.0])], encode].concat());
    }
    tables::from_xyz(model, intent).or_else(|| {
        model.is_matrix_shaper().then(|| [tables::matrix(model.colorant_matrix().inverse()), encode].concat())
    })
}

fn as_ops(curves: &[Curve]) -> Vec<PointOp> {
    curves.iter().cloned().map(PointOp::Curve).collect()
}

/// What is done to XYZ between the two profiles, if anything. A press's own white and black are left to
/// its separation.
fn adaptation(source: &Profile, target: &Profile, rendering: Rendering) -> Option<Curve> {
    let Rendering { intent, compensate } = rendering;
    let (scale, offset) = if intent == Intent::AbsoluteColorimetric {
        let (from, to) =
            (paper_white(source), if target.is_for_a_press() { D50 } else { paper_white(target) });
        ([0, 1, 2].map(|c| from[c] / to[c]), [0.0; 3])
    } else {
        // Version 4 has a black of its own for these intents, which must always be matched.
        let is_forced =
            intent != Intent::RelativeColorimetric && target.model().version() >= ProfileVersion::V4_0;
        if !compensate && !is_forced {
            return None;
        }
        let from = black(source, |profile| profile.detect_black_point(intent));
        let to = match target.is_for_a_press() {
            true => [0.0; 3],
            false => black(target, |profile| profile.detect_destination_black_point(intent)),
        };
        let scale = [0, 1, 2].map(|c| (D50[c] - to[c]) / (D50[c] - from[c]));
        (scale, [0, 1, 2].map(|c| to[c] - from[c] * scale[c]))
    };
    let changes = (0..3).any(|c| (scale[c] - 1.0).abs() + offset[c].abs() > 1e-6);
    changes.then(|| Curve::Line {
        scale: scale.map(|value| value as f32),
        offset: offset.map(|value| value as f32),
    })
}

/// The eye adapts to a screen's white, whatever its profile says that is.
fn paper_white(profile: &Profile) -> [f64; 3] {
    let model = profile.model();
    match model.media_white_point.map(|white| [white.x, white.y, white.z]) {
        Some(white)
            if model.profile_class != ProfileClass::DisplayDevice
                && white.iter().all(|&value| value > 0.0) =>
        {
            white
        }
        _ => D50,
    }
}

fn black(profile: &Profile, detect: impl Fn(lcms2::Profile) -> Option<CIEXYZ>) -> [f64; 3] {
    let found = lcms2::Profile::new_icc(profile.icc()).ok().and_then(detect);
    found.map_or([0.0; 3], |black| [black.X, black.Y, black.Z])
}
