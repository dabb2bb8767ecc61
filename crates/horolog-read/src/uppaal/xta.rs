//! Templates in the textual format.

use std::sync::Arc;

use horolog_model::{Diagnostic, Drawing, Label};

use super::grammar::EDGE_LABELS;
use super::tree::{Template, Transition, Vertex};
use crate::Result;
use crate::names::Names;
use crate::syntax::Parser;

impl<'a> Parser<'a> {
    pub(super) fn process(&mut self) -> Result<Template<'a>> {
        self.advance();
        let name = self.new_name()?;
        let parameters = if self.at("(") { self.parameter_list()? } else { Vec::new() };
        let mut template = Template::new(name, parameters);
        self.expect("{")?;
        if self.eat("}") {
            return Ok(template);
        }
        while !self.at("state") {
            if matches!(self.token.text, "init" | "trans" | "}") {
                return Err(self.expected("`state`"));
            }
            template.items.push(self.local_item()?);
        }
        let mut names = Names::default();
        template.locations = self.clause("state", |parser| parser.state(&mut names))?;
        template.branch_points =
            self.clause("branchpoint", |p| names.declare(p.name()?).map(|_| Arc::default()))?;
        let count = template.locations.len();
        let location = |parser: &mut Self| match parser.vertex(&names)? {
            index if index < count => Ok(index),
            _ => Err(Diagnostic::new(parser.previous, "expected a location, found a branch point")),
        };
        while let flag @ ("commit" | "urgent") = self.token.text {
            for index in self.clause(flag, location)? {
                let vertex = &mut template.locations[index];
                *if flag == "commit" { &mut vertex.committed } else { &mut vertex.urgent } = true;
            }
        }
        template.initial = Some(self.between(["init", ";"], location)?);
        let mut source = None;
        template.transitions =
            self.clause("trans", |parser| parser.transition(&names, &mut source))?;
        self.expect("}")?;
        Ok(template)
    }

    /// `keyword item, item;`, or nothing.
    fn clause<T>(
        &mut self,
        keyword: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !self.at(keyword) {
            return Ok(Vec::new());
        }
        self.between([keyword, ";"], |parser| parser.separated(",", item))
    }

    fn vertex(&mut self, names: &Names) -> Result<usize> {
        names.find(self.name()?, "is not a location of this template")
    }

    /// Runs `rule`, and keeps the text that it reads as a label.
    fn labelled<T>(
        &mut self,
        kind: &str,
        drawing: &mut Drawing,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.token.offset;
        let parsed = rule(self)?;
        let text = self.text().slice(start..self.token.offset).shown();
        drawing.labels.push(Label { kind: kind.into(), text, position: None });
        Ok(parsed)
    }

    fn state(&mut self, names: &mut Names<'a>) -> Result<Vertex<'a>> {
        let name = self.name()?;
        names.declare(name)?;
        let (mut invariant, mut drawing) = (None, Drawing::default());
        if self.eat("{") {
            if !self.at(";") && !self.at("}") {
                invariant = Some(self.labelled("invariant", &mut drawing, Self::constraint)?);
            }
            if self.eat(";") {
                self.labelled("exponentialrate", &mut drawing, |p| {
                    p.separated(":", Self::expression)
                })?;
            }
            self.expect("}")?;
        }
        let drawing = Arc::new(drawing);
        Ok(Vertex { name, anonymous: false, invariant, urgent: false, committed: false, drawing })
    }

    /// An edge, which may leave out its source if it is that of the edge before.
    fn transition(
        &mut self,
        names: &Names,
        last_source: &mut Option<usize>,
    ) -> Result<Transition<'a>> {
        let start = self.token.span;
        let source = match *last_source {
            Some(source) if self.at("->") || self.at("-u->") => source,
            _ => *last_source.insert(self.vertex(names)?),
        };
        if !self.eat("-u->") {
            self.expect("->")?;
        }
        let (target, span) = (self.vertex(names)?, self.since(start));
        let mut transition = Transition { source, target, span, ..Transition::default() };
        let drawing = &mut Drawing::default();
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("probability") {
                self.labelled("probability", drawing, Self::expression)?;
            } else if let Some((keyword, kind)) =
                EDGE_LABELS.iter().find(|(word, _)| self.eat(word))
            {
                self.labelled(kind, drawing, |parser| parser.edge_label(keyword, &mut transition))?;
            } else {
                return Err(self.expected("`select`, `guard`, `sync`, `assign` or `}`"));
            }
            self.expect(";")?;
        }
        Ok(Transition { drawing: Arc::new(std::mem::take(drawing)), ..transition })
    }
}
