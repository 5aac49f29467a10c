//! Huffman codes of limited length.

/// A code's bits, in the order that deflate writes them, and how many there are.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u32,
    pub length: u32,
}

/// The codes for symbols with these counts, none longer than `limit`.
pub fn codes<const N: usize>(mut counts: [u32; N], limit: u32) -> [Code; N] {
    // Inflaters want a complete code, which takes two symbols.
    if counts.iter().filter(|&&count| count > 0).count() < 2 {
        for count in &mut counts[..2] {
            *count += 1;
        }
    }
    let mut symbols: Vec<usize> = (0..N).filter(|&symbol| counts[symbol] > 0).collect();
    symbols.sort_by_key(|&symbol| counts[symbol]);
    // Raising the rarest counts flattens the tree at the least cost.
    let mut floor = (counts.iter().sum::<u32>() >> limit).max(1);
    let lengths = loop {
        match depths(symbols.iter().map(|&symbol| counts[symbol].max(floor)).collect()) {
            depths if depths.iter().all(|&depth| depth <= limit) => break depths,
            _ => floor *= 2,
        }
    };
    let mut ordered: Vec<_> = lengths.into_iter().zip(symbols).collect();
    ordered.sort_unstable();
    let mut codes = [Code::default(); N];
    let mut next = 0u32;
    for (length, symbol) in ordered {
        codes[symbol] = Code { bits: next.reverse_bits(), length };
        next = next.wrapping_add(1 << (32 - length));
    }
    codes
}

/// The depth of each leaf in the best tree for weights that are in rising order.
fn depths(mut weights: Vec<u32>) -> Vec<u32> {
    let leaves = weights.len();
    let mut parents = vec![0; 2 * leaves - 1];
    // Joined nodes come out in rising order too, so the lightest is at the head of one of two queues.
    let mut leaf = 0;
    let mut node = leaves;
    for parent in leaves..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let head = if leaf < leaves && (node == parent || weights[leaf] <= weights[node]) {
                &mut leaf
            } else {
                &mut node
            };
            weight += weights[*head];
            parents[*head] = parent;
            *head += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    for child in (0..parents.len() - 1).rev() {
        depths[child] = depths[parents[child]] + 1;
    }
    depths.truncate(leaves);
    depths
}
