//! Parses bytes into literals and matches, a unit of 1 to 4 bytes at a time.

use std::ops::Range;

use crate::system::vectorised;

/// The bytes that are compared at once, which the input must have to spare at its end.
pub const READ_AHEAD: usize = 16;
/// The units that are parsed in one go.
pub const RUN: usize = 4096;
/// The most tokens in a block. Lists of this fixed length need no bounds checks.
pub const BLOCK: usize = 1 << 15;

const HASH_BITS: u32 = 14;
const LONGEST: usize = 258;
const FARTHEST: u16 = 32_768;

/// A literal unit, or a match as its length and, in the high half, its distance.
#[derive(Clone, Copy, Default)]
pub struct Token {
    /// Its place among all the block's tokens.
    pub place: u32,
    pub value: u32,
}

impl Token {
    #[inline(always)]
    pub fn byte(self, index: usize) -> usize {
        self.value as usize >> (8 * index) & 255
    }
}

/// Each kind of token has a list of its own, so that later loops need not tell them apart.
pub struct Tokens {
    pub literals: Box<[Token; BLOCK]>,
    pub matches: Box<[Token; BLOCK]>,
    pub bytes: Vec<Token>,
    pub literal_count: usize,
    pub match_count: usize,
}

pub fn boxed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the length is N")
}

impl Default for Tokens {
    fn default() -> Self {
        Self { literals: boxed(), matches: boxed(), bytes: Vec::new(), literal_count: 0, match_count: 0 }
    }
}

impl Tokens {
    pub fn count(&self) -> usize {
        self.literal_count + self.match_count + self.bytes.len()
    }

    /// Whether another run might not fit.
    pub fn is_full(&self) -> bool {
        self.count() + RUN + 2 > BLOCK
    }

    fn push_byte(&mut self, byte: u8) {
        self.bytes.push(Token { place: self.count() as u32, value: byte.into() });
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.literal_count = 0;
        self.match_count = 0;
    }
}

/// The latest input, at its position modulo 65,536, with the start repeated at the end.
struct RecentBytes(Box<[u8; (1 << 16) + READ_AHEAD]>);

impl RecentBytes {
    fn store(&mut self, at: u16, bytes: &[u8]) {
        let (before_wrap, after_wrap) = bytes.split_at(bytes.len().min((1 << 16) - usize::from(at)));
        self.0[at.into()..][..before_wrap.len()].copy_from_slice(before_wrap);
        self.0[..after_wrap.len()].copy_from_slice(after_wrap);
        self.0.copy_within(..READ_AHEAD, 1 << 16);
    }

    #[inline(always)]
    fn ahead(&self, at: u16) -> u128 {
        u128::from_le_bytes(self.0[at.into()..].first_chunk().copied().unwrap_or_default())
    }

    /// How many of the next bytes at two places are the same, up to [`READ_AHEAD`].
    #[inline(always)]
    fn same(&self, here: u16, there: u16) -> u8 {
        ((self.ahead(here) ^ self.ahead(there)).trailing_zeros() / 8) as u8
    }
}

/// Finds matches. Its positions have 16 bits, so that none needs a bounds check.
pub struct Finder {
    history: RecentBytes,
    /// For each hash, where it was last seen.
    seen: Box<[u16; 1 << HASH_BITS]>,
    /// For each unit of the run: how many units its match covers, or 1, and how far back it is.
    steps: Box<[u8; RUN]>,
    distances: Box<[u16; RUN]>,
}

impl Default for Finder {
    fn default() -> Self {
        Self { history: RecentBytes(boxed()), seen: boxed(), steps: boxed(), distances: boxed() }
    }
}

impl Finder {
    pub fn reset(&mut self) {
        self.seen.fill(0);
    }

    /// Adds the tokens for at most [`RUN`] units, and for the `lead` single bytes before them.
    pub fn parse<const UNIT: usize>(
        &mut self,
        input: &[u8],
        lead: usize,
        run: Range<usize>,
        tokens: &mut Tokens,
    ) {
        self.history.store((run.start - lead) as u16, &input[run.start - lead..run.end + READ_AHEAD]);
        for &byte in &input[run.start - lead..run.start] {
            tokens.push_byte(byte);
        }
        let start = run.start as u16;
        let units = run.len() / UNIT;
        search::<UNIT>(
            &self.history,
            start,
            &mut self.seen,
            &mut self.steps[..units],
            &mut self.distances[..units],
        );
        for index in units.saturating_sub(READ_AHEAD)..units {
            let step = usize::from(self.steps[index]).min(units - index);
            self.steps[index] = if step * UNIT < 3 { 1 } else { step as u8 };
        }
        choose::<UNIT>(self, start, units, tokens);
    }
}

vectorised!(
    /// Finds a match for every unit. No step waits for the one before, so many are in flight.
    fn search<const UNIT: usize>(
        history: &RecentBytes,
        start: u16,
        seen: &mut [u16; 1 << HASH_BITS],
        steps: &mut [u8],
        distances: &mut [u16],
    ) {
        // A shorter match would take more bits than its literals.
        let shortest = if UNIT == 4 { 8 } else { 6 };
        let mut at = start;
        let distances = &mut distances[..steps.len()];
        for index in 0..steps.len() {
            let hash = (history.ahead(at) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15 << (64 - 8 * shortest))
                >> (64 - HASH_BITS);
            let before = seen[hash as usize];
            steps[index] = history.same(at, before);
            distances[index] = at.wrapping_sub(before);
            seen[hash as usize] = at;
            at = at.wrapping_add(UNIT as u16);
        }
        for index in 0..steps.len() {
            let usable = (steps[index] >= shortest) & (distances[index].wrapping_sub(1) < FARTHEST);
            steps[index] = if usable { steps[index] / UNIT as u8 } else { 1 };
        }
    }
);

vectorised!(
    /// Takes each match that it comes to.
    fn choose<const UNIT: usize>(finder: &Finder, start: u16, units: usize, tokens: &mut Tokens) {
        let mut literals = tokens.literal_count;
        let mut matches = tokens.match_count;
        let mut place = tokens.count() as u32;
        let mut index = 0;
        while index < units {
            let at = start.wrapping_add((index * UNIT) as u16);
            let distance = finder.distances[index % RUN];
            let mut step = usize::from(finder.steps[index % RUN]);
            if step == READ_AHEAD / UNIT {
                step =
                    match_length(&finder.history, at, distance, LONGEST.min((units - index) * UNIT)) / UNIT;
            }
            // Both kinds are written, and only the right one is counted.
            tokens.literals[literals % BLOCK] = Token { place, value: finder.history.ahead(at) as u32 };
            tokens.matches[matches % BLOCK] =
                Token { place, value: (step * UNIT) as u32 | u32::from(distance) << 16 };
            literals += usize::from(step == 1);
            matches += usize::from(step != 1);
            index += step;
            place += 1;
        }
        tokens.literal_count = literals;
        tokens.match_count = matches;
    }
);

#[inline(always)]
fn match_length(history: &RecentBytes, at: u16, distance: u16, most: usize) -> usize {
    // At least this much is known to match.
    let mut length = READ_AHEAD - 1;
    while length < most {
        let here = at.wrapping_add(length as u16);
        let same = usize::from(history.same(here, here.wrapping_sub(distance)));
        length += same;
        if same < READ_AHEAD {
            break;
        }
    }
    length.min(most)
}
