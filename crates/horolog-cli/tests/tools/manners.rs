//! What any command-line tool owes its user.

use std::process::Stdio;

use crate::{Folder, finish};

#[test]
fn a_model_may_come_on_standard_input() {
    let folder = Folder::with(&[]);
    let model = folder.read("fischer.tck");
    folder.feed(&["check", "-", "--format", "tck", "-q", "E<> P1.cs"], &model).shows(0, &[]);
    folder.feed(&["check", "-", "-q", "E<> P1.cs"], &model).shows(2, &["needs --format"]);
    folder.feed(&["check", "-", "--format", "xta"], "int;").shows(2, &["<stdin>:1:4"]);
}

#[test]
fn misspelt_names_get_a_guess() {
    let folder = Folder::with(&[]);
    folder.run(&["check", "fisher.tck"]).shows(2, &["did you mean `fischer.tck`?"]);
    folder.run(&["check", "fischer.tck", "-q", "E<> P1.wiat"]).shows(2, &["`P1.wait`?"]);
    folder.run(&["chek"]).shows(2, &["'check'"]);
    folder.run(&["check", "fischer.tck", "--treads", "1"]).shows(2, &["'--threads'"]);
}

#[test]
fn the_usual_slips_get_a_hint() {
    let folder = Folder::with(&[]);
    let slips: [(&[&str], _); 8] = [
        (&["crossing.xml"], "horolog check crossing.xml"),
        (&["check", "crossing"], "did you mean `crossing.xml`?"),
        (&["check", "retry.q", "retry.xta"], "the model comes first"),
        (&["check", "crossing.xml", "retry.xta"], "retry.xta is named like a model"),
        (&["check", "crossing.xml", "A[] not deadlock"], "a query goes after -q"),
        (&["lint", "crossing.xml", "sup: Gate.y"], "a query goes after -q"),
        (&["check", "crossing.xml", "--only", "0"], "a whole number from 1 up"),
        (&["check", "crossing.xml", "--time-limit", "10s"], "a number of seconds"),
    ];
    slips.iter().for_each(|(arguments, hint)| _ = folder.run(arguments).shows(2, &[hint]));
}

#[test]
fn the_automaton_that_a_query_names_is_an_input() {
    let folder = Folder::with(&[("claim.q", "E<> true\n/* last */ never \"claim-2.xtr\"\n")]);
    let automaton = folder.run(&["translate", "G true"]).stdout;
    folder.write("claim-2.xtr", &automaton);
    let calls: [&[&str]; 5] = [
        &["check", "pump.tck", "-q", r#"never "claim-2.xtr""#, "--report", "./claim-2.xtr"],
        &["check", "pump.tck", "claim.q", "--junit", "claim-2.xtr"],
        &["check", "pump.tck", "claim.q", "--only", "1", "--junit", "claim-2.xtr"],
        &["convert", "pump.tck", "claim.q", "--to", "tck", "-o", "claim-2.xtr"],
        &["verifyta", "-t0", "-f", "claim", "printer.xta", "claim.q"],
    ];
    for call in calls {
        folder.run(call).shows(2, &["an input of this command"]);
        assert_eq!(folder.read("claim-2.xtr"), automaton);
    }
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::with(&[("old.dot", "old")]);
    let model = folder.read("pump.pita");
    std::fs::hard_link(folder.0.path().join("pump.pita"), folder.0.path().join("alias")).unwrap();
    for name in ["pump.pita", "./pump.pita", "alias"] {
        folder.run(&["draw", "pump.pita", "-o", name]).shows(2, &["an input of this command"]);
    }
    let mut piped = folder.command(&["draw", "-", "--format", "pita", "-o", "pump.pita"]);
    piped.stdin(std::fs::File::open(folder.0.path().join("pump.pita")).unwrap());
    assert_eq!(piped.output().unwrap().status.code(), Some(2));
    assert_eq!(folder.read("pump.pita"), model);

    folder.run(&["draw", "pump.pita", "-o", "no/x.svg"]).shows(2, &["folder does not exist"]);
    folder.run(&["draw", "pump.pita", "-o", "old.dot"]).shows(0, &[]);
    assert!(folder.read("old.dot").starts_with("digraph"));
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::with(&[]);
    for arguments in [&["check", "printer.xta", "printer.q"][..], &["check", "none.xml"], &["-h"]] {
        let is_coloured = |variables: &[&str]| {
            let mut command = folder.command(arguments);
            let output = finish(command.envs(variables.iter().map(|name| (name, "1"))), "");
            (output.stdout + &output.stderr).contains('\x1b')
        };
        assert!(is_coloured(&["CLICOLOR_FORCE"]), "{arguments:?}");
        assert!(!is_coloured(&[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[]);
    let calls: [&[&str]; 7] = [
        &["completions", "bash"],
        &["draw", "pump.pita"],
        &["--help"],
        &["lint", "crossing.xml"],
        &["verifyta", "crossing.xml"],
        &["simulate", "crossing.xml"],
        &["simulate", "crossing.xml", "--walk", "9"],
    ];
    for arguments in calls {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{arguments:?}");
    }
}

#[test]
fn shells_learn_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Folder::with(&[]).run(&["completions", shell]).shows(0, &["time-limit", "verify"]);
    }
}
