use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How far a job has come, for another thread to watch. The total grows as work is found.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    pub fn expect(&self, work: usize) {
        self.total.fetch_add(work as u64, Relaxed);
    }

    pub fn advance(&self, work: usize) {
        self.done.fetch_add(work as u64, Relaxed);
    }

    /// The work that is done, and all that is known of.
    pub fn get(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}
