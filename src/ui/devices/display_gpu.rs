//! Finds the OpenCL device that drives the display.

/// Which of these GPUs, by index and name and best first, is the OpenGL renderer of this name.
///
/// Drivers dress one chip's name differently for OpenGL and OpenCL, so names are compared word by
/// word, and every word of the GPU's name that has a digit in it must be found.
pub(super) fn drives_display(renderer: &str, gpus: &[(usize, &str)]) -> Option<usize> {
    let renderer = model_words(renderer);
    let mut best = None;
    let mut best_score = 0;
    for &(index, name) in gpus {
        let score = likeness(name, &renderer);
        if score > best_score {
            best = Some(index);
            best_score = score;
        }
    }
    best
}

/// How many more of the GPU's words the renderer has than lacks, or 0 if it is another model.
fn likeness(gpu: &str, renderer: &[String]) -> usize {
    // What follows in brackets is the driver and its version.
    let model = gpu.split_once(" (").map_or(gpu, |(model, _)| model);
    let (found, missing): (Vec<_>, Vec<_>) =
        model_words(model).into_iter().partition(|word| renderer.contains(word));
    let lacks_number = missing.iter().any(|word| word.contains(|letter: char| letter.is_ascii_digit()));
    if lacks_number { 0 } else { found.len().saturating_sub(missing.len()) }
}

fn model_words(name: &str) -> Vec<String> {
    const FILLER: [&str; 8] = ["r", "tm", "graphics", "gpu", "series", "compute", "engine", "mesa"];
    let name = name.to_lowercase();
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    // Intel adds a PCI id such as [0x9a49].
    words
        .filter(|word| !word.is_empty() && !FILLER.contains(word) && !word.starts_with("0x"))
        .map(Into::into)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_renderer_is_matched_to_its_gpu() {
        let gpus = [
            (0, "NVIDIA GeForce RTX 4070 Ti"),
            (1, "NVIDIA GeForce RTX 4070"),
            (2, "NVIDIA GeForce RTX 4070"),
            (3, "Intel(R) Iris(R) Xe Graphics [0x9a49]"),
            (4, "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)"),
            (5, "AMD Radeon Pro 5500M Compute Engine"),
            (6, "Apple M2"),
        ];
        for (renderer, expected) in [
            ("NVIDIA GeForce RTX 4070/PCIe/SSE2", Some(1)),
            ("NVIDIA GeForce RTX 4070 Ti/PCIe/SSE2", Some(0)),
            ("Mesa Intel(R) Xe Graphics (TGL GT2)", Some(3)),
            ("AMD Radeon RX 6800 (navi21, LLVM 17.0.1, DRM 3.54, 6.5.0)", Some(4)),
            ("AMD Radeon Pro 5500M OpenGL Engine", Some(5)),
            ("Apple M2", Some(6)),
            ("NVIDIA GeForce GTX 1050/PCIe/SSE2", None),
            ("llvmpipe (LLVM 15.0.6, 256 bits)", None),
            ("", None),
        ] {
            assert_eq!(drives_display(renderer, &gpus), expected, "{renderer}");
        }
    }
}
