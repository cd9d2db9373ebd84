//! Signals, which must leave no file half done.

#[cfg(unix)]
pub use unix::{stop_cleanly, survive_size_limit};

#[cfg(not(unix))]
pub fn survive_size_limit() -> nestsort::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn stop_cleanly(_console: crate::console::Console) -> nestsort::Result<nestsort::Monitor> {
    Ok(nestsort::Monitor::new())
}

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;
    use std::{fs, io, process, thread};

    use nestsort::{Error, ErrorCode, Monitor, Outputs, Result};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;
    use signal_hook::{flag, low_level};

    use crate::console::Console;

    /// How long the last message may wait for a standard error that nobody reads.
    const LAST_MESSAGE_TIMEOUT: Duration = Duration::from_secs(1);

    /// Makes a write past `ulimit -f` fail as one to a full disk does, where it would otherwise kill the process.
    pub fn survive_size_limit() -> Result<()> {
        flag::register(SIGXFSZ, Arc::default()).map(drop).map_err(cannot_handle)
    }

    /// From now on, a signal that ends the process removes its hidden files first. The run must use this monitor.
    pub fn stop_cleanly(console: Console) -> Result<Monitor> {
        let mut signals = Signals::new([0; 0]).map_err(cannot_handle)?;
        let (handle, received) = (signals.handle(), Arc::new(AtomicUsize::new(0)));
        // The run itself may be waiting for its input. With no thread to spare, signals keep their usual effect.
        if thread::Builder::new().spawn(move || signals.forever().for_each(|signal| stop(signal, console))).is_ok() {
            for signal in fatal_signals() {
                flag::register_usize(signal, received.clone(), signal as usize).map_err(cannot_handle)?;
                handle.add_signal(signal).map_err(cannot_handle)?;
            }
        }
        // Ctrl-C also ends the program that feeds this one. The run must not outpace the thread, and commit half an input.
        Ok(Monitor::with_listener(move |_| match received.load(Ordering::SeqCst) {
            0 => {}
            signal => stop(signal as c_int, console),
        }))
    }

    /// Leaves out those that the caller has asked to ignore, as `nohup` does.
    fn fatal_signals() -> impl Iterator<Item = c_int> {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        let is_ignored = move |signal| mask.map_or(signal == SIGHUP, |mask| mask >> (signal - 1) & 1 == 1);
        [SIGINT, SIGTERM, SIGHUP].into_iter().filter(move |&signal| !is_ignored(signal))
    }

    fn stop(signal: c_int, console: Console) {
        // The caller must see that the signal ended the process, or a shell's loop would go on.
        let end = move || {
            // The first process of a container cannot be ended by a signal of its own.
            if process::id() != 1 {
                let _ = low_level::emulate_default_handler(signal);
            }
            process::exit(128 + signal)
        };
        Outputs::halt(|replaced| {
            let _ = thread::Builder::new().spawn(move || {
                thread::sleep(LAST_MESSAGE_TIMEOUT);
                end()
            });
            let name = low_level::signal_name(signal).unwrap_or("a signal");
            let message = match replaced {
                [] => format!("stopped by {name}; no file has changed"),
                _ => format!("stopped by {name}; already replaced {}", replaced.join(", ")),
            };
            console.failure(&Error::new(ErrorCode::Cancelled, message));
            end()
        })
    }

    fn cannot_handle(cause: io::Error) -> Error {
        Error::system("cannot handle signals", cause)
    }
}
