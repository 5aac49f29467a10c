//! The calls into OpenJPEG, which only ever sees a codestream of one tile whose sizes have been checked.

use std::ffi::{CStr, c_char, c_void};
use std::io::Read;
use std::{ptr, slice};

use openjpeg_sys as opj;
use parking_lot::Mutex;

use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::damaged;

const STREAM_BUFFER: usize = 16 << 10;

/// What the library's callbacks work on. Its own threads may call them.
struct Exchange {
    input: Box<dyn Read + Send>,
    output: Vec<u8>,
    /// The first is the cause of any later ones.
    failure: Option<Error>,
}

/// One coder with its stream and its picture, which are freed together.
struct Session {
    codec: *mut opj::opj_codec_t,
    stream: *mut opj::opj_stream_t,
    image: *mut opj::opj_image_t,
    /// It is boxed so that the library's pointer to it stays good.
    exchange: Box<Mutex<Exchange>>,
}

// SAFETY: the library ties nothing to a thread, and a session is the only owner of what it points to.
unsafe impl Send for Session {}

impl Session {
    /// A decoder if there is an input, and else an encoder.
    fn new(input: Option<(Box<dyn Read + Send>, usize)>) -> Result<Self> {
        let is_decoder = input.is_some();
        let (input, length) = input.unwrap_or((Box::new(std::io::empty()), 0));
        let exchange = Box::new(Mutex::new(Exchange { input, output: Vec::new(), failure: None }));
        let shared = ptr::from_ref(&*exchange).cast_mut().cast();
        let create = if is_decoder { opj::opj_create_decompress } else { opj::opj_create_compress };
        // SAFETY: both objects are checked before use, and `exchange` is dropped only after them.
        unsafe {
            let codec = create(opj::CODEC_FORMAT::OPJ_CODEC_J2K);
            let stream = opj::opj_stream_create(STREAM_BUFFER, is_decoder.into());
            let session = Self { codec, stream, image: ptr::null_mut(), exchange };
            session.require((!codec.is_null() && !stream.is_null()).into())?;
            opj::opj_set_error_handler(codec, Some(note_error), shared);
            opj::opj_stream_set_user_data(stream, shared, None);
            opj::opj_stream_set_user_data_length(stream, length as u64);
            opj::opj_stream_set_read_function(stream, Some(read));
            opj::opj_stream_set_write_function(stream, Some(write));
            Ok(session)
        }
    }

    fn require(&self, succeeded: opj::OPJ_BOOL) -> Result<()> {
        if succeeded != 0 {
            return Ok(());
        }
        Err(self
            .exchange
            .lock()
            .failure
            .take()
            .unwrap_or_else(|| damaged("its JPEG 2000 data cannot be decoded")))
    }

    fn components(&mut self) -> &mut [opj::opj_image_comp_t] {
        // SAFETY: this is only called once there is an image, which has that many components.
        unsafe { slice::from_raw_parts_mut((*self.image).comps, (*self.image).numcomps as usize) }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: each is null, which these allow, or is this session's own.
        unsafe {
            opj::opj_destroy_codec(self.codec);
            opj::opj_stream_destroy(self.stream);
            opj::opj_image_destroy(self.image);
        }
    }
}

unsafe extern "C" fn note_error(message: *const c_char, shared: *mut c_void) {
    // SAFETY: the library passes a C string, and the pointer that `Session::new` gave it.
    let (message, exchange) = unsafe { (CStr::from_ptr(message), &*shared.cast::<Mutex<Exchange>>()) };
    exchange
        .lock()
        .failure
        .get_or_insert(damaged(format!("JPEG 2000: {}", message.to_string_lossy().trim())));
}

unsafe extern "C" fn read(buffer: *mut c_void, length: usize, shared: *mut c_void) -> usize {
    // SAFETY: as above. The buffer has `length` bytes, which are given values before a slice is made of them.
    let (out, exchange) = unsafe {
        buffer.cast::<u8>().write_bytes(0, length);
        (slice::from_raw_parts_mut(buffer.cast(), length), &*shared.cast::<Mutex<Exchange>>())
    };
    let (mut exchange, mut filled) = (exchange.lock(), 0);
    while filled < length {
        match exchange.input.read(&mut out[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) => {
                exchange.failure.get_or_insert(error.into());
                return usize::MAX;
            }
        }
    }
    // The largest number stands for the end.
    if filled == 0 { usize::MAX } else { filled }
}

unsafe extern "C" fn write(buffer: *mut c_void, length: usize, shared: *mut c_void) -> usize {
    // SAFETY: as above. The library has filled the buffer.
    let (bytes, exchange) =
        unsafe { (slice::from_raw_parts(buffer.cast::<u8>(), length), &*shared.cast::<Mutex<Exchange>>()) };
    exchange.lock().output.extend_from_slice(bytes);
    length
}

/// One component's samples.
pub struct Plane<'a> {
    /// Where they lie on the component's own grid, at the level that was decoded.
    pub rect: Rect,
    pub samples: &'a [i32],
}

/// It keeps the tile's coded data, so it can decode one region after another.
pub struct Decoder {
    session: Session,
    /// The region that it holds decoded.
    decoded: Option<Rect>,
    /// Set if it must decode all of this, whatever is asked for. OpenJPEG 2.5 gives flat grey for a part of
    /// an HTJ2K tile, and reports no error.
    whole: Option<Rect>,
}

impl Decoder {
    pub fn new(
        codestream: Box<dyn Read + Send>,
        length: usize,
        (level, whole): (usize, Option<Rect>),
        threads: usize,
    ) -> Result<Self> {
        let mut session = Session::new(Some((codestream, length)))?;
        // SAFETY: the parameters are plain data that the first call fills in, and the rest is the session's.
        unsafe {
            let mut parameters = std::mem::zeroed();
            opj::opj_set_default_decoder_parameters(&mut parameters);
            parameters.cp_reduce = level as u32;
            session.require(opj::opj_setup_decoder(session.codec, &mut parameters))?;
            session.require(opj::opj_decoder_set_strict_mode(session.codec, 1))?;
            // If the system has no more threads to give, the caller's does the work.
            opj::opj_codec_set_threads(session.codec, if threads > 1 { threads as i32 } else { 0 });
            let has_header = opj::opj_read_header(session.stream, session.codec, &mut session.image);
            session.require(has_header)?;
        }
        Ok(Self { session, decoded: None, whole })
    }

    /// `region` is on the reference grid, at full size. After an error, the decoder is of no further use.
    pub fn decode(&mut self, region: Rect) -> Result<Vec<Plane<'_>>> {
        let (session, region) = (&mut self.session, self.whole.unwrap_or(region));
        let [left, top, right, bottom] =
            [region.x, region.y, region.right(), region.bottom()].map(|at| at as i32);
        if self.decoded.replace(region) != Some(region) {
            // SAFETY: all three objects are the session's, and the library checks the region against the picture.
            unsafe {
                session.require(opj::opj_set_decode_area(
                    session.codec,
                    session.image,
                    left,
                    top,
                    right,
                    bottom,
                ))?;
                session.require(opj::opj_decode(session.codec, session.stream, session.image))?;
            }
        }
        let mut planes = Vec::new();
        for component in session.components() {
            let [x, y] = [component.x0, component.y0].map(|at| (at as usize).div_ceil(1 << component.factor));
            let rect = Rect::new(x, y, component.w as usize, component.h as usize);
            let samples = match component.data.is_null() {
                true if rect.area() > 0 => return Err(damaged("a JPEG 2000 component has no data")),
                true => &[],
                // SAFETY: a decoded component has width × height samples, until the next call.
                false => unsafe { slice::from_raw_parts(component.data, rect.area()) },
            };
            planes.push(Plane { rect, samples });
        }
        Ok(planes)
    }
}

/// What all tiles of an output have in common.
pub struct EncoderSettings {
    pub tile: Size,
    pub channels: usize,
    pub bits: usize,
    pub levels: usize,
    /// The ratio of signal to noise to reach, in decibels. Without one, nothing is lost.
    pub decibels: Option<f32>,
}

/// A codestream of one tile, which lies at `rect` of the reference grid.
pub fn encode<S: Copy + Into<i32>>(settings: &EncoderSettings, rect: Rect, pixels: &[S]) -> Result<Vec<u8>> {
    let mut session = Session::new(None)?;
    let [x0, y0, w, h] = [rect.x, rect.y, rect.width, rect.height].map(|number| number as u32);
    let prec = settings.bits as u32;
    let mut components = vec![
        opj::opj_image_comptparm { dx: 1, dy: 1, w, h, x0, y0, prec, bpp: 0, sgnd: 0 };
        settings.channels
    ];
    let unknown = opj::COLOR_SPACE::OPJ_CLRSPC_UNSPECIFIED;
    // SAFETY: the list has that many components.
    session.image =
        unsafe { opj::opj_image_create(components.len() as u32, components.as_mut_ptr(), unknown) };
    // SAFETY: the pointer is null, or leads to an image that only this session knows.
    let Some(image) = (unsafe { session.image.as_mut() }) else {
        return Err(Error::new(Kind::TooLarge, "there is too little memory to encode a tile"));
    };
    (image.x0, image.y0, image.x1, image.y1) = (x0, y0, x0 + w, y0 + h);
    for (channel, component) in session.components().iter().enumerate() {
        // SAFETY: the library has made room for width × height samples, and cleared them.
        let plane = unsafe { slice::from_raw_parts_mut(component.data, rect.area()) };
        for (sample, pixel) in plane.iter_mut().zip(pixels.chunks_exact(settings.channels)) {
            *sample = pixel[channel].into();
        }
    }
    let Session { codec, stream, image, .. } = session;
    let options = [c"PLT=YES".as_ptr(), ptr::null()];
    // SAFETY: all three objects are the session's, and the list of options ends with a null.
    let is_done = unsafe {
        opj::opj_setup_encoder(codec, &mut parameters(settings, rect), image) != 0
            && opj::opj_encoder_set_extra_options(codec, options.as_ptr()) != 0
            && opj::opj_start_compress(codec, image, stream) != 0
            && opj::opj_encode(codec, stream) != 0
            && opj::opj_end_compress(codec, stream) != 0
    };
    if !is_done {
        return Err(Error::new(Kind::Internal, "a JPEG 2000 tile could not be encoded"));
    }
    Ok(std::mem::take(&mut session.exchange.lock().output))
}

fn parameters(settings: &EncoderSettings, rect: Rect) -> opj::opj_cparameters_t {
    /// The low bits, which are noise, bypass the arithmetic coder.
    const BYPASS: i32 = 1;
    // SAFETY: they are plain data, for which zeros are valid, and the call fills them in.
    let mut parameters = unsafe {
        let mut parameters = std::mem::zeroed();
        opj::opj_set_default_encoder_parameters(&mut parameters);
        parameters
    };
    parameters.tile_size_on = 1;
    (parameters.cp_tx0, parameters.cp_ty0) = (rect.x as i32, rect.y as i32);
    (parameters.cp_tdx, parameters.cp_tdy) = (settings.tile.width as i32, settings.tile.height as i32);
    parameters.prog_order = opj::PROG_ORDER::OPJ_RPCL;
    parameters.numresolution = settings.levels as i32 + 1;
    parameters.tcp_mct = (settings.channels >= 3).into();
    parameters.tcp_numlayers = 1;
    if let Some(decibels) = settings.decibels {
        parameters.irreversible = 1;
        parameters.cp_fixed_quality = 1;
        parameters.tcp_distoratio[0] = decibels;
    } else {
        parameters.cp_disto_alloc = 1;
        parameters.mode = BYPASS;
    }
    parameters
}
