//! Thumbnails on disk. It is only a cache: whatever goes wrong with it, they are made again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::ColorImage;
use image::codecs::qoi::QoiEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

const LARGEST: u64 = 256 << 20;
const WRITES_BETWEEN_PRUNINGS: usize = 200;

pub(super) struct DiskCache {
    folder: PathBuf,
    writes: usize,
}

impl DiskCache {
    pub fn new(cache: &Path) -> Self {
        Self { folder: cache.join("thumbnails"), writes: 0 }
    }

    fn file(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:x}.qoi", md5::compute(key)))
    }

    pub fn get(&self, key: &str) -> Option<ColorImage> {
        let file = self.file(key);
        let image = image::load_from_memory_with_format(&std::fs::read(&file).ok()?, ImageFormat::Qoi)
            .ok()?
            .into_rgba8();
        // Pruning goes by this time.
        std::fs::File::options()
            .append(true)
            .open(&file)
            .and_then(|file| file.set_modified(SystemTime::now()))
            .ok();
        Some(ColorImage::from_rgba_premultiplied([image.width() as usize, image.height() as usize], &image))
    }

    pub fn put(&mut self, key: &str, image: &ColorImage) {
        let (mut bytes, [width, height]) = (Vec::new(), image.resolution().map(|side| side as u32));
        if QoiEncoder::new(&mut bytes)
            .write_image(image.as_raw(), width, height, ExtendedColorType::Rgba8)
            .is_ok()
        {
            std::fs::create_dir_all(&self.folder).and_then(|()| std::fs::write(self.file(key), bytes)).ok();
        }
        if self.writes.is_multiple_of(WRITES_BETWEEN_PRUNINGS) {
            self.prune(LARGEST);
        }
        self.writes += 1;
    }

    /// Removes those that have gone unused the longest, until the rest fit.
    fn prune(&self, room: u64) {
        let facts = |entry: std::fs::DirEntry| {
            let facts = entry.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), entry.path()))
        };
        let mut files =
            Vec::from_iter(self.folder.read_dir().into_iter().flatten().flatten().filter_map(facts));
        files.sort();
        let mut kept = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            kept += bytes;
            if kept > room {
                std::fs::remove_file(path).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_unused_goes_first_and_a_cut_file_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let (mut cache, image) =
            (DiskCache::new(root.path()), ColorImage::from_rgb([2, 1], &[1, 2, 3, 200, 100, 0]));
        for key in ["a", "b", "c"] {
            cache.put(key, &image);
            std::fs::File::options()
                .append(true)
                .open(cache.file(key))
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        assert!(cache.get("a") == Some(image));
        let bytes = std::fs::read(cache.file("a")).unwrap();
        cache.prune(bytes.len() as u64);
        assert_eq!(["a", "b", "c"].map(|key| cache.get(key).is_some()), [true, false, false]);
        std::fs::write(cache.file("a"), &bytes[..16]).unwrap();
        assert!(cache.get("a").is_none());
    }
}
