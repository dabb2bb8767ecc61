//! A converted network gives the verdicts of the original, and Munta's evidence for them holds.

use horolog::{Model, Options, Queries, Target, Verdict};

use crate::certificate::check;
use crate::compare::Tally;
use crate::generate::Family;
use crate::model::Format;
use crate::probe::{lively, probes};

const TARGETS: [(Target, horolog::Format); 3] = [
    (Target::Munta, horolog::Format::Munta),
    (Target::Tchecker, horolog::Format::Tchecker),
    (Target::Xta, horolog::Format::UppaalXta),
];

/// The text of a random network, the model, and queries of which the first only looks for errors.
fn case(seed: u64) -> (String, Model, Vec<String>) {
    let source = seed as usize % 3;
    let format = [Format::Muntax, Format::Tck, Format::Xta][source];
    let mut generator = lively(seed, format, [0, 5, 10, 16][seed as usize % 4]);
    let mut queries = probes(generator.network());
    let families = [Family::Reachability, Family::Values, Family::MaximalRuns, Family::Buchi];
    queries.extend(families.iter().chain(&families).map(|&family| generator.query(family)));
    let (network, text) = (generator.network(), generator.network().text());
    let texts = queries.iter().map(|query| network.query_text(query));
    let first = ["A[] true", "A[] not deadlock"].map(String::from);
    let model = Model::parse("original", &text, TARGETS[source].1).unwrap();
    (text, model, first.into_iter().chain(texts).collect())
}

fn list<'a>(model: &'a Model, texts: &[String]) -> Queries<'a> {
    let mut queries = Queries::new(model);
    texts.iter().for_each(|text| queries.add(text));
    queries
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("HOROLOG_SEEDS").map_or(usual, |text| text.parse().expect("a number"))
}

#[test]
fn conversions_keep_verdicts_and_errors() {
    let (options, mut tally) = (Options::default(), Tally::new());
    for seed in seeds(90) {
        let (text, model, texts) = case(seed);
        let queries = list(&model, &texts);
        let before = queries.check(&options, &mut ());
        for (target, format) in TARGETS {
            let conversion = match queries.convert(target, &options, &mut ()) {
                Ok(conversion) => conversion,
                Err(refusal) => {
                    assert!(!refusal.text.contains("cannot read"), "seed {seed}: {refusal}");
                    continue;
                }
            };
            *tally.entry(["muntax", "tck", "xta"][target as usize]).or_default() += 1;
            let converted = Model::parse("converted", &conversion.text, format).unwrap();
            let context = || format!("seed {seed}\n{text}\n{}", conversion.text);
            // Where an error is reachable, a query may meet either it or a witness.
            if let Verdict::Error(_) = before[0].verdict {
                let after = converted.check(["A[] true"], &options).remove(0).verdict;
                assert!(matches!(after, Verdict::Error(_)), "{after:?}, {}", context());
                continue;
            }
            for (old, new) in before.iter().zip(&conversion.queries) {
                if let (true, Ok(new)) = (old.verdict.is_decided(), new) {
                    let after = converted.check([new], &options).remove(0).verdict;
                    assert_eq!(old.verdict, after, "{}\n{new}\n{}", old.query, context());
                    *tally.entry("verdicts").or_default() += 1;
                }
            }
        }
    }
    println!("{tally:?}");
    for (kind, least) in [("muntax", 30), ("tck", 50), ("xta", 50), ("verdicts", 1000)] {
        assert!(tally[kind] >= least, "{tally:?}");
    }
}

#[test]
fn certificates_pass_a_plain_checker() {
    let (options, mut tally) = (Options::default(), Tally::new());
    for seed in seeds(150) {
        let (text, model, texts) = case(seed);
        let queries = list(&model, &texts);
        for (index, outcome) in queries.check(&options, &mut ()).iter().enumerate() {
            let context = || format!("seed {seed}: {}\n{text}", outcome.query);
            match queries.munta_evidence(index, &outcome.verdict, &options, &mut ()) {
                Ok(files) => {
                    let flags = files.claim.options();
                    let result = check(&files.model, &files.renaming, &files.certificate, flags);
                    assert_eq!(result, Ok(()), "{}", context());
                    *tally.entry(flags).or_default() += 1;
                }
                Err(refusal) => assert!(!refusal.text.contains("bug"), "{}", context()),
            }
        }
    }
    println!("{tally:?}");
    for (kind, least) in [("-i 3", 100), ("-i 3 -dc", 3), ("-i 4", 20)] {
        assert!(tally[kind] >= least, "{tally:?}");
    }
}
