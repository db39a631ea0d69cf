//! Two subobjects of one type may not share an address. Only empty ones ever could, so those are kept track of.

use std::collections::HashSet;

use super::class::{Class, Held};

/// Some object that is to go into a class.
#[derive(Clone, Copy)]
pub(super) enum Object<'c> {
    /// Without its virtual bases.
    Base(&'c Class),
    /// So many complete objects.
    Members(&'c Class, u64),
}

#[derive(Default)]
pub(super) struct Empties {
    /// Each with its offset.
    placed: HashSet<(u32, u64)>,
    end: u64,
}

/// Whether `accepts` does each empty subobject that starts before `end`.
fn all(object: Object, offset: u64, end: u64, accepts: &mut dyn FnMut(u32, u64) -> bool) -> bool {
    let mut waiting = vec![(object, offset)];
    while let Some((object, offset)) = waiting.pop() {
        match object {
            Object::Base(class) | Object::Members(class, _)
                if offset >= end || !class.has_empty_part() && !class.traits.is_empty => {}
            Object::Members(_, 0) => {}
            Object::Members(class, count) => {
                waiting.extend([
                    (Object::Members(class, count - 1), offset + class.layout.size.max(1)),
                    (Object::Base(class), offset),
                ]);
                waiting.extend(
                    class.virtual_bases.iter().map(|base| (Object::Base(&base.class), offset + base.offset)),
                );
            }
            Object::Base(class) if class.traits.is_empty && !accepts(class.id, offset) => return false,
            Object::Base(class) => {
                waiting.extend(
                    class.non_virtual_bases().map(|base| (Object::Base(&base.class), offset + base.offset)),
                );
                waiting.extend(class.held.iter().map(|Held { class, offset: own, count }| {
                    (Object::Members(class, *count), offset + own)
                }));
            }
        }
    }
    true
}

pub(super) fn all_lie_at_start(object: Object) -> bool {
    all(object, 0, u64::MAX, &mut |_, offset| offset == 0)
}

impl Empties {
    pub fn has_room(&self, object: Object, offset: u64) -> bool {
        offset >= self.end
            || all(object, offset, self.end, &mut |id, offset| !self.placed.contains(&(id, offset)))
    }

    /// What starts from `end` on can meet nothing that is placed later.
    pub fn add(&mut self, object: Object, offset: u64, end: u64) {
        if offset < end {
            all(object, offset, end, &mut |id, offset| {
                self.placed.insert((id, offset));
                self.end = self.end.max(offset + 1);
                true
            });
        }
    }
}
