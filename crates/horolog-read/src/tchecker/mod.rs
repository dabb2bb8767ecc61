//! TChecker's `.tck` format.

mod program;
mod scanner;

use std::sync::Arc;

use foldhash::HashMap;
use horolog_model::{
    Action, BrokenStart, Diagnostic, Drawing, Edge, EventId, FileId, Label, Location, LocationId,
    Participant, Process, ProcessId, Span, SyncVector,
};

use crate::lower::{Lowerer, Type, sized};
use crate::names::Names;
use crate::syntax::tree::Name;
use crate::syntax::{Dialect, Parser};
use crate::text::Text;
use crate::{Document, Result, limits, spelling};
use scanner::{Attribute, Scanner};

/// An attribute that holds code, and the location or edge that it belongs to.
struct Code<'a> {
    process: ProcessId,
    owner: usize,
    role: Role,
    text: Text<'a>,
}

#[derive(Clone, Copy)]
enum Role {
    Invariant,
    Guard,
    Update,
}

struct Reader<'a> {
    file: FileId,
    source: &'a str,
    scanner: Scanner<'a>,
    lowerer: Lowerer<'static, 'a>,
    events: Names<'a>,
    processes: Names<'a>,
    locations: Vec<Names<'a>>,
    labels: HashMap<&'a str, Vec<(ProcessId, LocationId)>>,
    /// Code may use variables that are declared after it, so it is read last.
    code: Vec<Code<'a>>,
}

pub(crate) fn read(file: FileId, source: &str) -> Result<Document> {
    let mut reader = Reader {
        file,
        source,
        scanner: Scanner::new(file, source),
        lowerer: Lowerer::for_model(Dialect::Tchecker),
        events: Names::default(),
        processes: Names::default(),
        locations: Vec::new(),
        labels: HashMap::default(),
        code: Vec::new(),
    };
    reader.declarations()?;
    let Reader { mut lowerer, code, labels, .. } = reader;
    let labels = labels.into_iter().map(|(label, places)| (label.into(), places));
    lowerer.symbols.to_mut().propositions.extend(labels);
    lowerer.network.to_mut().rules.broken_start = BrokenStart::Dropped;
    code.iter().try_for_each(|code| code.lower(&mut lowerer))?;
    Ok(lowerer.finish(Vec::new()))
}

impl<'a> Reader<'a> {
    fn declarations(&mut self) -> Result<()> {
        self.scanner.next_declaration();
        let system = self.scanner.name().ok().filter(|keyword| keyword.text == "system");
        let Some(system) = system else {
            let start = self.source.len() - self.source.trim_start().len();
            let span = Span::new(self.file, start..start);
            return Err(Diagnostic::new(span, "a TChecker file starts with `system:NAME`"));
        };
        self.scanner.name_field()?;
        self.plain_end()?;
        while self.scanner.next_declaration() {
            self.declaration()?;
        }
        let processes = &self.lowerer.network.processes;
        if processes.is_empty() {
            return Err(Diagnostic::new(system.span, "the system has no process"));
        }
        match processes.iter().find(|process| process.initial.is_empty()) {
            Some(process) => Err(Diagnostic::new(
                process.span,
                format!("`{}` has no initial location", process.name),
            )),
            None => Ok(()),
        }
    }

    fn declaration(&mut self) -> Result<()> {
        const KEYWORDS: [&str; 7] =
            ["clock", "edge", "event", "int", "location", "process", "sync"];
        let keyword = self.scanner.name()?;
        match keyword.text {
            "location" => return self.location(),
            "edge" => return self.edge(keyword.span),
            "sync" => self.sync(keyword.span)?,
            "clock" | "int" => self.variable(keyword.text == "clock")?,
            "event" => {
                let name = self.scanner.name_field()?;
                self.events.declare(name)?;
                self.lowerer.network.to_mut().events.push(name.text.into());
            }
            "process" => {
                let name = self.scanner.name_field()?;
                limits::PROCESSES.check(self.processes.declare(name)? + 1, name.span)?;
                self.locations.push(Names::default());
                let process =
                    Process { name: name.text.into(), span: name.span, ..Process::default() };
                self.lowerer.network.to_mut().processes.push(process);
            }
            "system" => return Err(spelling::declared_twice(keyword)),
            _ => return Err(spelling::unknown(keyword, "is not a kind of declaration", KEYWORDS)),
        }
        self.plain_end()
    }

    /// The end of a declaration that has no attributes of its own.
    fn plain_end(&mut self) -> Result<()> {
        for attribute in self.scanner.attributes()? {
            self.ignore(&attribute, &[]);
        }
        Ok(())
    }

    /// Warns once about each unknown key.
    fn ignore(&mut self, attribute: &Attribute, known: &[&str]) {
        const MOST_WARNINGS: usize = 100;
        let warnings = &mut self.lowerer.warnings;
        let repeats = |old: &Diagnostic| self.source[old.span.range()] == *attribute.key.text;
        if warnings.len() < MOST_WARNINGS && !warnings.iter().any(repeats) {
            let complaint = "is not a known attribute here, and is ignored";
            warnings.push(spelling::unknown(attribute.key, complaint, known.iter().copied()));
        }
    }

    fn variable(&mut self, is_clock: bool) -> Result<()> {
        let (size, size_span) = self.scanner.number_field()?;
        let (mut ty, mut initial) = (Type::Clock, 0);
        if !is_clock {
            let (min, max) = (self.scanner.number_field()?.0, self.scanner.number_field()?.0);
            (ty, initial) = (Type::Integer(Some((min, max))), self.scanner.number_field()?.0);
        }
        if size != 1 {
            ty = Type::array(ty, sized(size, size_span)?, size_span)?;
        }
        self.lowerer.plain_variable(self.scanner.name_field()?, ty, initial).map(drop)
    }

    fn process_field(&mut self) -> Result<ProcessId> {
        Ok(ProcessId::new(
            self.processes.find(self.scanner.name_field()?, "is not a declared process")?,
        ))
    }

    fn event(&self, name: Name) -> Result<EventId> {
        Ok(EventId::new(self.events.find(name, "is not a declared event")?))
    }

    /// Keeps an attribute's code for later, and gives its text as a label.
    fn defer(
        &mut self,
        process: ProcessId,
        owner: usize,
        role: Role,
        attribute: Attribute,
    ) -> Label {
        let text = Text::verbatim(self.file, self.source, attribute.value);
        let kind = match role {
            Role::Invariant => "invariant",
            Role::Guard => "guard",
            Role::Update => "assignment",
        };
        let label = Label { kind: kind.into(), text: text.shown(), position: None };
        self.code.push(Code { process, owner, role, text });
        label
    }

    fn location(&mut self) -> Result<()> {
        const KEYS: [&str; 5] = ["initial", "urgent", "committed", "invariant", "labels"];
        let process = self.process_field()?;
        let name = self.scanner.name_field()?;
        let id = LocationId::new(self.locations[process.index()].declare(name)?);
        let (mut initial, mut urgent, mut committed) = (false, false, false);
        let mut drawing = Drawing::default();
        for attribute in self.scanner.attributes()? {
            match attribute.key.text {
                "initial" => initial = true,
                "urgent" => urgent = true,
                "committed" => (committed, urgent) = (true, true),
                "invariant" => {
                    drawing.labels.push(self.defer(process, id.index(), Role::Invariant, attribute))
                }
                "labels" => {
                    let lines = self.source[attribute.value].split(['\n', '\r']);
                    let lists = lines.filter_map(|line| line.split('#').next());
                    let labels = lists.flat_map(|list| list.split(',')).map(str::trim);
                    let labels: Vec<_> = labels.filter(|label| !label.is_empty()).collect();
                    for &label in &labels {
                        self.labels.entry(label).or_default().push((process, id));
                    }
                    if !labels.is_empty() {
                        let text = format!("{{{}}}", labels.join(", "));
                        drawing.labels.push(Label { kind: "note".into(), text, position: None });
                    }
                }
                _ => self.ignore(&attribute, &KEYS),
            }
        }
        let owner = &mut self.lowerer.network.to_mut().processes[process.index()];
        self.lowerer.symbols.to_mut().name_location([&owner.name, name.text], (process, id));
        owner.initial.extend(initial.then_some(id));
        owner.locations.push(Location {
            name: name.text.into(),
            invariant: Vec::new(),
            urgent,
            committed,
            drawing: Arc::new(drawing),
            span: name.span,
        });
        Ok(())
    }

    fn edge(&mut self, start: Span) -> Result<()> {
        let process = self.process_field()?;
        let mut end = || {
            let name = self.scanner.name_field()?;
            let found =
                self.locations[process.index()].find(name, "is not a location of this process");
            found.map(LocationId::new)
        };
        let (source, target) = (end()?, end()?);
        let event = self.scanner.name_field()?;
        let action = Action::Event(self.event(event)?);
        let id = self.lowerer.network.processes[process.index()].edges.len();
        let mut drawing = Drawing::default();
        for attribute in self.scanner.attributes()? {
            match attribute.key.text {
                "provided" => drawing.labels.push(self.defer(process, id, Role::Guard, attribute)),
                "do" => drawing.labels.push(self.defer(process, id, Role::Update, attribute)),
                _ => self.ignore(&attribute, &["provided", "do"]),
            }
        }
        let (guard, update, selected) = Default::default();
        let (drawing, span) = (Arc::new(drawing), start.to(event.span));
        let edge = Edge { source, target, guard, action, update, selected, drawing, span };
        self.lowerer.network.to_mut().processes[process.index()].edges.push(edge);
        self.lowerer.count_edge(span)
    }

    fn sync(&mut self, start: Span) -> Result<()> {
        let mut participants = Vec::new();
        self.scanner.expect(b':')?;
        while participants.is_empty() || self.scanner.eat(b':') {
            let process = self.processes.find(self.scanner.name()?, "is not a declared process")?;
            self.scanner.expect(b'@')?;
            let event = self.scanner.name()?;
            let (process, event) = (ProcessId::new(process), self.event(event)?);
            participants.push(Participant { process, event, weak: self.scanner.eat(b'?') });
        }
        let span = self.scanner.since(start);
        let mut seen = std::collections::BTreeSet::new();
        if !participants.iter().all(|participant| seen.insert(participant.process)) {
            return Err(Diagnostic::new(span, "a process can take only one part in a `sync`"));
        }
        self.lowerer.network.to_mut().vectors.push(SyncVector { participants, span });
        Ok(())
    }
}

impl Code<'_> {
    fn lower<'a>(&'a self, lowerer: &mut Lowerer<'_, 'a>) -> Result<()> {
        let (text, dialect) = (&self.text, Dialect::Tchecker);
        let (mut parts, mut update) = (Vec::new(), Vec::new());
        if let Role::Update = self.role {
            update =
                lowerer.update(Parser::unless_blank(text, dialect, program::sequence)?.as_ref())?;
        } else {
            parts =
                lowerer.guard(Parser::unless_blank(text, dialect, Parser::expression)?.as_ref())?;
        }
        let process = &mut lowerer.network.to_mut().processes[self.process.index()];
        match self.role {
            Role::Invariant => append(&mut process.locations[self.owner].invariant, parts),
            Role::Guard => append(&mut process.edges[self.owner].guard, parts),
            Role::Update => append(&mut process.edges[self.owner].update, update),
        }
        Ok(())
    }
}

/// An attribute may be repeated, but seldom is.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.is_empty() { *list = more } else { list.extend(more) }
}
