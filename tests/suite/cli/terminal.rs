//! What only a terminal gets: colour and progress. `script` provides the terminal.

#![cfg(target_os = "linux")]

use crate::common::Folder;

const SLOW_SORT: &str = "(echo k; sleep 2; echo 1) | nestsort sort --by k";

fn on_terminal(script: &str) -> String {
    let folder = Folder::new(&[("script.sh", script)]);
    folder.run("TERM=xterm script --quiet --command 'bash script.sh' /dev/null").succeeds().stdout().to_owned()
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    for call in ["nestsort sort gone.csv --by k", "nestsort sort", "nestsort shuffle"] {
        assert!(on_terminal(call).contains('\x1b'), "{call}");
        for plain in [format!("NO_COLOR=1 {call}"), format!("{call} 2>&1 | cat")] {
            let shown = on_terminal(&plain);
            assert!(shown.contains("error") && !shown.contains('\x1b'), "{plain}: {shown}");
        }
    }
}

#[test]
fn a_long_run_shows_progress() {
    assert!(on_terminal(&format!("{SLOW_SORT} -o out.csv")).contains("reading"));
}

#[test]
fn progress_stays_out_of_logs() {
    assert_eq!(on_terminal(&format!("{SLOW_SORT} -o out.csv 2>&1 | cat")), "");
}

#[test]
fn progress_stays_out_of_printed_data() {
    assert_eq!(on_terminal(SLOW_SORT), "k\r\n1\r\n");
}
