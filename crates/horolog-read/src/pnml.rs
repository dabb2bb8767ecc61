//! Place/transition nets in PNML, as one process whose edges are the transitions.

use std::collections::BTreeMap;

use foldhash::HashMap;
use horolog_model::{
    Action, BinaryOp, CellId, Conjunct, Diagnostic, Edge, EdgeId, EventId, Expr, FileId, Location,
    LocationId, OutOfRange, Place, Process, Rules, Span, Stmt,
};

use crate::lower::{Lowerer, Type};
use crate::syntax::Dialect;
use crate::syntax::tree::Name;
use crate::xml::{self, Element};
use crate::{Document, Result, limits, spelling};

#[derive(Clone, Copy)]
enum Node<'a> {
    Place(CellId),
    Transition(usize),
    /// Another name for the node with this id.
    Reference(Name<'a>),
}

/// A transition, and the tokens that it takes from and gives to each place.
struct Transition<'a> {
    id: Name<'a>,
    weights: BTreeMap<CellId, [i32; 2]>,
}

pub(crate) fn read(file: FileId, source: &str) -> Result<Document> {
    let root = xml::parse(file, source, &["pnml"])?;
    let net = root.required_child("net")?;
    let mut objects = Vec::new();
    collect(net, &mut objects);
    let mut lowerer = Lowerer::for_model(Dialect::Uppaal);
    match extension(net, &objects) {
        Some((span, feature)) => lowerer.abandon(span, &format!("{feature} are not supported")),
        None => build(&mut lowerer, net, &objects)?,
    }
    lowerer.network.to_mut().rules =
        Rules { untimed: true, out_of_range: OutOfRange::Limit, ..Rules::default() };
    Ok(lowerer.finish(Vec::new()))
}

/// What lies on `page` and on the pages within it.
fn collect<'e, 'a>(page: &'e Element<'a>, objects: &mut Vec<&'e Element<'a>>) {
    for child in &page.children {
        if child.name == "page" { collect(child, objects) } else { objects.push(child) }
    }
}

/// What makes this more than a place/transition net, if anything does.
fn extension(net: &Element, objects: &[&Element]) -> Option<(Span, &'static str)> {
    if let Some(kind) = net.attribute("type")
        && ["symmetricnet", "highlevelnet", "pt-hlpng"].iter().any(|end| kind.text.ends_with(end))
    {
        return Some((kind.span, "coloured nets"));
    }
    let plain = |value: &str| matches!(value.trim(), "" | "normal" | "0" | "false");
    objects.iter().filter(|object| matches!(object.name, "place" | "transition" | "arc")).find_map(
        |object| {
            if let Some(kind) =
                object.attribute("type").filter(|kind| object.name == "arc" && !plain(kind.text))
            {
                return Some((kind.span, "inhibitor, reset and read arcs"));
            }
            object.children.iter().find_map(|label| {
                let value = label.attribute("value").or_else(|| content(label).ok());
                let is_set = value.is_none_or(|value| !plain(value.text));
                let feature = match (object.name, label.name) {
                    (_, "hlinitialMarking" | "hlinscription" | "condition") | ("place", "type") => {
                        "coloured nets"
                    }
                    ("arc", "type" | "arctype") if is_set => "inhibitor, reset and read arcs",
                    ("place", "capacity") if is_set => "capacities",
                    ("transition", "delay" | "timed") if is_set => "timed nets",
                    _ => return None,
                };
                Some((label.span, feature))
            })
        },
    )
}

/// The text of a label. Early versions of PNML keep it in `value`.
fn content<'e>(label: &'e Element) -> Result<Name<'e>> {
    let holder = label.child("value")?.map_or_else(|| label.required_child("text"), Ok)?;
    Ok(holder.text()?.as_name())
}

/// The number in a label of `object`.
fn tokens(object: &Element, label: &str, default: i32) -> Result<i32> {
    let Some(label) = object.child(label)? else { return Ok(default) };
    let is_decoration = |child: &Element| matches!(child.name, "graphics" | "toolspecific");
    if !label.has_text && label.children.iter().all(is_decoration) {
        return Ok(default);
    }
    let number = content(label)?;
    match number.text.trim() {
        "" => Ok(default),
        digits => {
            digits.parse().ok().filter(|&count| count >= 0).ok_or_else(|| too_many(number.span))
        }
    }
}

fn too_many(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("expected a number of tokens from 0 to {}", i32::MAX))
}

fn resolve<'a>(nodes: &HashMap<&str, Node<'a>>, mut id: Name<'a>) -> Result<Node<'a>> {
    for _ in 0..limits::NESTING.most {
        match nodes.get(id.text) {
            Some(Node::Reference(other)) => id = *other,
            Some(node) => return Ok(*node),
            None => {
                return Err(spelling::unknown(
                    id,
                    "is not a place or transition",
                    nodes.keys().copied(),
                ));
            }
        }
    }
    Err(Diagnostic::new(
        id.span,
        "these references go round in a circle, or through too many steps",
    ))
}

fn build<'a>(lowerer: &mut Lowerer<'_, 'a>, net: &Element, objects: &[&'a Element]) -> Result<()> {
    let mut nodes = HashMap::default();
    let mut transitions = Vec::new();
    for object in objects {
        let id = || object.required_attribute("id");
        let node = match object.name {
            "place" => {
                let (ty, marking) =
                    (Type::Integer(Some((0, i32::MAX))), tokens(object, "initialMarking", 0)?);
                Node::Place(lowerer.plain_variable(id()?, ty, marking)?)
            }
            "transition" => {
                lowerer.count_edge(object.span)?;
                transitions.push(Transition { id: id()?, weights: BTreeMap::new() });
                Node::Transition(transitions.len() - 1)
            }
            "referencePlace" | "referenceTransition" => {
                Node::Reference(object.required_attribute("ref")?)
            }
            _ => continue,
        };
        if nodes.insert(id()?.text, node).is_some() {
            return Err(spelling::declared_twice(id()?));
        }
    }
    for arc in objects.iter().filter(|object| object.name == "arc") {
        let end = |key| resolve(&nodes, arc.required_attribute(key)?);
        let (place, transition, side) = match (end("source")?, end("target")?) {
            (Node::Place(place), Node::Transition(transition)) => (place, transition, 0),
            (Node::Transition(transition), Node::Place(place)) => (place, transition, 1),
            _ => {
                return Err(Diagnostic::new(arc.span, "an arc must join a place and a transition"));
            }
        };
        let weight = &mut transitions[transition].weights.entry(place).or_default()[side];
        *weight =
            weight.checked_add(tokens(arc, "inscription", 1)?).ok_or_else(|| too_many(arc.span))?;
    }
    let ids = transitions.iter().map(|transition| transition.id.text);
    let numbered = ids.clone().enumerate().map(|(index, id)| (id.into(), EdgeId::new(index)));
    lowerer.symbols.to_mut().transitions = Some(numbered.collect());
    let network = lowerer.network.to_mut();
    network.events = ids.map(String::from).collect();
    network.processes.push(Process {
        name: "net".into(),
        locations: vec![Location { name: "net".into(), span: net.span, ..Location::default() }],
        initial: vec![LocationId(0)],
        edges: transitions
            .iter()
            .enumerate()
            .map(|(index, t)| t.edge(EventId::new(index)))
            .collect(),
        priority: 0,
        span: net.span,
    });
    Ok(())
}

impl Transition<'_> {
    fn edge(&self, event: EventId) -> Edge {
        let span = self.id.span;
        let mut edge = Edge { action: Action::Event(event), span, ..Edge::default() };
        let count = |tokens: i32| Box::new(Expr::Const(tokens.into()));
        for (&place, &[taken, given]) in &self.weights {
            let target = Place::cell(place, span);
            if taken > 0 {
                let held = Box::new(Expr::Load(target.clone()));
                edge.guard.push(Conjunct::Holds(Expr::Binary(
                    BinaryOp::GreaterEqual,
                    held,
                    count(taken),
                    span,
                )));
            }
            if given != taken {
                let op = Some(if given > taken { BinaryOp::Add } else { BinaryOp::Subtract });
                let value = count((given - taken).abs());
                edge.update.push(Stmt::Do(Expr::Assign { target, op, value, gives_old: false }));
            }
        }
        edge
    }
}
