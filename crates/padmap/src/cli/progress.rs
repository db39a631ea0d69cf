//! A progress bar for work that lasts.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use padmap::Progress;

const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

/// Runs `work`. If that takes over a second, a terminal is shown how far `progress` has come.
pub fn watching<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let draw = move || {
            let (mut bar, mut wait) = (None, PATIENCE);
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let (done, total) = progress.get();
                let bar = bar.get_or_insert_with(|| {
                    let style = ProgressStyle::with_template("reading {wide_bar} {percent:>3}% {elapsed}");
                    ProgressBar::no_length()
                        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                        .with_elapsed(PATIENCE)
                });
                bar.set_length(total.max(1));
                bar.set_position(done);
                wait = REDRAW;
            }
            bar.iter().for_each(ProgressBar::finish_and_clear);
        };
        // With no thread there is no bar, and nothing else is lost.
        let _ = std::thread::Builder::new().spawn_scoped(scope, draw);
        let result = work();
        drop(running);
        result
    })
}
