//! Draws a line or a few of text, in any script that the fonts at hand have.

use std::sync::{Arc, LazyLock};

use cosmic_text::{
    Align, Attrs, Buffer, Color, Family, FontSystem, Metrics, Shaping, SwashCache, Wrap, fontdb,
};
use parking_lot::Mutex;

use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::base::memo::Memo;
use crate::graph::SidePicture;
use crate::raster::{Depth, Layout, Pixels, Shape};

/// Text is first set at this many pixels to the em, to learn its shape.
const TRIAL_EM: f32 = 64.0;
/// Beyond either of these it is enlarged instead.
const MOST_PIXELS: f32 = 4e6;
const LARGEST_EM: f32 = 1024.0;

/// The bundled font alone gives the same pixels on every machine, and needs no search of the disk.
static BUNDLED: LazyLock<Mutex<FontSystem>> = LazyLock::new(|| fonts(false));
static ALL: LazyLock<Mutex<FontSystem>> = LazyLock::new(|| fonts(true));

fn fonts(with_the_systems: bool) -> Mutex<FontSystem> {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(include_bytes!(
        "../../../assets/fonts/Inter-Regular.otf"
    ))));
    if with_the_systems {
        fonts.load_system_fonts();
    }
    Mutex::new(FontSystem::new_with_locale_and_db("en".into(), fonts))
}

/// White text on transparency, cut to its ink, and at least this wide unless that would be huge.
pub(super) fn draw(text: &str, width: usize) -> Result<SidePicture> {
    static DRAWN: Memo = Memo::new();
    let at = |em: f32| (*DRAWN.get(&format!("{em} {text}"), || draw_at(text, em))).clone();
    let trial = at(TRIAL_EM)?.shape.size;
    let wanted = (width as f32 / trial.width as f32).log2().ceil().exp2();
    let most = (MOST_PIXELS / trial.area() as f32).sqrt().floor().min(LARGEST_EM / TRIAL_EM);
    at(TRIAL_EM * wanted.min(most).max(1.0))
}

fn draw_at(text: &str, em: f32) -> Result<SidePicture> {
    let mut fonts = BUNDLED.lock();
    let mut lines = set(text, em, &mut fonts);
    if missing_from(&lines).is_some() {
        fonts = ALL.lock();
        lines = set(text, em, &mut fonts);
    }
    if let Some(letter) = missing_from(&lines) {
        let cause = format!(
            "no font on this machine has \"{}\" (U+{:04X}); install one that does, or give a file",
            letter.escape_debug(),
            u32::from(letter)
        );
        return Err(Error::usage(cause));
    }
    let (mut glyphs, mut low, mut high) = (SwashCache::new(), [i32::MAX; 2], [i32::MIN; 2]);
    let mut for_each_dot = |take: &mut dyn FnMut([i32; 2], Color)| {
        lines.draw(&mut fonts, &mut glyphs, Color::rgb(255, 255, 255), |x, y, _, _, colour| {
            if colour.a() > 0 {
                take([x, y], colour);
            }
        });
    };
    for_each_dot(&mut |at, _| {
        (low, high) =
            ([0, 1].map(|axis| low[axis].min(at[axis])), [0, 1].map(|axis| high[axis].max(at[axis])))
    });
    if low[0] > high[0] {
        return Err(Error::usage("the text has nothing that can be seen"));
    }
    let size = Size::new((high[0] - low[0] + 1) as usize, (high[1] - low[1] + 1) as usize);
    let mut pixels = Pixels::zeroed(Shape { size, layout: Layout::new(Depth::U8, 4) });
    for_each_dot(&mut |[x, y], colour| {
        let pixel = &mut pixels.bytes.as_chunks_mut::<4>().0
            [(y - low[1]) as usize * size.width + (x - low[0]) as usize];
        // Letters that join share the pixels of their seam.
        *pixel = [colour.r(), colour.g(), colour.b(), colour.a().saturating_add(pixel[3])];
    });
    Ok(SidePicture { shape: pixels.shape, pixels: Arc::new(pixels) })
}

fn set(text: &str, em: f32, fonts: &mut FontSystem) -> Buffer {
    let mut lines = Buffer::new(fonts, Metrics::new(em, 1.25 * em));
    lines.set_wrap(Wrap::None);
    lines.set_text(text, &Attrs::new().family(Family::Name("Inter")), Shaping::Advanced, Some(Align::Center));
    lines.shape_until_scroll(fonts, false);
    lines
}

/// The first letter that no font had.
fn missing_from(lines: &Buffer) -> Option<char> {
    lines.layout_runs().find_map(|line| {
        let letters = line
            .glyphs
            .iter()
            .filter(|glyph| glyph.glyph_id == 0)
            .flat_map(|glyph| line.text[glyph.start..glyph.end].chars());
        letters.into_iter().find(|letter| !letter.is_whitespace())
    })
}
