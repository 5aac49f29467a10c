//! GDAL's own metadata: a list of items in XML, among them each band's scale, offset and unit.
//!
//! A band's sample stands for `sample × scale + offset`, so these must follow any change of the samples.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Domains that describe how the old file stored its pixels.
const STORAGE_DOMAINS: [&str; 2] = ["IMAGE_STRUCTURE", "TILING_SCHEME"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GdalMetadata {
    items: Vec<Item>,
}

/// Its texts stay escaped, as the file has them.
#[derive(Clone, Debug, PartialEq)]
struct Item {
    name: String,
    /// The band that it is about, from 0.
    band: Option<usize>,
    role: Option<String>,
    domain: Option<String>,
    value: String,
}

impl GdalMetadata {
    /// Leaves out statistics, which any edit makes false and GDAL works out again. `None` if the
    /// text is not sound XML.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        let mut items = Vec::new();
        loop {
            match reader.read_event().ok()? {
                Event::Start(element) if element.name().as_ref() == b"Item" => {
                    let value = reader.read_text(element.name()).ok()?;
                    items.extend(Item::new(&element, &value).filter(|item| !item.is_stale()));
                }
                Event::Eof => return Some(Self { items }),
                _ => {}
            }
        }
    }

    pub fn to_xml(&self) -> String {
        let mut xml = String::from("<GDALMetadata>\n");
        for Item { name, band, role, domain, value } in &self.items {
            xml += "  <Item";
            let band = band.map(|band| band.to_string());
            for (key, text) in [
                ("name", Some(name)),
                ("sample", band.as_ref()),
                ("role", role.as_ref()),
                ("domain", domain.as_ref()),
            ] {
                if let Some(text) = text {
                    xml += &format!(" {key}=\"{}\"", text.replace('"', "&quot;"));
                }
            }
            xml += &format!(">{value}</Item>\n");
        }
        xml + "</GDALMetadata>\n"
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Removes the colour that marks holes where a file has no nodata value, and returns its text.
    pub fn take_hole_colour(&mut self) -> Option<String> {
        let index = self.items.iter().position(|item| item.name == "NODATA_VALUES")?;
        Some(self.items.remove(index).value)
    }

    /// Drops what it says about the bands from number `first` on, and returns whether there was any.
    pub fn drop_bands_from(&mut self, first: usize) -> bool {
        self.remove(|item| item.band.is_some_and(|band| band >= first))
    }

    /// Drops the scales, offsets and units, and returns whether there were any.
    pub fn drop_scales(&mut self) -> bool {
        self.remove(Item::is_scale)
    }

    /// Whether a band has a scale, an offset or a unit.
    pub fn has_scales(&self) -> bool {
        self.items.iter().any(Item::is_scale)
    }

    pub fn has_more_than_scales(&self) -> bool {
        !self.items.iter().all(Item::is_scale)
    }

    /// Keeps the meaning of the first `bands` bands, where an old sample is `factor` × the new one + `shift`.
    pub fn rescale(&mut self, bands: usize, factor: f64, shift: f64) {
        for band in 0..bands {
            let scale = self.take_number(band, "scale").unwrap_or(1.0);
            let offset = self.take_number(band, "offset").unwrap_or(0.0);
            for (role, number) in [("offset", offset + scale * shift), ("scale", scale * factor)] {
                self.items.push(Item {
                    name: role.to_uppercase(),
                    band: Some(band),
                    role: Some(role.into()),
                    domain: None,
                    value: number.to_string(),
                });
            }
        }
    }

    fn take_number(&mut self, band: usize, role: &str) -> Option<f64> {
        let index = self
            .items
            .iter()
            .position(|item| item.band == Some(band) && item.role.as_deref() == Some(role))?;
        self.items.remove(index).value.trim().parse().ok()
    }

    fn remove(&mut self, is_unwanted: impl Fn(&Item) -> bool) -> bool {
        let count = self.items.len();
        self.items.retain(|item| !is_unwanted(item));
        self.items.len() < count
    }
}

impl Item {
    fn new(element: &BytesStart, value: &[u8]) -> Option<Self> {
        let attribute = |key: &str| {
            let attribute = element.try_get_attribute(key).ok()??;
            Some(String::from_utf8_lossy(&attribute.value).into_owned())
        };
        Some(Self {
            name: attribute("name")?,
            band: attribute("sample").and_then(|band| band.parse().ok()),
            role: attribute("role"),
            domain: attribute("domain"),
            value: String::from_utf8_lossy(value).into_owned(),
        })
    }

    fn is_scale(&self) -> bool {
        matches!(self.role.as_deref(), Some("scale" | "offset" | "unittype"))
    }

    fn is_stale(&self) -> bool {
        self.name.starts_with("STATISTICS_")
            || self.name == "OVR_RESAMPLING_ALG"
            || self.role.as_deref() == Some("colorinterp")
            || self.domain.as_deref().is_some_and(|domain| STORAGE_DOMAINS.contains(&domain))
    }
}
