//! `horolog verifyta`

use std::process::Command;

use crate::{Folder, finish};

const MODEL: &str = "<nta><declaration>clock x; bool b; int[0,3] n;</declaration>
<template><name>P</name>
<location id='a'><name>A</name><label kind='invariant'>x &lt;= 4</label></location>
<location id='b'><name>B</name><urgent/></location><init ref='a'/>
<transition><source ref='a'/><target ref='b'/>
<label kind='guard'>x >= 2 // late\n</label><label kind='assignment'>b = true,\n/* ; */ n = 2</label>
</transition></template><system>system P;</system><queries>
<query><formula>E&lt;> P.B</formula></query><query><formula/></query>
<query><formula>A[] P.A</formula></query>
<query><formula>sup{forall (i : int[0,1]) true}: x, (b ? n : 1)</formula></query>
</queries></nta>";

fn folder() -> Folder {
    Folder::with(&[
        ("m.xml", MODEL),
        ("m.q", "// two\n\nA[] n < 3\nE<> m"),
        ("smc.q", "Pr[<=1](<> b)"),
    ])
}

#[test]
fn a_violation_is_a_success_with_nothing_on_standard_error() {
    let output = folder().run(&["verifyta", "-sq", "-o1", "m.xml", "-S", "2", "-C", "-o", "0"]);
    let expected = "
Verifying formula 1 at /nta/queries/query[1]/formula
 -- Formula is satisfied.

Verifying formula 2 at /nta/queries/query[3]/formula
 -- Formula is NOT satisfied.

Verifying formula 3 at /nta/queries/query[4]/formula
 -- Formula is satisfied.
x <= 4
(b ? n : 1) <= 2
";
    assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, expected, ""));
    let summary =
        "satisfied.\n -- States stored : 2 states\n -- States explored : 2 states\n -- CPU";
    folder().run(&["verifyta", "-u", "m.xml"]).shows(0, &["Generating no trace", summary]);
}

#[test]
fn traces_are_shown_or_written() {
    let folder = folder();
    let trace = "State:\n( P.A )\nx=0 b=0 n=0 #depth=0\n\nDelay: 2\n\nState:\n( P.A )\nx=2 b=0 n=0 \
        #depth=0\n\nTransitions:\n  P.A->P.B { x >= 2, tau, b = true, n = 2 }\n\nState:\n( P.B )\n\
        x=2 b=1 n=2 #depth=1\n";
    let shown = ["Showing example trace.", "Showing counter example.", trace];
    folder.run(&["verifyta", "-t2", "m.xml"]).shows(0, &shown);
    let written = ["Writing example trace to out-1.xtr", "Writing counter example to out-2.xtr"];
    folder.run(&["verifyta", "m.xml", "-f", "out", "-t", "1", "-Y"]).shows(0, &written);
    assert!(folder.read("out-2.xtr").ends_with("0 0 ;\n.\n.\n"));

    let legend = finish(folder.command(&["verifyta", "m.xml"]).env("UPPAAL_COMPILE_ONLY", "1"), "");
    let layout = "layout\n0:clock:0:t(0)\n1:clock:1:x\n2:var:0:1:0:0:b\n3:var:0:3:0:1:n\n\
        4:location::A\n5:location:urgent:B\n\n";
    legend.shows(0, &[layout, "edges\n0:4:5:2:3:4\n\n", "\n2:::x >= 2\n3:::0\n"]);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let folder = folder();
    for flags in [&["-X", "out"][..], &["-t0", "-y"], &["--exploration", "1"], &["-E", "0.1"]] {
        let output = folder.run(&[&["verifyta", "m.xml"], flags].concat());
        assert_eq!((output.status, &*output.stdout), (2, ""), "{flags:?}");
    }
    let parts = ["formula 1 at m.q:3\n -- Formula is satisfied.", "m.q:4: [error] `m` is not"];
    folder.run(&["verifyta", "m.xml", "m.q"]).shows(2, &parts);
    folder.run(&["verifyta", "m.xml", "smc.q"]).shows(3, &[" -- Aborted.", "statistical queries"]);
}

#[test]
fn the_name_of_the_executable_is_enough() {
    // A link cannot be busy being written, as a copy can while another test starts a process.
    let place = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = place.path().join("verifyta").with_extension(std::env::consts::EXE_EXTENSION);
    std::fs::hard_link(env!("CARGO_BIN_EXE_horolog"), &program).unwrap();
    finish(Command::new(&program).arg("-v"), "").shows(0, &[" UPPAAL 4.1 "]);
    finish(Command::new(&program).arg("-h"), "")
        .shows(0, &["Usage: verifyta [OPTION]... MODEL QUERY"]);
}
