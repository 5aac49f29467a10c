//! The two HDR signals of ITU-R BT.2100, and how they are shown on an ordinary screen.

/// Up to this light, HDR is shown as it is. The rest of the range is left for the highlights.
const SHOULDER: f64 = 0.75;
/// ITU-R BT.2408 puts diffuse white here: in nits, and as an HLG signal.
const WHITE_NITS: f64 = 203.0;
const WHITE_IN_HLG: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hdr {
    Pq,
    Hlg,
}

impl Hdr {
    /// From a transfer code of ITU-T H.273.
    pub fn from_code(transfer: u8) -> Option<Self> {
        match transfer {
            16 => Some(Self::Pq),
            18 => Some(Self::Hlg),
            _ => None,
        }
    }

    /// The light of a signal from 0 to 1, with reference white as 1.
    pub fn light(self, signal: f64) -> f64 {
        match self {
            Self::Pq => pq_nits(signal) / WHITE_NITS,
            // 1.2 is the system gamma of a 1,000-nit screen.
            Self::Hlg => (hlg_scene_light(signal) / hlg_scene_light(WHITE_IN_HLG)).powf(1.2),
        }
    }

    /// An ICC curve from the signal to ordinary light, which nears 1 without clipping.
    pub fn rolled_off(self) -> moxcms::ToneReprCurve {
        const LAST: u16 = 4095;
        let sample = |index: u16| {
            let light = self.light(f64::from(index) / f64::from(LAST));
            let (over, room) = ((light - SHOULDER).max(0.0), 1.0 - SHOULDER);
            ((light.min(SHOULDER) + over * room / (over + room)) * 65535.0).round() as u16
        };
        moxcms::ToneReprCurve::Lut((0..=LAST).map(sample).collect())
    }
}

fn pq_nits(signal: f64) -> f64 {
    let root = signal.powf(32.0 / 2523.0);
    10_000.0
        * ((root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root)).powf(8192.0 / 1305.0)
}

fn hlg_scene_light(signal: f64) -> f64 {
    if signal <= 0.5 {
        signal * signal / 3.0
    } else {
        (((signal - 0.559_910_73) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
    }
}
