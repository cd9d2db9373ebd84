//! A temporary folder in which to run the program as a user does.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, iter};

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_nestsort");

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The entries of `folder`, in order.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A folder that holds a copy of `examples/`.
    pub fn with_examples() -> Self {
        let folder = Self::new(&[]);
        folder.run(&format!("cp -R '{}' examples", project().join("examples").display())).succeeds();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of all that the folder holds, hidden files too.
    pub fn names(&self) -> Vec<String> {
        entries(self.0.path()).iter().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect()
    }

    /// A shell that finds `nestsort`, and has none of the settings of whoever runs the tests.
    pub fn shell(&self, script: &str) -> Command {
        let program_folder = Path::new(PROGRAM).parent().unwrap().to_owned();
        let usual_folders = env::var_os("PATH").unwrap();
        let search_path = env::join_paths(iter::once(program_folder).chain(env::split_paths(&usual_folders))).unwrap();
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", script]).current_dir(self.0.path()).stdin(Stdio::null());
        shell.env_clear().env("PATH", search_path);
        shell
    }

    pub fn run(&self, script: &str) -> Ran {
        Ran { script: script.to_owned(), output: self.shell(script).output().unwrap() }
    }
}

pub struct Ran {
    script: String,
    pub output: Output,
}

impl Ran {
    pub fn stdout(&self) -> &str {
        str::from_utf8(&self.output.stdout).unwrap()
    }

    pub fn stderr(&self) -> &str {
        str::from_utf8(&self.output.stderr).unwrap()
    }

    /// Asserts the exit code, and that standard error has each of `words`.
    #[track_caller]
    pub fn exits(&self, code: i32, words: &[&str]) -> &Self {
        assert_eq!(self.output.status.code(), Some(code), "{}\n{}", self.script, self.stderr());
        for word in words {
            assert!(self.stderr().contains(word), "{}\nlacks {word:?} in: {}", self.script, self.stderr());
        }
        self
    }

    /// Asserts exit code 0, with nothing on standard error.
    #[track_caller]
    pub fn succeeds(&self) -> &Self {
        assert_eq!(self.exits(0, &[]).stderr(), "", "{}", self.script);
        self
    }

    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Self {
        assert_eq!(self.stdout(), expected, "{}\n{}", self.script, self.stderr());
        self
    }
}
