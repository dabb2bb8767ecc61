//! Random queries on the names of a model.

use fastrand::Rng;
use horolog::Format;

/// A model, and what may be asked about it.
pub struct Sample {
    pub text: String,
    pub format: Format,
    /// Conditions without clocks.
    pub atoms: Vec<String>,
    pub variables: Vec<String>,
    pub clocks: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Family {
    Reachability,
    Deadlock,
    Values,
    MaximalRuns,
    Formulas,
}

pub fn pick<'c, T>(rng: &mut Rng, choices: &'c [T]) -> &'c T {
    &choices[rng.usize(..choices.len())]
}

impl Sample {
    fn predicate(&self, rng: &mut Rng, timed: bool) -> String {
        let [a, b, c] = [(); 3].map(|()| pick(rng, &self.atoms));
        match rng.u8(..7) {
            0 => a.clone(),
            1 => format!("({a} && !({b}))"),
            2 => format!("({a} && ({b} || {c}))"),
            3 => format!("({a} && {b} && {c})"),
            4 if timed && !self.clocks.is_empty() => {
                let (clock, relation) = (pick(rng, &self.clocks), pick(rng, &["<", "==", ">"]));
                format!("({a} && {clock} {relation} {})", rng.u8(..3))
            }
            _ => format!("({a} && {b})"),
        }
    }

    pub fn query(&self, rng: &mut Rng, family: Family) -> String {
        let [p, q] = [(); 2].map(|()| self.predicate(rng, !matches!(family, Family::Formulas)));
        let (a, b) = (pick(rng, &self.atoms), pick(rng, &self.atoms));
        let extremum = pick(rng, &["sup", "inf", "bounds"]);
        let term = pick(rng, &[&self.variables[..], &self.clocks].concat()).clone();
        let choices = match family {
            Family::Reachability => vec![
                format!("E<> {p}"),
                format!("A[] !{p} || !({a})"),
                format!("E<> {p} && {q}"),
                "A[] true".into(),
            ],
            Family::Deadlock => vec![
                "A[] not deadlock".into(),
                format!("E<> deadlock && {a}"),
                format!("E<> deadlock && {p}"),
                format!("E<> (deadlock && {a}) || {p}"),
                format!("A[] {p} imply deadlock"),
            ],
            Family::Values => vec![format!("{extremum}{{{a}}}: {term}")],
            Family::MaximalRuns => vec![
                format!("E[] !{p}"),
                format!("A<> {a}"),
                format!("{a} --> {b}"),
                format!("{p} --> !({a})"),
            ],
            Family::Formulas => vec![
                format!("buchi {a}, {b}"),
                format!("buchi {p}"),
                format!("ltl G(\"{a}\" -> F \"{b}\")"),
                format!("ltl G !\"{p}\""),
                format!("ltl F G \"{a}\" | G F \"{b}\""),
                format!("ltl !\"{a}\" W \"{b}\""),
                format!("ltl G(\"{a}\" -> X \"{a}\" | X X !\"{b}\")"),
            ],
        };
        pick(rng, &choices).clone()
    }
}
