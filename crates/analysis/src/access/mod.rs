//! What loads cost, on a CPU and on a GPU.

mod advice;
pub mod cpu;
pub mod gpu;
mod leaves;
mod machine;

pub use self::advice::{Advice, Change, advise, align_of};
pub use self::leaves::{Leaf, leaves};
pub use self::machine::{ArmCore, Cpu};

/// Why there is no cost to give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}
