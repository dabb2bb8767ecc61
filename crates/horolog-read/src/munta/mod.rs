//! Munta's `.muntax` format.

mod grammar;
mod json;

use std::sync::Arc;

use foldhash::HashMap;
use horolog_model::{
    Action, BrokenStart, CellId, Channel, Diagnostic, Drawing, Edge, FileId, Label, Location,
    LocationId, OutOfRange, Place, Point, Process, ProcessId, Rules, Storage,
};

use crate::lower::{Lowerer, Type};
use crate::names::Names;
use crate::syntax::tree::Name;
use crate::syntax::{Dialect, Parser};
use crate::{Document, QueryText, Result, limits, spelling};
pub(crate) use grammar::predicate;
use json::Json;

const RULES: Rules = Rules {
    out_of_range: OutOfRange::DisablesStep,
    broken_start: BrokenStart::Kept,
    receiver_first: true,
    untimed: false,
};

struct Reader<'a> {
    lowerer: Lowerer<'static, 'a>,
    channels: HashMap<&'a str, CellId>,
    processes: Names<'a>,
}

pub(crate) fn read(file: FileId, source: &str) -> Result<Document> {
    let root = Json::parse(file, source)?;
    let lowerer = Lowerer::for_model(Dialect::Munta);
    let mut reader = Reader { lowerer, channels: HashMap::default(), processes: Names::default() };
    reader.declarations(&root)?;
    let automata = root.member("automata")?;
    if automata.items()?.is_empty() {
        return Err(Diagnostic::new(automata.span, "the system has no process"));
    }
    automata.items()?.iter().try_for_each(|automaton| reader.process(automaton))?;
    let formula = root.optional("formula")?.map(Json::text).transpose()?;
    let query = formula.and_then(|text| {
        // What Munta itself could not read is taken as a query of ours.
        let native =
            Parser::whole(text, Dialect::Munta, |parser| parser.path_question(predicate)).is_ok();
        QueryText::stored(text.clone(), if native { Dialect::Munta } else { Dialect::Query })
    });
    reader.lowerer.network.to_mut().rules = RULES;
    Ok(reader.lowerer.finish(query.into_iter().collect()))
}

/// The string under `key`, parsed, unless it is blank.
fn parsed<'a, T>(
    object: &'a Json,
    key: &str,
    rule: impl FnOnce(&mut Parser<'a>) -> Result<T>,
) -> Result<Option<T>> {
    Parser::unless_blank(object.member(key)?.text()?, Dialect::Munta, rule)
}

/// Each pair is a key of `object` and the kind of its label.
fn drawing(object: &Json, kinds: &[(&str, &str)], centre: Option<Point>) -> Result<Arc<Drawing>> {
    let mut drawing = Drawing { points: centre.into_iter().collect(), labels: Vec::new() };
    for &(key, kind) in kinds {
        let text = object.member(key)?.text()?.shown();
        if !text.is_empty() {
            drawing.labels.push(Label { kind: kind.into(), text, position: None });
        }
    }
    Ok(Arc::new(drawing))
}

fn centre(node: &Json) -> Option<Point> {
    let coordinate = |key| node.member(key).ok()?.number("").ok().filter(|at: &f64| at.is_finite());
    Some(Point { x: coordinate("x")?, y: coordinate("y")? })
}

/// The locations of a process, by their ids in the file.
#[derive(Default)]
struct Nodes(HashMap<u64, LocationId>);

impl Nodes {
    const ID: &str = "the id of a node, which is a natural number";

    fn find(&self, id: &Json) -> Result<LocationId> {
        let found = self.0.get(&id.number(Self::ID)?).copied();
        found.ok_or_else(|| Diagnostic::new(id.span, "no node of this process has this id"))
    }
}

impl<'a> Reader<'a> {
    fn declarations(&mut self, root: &'a Json) -> Result<()> {
        for name in parsed(root, "clocks", |parser| parser.separated(",", Parser::name))?
            .unwrap_or_default()
        {
            self.lowerer.plain_variable(name, Type::Clock, 0)?;
        }
        if root.optional("vars")?.is_some() {
            let variables =
                parsed(root, "vars", |parser| parser.separated(",", grammar::declaration))?;
            for (name, range) in variables.unwrap_or_default() {
                self.lowerer.plain_variable(name, Type::Integer(Some(range)), 0)?;
            }
        }
        let broadcast = root.optional_items("broadcast").unwrap_or_else(|error| {
            let message =
                "Munta ignores a `broadcast` that is not a list, so all channels are binary";
            self.lowerer.warn(error.span, message.into());
            &[]
        });
        for name in broadcast {
            self.channel(Parser::whole(name.text()?, Dialect::Munta, Parser::field_name)?, true)?;
        }
        Ok(())
    }

    /// The channel of this name, which its first use declares.
    fn channel(&mut self, name: Name<'a>, broadcast: bool) -> Result<Place> {
        if !self.channels.contains_key(name.text) {
            let ty = Type::Channel(Channel { broadcast, ..Channel::default() });
            self.channels.insert(name.text, self.lowerer.allocate(name, &ty, Storage::Constant)?);
        }
        Ok(Place::cell(self.channels[name.text], name.span))
    }

    fn process(&mut self, automaton: &'a Json) -> Result<()> {
        let name = automaton.member("name")?.text()?.as_name();
        let id = ProcessId::new(self.processes.declare(name)?);
        limits::PROCESSES.check(id.index() + 1, name.span)?;
        let mut process = Process { name: name.text.into(), span: name.span, ..Process::default() };
        let (mut nodes, mut names) = (Nodes::default(), Names::default());
        for node in automaton.member("nodes")?.items()? {
            let (location, number) = (LocationId::new(process.locations.len()), node.member("id")?);
            let (span, number) = (number.span, number.number::<u64>(Nodes::ID)?);
            if nodes.0.insert(number, location).is_some() {
                return Err(spelling::declared_twice(Name { text: &number.to_string(), span }));
            }
            let own = node.member("name")?.text()?.as_name();
            if !own.text.is_empty() {
                names.declare(own)?;
                self.lowerer.symbols.to_mut().name_location([name.text, own.text], (id, location));
            }
            let invariant = parsed(node, "invariant", predicate)?;
            process.locations.push(Location {
                name: if own.text.is_empty() { number.to_string() } else { own.text.into() },
                invariant: self.lowerer.invariant(invariant.as_ref())?,
                drawing: drawing(
                    node,
                    &[("name", "name"), ("invariant", "invariant")],
                    centre(node),
                )?,
                span,
                ..Location::default()
            });
        }
        for node in automaton.optional_items("urgent")? {
            process.locations[nodes.find(node)?.index()].urgent = true;
        }
        for node in automaton.optional_items("committed")? {
            process.locations[nodes.find(node)?.index()].committed = true;
        }
        process.initial.push(nodes.find(automaton.member("initial")?)?);
        for edge in automaton.member("edges")?.items()? {
            process.edges.push(self.edge(edge, &nodes)?);
        }
        self.lowerer.network.to_mut().processes.push(process);
        Ok(())
    }

    fn edge(&mut self, edge: &'a Json, nodes: &Nodes) -> Result<Edge> {
        const LABELS: [(&str, &str); 3] =
            [("guard", "guard"), ("label", "synchronisation"), ("update", "assignment")];
        self.lowerer.count_edge(edge.span)?;
        let label = parsed(edge, "label", |parser| {
            let name = parser.field_name()?;
            Ok((name, ["!", "?"].into_iter().find(|sign| parser.eat(sign))))
        })?;
        Ok(Edge {
            source: nodes.find(edge.member("source")?)?,
            target: nodes.find(edge.member("target")?)?,
            guard: self.lowerer.guard(parsed(edge, "guard", predicate)?.as_ref())?,
            action: match label {
                Some((name, Some("!"))) => Action::Send(self.channel(name, false)?),
                Some((name, Some(_))) => Action::Receive(self.channel(name, false)?),
                _ => Action::Internal,
            },
            update: self.lowerer.update(parsed(edge, "update", grammar::update)?.as_ref())?,
            selected: Vec::new(),
            drawing: drawing(edge, &LABELS, None)?,
            span: edge.span,
        })
    }
}
