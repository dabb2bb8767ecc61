//! Files written by hand for claims that are false, or that nobody can tell.

use horolog_evidence::network::{
    Answer, Fault, FrameRecord, Nodes, Opening, Record, Run, RunStep, Statement, Subject, Writer,
    verify,
};
use horolog_model::Sources;
use horolog_read::Format;

/// A file that claims the query to be satisfied.
fn file(text: &str, query: &str, records: &[Record]) -> Vec<u8> {
    let (answer, mut bytes) = (Answer::Satisfied, Vec::new());
    let statement = Statement { query: query.into(), stored: false, answer, zeno: None };
    let mut writer = Writer::new(&mut bytes, text, statement).unwrap();
    records.iter().for_each(|record| writer.put(record).unwrap());
    writer.finish().unwrap();
    bytes
}

/// Why the file is not accepted, unless it is. Leaves the bytes that were not read.
fn fault_in(text: &str, bytes: &mut &[u8]) -> Option<Fault> {
    let mut sources = Sources::default();
    let file = sources.add("model", text);
    let document = &horolog_read::read(Format::UppaalXta, &sources, file).unwrap();
    let files = &|_: &str| Err("there are no files".into());
    let subject = Subject { document, text, files, threads: 1, stop: &|| false };
    verify(subject, bytes).err().map(|fault| *fault)
}

/// Why the records do not prove that the query is satisfied, unless they do.
fn refusal(text: &str, query: &str, records: &[Record]) -> Option<Fault> {
    fault_in(text, &mut &file(text, query, records)[..])
}

/// A run of two processes that takes no time.
fn run(scale: i64, steps: &[&[(usize, usize)]]) -> [Record; 1] {
    let steps = steps.iter().map(|&edges| RunStep { delay: Some(0), edges: edges.into() });
    let (start, steps) = (vec![0; 2], steps.collect());
    [Record::Run(Run { scale, start, steps, wait: Some(0), cycle: None })]
}

/// An invariant with the initial state alone, and this matrix.
fn initial_state(matrix: Vec<i64>) -> [Record; 4] {
    [
        Record::Invariant(Opening { fields: Vec::new(), key_words: 1, period: 1 }),
        Record::Frame(FrameRecord::default()),
        Record::Zone(matrix),
        Record::Nodes(Nodes { keys: vec![0], frames: vec![0], zones: vec![0], numbers: vec![] }),
    ]
}

/// `S` has one edge with these labels.
fn lone(labels: &str) -> String {
    format!(
        "clock x; int n;
        process S() {{ state a, b {{ x <= 5 }}; init a; trans a -> b {{ {labels} }}; }}
        process R() {{ state a; init a; }}
        system S, R;"
    )
}

/// `S` can move only thanks to a committed receiver.
fn committed(guard: &str, channel: &str) -> String {
    format!(
        "clock x; int n; chan c[2];
        process S() {{ state a, b; init a; trans a -> b {{ guard {guard}; sync {channel}!; }}; }}
        process R() {{ state a, b; commit a; init a; trans a -> b {{ sync c[1]?; }}; }}
        system S, R;"
    )
}

/// `S` gets to `c` only where the guard is false.
fn outranked(guard: &str) -> String {
    format!(
        "clock x; int n; chan low, high; chan priority default < low < high;
        process S() {{
            state a, b, c; urgent a; init a;
            trans a -> b {{ guard {guard}; sync high!; }}, a -> c {{ sync low!; }};
        }}
        process R() {{ state a; init a; trans a -> a {{ sync high?; }}, a -> a {{ sync low?; }}; }}
        system S, R;"
    )
}

const LOW_STEP: &[(usize, usize)] = &[(0, 1), (1, 1)];

#[test]
fn a_scale_that_overflows_a_constant_proves_nothing() {
    let cases = [
        (lone("guard x <= 5 && x >= 7;"), "E<> not deadlock", &[][..]),
        (lone("assign x = 7;"), "E<> not deadlock", &[]),
        (committed("x <= 5", "c[1]"), "E<> deadlock", &[]),
        (outranked("x <= 5"), "E<> S.c", &[LOW_STEP]),
    ];
    for (model, query, steps) in cases {
        for scale in [1, 1 << 59, i64::MAX] {
            let fault = refusal(&model, query, &run(scale, steps));
            assert!(matches!(fault, Some(Fault::Rejected(_))), "{scale}: {fault:?}\n{model}");
        }
    }
    assert_eq!(refusal(&outranked("x >= 5"), "E<> S.c", &run(1, &[LOW_STEP])), None);
}

#[test]
fn a_sender_without_a_value_keeps_its_committed_receivers() {
    let fault = |guard, channel| {
        let model = committed(guard, channel);
        assert_eq!(refusal(&model, "E<> deadlock", &run(1, &[])).is_none(), channel == "c[0]");
        refusal(&model, "A[] S.a", &initial_state(vec![2]))
    };
    assert!(matches!(fault("x <= 1.5", "c[1]"), Some(Fault::Unsupported(_))));
    assert!(matches!(fault("1 / n > 0", "c[1]"), Some(Fault::Error(_))));
    assert!(matches!(fault("true", "c[n + 2]"), Some(Fault::Error(_))));
    assert_eq!(fault("1 / n > 0", "c[0]"), None);
}

#[test]
fn a_sender_without_a_value_keeps_its_priority() {
    for guard in ["x <= 1.5", "1 / n > 0"] {
        assert!(refusal(&outranked(guard), "E<> S.c", &run(1, &[LOW_STEP])).is_some(), "{guard}");
    }
}

#[test]
fn a_step_without_a_value_settles_no_deadlock() {
    for labels in ["guard x < 0.0;", "assign n = 1 / n;"] {
        for query in ["E<> deadlock", "E<> not deadlock"] {
            assert!(refusal(&lone(labels), query, &run(1, &[])).is_some(), "{labels} {query}");
        }
    }
    assert_eq!(refusal(&lone("assign n = 1;"), "E<> not deadlock", &run(1, &[])), None);
}

#[test]
fn a_zone_with_too_many_clocks_is_rejected_before_it_is_closed() {
    let fault = refusal(&lone(""), "A[] true", &initial_state(vec![2; 16]));
    assert_eq!(fault, Some(Fault::Rejected("a zone has more clocks than the model".into())));
}

/// `S` can count so far.
fn counter(limit: usize) -> String {
    format!(
        "int32_t n;
        process S() {{ state a; init a; trans a -> a {{ guard n < {limit}; assign n++; }}; }}
        process R() {{ state a; init a; }}
        system S, R;"
    )
}

#[test]
fn a_record_beyond_the_needs_of_the_model_is_not_unpacked() {
    const MANY: usize = 10 << 20;
    let (text, opening) = (counter(5), initial_state(Vec::new())[0].clone());
    let nodes = Nodes { frames: vec![0; MANY], ..Nodes::default() };
    let cases = [
        ("A[] true", vec![opening.clone(), Record::Zone(vec![0; MANY])], "too large"),
        ("A[] true", vec![opening, Record::Nodes(nodes)], "too large"),
        ("E<> true", run(1, &vec![&[(0, 0)][..]; 500_000]).into(), "at step 6 "),
    ];
    for (query, records, reason) in cases {
        let bytes = file(&text, query, &records);
        let mut unread = &bytes[..];
        let fault = fault_in(&text, &mut unread);
        assert!(matches!(&fault, Some(Fault::Rejected(why)) if why.contains(reason)), "{fault:?}");
        assert!(2 * unread.len() > bytes.len(), "{reason}");
    }
}

#[test]
fn a_long_run_that_the_model_allows_is_read_whole() {
    let steps = run(1, &vec![&[(0, 0)][..]; 220_000]);
    assert_eq!(refusal(&counter(220_000), "E<> n == 220000", &steps), None);
}
