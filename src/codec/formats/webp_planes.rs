//! A lossy WebP without alpha, which libwebp decodes bit by bit into planes of YCbCr. Rows are converted as they
//! are read, to the pixels that libwebp would give, and their memory goes back to the system.
#![allow(unsafe_code, reason = "the safe wrapper of libwebp decodes only whole pictures, to RGB")]

use std::io::BufRead;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use libwebp_sys::{VP8StatusCode, WebPIAppend, WebPIDecGetYUVA, WebPIDecoder, WebPIDelete, WebPINewYUV};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::errors::{check_room, damaged};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::raster::{Input, RowReader};
use crate::system::{self, Workspace, vectorised};

/// The bytes that the decoder is given at a time.
const PIECE: usize = 32 << 10;
/// Rows are given back this many at a time.
const SPENT_ROWS: usize = 128;

struct WebPRows {
    decoder: NonNull<WebPIDecoder>,
    input: FileCursor,
    control: Arc<Control>,
    size: Size,
    /// Luma, and then blue and red, which are halved each way. The decoder has their addresses.
    planes: [Vec<u8>; 3],
    decoded_rows: usize,
    next_row: usize,
    sums: Vec<u16>,
    enlarged: [Vec<u8>; 2],
}

// SAFETY: the decoder belongs to this value alone, and is tied to no thread.
unsafe impl Send for WebPRows {}

pub(super) fn decode(file: &InputFile, size: Size, workspace: &Workspace) -> Result<Input> {
    // Where a file has several partitions, few rows come before the last of them does.
    check_room(2 * size.area() + file.length())?;
    let half = size.at_level(1);
    let mut planes = [size, half, half].map(|size| vec![0; size.area()]);
    let [luma, blue, red] = planes.each_mut().map(|plane| plane.as_mut_ptr());
    let (stride, half_stride) = (size.width as i32, half.width as i32);
    // SAFETY: each pointer comes with the length of its own plane, and libwebp checks those against the picture's
    // size before it writes. The planes outlive the decoder, and are never resized.
    let decoder = unsafe {
        WebPINewYUV(luma, size.area(), stride, blue, half.area(), half_stride, red, half.area(), half_stride)
    };
    Ok(Input::Sequential(Box::new(WebPRows {
        decoder: NonNull::new(decoder).ok_or_else(does_not_decode)?,
        input: file.cursor_from(0),
        control: workspace.control.clone(),
        size,
        planes,
        decoded_rows: 0,
        next_row: 0,
        sums: vec![0; half.width + 2],
        enlarged: [0; 2].map(|_| vec![0; 2 * half.width]),
    })))
}

fn does_not_decode() -> Error {
    damaged("its WebP data does not decode")
}

impl WebPRows {
    fn decode_more(&mut self) -> Result<()> {
        self.control.check()?;
        let ready = self.input.fill_buf()?;
        let (length, mut rows) = (ready.len().min(PIECE), 0);
        // SAFETY: the decoder is live, and copies the bytes. It writes to the planes only during this call.
        let status = unsafe { WebPIAppend(self.decoder.as_ptr(), ready.as_ptr(), length) };
        self.input.consume(length);
        // SAFETY: it stores only the number of finished rows, as all else that it could tell is null.
        unsafe {
            let (no_plane, no_number) = (ptr::null_mut(), ptr::null_mut());
            WebPIDecGetYUVA(
                self.decoder.as_ptr(),
                &mut rows,
                no_plane,
                no_plane,
                no_plane,
                no_number,
                no_number,
                no_number,
                no_number,
                no_number,
            );
        }
        self.decoded_rows = rows as usize;
        match status {
            VP8StatusCode::VP8_STATUS_OK if self.decoded_rows == self.size.height => Ok(()),
            VP8StatusCode::VP8_STATUS_SUSPENDED if length > 0 => Ok(()),
            _ => Err(does_not_decode()),
        }
    }

    fn convert_row(&mut self, out: &mut [u8]) {
        let (y, half, [luma, blue, red]) = (self.next_row, self.size.at_level(1), &self.planes);
        let far = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(half.height - 1) };
        for (plane, enlarged) in [blue, red].into_iter().zip(&mut self.enlarged) {
            enlarge(
                [y / 2, far].map(|row| &plane[row * half.width..][..half.width]),
                &mut self.sums,
                enlarged,
            );
        }
        to_rgb(&luma[y * self.size.width..][..self.size.width], [&self.enlarged[0], &self.enlarged[1]], out);
    }

    /// Gives back the group of rows before the one that has just been read, of which the last is still needed.
    fn discard_spent_rows(&mut self) {
        let Some(first) = self.next_row.checked_sub(2 * SPENT_ROWS) else { return };
        for (plane, level) in self.planes.iter_mut().zip([0, 1, 1]) {
            let width = self.size.at_level(level).width;
            system::discard(&mut plane[(first >> level) * width..][..(SPENT_ROWS >> level) * width]);
        }
    }
}

impl RowReader for WebPRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in out.chunks_exact_mut(3 * self.size.width) {
            // Chroma is interpolated towards the next pair of rows.
            while self.decoded_rows < (self.next_row + 3).min(self.size.height) {
                self.decode_more()?;
            }
            self.convert_row(out);
            self.next_row += 1;
            if self.next_row.is_multiple_of(SPENT_ROWS) {
                self.discard_spent_rows();
            }
        }
        Ok(())
    }
}

impl Drop for WebPRows {
    fn drop(&mut self) {
        // SAFETY: it is live, and is not used again.
        unsafe { WebPIDelete(self.decoder.as_ptr()) };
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
