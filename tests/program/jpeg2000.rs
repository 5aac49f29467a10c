//! JPEG 2000, judged by OpenJPEG's own tools, jpylyzer and GDAL.

use crate::support::{Folder, cut, mean_error};

#[test]
fn every_layout_of_codestream_reads_as_openjpeg_reads_it() {
    let folder = Folder::new();
    let samples = folder.noise("in.ppm", 301, 203);
    for options in [
        "",
        "-t 64,96 -n 3",
        "-t 100,70 -T 5,9 -d 37,41 -n 4",
        "-t 128,128 -p RPCL -c [32,32] -SOP -EPH -TP R -PLT -TLM -n 4",
        "-p CPRL -r 40,10,1 -M 63 -b 16,32",
        "-I -r 5 -p RLCP -PLT",
        "-POC T1=0,0,1,3,3,CPRL/T1=3,0,1,6,3,RPCL -PLT",
    ] {
        for name in ["in.jp2", "in.j2k"] {
            folder.tool(&format!("opj_compress -i in.ppm -o {name} {options}"));
            folder.tool(&format!("opj_decompress -i {name} -o judge.ppm"));
            let expected = folder.last_bytes("judge.ppm", samples.len());
            assert!(mean_error(&folder.pixels(name), &expected) < 0.01, "{name} {options}");
            let part = folder.pixels(&format!("{name} crop:x=93,y=61,width=120,height=101"));
            assert!(
                mean_error(&part, &cut(&expected, 301 * 3, 3, [93, 61, 120, 101])) < 0.01,
                "{name} {options}"
            );
        }
    }
}

#[test]
fn subsampled_chroma_and_odd_depths_are_read() {
    let folder = Folder::new();
    let planes = [vec![120; 50 * 30], vec![100; 25 * 15], vec![160; 25 * 15]].concat();
    folder.write("in.raw", planes);
    folder.tool("opj_compress -i in.raw -o in.j2k -F 50,30,3,8,u@1x1:2x2:2x2 -mct 0 -n 3");
    assert_eq!(folder.pixels("in.j2k crop:x=7,y=5,width=1,height=1"), [165, 107, 70]);

    folder.write("deep.rawl", [-2048i16, 0, 2047, 1024].map(i16::to_le_bytes).repeat(16).concat());
    folder.tool("opj_compress -i deep.rawl -o deep.jp2 -F 8,8,1,12,s -n 2");
    assert!(folder.warnings("deep.jp2 out.pgm").contains("--as-stored"));
    assert_eq!(folder.last_bytes("out.pgm", 8), [0u16, 32776, 65535, 49163].map(u16::to_be_bytes).concat());
}

#[test]
fn a_master_is_valid_lossless_and_keeps_what_describes_it() {
    let folder = Folder::new();
    let samples = folder.noise("in.ppm", 300, 200);
    folder.tool("gdal_translate -q -a_srs EPSG:32633 -a_ullr 500000 4000000 503000 3998000 in.ppm map.tif");
    folder.run("run map.tif tagged.tif --dpi 400 --creator Ann --assume-profile adobe-rgb", 0);
    assert_eq!(folder.warnings("tagged.tif out.jp2 --tile-size 128"), "");

    let report = folder.tool("jpylyzer out.jp2");
    for fact in [
        r#"format="jp2">True<"#,
        "<order>RPCL",
        "5-3 reversible",
        "<numberOfTiles>6<",
        "InPixelsPerInch>400.0<",
        "Restricted ICC",
    ] {
        assert!(report.contains(fact), "{fact}: {report}");
    }
    assert!(folder.by_gdal("out.jp2") == samples);
    let map = folder.tool("gdalinfo out.jp2");
    assert!(map.contains("UTM zone 33N") && map.contains("Origin = (500000.0"), "{map}");
    assert_eq!(folder.tool("exiftool -s3 -XMP:Creator out.jp2"), "Ann");

    assert_eq!(folder.warnings("out.jp2 back.tif crop:x=10,y=0"), "");
    assert!(folder.tool("gdalinfo back.tif").contains("Origin = (500100.0"));
    let tags = folder.tool("exiftool -s3 -XResolution -XMP:Creator -ProfileDescription back.tif");
    assert!(tags.starts_with("400\nAnn\nAdobe"), "{tags}");
}

#[test]
fn alpha_depth_and_quality_are_written() {
    let folder = Folder::new();
    let mut samples = vec![0; 70 * 50 * 4];
    fastrand::Rng::with_seed(2).fill(&mut samples);
    folder.write(
        "in.pam",
        [&b"P7\nWIDTH 70\nHEIGHT 50\nDEPTH 2\nMAXVAL 65535\nENDHDR\n"[..], &samples].concat(),
    );
    folder.run("run in.pam out.jp2", 0);
    assert!(folder.tool("jpylyzer out.jp2").contains(r#"format="jp2">True<"#));
    assert!(folder.tool("gdalinfo out.jp2").contains("Type=UInt16, ColorInterp=Alpha"));
    folder.run("run out.jp2 back.pam", 0);
    assert!(folder.last_bytes("back.pam", samples.len()) == samples);

    let waves = folder.waves("in.ppm", 400, 300);
    let judged = [40, 90, 100].map(|quality| {
        folder.run(&format!("run in.ppm lossy.jp2 --quality {quality} --overwrite"), 0);
        (folder.read("lossy.jp2").len(), mean_error(&folder.by_gdal("lossy.jp2"), &waves))
    });
    assert!(
        judged.is_sorted_by(|a, b| a.0 < b.0 && a.1 > b.1) && judged[1].1 < 2.0 && judged[2].1 == 0.0,
        "{judged:?}"
    );
}

#[test]
fn a_shrink_reads_only_the_levels_that_it_needs() {
    let folder = Folder::new();
    folder.waves("in.ppm", 2600, 2000);
    folder.run("run in.ppm in.jp2 --tile-size 256", 0);
    let exact = folder.pixels("in.ppm resize:200");
    assert!(mean_error(&folder.pixels("in.jp2 resize:200"), &exact) < 1.5);
    assert!(folder.pixels("in.jp2 resize:200 --exact") == exact);
    assert!(folder.pixels("in.jp2 resize:200") != exact);
}

#[test]
fn a_cut_file_and_other_extensions_are_refused() {
    let folder = Folder::new();
    folder.noise("in.ppm", 200, 200);
    folder.tool("opj_compress -i in.ppm -o in.j2k -t 64,64 -n 3");
    let bytes = folder.read("in.j2k");
    let last_tile = bytes.windows(4).rposition(|marker| marker == [0xff, 0x90, 0, 10]).unwrap();
    for (name, damaged) in
        [("cut", bytes[..last_tile].to_vec()), ("closed", [&bytes[..last_tile], &[0xff, 0xd9]].concat())]
    {
        folder.write(name, damaged);
        assert!(folder.run(&format!("run {name} out.png"), 1).stderr.contains(name));
    }
    assert!(folder.run("run in.ppm out.jph", 2).stderr.contains("read but not written"));
}

#[test]
fn any_part_of_a_large_htj2k_tile_is_read() {
    let folder = Folder::new();
    folder.write("in.jph", include_bytes!("../fixtures/pictures/ramps.jph"));
    let ramps = Vec::from_iter(
        (0..40)
            .flat_map(|y| (0..2100).flat_map(move |x| [x / 9, y * 6, 255 - x / 9].map(|value| value as u8))),
    );
    assert!(folder.pixels("in.jph") == ramps);
    assert!(
        folder.pixels("in.jph crop:x=1500,y=9,width=30,height=20") == cut(&ramps, 6300, 3, [1500, 9, 30, 20])
    );
}

#[test]
fn a_flat_colour_is_exact_at_every_level() {
    let folder = Folder::new();
    folder.write("in.ppm", [&b"P6 2560 2560 255\n"[..], &[128, 60, 200].repeat(2560 * 2560)].concat());
    folder.run("run in.ppm flat.jp2", 0);
    assert!(folder.pixels("flat.jp2 resize:250").chunks(3).all(|pixel| pixel == [128, 60, 200]));
}
