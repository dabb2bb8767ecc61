//! `--report` and `--junit`. What the page does in a browser is tested in `.ci/browser`.

use std::collections::BTreeMap;

use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::Folder;

const MUTEX: &str = "A[] not (P1.cs && P2.cs)";

/// A text that would end a script, a comment, an attribute or a string of DOT.
pub const HOSTILE: &str = r#"</script><!--]]><b x='1'>&amp;"\N"#;

/// A UPPAAL model with [`HOSTILE`] as the id of a location and as a comment.
pub fn hostile_model() -> String {
    let text = quick_xml::escape::escape(HOSTILE);
    format!(
        r#"<nta><template><name>P</name>
        <location id="a"><name>a</name><label kind="comments">{text}</label></location>
        <location id="{text}"/><init ref="a"/>
        <transition><source ref="a"/><target ref="{text}"/></transition>
        </template><system>system P;</system></nta>"#
    )
}

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    /// Up to its first child.
    pub text: String,
}

/// The elements of a text that has to be well-formed XML, in their order.
pub fn elements(xml: &str) -> Vec<Element> {
    assert!(!xml.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()));
    let plain = |text: &str| quick_xml::escape::unescape(text).unwrap().into_owned();
    let (mut reader, mut all) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let attributes = tag.attributes().map(Result::unwrap);
                let attributes = attributes.map(|one| (one.key.0.to_owned(), plain(&one.value)));
                let rest = &xml[reader.buffer_position() as usize..];
                let text = plain(rest.split('<').next().unwrap());
                all.push(Element {
                    name: tag.name().0.into(),
                    attributes: attributes.collect(),
                    text,
                });
            }
            Event::Eof => return all,
            _ => {}
        }
    }
}

/// What the scripts of the report on `arguments` get to read.
fn data(folder: &Folder, arguments: &[&str]) -> Value {
    let page = folder.run(&[&["check", "--report", "-"], arguments].concat()).stdout;
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn the_page_lists_every_query_and_draws_a_template_once() {
    let folder = Folder::with(&[]);
    let queries = ["-q", "E<> User(1).printing", "-q", "sup: Printer.length", "-q", "E<> nobody"];
    folder
        .run(&[&["check", "printer.xta", "--report", "r.html"], &queries[..]].concat())
        .shows(2, &[]);
    let page = folder.read("r.html");
    for part in ["E&lt;&gt; User(1).printing", ">1 computed<", "`nobody` is not declared"] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(page.matches("<template ").count(), 2);
    assert_eq!(page.matches("<button data-trace").count(), 1);
    assert!(!["http:", "https:", "src=", "href=", "url("].iter().any(|link| page.contains(link)));
}

#[test]
fn a_move_names_the_arrows_that_the_user_drew() {
    let model = "process P(const int[0, 1] id) { int n; state a, b, c; branchpoint fork; init a; trans
        a -> c { guard id == 0; }, a -> a { select i : int[0, 3]; guard i == 2 && n == 0; assign n = i; },
        a -> fork { guard n == 2; }, fork -> b { assign n = 3; }, fork -> b { assign n = 4; }; }
        Q = P(1); system Q;";
    let data = data(&Folder::with(&[("m.xta", model)]), &["m.xta", "-q", "E<> Q.n == 4"]);
    let steps = data["traces"][0]["steps"].as_array().unwrap();
    let arrows: Value = steps.iter().map(|step| step["moves"][0]["arrows"].clone()).collect();
    assert_eq!(arrows, json!([[1], [2, 4]]));
    assert_eq!(steps[0]["moves"][0]["selected"], json!([["i", "2"]]));
}

#[test]
fn the_clocks_of_a_polynomial_run_are_followed() {
    let model = "clock x level 1; clock y level 2; state a level 1 initial; state b level 2;
        state c level 2; state d level 1; state e level 2;
        a -> b when 2*x == 3; b -> c when y^2 == 2 do y := (x^2 + 1)/2; c -> d when y == 2; d -> e;";
    let data = data(&Folder::with(&[("m.pita", model)]), &["m.pita", "-q", "E<> d"]);
    let steps = data["traces"][0]["steps"].as_array().unwrap();
    let changes: Value = steps.iter().map(|step| step["changes"].clone()).collect();
    let expected =
        json!([[[0, "3/2"]], [], [[1, "~1.414214"]], [[1, "13/8"]], [[1, "2"]], [[1, "0"]]]);
    assert_eq!(changes, expected);
    assert_eq!(steps[4]["delay"]["until"], "~3.289214");
}

#[test]
fn junit_has_a_case_for_each_verdict() {
    let folder = Folder::with(&[]);
    let queries = [MUTEX, "sup: id", "E<> nobody", "Pr[<=1](<> P1.cs)"].map(|query| ["-q", query]);
    folder.run(&[&["check", "fischer.tck", "--junit", "j.xml"], queries.as_flattened()].concat());
    let all = elements(&folder.read("j.xml"));
    let totals = ["tests", "failures", "errors", "skipped"].map(|key| &*all[1].attributes[key]);
    assert_eq!(totals, ["4", "1", "1", "1"]);
    let results: Vec<_> = all[3..].iter().step_by(2).map(|one| &*one.name).collect();
    assert_eq!(results, ["failure", "system-out", "error", "skipped"]);
    assert_eq!((&*all[2].attributes["name"], &*all[5].text), (MUTEX, "2"));
    assert!(all[3].text.contains("P2: wait -> cs"), "{all:?}");
    assert!(all[7].text.contains("`nobody` is not declared"), "{all:?}");
}

#[test]
fn junit_keeps_the_warning_about_an_empty_verdict() {
    let model = "clock x; process P() { state a { x <= 1 }; init a; } system P;";
    let folder = Folder::with(&[("m.xta", model)]);
    folder.run(&["check", "m.xta", "-q", r#"ltl G !"P.a""#, "--junit", "j.xml"]).shows(0, &[]);
    let last = elements(&folder.read("j.xml")).pop().unwrap();
    assert!(last.name == "system-err" && last.text.contains("no run on which time"), "{last:?}");
}

#[test]
fn results_are_named_after_the_constants_that_were_set() {
    let folder = Folder::with(&[]);
    let check = ["check", "crossing.xml", "--set", "WARNING=9", "--set", "CLOSING=7"];
    folder.run(&[&check[..], &["--junit", "j.xml", "--report", "r.html"]].concat()).shows(0, &[]);
    let title = "crossing.xml (WARNING=9, CLOSING=7)";
    assert_eq!(elements(&folder.read("j.xml"))[2].attributes["classname"], title);
    assert!(folder.read("r.html").contains(&format!("<h1>{title}</h1>")));
}

#[test]
fn a_file_on_standard_output_has_it_to_itself() {
    let folder = Folder::with(&[]);
    for (option, start) in [("--report", "<!DOC"), ("--junit", "<?xml"), ("--trace-out", "0\n0\n")]
    {
        let output = folder.run(&["check", "crossing.xml", option, "-"]);
        assert!(output.shows(1, &[]).stdout.starts_with(start), "{output:?}");
    }
}

#[test]
fn the_users_text_stays_text() {
    let folder = Folder::with(&[("m.xml", &hostile_model())]);
    let bad_query = format!("E<> \u{1}{HOSTILE}");
    let arguments = ["m.xml", "-q", "A[] P.a", "-q", &bad_query];
    assert_eq!(data(&folder, &arguments)["locations"], json!([["a", HOSTILE]]));

    folder.run(&[&["check", "--report", "r.html", "--junit", "j.xml"], &arguments[..]].concat());
    let page = folder.read("r.html");
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(!page.contains("<b x") && !page.contains("<!--"));
    let all = elements(&folder.read("j.xml"));
    assert!(
        all[3].text.contains(HOSTILE) && all[4].attributes["name"].ends_with(HOSTILE),
        "{all:?}"
    );
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_search() {
    let folder = Folder::with(&[]);
    let model = folder.read("fischer.tck");
    for (options, reason) in [
        (&["--report", "./fischer.tck"][..], "it is an input"),
        (&["--junit", "missing/j.xml"], "its folder does not exist"),
        (&["--report", "both", "--junit", "./both"], "two outputs"),
        (&["--report", "-", "--json"], "two outputs"),
        (&["--trace-out", "t.xtr"], "belongs to a UPPAAL model"),
    ] {
        let output = folder.run(&[&["check", "fischer.tck", "-q", MUTEX], options].concat());
        assert!(!output.shows(2, &[reason]).stdout.contains("violated"));
    }
    assert_eq!(folder.read("fischer.tck"), model);
}
