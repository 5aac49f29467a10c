//! Samples that stay as the file has them, judged by GDAL.

use std::collections::BTreeSet;

use crate::support::{Folder, cut};
use crate::tiff_builder::{Page, save};

const SIZE: [usize; 2] = [88, 60];

/// A quarter turn clockwise.
fn turned(samples: &[u8], [width, height]: [usize; 2]) -> Vec<u8> {
    let pixel = samples.len() / (width * height);
    let source =
        |index: usize| &samples[((height - 1 - index % height) * width + index / height) * pixel..][..pixel];
    (0..width * height).flat_map(source).copied().collect()
}

fn noise(bits: &[u16], photometric: u16, format: u16) -> Page {
    let mut samples = vec![0; SIZE[0] * SIZE[1] * bits.len() * usize::from(bits[0]) / 8];
    fastrand::Rng::with_seed(4).fill(&mut samples);
    Page::new(SIZE, photometric, bits, vec![samples]).shorts(339, &vec![format; bits.len()])
}

#[test]
fn a_crop_and_a_turn_keep_every_bit_of_every_kind() {
    let folder = Folder::new();
    let palette = Vec::from_iter((0..48).map(|index| index * 1300));
    let kinds = [
        noise(&[1], 0, 1),
        noise(&[4], 3, 1).shorts(320, &palette),
        noise(&[12], 1, 1),
        noise(&[16], 1, 2),
        noise(&[32], 1, 1),
        noise(&[32; 2], 1, 2).shorts(338, &[0]),
        noise(&[64], 1, 3),
        noise(&[8; 7], 1, 1).shorts(338, &[0; 6]),
        noise(&[16; 5], 5, 1).shorts(338, &[2]),
        noise(&[8; 3], 8, 1),
    ];
    for (number, kind) in kinds.into_iter().enumerate() {
        save(&folder.path("in.tif"), &[kind]);
        let before = folder.by_gdal("GTIFF_RAW:in.tif");
        let pixel = before.len() / (SIZE[0] * SIZE[1]);
        let expected = turned(&cut(&before, SIZE[0] * pixel, pixel, [5, 9, 83, 51]), [83, 51]);
        for options in ["--quiet", "--compression none", "--compression lzw --tile-size 64", "--cog"] {
            assert_eq!(
                folder.warnings(&format!("in.tif out.tif crop:x=5,y=9 rotate:90 --as-stored {options}")),
                ""
            );
            assert!(folder.by_gdal("GTIFF_RAW:out.tif") == expected, "kind {number}, {options}");
        }
        let meaning = |name| {
            folder
                .tool(&format!("exiftool -s3 -b -PhotometricInterpretation -BitsPerSample -ColorMap {name}"))
        };
        assert_eq!(meaning("in.tif"), meaning("out.tif"));
    }
}

#[test]
fn classes_gain_no_values_and_heights_take_in_no_holes() {
    let folder = Folder::new();
    let heights = Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|index| match index % SIZE[0] / 7 % 3 {
        0 => -9999i16,
        1 => -200,
        _ => 3000,
    }));
    let scale = r#"<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#;
    let page = Page::new(SIZE, 1, &[16], vec![bytemuck::pod_collect_to_vec(&heights)]).shorts(339, &[2]);
    save(&folder.path("in.tif"), &[page.text(42112, scale).text(42113, "-9999")]);
    assert!(folder.warnings("in.tif out.tif").contains("--as-stored"));
    let values = |steps: &str| {
        assert_eq!(folder.warnings(&format!("in.tif out.tif {steps} --as-stored")), "");
        BTreeSet::from_iter(bytemuck::pod_collect_to_vec::<u8, i16>(&folder.by_gdal("out.tif")))
    };
    for steps in ["resize:scale=0.37", "resize:scale=2.3", "rotate:7"] {
        assert_eq!(values(steps), BTreeSet::from([-9999, -200, 3000]), "{steps}");
    }
    let mixed = values("resize:scale=0.37,kernel=linear");
    assert!(
        mixed.len() > 3 && mixed.iter().all(|&value| value == -9999 || (-200..=3000).contains(&value)),
        "{mixed:?}"
    );
    let facts = folder.tool("gdalinfo out.tif");
    assert!(
        ["Type=Int16", "NoData Value=-9999", "Scale:0.5"].iter().all(|fact| facts.contains(fact)),
        "{facts}"
    );
}

#[test]
fn inks_are_mixed_and_a_mask_follows() {
    let folder = Folder::new();
    let stripes = [[0, 40, 200, 10], [100, 40, 0, 30]].concat().repeat(SIZE[0] * SIZE[1] / 2);
    save(&folder.path("inks.tif"), &[Page::new(SIZE, 5, &[8; 4], vec![stripes])]);
    folder.run("run inks.tif half.tif resize:scale=0.5 --as-stored", 0);
    assert_eq!(folder.by_gdal("GTIFF_RAW:half.tif")[40..44], [50, 40, 100, 20]);
    folder.run("run half.tif half.jpg --as-stored --quality 100", 0);
    folder.run("run half.jpg back.tif flip --as-stored", 0);
    let inks = folder.by_gdal("GTIFF_RAW:back.tif");
    assert!(
        inks[40..44].iter().zip([50, 40, 100, 20]).all(|(ink, expected)| ink.abs_diff(expected) <= 1),
        "{inks:?}"
    );

    let bits = [0xf0].repeat(SIZE[0] * SIZE[1] / 8);
    save(
        &folder.path("in.tif"),
        &[noise(&[16], 1, 2), Page::new(SIZE, 4, &[1], vec![bits]).longs(254, &[4])],
    );
    folder.run("run in.tif out.tif rotate:90 --as-stored", 0);
    let mask = |name| folder.by_gdal(&format!("-b mask {name}"));
    assert!(mask("out.tif") == turned(&mask("in.tif"), SIZE) && mask("in.tif").contains(&0));
}

#[test]
fn a_palette_stays_one_in_png_and_what_cannot_be_kept_is_refused() {
    let folder = Folder::new();
    save(
        &folder.path("in.tif"),
        &[noise(&[4], 3, 1).shorts(320, &Vec::from_iter((0..48).map(|index| index * 5 * 257)))],
    );
    folder.run("run in.tif first.png --as-stored", 0);
    folder.run("run first.png out.png rotate:90 --as-stored", 0);
    assert!(folder.tool("pngcheck out.png").contains("4-bit palette"));
    assert!(folder.by_gdal("out.png") == turned(&folder.by_gdal("in.tif"), SIZE));
    assert!(folder.pixels("first.png") == folder.pixels("in.tif"));

    assert!(folder.run("run in.tif out.jpg --as-stored", 1).stderr.contains("4-bit palette"));
    for refused in ["blur:1", "pad:5", "rotate:3,expand=true", "--depth 16"] {
        folder.run(&format!("run in.tif out.tif {refused} --as-stored"), 2);
    }
}

#[test]
fn netpbm_is_not_stretched() {
    let folder = Folder::new();
    for file in [&b"P5 1 1 1023\n\x03\xe8"[..], b"P2 1 1 1023\n1000\n"] {
        folder.write("in.pgm", file);
        folder.run("run in.pgm out.tif --as-stored --overwrite", 0);
        assert_eq!(folder.by_gdal("out.tif"), 1000u16.to_ne_bytes());
    }
}
