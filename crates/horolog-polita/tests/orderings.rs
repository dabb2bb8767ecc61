//! Whole answers against a plain explicit checker, on seeded random models.
//!
//! In these models each atom holds exactly if two variables, or a variable and 0, 1 or 2, are in
//! some order, however non-linear it looks. So the orderings of the variables and these constants
//! are a bisimulation, which the oracle explores with neither cells nor deferred updates.

use std::collections::HashMap;

use fastrand::Rng;
use horolog_algebra::{Rational, Stop};
use horolog_evidence::{Claim, Evidence, Proof};
use horolog_model::FileId;
use horolog_model::pita::{Automaton, Formula, Quantifier, Query, StateId};
use horolog_polita::{Answer, Options, check};
use horolog_search::Budget;

#[derive(Clone, Copy)]
struct Variable {
    name: &'static str,
    level: usize,
    auxiliary: bool,
}

struct Generator {
    rng: Rng,
    variables: Vec<Variable>,
    states: usize,
}

impl Generator {
    fn pick(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        self.rng.choice(self.variables.iter().copied().filter(test).collect::<Vec<_>>())
    }

    /// A constant, a variable below `level`, or, if that is `allowed`, a clock of the level.
    fn operand(&mut self, level: usize, allowed: bool) -> (String, bool) {
        let other = self.pick(|v| v.level < level && !v.auxiliary || allowed && v.level == level);
        match other.filter(|_| self.rng.u8(..3) > 0) {
            Some(other) => (other.name.into(), other.level == level),
            None => (self.rng.u8(..3).to_string(), false),
        }
    }

    fn condition(&mut self, level: usize, depth: usize) -> String {
        if depth > 0 && self.rng.bool() {
            let [a, b] = [(); 2].map(|()| self.condition(level, depth - 1));
            return format!("({a} {} {b})", self.rng.choice(["&&", "||", "imply"]).unwrap());
        }
        let level = if self.rng.bool() { level } else { self.rng.usize(1..=level) };
        let a = self.pick(|v| v.level == level).unwrap().name;
        let (b, bare) = self.operand(level, true);
        let relation = self.rng.choice(["<", "<=", "==", "!=", ">=", ">"]).unwrap();
        match if bare { 0 } else { self.rng.u8(..6) } {
            1 => format!("{a}^3 {relation} {b}^3"),
            2 => format!("({a} - {b})*({a}^2 + 1) {relation} 0"),
            _ => format!("{a} {relation} {b}"),
        }
    }

    fn formula(&mut self, level: usize, depth: usize) -> String {
        if depth == 0 {
            let state = self.rng.usize(..self.states);
            return match self.rng.u8(..7) {
                0 => "deadlock".into(),
                1 => "final".into(),
                2 | 3 => self.condition(level, 1),
                4 => format!("!s{state}"),
                _ => format!("(s{state} && {})", self.condition(level, 1)),
            };
        }
        let [a, b] = [depth - 1, self.rng.usize(..depth)].map(|depth| self.formula(level, depth));
        match self.rng.u8(..9) {
            0 => format!("E[{a} U {b}]"),
            1 => format!("A[{a} U {b}]"),
            2 => format!("({a} --> {b})"),
            3 => format!("(E<> {a} && {b})"),
            _ => format!("({} {a})", self.rng.choice(["E<>", "A[]", "E[]", "A<>"]).unwrap()),
        }
    }
}

fn random_model(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (top, states) = (rng.usize(1..=3), rng.usize(2..=5));
    let (mut text, mut variables) = (String::new(), Vec::new());
    let has_parameter = rng.u8(..4) == 0;
    if has_parameter {
        text += "param p in [0, 2];\n";
        variables.push(Variable { name: "p", level: 0, auxiliary: false });
    }
    let mains = ["x", "y", "z"].into_iter().zip(1..=top).map(|(name, level)| (name, level, false));
    let others = ["u", "v"].map(|name| (name, rng.usize(1..=top), true));
    let room = (4 - top - variables.len()).min(2);
    for (name, level, auxiliary) in mains.chain(others.into_iter().take(rng.usize(..=room))) {
        text += &format!("{} {name} level {level};\n", if auxiliary { "aux" } else { "clock" });
        variables.push(Variable { name, level, auxiliary });
    }
    let mut g = Generator { rng: rng.fork(), variables, states };
    let levels: Vec<_> = (0..states).map(|state| rng.usize(1..=top).min(1 + 2 * state)).collect();
    for (state, &level) in levels.iter().enumerate() {
        let role = [" initial", " final"].get(state).unwrap_or(&"");
        let runs = g.pick(|v| v.level == level).unwrap().name;
        let invariant = if rng.u8(..3) == 0 { g.condition(level, 1) } else { "true".into() };
        text += &format!("state s{state} level {level}{role} runs {runs} while {invariant};\n");
    }
    for edge in 0..rng.usize(states..=2 * states) {
        let (source, target) =
            (edge % states, if edge < states { edge + 1 } else { rng.usize(..) });
        let target = target % states;
        let label = rng.choice(["", " on a", " on b"]).unwrap();
        text += &format!("s{source} -> s{target}{label} when {}", g.condition(levels[source], 1));
        let lesser = levels[source].min(levels[target]);
        let mut lead = " do";
        for v in g.variables.clone() {
            if (1..=lesser).contains(&v.level) && rng.u8(..4) == 0 {
                let (value, _) = g.operand(v.level, v.auxiliary || v.level == lesser);
                text += &format!("{} {} := {value}", std::mem::replace(&mut lead, ","), v.name);
            }
        }
        text += ";\n";
    }
    for depth in [1, 1, 1, 2, 2, 3] {
        let prefix =
            if has_parameter { rng.choice(["forall p.", "exists p."]).unwrap() } else { "" };
        text += &format!("query {prefix} {};\n", g.formula(top, depth));
    }
    let word: Vec<_> = (0..rng.usize(..4)).map(|_| rng.choice(["a", "b"]).unwrap()).collect();
    text + &format!("query accepts \"{}\";\nquery language;\n", word.join(" "))
}

/// Values are in units of `1/UNIT`. Those between 2 and 3 stand for all above 2.
const UNIT: i32 = 16;

type Configuration = (StateId, Vec<i32>);

/// The representative of an ordering, with even values.
fn canonical(values: &[i32]) -> Vec<i32> {
    let lower = |v: i32| (v / UNIT * UNIT + 1..=v).filter(|other| values.contains(other)).count();
    values.iter().map(|&v| v / UNIT * UNIT + 2 * lower(v) as i32).collect()
}

struct Oracle<'a> {
    automaton: &'a Automaton,
    nodes: Vec<Configuration>,
    starts: usize,
    delays: Vec<Option<usize>>,
    edges: Vec<Vec<(Option<&'a str>, usize)>>,
    diverges: Vec<bool>,
}

fn plainly(formula: &Formula, values: &[i32]) -> bool {
    match formula {
        Formula::Constant(value) => *value,
        Formula::Atom(atom) => {
            let at = |v: i32| Rational::from(v) / Rational::from(UNIT);
            let value = atom.poly.substitute(&|var| at(values[var.0]).into(), Stop::NEVER).unwrap();
            atom.relation.admits(value.constant().unwrap().cmp(&Rational::ZERO))
        }
        Formula::Not(inner) => !plainly(inner, values),
        Formula::And(parts) => parts.iter().all(|part| plainly(part, values)),
        Formula::Or(parts) => parts.iter().any(|part| plainly(part, values)),
        _ => unreachable!("no guard holds it"),
    }
}

impl<'a> Oracle<'a> {
    fn new(automaton: &'a Automaton) -> Self {
        let parameters = [0, 2, UNIT, UNIT + 2, 2 * UNIT];
        let starts = if automaton.parameters().count() == 0 { 1 } else { parameters.len() };
        let others = vec![0; automaton.variables.len() - 1];
        let start = |&first| (automaton.initial, [&[first], &others[..]].concat());
        let mut nodes: Vec<Configuration> = parameters[..starts].iter().map(start).collect();
        let mut numbers: HashMap<_, _> = nodes.iter().cloned().zip(0..).collect();
        let (mut delays, mut edges, mut diverges) = (Vec::new(), Vec::new(), Vec::new());
        while let Some((id, values)) = nodes.get(delays.len()).cloned() {
            let mut enter = |id: StateId, values: &[i32]| {
                plainly(&automaton.state(id).invariant, values).then(|| {
                    *numbers.entry((id, canonical(values))).or_insert_with_key(|node| {
                        nodes.push(node.clone());
                        nodes.len() - 1
                    })
                })
            };
            let state = automaton.state(id);
            let now = values[state.runs.0];
            let marks = values.iter().copied().chain([0, UNIT, 2 * UNIT]);
            let on_mark = marks.clone().filter(|&mark| mark == now).count() > 1;
            let next = if on_mark { Some(now + 1) } else { marks.filter(|&mark| mark > now).min() };
            let allowed = plainly(&state.invariant, &values);
            diverges.push(allowed && next.is_none());
            delays.push(next.filter(|_| allowed).and_then(|next| {
                let mut later = values.clone();
                later[state.runs.0] = next;
                enter(id, &later)
            }));
            let enabled =
                automaton.edges.iter().filter(|e| e.source == id && plainly(&e.guard, &values));
            let taken = enabled.filter_map(|edge| {
                let mut after = values.clone();
                for update in &edge.updates {
                    let constant =
                        || i32::try_from(update.value.constant().unwrap().floor()).unwrap();
                    let copied = update.value.as_variable().map(|var| values[var.0]);
                    after[update.clock.0] = copied.unwrap_or_else(|| UNIT * constant());
                }
                let level = automaton.state(edge.target).level;
                let above = automaton.vars().filter(|&var| automaton.variable(var).level() > level);
                above.for_each(|var| after[var.0] = 0);
                Some((edge.label.as_deref(), enter(edge.target, &after)?))
            });
            edges.push(taken.collect());
        }
        Self { automaton, nodes, starts, delays, edges, diverges }
    }

    fn everywhere(&self, value: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..self.nodes.len()).map(value).collect()
    }

    fn least_fixpoint(&self, step: impl Fn(usize, &[bool]) -> bool) -> Vec<bool> {
        let mut set = vec![false; self.nodes.len()];
        loop {
            let next = self.everywhere(|node| step(node, &set));
            if next == set {
                return set;
            }
            set = next;
        }
    }

    fn label(&self, formula: &Formula) -> Vec<bool> {
        let all = |parts: &[Formula]| parts.iter().map(|part| self.label(part)).collect::<Vec<_>>();
        let not = |set: Vec<bool>| self.everywhere(|n| !set[n]);
        match formula {
            Formula::State(id) => self.everywhere(|n| self.nodes[n].0 == *id),
            Formula::Final => self.everywhere(|n| self.automaton.state(self.nodes[n].0).is_final),
            Formula::Deadlock => not(self.least_fixpoint(|n, set| {
                !self.edges[n].is_empty() || self.delays[n].is_some_and(|next| set[next])
            })),
            Formula::Not(inner) => not(self.label(inner)),
            Formula::And(parts) | Formula::Or(parts) => {
                let (sets, any) = (all(parts), matches!(formula, Formula::Or(_)));
                self.everywhere(|n| sets.iter().any(|set| set[n] == any) == any)
            }
            Formula::Until(until) => {
                let (hold, goal) = (self.label(&until.hold), self.label(&until.goal));
                self.least_fixpoint(|n, set| {
                    let next = || self.edges[n].iter().map(|edge| edge.1).chain(self.delays[n]);
                    let forced = !self.diverges[n] && next().all(|next| set[next]);
                    let some = next().any(|next| set[next]);
                    goal[n] || hold[n] && some && (until.runs == Quantifier::Exists || forced)
                })
            }
            _ => self.everywhere(|n| plainly(formula, &self.nodes[n].1)),
        }
    }

    fn accepts(&self, word: &[&str]) -> bool {
        let before = |ends: &dyn Fn(usize) -> bool| {
            self.least_fixpoint(|n, set| {
                let silent = self.edges[n].iter().filter(|edge| edge.0.is_none());
                ends(n) || silent.map(|edge| edge.1).chain(self.delays[n]).any(|next| set[next])
            })
        };
        let finals = self.label(&Formula::Final);
        let set = word.iter().rev().fold(before(&|n| finals[n]), |set, letter| {
            before(&|n| self.edges[n].iter().any(|&(label, to)| label == Some(letter) && set[to]))
        });
        set[..self.starts].contains(&true)
    }

    fn holds(&self, query: &Query) -> bool {
        match query {
            Query::Holds { quantifiers, formula } => {
                let values = &self.label(formula)[..self.starts];
                let all = matches!(quantifiers[..], [(Quantifier::Forall, _)]);
                if all { !values.contains(&false) } else { values.contains(&true) }
            }
            Query::Accepts(word) => self.accepts(&word.iter().map(|s| &s[..]).collect::<Vec<_>>()),
            Query::Language | Query::Unsupported(_) => unreachable!("it is no yes or no"),
        }
    }
}

#[test]
fn answers_agree_with_the_orderings_and_witnesses_replay() {
    let seeds = std::env::var("HOROLOG_SEEDS").map_or(500, |count| count.parse().unwrap());
    let (mut verdicts, mut replayed) = ([0; 2], 0);
    for seed in 0..seeds {
        let model = random_model(seed);
        let document = horolog_read::pita::read(FileId(0), &model).unwrap();
        let (automaton, oracle) = (&document.automaton, Oracle::new(&document.automaton));
        let options = Options { reductions: seed % 4 > 0, ..Options::default() };
        for text in &document.stored_queries {
            let (query, text) = (document.query(text).unwrap(), text.text());
            match check(automaton, &query, &options, &Budget::default()).answer.unwrap() {
                Answer::Verdict { holds, witness } => {
                    assert_eq!(holds, oracle.holds(&query), "{model}{text}");
                    verdicts[usize::from(holds)] += 1;
                    let claim = if holds { Claim::Satisfied } else { Claim::Violated };
                    if horolog_evidence::pita::obstacle(automaton, &query, claim).is_none() {
                        let run = horolog_evidence::pita::Run::new(automaton, &witness.unwrap());
                        let evidence = Evidence::new(&model, text, claim, Proof::PitaRun(run));
                        let result =
                            horolog_evidence::pita::verify(&document, &evidence, Stop::NEVER);
                        assert_eq!(result, Ok(Ok(())), "{model}{}", evidence.to_json());
                        replayed += 1;
                    }
                }
                Answer::Language(language) => {
                    // The bits below the highest one spell each word of up to three letters.
                    for bits in 1u32..16 {
                        let letter = |place| if bits >> place & 1 == 0 { "a" } else { "b" };
                        let word: Vec<_> = (0..bits.ilog2()).map(letter).collect();
                        let end = word.iter().fold(language.states.first(), |state, letter| {
                            let edge = state?.edges.iter().find(|edge| edge.0 == *letter)?;
                            language.states.get(edge.1)
                        });
                        let accepted = end.is_some_and(|state| state.accepting);
                        assert_eq!(accepted, oracle.accepts(&word), "{model}{word:?}");
                    }
                }
                Answer::Parameters(_) => unreachable!("the parameter is quantified"),
            }
        }
    }
    assert!(verdicts.iter().chain([&replayed]).all(|&count| count > seeds / 2));
}
