//! One warp's loads on an NVIDIA GPU. Each instruction is a request, in which every lane loads one aligned word.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Leaf, Refusal};
use crate::lowest_bit;

pub const LANES: u64 = 32;
pub const SECTOR: u64 = 32;
pub const LINE: u64 = 128;
pub const BANKS: u64 = 32;
pub const BANK_WIDTH: u64 = 4;
pub const WIDEST_LOAD: u64 = 16;
const MAX_REQUESTS: u64 = 1 << 16;

/// Lane `i` loads `width` bytes at `address + i * stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub address: u64,
    pub stride: u64,
    pub width: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub requests: u64,
    /// In global memory, summed over the requests.
    pub sectors: u64,
    pub lines: u64,
    /// The distinct bytes that the lanes want.
    pub useful_bytes: u64,
    /// In shared memory.
    pub wavefronts: u64,
}

impl Traffic {
    /// The share of the bytes moved that are wanted.
    pub fn efficiency(&self) -> f64 {
        self.useful_bytes as f64 / (self.sectors * SECTOR) as f64
    }

    pub fn plus(self, more: Self) -> Self {
        Self {
            requests: self.requests + more.requests,
            sectors: self.sectors + more.sectors,
            lines: self.lines + more.lines,
            useful_bytes: self.useful_bytes + more.useful_bytes,
            wavefronts: self.wavefronts + more.wavefronts,
        }
    }
}

impl Request {
    pub fn of_lane(&self, lane: u64) -> u64 {
        self.address + lane * self.stride
    }

    /// No word leaves a block, since each is aligned.
    fn blocks(&self, block: u64) -> u64 {
        1 + (1..LANES).filter(|&lane| self.of_lane(lane) / block != self.of_lane(lane - 1) / block).count()
            as u64
    }

    /// The lanes that shared memory serves together. They want 128 bytes, or twice that if neighbours want the same.
    pub fn phases(&self) -> impl Iterator<Item = Range<u64>> {
        let lanes = (BANKS * BANK_WIDTH / self.width * if self.stride == 0 { 2 } else { 1 }).min(LANES);
        (0..LANES / lanes).map(move |phase| phase * lanes..(phase + 1) * lanes)
    }

    /// How many different words `lanes` want of each bank, which gives one a wavefront.
    pub fn words_by_bank(&self, lanes: Range<u64>) -> [u64; BANKS as usize] {
        let words =
            |lane| self.of_lane(lane) / BANK_WIDTH..(self.of_lane(lane) + self.width).div_ceil(BANK_WIDTH);
        let mut counts = [0; BANKS as usize];
        for word in lanes.flat_map(words).collect::<BTreeSet<_>>() {
            counts[(word % BANKS) as usize] += 1;
        }
        counts
    }

    pub fn traffic(&self) -> Traffic {
        Traffic {
            requests: 1,
            sectors: self.blocks(SECTOR),
            lines: self.blocks(LINE),
            useful_bytes: 0,
            wavefronts: self.phases().filter_map(|lanes| self.words_by_bank(lanes).into_iter().max()).sum(),
        }
    }
}

/// The loads by which each lane gets the same parts of its own element of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warp {
    pub requests: Vec<Request>,
    pub traffic: Traffic,
}

impl Warp {
    /// Each lane wants `size` bytes.
    pub fn strided(size: u64, stride: u64, offset: u64) -> Result<Self, Refusal> {
        Self::new(std::iter::once(0..size).collect(), lowest_bit(size), stride, offset)
    }

    /// Each lane wants `leaves` of its own element of an array at `base`.
    pub fn over(leaves: &[Leaf], size: u64, align: u32, base: u64) -> Result<Self, Refusal> {
        Self::new(
            leaves.iter().map(|leaf| leaf.offset..leaf.offset + leaf.size).collect(),
            align.into(),
            size,
            base,
        )
    }

    /// Each lane wants the bytes `wanted` of an element that the compiler knows to align to `align`.
    pub(super) fn new(
        mut wanted: Vec<Range<u64>>,
        align: u64,
        stride: u64,
        base: u64,
    ) -> Result<Self, Refusal> {
        let widest = align.min(WIDEST_LOAD);
        if let Some(lane) = (0..2).find(|lane| !(base + lane * stride).is_multiple_of(widest)) {
            return Err(Refusal(format!(
                "lane {lane} would load {widest} bytes at {}, and a GPU faults on a misaligned address; \
                 make the offset and the stride multiples of {widest}",
                base + lane * stride
            )));
        }
        wanted.sort_unstable_by_key(|range| range.start);
        wanted.dedup_by(|next, last| {
            let joins = next.start <= last.end;
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
        let size: u64 = wanted.iter().map(|range| range.end - range.start).sum();
        if size / widest > MAX_REQUESTS {
            return Err(Refusal(format!(
                "that is more than {MAX_REQUESTS} loads a lane; choose fewer bytes"
            )));
        }

        // One load for each aligned block that holds something wanted, as narrow as it can be.
        let mut spans: Vec<Range<u64>> = Vec::new();
        for range in &wanted {
            for block in range.start / widest..range.end.div_ceil(widest) {
                let end = range.end.min((block + 1) * widest);
                match spans.last_mut().filter(|last| last.start / widest == block) {
                    Some(last) => last.end = end,
                    None => spans.push(range.start.max(block * widest)..end),
                }
            }
        }
        let request = |span: Range<u64>| {
            let width = ((span.start ^ (span.end - 1)) + 1).next_power_of_two();
            Request { address: base + span.start / width * width, stride, width }
        };
        let requests: Vec<_> = spans.into_iter().map(request).collect();
        // Elements overlap only in a pattern, which wants all of each.
        let useful = Traffic { useful_bytes: size + (LANES - 1) * size.min(stride), ..Traffic::default() };
        Ok(Self { traffic: requests.iter().map(Request::traffic).fold(useful, Traffic::plus), requests })
    }
}
