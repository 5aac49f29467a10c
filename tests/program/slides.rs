//! Slides that are built here, and read both by OpenSlide and by the program.

use crate::support::{Folder, cut, mean_error};
use crate::tiff_builder::{Page, save, save_from};

const SIZE: [usize; 2] = [512, 256];
const TILE: usize = 128;

fn by_openslide(folder: &Folder, name: &str) -> Vec<u8> {
    folder.tool(&format!("openslide-write-png {name} 0 0 0 {} {} judge.png", SIZE[0], SIZE[1]));
    folder.pixels("judge.png")
}

fn facts(folder: &Folder, name: &str) -> (u64, String) {
    let pages = folder.run(&format!("info {name} --json"), 0).json()["pages"].as_u64().unwrap();
    (pages, folder.run(&format!("info {name}"), 0).stdout)
}

fn plain(size: [usize; 2]) -> Page {
    Page::new(size, 2, &[8; 3], vec![vec![200; 3 * size[0] * size[1]]])
}

/// `command` codes `tile.ppm`, or its planes in `tile.raw`, as `tile.j2k`.
fn coded_tiles(folder: &Folder, [width, height]: [usize; 2], command: &str) -> Vec<Vec<u8>> {
    let (samples, mut tiles) = (folder.waves("level.ppm", width, height), Vec::new());
    for index in 0..width * height / TILE / TILE {
        let tile =
            cut(&samples, 3 * width, 3, [index * TILE % width, index * TILE / width * TILE, TILE, TILE]);
        folder.write("tile.ppm", [format!("P6\n{TILE} {TILE}\n255\n").as_bytes(), &tile].concat());
        let plane = |channel: usize, step: usize| {
            tile.iter().skip(channel).step_by(3 * step).map(|sample| 96 + sample / 4)
        };
        folder.write("tile.raw", Vec::from_iter(plane(0, 1).chain(plane(1, 2)).chain(plane(2, 2))));
        folder.tool(command);
        tiles.push(folder.read("tile.j2k"));
    }
    tiles
}

#[test]
fn aperio_slides_have_levels_and_one_page() {
    let folder = Folder::new();
    for (scheme, command) in [
        (7, "cjpeg -rgb -outfile tile.j2k tile.ppm"),
        (33005, "opj_compress -i tile.ppm -o tile.j2k -r 10"),
        (33003, "opj_compress -i tile.raw -o tile.j2k -F 128,128,3,8,u@1x1:2x1:2x1 -mct 0"),
    ] {
        let described = |page: Page, text: &str| page.text(270, &format!("Aperio Image Library\n{text}"));
        let level = |size| {
            Page::new(size, 2, &[8; 3], coded_tiles(&folder, size, command))
                .tiled(TILE)
                .shorts(259, &[scheme])
        };
        let pages = [
            described(level(SIZE), "512x256|AppMag = 20|MPP = 0.5"),
            described(plain([64, 32]), "512x256 -> 64x32"),
            described(level([256, 128]), "512x256 -> 256x128"),
            described(plain([40, 40]), "label 40x40").longs(254, &[1]),
        ];
        save(&folder.path("in.svs"), &pages);
        assert!(folder.tool("openslide-show-properties in.svs").contains("level-count: '2'"));
        assert!(mean_error(&folder.pixels("in.svs"), &by_openslide(&folder, "in.svs")) < 0.6, "{scheme}");
        let (pages, text) = facts(&folder, "in.svs");
        assert!(
            pages == 1
                && text.lines().any(|line| line.to_lowercase().contains("levels") && line.ends_with(" 1")),
            "{text}"
        );
    }
    folder.run("run in.svs out.svs", 2);
    folder.run("batch . out --include *.svs resize:256", 0);
    assert_eq!(folder.tool("exiftool -s3 -XResolution out/in.tif"), "25400");
}

/// With restart intervals of 16 MCUs, whose places are listed.
fn hamamatsu_level(folder: &Folder, size: [usize; 2], lens: f32, plane: u32) -> Page {
    folder.waves("level.ppm", size[0], size[1]);
    folder.tool("cjpeg -sample 1x1 -restart 16B -outfile level.jpg level.ppm");
    let jpeg = folder.read("level.jpg");
    let scan = jpeg.windows(2).position(|marker| marker == [0xff, 0xda]).unwrap() + 14;
    let after_markers = (scan..jpeg.len()).filter(|&at| matches!(jpeg[at - 2..at], [0xff, 0xd0..=0xd7]));
    let starts = Vec::from_iter([scan].into_iter().chain(after_markers).map(|at| at as u32));
    let per_centimetre = bytemuck::cast::<[u32; 2], [u8; 8]>([40_000, 1]);
    (Page::new(size, 6, &[8; 3], vec![jpeg])
        .shorts(259, &[7])
        .longs(278, &[size[1] as u32])
        .text(271, "Hamamatsu"))
    .value(282, 5, 1, &per_centimetre)
    .value(283, 5, 1, &per_centimetre)
    .shorts(296, &[3])
    .text(305, "NDP.scan")
    .longs(65420, &[1])
    .value(65421, 11, 1, &lens.to_le_bytes())
    .value(65424, 9, 1, &plane.to_le_bytes())
    .longs(65426, &starts)
}

#[test]
fn hamamatsu_slides_are_read_by_restart_interval_even_past_4_gib() {
    let folder = Folder::new();
    let level = |size, lens, plane| hamamatsu_level(&folder, size, lens, plane);
    let pages = [level(SIZE, 20.0, 0), level([128, 64], 5.0, 0), level([128, 32], -1.0, 0)];
    save(&folder.path("small.ndpi"), &pages);
    save_from(5 << 30, &folder.path("large.ndpi"), &pages);
    let expected = by_openslide(&folder, "small.ndpi");
    for name in ["small.ndpi", "large.ndpi"] {
        assert!(mean_error(&folder.pixels(name), &expected) < 0.01, "{name}");
        let part = folder.pixels(&format!("{name} crop:x=300,y=101,width=50,height=30"));
        assert!(mean_error(&part, &cut(&expected, 3 * SIZE[0], 3, [300, 101, 50, 30])) < 0.01);
        let (pages, text) = facts(&folder, name);
        assert!(
            pages == 1 && text.contains("tiles of 128 × 8") && text.to_lowercase().contains("levels"),
            "{text}"
        );
    }
    folder.run("run large.ndpi half.tif resize:256", 0);
    assert_eq!(folder.tool("exiftool -s3 -XResolution half.tif"), "50800");

    let stack = [
        level(SIZE, 20.0, 0),
        level(SIZE, 20.0, 1200),
        level([128, 64], 5.0, 0),
        level([128, 64], 5.0, 1200),
    ];
    save(&folder.path("stack.ndpi"), &stack);
    assert_eq!(facts(&folder, "stack.ndpi").0, 2);
}

#[test]
fn ome_levels_are_under_their_page_and_its_label_is_no_page() {
    let folder = Folder::new();
    let description = r#"<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">
        <Image Name="tissue"><Pixels SizeX="512" SizeY="256"/></Image>
        <Image Name="label image"><Pixels SizeX="40" SizeY="30"/></Image></OME>"#;
    let levels = vec![plain([256, 128]).longs(254, &[1]), plain([128, 64]).longs(254, &[1])];
    save(
        &folder.path("in.ome.tif"),
        &[plain(SIZE).text(270, description).with_children(levels), plain([40, 30])],
    );
    let (pages, text) = facts(&folder, "in.ome.tif");
    assert!(
        pages == 1 && text.lines().any(|line| line.to_lowercase().contains("levels") && line.ends_with(" 2")),
        "{text}"
    );
    assert!(folder.run("run in.ome.tif in.ome.tif --overwrite", 1).stderr.contains("would be lost"));
}
