//! CMYK for a press, judged by Little CMS's own program.

use crate::support::{Folder, mean_error};

/// Ghostscript's, which is SWOP.
const PRESS: &str = "/usr/share/color/icc/ghostscript/default_cmyk.icc";

#[test]
fn inks_agree_with_little_cms_for_each_intent() {
    let folder = Folder::new();
    folder.noise("in.ppm", 120, 80);
    folder.run("run in.ppm in.tif --compression none --assume-profile adobe-rgb", 0);
    for (ours, theirs) in [
        ("", "-t1 -b"),
        (",compensate=false", "-t1"),
        (",intent=perceptual", "-t0 -b"),
        (",intent=absolute", "-t3"),
    ] {
        assert_eq!(folder.warnings(&format!("in.tif out.tif profile:{PRESS}{ours}")), "");
        folder.tool(&format!("tificc -c0 {theirs} -o{PRESS} in.tif judge.tif"));
        let error = mean_error(&folder.by_gdal("GTIFF_RAW:out.tif"), &folder.by_gdal("GTIFF_RAW:judge.tif"));
        assert!(error < 0.3, "{ours}: {error}");
    }
    assert_eq!(folder.tool("exiftool -s3 -ColorSpaceData out.tif"), "CMYK");
}

#[test]
fn jpeg_holds_the_same_inks_and_other_formats_are_refused() {
    let folder = Folder::new();
    folder.waves("in.ppm", 203, 90);
    folder.run(&format!("run in.ppm deep.tif profile:{PRESS} --depth 16 --pyramid --tile-size 64"), 0);
    let print = folder.pixels("deep.tif");
    for options in ["--quality 98", "--quality 98 --progressive"] {
        folder.run(&format!("run in.ppm out.jpg profile:{PRESS} {options} --overwrite"), 0);
        assert!(mean_error(&folder.pixels("out.jpg"), &print) < 1.0, "{options}");
        folder.tool("djpeg -strict -outfile judge.ppm out.jpg");
        assert_eq!(folder.tool("exiftool -s3 -ColorComponents -ColorSpaceData out.jpg"), "4\nCMYK");
    }
    assert!(
        folder.run(&format!("run in.ppm out.png profile:{PRESS}"), 2).stderr.contains("cannot hold CMYK")
    );
    assert!(folder.run(&format!("run in.ppm no.tif profile:{PRESS} invert"), 2).stderr.contains("last step"));
    folder.run(&format!("run in.ppm no.tif --assume-profile {PRESS}"), 2);
}
