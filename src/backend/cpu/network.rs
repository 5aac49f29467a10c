//! Comparator networks that find a median: Batcher's odd-even merge sort, less every comparator
//! that cannot affect the middle wire.

/// Pairs of wires, to be put in order one after another. The median ends on wire `wires / 2`.
pub(super) fn median_network(wires: usize) -> Vec<(usize, usize)> {
    let mut sorter = Vec::new();
    for run in (0..).map(|power| 1 << power).take_while(|&run| run < wires) {
        for gap in std::iter::successors(Some(run), |&gap| (gap > 1).then_some(gap / 2)) {
            for base in (gap % run..wires - gap).step_by(2 * gap) {
                let pairs = (base..(base + gap).min(wires - gap)).map(|low| (low, low + gap));
                sorter.extend(pairs.filter(|(low, high)| low / (2 * run) == high / (2 * run)));
            }
        }
    }
    let mut matters = vec![false; wires];
    matters[wires / 2] = true;
    sorter.reverse();
    sorter.retain(|&(low, high)| {
        let kept = matters[low] || matters[high];
        (matters[low], matters[high]) = (kept, kept);
        kept
    });
    sorter.reverse();
    sorter
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_wire_ends_with_the_median() {
        let mut random = fastrand::Rng::with_seed(3);
        for wires in (1..=7).map(|radius| (2 * radius + 1usize).pow(2)) {
            let network = median_network(wires);
            for _ in 0..100 {
                let mut values: Vec<usize> = (0..wires).collect();
                random.shuffle(&mut values);
                for &(low, high) in &network {
                    (values[low], values[high]) =
                        (values[low].min(values[high]), values[low].max(values[high]));
                }
                assert_eq!(values[wires / 2], wires / 2);
            }
        }
    }
}
