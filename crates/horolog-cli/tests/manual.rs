//! The commands in the README, the manual and the index of examples print what those pages show.
//!
//! Each page runs in a folder of its own, with a copy of `examples`. In a `console` block, a line
//! after `$ ` is a command and the lines below it are its output, where `...` stands for any lines.
//! The figures after a verdict may differ. A block with `title="NAME"` is saved as that file.
//! `UPDATE_EXPECT=1` writes the real output into the pages.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex_lite::Regex;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const ANY_LINES: &str = "...";

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

/// A text without the figures that depend on the machine or on the order of a search.
fn steady(text: &str) -> String {
    static FIGURES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\(([\d,]+ states?, )?[\d.]+ s(;[^)]*)?\)").unwrap());
    FIGURES.replace_all(text, "(figures)").into()
}

/// The `actual` lines, abridged where the `shown` ones are.
fn abridged<'a>(mut actual: &[&'a str], shown: &[&'a str]) -> Vec<&'a str> {
    let same = |a: &[&str], b: &[&str]| a.iter().zip(b).all(|(a, b)| steady(a) == steady(b));
    let pieces: Vec<_> = shown.split(|line| line.trim() == ANY_LINES).collect();
    let mut gaps = shown.iter().filter(|line| line.trim() == ANY_LINES);
    let mut lines = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let is_last = index + 1 == pieces.len();
        if index > 0 {
            let latest = actual.len().saturating_sub(piece.len());
            let found = (0..latest).find(|&start| !is_last && same(&actual[start..], piece));
            actual = &actual[found.unwrap_or(latest)..];
            lines.extend(gaps.next());
        }
        let taken = if is_last { actual.len() } else { piece.len().min(actual.len()) };
        lines.extend(actual.split_off(..taken).unwrap());
    }
    lines
}

/// As much of a shell as the pages need, on every platform.
struct Shell {
    folder: tempfile::TempDir,
    status: i32,
}

impl Shell {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let examples = folder.path().join("examples");
        fs::create_dir(&examples).unwrap();
        for file in files_in("examples") {
            fs::copy(&file, examples.join(file.file_name().unwrap())).unwrap();
        }
        Self { folder, status: 0 }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn run(&mut self, line: &str) -> String {
        let words = shlex::split(line).unwrap_or_else(|| panic!("bad quotes in `{line}`"));
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["echo", "$?"] => self.status.to_string(),
            ["cat", file] => fs::read_to_string(self.path(file)).unwrap(),
            ["horolog", ref arguments @ .., "<", file] => {
                self.horolog(arguments, &fs::read(self.path(file)).unwrap())
            }
            ["horolog", ref arguments @ ..] => self.horolog(arguments, &[]),
            _ => panic!("`{line}` cannot be tested; put it in a `sh` block"),
        }
    }

    /// Both streams, as a terminal shows them.
    fn horolog(&mut self, arguments: &[&str], input: &[u8]) -> String {
        let (mut reader, writer) = io::pipe().unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_horolog"))
            .args(arguments)
            .current_dir(&self.folder)
            .env("NO_COLOR", "1")
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let mut output = String::new();
        reader.read_to_string(&mut output).unwrap();
        self.status = child.wait().unwrap().code().expect("no signal ends the program");
        // The pages write paths with slashes.
        output.replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The lines of a `console` block, with the real output of its commands.
    fn replay(&mut self, block: &[&str]) -> Vec<String> {
        let mut lines = Vec::new();
        for exchange in block.chunk_by(|_, next| !next.starts_with("$ ")) {
            let command = exchange[0].strip_prefix("$ ").expect("a block starts with a command");
            let output = self.run(command);
            let actual: Vec<_> = output.trim_end().lines().map(str::trim_end).collect();
            lines.push(exchange[0].into());
            lines.extend(abridged(&actual, &exchange[1..]).into_iter().map(String::from));
        }
        lines
    }
}

/// The page as it should be.
fn replayed(page: &str) -> String {
    let (mut shell, mut result) = (Shell::new(), Vec::new());
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        assert!(!line.trim().starts_with("$ horolog"), "`{line}` is outside a `console` block");
        result.push(line.to_owned());
        let Some(kind) = line.strip_prefix("```") else { continue };
        let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
        if let Some((_, name)) = kind.split_once("title=") {
            fs::write(shell.path(name.trim_matches('"')), block.join("\n") + "\n").unwrap();
        }
        if kind == "console" {
            result.extend(shell.replay(&block));
        } else {
            result.extend(block.into_iter().map(String::from));
        }
        result.push("```".into());
    }
    result.join("\n") + "\n"
}

#[test]
fn the_pages_show_what_their_commands_print() {
    let pages = ["", "docs", "examples"].into_iter().flat_map(files_in);
    let mut stale = Vec::new();
    for path in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let page = fs::read_to_string(&path).unwrap();
        let actual = replayed(&page);
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            fs::write(&path, actual).unwrap();
            continue;
        }
        let mut pairs = (1..).zip(page.lines().zip(actual.lines()));
        if let Some((line, (shown, actual))) = pairs.find(|(_, (a, b))| steady(a) != steady(b)) {
            stale.push(format!("{}:{line}\n  shown: {shown}\n   real: {actual}", path.display()));
        }
    }
    assert!(stale.is_empty(), "{}\nUPDATE_EXPECT=1 rewrites the pages.", stale.join("\n"));
}

#[test]
fn the_index_runs_every_example() {
    let index = fs::read_to_string(Path::new(ROOT).join("examples/README.md")).unwrap();
    let commands: String = index.lines().filter(|line| line.starts_with("$ ")).collect();
    for file in files_in("examples").filter(|file| !file.ends_with("README.md")) {
        let name = format!("examples/{}", file.file_name().unwrap().display());
        assert!(commands.contains(&name), "examples/README.md has no command with {name}");
    }
}

#[test]
fn a_gap_hides_only_the_lines_between_its_neighbours() {
    let actual = ["a", "b", "c", "d"];
    for shown in [&["a", "...", "d"][..], &["...", "c", "..."], &["a", "b", "c", "d", "..."]] {
        assert_eq!(abridged(&actual, shown), shown);
    }
    for shown in [&["a", "b"][..], &["b", "..."], &["...", "c"], &["...", "c", "...", "b", "..."]] {
        assert_ne!(abridged(&actual, shown), shown);
    }
}
