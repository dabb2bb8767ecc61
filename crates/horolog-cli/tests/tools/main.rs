//! The commands and options around `check`, as users call them.

mod constants;
mod drawing;
mod evidence;
mod lint;
mod manners;
mod reports;
mod simulate;
mod trace;
mod verifyta;
mod xtr;

use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

#[derive(Debug)]
struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

/// A working directory with a copy of the examples.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for example in std::fs::read_dir(EXAMPLES).unwrap().map(Result::unwrap) {
            if example.path().is_file() {
                std::fs::copy(example.path(), folder.0.path().join(example.file_name())).unwrap();
            }
        }
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_horolog"));
        command.current_dir(self.0.path()).args(arguments);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.feed(arguments, "")
    }

    fn feed(&self, arguments: &[&str], input: &str) -> Output {
        finish(&mut self.command(arguments), input)
    }
}

fn finish(command: &mut Command, input: &str) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A command that fails early does not read.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    Output { status: output.status.code().unwrap(), stdout, stderr }
}

impl Output {
    /// Asserts the exit status, and that each part is on one of the two streams.
    #[track_caller]
    fn shows(&self, status: i32, parts: &[&str]) -> &Self {
        let has = |part: &&str| self.stdout.contains(part) || self.stderr.contains(part);
        let missing: Vec<_> = parts.iter().filter(|part| !has(part)).collect();
        let Self { stdout, stderr, .. } = self;
        assert_eq!((self.status, missing), (status, vec![]), "\n{stdout}\n{stderr}");
        self
    }
}
