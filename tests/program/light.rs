//! OpenEXR, judged by its own library's tools, and Radiance.

use crate::support::{Folder, cut, mean_error};

/// A grey PFM of one row after another, from the bottom.
fn write_floats(folder: &Folder, name: &str, width: usize, samples: &[f32]) {
    let head = format!("Pf\n{width} {}\n-1\n", samples.len() / width);
    folder.write(name, [head.as_bytes(), bytemuck::cast_slice(samples)].concat());
}

fn read_floats(folder: &Folder, arguments: &str, count: usize) -> Vec<f32> {
    let (input, steps) = arguments.split_once(' ').unwrap_or((arguments, "--quiet"));
    folder.run(&format!("run {input} seen.pfm {steps} --overwrite"), 0);
    bytemuck::pod_collect_to_vec(&folder.last_bytes("seen.pfm", 4 * count))
}

#[test]
fn what_is_written_is_linear_and_comes_back_from_every_layout() {
    let folder = Folder::new();
    let samples = folder.noise("in.ppm", 150, 90);
    folder.run("run in.ppm out.exr", 0);
    assert!(!folder.tool("exrheader out.exr").contains("chromaticities"));
    for options in ["-z none", "-z rle -t 32 16", "-z piz -m", "-z zip -r", "-z pxr24 -m -u"] {
        folder.tool(&format!("exrmaketiled {options} out.exr tiled.exr"));
        assert!(folder.pixels("tiled.exr") == samples, "{options}");
    }
    folder.write("grey.pgm", b"P5\n1 1\n255\n\x80");
    folder.run("run grey.pgm grey.exr", 0);
    assert!((read_floats(&folder, "grey.exr", 1)[0] - 0.2159).abs() < 1e-3);
}

#[test]
fn primaries_are_written_and_obeyed() {
    let folder = Folder::new();
    let samples = folder.waves("in.ppm", 150, 90);
    folder.run("run in.ppm wide.exr profile:display-p3", 0);
    let header = folder.tool("exrheader wide.exr");
    assert!(header.contains("red   (0.68") || header.contains("red   (0.679"), "{header}");
    assert!(mean_error(&folder.pixels("wide.exr profile:srgb"), &samples) < 0.3);

    folder.run("run in.ppm plain.exr", 0);
    folder.tool(
        "exrstdattr -chromaticities 0.7347 0.2653 0 1 0.0001 -0.077 0.32168 0.33767 plain.exr aces.exr",
    );
    folder.run("run aces.exr again.exr flip", 0);
    let header = folder.tool("exrheader again.exr");
    assert!(header.contains("red   (0.734") && header.contains("white (0.321"), "{header}");
    assert!(mean_error(&folder.pixels("aces.exr profile:srgb"), &samples) > 10.0);
}

#[test]
fn the_display_window_is_the_picture() {
    let folder = Folder::new();
    let samples = folder.noise("in.ppm", 40, 30);
    folder.run("run in.ppm in.exr", 0);
    let mut bytes = folder.read("in.exr");
    let name = b"displayWindow\0box2i\0";
    let at = bytes.windows(name.len()).position(|window| window == name).unwrap() + name.len() + 4;
    bytes[at..at + 16].copy_from_slice(bytemuck::cast_slice(&[10i32, -5, 49, 19]));
    folder.write("moved.exr", bytes);
    assert!(folder.warnings("moved.exr out.png").contains("outside the display window"));
    let seen = folder.pixels("moved.exr");
    assert!(cut(&seen, 120, 3, [0, 5, 30, 20]) == cut(&samples, 120, 3, [10, 0, 30, 20]));
    assert!(seen[..5 * 120].iter().all(|&sample| sample == 0));
}

#[test]
fn a_nan_or_an_infinity_does_not_spread() {
    let folder = Folder::new();
    let mut samples = vec![0.25; 32 * 32];
    (samples[0], samples[200], samples[500]) = (f32::NAN, f32::INFINITY, f32::NEG_INFINITY);
    write_floats(&folder, "in.pfm", 32, &samples);
    folder.run("run in.pfm in.exr", 0);
    assert!(folder.warnings("in.exr out.exr").contains("NaN"));
    let blurred = read_floats(&folder, "in.exr blur:3 resize:16", 256);
    assert!(blurred.iter().all(|value| (value - 0.25).abs() < 1e-4), "{blurred:?}");
}

#[test]
fn radiance_is_read_in_each_coding_and_orientation() {
    let folder = Folder::new();
    let [dim, bright] = [[127, 127, 127, 127], [127, 127, 127, 130]];
    let by_channel = [&[2, 2, 0, 8][..], &[136, 127].repeat(3), &[1, 130, 135, 127]].concat();
    let with_repeats = [dim, [1, 1, 1, 7]].concat();
    let file = |size: &str, rows: &[&[u8]]| {
        [format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n").as_bytes(), &rows.concat()].concat()
    };
    let rows = [&by_channel[..], &with_repeats, &[dim; 8].concat()];
    // A PFM starts at the bottom.
    for (size, place) in
        [("-Y 3 +X 8", 16), ("+Y 3 +X 8", 0), ("-Y 3 -X 8", 23), ("+X 3 -Y 8", 21), ("-X 3 +Y 8", 2)]
    {
        folder.write("in.hdr", file(size, &rows));
        let greens = Vec::from_iter(read_floats(&folder, "in.hdr", 72).into_iter().step_by(3));
        let expected = (0..24)
            .map(|index| 127.5 * 2f32.powi(i32::from(if index == place { bright } else { dim }[3]) - 136));
        assert_eq!(greens, Vec::from_iter(expected), "{size}");
    }
    folder.write("cut.hdr", file("-Y 4 +X 8", &rows));
    assert!(folder.run("run cut.hdr out.png", 1).stderr.contains("cut.hdr"));
}

#[test]
fn an_original_keeps_the_values_that_reading_replaces() {
    let folder = Folder::new();
    write_floats(&folder, "depth.pfm", 2, &[1.0, 12345.0]);
    folder.run("run depth.pfm packed.exr", 0);
    folder.tool("exrmaketiled -z none packed.exr depth.exr");
    let mut bytes = folder.read("depth.exr");
    bytes.splice(bytes.len() - 4.., f32::INFINITY.to_le_bytes());
    folder.write("depth.exr", &bytes);
    assert!(folder.run("run depth.exr depth.exr --overwrite", 1).stderr.contains("infinities"));
    assert!(folder.read("depth.exr") == bytes);
}
