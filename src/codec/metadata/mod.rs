//! What travels with a picture from one format to another, kept true to the pixels it now describes.

mod gdal;
mod holes;
pub mod ifd;
mod iptc;
mod left_out;
mod part;
pub mod profile;
mod reframing;
pub mod world_file;

pub mod photoshop;
mod text;

mod exif;
mod geo;
mod xmp;

pub use exif::{Exif, resolution, set_resolution};
pub use gdal::GdalMetadata;
pub use geo::{Geo, WorldFileSource};
pub use holes::{Holes, NoData};
pub use left_out::LeftOut;
pub(crate) use part::{MetadataLevel, MetadataPart};
use photoshop::Resource;
pub use reframing::Reframing;
pub use text::NamedText;
pub use xmp::{Extension, Xmp};

use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::raster::Layout;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Metadata {
    pub icc: Option<Vec<u8>>,
    /// Pixels to the inch, across and down.
    pub dpi: Option<[f64; 2]>,
    /// Whether those are inches of the subject, as for a slide, and not of a print.
    pub is_dpi_measured: bool,
    pub exif: Option<Exif>,
    pub xmp: Option<Xmp>,
    /// Bare IIM records.
    pub iptc: Option<Vec<u8>>,
    /// Photoshop's paths, of which one may clip.
    pub paths: Vec<Resource>,
    /// JPEG and GIF name no encoding for a comment, so it stays bytes.
    pub comments: Vec<Vec<u8>>,
    pub texts: Vec<NamedText>,
    pub geo: Option<Geo>,
    pub holes: Option<Holes>,
    /// What the input has besides. A job warns of it, unless the level asks for it to go.
    pub left_out: LeftOut,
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
                self.texts.retain(|each| !text::tells_location(&each.keyword));
            }
            MetadataLevel::Copyright => {
                self.exif = self.exif.take().and_then(Exif::only_rights);
                self.xmp = self.xmp.take().and_then(Xmp::only_rights);
                self.retain_iptc(|dataset| iptc::RIGHTS.contains(&dataset));
                self.texts.retain(NamedText::tells_rights);
            }
            MetadataLevel::None => {
                self.exif = None;
                self.xmp = None;
                self.iptc = None;
                self.texts.clear();
            }
        }
        if matches!(level, MetadataLevel::Copyright | MetadataLevel::None) {
            self.paths.clear();
            self.comments.clear();
            self.left_out = LeftOut::default();
        }
    }

    /// Writes each that is not empty, and drops what else would contradict it.
    pub fn set_credits(&mut self, creator: &str, copyright: &str) {
        for (text, tag, name, dataset) in [
            (creator, ifd::tag::ARTIST, "creator", (2, 80)),
            (copyright, ifd::tag::COPYRIGHT, "rights", (2, 116)),
        ] {
            if !text.is_empty() {
                self.exif.get_or_insert_default().replace_text(tag, text);
                self.xmp = Some(Xmp::with_credit(self.xmp.take(), name, text, &mut self.left_out));
                self.retain_iptc(|each| each != dataset);
                self.texts.retain(|each| each.exif_tag() != Some(tag));
            }
        }
    }

    pub fn set_rating(&mut self, rating: i8) {
        self.xmp = Some(Xmp::with_rating(self.xmp.take(), rating, &mut self.left_out));
    }

    fn retain_iptc(&mut self, is_wanted: impl Fn(iptc::Dataset) -> bool) {
        self.iptc = self.iptc.take().and_then(|records| iptc::retain(&records, is_wanted));
    }

    /// Moves all that gives positions or sizes, and notes what cannot follow.
    pub fn follow(&mut self, reframing: Reframing) {
        let to_source = reframing.to_source;
        if to_source.x[1].abs() > to_source.x[0].abs() {
            self.dpi = self.dpi.map(|[across, down]| [down, across]);
        }
        if let Some(dpi) = self.dpi.as_mut().filter(|_| self.is_dpi_measured) {
            *dpi = [0, 1].map(|axis| dpi[axis] / to_source.stretch()[axis]);
        }
        if reframing.is_bent {
            if self.geo.take().is_some() {
                self.left_out
                    .note("its georeference, which a change of perspective or of lens would falsify");
            }
            if !std::mem::take(&mut self.paths).is_empty() {
                self.left_out.note("its paths, which cannot follow a change of perspective or of lens");
            }
        }
        if !reframing.changes_nothing() {
            if let Some(geo) = &mut self.geo {
                geo.follow(to_source, &mut self.left_out);
            }
            if let Some(exif) = &mut self.exif {
                exif.follow(reframing, &mut self.left_out);
            }
            if let Some(xmp) = &mut self.xmp {
                xmp.follow(reframing, &mut self.left_out);
            }
            match photoshop::follow(std::mem::take(&mut self.paths), reframing) {
                Some(paths) => self.paths = paths,
                None => self.left_out.note("paths that reach far outside the result"),
            }
        }
        self.describe(reframing.output);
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
        match Exif::parse(block, &mut self.left_out) {
            Some((exif, dpi)) => (self.exif, self.dpi) = (Some(exif), self.dpi.or(dpi)),
            None => self.left_out.note("damaged EXIF"),
        }
    }

    pub fn set_xmp(&mut self, packet: &[u8]) {
        self.xmp = Xmp::new(packet, &mut self.left_out);
    }

    /// Takes the paths in a list of Photoshop's resources, and its IPTC if there is none yet.
    pub fn set_photoshop(&mut self, list: &[u8]) {
        self.iptc = self.iptc.take().or_else(|| photoshop::iptc(list));
        if self.paths.is_empty() && !list.starts_with(&[0x1c]) {
            self.paths = photoshop::paths(list, &mut self.left_out);
        }
    }

    pub fn add_comment(&mut self, comment: &[u8]) {
        let length = comment.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        if length > 0 {
            self.comments.push(comment[..length].to_vec());
        }
    }

    /// Sets a resolution that is a measure of the subject, and so changes with a resize.
    pub fn set_measured_dpi(&mut self, dpi: [f64; 2]) {
        self.is_dpi_measured = exif::plausible(dpi).is_some();
        self.set_dpi(dpi);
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

    /// For an output that has no fixed place for a maker's note, which must lie where it lay.
    pub fn drop_pinned_note(&mut self) {
        if self.exif.as_mut().is_some_and(|exif| exif.pinned().is_some() && exif.remove_maker_note()) {
            self.left_out.note("the camera maker's note");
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
        if kept.contains(&MetadataPart::Exif) {
            self.move_text(kept);
        }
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
        if self.xmp.take_if(|xmp| xmp.split(room).is_none()).is_some() {
            warnings.push(too_large("XMP"));
        }
        warnings
    }

    /// Where a format has no place for named text, that goes to EXIF's tag of the same meaning or becomes
    /// a comment. Where it has none for comments, they go to EXIF's.
    fn move_text(&mut self, kept: &[MetadataPart]) {
        if !kept.contains(&MetadataPart::NamedText) {
            for each in std::mem::take(&mut self.texts) {
                if !each
                    .exif_tag()
                    .is_some_and(|tag| self.exif.get_or_insert_default().add_text(tag, &each.text))
                {
                    self.comments.push(each.to_comment());
                }
            }
        }
        if !kept.contains(&MetadataPart::Comments)
            && !self.comments.is_empty()
            && self.exif.get_or_insert_default().add_comment(&self.comments.join(&b'\n'))
        {
            self.comments.clear();
        }
    }

    fn has(&self, part: MetadataPart) -> bool {
        match part {
            MetadataPart::Profile => self.icc.is_some(),
            MetadataPart::Resolution => self.dpi.is_some(),
            MetadataPart::Exif => self.exif.is_some(),
            MetadataPart::Xmp => self.xmp.is_some(),
            MetadataPart::Iptc => self.iptc.is_some(),
            MetadataPart::Paths => !self.paths.is_empty(),
            MetadataPart::Comments => !self.comments.is_empty(),
            MetadataPart::NamedText => !self.texts.is_empty(),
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
            MetadataPart::Paths => self.paths.clear(),
            MetadataPart::Comments => self.comments.clear(),
            MetadataPart::NamedText => self.texts.clear(),
            MetadataPart::Geo => self.geo = None,
        }
    }
}
