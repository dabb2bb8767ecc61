//! Files mean the same however an editor or a library has saved them.

use horolog_read::Format;

use crate::Model;

const LINE_ENDS: [&str; 3] = ["\n", "\r\n", "\r"];

#[test]
fn a_line_end_in_an_xml_attribute_is_a_space() {
    for end in LINE_ENDS {
        let text = format!(
            "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/ptnet'><page id='g'>
             <place id='in{end}use'/><transition id='t'/><arc id='a' source='in use' target='t'/>
             </page></net></pnml>"
        );
        assert_eq!(Model::new(Format::Pnml, &text).document.network.cells[0].name, "in use");
    }
}

#[test]
fn a_comment_among_tchecker_labels_ends_with_its_line() {
    for end in LINE_ENDS {
        let text = "system:s\nprocess:P\nlocation:P:a{initial: : labels: one, # first\n two}\n";
        let model = Model::new(Format::Tchecker, &text.replace('\n', end));
        assert_eq!(model.answer("E<> two"), "E<> P.a", "{end:?}");
    }
}

#[test]
fn json_escapes_spell_every_character() {
    for (written, name) in
        [(r"caf\u00e9\u0041", "caféA"), (r"\ud83d\ude86", "🚆"), (r"\ud83d", r"\ud83d")]
    {
        let text = format!(
            r#"{{"clocks": "", "automata": [{{"name": "{written}", "initial": 0, "edges": [],
                "nodes": [{{"id": 0, "name": "a", "invariant": ""}}]}}]}}"#
        );
        assert_eq!(Model::new(Format::Munta, &text).document.network.processes[0].name, name);
    }
}
