//! Reads the states of a HOA file, and makes the automaton.

use std::collections::{BTreeMap, BTreeSet};

use super::header::{Header, Mark};
use super::tokens::{Token, Tokens};
use crate::acceptance::{Acceptance, Colour, MAX_COLOURS};
use crate::automaton::Automaton;
use crate::bdd::{Bdd, Bdds};
use crate::degeneralise::{WideArc, fit_colours};
use crate::error::{Result, invalid, unsupported};
use crate::graph::{Arc, Graph};
use crate::resources::{Stop, with_stack};

/// An edge with the numbers that the file uses.
struct WrittenEdge {
    label: Bdd,
    target: u32,
    /// In rising order.
    sets: Vec<u32>,
}

impl WrittenEdge {
    fn has(&self, (set, complemented): Mark) -> bool {
        self.sets.binary_search(&set).is_ok() != complemented
    }
}

impl Automaton {
    /// Reads one automaton in the Hanoi Omega-Automata format, version 1.
    ///
    /// It is not [simplified](Self::simplified). Marks on states move to the edges that leave
    /// them, and each set or complement of a set that the condition names becomes a colour.
    pub fn from_hoa(text: &str, stop: Stop) -> Result<Self> {
        let mut tokens = Tokens::new(text)?;
        with_stack(tokens.depth(), || {
            let bdds = &mut Bdds::new(stop);
            let mut header = Header::read(&mut tokens, bdds)?;
            let states = read_states(&mut header, &mut tokens, bdds)?;
            match tokens.peek() {
                Token::EndOfFile => {}
                Token::Header("HOA") => {
                    return unsupported("the file has more than one automaton", tokens.span());
                }
                _ => return tokens.expected("the end of the file"),
            }
            Self::new(assemble(&header, &states, bdds)?, header.propositions, bdds)
        })
    }
}

/// Reads up to and including `--END--`.
fn read_states(
    header: &mut Header,
    tokens: &mut Tokens,
    bdds: &mut Bdds,
) -> Result<BTreeMap<u32, Vec<WrittenEdge>>> {
    let mut states = BTreeMap::new();
    while tokens.peek() == Token::Header("State") {
        tokens.advance();
        let state_label = read_label(header, tokens, bdds)?;
        let span = tokens.span();
        let state = tokens.index("state", header.states)?;
        tokens.string()?;
        let state_sets = read_sets(header, tokens, Vec::new())?;
        let explicit = state_label.is_none() && tokens.peek() == Token::Symbol("[");
        let mut edges = Vec::new();
        while let Token::Symbol("[") | Token::Number(_) = tokens.peek() {
            bdds.watch.check()?;
            let start = tokens.span();
            let label = read_label(header, tokens, bdds)?;
            if label.is_some() && state_label.is_some() {
                return invalid("an edge of a state with a label cannot have its own", start);
            } else if label.is_some() != explicit {
                return invalid("either all edges of a state have a label, or none has", start);
            }
            let target = tokens.target(header.states)?;
            let sets = read_sets(header, tokens, state_sets.clone())?;
            edges.push(WrittenEdge {
                label: label.or(state_label).unwrap_or(Bdd::TRUE),
                target,
                sets,
            });
        }
        if !explicit && state_label.is_none() && !edges.is_empty() {
            let (count, found) = (header.propositions.len() as u32, edges.len());
            if 1usize.checked_shl(count) != Some(found) {
                let message = format!("edges without labels need to be 2^{count}, not {found}");
                return invalid(message, span);
            }
            for (letter, edge) in edges.iter_mut().enumerate() {
                edge.label = (0..count).rfold(Bdd::TRUE, |rest, index| match letter >> index & 1 {
                    0 => bdds.branch(index, rest, Bdd::FALSE),
                    _ => bdds.branch(index, Bdd::FALSE, rest),
                });
            }
        }
        edges.retain(|edge| edge.label != Bdd::FALSE);
        if states.insert(state, edges).is_some() {
            return invalid(format!("state {state} is defined twice"), span);
        }
    }
    if tokens.eat("--END--") { Ok(states) } else { tokens.expected("`State:` or `--END--`") }
}

fn read_label(header: &mut Header, tokens: &mut Tokens, bdds: &mut Bdds) -> Result<Option<Bdd>> {
    if !tokens.eat("[") {
        return Ok(None);
    }
    let label = header.label(tokens, bdds, 0)?;
    tokens.expect("]")?;
    Ok(Some(label))
}

/// Adds to `sets` those in braces, if any follow.
fn read_sets(header: &Header, tokens: &mut Tokens, mut sets: Vec<u32>) -> Result<Vec<u32>> {
    if tokens.eat("{") {
        while !tokens.eat("}") {
            sets.push(tokens.index("acceptance set", Some(header.sets))?);
        }
    }
    sets.sort_unstable();
    Ok(sets)
}

fn assemble(
    header: &Header,
    states: &BTreeMap<u32, Vec<WrittenEdge>>,
    bdds: &Bdds,
) -> Result<Graph> {
    // Only states that are mentioned take room, however many the header declares.
    let targets = states.values().flatten().map(|edge| &edge.target);
    let mentioned: BTreeSet<_> = states.keys().chain(&header.initial).chain(targets).collect();
    let mentioned = Vec::from_iter(mentioned.into_iter().copied());
    let number = |state: u32| mentioned.partition_point(|&other| other < state);
    let initial: BTreeSet<usize> = header.initial.iter().map(|&state| number(state)).collect();
    let initial = Vec::from_iter(initial);
    let edges = mentioned.iter().map(|state| states.get(state).into_iter().flatten());

    let mark = |colour: Colour| header.marks.values[colour.0 as usize];
    let mut marks = Vec::new();
    header.acceptance.for_each_atom(&mut |colour, _| marks.push(mark(colour)));
    marks.sort_unstable();
    marks.dedup();
    let colours = |edge: &'_ WrittenEdge, present: bool| -> Vec<u32> {
        let indices = (0..).zip(&marks).filter(|(_, mark)| edge.has(**mark) == present);
        indices.map(|(index, _)| index).collect()
    };

    if marks.len() <= MAX_COLOURS as usize {
        let arc = |edge: &WrittenEdge| Arc {
            label: edge.label,
            target: number(edge.target),
            colours: colours(edge, true).into_iter().map(|index| Colour(index).mask()).sum(),
        };
        let acceptance = header.acceptance.map(false, &|colour, fin| {
            let index = marks.partition_point(|&other| other < mark(colour));
            Acceptance::atom(Colour(index as u32), fin)
        });
        Ok(Graph { initial, arcs: edges.map(|e| e.map(arc).collect()).collect(), acceptance })
    } else if matches!(&header.acceptance, Acceptance::And(parts)
        if parts.iter().all(|part| matches!(part, Acceptance::Inf(_))))
    {
        let arc = |edge: &WrittenEdge| {
            bdds.watch.check()?;
            let missed = colours(edge, false);
            Ok(WideArc { label: edge.label, target: number(edge.target), missed })
        };
        let arcs: Vec<Vec<_>> = edges.map(|e| e.map(arc).collect()).collect::<Result<_>>()?;
        fit_colours(&initial, &arcs, &bdds.watch)
    } else {
        let message = format!(
            "more than {MAX_COLOURS} acceptance sets are supported only for generalised Büchi"
        );
        unsupported(message, header.acceptance_span.clone())
    }
}
