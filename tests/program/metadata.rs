//! Metadata is carried, follows the geometry, or is named in a warning. ExifTool is the judge.

use super::support::Folder;

const OUTPUTS: [&str; 4] = ["out.jpg", "out.png", "out.tif", "out.webp"];

/// A folder with a picture of 800 × 400 pixels, which ExifTool has given these tags.
fn tagged(name: &str, tags: &str) -> Folder {
    let folder = Folder::new();
    folder.noise("plain.ppm", 800, 400);
    folder.run(&format!("run plain.ppm {name}"), 0);
    if !tags.is_empty() {
        folder.tool(&format!("exiftool -n -overwrite_original {tags} {name}"));
    }
    folder
}

/// Puts a segment at the start of `in.jpg`.
fn add_segment(folder: &Folder, marker: u8, body: &[u8]) {
    let (jpeg, length) = (folder.read("in.jpg"), (body.len() as u16 + 2).to_be_bytes());
    folder.write("in.jpg", [&jpeg[..2], &[0xff, marker], &length, body, &jpeg[2..]].concat());
}

fn resource(number: u16, contents: &[u8]) -> Vec<u8> {
    [b"8BIM", &number.to_be_bytes()[..], b"\x03Cut", &(contents.len() as u32).to_be_bytes(), contents]
        .concat()
}

#[test]
fn png_text_reaches_every_format_that_has_metadata() {
    let folder = tagged(
        "in.png",
        "-PNG:Copyright=Été -PNG:Author=Ann -PNG:Source=Glass -PNG:Comment=板 -PNG:Title-fr=Quai",
    );
    for output in OUTPUTS {
        assert_eq!(folder.warnings(&format!("in.png {output} flip")), "");
    }
    assert_eq!(
        folder.tool("exiftool -T -PNG:Copyright -PNG:Source -PNG:Comment -PNG:Title-fr out.png"),
        "Été\tGlass\t板\tQuai"
    );
    assert_eq!(folder.tool("exiftool -a -s3 -Comment out.jpg"), "板\nSource: Glass");
    for output in ["out.jpg", "out.tif", "out.webp"] {
        assert_eq!(folder.tool(&format!("exiftool -T -EXIF:Copyright -EXIF:Artist {output}")), "Été\tAnn");
    }
    for output in ["out.tif", "out.webp"] {
        assert_eq!(folder.tool(&format!("exiftool -b -UserComment {output}")), "板\nSource: Glass");
    }
    assert!(folder.warnings("in.png out.bmp").contains("comments, named text"));
    folder.warnings("in.png out.png --metadata copyright");
    assert_eq!(folder.tool("exiftool -T -Copyright -Author -Source -Comment out.png"), "Été\tAnn\t-\t-");
    folder.warnings("in.png out.png --strip");
    assert_eq!(folder.tool("exiftool -T -Copyright -Author out.png"), "-\t-");
}

#[test]
fn a_comment_keeps_its_bytes_and_never_replaces_another() {
    let folder = tagged("in.jpg", "-EXIF:UserComment=Mine");
    add_segment(&folder, 0xfe, b"caf\xe9");
    assert_eq!(folder.warnings("in.jpg out.jpg") + &folder.warnings("in.jpg out.png"), "");
    assert!(folder.read("out.jpg").windows(8).any(|bytes| bytes == b"\xff\xfe\0\x06caf\xe9"));
    assert_eq!(folder.tool("exiftool -T -Comment out.png"), "café");
    assert!(folder.warnings("in.jpg out.tif").contains("comments"));
    assert_eq!(folder.tool("exiftool -T -UserComment out.tif"), "Mine");

    folder.write("in.pgm", b"P5\n# Plate 7\n1 1\n255\n\0");
    folder.warnings("in.pgm out.png");
    assert_eq!(folder.tool("exiftool -T -Comment out.png"), "Plate 7");
}

#[test]
fn extended_xmp_goes_from_a_jpeg_to_every_format_and_back() {
    let folder = tagged("in.jpg", "-XMP-dc:Title=Quay");
    let long: String = (0..30_000).map(|number| format!("{number},")).collect();
    folder.write("long.txt", &long);
    folder.tool("exiftool -overwrite_original -XMP-dc:Description<=long.txt in.jpg");
    for output in OUTPUTS {
        assert_eq!(
            folder.warnings(&format!("in.jpg {output}")) + &folder.warnings(&format!("{output} back.jpg")),
            ""
        );
        for name in [output, "back.jpg"] {
            assert!(
                folder.tool(&format!("exiftool -T -Title -Description {name}")) == format!("Quay\t{long}"),
                "{name}"
            );
        }
    }
    assert_eq!(folder.tool("exiftool -T -validate -warning back.jpg"), "OK\t-");
}

#[test]
fn a_photo_sphere_follows_a_crop_and_a_resize_but_not_a_turn() {
    let names = [
        "FullPanoWidthPixels",
        "FullPanoHeightPixels",
        "CroppedAreaImageWidthPixels",
        "CroppedAreaImageHeightPixels",
        "CroppedAreaLeftPixels",
        "CroppedAreaTopPixels",
    ];
    // The tags are those of a picture twice as large, as a careless resize leaves them.
    let values = [2000, 1000, 1600, 800, 200, 100];
    let tags: Vec<_> =
        names.iter().zip(values).map(|(name, value)| format!("-XMP-GPano:{name}={value}")).collect();
    let folder = tagged("in.jpg", &tags.join(" "));
    let read = format!("exiftool -T -{} out.jpg", names.join(" -"));
    assert_eq!(folder.warnings("in.jpg out.jpg crop:x=100,y=100,width=600,height=200 resize:width=300"), "");
    assert_eq!(folder.tool(&read), "500\t250\t300\t100\t100\t75");
    assert!(folder.warnings("in.jpg out.jpg rotate:90").contains("photo sphere"));
    assert_eq!(folder.tool(&read), ["-"; 6].join("\t"));
}

#[test]
fn faces_follow_a_crop_and_a_turn_and_those_cropped_away_go() {
    let face = |name, x| format!("{{Name={name},Area={{X={x},Y=0.25,W=0.1,H=0.3,Unit=normalized}}}}");
    let folder = tagged(
        "in.jpg",
        &format!(
            "-RegionInfo={{AppliedToDimensions={{W=800,H=400,Unit=pixel}},RegionList=[{},{}]}} \
             -RegionInfoMP={{Regions=[{{Rectangle=0.2|,0.1|,0.1|,0.3}}]}} -XMP-exif:SubjectArea=1",
            face("Ann", 0.25),
            face("Bo", 0.75),
        ),
    );
    folder.write("area.txt", "200 100 80 120");
    folder.tool("exiftool -overwrite_original -EXIF:SubjectArea<=area.txt in.jpg");
    let warnings = folder.warnings("in.jpg out.jpg crop:width=400,height=200 rotate:90");
    assert!(warnings.contains("face regions") && warnings.contains("subject's place"), "{warnings}");
    let report = folder.tool(
        "exiftool -T -RegionName -RegionAreaX -RegionAreaY -RegionAreaW -RegionAreaH -RegionAppliedToDimensionsW \
         -RegionRectangle -EXIF:SubjectArea -XMP:SubjectArea out.jpg",
    );
    let expected =
        "Ann|0.500000|0.500000|0.600000|0.200000|200|0.200000, 0.400000, 0.600000, 0.200000|100 200 120 80|-";
    assert_eq!(report.replace('\t', "|"), expected);
}

#[test]
fn a_clipping_path_follows_a_crop() {
    let path = |x: f64, y: f64| {
        let point = [y, x].map(|share| ((share * f64::from(1 << 24)) as i32).to_be_bytes()).concat();
        [&[0, 0, 0, 1][..], &[0; 22], &[0, 1], &point.repeat(3)].concat()
    };
    let folder = tagged("in.jpg", "");
    let list = [resource(2000, &path(0.625, 0.25)), resource(2999, b"\x03Cut")].concat();
    add_segment(&folder, 0xed, &[b"Photoshop 3.0\0", &list[..]].concat());
    let moved = resource(2000, &path(0.25, 0.5));
    for output in ["out.jpg", "out.png", "out.tif"] {
        assert_eq!(folder.warnings(&format!("in.jpg {output} crop:x=400,height=200")), "");
        assert_eq!(folder.tool(&format!("exiftool -T -ClippingPathName {output}")), "Cut");
        folder.warnings(&format!("{output} back.jpg"));
        assert!(folder.read("back.jpg").windows(moved.len()).any(|bytes| bytes == moved), "{output}");
    }
    assert!(folder.warnings("in.jpg out.webp").contains("paths"));
    assert!(folder.warnings("in.jpg out.jpg crop:width=4").contains("paths"));
}

#[test]
fn what_no_reader_knows_is_named_unless_it_is_stripped() {
    let folder = tagged("in.jpg", "-IFD0:XPosition=7");
    add_segment(&folder, 0xe7, b"Maker\0data");
    add_segment(
        &folder,
        0xed,
        &[b"Photoshop 3.0\0", &resource(1032, &[1; 22])[..], &resource(1011, &[1; 2])].concat(),
    );
    let expected = "this metadata is not carried over: tag 286, guides, segment APP7 Maker\n";
    assert_eq!(folder.warnings("in.jpg out.tif"), expected);
    assert_eq!(folder.warnings("in.jpg out.tif --strip"), "");
    assert_eq!(folder.run("info in.jpg --json", 0).json()["dropped"][0], expected.trim_end());

    assert!(tagged("in.tif", "-IFD0:XPosition=7").warnings("in.tif out.tif").contains("tag 286"));
    let folder = tagged("in.png", "");
    let png = folder.read("in.png");
    folder.write("in.png", [&png[..33], b"\0\0\0\0prIv\0\0\0\0", &png[33..]].concat());
    assert!(folder.warnings("in.png out.png").contains("chunk prIv"));
    let folder = tagged("in.webp", "");
    folder.write("in.webp", [&folder.read("in.webp")[..], b"PSAI\0\0\0\0"].concat());
    assert!(folder.warnings("in.webp out.png").contains("chunk PSAI"));
}

#[test]
fn a_stereo_pair_is_not_replaced_by_its_first_picture() {
    // An index of two pictures, of which the second has this class.
    let index = |class: u8| {
        let entries = [[0, 3, 0, 0], [0; 4], [0; 4], [0; 4], [0, class, 0, 2], [0; 4], [0; 4], [0; 4]];
        [b"MPF\0MM\0*\0\0\0\x08\0\x01\xb0\x02\0\x07\0\0\0\x20\0\0\0\x1a\0\0\0\0", entries.as_flattened()]
            .concat()
    };
    for (class, status) in [(1, 0), (2, 1)] {
        let folder = tagged("in.jpg", "");
        add_segment(&folder, 0xe2, &index(class));
        folder.run("run in.jpg in.jpg invert --overwrite", status);
    }
}

#[test]
fn a_slides_microns_follow_a_resize_and_its_description_stays_behind() {
    let folder = tagged("in.tif", "");
    folder.write("text.txt", "Aperio Image Library\n800x400|MPP = 0.125|Patient = Ann");
    folder.tool("exiftool -overwrite_original -ImageDescription<=text.txt in.tif");
    for output in ["out.tif", "out.jpg"] {
        assert!(folder.warnings(&format!("in.tif {output} resize:scale=0.5")).contains("description"));
        assert_eq!(
            folder.tool(&format!("exiftool -T -EXIF:XResolution -ImageDescription {output}")),
            "101600\t-"
        );
        assert_eq!(folder.run(&format!("info {output} --json"), 0).json()["dpi"][0], 101_600.0);
    }
}

#[test]
fn the_microns_of_ome_and_imagej_are_a_resolution_too() {
    for description in [
        "<OME><Image><Pixels SizeX='800' SizeY='400' PhysicalSizeX='500' PhysicalSizeXUnit='nm'/></Image></OME>",
        "ImageJ=1.54\nunit=micron\n",
    ] {
        let folder = tagged("in.tif", "-XResolution=2 -YResolution=2");
        folder.write("text.txt", description);
        folder.tool("exiftool -overwrite_original -ImageDescription<=text.txt in.tif");
        folder.warnings("in.tif out.tif resize:scale=0.5 rotate:90");
        assert_eq!(folder.tool("exiftool -T -XResolution -YResolution out.tif"), "25400\t25400");
    }
}

#[test]
fn what_shows_the_old_pixels_stays_behind() {
    let folder = tagged("in.jpg", "");
    folder.run("run plain.ppm small.jpg resize:width=16", 0);
    folder.tool(
        "exiftool -overwrite_original -ThumbnailImage<=small.jpg -XMP-GDepth:DepthImage<=small.jpg \
         -XMP-GCamera:MicroVideo=1 -XMP-iptcExt:ImageRegion={RId=7} -EXIF:Artist=Ann in.jpg",
    );
    let warnings = folder.warnings("in.jpg out.jpg crop:width=100");
    for loss in ["motion clip", "a depth map", "IPTC's regions"] {
        assert!(warnings.contains(loss), "{warnings}");
    }
    let report =
        folder.tool("exiftool -T -ThumbnailImage -DepthImage -MicroVideo -ImageRegionID -Artist out.jpg");
    assert_eq!(report, "-\t-\t-\t-\tAnn");
}

#[test]
fn exif_too_large_for_a_jpeg_is_named() {
    let folder = tagged("in.tif", "");
    folder.write("long.txt", "x".repeat(70_000));
    folder.tool("exiftool -overwrite_original -ImageDescription<=long.txt in.tif");
    assert!(folder.warnings("in.tif out.jpg").contains("EXIF is too large"));
    assert_eq!(folder.warnings("in.tif out.png"), "");
}

#[test]
fn the_comments_of_gif_and_tga_are_carried() {
    let folder = Folder::new();
    folder.write(
        "in.gif",
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\0\0\0!\xfe\x03Pla\x02te\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
    );
    folder.write("in.tga", b"\x05\0\x03\0\0\0\0\0\0\0\0\0\x01\0\x01\0\x08\0Plate\x07");
    for input in ["in.gif", "in.tga"] {
        assert_eq!(folder.warnings(&format!("{input} out.jpg")), "");
        assert_eq!(folder.tool("exiftool -T -Comment out.jpg"), "Plate");
    }
}

#[test]
fn png_text_that_names_a_place_goes_with_the_location() {
    let folder = tagged("in.png", "-PNG:Title=Quay");
    let (png, chunk) = (folder.read("in.png"), b"tEXtCity\0Oslo");
    let sum = crc32fast::hash(chunk).to_be_bytes();
    folder.write("in.png", [&png[..33], &[0, 0, 0, 9], chunk, &sum, &png[33..]].concat());
    for (level, city) in [("all", "Oslo"), ("no-location", "-")] {
        folder.warnings(&format!("in.png out.png --metadata {level}"));
        assert_eq!(folder.tool("exiftool -T -Title -City out.png"), format!("Quay\t{city}"));
    }
}

#[test]
fn a_slides_label_is_never_carried() {
    let folder = tagged("in.tif", "");
    folder.run("run plain.ppm label.tif resize:width=100", 0);
    for (name, text) in
        [("in.tif", "Aperio Image Library\n|MPP = 0.5"), ("label.tif", "Aperio Image Library\nlabel 100x50")]
    {
        folder.write("text.txt", text);
        folder.tool(&format!("exiftool -overwrite_original -ImageDescription<=text.txt {name}"));
    }
    folder.tool("tiffcp in.tif label.tif slide.svs");
    folder.warnings("slide.svs out.tif --pyramid");
    assert_eq!(folder.tool("exiftool -a -s3 -ImageWidth -ImageDescription out.tif"), "800\n400\n200");
}
