//! Runs the examples of README.md and `docs/`.
//!
//! Each page runs from top to bottom in a folder of its own, which starts with a copy of `examples/`. A page
//! that says [`WITHIN_EXAMPLES`] starts inside that copy.
//!
//! - A block that opens with ` ```xml file=NAME `, in any language, is saved as that file.
//! - In a ` ```console ` block, `$ ` starts a bash command, which goes on after a line that ends in `\`. The lines up
//!   to the next command are exactly what it prints, standard error included.
//! - A command must succeed, in every part of a pipeline, unless it prints the word `error`, redirects its messages
//!   with `2>&1`, or is followed by `echo $?`.

use std::fs;

use crate::common::{Folder, entries, project};

const WITHIN_EXAMPLES: &str = "run in the folder `examples/`";

enum Step {
    Save { name: String, text: String },
    Run { line: usize, command: String, expected: String },
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut lines = page.lines().zip(1..);
    while let Some((opening, _)) = lines.next() {
        let Some(info) = opening.strip_prefix("```") else { continue };
        let block: Vec<_> = lines.by_ref().take_while(|(text, _)| *text != "```").collect();
        if let Some((_, name)) = info.split_once(" file=") {
            let text = block.iter().map(|(text, _)| format!("{text}\n")).collect();
            steps.push(Step::Save { name: name.to_owned(), text });
        } else if info == "console" {
            steps.extend(block.chunk_by(|_, (next, _)| !next.starts_with("$ ")).map(command));
        }
    }
    steps
}

fn command(lines: &[(&str, usize)]) -> Step {
    let (first, line) = lines[0];
    assert!(first.starts_with("$ "), "line {line}: a console block starts with a command");
    let continued = lines.iter().take_while(|(text, _)| text.ends_with('\\')).count();
    let join = |lines: &[(&str, usize)]| lines.iter().map(|(text, _)| format!("{text}\n")).collect::<String>();
    Step::Run { line, command: join(&lines[..=continued])[2..].to_owned(), expected: join(&lines[continued + 1..]) }
}

/// What is wrong with each example of `page`, after its line number.
fn faults(page: &str) -> Vec<String> {
    let folder = Folder::with_examples();
    if page.contains(WITHIN_EXAMPLES) {
        folder.run("mv examples/* . && rmdir examples").succeeds();
    }
    let (steps, mut faults, mut status) = (steps(page), Vec::new(), 0);
    for (index, step) in steps.iter().enumerate() {
        match step {
            Step::Save { name, text } => folder.write(name, text),
            Step::Run { line, command, expected } => {
                let ran = folder.run(&format!("exec 2>&1; (exit {status}); {command}"));
                status = ran.output.status.code().unwrap();
                let is_shown =
                    matches!(steps.get(index + 1), Some(Step::Run { command, .. }) if command == "echo $?\n");
                let printed = String::from_utf8_lossy(&ran.output.stdout);
                if ran.output.stdout != expected.as_bytes() {
                    faults.push(format!("{line}: $ {command}--- expected\n{expected}--- printed\n{printed}"));
                } else if status != 0 && !is_shown && !command.contains("2>&1") && !expected.contains("error") {
                    faults.push(format!("{line}: $ {command}--- exit code {status}"));
                }
            }
        }
    }
    faults
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let mut pages = entries(project().join("docs"));
    pages.extend(pages.clone().into_iter().filter(|path| path.is_dir()).flat_map(entries));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.push(project().join("README.md"));
    let mut report = String::new();
    for page in pages {
        for fault in faults(&fs::read_to_string(&page).unwrap()) {
            report += &format!("\n{}:{fault}\n", page.strip_prefix(project()).unwrap().display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn a_wrong_example_is_noticed() {
    let right = "```text file=a\nb\n```\n```console\n$ cat \\\n  a\nb\n$ false\n$ echo $?\n1\n```\n";
    assert_eq!(faults(right), [""; 0]);
    assert_eq!(faults("```console\n$ echo a\nb\n$ printf a\na\n$ echo a >&2\n$ false | cat\n```\n").len(), 4);
}
