/// The deepest nesting of brackets, records, operators or macro arguments.
pub const MAX_NESTING: u32 = 1000;

/// Runs one level of a recursion, moving to a larger stack if the caller's thread has too little left.
#[inline]
pub fn with_stack<T>(depth: u32, work: impl FnOnce() -> T) -> T {
    // The first look at the stack's bounds is slow, and shallow inputs never need it.
    if depth % 32 == 31 { stacker::maybe_grow(1 << 20, 8 << 20, work) } else { work() }
}
