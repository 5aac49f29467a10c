//! The preview on an OpenCL device, which keeps what the view is made from.

use std::sync::Arc;

use opencl3::error_codes::{CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE};

use super::rig::{Rig, differences};
use crate::backend::{Backends, Caps, Choice};
use crate::base::geometry::Size;
use crate::preview::*;

/// It shows all of a picture at 100%.
fn rig_on(backends: &Backends, size: Size) -> Rig {
    let mut rig = Rig::grainy(size);
    rig.request.device = Device::open(backends, Choice::OpenCl).unwrap();
    rig.request.viewport = Viewport::fitted(size.sides());
    rig.request.viewport.set_zoom(size, 1.0);
    rig
}

fn shown_as_exported(rig: &mut Rig, steps: &[&str]) -> Arc<Frame<TilePixels>> {
    let size = rig.set_steps(steps);
    rig.request.viewport.set_zoom(size, 1.0);
    let frame = rig.frame();
    assert!(differences(&frame.after, &rig.export(), 0).into_iter().all(|by| by <= 1), "{steps:?}");
    frame
}

#[test]
fn stages_side_pictures_and_patches_show_as_they_export() {
    let roomy = Backends::default();
    // This one takes the view only in bands, and some of the steps only in tiles.
    let small = Backends::new(Caps { device_memory: Some(120 << 20), ..Caps::default() });
    for backends in [roomy, small] {
        let mut rig = rig_on(&backends, Size::new(900, 700));
        for steps in [
            &["sharpen:100"][..],
            &["rotate:3", "resize:scale=0.8", "blur:2", "mask:file,mask.png"],
            &["heal:at=400/300 460/380,radius=30", "sharpen:2"],
            &["heal:at=400/300 460/380,radius=30", "sharpen:3"],
            &["blur:1", "heal:at=400/300 460/380,radius=30"],
        ] {
            shown_as_exported(&mut rig, steps);
        }
        assert_eq!(rig.request.device.trouble(), None);
    }
}

#[test]
fn a_slider_sends_the_device_no_pixels() {
    let size = Size::new(1000, 800);
    let mut rig = rig_on(&Backends::default(), size);
    // The view comes back as RGB and becomes textures. Sending it would add at least 3 bytes a pixel.
    let without_upload = 9 * size.area();
    for before in [&[][..], &["blur:2"]] {
        for (count, radius) in ["sharpen:1", "sharpen:1.2", "sharpen:1.4"].into_iter().enumerate() {
            let route = shown_as_exported(&mut rig, &[before, &[radius]].concat()).route;
            assert!(count == 0 || route.copied < without_upload, "{before:?} {radius}: {route:?}");
            assert!(route.copied > 0 && !route.is_direct);
        }
    }
}

#[test]
fn a_fault_at_any_call_still_leaves_the_right_picture() {
    let backends = Backends::default();
    let mut rig = rig_on(&backends, Size::new(700, 500));
    shown_as_exported(&mut rig, &["blur:3"]);
    for calls in 0.. {
        backends.best_device().fail_after(calls, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        shown_as_exported(&mut rig, &[&format!("blur:{}", 3.01 + 0.01 * calls as f64)]);
        if !backends.best_device().has_failed() {
            assert!(calls > 8 && rig.request.device.trouble().is_none(), "{calls}");
            break;
        }
    }
    backends.best_device().fail_after(0, CL_DEVICE_NOT_AVAILABLE);
    shown_as_exported(&mut rig, &["blur:4"]);
    assert!(rig.request.device.trouble().unwrap().contains("CL_DEVICE_NOT_AVAILABLE"));
}
