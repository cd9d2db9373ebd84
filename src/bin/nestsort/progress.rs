//! A progress bar, for long runs on a terminal.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use nestsort::Input;

use super::streams;

/// A run that ends sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Shows how much of the inputs has been read, until it is dropped.
pub struct Progress(Option<Display>);

struct Display {
    bar: ProgressBar,
    /// Dropping this ends the painter.
    running: Sender<()>,
    painter: JoinHandle<()>,
}

impl Progress {
    /// `prints` says that data goes to standard output, which a bar on the same terminal would garble.
    pub fn start(inputs: &[PathBuf], prints: bool) -> Self {
        let is_wanted = io::stderr().is_terminal() && !(prints && io::stdout().is_terminal());
        Self(is_wanted.then(|| Display::start(inputs)).flatten())
    }

    /// The input at `path`, counted as it is read.
    pub fn input(&self, path: &Path) -> Input<'static> {
        let input = streams::input(path);
        match self.0.as_ref().map(|display| display.bar.clone()) {
            Some(bar) => input.on_progress(move |bytes| bar.inc(bytes)),
            None => input,
        }
    }

    /// Takes the bar away while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(display) => display.bar.suspend(print),
            None => print(),
        }
    }
}

impl Display {
    fn start(inputs: &[PathBuf]) -> Option<Self> {
        let size = |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let total: Option<u64> = inputs.iter().map(size).sum();
        let template = match total {
            Some(_) => "{spinner} {msg} {wide_bar} {bytes} of {total_bytes}, {elapsed}",
            None => "{spinner} {msg} {bytes}, {elapsed}",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).ok()?);
        let (running, ended) = mpsc::channel();
        let painted = bar.clone();
        let paint = move || {
            let goes_on = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                painted.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    painted.set_message(if Some(painted.position()) == total { "finishing" } else { "reading" });
                    painted.tick();
                }
                painted.finish_and_clear();
            }
        };
        Some(Self { bar, running, painter: thread::Builder::new().spawn(paint).ok()? })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Display { running, painter, .. }) = self.0.take() {
            drop(running);
            // A painter that failed has drawn nothing that matters.
            let _ = painter.join();
        }
    }
}
