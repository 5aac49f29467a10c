//! Outputs that are served on the web: cloud-optimised GeoTIFF, and folders of tiles.

use crate::support::{Folder, cut, mean_error};

#[test]
fn gdal_finds_a_cog_valid() {
    let folder = Folder::new();
    let samples = folder.waves("in.ppm", 1300, 700);
    folder.tool("gdal_translate -q -a_srs EPSG:32633 -a_ullr 0 700 1300 0 in.ppm in.tif");
    for options in ["--bigtiff", "--tile-size 128 --compression jpeg rotate:5,expand=true", "--quiet"] {
        let input = if options.contains("jpeg") { "holed.tif" } else { "in.tif" };
        folder.tool("gdal_translate -q -a_nodata 0 in.tif holed.tif");
        folder.run(&format!("run {input} out.tif --cog {options} --overwrite"), 0);
        let verdict = folder.tool("/usr/bin/python3 -m osgeo_utils.samples.validate_cloud_optimized_geotiff --full-check=yes out.tif");
        assert!(verdict.contains("is a valid") && !verdict.contains("warning"), "{options}: {verdict}");
        let facts = folder.tool("gdalinfo out.tif");
        assert!(
            facts.contains("LAYOUT=COG") && facts.contains("Overviews:") && facts.contains("zone 33N"),
            "{facts}"
        );
        assert_eq!(facts.contains("PER_DATASET"), input == "holed.tif");
    }
    assert!(folder.by_gdal("out.tif") == samples && folder.pixels("out.tif") == samples);
}

#[test]
fn iiif_tiles_show_their_regions_and_only_tiles_are_replaced() {
    let folder = Folder::new();
    let samples = folder.waves("in.ppm", 700, 301);
    let command = "in.ppm é#1.iiif --tile-size 256 --base-url https://example.org/iiif/";
    assert_eq!(folder.warnings(command), "");
    let info: serde_json::Value = serde_json::from_slice(&folder.read("é#1.iiif/info.json")).unwrap();
    assert_eq!(info["id"], "https://example.org/iiif/%C3%A9%231.iiif");
    assert_eq!(info["tiles"][0]["scaleFactors"], serde_json::json!([1, 2, 4]));
    let tile = |request: &str| folder.pixels(&format!("é#1.iiif/{request}/0/default.jpg"));
    assert!(mean_error(&tile("512,256,188,45/188,45"), &cut(&samples, 2100, 3, [512, 256, 188, 45])) < 1.5);
    assert_eq!(tile("512,0,188,301/94,151").len(), 94 * 151 * 3);
    assert!(tile("full/175,76") == tile("full/max"));

    folder.run(&format!("run {command}"), 1);
    assert!(folder.warnings("in.ppm é#1.iiif").contains("no base URL"));
    assert!(!folder.path("é#1.iiif/512,256,188,45").exists());
    folder.write("é#1.iiif/full/notes.txt", "precious");
    assert!(folder.run(&format!("run {command} --overwrite"), 1).stderr.contains("notes.txt"));
    assert_eq!(folder.names(), ["in.ppm", "seen.ppm", "é#1.iiif"]);
}

#[test]
fn a_batch_makes_a_folder_of_tiles_again_only_if_it_lacks_one() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.waves("in/map.ppm", 300, 200);
    for (format, tile) in
        [("iiif", "map.iiif/128,0,128,128/128,128/0/default.jpg"), ("dzi", "map_files/9/2_1.jpeg")]
    {
        let status = || {
            let report = folder
                .run(&format!("batch in in --recursive --format {format} --tile-size 128 --json"), 0)
                .json();
            assert_eq!(report["files"].as_array().unwrap().len(), 1, "{report}");
            report["files"][0]["status"].clone()
        };
        let (made, kept) = (status(), status());
        std::fs::remove_file(folder.path("in").join(tile)).unwrap();
        assert!(made != kept && status() == made && folder.path("in").join(tile).exists());
    }
}
