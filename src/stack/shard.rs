//! `--shard I/N`: one job's share of the stacks.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    /// Whether the stack at this position, in the order of names, is this shard's. Dealing them out
    /// in turn gives even shares, and parts neighbours such as `prod/a` and `prod/b`.
    pub fn takes(self, position: usize) -> bool {
        position % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Shard> {
        let parsed = text.split_once('/').and_then(|(number, count)| {
            Some(Shard {
                number: number.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        });

        let shard = parsed.filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.context("write it as I/N, with I from 1 to N, as in 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}
