//! Every verdict on random networks is confirmed, and no damage makes a false claim pass.

use std::collections::BTreeMap;
use std::num::NonZero;

use fastrand::Rng;
use horolog::{Confirmation, Model, Options, Outcome, SearchOrder, Verdict, Verification, Zeno};
use horolog_evidence::network::{Answer, Reader, Record, Statement, Writer};

use crate::campaign::seeds;
use crate::compare::parsed;
use crate::generate::Family;
use crate::model::Format;
use crate::probe::lively;

const FAMILIES: [Family; 5] =
    [Family::Reachability, Family::Values, Family::MaximalRuns, Family::Buchi, Family::Ltl];

/// A random model with two queries of each family, checked with evidence.
struct Sample {
    format: Format,
    text: String,
    model: Model,
    options: Options,
    outcomes: Vec<Outcome>,
}

fn sample(seed: u64, certify: bool) -> Sample {
    let format =
        [Format::Tck, Format::Xta, Format::Tck, Format::Xta, Format::Muntax][seed as usize % 5];
    let mut generator = lively(seed, format, [0, 5, 10, 16][seed as usize % 4]);
    let queries = Vec::from_iter([FAMILIES; 2].concat().into_iter().map(|it| generator.query(it)));
    let (text, mut options) = (generator.network().text(), Options::default());
    (options.evidence, options.certify, options.eager_threads) = (true, certify, true);
    options.zeno = [None, Some(Zeno::Include), Some(Zeno::Exclude)][seed as usize % 3];
    options.search = [SearchOrder::Auto, SearchOrder::DepthFirst][seed as usize / 3 % 2];
    options.threads = NonZero::new(if seed.is_multiple_of(7) { 3 } else { 1 });
    let model = parsed(&text, format).unwrap();
    let outcomes =
        model.check(queries.iter().map(|it| generator.network().query_text(it)), &options);
    Sample { format, text, model, options, outcomes }
}

#[test]
fn every_verdict_is_confirmed() {
    let (mut confirmed, mut unconfirmed, mut failures) = (0, 0, 0);
    for seed in seeds(150) {
        let Sample { text, outcomes, .. } = sample(seed, true);
        for Outcome { query, verdict, confirmation, .. } in outcomes {
            let is_endless = matches!(&verdict, Verdict::Computed(all)
                if all.iter().any(|value| value == "unbounded" || value.ends_with("inf)")));
            match (&verdict, confirmation) {
                (_, Some(Confirmation::Confirmed(_))) => confirmed += 1,
                // A search for a cycle may pass by an error, and not all growth has a proof.
                (_, Some(Confirmation::Unconfirmed(why)))
                    if is_endless || why.contains("run-time error") =>
                {
                    println!("seed {seed}: {query}: {verdict:?}: {why}");
                    unconfirmed += 1;
                }
                (Verdict::Error(error), None) if !error.text.contains("bug") => {}
                (Verdict::Unsupported(_), None) => {}
                (_, other) => {
                    println!("seed {seed}: {query}: {verdict:?} {other:?}\n{text}");
                    failures += 1;
                }
            }
        }
    }
    println!("{confirmed} confirmed, {unconfirmed} not");
    assert!(failures == 0 && confirmed > 50 * unconfirmed);
}

#[derive(Clone)]
struct File {
    statement: Statement,
    records: Vec<Record>,
}

impl File {
    fn of(outcome: &Outcome, text: &str) -> Option<Self> {
        let mut bytes = Vec::new();
        outcome.evidence_file().ok()?.write_to(&mut bytes).unwrap();
        let (mut reader, statement) = Reader::open(&bytes[..], text).unwrap();
        let records = std::iter::repeat_with(|| reader.record().unwrap());
        Some(Self { statement, records: records.take_while(|it| *it != Record::End).collect() })
    }

    /// The file with a fingerprint and checksums that fit, so that only its proof can fail it.
    fn bytes(&self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes, text, self.statement.clone()).unwrap();
        self.records.iter().for_each(|record| writer.put(record).unwrap());
        writer.finish().unwrap();
        bytes
    }

    /// Damages one record, and says how.
    fn damage(&mut self, rng: &mut Rng) -> Option<&'static str> {
        let nudge = if rng.u8(..20) == 0 { rng.i64(..) / 2 } else { rng.choice([-2, -1, 1, 2])? };
        let at = rng.choice(0..self.records.len())?;
        match &mut self.records[at] {
            Record::Nodes(nodes) if !nodes.numbers.is_empty() && rng.bool() => {
                let number = rng.choice(&mut nodes.numbers)?;
                *number = if rng.bool() { *number % 64 } else { number.wrapping_add_signed(nudge) };
                Some("number")
            }
            Record::Nodes(nodes) => {
                let (at, words) =
                    (rng.choice(0..nodes.zones.len())?, nodes.keys.len() / nodes.zones.len());
                nodes.keys.drain(at * words..(at + 1) * words);
                nodes.frames.remove(at);
                nodes.zones.remove(at);
                nodes.numbers.drain(at.min(nodes.numbers.len())..(at + 1).min(nodes.numbers.len()));
                Some("state")
            }
            Record::Zone(codes) => {
                let code = rng.choice(codes)?;
                *code = if *code == 0 { 2 } else { code.saturating_sub(nudge.abs()) };
                Some("zone")
            }
            Record::Frame(frame) if !frame.cuts.is_empty() && rng.bool() => {
                frame.cuts.pop().map(|_| "cut")
            }
            Record::Frame(frame) => {
                let bounds = &mut rng.choice(&mut frame.clocks)?.1;
                let bound = rng.choice([&mut bounds.lower, &mut bounds.upper])?;
                *bound = bound.saturating_sub(nudge.abs());
                Some("clock bound")
            }
            Record::Invariant(opening) => {
                let field = &mut rng.choice(&mut opening.fields)?.1;
                field.zero = field.zero.wrapping_add(nudge);
                Some("field")
            }
            Record::Run(run) if rng.bool() => {
                let delays =
                    run.steps.iter_mut().map(|step| &mut step.delay).chain([&mut run.wait]);
                let delay = rng.choice(Vec::from_iter(delays.flatten()))?;
                *delay = delay.saturating_add(nudge);
                Some("delay")
            }
            Record::Run(run) => {
                run.steps.remove(rng.choice(0..run.steps.len())?);
                Some("step")
            }
            Record::End | Record::Symmetries(_) => None,
        }
    }
}

/// An answer that differs from a right one.
fn falsified(answer: &Answer, rng: &mut Rng) -> Answer {
    let Answer::Computed(values) = answer else {
        return if *answer == Answer::Satisfied { Answer::Violated } else { Answer::Satisfied };
    };
    let mut values = values.clone();
    let value = rng.choice(&mut values).unwrap();
    let others = ["none", "unbounded", "0", "<=0", ">=0", "[0, 0]", "[0, inf)"];
    let near = edited(value, rng).filter(|_| rng.u8(..4) > 0);
    *value = near.unwrap_or_else(|| {
        rng.choice(Vec::from_iter(others.iter().filter(|it| *it != value))).unwrap().to_string()
    });
    Answer::Computed(values)
}

/// The text with one digit, or the strictness of one bound, changed.
fn edited(text: &str, rng: &mut Rng) -> Option<String> {
    let swaps = [
        ("<=", "<"),
        (">=", ">"),
        ("< ", "<= "),
        ("> ", ">= "),
        ("1", "2"),
        ("2", "1"),
        ("3", "4"),
        ("4", "3"),
        (" 0", " 1"),
    ];
    let sites = swaps
        .iter()
        .flat_map(|&(from, to)| text.match_indices(from).map(move |(at, _)| (at, from, to)));
    let (at, from, to) = rng.choice(Vec::from_iter(sites))?;
    Some([&text[..at], to, &text[at + from.len()..]].concat())
}

fn accepted(model: &Model, bytes: &[u8], options: &Options) -> Option<Verdict> {
    match model.verify_stream(bytes, options, &mut ()) {
        Verification::Accepted { verdict, .. } => Some(verdict),
        _ => None,
    }
}

#[test]
fn no_false_claim_is_accepted() {
    let (mut refusals, mut false_claims) = (BTreeMap::<_, usize>::new(), 0);
    for seed in seeds(60) {
        let (Sample { text, model, options, outcomes, .. }, mut rng) =
            (sample(seed, false), Rng::with_seed(seed));
        let files = Vec::from_iter(outcomes.iter().filter_map(|it| File::of(it, &text)));
        for (file, round) in files.iter().flat_map(|file| (0..8).map(move |round| (file, round))) {
            let mut file = file.clone();
            if let Some(kind) = (round > 0).then(|| file.damage(&mut rng)).flatten() {
                let is_refused = accepted(&model, &file.bytes(&text), &options).is_none();
                *refusals.entry(kind).or_default() += usize::from(is_refused);
            }
            // The proof stays, and is offered for a false claim about its own or another query.
            if round % 2 == 1 {
                file.statement = rng.choice(&files).unwrap().statement.clone();
            }
            file.statement.answer = falsified(&file.statement.answer, &mut rng);
            assert_eq!(
                accepted(&model, &file.bytes(&text), &options),
                None,
                "seed {seed}: {:?}",
                file.statement
            );
            false_claims += 1;
        }
    }
    println!("{false_claims} false claims; refusals of true ones: {refusals:?}");
    for kind in ["state", "zone", "delay", "step", "number", "clock bound", "cut", "field"] {
        assert!(refusals.get(kind) > Some(&3), "{kind}: {refusals:?}");
    }
}

#[test]
fn evidence_does_not_outlive_its_claim() {
    let mut overturned = 0;
    for seed in seeds(60) {
        let (Sample { format, text, mut options, outcomes, .. }, mut rng) =
            (sample(seed, false), Rng::with_seed(seed));
        options.evidence = false;
        let files =
            Vec::from_iter(outcomes.iter().filter_map(|it| Some((it, File::of(it, &text)?))));
        for text in (0..12).filter_map(|_| edited(&text, &mut rng.fork())) {
            let Ok(model) = parsed(&text, format) else { continue };
            let now = model.check(files.iter().map(|(old, _)| &old.query), &options);
            for ((old, file), new) in files.iter().zip(now) {
                if new.verdict.is_decided() && new.verdict != old.verdict {
                    assert_eq!(
                        accepted(&model, &file.bytes(&text), &options),
                        None,
                        "seed {seed}: {}\n{text}",
                        old.query
                    );
                    overturned += 1;
                }
            }
        }
    }
    println!("{overturned} claims overturned");
    assert!(overturned > 50);
}

#[test]
fn a_file_that_is_cut_off_or_has_a_wrong_byte_is_rejected() {
    let Sample { text, model, options, outcomes, .. } = sample(1, false);
    let all = outcomes.iter().filter_map(|it| File::of(it, &text)).map(|file| file.bytes(&text));
    let whole = all.min_by_key(|bytes| bytes.len().abs_diff(500)).unwrap();
    let body = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    assert!(accepted(&model, &whole, &options).is_some());
    assert_eq!(accepted(&model, &[&whole[..], &[0]].concat(), &options), None);
    for at in 0..whole.len() {
        assert_eq!(accepted(&model, &whole[..at], &options), None, "cut off at {at}");
        let mut bytes = whole.clone();
        bytes[at] ^= 4;
        assert!(at < body || accepted(&model, &bytes, &options).is_none(), "byte {at}");
    }
}
