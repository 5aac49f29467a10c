//! What travels with a picture from one format to another, kept true to the pixels it now describes.

pub mod ifd;
mod iptc;
pub mod photoshop;
pub mod profile;
mod xmp;

mod exif;
mod geo;

pub use exif::{Exif, resolution, set_resolution};
pub use geo::Geo;
use xmp::Xmp;

use crate::base::geometry::{Affine, Size};
use crate::base::warning::{Topic, Warning};
use crate::raster::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataPart {
    Profile,
    Resolution,
    Exif,
    Xmp,
    Iptc,
    Geo,
}

impl MetadataPart {
    pub const ALL: &[Self] = &[Self::Profile, Self::Resolution, Self::Exif, Self::Xmp, Self::Iptc, Self::Geo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "ICC profile",
            Self::Resolution => "resolution",
            Self::Exif => "EXIF",
            Self::Xmp => "XMP",
            Self::Iptc => "IPTC",
            Self::Geo => "GeoTIFF",
        }
    }
}

/// How much of EXIF, XMP and IPTC an output keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MetadataLevel {
    All,
    NoLocation,
    /// Only the author and the rights.
    Copyright,
    None,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Metadata {
    pub icc: Option<Vec<u8>>,
    /// Pixels to the inch, across and down.
    pub dpi: Option<[f64; 2]>,
    pub exif: Option<Exif>,
    pub xmp: Option<Xmp>,
    /// Bare IIM records.
    pub iptc: Option<Vec<u8>>,
    pub geo: Option<Geo>,
}

impl Metadata {
    /// Drops what `level` leaves out. XMP that is too malformed to be sifted goes whole.
    pub fn reduce_to(&mut self, level: MetadataLevel) {
        match level {
            MetadataLevel::All => {}
            MetadataLevel::NoLocation => {
                self.exif = self.exif.take().and_then(Exif::without_location);
                self.xmp = self.xmp.take().and_then(Xmp::without_location);
                self.retain_iptc(|dataset| !iptc::LOCATION.contains(&dataset));
            }
            MetadataLevel::Copyright => {
                self.exif = self.exif.take().and_then(Exif::only_rights);
                self.xmp = self.xmp.take().and_then(Xmp::only_rights);
                self.retain_iptc(|dataset| iptc::RIGHTS.contains(&dataset));
            }
            MetadataLevel::None => {
                self.exif = None;
                self.xmp = None;
                self.iptc = None;
            }
        }
    }

    fn retain_iptc(&mut self, is_wanted: fn(iptc::Dataset) -> bool) {
        self.iptc = self.iptc.take().and_then(|records| iptc::retain(&records, is_wanted));
    }

    /// Follows a change of geometry. `to_source` maps a position in the output, which has `size`,
    /// to one in the picture as it was stored.
    pub fn follow(&mut self, to_source: Affine, size: Size) {
        if to_source.x[1].abs() > to_source.x[0].abs() {
            self.dpi = self.dpi.map(|[across, down]| [down, across]);
        }
        if to_source != Affine::IDENTITY {
            if let Some(geo) = &mut self.geo {
                geo.follow(to_source);
            }
            if let Some(exif) = &mut self.exif {
                exif.forget_positions();
            }
        }
        self.describe(size);
    }

    /// Sets the profile, and corrects what EXIF and XMP say about the colour space.
    pub fn profile_changed(&mut self, icc: Option<Vec<u8>>) {
        let srgb = icc.as_deref().is_none_or(profile::is_srgb);
        self.icc = icc;
        if let Some(exif) = &mut self.exif {
            exif.set_colour_space(srgb);
        }
        if let Some(xmp) = &mut self.xmp {
            xmp.set_colour_space(srgb);
        }
    }

    /// The names of the parts that are present, other than the profile and the resolution.
    pub fn contents(&self) -> Vec<&'static str> {
        let mut names: Vec<_> =
            MetadataPart::ALL[2..].iter().filter(|part| self.has(**part)).map(|part| part.name()).collect();
        if self.exif.as_ref().is_some_and(Exif::has_gps) {
            names.insert(1, "GPS");
        }
        names
    }

    /// Takes an EXIF block, and its resolution if there is none yet.
    pub fn set_exif(&mut self, block: &[u8]) {
        if let Some((exif, dpi)) = Exif::parse(block) {
            self.exif = Some(exif);
            self.dpi = self.dpi.or(dpi);
        }
    }

    pub fn set_xmp(&mut self, packet: &[u8]) {
        self.xmp = Xmp::new(packet);
    }

    /// Sets the resolution, unless it is nonsense.
    pub fn set_dpi(&mut self, dpi: [f64; 2]) {
        self.dpi = exif::plausible(dpi).or(self.dpi);
    }

    /// Sets the resolution from the whole pixels to the metre of PNG and BMP.
    pub fn set_per_metre(&mut self, counts: [usize; 2]) {
        self.set_dpi(counts.map(|count| {
            let dpi = count as f64 * 0.0254;
            if (dpi - dpi.round()).abs() < 0.0254 { dpi.round() } else { dpi }
        }));
    }

    pub fn per_metre(&self) -> Option<[u32; 2]> {
        self.dpi.map(|dpi| dpi.map(|each| ((each / 0.0254).round() as u32).clamp(1, i32::MAX as u32)))
    }

    /// Returns EXIF's orientation, and resets it there and in XMP.
    pub fn take_orientation(&mut self) -> u16 {
        if let Some(xmp) = &mut self.xmp {
            xmp.reset_orientation();
        }
        self.exif.as_mut().map_or(1, Exif::take_orientation)
    }

    /// Corrects the sizes and the resolution that EXIF and XMP repeat.
    pub fn describe(&mut self, size: Size) {
        if let Some(exif) = &mut self.exif {
            exif.set_size(size);
        }
        if let Some(xmp) = &mut self.xmp {
            xmp.describe(size, self.dpi);
        }
    }

    /// Supplies the profile that EXIF names, if there is none.
    pub fn imply_profile(&mut self) {
        if self.icc.is_none() && self.exif.as_ref().is_some_and(Exif::says_adobe_rgb) {
            self.icc = profile::adobe_rgb();
        }
    }

    /// Drops a profile that is not one for this layout, and returns a warning if so.
    pub fn drop_unfit_profile(&mut self, layout: Layout) -> Option<Warning> {
        self.icc.take_if(|icc| profile::colours(icc) != Some(layout.colours))?;
        Some(Warning::new(
            Topic::Profile,
            "its colour profile is damaged or is for another kind of picture, and is ignored",
        ))
    }

    /// Drops what a format cannot hold, and returns warnings that say so.
    pub fn keep_only(&mut self, kept: &[MetadataPart], room: usize, format: &str) -> Vec<Warning> {
        let lost: Vec<MetadataPart> = MetadataPart::ALL
            .iter()
            .copied()
            .filter(|part| self.has(*part) && !kept.contains(part))
            .collect();
        for part in &lost {
            self.remove(*part);
        }
        let mut warnings = Vec::new();
        if !lost.is_empty() {
            let names: Vec<_> = lost.iter().map(|part| part.name()).collect();
            let text =
                format!("{format} has no place for this metadata, which is dropped: {}", names.join(", "));
            warnings.push(Warning::new(Topic::Metadata, text));
        }
        let too_large = |name: &str| {
            Warning::new(Topic::Metadata, format!("the {name} is too large for {format}, and is dropped"))
        };
        // The margin is for the few tags that a writer adds.
        let overflows = |exif: &Exif| room < usize::MAX && exif.to_block(None).len() + 128 > room;
        if self.exif.as_mut().is_some_and(|exif| overflows(exif) && exif.remove_maker_note()) {
            warnings.push(too_large("camera maker's note"));
        }
        if self.exif.take_if(|exif| overflows(exif)).is_some() {
            warnings.push(too_large("EXIF"));
        }
        if self.xmp.take_if(|xmp| !xmp.shrink_to(room)).is_some() {
            warnings.push(too_large("XMP"));
        }
        warnings
    }

    fn has(&self, part: MetadataPart) -> bool {
        match part {
            MetadataPart::Profile => self.icc.is_some(),
            MetadataPart::Resolution => self.dpi.is_some(),
            MetadataPart::Exif => self.exif.is_some(),
            MetadataPart::Xmp => self.xmp.is_some(),
            MetadataPart::Iptc => self.iptc.is_some(),
            MetadataPart::Geo => self.geo.is_some(),
        }
    }

    fn remove(&mut self, part: MetadataPart) {
        match part {
            MetadataPart::Profile => self.icc = None,
            MetadataPart::Resolution => self.dpi = None,
            MetadataPart::Exif => self.exif = None,
            MetadataPart::Xmp => self.xmp = None,
            MetadataPart::Iptc => self.iptc = None,
            MetadataPart::Geo => self.geo = None,
        }
    }
}
