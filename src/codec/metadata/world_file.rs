//! World files: six numbers, in a file beside a picture, that say where it lies on the ground.

use std::path::{Path, PathBuf};

use crate::base::geometry::Affine;
use crate::base::text;
use crate::system::small_file;

/// The map to the ground from positions that count from the first pixel's corner. `None` if the file
/// cannot be read, or is no world file.
pub fn read(path: &Path) -> Option<Affine> {
    parse(&text::decode(&small_file::read(path, 1 << 16).ok()?))
}

fn parse(text: &str) -> Option<Affine> {
    // Some programs write the decimal comma of their user's language.
    let numbers = text.split_whitespace().take(6).map(|word| word.replace(',', ".").parse::<f64>().ok());
    let numbers = numbers.collect::<Option<Vec<f64>>>()?;
    let [a, d, b, e, c, f] = numbers[..] else { return None };
    let is_sound = numbers.iter().all(|number| number.is_finite()) && a * e != b * d;
    // The file places the first pixel's centre.
    is_sound.then(|| Affine::shift(-0.5, -0.5).then(Affine { x: [a, b, c], y: [d, e, f] }))
}

pub fn to_text(to_ground: Affine) -> String {
    let Affine { x: [a, b, c], y: [d, e, f] } = Affine::shift(0.5, 0.5).then(to_ground);
    // Adding zero takes the sign off a negative one.
    [a, d, b, e, c, f].map(|number| format!("{}\n", number + 0.0)).concat()
}

/// The extensions of a picture's world file, in the order that GDAL tries them: `jgw`, `jpgw`, `wld`.
pub fn extensions(picture: &Path) -> Vec<String> {
    let own = picture.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (own.chars().next(), own.chars().last()) {
        (Some(first), Some(last)) => vec![format!("{first}{last}w"), format!("{own}w"), "wld".into()],
        _ => vec!["wld".into()],
    }
}

/// The file that has a picture's name and this extension, in any usual letter case. Listing the
/// folder would find every spelling, but a batch would do so for each of its files.
pub fn find_beside(picture: &Path, extension: &str) -> Option<PathBuf> {
    let mut capitalised = extension.to_owned();
    if let Some(first) = capitalised.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    let mut paths = Vec::from(
        [extension, &extension.to_uppercase(), &capitalised].map(|each| picture.with_extension(each)),
    );
    let name = paths[0].file_name()?.to_owned();
    for name in [name.to_ascii_lowercase(), name.to_ascii_uppercase()] {
        let path = picture.with_file_name(name);
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths.into_iter().find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_numbers_place_the_first_centre() {
        let to_ground = parse(" 2,0\r\n0.5\r\n\r\n0\r\n-2e0\r\n101\r\n399.25\r\n").unwrap();
        assert_eq!(to_ground, Affine { x: [2.0, 0.0, 100.0], y: [0.5, -2.0, 400.0] });
        assert_eq!(to_text(to_ground), "2\n0.5\n0\n-2\n101\n399.25\n");
        for unsound in ["", "1 0 0 -1 5", "1 0 0 -1 5 nan", "0 0 0 0 5 5", "1 0 0 -1 five 5"] {
            assert_eq!(parse(unsound), None, "{unsound}");
        }
    }
}
