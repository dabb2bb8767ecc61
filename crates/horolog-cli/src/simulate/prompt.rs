//! The prompt of a simulation.

use std::io::{self, BufRead, IsTerminal, Write};
use std::ops::ControlFlow;

use anstyle::Style;
use horolog::{Simulation, Time, did_you_mean};
use serde_json::json;

use super::{complain, view};
use crate::input::positive;
use crate::messages::{self, Failure, delivered};
use crate::{Status, files, json, text};

/// Each command with its argument and its meaning. A command may be shortened.
const COMMANDS: [(&str, &str, &str); 12] = [
    ("take", "N [DELAY]", "take step N after that delay, or as soon as possible; or just type N"),
    ("wait", "DELAY", "let time pass, as in 2, 0.5 or 1/3"),
    ("random", "[N]", "take so many random steps"),
    ("back", "[N]", "undo so many steps and delays"),
    ("forward", "[N]", "do them again"),
    ("print", "EXPRESSION", "its value now, or all of a process, an array or a record"),
    ("list", "", "the state, and all its steps"),
    ("history", "", "the run so far"),
    ("save", "FILE", "write the run as JSON, for --replay"),
    ("start", "[N]", "begin again, in the initial state with this number"),
    ("help", "", "this list"),
    ("quit", "", "leave"),
];
/// More steps than this are shown only by `list`.
const MAX_CHOICES: usize = 30;
const BOLD: Style = Style::new().bold();

struct Prompt<'s, 'a> {
    simulation: &'s mut Simulation<'a>,
    is_net: bool,
    /// For the next random steps.
    seed: u64,
    /// What a command has to say.
    lines: Vec<String>,
}

fn usage(text: impl Into<String>) -> Failure {
    Failure::Usage(text.into())
}

fn count(text: &str) -> Result<usize, Failure> {
    let parsed = if text.is_empty() { Ok(1) } else { positive(text).map(usize::from) };
    parsed.map_err(|why| usage(format!("{why}, found `{text}`")))
}

fn delay(text: &str) -> Result<Time, Failure> {
    text.parse().map_err(usage)
}

/// The command that a word names or begins.
fn command(word: &str) -> Result<&'static str, Failure> {
    let names = || COMMANDS.iter().map(|&(name, ..)| name);
    match names().filter(|name| name.starts_with(word)).collect::<Vec<_>>()[..] {
        _ if word == "exit" => Ok("quit"),
        _ if word == "?" => Ok("help"),
        [name] => Ok(name),
        [first, second, ..] => Err(usage(format!("`{word}` may be `{first}` or `{second}`"))),
        [] => {
            let guess = Some(did_you_mean(word, names())).filter(|guess| !guess.is_empty());
            let hint = guess.unwrap_or("; `help` lists them".into());
            Err(usage(format!("there is no command `{word}`{hint}")))
        }
    }
}

/// Fails if the command needs an argument and has none, or has one that it would ignore.
fn check_argument(name: &str, argument: &str) -> Result<(), Failure> {
    let (_, form, meaning) =
        COMMANDS.iter().find(|command| command.0 == name).expect("it is known");
    let is_optional = form.starts_with('[') || name == "help";
    if is_optional || form.is_empty() == argument.is_empty() {
        return Ok(());
    }
    Err(usage(format!("expected `{}`: {meaning}", format!("{name} {form}").trim_end())))
}

/// Obeys the lines of standard input. From a script, a line that fails makes the status an error.
pub fn converse(
    simulation: &mut Simulation<'_>,
    is_net: bool,
    seed: u64,
) -> Result<Status, Failure> {
    let (is_typed, mut status) = (io::stdin().is_terminal(), Status::Success);
    let mut prompt = Prompt { simulation, is_net, seed, lines: Vec::new() };
    if is_typed {
        prompt.lines.push("Type the number of a step, or `help`.".into());
    }
    if let starts @ 2.. = prompt.simulation.starts() {
        prompt.lines.push(format!("There are {starts} initial states; `start N` picks one."));
    }
    prompt.show(MAX_CHOICES);
    // A lone carriage return ends a command too.
    let mut input = io::stdin().lock().lines().flat_map(|line| match line {
        Ok(line) => line.split('\r').map(|command| Ok(command.to_string())).collect(),
        Err(error) => vec![Err(error)],
    });
    loop {
        let written = prompt.flush(is_typed);
        if written.is_err() {
            return delivered(written).map(|()| status);
        }
        let Some(line) = input.next() else {
            // The shell's prompt should not follow ours on its line.
            return delivered(if is_typed { writeln!(io::stdout()) } else { Ok(()) })
                .map(|()| status);
        };
        let line = line.map_err(|cause| horolog::Error::Io { path: "<stdin>".into(), cause })?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !is_typed && !line.is_empty() {
            delivered(writeln!(anstream::stdout(), "{BOLD}> {}{BOLD:#}", text::plain(line)))?;
        }
        match prompt.obey(line) {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => return Ok(status),
            Err(failure) => {
                messages::print_failure(&failure);
                status = if is_typed { status } else { Status::Error };
            }
        }
    }
}

impl Prompt<'_, '_> {
    fn flush(&mut self, is_typed: bool) -> io::Result<()> {
        let mut out = anstream::stdout();
        self.lines.drain(..).try_for_each(|line| writeln!(out, "{}", text::plain(&line)))?;
        if is_typed {
            write!(out, "{BOLD}>{BOLD:#} ")?;
        }
        out.flush()
    }

    fn show(&mut self, limit: usize) {
        self.lines.extend(view::state(self.simulation, self.is_net));
        self.lines.extend(view::choices(self.simulation, self.is_net, limit));
        if let Some(obstacle) = self.simulation.obstacle() {
            let _ = self.flush(false);
            complain(&obstacle);
        }
    }

    fn take(&mut self, argument: &str) -> Result<(), Failure> {
        let (number, rest) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
        let (number, choices) = (count(number)?, self.simulation.choices());
        let choice = choices.get(number - 1);
        let window = &choice.ok_or_else(|| usage(format!("there is no step {number}")))?.window;
        let earliest = || Ok(window.earliest(self.simulation.now()));
        let delay = if rest.is_empty() { earliest() } else { delay(rest) }?;
        if !self.simulation.take(number - 1, &delay) {
            return Err(usage(format!("step {number} is possible only after a delay in {window}")));
        }
        Ok(())
    }

    fn obey(&mut self, line: &str) -> Result<ControlFlow<()>, Failure> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, argument) = match word.chars().next() {
            None => return Ok(ControlFlow::Continue(())),
            Some('0'..='9') => ("take", line),
            Some(_) => (command(word)?, rest.trim()),
        };
        check_argument(name, argument)?;
        let simulation = &mut *self.simulation;
        let require = |done: bool, why: &str| if done { Ok(()) } else { Err(usage(why)) };
        match name {
            "take" => self.take(argument)?,
            "wait" => {
                let why = format!("only a delay in {} is possible", simulation.delays());
                require(simulation.wait(&delay(argument)?), &why)?;
            }
            "random" => {
                let taken = simulation.walk(count(argument)?, self.seed);
                self.lines.push(format!("{taken} taken, with the seed {}", self.seed));
                self.seed = self.seed.wrapping_add(1);
            }
            "back" => require(simulation.back(count(argument)?) > 0, "this is the start")?,
            "forward" => require(simulation.forward(count(argument)?) > 0, "nothing is undone")?,
            "start" => {
                let (number, last) = (count(argument)?, simulation.starts());
                require(number <= last, &format!("the last initial state is {last}"))?;
                simulation.restart(number - 1);
            }
            "quit" => return Ok(ControlFlow::Break(())),
            _ => return self.tell(name, argument).map(ControlFlow::Continue),
        }
        self.show(MAX_CHOICES);
        Ok(ControlFlow::Continue(()))
    }

    /// The commands that leave the state as it is.
    fn tell(&mut self, name: &str, argument: &str) -> Result<(), Failure> {
        match name {
            "print" => {
                let values = self.simulation.evaluate(argument).map(|values| values.join(", "));
                let whole = |error| view::members(self.simulation.state(), argument).ok_or(error);
                self.lines.push(values.or_else(whole).map_err(horolog::Error::from)?);
            }
            "list" => self.show(usize::MAX),
            "history" => self.lines.extend(text::run_lines(&self.simulation.run(), self.is_net)),
            "save" => {
                let file = json!({ "run": json::run(&self.simulation.run()) });
                files::write(argument.as_ref(), &format!("{file}\n"))?;
            }
            _ => self.lines.extend(COMMANDS.iter().map(|(name, argument, meaning)| {
                format!("{:18}{meaning}", format!("{name} {argument}"))
            })),
        }
        Ok(())
    }
}
