//! The table of output options.

use super::field::{ChoiceField, NumberField, OptionValue, SwitchField, TextField, WholeField};
use super::option::{DialogSection, OutputOption, OutputTarget};
use crate::codec::{Chroma, Compression, Format, MetadataLevel, WriteOptions};
use crate::raster::Depth;

/// In the order of `--help`.
pub(crate) static OUTPUT_OPTIONS: &[OutputOption] = &[
    DEPTH,
    AS_STORED,
    DITHER,
    EXACT,
    QUALITY,
    CHROMA,
    PROGRESSIVE,
    LOSSLESS,
    COMPRESSION,
    TILED,
    TILE_SIZE,
    PYRAMID,
    COG,
    BIGTIFF,
    BASE_URL,
    DPI,
    METADATA,
    STRIP,
    COPYRIGHT,
    CREATOR,
    KEEP_DATES,
];

/// `None` is one bit, which only an output has.
const DEPTHS: ChoiceField<Option<Depth>> = ChoiceField {
    choices: &[
        (None, "1", "1-bit"),
        (Some(Depth::U8), "8", "8-bit"),
        (Some(Depth::U16), "16", "16-bit"),
        (Some(Depth::F32), "float", "float"),
    ],
    get: |settings| if settings.write.bilevel { Some(None) } else { settings.depth.map(Some) },
    set: |settings, depth| (settings.depth, settings.write.bilevel) = (depth, depth.is_none()),
};

pub(super) const DEPTH: OutputOption = OutputOption {
    value_name: Some("1|8|16|float"),
    section: Some(DialogSection::Format),
    default: |target| {
        let depths = depths_of(target);
        let enough = depths.iter().find(|&&depth| depth >= target.input_depth);
        enough.or(depths.last()).map(|&depth| DEPTHS.value_of(Some(depth)))
    },
    allows: |target, value| {
        let mut depths = depths_of(target).iter().copied().map(Some).chain(is_tiff(target).then_some(None));
        depths.any(|depth| DEPTHS.value_of(depth) == value)
    },
    ..OutputOption::new(
        "depth",
        "Depth",
        "1 is a black and white TIFF [default: the input's, or the nearest that the format has]",
        &DEPTHS,
    )
};

const AS_STORED: OutputOption = OutputOption::new(
    "as-stored",
    "Samples as stored",
    "Keep inks, palettes, heights and every band as the input has them; only crops, turns and resizes are allowed",
    &SwitchField { get: |settings| settings.as_stored, set: |settings, on| settings.as_stored = on },
);

const QUALITY: OutputOption = OutputOption {
    value_name: Some("1..100"),
    section: Some(DialogSection::Encoding),
    only_if: Some(|target| target.format.is_some_and(Format::is_lossy) || is_jpeg_in_tiff(target)),
    default: |target| Some(OptionValue::Whole(target.format?.default_quality()?.into())),
    ..OutputOption::new(
        "quality",
        "Quality",
        "For lossy formats [default: 90; JPEG 2000 is lossless]",
        &WholeField {
            range: 1..=100,
            get: |settings| settings.write.quality.map(u32::from),
            set: |settings, quality| settings.write.quality = Some(quality as u8),
        },
    )
};

const CHROMA: OutputOption = OutputOption {
    value_name: Some("444|420"),
    only_if: Some(|target| is_format(target, "jpg") || is_folder(target) || is_jpeg_in_tiff(target)),
    ..OutputOption::new(
        "chroma",
        "Colour sampling",
        "JPEG's colour sampling [default: 444 from quality 90 up, else 420]",
        &ChoiceField {
            choices: &[(Chroma::Full, "444", "4:4:4"), (Chroma::Halved, "420", "4:2:0")],
            get: |settings| settings.write.chroma,
            set: |settings, chroma| settings.write.chroma = Some(chroma),
        },
    )
};

const SCHEMES: ChoiceField<Compression> = ChoiceField {
    choices: &[
        (Compression::None, "none", "None"),
        (Compression::Lzw, "lzw", "LZW"),
        (Compression::Deflate, "deflate", "Deflate"),
        (Compression::Zstd, "zstd", "Zstd"),
        (Compression::Jpeg, "jpeg", "JPEG"),
        (Compression::Group4, "g4", "G4"),
    ],
    get: |settings| settings.write.compression,
    set: |settings, scheme| settings.write.compression = Some(scheme),
};

const COMPRESSION: OutputOption = OutputOption {
    value_name: Some("SCHEME"),
    section: Some(DialogSection::Encoding),
    only_if: Some(is_tiff),
    default: |target| {
        let unset = WriteOptions { compression: None, ..target.settings.write.clone() };
        Some(SCHEMES.value_of(unset.compression_or_default()))
    },
    allows: |target, value| {
        value
            != SCHEMES.value_of(if target.settings.write.bilevel {
                Compression::Jpeg
            } else {
                Compression::Group4
            })
    },
    ..OutputOption::new(
        "compression",
        "Compression",
        "For TIFF: none, lzw, deflate, zstd, jpeg, or g4 for black and white [default: deflate, or g4 at depth 1]",
        &SCHEMES,
    )
};

const TILED: OutputOption = OutputOption {
    only_if: Some(is_tiff),
    ..OutputOption::new(
        "tiled",
        "Tiles",
        "Write a TIFF as tiles",
        &SwitchField { get: |settings| settings.write.tiled, set: |settings, on| settings.write.tiled = on },
    )
};

pub(super) const PYRAMID: OutputOption = OutputOption {
    section: Some(DialogSection::Encoding),
    only_if: Some(is_tiff),
    also_sets: Some(&TILED),
    ..OutputOption::new(
        "pyramid",
        "Tiles and a pyramid",
        "Write a TIFF as tiles, with a pyramid of smaller copies",
        &SwitchField {
            get: |settings| settings.write.pyramid,
            set: |settings, on| settings.write.pyramid = on,
        },
    )
};

const TILE_SIZE: OutputOption = OutputOption {
    value_name: Some("N"),
    only_if: Some(|target| is_tiff(target) || is_format(target, "jp2") || is_folder(target)),
    ..OutputOption::new(
        "tile-size",
        "Side of tiles",
        "The side of tiles: even, and in a TIFF a multiple of 16",
        &WholeField {
            range: 64..=4096,
            get: |settings| settings.write.tile_size.map(|side| side as u32),
            set: |settings, side| settings.write.tile_size = Some(side as usize),
        },
    )
};

const COG: OutputOption = OutputOption {
    section: Some(DialogSection::Encoding),
    only_if: Some(is_tiff),
    ..OutputOption::new(
        "cog",
        "Cloud-optimised GeoTIFF",
        "Write a cloud-optimised GeoTIFF: a pyramid whose directories and small levels come first",
        &SwitchField { get: |settings| settings.write.cog, set: |settings, on| settings.write.cog = on },
    )
};

const BASE_URL: OutputOption = OutputOption {
    section: Some(DialogSection::Encoding),
    value_name: Some("URL"),
    only_if: Some(|target| is_format(target, "iiif")),
    ..OutputOption::new(
        "base-url",
        "Web address of its folder",
        "For IIIF: the address of the folder that the output will be served from",
        &TextField {
            get: |settings| &settings.write.base_url,
            set: |settings, url| settings.write.base_url = url,
        },
    )
};

const BIGTIFF: OutputOption = OutputOption {
    only_if: Some(is_tiff),
    ..OutputOption::new(
        "bigtiff",
        "BigTIFF",
        "Write BigTIFF even when 4 GiB cannot be passed",
        &SwitchField {
            get: |settings| settings.write.bigtiff,
            set: |settings, on| settings.write.bigtiff = on,
        },
    )
};

const DPI: OutputOption = OutputOption {
    value_name: Some("N"),
    ..OutputOption::new(
        "dpi",
        "Resolution",
        "The resolution [default: the input's]",
        &NumberField {
            range: 0.01..=1e7,
            get: |settings| settings.dpi,
            set: |settings, dpi| settings.dpi = Some(dpi),
        },
    )
};

const METADATA_LEVELS: ChoiceField<MetadataLevel> = ChoiceField {
    choices: &[
        (MetadataLevel::All, "all", "All"),
        (MetadataLevel::NoLocation, "no-location", "No location"),
        (MetadataLevel::Copyright, "copyright", "Copyright only"),
        (MetadataLevel::None, "none", "None"),
    ],
    get: |settings| settings.metadata,
    set: |settings, level| {
        settings.metadata = Some(level);
        settings.strip = false;
    },
};

const METADATA: OutputOption = OutputOption {
    value_name: Some("LEVEL"),
    section: Some(DialogSection::Sharing),
    default: |target| Some(METADATA_LEVELS.value_of(target.settings.metadata_level())),
    ..OutputOption::new(
        "metadata",
        "Metadata to keep",
        "What to keep of EXIF, XMP and IPTC: all, no-location, copyright (author and rights) or none [default: all]",
        &METADATA_LEVELS,
    )
};

const STRIP: OutputOption = OutputOption::new(
    "strip",
    "No metadata",
    "Drop EXIF, XMP, IPTC, text and paths; the colour profile and resolution stay",
    &SwitchField {
        get: |settings| settings.strip,
        set: |settings, on| {
            settings.strip = on;
            if on {
                settings.metadata = None;
            }
        },
    },
);

const DITHER: OutputOption = OutputOption::new(
    "dither",
    "Dither",
    "Round to the output's depth by a fine pattern, so that smooth skies show no bands",
    &SwitchField { get: |settings| settings.dither, set: |settings, on| settings.dither = on },
);

const EXACT: OutputOption = OutputOption::new(
    "exact",
    "Exact",
    "Shrink from every pixel, never from a pyramid's level or a JPEG's block means",
    &SwitchField { get: |settings| settings.exact, set: |settings, on| settings.exact = on },
);

const PROGRESSIVE: OutputOption = OutputOption {
    only_if: Some(|target| is_format(target, "jpg")),
    ..OutputOption::new(
        "progressive",
        "Progressive",
        "Write a JPEG that is smaller and shows early; it is held whole in memory",
        &SwitchField {
            get: |settings| settings.write.progressive,
            set: |settings, on| settings.write.progressive = on,
        },
    )
};

const LOSSLESS: OutputOption = OutputOption {
    only_if: Some(|target| target.format.is_some_and(|format| format.lossless_quality().is_some())),
    ..OutputOption::new(
        "lossless",
        "Lossless",
        "Write a WebP or a JPEG 2000 without loss, whatever the quality",
        &SwitchField { get: |settings| settings.lossless, set: |settings, on| settings.lossless = on },
    )
};

const COPYRIGHT: OutputOption = OutputOption {
    section: Some(DialogSection::Sharing),
    value_name: Some("TEXT"),
    ..OutputOption::new(
        "copyright",
        "Copyright",
        "The copyright notice, in EXIF and XMP, whatever else is dropped",
        &TextField { get: |settings| &settings.copyright, set: |settings, text| settings.copyright = text },
    )
};

const CREATOR: OutputOption = OutputOption {
    section: Some(DialogSection::Sharing),
    value_name: Some("TEXT"),
    ..OutputOption::new(
        "creator",
        "Creator",
        "The photographer's name, likewise",
        &TextField { get: |settings| &settings.creator, set: |settings, text| settings.creator = text },
    )
};

const KEEP_DATES: OutputOption = OutputOption::new(
    "keep-dates",
    "Keep the file's date",
    "Give the output the input's time of modification",
    &SwitchField { get: |settings| settings.keep_dates, set: |settings, on| settings.keep_dates = on },
);

fn is_format(target: &OutputTarget, extension: &str) -> bool {
    target.format.is_some_and(|format| format.extensions.contains(&extension))
}

fn is_folder(target: &OutputTarget) -> bool {
    is_format(target, "dzi") || is_format(target, "iiif")
}

fn is_tiff(target: &OutputTarget) -> bool {
    is_format(target, "tif")
}

fn is_jpeg_in_tiff(target: &OutputTarget) -> bool {
    is_tiff(target) && target.settings.write.compression == Some(Compression::Jpeg)
}

fn depths_of(target: &OutputTarget) -> &'static [Depth] {
    let options = WriteOptions { bilevel: false, ..target.settings.write.clone() };
    let options = WriteOptions {
        compression: options.compression.filter(|each| *each != Compression::Group4),
        ..options
    };
    target.format.map_or(&[], |format| format.depths(&options))
}
