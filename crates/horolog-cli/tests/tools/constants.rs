//! `--set`

use crate::Folder;

const RING: &str = "const int N = (1 +
    1) * 1, TWICE = 2 * N;
const int[0, 9] wait[2] = {1, 2};
int plain = 1;
process P(const int[1, N] i) { const int k = 3, j = 1; state s; init s; }
process Q() { const int j = 2; state s; init s; }
system P, Q;";

#[test]
fn what_depends_on_a_constant_follows_it() {
    let folder = Folder::with(&[("ring.xta", RING)]);
    let query = "sup: TWICE, P(8).k, wait[1], Q.j";
    let settings = ["--set", "N=8", "--set=k=-4", "--set", "wait = {5, 6}", "--set", "Q.j=N+1"];
    let arguments = [&["check", "ring.xta", "-q", query], &settings[..]].concat();
    folder.run(&arguments).shows(0, &["16; -4; 6; 9"]);
}

#[test]
fn escapes_and_old_syntax_are_no_obstacle() {
    let xml = "\u{feff}<nta><declaration>// é &lt;\r\nconst int N = 1 &lt;&lt; 30;</declaration>
        <template><name>P</name><parameter>const int[1,N] i</parameter>
        <location id='a'><name>s</name></location><init ref='a'/></template>
        <system>system P;</system></nta>";
    let old = "const N 2; process P { state s; init s; } system P;";
    let folder = Folder::with(&[("huge.xml", xml), ("old.ta", old)]);
    for name in ["huge.xml", "old.ta"] {
        folder.run(&["check", name, "--set", "N=3", "-q", "A[] N == 3"]).shows(0, &[]);
    }
}

#[test]
fn a_wrong_setting_is_refused() {
    let folder = Folder::with(&[("ring.xta", RING)]);
    for (setting, complaint) in [
        ("N", "such as N=8"),
        ("twice=1", "did you mean `TWICE`?"),
        ("plain=2", "no such constant; it has N, TWICE, wait, P.k"),
        ("j=2", "`P.j` or `Q.j`"),
        ("N=", "not a value"),
        ("N=3; const int M = 2", "not a value"),
        ("N=3 //", "not a value"),
        ("wait={1, 10}", "ring.xta:3:"),
    ] {
        folder
            .run(&["check", "ring.xta", "-q", "A[] true", "--set", setting])
            .shows(2, &[complaint]);
    }
    folder.run(&["check", "fischer.tck", "--set", "N=3"]).shows(2, &["declares no constants"]);
}

#[test]
fn evidence_holds_only_for_its_constants() {
    let model = "const c = 1; clock x level 1; state a level 1 initial; state b level 1;
        a -> b when x > c;";
    let folder = Folder::with(&[("m.pita", model)]);
    folder
        .run(&["check", "m.pita", "--set", "c=5/2", "-q", "E<> b", "--evidence", "."])
        .shows(0, &[]);
    folder.run(&["verify", "m.pita", "m-1.json", "--set", "c=5/2"]).shows(0, &["accepted"]);
    // The run itself would do for both.
    folder.run(&["verify", "m.pita", "m-1.json", "--set", "c=2"]).shows(1, &["rejected"]);
    folder.run(&["verify", "m.pita", "m-1.json"]).shows(1, &["rejected"]);
}
