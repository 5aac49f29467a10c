//! A lossy WebP without alpha, held as libwebp decodes it: in planes of YCbCr, which take half the room
//! of RGB. Rows are converted as they are read, to the pixels that libwebp would give.

use std::sync::Arc;

use super::whole;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::{check_room, damaged};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::raster::{Input, Source};
use crate::system::{Workspace, vectorised};

struct Planes {
    size: Size,
    luma: Vec<u8>,
    /// Blue and red, halved each way.
    chroma: [Vec<u8>; 2],
}

pub(super) fn decode(file: &InputFile, size: Size, workspace: &Workspace) -> Result<Input> {
    check_room(2 * size.area() + file.length())?;
    let file = file.clone();
    let planes =
        whole::abandonable(&workspace.control, move || Planes::of(&file.bytes_at(0, file.length())?, size))?;
    Ok(Input::Random(Arc::new(planes)))
}

impl Planes {
    #[expect(unsafe_code, reason = "the safe wrapper of libwebp decodes only to RGB")]
    fn of(coded: &[u8], size: Size) -> Result<Self> {
        let half = size.at_level(1);
        let (mut luma, mut blue, mut red) =
            (vec![0; size.area()], vec![0; half.area()], vec![0; half.area()]);
        // SAFETY: each pointer comes with the length of its own buffer, and libwebp checks those against
        // the picture's size before it writes. It keeps none of them.
        let outcome = unsafe {
            libwebp_sys::WebPDecodeYUVInto(
                coded.as_ptr(),
                coded.len(),
                luma.as_mut_ptr(),
                luma.len(),
                size.width as i32,
                blue.as_mut_ptr(),
                blue.len(),
                half.width as i32,
                red.as_mut_ptr(),
                red.len(),
                half.width as i32,
            )
        };
        if outcome.is_null() {
            return Err(damaged("its WebP data does not decode"));
        }
        Ok(Self { size, luma, chroma: [blue, red] })
    }
}

impl Source for Planes {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let half = self.size.at_level(1);
        // One chroma sample more on each side, for the interpolation.
        let columns = (rect.x / 2).saturating_sub(1)..(rect.right().div_ceil(2) + 1).min(half.width);
        let (mut sums, mut enlarged) =
            (vec![0; columns.len() + 2], [0; 2].map(|_| vec![0; 2 * columns.len()]));
        for (y, out) in rect.rows().zip(out.chunks_exact_mut(3 * rect.width)) {
            let far = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(half.height - 1) };
            for (plane, enlarged) in self.chroma.iter().zip(&mut enlarged) {
                enlarge(
                    [y / 2, far].map(|row| &plane[row * half.width..][columns.clone()]),
                    &mut sums,
                    enlarged,
                );
            }
            let chroma = enlarged.each_ref().map(|row| &row[rect.x - 2 * columns.start..]);
            to_rgb(&self.luma[y * self.size.width..][rect.columns()], chroma, out);
        }
        Ok(())
    }
}

vectorised!(
    /// Bilinear, from the nearest row and the second nearest.
    fn enlarge([near, far]: [&[u8]; 2], sums: &mut [u16], out: &mut [u8]) {
        for ((sum, &near), &far) in sums[1..].iter_mut().zip(near).zip(far) {
            *sum = 3 * u16::from(near) + u16::from(far);
        }
        (sums[0], sums[near.len() + 1]) = (sums[1], sums[near.len()]);
        for (((out, left), own), right) in
            out.as_chunks_mut().0.iter_mut().zip(&*sums).zip(&sums[1..]).zip(&sums[2..])
        {
            *out = (((3 * own + left + 8) >> 4) | ((3 * own + right + 8) >> 4 << 8)).to_le_bytes();
        }
    }
);

vectorised!(
    /// BT.601 with its studio range, in 14-bit fixed point.
    fn to_rgb(luma: &[u8], [blue, red]: [&[u8]; 2], out: &mut [u8]) {
        for (((out, &luma), &blue), &red) in out.as_chunks_mut().0.iter_mut().zip(luma).zip(blue).zip(red) {
            let times = |value: u8, factor: i32| (i32::from(value) * factor) >> 8;
            let byte = |colour: i32| ((times(luma, 19077) + colour) >> 6).clamp(0, 255) as u8;
            *out = [
                byte(times(red, 26149) - 14234),
                byte(8708 - times(blue, 6419) - times(red, 13320)),
                byte(times(blue, 33050) - 17685),
            ];
        }
    }
);
