//! One machine's share of a batch.

use std::path::Path;
use std::str::FromStr;

use crate::base::error::{Error, Result};

/// Share `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shard {
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        if let Some((index, count)) = typed.split_once('/')
            && let (Ok(index), Ok(count)) = (index.parse(), count.parse())
            && (1..=count).contains(&index)
        {
            return Ok(Self { index, count });
        }
        Err(Error::usage("must be K/N, with K from 1 to N"))
    }
}

impl Shard {
    /// Whether the output of this name, less its extension, is this share's. Going by the name keeps
    /// inputs that want the same one together, and moves no file when others are added.
    pub(in crate::batch) fn owns(self, name: &Path) -> bool {
        let mut mixed = u64::from(crc32fast::hash(name.to_string_lossy().to_lowercase().as_bytes()));
        // A CRC is linear, so numbered names would fall into patterns without this stirring.
        for _ in 0..2 {
            mixed = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^= mixed >> 32;
        }
        mixed % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::PathBuf;

    #[test]
    fn each_name_is_in_one_shard_and_the_shares_are_even() {
        let shards: Vec<Shard> = (1..=8).map(|index| format!("{index}/8").parse().unwrap()).collect();
        let names: Vec<PathBuf> = (0..8000).map(|number| format!("scan{number:04}").into()).collect();
        assert!(names.iter().all(|name| shards.iter().filter(|shard| shard.owns(name)).count() == 1));
        for shard in shards {
            assert!((900..1100).contains(&names.iter().filter(|name| shard.owns(name)).count()));
        }
        assert!(
            ["0/3", "4/3", "1/0", "2", "-1/3", "a/b"].iter().all(|typed| typed.parse::<Shard>().is_err())
        );
    }
}
