//! The fixed addresses that the runner, the compiled functions and the lab share.

/// The compiled functions are loaded here.
pub const CODE: usize = 0x2000_0000;
/// From [`CODE`], for all that follows.
pub const MAPPED: usize = 0x100_0000;
/// Pointers to the entry point, to the runner's stand-in for a callee, and then to each callee and its caller.
pub const TABLE: usize = CODE + 0x80_0000;

/// A frame has the general registers, then from these offsets the vector and x87 ones.
pub const VECTORS: usize = 128;
pub const X87: usize = VECTORS + 8 * 32;
pub const FRAME_SIZE: usize = 512;
/// The frame that a callee is entered with, and that the stand-in returns with.
pub const BEFORE: usize = CODE + 0x90_0000;
/// The most that arguments take there. Its bytes are numbered on from those of a frame.
pub const STACK_SIZE: usize = 960;
/// The stack pointer at the call.
pub const STACK: usize = CODE + 0xA0_0000;

/// The frame that the stand-in is entered with.
pub const AFTER: usize = BEFORE + FRAME_SIZE;
/// As the stand-in finds it at the call.
pub const STACK_POINTER: usize = AFTER + FRAME_SIZE;
/// The bytes that the stand-in pops.
pub const POPS: usize = STACK_POINTER + 8;
/// On x86, the stack pointer and the first register as a callee leaves them.
pub const RETURNED: usize = POPS + 8;
/// For the runner's own use.
pub const SAVED: usize = RETURNED + 16;

/// The result and then each argument, where a callee stores it and a caller finds it.
pub const VALUES: usize = STACK_POINTER + 512;
pub const VALUE_SIZE: usize = 128;
pub const VALUES_SIZE: usize = 16 * VALUE_SIZE;
/// The stand-in's copy of the stack.
pub const SNAPSHOT: usize = VALUES + VALUES_SIZE;
pub const SNAPSHOT_SIZE: usize = 3072;

/// A value's worth of bytes for each register and stack word to point to.
pub const ARENA: usize = CODE + 0xB0_0000;
