//! Each picture's own edit, several outputs, pipes, and what scripts get told.

use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::support::{Folder, finish, inverted};

const THREE_OUTPUTS: &str = include_str!("../fixtures/outputs-v2.toml");

fn with_inputs() -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.noise("in/b.ppm", 200, 120);
    let samples = folder.noise("in/a.ppm", 200, 120);
    (folder, samples)
}

fn statuses(folder: &Folder, options: &str, exit: i32) -> String {
    let report = folder.run(&format!("batch in out {options} --json"), exit).json();
    Vec::from_iter(report["files"].as_array().unwrap().iter().map(|file| file["status"].as_str().unwrap()))
        .join(" ")
}

#[test]
fn each_picture_follows_its_own_edit_and_is_redone_when_that_changes() {
    let (folder, samples) = with_inputs();
    folder.write("in/a.ppm.tilewright.toml", "\u{feff}version = 1\r\n[[step]]\r\nfilter = 'invert'");
    assert_eq!(statuses(&folder, "--saved-edits", 0), "done done");
    assert!(
        folder.read("out/a.ppm").ends_with(&inverted(&samples))
            && folder.read("out/b.ppm").ends_with(&samples)
    );
    folder.run("run in/a.ppm twice.ppm invert --saved-edits", 0);
    assert!(folder.read("twice.ppm").ends_with(&samples));
    folder.write("in/a.ppm.tilewright.toml", "version = 1");
    assert_eq!(statuses(&folder, "--saved-edits", 0), "done unchanged");
}

#[test]
fn a_picture_whose_edit_cannot_be_read_never_goes_out_without_it() {
    let (folder, _) = with_inputs();
    folder.write("in/a.ppm.tilewright.toml", "version = 1\n[[step]]\nfilter = 'inver");
    assert_eq!(statuses(&folder, "--saved-edits", 1), "failed done");
    std::fs::rename(folder.path("in/a.ppm.tilewright.toml"), folder.path("in/a.ppm.tilewright.damaged-1"))
        .unwrap();
    assert_eq!(statuses(&folder, "--saved-edits", 1), "failed unchanged");
    assert!(folder.run("run in/a.ppm a.ppm --saved-edits", 1).stderr.contains("damaged-1"));
    assert!(!folder.path("out/a.ppm").exists());
}

#[test]
fn listed_outputs_are_the_files_that_each_would_be_alone_and_resume_one_by_one() {
    let (folder, _) = with_inputs();
    folder.write("r.toml", THREE_OUTPUTS);
    assert_eq!(statuses(&folder, "--recipe r.toml", 0), ["done"; 6].join(" "));
    let made = folder.run("run in/a.ppm one --recipe r.toml --json", 0).json();
    assert_eq!(made["files"][2]["width"], 40);
    let shared = "crop:margin=5 auto-levels heal:at=90/60,radius=6 sharpen:2 exposure:0.2";
    for (name, own) in [
        ("masters/a.tif", "--depth 16"),
        ("web/a.jpg", "resize:width=100 clarity:0.5 --quality 85 --copyright Ann"),
        ("a-40.png", "rotate:90 resize:width=40 invert mask:gradient,from=0/0,to=0/50%"),
    ] {
        let alone = name.replace('/', "-");
        folder.run(&format!("run in/a.ppm {alone} {shared} {own}"), 0);
        assert!(
            ["one", "out"].iter().all(|to| folder.read(&format!("{to}/{name}")) == folder.read(&alone)),
            "{name}"
        );
    }
    std::fs::remove_file(folder.path("out/web/a.jpg")).unwrap();
    assert_eq!(
        statuses(&folder, "--recipe r.toml", 0),
        "unchanged done unchanged unchanged unchanged unchanged"
    );
    folder.write("r.toml", THREE_OUTPUTS.replace("depth = 16", "depth = 8"));
    assert_eq!(statuses(&folder, "--recipe r.toml", 0), "done unchanged unchanged done unchanged unchanged");
}

#[test]
fn run_names_no_output_unless_it_can_name_all() {
    let (folder, _) = with_inputs();
    let outputs = |second: &str| {
        folder.write("r.toml", format!("version = 2\n[[output]]\nname = 'x'\n[[output]]\n{second}"))
    };
    outputs("name = 'X'");
    assert!(folder.run("run in/a.ppm in --recipe r.toml", 2).stderr.contains("two of"));
    outputs("");
    assert!(folder.run("run in/a.ppm in --recipe r.toml --overwrite", 1).stderr.contains("the input"));
    outputs("name = 'b'");
    folder.run("run in/a.ppm in --recipe r.toml", 1);
    outputs("name = '../x'");
    assert!(folder.run("run in/a.ppm in --recipe r.toml", 2).stderr.contains("output 2"));
    assert_eq!(folder.path("in").read_dir().unwrap().count(), 2);
}

#[test]
fn credits_replace_the_old_ones_and_stay_text() {
    let (folder, _) = with_inputs();
    folder.run("run in/a.ppm a.jpg", 0);
    folder.tool("exiftool -overwrite_original -Artist=Old -XMP:Creator=Old -XMP:Rights=Old -IPTC:By-line=Old -XMP:Title=Kept a.jpg");
    for (output, level, title) in
        [("b.jpg", "all", "Kept\n"), ("b.tif", "none", ""), ("b.png", "copyright", "")]
    {
        folder.run(&format!("run a.jpg {output} --metadata {level} --creator Zoë --copyright ©<b>&\"'"), 0);
        let tags = folder.tool(&format!(
            "exiftool -s3 -Title -Artist -Creator -By-line -Copyright -Rights -Warning {output}"
        ));
        assert_eq!(tags, format!("{title}Zoë\nZoë\n©<b>&\"'\n©<b>&\"'"), "{output}");
    }
    folder.run("run a.jpg c.jpg --creator a\u{7}b", 2);
}

#[test]
fn a_report_has_checksums_and_no_formulas_and_dates_are_kept() {
    let (folder, _) = with_inputs();
    folder.run("run in/a.ppm in/c.jpg", 0);
    folder.tool("exiftool -overwrite_original -AllDates=2020:02:03_04:05:06 in/c.jpg");
    folder.write("in/d.png", "cut");
    let then = SystemTime::UNIX_EPOCH + Duration::from_secs(1_400_000_000);
    std::fs::File::options().write(true).open(folder.path("in/c.jpg")).unwrap().set_modified(then).unwrap();
    for status in ["done", "unchanged"] {
        let outcome = folder.run("batch in =out --name {date}-{stem} --keep-dates --report r.csv --quiet", 1);
        assert_eq!(outcome.stdout, "");
        let report = String::from_utf8(folder.read("r.csv")).unwrap();
        let checksum = &folder.tool("sha256sum =out/2020-02-03-c.jpg")[..64];
        let bytes = folder.read("=out/2020-02-03-c.jpg").len();
        assert!(
            report.contains(&format!(
                "in/c.jpg,'=out/2020-02-03-c.jpg,{status},200,120,{bytes},{checksum},\r\n"
            )),
            "{report}"
        );
        assert!(report.contains("undated-a.ppm") && report.contains(",failed,,,,,"), "{report}");
    }
    assert_eq!(folder.path("=out/2020-02-03-c.jpg").metadata().unwrap().modified().unwrap(), then);
    folder.run("batch in out --report in/a.ppm", 2);
}

#[test]
fn a_pipe_carries_a_whole_picture_or_nothing() {
    let (folder, samples) = with_inputs();
    let piped = |input: &str| {
        let mut command = folder.command("run - - invert --format ppm --scratch scratch");
        command.stdin(Stdio::from(std::fs::File::open(folder.path(input)).unwrap()));
        command
    };
    assert!(piped("in/a.ppm").output().unwrap().stdout.ends_with(&inverted(&samples)));
    folder.write("cut", &folder.read("in/a.ppm")[..9000]);
    let failed = finish(&mut piped("cut"), 1);
    assert!(
        failed.stdout.is_empty() && failed.stderr.starts_with("tilewright: standard input:"),
        "{}",
        failed.stderr
    );
    assert_eq!(folder.path("scratch").read_dir().unwrap().count(), 0);
    for wrong in ["-", "- --format dzi", "- --format png --json", "a.png --format jpg"] {
        folder.run(&format!("run in/a.ppm {wrong}"), 2);
    }
}

#[test]
fn json_progress_rises_to_one() {
    let (folder, _) = with_inputs();
    for command in ["run in/a.ppm a.png denoise", "batch in out denoise"] {
        let lines = folder.run(&format!("{command} --progress json"), 0).stderr;
        let progress =
            |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["progress"].as_f64().unwrap();
        let all = Vec::from_iter(lines.lines().map(progress));
        assert!(all.is_sorted() && all.last() == Some(&1.0), "{lines}");
    }
}

#[test]
fn progressive_and_lossless_change_no_pixel() {
    let (folder, samples) = with_inputs();
    for steps in ["flip --quality 80", "grayscale", "crop:width=33,height=17"] {
        folder.run(&format!("run in/a.ppm p.jpg {steps} --progressive --dpi 240 --overwrite"), 0);
        folder.run(&format!("run in/a.ppm b.jpg {steps} --overwrite"), 0);
        assert_eq!(folder.tool("djpeg p.jpg"), folder.tool("djpeg b.jpg"), "{steps}");
        assert_eq!(folder.tool("exiftool -s3 -n -EncodingProcess -XResolution p.jpg"), "2\n240");
    }
    folder.run("run in/a.ppm a.webp --lossless", 0);
    folder.run("run a.webp back.ppm", 0);
    assert!(folder.read("back.ppm").ends_with(&samples));
}

#[test]
fn dither_keeps_the_mean_between_two_levels_and_leaves_exact_ones() {
    let (folder, samples) = with_inputs();
    folder.write(
        "flat.pgm",
        [&b"P5 100 100 65535\n"[..], &(100 * 257 + 64u16).to_be_bytes().repeat(10_000)].concat(),
    );
    folder.run("run flat.pgm out.pgm --depth 8 --dither", 0);
    let raised = folder.read("out.pgm").iter().rev().take(10_000).filter(|&&level| level == 101).count();
    assert!((2300..2600).contains(&raised), "{raised}");
    folder.run("run in/a.ppm same.ppm --dither", 0);
    assert!(folder.read("same.ppm").ends_with(&samples));
}

#[test]
fn the_steps_are_in_the_help_the_man_page_and_the_completions() {
    let folder = Folder::new();
    assert!(folder.run("filters dehaze", 0).stdout.contains("dark channel"));
    assert_eq!(folder.run("filters mask:brush --json", 0).json()[0]["name"], "mask:brush");
    assert!(folder.run("filters dehase", 2).stderr.contains("dehaze"));
    for kind in ["man", "bash", "zsh", "fish"] {
        assert!(folder.run(&format!("generate {kind}"), 0).stdout.contains("vibrance"), "{kind}");
    }
    assert!(folder.run("generate man", 0).stdout.contains("EXIT STATUS"));
}
