//! The runs that a claim is about, and the ways in which an infinite one can be accepted.

use std::borrow::Cow;

use horolog_model::{Network, Predicate};
use horolog_omega::{Acceptance, Automaton, Formula};

use super::fault::{Result, unsupported};

/// The marks of an edge of the [`Graph`](super::Graph), one bit each.
pub type Colours = u64;

/// The colour of the steps that an accepted run takes infinitely many of.
pub const STEP: Colours = 1;
/// The colour that shows time passing.
pub const TICK: Colours = 2;
/// A query's own colours start at this bit.
pub(crate) const FIRST_OWN: u32 = 2;

/// The most cases that an acceptance condition may fall into.
const MAX_CASES: usize = 4096;

/// What makes a run one of those in question.
pub enum Watch {
    /// It reaches the predicate.
    Reach(Predicate),
    /// It is maximal, and never meets `forbidden`: from its start, or from where `trigger` holds.
    Stay {
        /// The premise of `-->`.
        trigger: Option<Predicate>,
        /// What it keeps clear of.
        forbidden: Predicate,
    },
    /// It takes infinitely many steps, and meets each predicate infinitely often.
    Recur(Vec<Predicate>),
    /// The automaton accepts its word over these propositions.
    Automaton(Automaton, Vec<Predicate>),
    /// Its word over these propositions breaks the formula. This serves single runs only.
    Breach(Formula, Vec<Predicate>),
}

/// Some runs of a model.
pub struct Question {
    /// Which.
    pub watch: Watch,
    /// Whether time has to diverge on them.
    pub diverges: bool,
}

/// One way for an infinite path to be accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    /// It has each of these colours infinitely often,
    pub inf: Colours,
    /// and each of these finitely often.
    pub fin: Colours,
}

/// The disjunctive normal form.
fn cases_of(condition: &Acceptance) -> Result<Vec<Case>> {
    let (all, parts) = match condition {
        Acceptance::Inf(it) => return Ok(vec![Case { inf: it.mask() << FIRST_OWN, fin: 0 }]),
        Acceptance::Fin(it) => return Ok(vec![Case { inf: 0, fin: it.mask() << FIRST_OWN }]),
        Acceptance::And(parts) => (true, parts),
        Acceptance::Or(parts) => (false, parts),
    };
    let mut cases = Vec::from_iter(all.then_some(Case { inf: 0, fin: 0 }));
    for part in parts {
        let more = cases_of(part)?;
        if all {
            let both =
                |a: Case| more.iter().map(move |b| Case { inf: a.inf | b.inf, fin: a.fin | b.fin });
            cases = cases.into_iter().flat_map(both).filter(|it| it.inf & it.fin == 0).collect();
        } else {
            cases.extend(more);
        }
        cases.sort_unstable();
        cases.dedup();
        if cases.len() > MAX_CASES {
            return Err(unsupported(format!(
                "the acceptance condition has over {MAX_CASES} cases"
            )));
        }
    }
    Ok(cases)
}

/// Whether some atom of the predicate passes the test.
pub(crate) fn has_atom(predicate: &Predicate, test: impl Fn(&Predicate) -> bool) -> bool {
    let mut found = false;
    predicate.for_each_atom(&mut |atom| found |= test(atom));
    found
}

impl Question {
    /// The runs that reach a goal.
    pub fn reach(goal: Predicate) -> Self {
        Self { watch: Watch::Reach(goal), diverges: false }
    }

    /// What the invariants have to rule out, one invariant each. `None` is the goal of
    /// [`Watch::Reach`], which needs no numbers.
    pub fn cases(&self) -> Result<Vec<Option<Case>>> {
        let own = match &self.watch {
            Watch::Reach(_) => return Ok(vec![None]),
            Watch::Stay { .. } => vec![Case { inf: 0, fin: 0 }],
            Watch::Recur(all) if all.len() <= (Colours::BITS - FIRST_OWN) as usize => {
                vec![Case { inf: ((1 << all.len()) - 1) << FIRST_OWN, fin: 0 }]
            }
            Watch::Recur(_) => return Err(unsupported("`buchi` has more than 62 predicates")),
            Watch::Automaton(automaton, _) => cases_of(automaton.acceptance())?,
            Watch::Breach(..) => unreachable!("a formula is translated for claims about all runs"),
        };
        let always = if self.diverges { STEP | TICK } else { STEP };
        Ok(own.into_iter().map(|case| Some(Case { inf: case.inf | always, ..case })).collect())
    }

    /// All its predicates.
    pub fn predicates(&self) -> Vec<&Predicate> {
        match &self.watch {
            Watch::Reach(goal) => vec![goal],
            Watch::Stay { trigger, forbidden } => trigger.iter().chain([forbidden]).collect(),
            Watch::Recur(all) | Watch::Automaton(_, all) | Watch::Breach(_, all) => {
                all.iter().collect()
            }
        }
    }

    /// The network without the meta variables and doubles that these runs do not depend on.
    pub fn trim<'n>(&self, network: &'n Network) -> Cow<'n, Network> {
        let mut observed = Vec::new();
        self.predicates().iter().for_each(|it| it.for_each_expr(&mut |expr| observed.push(expr)));
        horolog_model::trim(network, &observed)
    }

    /// Whether one of them compares a clock.
    pub fn reads_clocks(&self) -> bool {
        self.predicates().iter().any(|p| has_atom(p, |atom| matches!(atom, Predicate::Clock(_))))
    }

    /// The number of values of the [`watch_cell`](super::Model::watch_cell).
    pub fn watch_states(&self) -> usize {
        match &self.watch {
            Watch::Automaton(automaton, _) => 2 * automaton.states().len().max(1),
            _ => 2,
        }
    }

    /// What a run may not meet once it is held to it.
    pub(crate) fn forbidden(&self) -> Option<&Predicate> {
        if let Watch::Stay { forbidden, .. } = &self.watch { Some(forbidden) } else { None }
    }
}
