//! On random records, the events that explain a layout add up to that layout.

use padmap::{Input, Options, Record, RecordKind, Step, Target};
use padmap_lab::random;
use rayon::prelude::*;

/// Replays the events with a cursor of its own, which only they can move.
fn replay(record: &Record) {
    let explanation = record.explanation.as_ref().expect("it was asked for");
    let (mut end, mut placed) = (0, 0);
    for member in (0..record.fields.len()).map(Some).chain([None]) {
        let mut bit = if record.kind == RecordKind::Union && member.is_some() { 0 } else { end };
        let mut align = None;
        for reason in explanation.of(member) {
            match reason.event.step {
                Step::Own { align: own } => assert_eq!(align.replace(own), None),
                Step::Adjust { from, to, .. } => assert_eq!(align.replace(to), Some(from)),
                Step::Advance { from_bit, to_bit, .. } => {
                    assert!(from_bit == bit && to_bit >= bit, "{reason:?} with the cursor at {bit}");
                    bit = to_bit;
                }
                Step::Unit { unit_bit, .. } => assert!(unit_bit <= bit),
                Step::Loose { .. } | Step::Uncounted | Step::Note { .. } => {}
                Step::Place { bit_offset, bit_size } => {
                    let field = &record.fields[member.expect("only a member is placed")];
                    assert_eq!((bit_offset, bit_size), (bit, field.bit_size));
                    assert_eq!(bit_offset, field.bit_offset);
                    assert!(
                        field.bitfield
                            || bit.is_multiple_of(8 * u64::from(align.expect("it has an alignment")))
                    );
                    (bit, placed) = (bit + bit_size, placed + 1);
                }
            }
        }
        end = end.max(bit);
        if member.is_none() {
            assert_eq!(align, record.align);
        }
    }
    assert_eq!((end, placed), (record.size * 8, record.fields.len()));
}

#[test]
fn events_add_up_to_the_layout() {
    Target::all().collect::<Vec<_>>().into_par_iter().for_each(|target| {
        // Real MSVC has no macros that name types, so it gets the records of Clang's imitation, with these.
        let flags = padmap_lab::words("-D__SIZE_TYPE__=unsigned -D__WCHAR_TYPE__=short");
        let options = Options { target: Some(target), flags, explain: true, ..Options::default() };
        let report =
            padmap::show(vec![Input::text("random.c", random::records(target, &[], 99, 300))], &options)
                .unwrap();
        assert!(report.layouts.listed.len() >= 300, "{target}: {:?}", report.diagnostics.first());
        for record in &report.layouts.pool {
            let replayed = std::panic::catch_unwind(|| replay(record));
            assert!(replayed.is_ok(), "{} on {target}", record.title());
        }
    });
}
