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
        #depth=0\n\nTransitions:\n  P.A->P.B { x >= 2, tau, b := true, n := 2 }\n\nState:\n( P.B )\n\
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

/// A stay that ends between two whole times, in a location that is drawn without a name.
const STRICT: &str = "<nta><declaration>clock x; chan go;</declaration>
<template><name>P</name><declaration>clock y; bool b;</declaration>
<location id='id0' x='0' y='0'><label kind='invariant'>x &lt; 3</label></location>
<location id='id1' x='9' y='0'><name>B</name></location><init ref='id0'/>
<transition><source ref='id0'/><target ref='id1'/>
<label kind='guard'>x > 2</label><label kind='assignment'>y=0,b=true</label></transition>
</template><system>system P;</system>
<queries><query><formula>E&lt;> P.B</formula></query></queries></nta>";

#[test]
fn traces_are_spelt_as_readers_expect() {
    let folder = Folder::with(&[("s.xml", STRICT)]);
    let step = "Transitions:\n  P._id0->P.B { x > 2, tau, y := 0,b := true }\n\n";
    folder
        .run(&["verifyta", "-t0", "s.xml"])
        .shows(0, &["Delay: 2.5\n", "x=2.5 P.y=0 P.b=1 ", step]);
    let expected = format!(
        "State\n( P._id0 )\nx>=0, x<3, x-P.y<=0, P.y>=0, P.y<3, P.y-x<=0, P.b=0\n\n{step}\
        State\n( P.B )\nx>2, x<3, x-P.y<3, P.y>=0, P.y<=0, P.y-x<-2, P.b=1\n\n"
    );
    for flag in ["-y", "-Y", "--pre-symbolic"] {
        assert_eq!(folder.run(&["verifyta", flag, "-t0", "s.xml"]).stderr, expected);
    }
}

#[test]
fn a_trace_is_saved_as_xml() {
    let folder = Folder::with(&[("s.xml", STRICT)]);
    let output = folder.run(&["verifyta", "-q", "-X", "t-", "-t", "1", "s.xml"]);
    output.shows(0, &["satisfied.\nXMLTrace outputted to: t-1.xml\n"]);
    assert_eq!(output.stderr, "");
    let xml = folder.read("t-1.xml");
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    for part in [
        r#"<clock name="x" id="sys.x"/><process id="P" name="P"><clock name="y" id="P.y"/>"#,
        r#"<location id="P._id0" name="_id0">x &lt; 3</location>"#,
        r#"<edge id="P.Edge1" from="P._id0" to="P.B"><guard>x &gt; 2</guard><sync>tau</sync>"#,
        r#"<variable_vector id="varvec.2"><variable_state variable="P.b" value="1"/>"#,
        r#"<clockbound clock1="P.y" clock2="sys.#time" bound="-2" comp="&lt;"/>"#,
        r#"<transition from="State1" to="State2" edges="P.Edge1 "/></trace>"#,
    ] {
        assert!(xml.contains(part), "{part}\n{xml}");
    }
}

#[test]
fn the_queries_are_guessed_or_picked() {
    let folder = folder();
    folder.run(&["verifyta", "retry.xta"]).shows(0, &["Verifying formula 3 at retry.q:6"]);
    folder.run(&["verifyta", "toast.xta"]).shows(0, &["[warning] there is no query"]);
    assert_eq!(folder.run(&["verifyta", "-qW", "toast.xta"]).stdout, "");
    assert_eq!(
        folder.run(&["verifyta", "-q", "--query-index", "1", "m.xml"]).stdout,
        "\nVerifying formula 2 at /nta/queries/query[3]/formula\n -- Formula is NOT satisfied.\n"
    );
}

#[test]
fn tuning_is_accepted_under_all_its_names() {
    let flags = "verifyta m.xml -b -d --nosummary --hashtable-size 32 --extrapolation=4 --reuse \
        --statespace-consumption 2 --discrete-representation 1 --backwards-order 0 --seed 7";
    folder().run(&Vec::from_iter(flags.split(' '))).shows(0, &["Verifying formula 3"]);
    folder().run(&["verifyta", "--lease", "168", "--key", "none"]).shows(0, &["not UPPAAL"]);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let folder = folder();
    for flags in [
        &["-M"][..],
        &["-x", "out"],
        &["--query-index", "3"],
        &["--exploration", "1"],
        &["-E", "0.1"],
    ] {
        let output = folder.run(&[&["verifyta", "m.xml"], flags].concat());
        assert_eq!((output.status, &*output.stdout), (2, ""), "{flags:?}");
    }
    folder.run(&["verifyta", "-E0.1", "m.xml"]).shows(2, &["only those that --help lists"]);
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
        .shows(0, &["Usage: verifyta [OPTION]... MODEL [QUERY]"]);
}
