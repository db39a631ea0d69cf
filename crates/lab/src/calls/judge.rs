//! Holds padmap's answer against the trace of a compiled call.

use anyhow::{Context, Result, ensure};
use padmap::call::{Form, Passing, Placed, Slot, Type};

use super::cpu::Cpu;
use super::memory::*;
use super::trace::Trace;

/// The bytes of `ty` that are no padding.
pub fn significant(ty: &Type) -> Vec<usize> {
    let shifted = |ty, by: u64| significant(ty).into_iter().map(move |byte| byte + by as usize);
    let mut bytes: Vec<_> = match &ty.form {
        Form::Extended => (0..10).collect(),
        Form::Complex(part) | Form::Array(part, _) => {
            (0..ty.size).step_by(part.size.max(1) as usize).flat_map(|start| shifted(part, start)).collect()
        }
        Form::Record(record) => (record.members.iter().filter(|member| !member.is_unnamed_bit_field()))
            .flat_map(|member| match member.width {
                // A round sets only the lowest bit of a byte, so a field's first byte may not show.
                Some(width) => (member.bit_offset.div_ceil(8)
                    ..(member.bit_offset + u64::from(width)).div_ceil(8))
                    .map(|byte| byte as usize)
                    .collect::<Vec<_>>(),
                None => shifted(&member.ty, member.offset()).collect(),
            })
            .collect(),
        _ => (0..ty.size as usize).collect(),
    };
    bytes.sort_unstable();
    bytes.dedup();
    bytes
}

struct Judge<'j> {
    cpu: &'j Cpu,
    trace: &'j Trace,
}

impl Judge<'_> {
    /// The byte of the frame or the stack that padmap gives for `byte` of a value.
    fn claimed(&self, passing: &Passing, byte: usize) -> Option<usize> {
        let place = passing.places.iter().find(|place| place.bytes.contains(&(byte as u64)))?;
        let within = byte - place.bytes.start as usize;
        match place.slot {
            Slot::Register(name) if name.starts_with("st") => self.cpu.offset_of(name),
            Slot::Register(name) => Some(self.cpu.offset_of(name)? + within),
            Slot::Stack { offset, .. } => Some(FRAME_SIZE + offset as usize + within),
        }
    }

    fn same(&self, what: impl std::fmt::Display, ours: Option<usize>, theirs: Option<usize>) -> Result<()> {
        let name = |offset: Option<usize>| match offset {
            None => "nowhere".to_owned(),
            Some(offset @ ..FRAME_SIZE) => self.cpu.describe(offset),
            Some(offset) => format!("stack+{}", offset - FRAME_SIZE),
        };
        let ours = ours.filter(|&offset| !self.cpu.is_nan_box(offset));
        ensure!(ours == theirs, "{what}: padmap says {}, and the compiler {}", name(ours), name(theirs));
        Ok(())
    }

    /// Where the stand-in's record has a byte of the frame or the stack.
    fn seen(offset: usize) -> usize {
        if offset < FRAME_SIZE { offset } else { SNAPSHOT - AFTER + offset - FRAME_SIZE }
    }

    /// `index` is zero for the result.
    fn value(&self, index: usize, ty: &Type, passing: &Passing) -> Result<()> {
        let (bytes, start, trace) = (significant(ty), index * VALUE_SIZE, self.trace);
        if !bytes.is_empty() || trace.pointers[index].is_some() {
            self.same(
                "its pointer",
                self.claimed(passing, 0).filter(|_| passing.by_reference),
                trace.pointers[index],
            )?;
        }
        let word = |offset| trace.passed.number(offset, self.cpu.word);
        for byte in bytes {
            let (claimed, what) = (self.claimed(passing, byte), format_args!("byte {byte}"));
            let sent = match (index, trace.pointers[index]) {
                (0, Some(_)) => continue,
                (0, None) => {
                    self.same(what, claimed, trace.passed.source(VALUES - AFTER + byte))?;
                    continue;
                }
                (_, Some(pointer)) => {
                    let above = word(Self::seen(pointer)).wrapping_sub(word(STACK_POINTER - AFTER));
                    (above < SNAPSHOT_SIZE).then(|| FRAME_SIZE + above + byte)
                }
                (_, None) => {
                    self.same(what, claimed, trace.read.source(start + byte))?;
                    claimed
                }
            };
            let again = passing.also_in.and_then(|register| Some(self.cpu.offset_of(register)? + byte));
            for offset in [sent, again.or(sent)] {
                let found = offset.and_then(|offset| trace.passed.source(Self::seen(offset)));
                ensure!(
                    found == Some(start + byte),
                    "byte {byte}: the caller does not put it where padmap says"
                );
            }
        }
        Ok(())
    }
}

pub fn judge(cpu: &Cpu, Placed { prototype, call, .. }: &Placed, trace: &Trace) -> Result<()> {
    let judge = Judge { cpu, trace };
    if let Some((result, passing)) = prototype.result.as_ref().zip(call.result.as_ref()) {
        judge.value(0, &result.ty, passing).context("the result")?;
    }
    for (index, (parameter, passing)) in prototype.parameters.iter().zip(&call.arguments).enumerate() {
        judge.value(index + 1, &parameter.ty, passing).with_context(|| format!("argument {index}"))?;
    }
    ensure!(
        call.callee_pops == trace.pops as u64,
        "the callee pops {}, not {}",
        trace.pops,
        call.callee_pops
    );
    let is_returned =
        call.pointer_returned_in.is_none() || trace.returns_pointer || trace.pointers[0].is_none();
    ensure!(is_returned, "the callee does not return the hidden pointer");
    let al = trace.passed.number(0, 1) as u64;
    ensure!(call.vector_count.is_none_or(|count| count == al), "the caller sets al to {al}");
    Ok(())
}
