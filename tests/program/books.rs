//! Files of several pages, and black and white.

use crate::support::Folder;
use crate::tiff_builder::{Page, save};

/// Grey, with dark dashes along lines that fall by `slope`.
fn page(size: [usize; 2], slope: f64) -> Page {
    let sample = |index: usize| {
        let (x, y) = (index % size[0], (index / size[0]) as f64);
        if (y - slope * x as f64).rem_euclid(24.0) < 8.0 && x % 13 < 9 { 30 } else { 220 }
    };
    Page::new(size, 1, &[8], vec![(0..size[0] * size[1]).map(sample).collect()])
}

fn sizes(folder: &Folder, name: &str) -> Vec<String> {
    let report = folder.tool(&format!("tiffinfo -D {name}"));
    let lines = report.lines().filter_map(|line| line.trim().strip_prefix("Image Width: "));
    lines.map(|line| line.replace(" Image Length: ", "x")).collect()
}

#[test]
fn every_page_goes_into_one_tiff_and_is_measured_by_itself() {
    let folder = Folder::new();
    save(&folder.path("in.tif"), &[page([600, 500], 0.0), page([600, 500], 0.06), page([400, 300], -0.03)]);
    assert_eq!(folder.warnings("in.tif out.tif deskew --page all"), "");
    assert_eq!(sizes(&folder, "out.tif").len(), 3);
    assert!(folder.pixels("out.tif --page 2") != folder.pixels("in.tif --page 2"));
    for page in 1..=3 {
        assert!(
            folder.pixels(&format!("out.tif --page {page}"))
                == folder.pixels(&format!("in.tif deskew --page {page}"))
        );
    }
    assert!(folder.run("run in.tif out.png --page all", 2).stderr.contains("{page}"));

    folder.run("run in.tif in.tif rotate:90 --page all --overwrite --pyramid", 0);
    assert_eq!(folder.run("info in.tif --json", 0).json()["pages"], 3);
    assert_eq!(sizes(&folder, "in.tif")[0], "500x600");
}

#[test]
fn a_damaged_page_leaves_no_book() {
    let folder = Folder::new();
    let garbled = Page::new([60, 50], 1, &[8], vec![vec![7; 900]]).shorts(259, &[8]);
    save(&folder.path("in.tif"), &[page([60, 50], 0.0), garbled]);
    assert!(folder.run("run in.tif out.tif --page all", 1).stderr.contains("page 2"));
    assert_eq!(folder.names(), ["in.tif"]);
}

#[test]
fn a_batch_names_each_page_and_resumes_each_by_itself() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    save(&folder.path("in/book.tif"), &[page([60, 50], 0.0), page([70, 50], 0.0), page([80, 50], 0.0)]);
    let statuses = || {
        let report =
            folder.run("batch in out --page all --format png --name {stem}-{page:02} --json", 0).json();
        Vec::from_iter(
            report["files"]
                .as_array()
                .unwrap()
                .iter()
                .map(|file| file["status"].as_str().unwrap().to_owned()),
        )
    };
    let first = statuses();
    assert_eq!(folder.pixels("out/book-03.png").len(), 80 * 50 * 3);
    std::fs::remove_file(folder.path("out/book-02.png")).unwrap();
    let second = statuses();
    assert!(
        first.len() == 3 && second[1] == first[1] && second[0] != first[0] && second[2] == second[0],
        "{second:?}"
    );
    assert_eq!(folder.pixels("out/book-02.png").len(), 70 * 50 * 3);

    folder.run("batch in bound --page all", 0);
    assert_eq!(sizes(&folder, "bound/book.tif"), ["60x50", "70x50", "80x50"]);
}

#[test]
fn libtiff_reads_one_bit_in_every_scheme() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let (width, height) = (3001, 140);
    // Runs of every length, and rows that are nearly the one above.
    let mut samples: Vec<u8> = Vec::new();
    while samples.len() < width * height {
        let longest = 1 << random.usize(1..13);
        match samples.len().checked_sub(width + random.usize(..4)).filter(|_| random.bool()) {
            Some(above) => samples.extend_from_within(above..above + random.usize(..longest).min(width)),
            None => samples.extend(vec![random.u8(..); random.usize(..longest)]),
        }
    }
    samples.truncate(width * height);
    folder.write("in.pgm", [format!("P5\n{width} {height}\n255\n").as_bytes(), &samples].concat());
    let expected = Vec::from_iter(samples.iter().map(|&grey| u8::from(grey < 128)));
    for options in [
        "--depth 1",
        "--compression g4 --tiled",
        "--depth 1 --compression none",
        "--depth 1 --compression deflate",
    ] {
        folder.run(&format!("run in.pgm out.tif {options} --overwrite"), 0);
        assert!(folder.by_gdal("out.tif") == expected, "{options}");
        assert_eq!(
            folder.tool("tiffinfo out.tif").contains("Group 4"),
            !options.contains("none") && !options.contains("deflate")
        );
    }
    folder.run("run in.pgm no.tif --depth 8 --compression g4", 2);
    assert!(folder.warnings("in.pgm out.png --depth 1").contains("1-bit"));

    folder.write("grey.pgm", [&b"P5\n100 100\n255\n"[..], &[64; 10_000]].concat());
    folder.run("run grey.pgm dots.tif --depth 1 --dither", 0);
    assert!((7400..7700).contains(&folder.by_gdal("dots.tif").iter().filter(|&&black| black == 1).count()));
}
