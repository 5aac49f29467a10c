//! The commands, their JSON and their exit statuses: what scripts rely on.

use crate::support::{Folder, finish, inverted};

#[test]
fn a_small_device_inverts_within_its_limits_and_traces_every_stage() {
    let folder = Folder::new();
    let samples = folder.noise("in.ppm", 817, 491);
    let limits = "--device opencl --max-alloc 64KiB --device-memory 1MiB";
    let report = folder.run(&format!("run in.ppm out.ppm invert {limits} --json --trace t.json"), 0).json();
    assert!(folder.read("out.ppm").ends_with(&inverted(&samples)));
    let keys: Vec<&str> = report.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "input output width height backend device tiles largest_buffer_bytes device_bytes device_jpeg \
         seconds warnings"
    );
    let number = |key: &str| report[key].as_u64().unwrap();
    assert_eq!(report["backend"], "opencl");
    assert!(
        number("largest_buffer_bytes") <= 64 << 10
            && number("device_bytes") <= 1 << 20
            && number("tiles") > 18
    );

    let trace: serde_json::Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
    for stage in ["decode", "upload", "kernel", "download", "encode"] {
        assert!(
            trace["traceEvents"].as_array().unwrap().iter().any(|event| event["cat"] == stage),
            "{stage}"
        );
    }
}

#[test]
fn it_works_without_opencl() {
    let folder = Folder::new();
    folder.noise("in.ppm", 9, 9);
    let bare =
        |arguments, status| finish(folder.command(arguments).env("OCL_ICD_VENDORS", folder.path("")), status);
    assert_eq!(bare("devices --json", 0).stdout.trim(), "[]");
    assert_eq!(bare("run in.ppm a.png denoise --json", 0).json()["backend"], "cpu");
    let refusal = bare("run in.ppm b.png --device gpu", 1).stderr;
    assert!(refusal.contains("GPU") && refusal.contains("--device cpu"), "{refusal}");
}

#[test]
fn typed_steps_follow_a_recipe_and_options_win_over_it() {
    let folder = Folder::new();
    folder.noise("in.ppm", 40, 30);
    folder.write(
        "look.toml",
        "version = 1\n[[step]]\nfilter = 'crop'\nwidth = 20\n[output]\ndepth = 16\ndpi = 300",
    );
    folder.run(
        "run in.ppm out.tif rotate:90 grayscale --recipe look.toml --dpi 600 --assume-profile adobe-rgb",
        0,
    );
    let info = folder.run("info out.tif --json", 0).json();
    let facts = ["width", "height", "channels", "depth", "dpi", "profile"].map(|key| info[key].to_string());
    assert_eq!(facts.join(" "), r#"30 20 1 "16" [600.0,600.0] "Grey of Adobe RGB 1998""#);
}

#[test]
fn a_wrong_command_line_is_status_2_and_a_failed_file_is_1() {
    let folder = Folder::new();
    folder.noise("in.ppm", 9, 9);
    for (arguments, status, named) in [
        ("run in.ppm out.png blurr:3", 2, "\"blur\""),
        ("run in.ppm out.xyz", 2, "xyz"),
        ("run in.ppm out.jpg --quality 0", 2, "1 to 100"),
        ("run in.ppm out.png --recipe absent.toml", 2, "absent.toml"),
        ("run in.ppm out.png --trace in.ppm", 2, "not a trace"),
        ("run absent.png out.png", 1, "absent.png"),
        ("run in.ppm out.png crop:x=50", 1, "in.ppm: crop"),
        ("run in.ppm in.ppm invert", 1, "--overwrite"),
        ("run in.ppm out.jpg resize:70000", 1, "65,500"),
    ] {
        let outcome = folder.run(arguments, status);
        assert!(
            outcome.stderr.contains(named) && outcome.stdout.is_empty(),
            "{arguments}: {}",
            outcome.stderr
        );
        assert_eq!(folder.names(), ["in.ppm"]);
    }
}

#[test]
fn advice_names_an_option_on_standard_error_and_in_json() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.noise("in/a.ppm", 1500, 1500);
    let spilling = "rotate:90 --device cpu --memory 1MiB --scratch in/a.ppm";
    assert!(folder.run(&format!("run in/a.ppm b.ppm {spilling}"), 1).stderr.contains("--scratch"));
    let outcome = folder.run(&format!("batch in out {spilling} --json"), 1);
    assert!(outcome.stderr.contains("--scratch"), "{}", outcome.stderr);
    assert!(outcome.json()["files"][0]["error"].as_str().unwrap().contains("--scratch"));
}

#[test]
fn the_demo_inverts_its_sample_and_spares_other_files() {
    let folder = Folder::new();
    for _ in 0..2 {
        assert!(folder.run("demo shown --size 300x200", 0).stdout.contains("Tiles"));
    }
    folder.run("run shown/sample.tif a.ppm invert", 0);
    folder.run("run shown/inverted.tif b.ppm", 0);
    assert!(folder.read("a.ppm") == folder.read("b.ppm"));
    folder.write("sample.tif", "precious");
    folder.run("demo . --size 30x20", 1);
    assert_eq!(folder.read("sample.tif"), b"precious");
}

#[test]
fn the_listing_commands_describe_the_program() {
    let folder = Folder::new();
    let filters = folder.run("filters --json", 0).json();
    // The reference has a section for each, which another test keeps current.
    let sections = include_str!("../../docs/filters.md").lines().filter(|line| line.starts_with("### "));
    assert_eq!(filters.as_array().unwrap().len(), sections.count());
    let blur = filters.as_array().unwrap().iter().find(|filter| filter["name"] == "blur").unwrap();
    assert_eq!(blur["parameters"][0]["name"], "sigma");
    assert!(folder.run("devices --json", 0).json()[0]["max_alloc_bytes"].as_u64().unwrap() > 0);
    let bench = folder.run("bench invert --size 64x64 --device opencl --json", 0).json();
    assert!(bench["devices"][0]["transfers"]["pinned_up"].as_f64().unwrap() > 0.0);
    assert_eq!(bench["devices"][0]["steps"][0]["steps"], "invert");
    for kind in ["man", "bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("generate {kind}"), 0).stdout.contains("overwrite"), "{kind}");
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    let folder = Folder::new();
    for (typed, suggested) in [
        ("rnu a b", "mean \"run\""),
        ("Bacth a b --recursive", "mean \"batch\""),
        ("convert a b", "\"info\""),
    ] {
        let message = folder.run(typed, 2).stderr;
        assert!(message.contains(suggested), "{message}");
    }
    // A file of that name is for the window, which fails here for want of a display.
    folder.write("rnu", "");
    folder.run("rnu", 1);
}

#[test]
fn an_option_that_the_format_ignores_gets_a_warning() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.noise("in/a.ppm", 9, 9);
    folder.noise("in/b.ppm", 9, 9);
    for (arguments, count) in [
        ("a.png --quality 80 --tiled", 2),
        ("a.jpg --quality 80 --chroma 444", 0),
        ("a.tif --quality 80", 1),
        ("b.tif --quality 80 --compression jpeg", 0),
    ] {
        let report = folder.run(&format!("run in/a.ppm {arguments} --json"), 0).json();
        assert_eq!(report["warnings"].as_array().unwrap().len(), count, "{arguments}");
    }
    let outcome = folder.run("batch in out --pyramid --json", 0);
    assert_eq!(outcome.stderr.matches("--pyramid").count(), 1);
    assert_eq!(outcome.json()["files"][1]["warnings"].as_array().unwrap().len(), 1);
}
