//! A map keeps its place, its holes and the meaning of its values. GDAL makes the inputs and judges.

use serde_json::{Value, json};

use super::support::Folder;

const SIDE: usize = 600;
const PLACED: &str = "-a_srs EPSG:32633 -a_ullr 500000 4000000 501200 3998800";

fn is_hole(x: usize, y: usize) -> bool {
    (200..400).contains(&x) && (100..300).contains(&y)
}

/// A folder with `in.tif`: flat ground with a square hole, which GDAL has written with these options.
fn ground(height: f64, hole: f64, options: &str) -> Folder {
    let mut grid = format!("ncols {SIDE}\nnrows {SIDE}\nxllcorner 0\nyllcorner 0\ncellsize 1\n");
    for index in 0..SIDE * SIDE {
        grid += &format!("{} ", if is_hole(index % SIDE, index / SIDE) { hole } else { height });
    }
    let folder = Folder::new();
    folder.write("grid.asc", grid);
    folder.tool(&format!("gdal_translate {PLACED} {options} grid.asc in.tif"));
    folder
}

fn info(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.tool(&format!("gdalinfo -json {name}"))).unwrap()
}

/// What GDAL reads with these options: the share of holes, and the least and the greatest other value.
fn survey(folder: &Folder, name: &str, options: &str) -> (f64, [f32; 2]) {
    folder.tool(&format!("gdal_translate -of ENVI -b mask {options} {name} mask.raw"));
    folder.tool(&format!(
        "gdal_translate -of ENVI -b 1 -mask none -ot Float32 -unscale {options} {name} values.raw"
    ));
    let (mask, values) = (folder.read("mask.raw"), folder.read("values.raw"));
    let values = values.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes));
    let mask: Vec<bool> =
        mask.chunks(mask.len() / values.len()).map(|mark| mark.iter().any(|&byte| byte > 0)).collect();
    let data: Vec<f32> = values.zip(&mask).filter(|(_, is_data)| **is_data).map(|(value, _)| value).collect();
    let range = [f32::min, f32::max].map(|extreme| data.iter().copied().reduce(extreme).unwrap());
    (1.0 - data.len() as f64 / mask.len() as f64, range)
}

/// Requires a ninth of the picture to be holes, and the rest to be flat.
fn assert_flat(folder: &Folder, options: &str, height: f32, case: &str) {
    let (holes, range) = survey(folder, "out.tif", options);
    let is_flat = range.iter().all(|value| (value - height).abs() <= 1e-4 * height.abs());
    assert!((holes - 1.0 / 9.0).abs() < 0.005 && is_flat, "{case}: {holes} holes, and {range:?}");
}

#[test]
fn nodata_is_mixed_into_nothing_on_any_level() {
    for (options, hole) in
        [("-ot Float32", -9999.0), ("-ot Int16", -32768.0), ("-ot UInt16", 0.0), ("-ot Int32", -1.0)]
    {
        let folder = ground(500.0, hole, &format!("{options} -a_nodata {hole}"));
        for steps in ["resize:scale=0.5", "blur:3", "sharpen:2", "median:2"] {
            folder.warnings(&format!("in.tif out.tif {steps}"));
            assert_flat(&folder, "", 500.0, &format!("{options} {steps}"));
        }
        folder.warnings("in.tif out.tif --pyramid");
        assert_flat(&folder, "-outsize 25% 25%", 500.0, options);
        assert_eq!(info(&folder, "out.tif")["bands"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn no_step_makes_a_hole_fills_one_or_measures_one() {
    let folder = ground(255.0, 0.0, "-ot Byte -a_nodata 0");
    folder.warnings("in.tif out.tif invert");
    assert_flat(&folder, "", 1.0, "a value that lands on nodata");
    // With the holes counted, the ground would be the lightest value, and turn white.
    let folder = ground(100.0, 0.0, "-ot Byte -a_nodata 0");
    folder.warnings("in.tif out.tif auto-levels");
    assert_flat(&folder, "", 100.0, "auto-levels");
}

#[test]
fn an_internal_mask_stays_one_and_a_png_gets_alpha() {
    let folder = ground(100.0, 0.0, "-ot Byte -a_nodata 0");
    folder.tool(
        "gdal_translate --config GDAL_TIFF_INTERNAL_MASK YES -mask mask -a_nodata none in.tif masked.tif",
    );
    for options in ["resize:scale=0.5", "--pyramid", "--pyramid --compression jpeg"] {
        assert_eq!(folder.warnings(&format!("masked.tif out.tif {options}")), "");
        assert_flat(
            &folder,
            if options.contains("pyramid") { "-oo OVERVIEW_LEVEL=0" } else { "" },
            100.0,
            options,
        );
        assert_eq!(info(&folder, "out.tif")["bands"][0]["mask"]["flags"], json!(["PER_DATASET"]));
    }
    folder.warnings("masked.tif out.png");
    assert_eq!(survey(&folder, "out.png", "").1, [100.0; 2]);
}

#[test]
fn sparse_tiles_are_holes() {
    let folder = ground(
        500.0,
        -1.0,
        "-ot Float32 -a_nodata -1 -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=32 -co SPARSE_OK=YES",
    );
    assert_eq!(folder.warnings("in.tif out.tif blur:2"), "");
    assert_flat(&folder, "", 500.0, "sparse");
}

#[test]
fn a_palettes_nodata_is_a_hole() {
    let folder = ground(1.0, 0.0, "-ot Byte");
    folder.write(
        "palette.vrt",
        "<VRTDataset rasterXSize='600' rasterYSize='600'><VRTRasterBand dataType='Byte'><NoDataValue>0</NoDataValue>\
         <ColorInterp>Palette</ColorInterp><ColorTable><Entry c1='255' c2='0' c3='0'/><Entry c1='40' c2='90' c3='20'/>\
         </ColorTable><SimpleSource><SourceFilename>in.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
    );
    folder.tool("gdal_translate palette.vrt palette.tif");
    assert!(folder.warnings("palette.tif out.tif resize:scale=0.5").contains("palette"));
    assert_flat(&folder, "", 40.0, "palette");
}

#[test]
fn a_bands_scale_stays_true_or_goes_with_a_warning() {
    let folder = ground(100.0, 0.0, "-ot Byte -a_nodata 0 -a_scale 0.5 -a_offset 20 -stats");
    for options in ["resize:scale=0.5", "--depth 16", "--depth float"] {
        assert_eq!(folder.warnings(&format!("in.tif out.tif {options}")), "");
        assert_flat(&folder, "", 70.0, options);
        assert!(!folder.tool("gdalinfo out.tif").contains("STATISTICS"));
    }
    assert!(folder.warnings("in.tif out.tif invert").contains("scale"));
    assert_eq!(info(&folder, "out.tif")["bands"][0]["scale"], Value::Null);
}

#[test]
fn a_place_goes_through_a_world_file_and_back() {
    let folder = ground(100.0, 0.0, "-ot Byte");
    assert!(folder.warnings("in.tif out.png crop:x=10,y=20 resize:scale=0.5").contains("EPSG:32633"));
    assert_eq!(
        info(&folder, "out.png")["geoTransform"],
        json!([500_020.0, 4.0, 0.0, 3_999_960.0, 0.0, -4.0])
    );
    folder.write("out.prj", folder.tool("gdalsrsinfo -o wkt_esri --single-line EPSG:32633").trim());
    assert_eq!(folder.warnings("out.png back.tif rotate:180"), "");
    let back = info(&folder, "back.tif");
    assert_eq!(back["geoTransform"], json!([501_200.0, -4.0, 0.0, 3_998_800.0, 0.0, 4.0]));
    assert!(back["coordinateSystem"]["wkt"].as_str().unwrap().contains("33N"));
}

#[test]
fn stale_files_beside_a_replaced_output_are_named() {
    let folder = ground(100.0, 0.0, "-ot Byte");
    folder.warnings("in.tif out.tif");
    folder.tool("gdaladdo -ro out.tif 2");
    assert!(folder.warnings("in.tif out.tif invert").contains("out.tif.ovr"));
    folder.noise("photo.ppm", 9, 9);
    folder.warnings("in.tif out.png");
    assert!(folder.warnings("photo.ppm out.png").contains("out.pgw"));
}

#[test]
fn what_a_map_loses_is_named() {
    let folder = ground(500.0, 0.0, "-ot Float32");
    assert!(folder.warnings("in.tif out.tif --depth 16").contains("only those from 0 to 1"));
    folder.write("in.tif.aux.xml", "<PAMDataset><PAMRasterBand><Histograms/></PAMRasterBand></PAMDataset>");
    assert_eq!(folder.warnings("in.tif out.tif"), "");
    folder
        .write("in.tif.aux.xml", "<PAMDataset><PAMRasterBand><Scale>2</Scale></PAMRasterBand></PAMDataset>");
    folder.write("in.tif.msk", "");
    let warnings = folder.warnings("in.tif out.tif");
    assert!(warnings.contains("in.tif.aux.xml") && warnings.contains("in.tif.msk"), "{warnings}");
    assert!(ground(9.0, 0.0, "-ot Int32").warnings("in.tif out.tif").contains("floats of the same value"));
    assert!(ground(9.0, 0.0, "-ot Byte -a_nodata 0").warnings("in.tif out.jpg").contains("on white"));
}

#[test]
fn a_gap_in_one_band_of_floats_is_a_hole_in_all() {
    let folder = ground(500.0, -1.0, "-ot Float32");
    folder.tool("gdal_translate -scale -1 500 500 500.001 in.tif whole.tif");
    folder.tool("gdalbuildvrt -separate bands.vrt whole.tif in.tif whole.tif");
    folder.tool("gdal_translate -a_nodata -1 -co PHOTOMETRIC=RGB bands.vrt bands.tif");
    assert!(folder.warnings("bands.tif out.tif blur:2").contains("only some bands"));
    assert_flat(&folder, "", 500.0, "a gap in the second band");
}
