//! Follows each byte through compiled code, knowing nothing of any convention.
//!
//! Every byte that goes in has a number, and is 0 or 1 in each round by one bit of that number. The rounds together
//! then spell, for each byte that comes out, which one it was. Such bytes are valid in every type.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::cpu::Cpu;
use super::memory::*;
use super::runner::Script;

const BITS: usize = 11;
/// Two more, of zeros and of ones, tell a byte that came from nowhere.
const ROUNDS: usize = BITS + 2;

/// The index of a function that crashes, or whose caller does.
#[derive(Debug)]
pub struct Crash(pub usize);

impl std::fmt::Display for Crash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the compiled code crashes")
    }
}

/// A value that is read in every round.
#[derive(Default)]
pub struct Rounds(Vec<Vec<u8>>);

/// What one function and its caller do.
pub struct Trace {
    /// For the result and each argument, the byte of the frame or stack at which the callee takes a pointer to it.
    pub pointers: Vec<Option<usize>>,
    pub pops: usize,
    /// On x86, whether the callee returns the hidden pointer in its first register.
    pub returns_pointer: bool,
    /// From [`VALUES`]: the arguments as the callee has read them.
    pub read: Rounds,
    /// From [`AFTER`]: what the caller has passed, and the result as it has read it.
    pub passed: Rounds,
}

impl Rounds {
    /// The number of the byte that has arrived at `offset`.
    pub fn source(&self, offset: usize) -> Option<usize> {
        let bit = |round: usize| Some(usize::from(self.0[round].get(offset)? & 1));
        let number = (0..BITS).map(|round| Some(bit(round)? << round)).sum();
        if (bit(BITS)?, bit(BITS + 1)?) == (0, 1) { number } else { None }
    }

    /// For what is the same in every round.
    pub fn number(&self, offset: usize, size: usize) -> usize {
        number(&self.0[0][offset..offset + size])
    }
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |all, &byte| all << 8 | usize::from(byte))
}

fn pattern(round: usize, length: usize) -> Vec<u8> {
    (0..length).map(|number| ((number | 2 << BITS) >> round & 1) as u8).collect()
}

/// An x87 register has one number for all its bytes. Cut to any width, all of this value's bytes are odd.
fn frame_and_stack(cpu: &Cpu, round: usize) -> Vec<u8> {
    let mut bytes = pattern(round, FRAME_SIZE + STACK_SIZE);
    (0..FRAME_SIZE).filter(|&offset| cpu.is_nan_box(offset)).for_each(|offset| bytes[offset] = 0xFF);
    for start in [X87, X87 + 16] {
        let value = if bytes[start] == 1 { *b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x3F" } else { [0; 10] };
        bytes[start..start + 10].copy_from_slice(&value);
    }
    bytes
}

struct Tracer<'t> {
    cpu: &'t Cpu,
    /// The offsets of all that could hold a pointer.
    words: Vec<usize>,
}

impl Tracer<'_> {
    /// Calls the callee of function `index`, with a pointer into the arena at each of `pointers`.
    fn call_callee(
        &self,
        script: &mut Script,
        index: usize,
        mut bytes: Vec<u8>,
        pointers: &[usize],
    ) -> Range<usize> {
        for (slot, &offset) in self.words.iter().enumerate().filter(|(_, offset)| pointers.contains(offset)) {
            let pointer = (ARENA + slot * VALUE_SIZE).to_le_bytes();
            bytes[offset..offset + self.cpu.word].copy_from_slice(&pointer[..self.cpu.word]);
        }
        script.write(BEFORE, &bytes[..FRAME_SIZE]);
        script.write(STACK - SNAPSHOT_SIZE, &[&[0; SNAPSHOT_SIZE], &bytes[FRAME_SIZE..]].concat());
        script.write(VALUES, &[1; VALUE_SIZE]);
        script.call(2 + 2 * index);
        script.read(AFTER, SNAPSHOT - AFTER)
    }

    /// With a pointer everywhere, finds those that the callee follows. `samples` are as for [`trace`].
    fn pointers(&self, samples: &[Range<usize>], [first, second]: [(&[u8], &[u8]); 2]) -> Trace {
        let is_written = |&slot: &usize| {
            let bytes = slot * VALUE_SIZE..(slot + 1) * VALUE_SIZE;
            first.1[bytes.clone()].iter().any(|&byte| byte != slot as u8)
                || second.1[bytes].iter().any(|&byte| byte != !(slot as u8))
        };
        let result = (0..self.words.len()).find(is_written);
        let followed = |(index, sample): (usize, &Range<usize>)| {
            let start = VALUES - AFTER + index * VALUE_SIZE;
            let slot = first.0[start + sample.start];
            let is_from_slot = |byte| first.0[start + byte] == slot && second.0[start + byte] == !slot;
            (!sample.is_empty() && sample.clone().all(is_from_slot)).then_some(usize::from(slot))
        };
        let slots = [result].into_iter().chain(samples.iter().enumerate().skip(1).map(followed));
        let word = |address: usize| number(&first.0[address - AFTER..][..self.cpu.word]);
        Trace {
            pointers: slots.map(|slot| self.words.get(slot?).copied()).collect(),
            pops: word(RETURNED).saturating_sub(STACK),
            returns_pointer: result.is_some_and(|slot| word(RETURNED + 8) == ARENA + slot * VALUE_SIZE),
            read: Rounds::default(),
            passed: Rounds::default(),
        }
    }
}

/// Traces the functions that `loaded` has. For each, `samples` has some bytes of the result and of every argument
/// that are no padding.
pub fn trace(cpu: &Cpu, loaded: &Script, samples: &[Vec<Range<usize>>]) -> Result<Vec<Trace>> {
    let stack_words = (FRAME_SIZE..FRAME_SIZE + STACK_SIZE).step_by(cpu.word);
    let tracer = Tracer { cpu, words: cpu.general_offsets().chain(stack_words).collect() };
    let arenas = [0, 0xFF].map(|flip| {
        (0..tracer.words.len()).flat_map(|slot| [slot as u8 ^ flip; VALUE_SIZE]).collect::<Vec<_>>()
    });
    let mut script = loaded.fork();
    let mut ask = |index, arena: &Vec<u8>| {
        script.write(ARENA, arena);
        let values = tracer.call_callee(&mut script, index, vec![0; FRAME_SIZE + STACK_SIZE], &tracer.words);
        (values, script.read(ARENA, arena.len()))
    };
    let asked: Vec<_> =
        (0..samples.len()).map(|index| arenas.each_ref().map(|arena| ask(index, arena))).collect();
    let (output, mut traces) = (script.run(cpu)?, Vec::new());
    for (index, ranges) in asked.into_iter().enumerate() {
        ensure!(ranges[1].1.end <= output.len(), Crash(index));
        traces.push(
            tracer.pointers(&samples[index], ranges.map(|(values, arena)| (&output[values], &output[arena]))),
        );
    }

    let patterns: Vec<_> =
        (0..ROUNDS).map(|round| (frame_and_stack(cpu, round), pattern(round, VALUES_SIZE))).collect();
    let (mut script, mut asked) = (loaded.fork(), Vec::new());
    for (index, trace) in traces.iter().enumerate() {
        let pointers: Vec<_> = trace.pointers.iter().flatten().copied().collect();
        script.write(POPS, &trace.pops.to_le_bytes());
        for (frame, values) in &patterns {
            let read = tracer.call_callee(&mut script, index, frame.clone(), &pointers);
            script.write(BEFORE, &frame[..FRAME_SIZE]);
            script.write(VALUES, values);
            script.call(3 + 2 * index);
            asked.push((index, read, script.read(AFTER, SNAPSHOT + SNAPSHOT_SIZE - AFTER)));
        }
    }
    let output = script.run(cpu)?;
    for (index, read, passed) in asked {
        ensure!(passed.end <= output.len(), Crash(index));
        traces[index].read.0.push(output[read][VALUES - AFTER..].to_vec());
        traces[index].passed.0.push(output[passed].to_vec());
    }
    Ok(traces)
}
