//! The curve of the paper that a negative is printed on, fitted to one frame.

/// What a frame's shadows and highlights print as, in lightness.
const BLACK: f64 = 0.03;
const WHITE: f64 = 0.96;
/// The midtones are moved this far towards `MIDDLE`, so that night stays darker than snow.
const MIDDLE: f64 = 0.5;
const PULL: f64 = 0.6;
/// The steepness of the curve's S.
const GRADE: f64 = 3.6;
/// A frame with a shorter range of density is fog or blank, and is not stretched any further.
const LEAST_RANGE: f64 = 0.2;

pub(crate) struct Paper {
    shadows: f64,
    range: f64,
    /// The rest are shares of the way from the shadows to the highlights.
    midtones: f64,
    steepest: f64,
}

impl Paper {
    /// For the tones of a frame's shadows, midtones and highlights, of which 1 is this much density.
    pub fn for_frame(tones: [f32; 3], density: f64) -> Self {
        let [shadows, midtones, highlights] = tones.map(f64::from);
        let range = (highlights - shadows).max(LEAST_RANGE / density);
        let shadows = shadows - (range - (highlights - shadows)) / 2.0;
        let mut paper = Self { shadows, range, midtones: (midtones - shadows) / range, steepest: 0.62 };
        let natural = paper.curve(paper.midtones);
        let wanted = (natural + PULL * (MIDDLE - natural)).clamp(0.24, 0.64);
        // The later the curve is steepest, the darker it prints.
        let (mut early, mut late) = (0.0, 1.3);
        for _ in 0..24 {
            paper.steepest = (early + late) / 2.0;
            *if paper.curve(paper.midtones) > wanted { &mut early } else { &mut late } = paper.steepest;
        }
        paper
    }

    /// The lightness that a tone prints as. `contrast` steepens the curve about the midtones.
    pub fn lightness(&self, tone: f64, contrast: f64) -> f64 {
        let lightness =
            self.curve(self.midtones + ((tone - self.shadows) / self.range - self.midtones) * contrast);
        // Beyond the frame's own range, the toe and the shoulder close in on black and white.
        match lightness {
            ..BLACK => BLACK * ((lightness - BLACK) / BLACK).exp(),
            WHITE.. => 1.0 - (1.0 - WHITE) * ((WHITE - lightness) / (1.0 - WHITE)).exp(),
            _ => lightness,
        }
    }

    /// Outside 0 to 1 it goes on rising a little faster than the S, so that it gets to both ends.
    fn curve(&self, share: f64) -> f64 {
        let s = |share: f64| 1.0 / (1.0 + (GRADE * (self.steepest - share)).exp());
        BLACK
            + (WHITE - BLACK) * (s(share) - s(0.0)) / (s(1.0) - s(0.0))
            + 0.2 * (share - share.clamp(0.0, 1.0))
    }
}
