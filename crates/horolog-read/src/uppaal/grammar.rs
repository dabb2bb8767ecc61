//! The grammar of global declarations, of the system definition and of labels.

use horolog_model::Diagnostic;

use super::tree::{Instance, Item, Model, Sync, Transition};
use crate::syntax::tree::{Function, Junction, Node, Parameter, Statement};
use crate::syntax::{Dialect, Parser, TokenKind};
use crate::{QueryText, Result};

/// The labels of an edge that have a meaning: each one's keyword in XTA, and its kind in XML.
pub(super) const EDGE_LABELS: [(&str, &str); 4] = [
    ("select", "select"),
    ("guard", "guard"),
    ("sync", "synchronisation"),
    ("assign", "assignment"),
];

impl<'a> Parser<'a> {
    /// Declarations, up to the system line or the end.
    pub(super) fn global_items(&mut self, items: &mut Vec<Item<'a>>) -> Result<()> {
        while !self.at_end() && !self.at("system") {
            let (start, next) = (self.token.span, self.peek(1));
            let item = match self.token.text {
                "process" => Item::Template(self.process()?),
                "chan" if next.text == "priority" => self.priorities()?,
                "import" if next.kind == TokenKind::String => {
                    self.imports(items)?;
                    continue;
                }
                "before_update" | "after_update" if next.text == "{" => {
                    self.advance();
                    self.skip_braces()?;
                    Item::Unsupported("`before_update` and `after_update` are not supported", start)
                }
                "dynamic" if self.peek(2).text == "(" => {
                    self.advance();
                    self.name()?;
                    self.parameter_list()?;
                    self.expect(";")?;
                    Item::Unsupported("dynamic processes are not supported", self.since(start))
                }
                _ if matches!(next.text, "=" | ":=" | "(") => Item::Instance(self.instance()?),
                ";" => {
                    self.advance();
                    continue;
                }
                _ => self.local_item()?,
            };
            items.push(item);
        }
        Ok(())
    }

    /// A declaration of variables, of types or of a function.
    pub(super) fn local_item(&mut self) -> Result<Item<'a>> {
        if self.token.kind != TokenKind::Word {
            return Err(self.expected("a declaration"));
        }
        let typedef = self.eat("typedef");
        let ty = self.type_name()?;
        // Version 3 has no functions, and must not lend them its meaning of parameters.
        if typedef || self.dialect() == Dialect::Uppaal3 || self.peek(1).text != "(" {
            return self.declarators(typedef, ty).map(Item::Variables);
        }
        let (name, parameters) = (self.new_name()?, self.parameter_list()?);
        let body = Some(self.block()?);
        self.eat(";");
        Ok(Item::Function(Function { returns: ty, name, parameters, body }))
    }

    pub(super) fn parameter_list(&mut self) -> Result<Vec<Parameter<'a>>> {
        self.between(["(", ")"], Self::parameters)
    }

    fn imports(&mut self, items: &mut Vec<Item<'a>>) -> Result<()> {
        self.advance();
        self.advance();
        let braced = self.eat("{");
        loop {
            let alias = (self.peek(1).text == "=").then(|| self.new_name()).transpose()?;
            self.eat("=");
            let (returns, name) = (self.type_name()?, self.new_name()?);
            let (name, parameters) = (alias.unwrap_or(name), self.parameter_list()?);
            items.push(Item::Function(Function { returns, name, parameters, body: None }));
            self.expect(";")?;
            if !braced || self.eat("}") {
                return Ok(());
            }
        }
    }

    fn instance(&mut self) -> Result<Instance<'a>> {
        let name = self.new_name()?;
        let parameters = if self.at("(") { self.parameter_list()? } else { Vec::new() };
        if !self.eat(":=") {
            self.expect("=")?;
        }
        let (template, arguments) = (self.name()?, self.parenthesised_list(Self::expression)?);
        self.expect(";")?;
        Ok(Instance { name, parameters, template, arguments })
    }

    fn levels<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<Vec<T>>> {
        let levels = self.separated("<", |parser| parser.separated(",", item))?;
        self.expect(";")?;
        Ok(levels)
    }

    fn priorities(&mut self) -> Result<Item<'a>> {
        let span = self.advance().span.to(self.advance().span);
        let levels =
            self.levels(|parser| (!parser.eat("default")).then(|| parser.postfixed()).transpose())?;
        Ok(Item::Priorities(levels, span))
    }

    /// Declarations, the system line, and what may follow it.
    pub(super) fn system_definition(&mut self, model: &mut Model<'a>) -> Result<()> {
        self.global_items(&mut model.items)?;
        if !self.eat("system") {
            return Err(self.expected("a line such as `system P, Q;`"));
        }
        model.system = self.levels(Self::name)?;
        while let keyword @ ("progress" | "gantt" | "query") = self.token.text {
            self.advance();
            let inside = self.skip_braces()?;
            if keyword == "query" {
                model.queries.extend(QueryText::stored(self.text().slice(inside), Dialect::Query));
            }
        }
        Ok(())
    }

    /// Skips a block, and gives the offsets of what it holds.
    fn skip_braces(&mut self) -> Result<std::ops::Range<usize>> {
        let open = self.token;
        self.expect("{")?;
        let mut depth = 0_usize;
        while depth > 0 || !self.at("}") {
            match self.advance().text {
                "" => return Err(Diagnostic::new(open.span, "this `{` is never closed")),
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        Ok(open.offset + 1..self.advance().offset)
    }

    /// A guard or invariant. In version 3, a comma means "and".
    pub(super) fn constraint(&mut self) -> Result<Node<'a>> {
        let mut constraint = self.expression()?;
        while self.dialect() == Dialect::Uppaal3 && self.eat(",") {
            constraint = constraint.join(Junction::And, self.expression()?);
        }
        Ok(constraint)
    }

    /// The content of the label that `keyword` opens in XTA.
    pub(super) fn edge_label(
        &mut self,
        keyword: &str,
        transition: &mut Transition<'a>,
    ) -> Result<()> {
        let start = self.token.span;
        let repeated = match keyword {
            "select" => {
                !std::mem::replace(&mut transition.select, self.separated(",", Self::binder)?)
                    .is_empty()
            }
            "guard" => transition.guard.replace(self.constraint()?).is_some(),
            "sync" => {
                let (channel, sends) = (self.expression()?, self.eat("!"));
                if !sends && !self.eat("?") {
                    return Err(self.expected("`!` or `?`"));
                }
                transition.sync.replace(Sync { channel, sends }).is_some()
            }
            _ => transition.update.replace(Statement::Do(self.expression_list()?)).is_some(),
        };
        if repeated {
            return Err(Diagnostic::new(
                self.since(start),
                "the edge already has a label of this kind",
            ));
        }
        Ok(())
    }
}
