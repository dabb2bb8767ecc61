//! Pictures of models.

use horolog_model::Network;
use horolog_model::pita::{Automaton, Query};
use horolog_polita::Answer;
use horolog_search::Budget;
use horolog_timed::{Move, Verdict};
use horolog_write::{Automata, Diagram, diagrams_dot, diagrams_svg};

use crate::model::Content;
use crate::polynomial::polita_options;
use crate::watch::watched_task;
use crate::{Message, Model, Observer, Options};

/// Graphviz needs minutes for a zone graph of this size.
const MAX_ZONES: usize = 2000;

/// What to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drawing {
    /// As SVG, the cells of a `.pita` model with two variables, and where each state can be.
    Cells,
    /// As DOT, the minimal automaton of the untimed language of a `.pita` model.
    Language,
    /// The automata, each template once.
    Automata(Medium),
    /// The zone graph of a small network, or the reachability graph of a small net.
    Zones(Medium),
}

/// The language of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Medium {
    /// SVG, with the user's layout where the model has one.
    Svg,
    /// DOT, for Graphviz to lay out.
    Dot,
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot draw the model: {0}")]
pub struct NoPicture(pub String);

impl Medium {
    fn render(self, diagrams: &[Diagram]) -> Result<String, String> {
        match self {
            Self::Svg => diagrams_svg(diagrams).map_err(|reason| format!("{reason}; ask for DOT")),
            Self::Dot => Ok(diagrams_dot(diagrams)),
        }
    }
}

impl Model {
    /// The picture that tells most about a model of this kind.
    pub fn usual_drawing(&self, medium: Medium) -> Drawing {
        match (&self.content, medium) {
            (Content::Polynomial(_), Medium::Svg) => Drawing::Cells,
            (Content::Polynomial(_), Medium::Dot) => Drawing::Language,
            (Content::Network(net), _) if net.network.rules.untimed => Drawing::Zones(medium),
            (Content::Network(_), _) => Drawing::Automata(medium),
        }
    }

    /// The text of a picture, computed within the limits of `options`.
    pub fn draw(
        &self,
        drawing: Drawing,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<String, NoPicture> {
        let picture = watched_task(options, observer, |budget| match (drawing, &self.content) {
            (Drawing::Automata(medium), _) => {
                self.has_automata()?;
                medium.render(self.automata().diagrams())
            }
            (Drawing::Zones(medium), Content::Network(document)) => {
                medium.render(&[self.zones(&document.network, budget)?])
            }
            (Drawing::Zones(_), _) => Err("a `.pita` model has cells, not zones".into()),
            (_, Content::Network(_)) => Err("only `.pita` models have this picture".into()),
            (Drawing::Cells, Content::Polynomial(document)) => cells(&document.automaton, budget),
            (Drawing::Language, Content::Polynomial(document)) => {
                language(&document.automaton, options, budget)
            }
        });
        picture.map_err(NoPicture)
    }

    pub(crate) fn automata(&self) -> Automata<'_> {
        match &self.content {
            Content::Network(document) => Automata::of_network(&document.network),
            Content::Polynomial(document) => {
                Automata::of_polynomial("automaton", &document.automaton)
            }
        }
    }

    fn has_automata(&self) -> Result<(), String> {
        let Content::Network(document) = &self.content else { return Ok(()) };
        match &document.network {
            net if net.rules.untimed => Err("a Petri net has no automata".into()),
            Network { processes, unsupported: Some(reason), .. } if processes.is_empty() => {
                Err(Message::new(&self.sources, reason).to_string())
            }
            _ => Ok(()),
        }
    }

    fn zones(&self, network: &Network, budget: &Budget) -> Result<Diagram, String> {
        let nodes =
            horolog_timed::zone_graph(network, MAX_ZONES, budget).map_err(|end| match end {
                Verdict::Unsupported(reason) | Verdict::Error(reason) => {
                    Message::new(&self.sources, &reason).to_string()
                }
                Verdict::Unknown(reason) => reason,
                _ => unreachable!("nothing was asked"),
            })?;
        let is_net = network.rules.untimed;
        let mut diagram = Diagram::new(if is_net { "reachability graph" } else { "zone graph" });
        for node in &nodes {
            let locations = node.discrete.locations.iter().filter(|_| !is_net);
            let locations: Vec<_> =
                locations.map(|at| format!("{}.{}", at.name, at.value)).collect();
            // A marking is known by its places with tokens.
            let variables =
                node.discrete.variables.iter().filter(|one| !is_net || one.value != "0");
            let variables: Vec<_> =
                variables.map(|one| format!("{}={}", one.name, one.value)).collect();
            let (locations, variables) = (locations.join(", "), variables.join(", "));
            diagram.add_state(node.initial, &locations, &variables, &node.zone.join("\n"));
        }
        let mover = |one: &Move| {
            let process = Some(&*one.process).filter(|_| !is_net);
            Vec::from_iter(process.into_iter().chain(one.label.as_deref())).join(": ")
        };
        for (source, node) in nodes.iter().enumerate() {
            for (moves, target) in &node.steps {
                let lines: Vec<_> = moves.iter().map(mover).collect();
                diagram.add_step(source, *target, &lines.join("\n"));
            }
        }
        Ok(diagram)
    }
}

fn cells(automaton: &Automaton, budget: &Budget) -> Result<String, String> {
    let picture = horolog_polita::picture(automaton, budget).map_err(|why| why.to_string())?;
    Ok(horolog_write::cells_svg(automaton, &picture))
}

fn language(automaton: &Automaton, options: &Options, budget: &Budget) -> Result<String, String> {
    let outcome =
        horolog_polita::check(automaton, &Query::Language, &polita_options(options), budget);
    match outcome.answer.map_err(|why| why.to_string())? {
        Answer::Language(language) => Ok(horolog_write::language_dot(&language)),
        _ => unreachable!("the query asks for the language"),
    }
}
