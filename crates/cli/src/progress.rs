//! A status line on a terminal, for work that lasts long enough to wonder about.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

/// The wait before the first line, and between lines.
const TICK: Duration = Duration::from_millis(500);

struct Status {
    step: String,
    /// How many columns the line now takes on the screen.
    drawn: usize,
}

static STATUS: Mutex<Status> = Mutex::new(Status { step: String::new(), drawn: 0 });

fn status() -> MutexGuard<'static, Status> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Status {
    fn draw(&mut self, line: &str) {
        if self.drawn > 0 || !line.is_empty() {
            // A status line that cannot be written is no loss.
            let _ = write!(io::stderr(), "\r{:1$}\r{line}", "", self.drawn);
        }
        self.drawn = line.chars().count();
    }
}

/// Names the work that starts now. An empty name clears the line.
pub fn step(name: impl Into<String>) {
    static TICKER: Once = Once::new();
    if !io::stderr().is_terminal() {
        return;
    }
    let mut status = status();
    status.step = name.into();
    if status.step.is_empty() {
        status.draw("");
    }
    TICKER.call_once(|| drop(std::thread::Builder::new().spawn(tick)));
}

fn tick() {
    let start = Instant::now();
    loop {
        std::thread::sleep(TICK);
        let mut status = status();
        if !status.step.is_empty() {
            let line = format!("{:.68} ({} s)", status.step, start.elapsed().as_secs());
            status.draw(&line);
        }
    }
}

/// Keeps the line off the screen while `write` uses it.
pub fn hidden<T>(write: impl FnOnce() -> T) -> T {
    let mut status = status();
    status.draw("");
    write()
}
