//! TChecker's, UPPAAL's XML, Munta's and PNML's own forms.

use horolog_model::{OutOfRange, Point, ProcessId};
use horolog_read::{Format, QueryText};

use crate::{Model, outline};

pub const TCK: &str = "# né
system:s
event:e
clock:1:x
clock:1:y
process:P
process:Q
location:P:a{initial: : committed: : invariant: x<=5 : invariant: y<=6}
location:Q:a{initial:}
edge:P:a:a:e{provided: 1<x<=3 && ! n == 1 && !(y<2) # why
  : do: x = 2 + y; y = x - 1}
edge:Q:a:a:e{do: local k = n--1; if k then n[0] = (if k>1 then 1 else 0) else nop; end;}
sync:Q@e?:P@e
int:1:0:3:0:n
";

pub const XML: &str = "<?xml version='1.0' encoding='utf-8'?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'flat.dtd' [ <!ENTITY e 'x > y'> ]>
<nta><declaration>// größe 大小
clock x; <![CDATA[int[0, 1 << 2] n;]]> chan c;</declaration>
<template><name> P </name><parameter> </parameter>
<location id='id0' x='1' y='-2'><name>a</name><label kind='invariant'>x &lt;= 3</label></location>
<location id='id1'><name/><label kind='invariant'> </label><committed/></location><init ref='id0'/>
<transition><source ref='id0'/><target ref='id1'/><label kind='select'/>
<label kind='guard' x='3' y='4'>x &gt; 1 &amp;&amp;
<!-- hidden -->n &#60; 2</label><label kind='synchronisation'>c ?</label>
<label kind='assignment'>// nothing</label><label kind='comments'>né</label><nail x='5' y='6'/></transition>
</template><lsc><name>Chart</name></lsc>
<system>S = Chart(); system P; progress { n; } gantt { P: P.a -> 1; }</system>
<queries><query><formula/></query><query><formula>/* none */</formula></query>
<query><formula>E&lt;&gt; P._id1 // why
 or P.a</formula></query></queries></nta>";

pub const MUNTA: &str = r#"{"clocks": "x", "vars": "v-1[-3:3], w[0:1]", "broadcast": ["go"], "info": "a \"b\"",
"formula": "A[] P.a ->	w = 0 || ~(v-1 < -1)",
"automata": [{"name": "P", "initial": 7, "committed": [7],
  "nodes": [{"id": 7, "name": "a", "invariant": "x >= 1", "x": 1.5, "y": 2}, {"id": 3, "name": "", "invariant": ""}],
  "edges": [{"source": 7, "target": 3, "guard": "x = 2 && w < 1", "label": "go!", "update": "w := (1 ? w > 0 : v-1 / 2 - 1), x = 0"},
            {"source": 3, "target": 7, "guard": "", "label": "go", "update": ""}]}]}"#;

pub const PNML: &str = "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/ptnet'><page id='g'>
<arc id='1' source='p.1' target='t-1'><inscription><text> 2 </text></inscription></arc>
<place id='p.1'><initialMarking><text>3</text></initialMarking></place><place id='q'/>
<page id='h'><transition id='t-1'/><referencePlace id='r' ref='q'/><transition id='u'/>
<arc id='2' source='t-1' target='r'/><arc id='3' source='t-1' target='q'/><arc id='4' source='t-1' target='p.1'/>
</page></page></net></pnml>";

/// The model, which must read the same with either kind of line end.
fn with_both_line_ends(format: Format, text: &str) -> Model {
    let (model, windows) =
        (Model::new(format, text), Model::new(format, &text.replace('\n', "\r\n")));
    assert_eq!(model.edges(), windows.edges());
    let drawings = |model: &Model| {
        let edges = model.document.network.processes.iter().flat_map(|process| &process.edges);
        edges.map(|edge| edge.drawing.clone()).collect::<Vec<_>>()
    };
    assert_eq!(drawings(&model), drawings(&windows));
    assert_eq!(model.document.warnings, []);
    model
}

#[test]
fn tchecker() {
    let model = with_both_line_ends(Format::Tchecker, TCK);
    let network = &model.document.network;
    assert_eq!(
        model.edges(),
        [
            "[0-x<-1, x-0<=3, Not(Equal(n 1)), 0-y<=-2]e{x := y + 2; y := x + -1}",
            "[]e{k = Subtract(n -1); if NotEqual(k 0) (n = Conditional(Greater(k 1) 1 0)) ()}"
        ]
    );
    assert_eq!(outline::invariants(network), ["x-0<=5, y-0<=6", ""]);
    let parts: Vec<_> =
        network.vectors[0].participants.iter().map(|p| (p.process, p.weak)).collect();
    assert_eq!(parts, [(ProcessId(1), true), (ProcessId(0), false)]);
    assert!(network.processes[0].locations[0].urgent);
}

#[test]
fn uppaal_xml() {
    let model = with_both_line_ends(Format::UppaalXml, XML);
    let (document, process) = (&model.document, &model.document.network.processes[0]);
    assert_eq!(model.edges(), ["[0-x<-1, Less(n 2)]c?{}"]);
    assert_eq!(outline::invariants(&document.network), ["x-0<=3", ""]);
    assert_eq!(process.locations[0].drawing.points, [Point { x: 1.0, y: -2.0 }]);
    assert_eq!(process.edges[0].drawing.labels[0].text, "x > 1 &&\nn < 2");
    assert_eq!(
        document.stored_queries.iter().map(QueryText::text).collect::<Vec<_>>(),
        ["E<> P._id1 or P.a"]
    );
    let query = document.query(&document.stored_queries[0]).unwrap();
    assert_eq!(outline::query(&document.network, &query), "E<> Or(P.id1 P.a)");
}

#[test]
fn munta() {
    let model = with_both_line_ends(Format::Munta, MUNTA);
    let document = &model.document;
    assert_eq!(
        model.edges(),
        [
            "[x-0<=2, 0-x<=-2, Less(w 1)]go!{w = Conditional(Greater(w 0) 1 Subtract(DivideDown(v-1 2) 1)); x := 0}",
            "[]{}"
        ]
    );
    let start = &document.network.processes[0].locations[0];
    assert!(start.committed && !start.urgent && document.network.rules.receiver_first);
    let query = document.query(&document.stored_queries[0]).unwrap();
    assert_eq!(
        outline::query(&document.network, &query),
        "A[] Or(Not(P.a) Equal(w 0) Not(Less(v-1 -1)))"
    );
    assert_eq!(model.answer("E<> `v-1` > 0 && x > 1"), "E<> (Greater(v-1 0) & 0-x<-1)");
}

#[test]
fn pnml() {
    let model = with_both_line_ends(Format::Pnml, PNML);
    assert_eq!(model.edges(), ["[GreaterEqual(p.1 2)]t-1{p.1 Subtract= 1; q Add= 2}", "[]u{}"]);
    assert_eq!(model.document.network.cells[0].initial, 3);
    assert_eq!(model.document.network.rules.out_of_range, OutOfRange::Limit);
    assert_eq!(
        model.answer("E<> enabled(`t-1`) && enabled(u) && q"),
        "E<> And(GreaterEqual(p.1 2) NotEqual(q 0))"
    );
    assert_eq!(model.answer("buchi deadlock"), "buchi deadlock");
}

#[test]
fn other_kinds_of_nets_are_unsupported() {
    for (from, to, feature) in [
        ("ptnet", "symmetricnet", "coloured nets"),
        (
            "<inscription>",
            "<type value='inhibitor'/><inscription>",
            "inhibitor, reset and read arcs",
        ),
        ("<initialMarking>", "<capacity><text>4</text></capacity><initialMarking>", "capacities"),
    ] {
        let model = Model::new(Format::Pnml, &PNML.replace(from, to));
        assert_eq!(model.answer("E<> q > 1"), format!("unsupported: {feature} are not supported"));
    }
}

#[test]
fn only_an_empty_label_stands_for_the_default() {
    let marked = |content| {
        let label = format!("<place id='q'><initialMarking>{content}</initialMarking></place>");
        Model::try_new(Format::Pnml, &PNML.replace("<place id='q'/>", &label)).err()
    };
    for content in ["", " <graphics/> <toolspecific>3</toolspecific> "] {
        assert_eq!(marked(content), None);
    }
    for content in ["3", "3<graphics/>", "<graphics/>3", "<structure><number/></structure>"] {
        assert!(marked(content).is_some_and(|error| error.contains("has no `text`")), "{content}");
    }
}
