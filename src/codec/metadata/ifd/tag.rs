//! The numbers of the tags that are read or written by name.

pub const INTEROPERABILITY_INDEX: u16 = 1;
pub const SUBFILE_TYPE: u16 = 254;
pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const BITS_PER_SAMPLE: u16 = 258;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const FILL_ORDER: u16 = 266;
pub const DOCUMENT_NAME: u16 = 269;
pub const DESCRIPTION: u16 = 270;
pub const MAKE: u16 = 271;
pub const MODEL: u16 = 272;
pub const STRIP_OFFSETS: u16 = 273;
pub const ORIENTATION: u16 = 274;
pub const SAMPLES_PER_PIXEL: u16 = 277;
pub const ROWS_PER_STRIP: u16 = 278;
pub const STRIP_BYTE_COUNTS: u16 = 279;
pub const X_RESOLUTION: u16 = 282;
pub const Y_RESOLUTION: u16 = 283;
pub const PLANAR_CONFIGURATION: u16 = 284;
pub const T4_OPTIONS: u16 = 292;
pub const RESOLUTION_UNIT: u16 = 296;
pub const PAGE_NUMBER: u16 = 297;
pub const SOFTWARE: u16 = 305;
pub const ARTIST: u16 = 315;
pub const PREDICTOR: u16 = 317;
pub const PRIMARIES: u16 = 319;
pub const COLOUR_MAP: u16 = 320;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_HEIGHT: u16 = 323;
pub const TILE_OFFSETS: u16 = 324;
pub const TILE_BYTE_COUNTS: u16 = 325;
pub const SUB_IFDS: u16 = 330;
pub const INK_SET: u16 = 332;
pub const EXTRA_SAMPLES: u16 = 338;
pub const SAMPLE_FORMAT: u16 = 339;
pub const JPEG_TABLES: u16 = 347;
pub const OLD_JPEG_STREAM: u16 = 513;
pub const OLD_JPEG_RESTART_INTERVAL: u16 = 515;
pub const OLD_JPEG_QUANTISERS: u16 = 519;
pub const OLD_JPEG_DC_TABLES: u16 = 520;
pub const OLD_JPEG_AC_TABLES: u16 = 521;
pub const YCBCR_COEFFICIENTS: u16 = 529;
pub const YCBCR_SUBSAMPLING: u16 = 530;
pub const YCBCR_POSITIONING: u16 = 531;
pub const REFERENCE_BLACK_WHITE: u16 = 532;
pub const XMP: u16 = 700;
pub const IMAGE_DEPTH: u16 = 32997;
pub const COPYRIGHT: u16 = 33432;
pub const PIXEL_SCALE: u16 = 33550;
pub const IPTC: u16 = 33723;
pub const TIE_POINTS: u16 = 33922;
pub const TRANSFORMATION: u16 = 34264;
pub const PHOTOSHOP: u16 = 34377;
pub const EXIF: u16 = 34665;
pub const ICC: u16 = 34675;
pub const GEO_KEYS: u16 = 34735;
pub const GEO_DOUBLES: u16 = 34736;
pub const GEO_TEXT: u16 = 34737;
pub const GPS: u16 = 34853;
pub const EXIF_VERSION: u16 = 36864;
pub const COMPONENTS_CONFIGURATION: u16 = 37121;
pub const COMPRESSED_BITS_PER_PIXEL: u16 = 37122;
pub const SUBJECT_AREA: u16 = 37396;
pub const MAKER_NOTE: u16 = 37500;
pub const USER_COMMENT: u16 = 37510;
pub const PHOTOSHOP_LAYERS: u16 = 37724;
pub const COLOUR_SPACE: u16 = 40961;
pub const PIXEL_WIDTH: u16 = 40962;
pub const PIXEL_HEIGHT: u16 = 40963;
pub const INTEROPERABILITY: u16 = 40965;
pub const SUBJECT_LOCATION: u16 = 41492;
pub const GDAL_METADATA: u16 = 42112;
pub const NO_DATA: u16 = 42113;
pub const DNG_VERSION: u16 = 50706;
pub const CAMERA_MODEL_COEFFICIENTS: u16 = 50844;
pub const NDPI_VERSION: u16 = 65420;
pub const NDPI_MAGNIFICATION: u16 = 65421;
pub const NDPI_FOCAL_PLANE: u16 = 65424;
pub const NDPI_INTERVALS: u16 = 65426;
pub const NDPI_INTERVALS_HIGH: u16 = 65432;

/// Whether a tag of a main directory only says how the file stores its pixels, or is padding.
pub fn is_storage(tag: u16) -> bool {
    matches!(
        tag,
        254..=266 | 273 | 277..=284 | 288 | 289 | 292..=297 | 317..=347 | 512..=532 | 20752..=20754
            | 32995..=32998 | 50674 | 59932 | 59933
    )
}
