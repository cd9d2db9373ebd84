//! A progress bar, for long runs on a terminal.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressDrawTarget, ProgressStyle};
use nestsort::{Input, Monitor, Phase, Progress};

use crate::streams;

/// A run that ends sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Shows how far a run has come, until it is dropped.
pub struct ProgressBar(Option<Display>);

struct Display {
    bar: indicatif::ProgressBar,
    /// The bytes read as they are stored, which unlike the monitor's can be compared with the sizes of gzip files.
    stored: Arc<AtomicU64>,
    /// Dropping this ends the painter.
    running: Sender<()>,
    painter: JoinHandle<()>,
}

impl ProgressBar {
    /// Shows nothing unless standard error is a terminal.
    pub fn start(inputs: &[PathBuf], monitor: &Monitor, is_wanted: bool) -> Self {
        Self((is_wanted && io::stderr().is_terminal()).then(|| Display::start(inputs, monitor.clone())).flatten())
    }

    /// The input at `path`, counted as it is read.
    pub fn input(&self, path: &Path) -> Input<'static> {
        let input = streams::input(path);
        match self.0.as_ref().map(|display| display.stored.clone()) {
            Some(stored) => input.on_progress(move |bytes| _ = stored.fetch_add(bytes, Relaxed)),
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
    fn start(inputs: &[PathBuf], monitor: Monitor) -> Option<Self> {
        let size = |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let total: Option<u64> = inputs.iter().map(size).sum();
        let bar = indicatif::ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
        let stored = Arc::new(AtomicU64::new(0));
        let (running, ended) = mpsc::channel();
        let (painted, read) = (bar.clone(), stored.clone());
        let paint = move || {
            let goes_on = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                painted.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    draw(&painted, monitor.progress(), read.load(Relaxed), total);
                }
                painted.finish_and_clear();
            }
        };
        Some(Self { bar, stored, running, painter: thread::Builder::new().spawn(paint).ok()? })
    }
}

fn draw(bar: &indicatif::ProgressBar, progress: Progress, stored: u64, total_stored: Option<u64>) {
    // Phases overlap while the input lasts, and the bar would flicker between them.
    let is_reading = total_stored.map_or(progress.phase == Phase::Reading, |total| stored < total);
    let (doing, done, total) = match progress.phase {
        _ if is_reading => ("reading", stored, total_stored),
        Phase::Linking => ("linking", progress.linked, None),
        _ if progress.written > 0 => ("writing", progress.written, Some(progress.read.max(progress.written))),
        _ => ("merging", progress.merged, None),
    };
    let amount = match total {
        Some(_) => "{wide_bar} {bytes} of {total_bytes}",
        None if doing == "linking" => "{human_pos} steps",
        None => "{bytes}",
    };
    if let Ok(style) = ProgressStyle::with_template(&format!("{{spinner}} {doing} {amount}, {{elapsed}}")) {
        bar.set_style(style);
    }
    bar.update(|state| {
        state.set_len(total.unwrap_or(done));
        state.set_pos(done);
    });
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if let Some(Display { running, painter, .. }) = self.0.take() {
            drop(running);
            // A painter that failed has drawn nothing that matters.
            let _ = painter.join();
        }
    }
}
