//! Comparator networks that find a median: Batcher's odd-even merge sort, less every comparator
//! that cannot affect the middle wire.

/// Room for the sort of 225 wires.
const ROOM: usize = 3400;

pub(super) struct Network {
    pairs: [(u8, u8); ROOM],
    first: usize,
    end: usize,
}

impl Network {
    /// Usable at compile time, so that a small network can be unrolled into registers.
    pub const fn median_of(wires: usize) -> Self {
        let mut network = Self { pairs: [(0, 0); ROOM], first: 0, end: 0 };
        let (mut run, mut gap) = (1, 1);
        while run < wires {
            let mut low = gap % run;
            while low + gap < wires {
                if (low - gap % run) / gap % 2 == 0 && low / (2 * run) == (low + gap) / (2 * run) {
                    network.pairs[network.end] = (low as u8, (low + gap) as u8);
                    network.end += 1;
                }
                low += 1;
            }
            (run, gap) = if gap > 1 { (run, gap / 2) } else { (2 * run, 2 * run) };
        }

        let (mut matters, mut index) = ([false; 256], network.end);
        matters[wires / 2] = true;
        network.first = network.end;
        while index > 0 {
            index -= 1;
            let (low, high) = network.pairs[index];
            if matters[low as usize] || matters[high as usize] {
                (matters[low as usize], matters[high as usize]) = (true, true);
                network.first -= 1;
                network.pairs[network.first] = (low, high);
            }
        }
        network
    }

    /// Pairs of wires, to be put in order one after another. The median ends on the middle wire.
    pub const fn pairs(&self) -> &[(u8, u8)] {
        self.pairs.split_at(self.end).0.split_at(self.first).1
    }

    /// Comparator `index`, or past the last, one that does nothing.
    pub const fn pair(&self, index: usize) -> (usize, usize) {
        if index >= self.pairs().len() {
            return (0, 0);
        }
        (self.pairs()[index].0 as usize, self.pairs()[index].1 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_wire_ends_with_the_median() {
        let mut random = fastrand::Rng::with_seed(3);
        for wires in (1..=7).map(|radius| (2 * radius + 1usize).pow(2)) {
            let network = Network::median_of(wires);
            for _ in 0..100 {
                let mut values: Vec<usize> = (0..wires).collect();
                random.shuffle(&mut values);
                for (low, high) in (0..network.pairs().len()).map(|index| network.pair(index)) {
                    (values[low], values[high]) =
                        (values[low].min(values[high]), values[low].max(values[high]));
                }
                assert_eq!(values[wires / 2], wires / 2);
            }
        }
    }
}
