//! Raw files and the steps that report what they found.

use crate::support::Folder;

fn with_raw() -> Folder {
    let folder = Folder::new();
    folder.write("a.dng", include_bytes!("../fixtures/pictures/camera.dng"));
    folder
}

/// Of a 96 × 64 picture, a pixel in the part that was grey.
fn grey_pixel(folder: &Folder, options: &str) -> [u8; 3] {
    folder.warnings(format!("a.dng out.ppm --depth 8 {options}").trim());
    let file = folder.read("out.ppm");
    file[file.len() - 3 * (96 * 8 - 48)..][..3].try_into().unwrap()
}

#[test]
fn a_raw_file_is_developed_as_shot_or_as_asked() {
    let folder = with_raw();
    let (camera, neutral) = (grey_pixel(&folder, ""), grey_pixel(&folder, "--develop neutral"));
    assert!(camera[0].abs_diff(camera[2]) < 3 && camera[1] > neutral[1] + 5, "{camera:?} {neutral:?}");
    let cool = grey_pixel(&folder, "--kelvin 3200");
    assert!(cool[2] > cool[0] + 20, "{cool:?}");
    folder.write("r.toml", "version = 2\n[input]\nkelvin = 3200\n");
    assert_eq!(grey_pixel(&folder, "--recipe r.toml"), cool);
}

#[test]
fn a_batch_develops_raw_files_and_fails_only_the_cut_one() {
    let folder = with_raw();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/a.dng", folder.read("a.dng"));
    folder.write("in/cut.dng", &folder.read("a.dng")[..9000]);
    let outcome = folder.run("batch in out --format jpg", 1);
    assert!(outcome.stderr.contains("cut.dng"), "{}", outcome.stderr);
    assert!(!folder.path("out/cut.jpg").exists());
    assert_eq!(folder.tool("exiftool -s3 -Model -ImageSize out/a.jpg"), "One\n96x64");
}

#[test]
fn a_missing_frame_is_warned_of() {
    let folder = Folder::new();
    folder.noise("a.ppm", 120, 90);
    assert!(folder.warnings("a.ppm out.ppm auto-crop").contains("no frame"));
    assert_eq!(folder.read("out.ppm"), folder.read("a.ppm"));
}

#[test]
fn a_bent_map_loses_its_place_with_a_warning_and_a_padded_one_keeps_it() {
    let folder = Folder::new();
    folder.noise("a.ppm", 120, 90);
    folder.tool("gdal_translate -a_srs EPSG:32633 -a_ullr 1000 2090 1120 2000 a.ppm a.tif");
    for step in ["lens:0.5", "perspective:vertical=0.3"] {
        assert!(folder.warnings(&format!("a.tif out.tif {step}")).contains("georef"), "{step}");
        assert!(!folder.tool("gdalinfo out.tif").contains("Origin"), "{step}");
    }
    assert_eq!(folder.warnings("a.tif out.tif pad:10"), "");
    assert!(folder.tool("gdalinfo out.tif").contains("Origin = (990.000000000000000,2100.0"));
}
