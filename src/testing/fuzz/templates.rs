//! A batch's name templates.

use std::ffi::OsStr;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::recipe::template::{self, NameFields, Template};

/// Panics if a template, with fields as odd as they come, makes a name outside the output folder.
pub(super) fn typed(typed: &str) -> Result<()> {
    let template: Template = typed.parse()?;
    for fields in [["a", "tif", "roll"], [".", "", ""], ["", "", ".tilewright"]] {
        let [stem, extension, folder] = fields.map(OsStr::new);
        let fields = NameFields {
            stem,
            extension,
            folder,
            number: 7,
            size: Size::new(640, 480),
            captured: "../2026:12:25",
            page: 1,
        };
        let name = format!("{}.tif", template.fill(&fields).display());
        let leaves = name.starts_with(['/', '.']) || name.contains("/..") || name.contains(['\\', '\0']);
        assert!(template::check(name.as_ref()).is_err() || !leaves, "{typed}");
    }
    Ok(())
}
