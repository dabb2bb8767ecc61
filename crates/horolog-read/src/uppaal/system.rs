//! From templates and the system line to processes.

use std::rc::Rc;

use foldhash::HashMap;
use horolog_model::{CellKind, Diagnostic, Expr, ProcessId, Span};

use super::automaton;
use super::tree::{Item, Model};
use crate::lower::{Domain, Family, Form, Lowerer, Scope, Value, check_arity};
use crate::syntax::Dialect;
use crate::syntax::tree::{Name, Node, Parameter};
use crate::{Document, Result, limits, spelling};

/// What the system line may name. It is freed after its last process, whose memory the next reuses.
struct Blueprint<'a> {
    item: Item<'a>,
    /// The number of global names declared before it.
    horizon: usize,
    /// What an instantiation passes its arguments to.
    base: Option<Rc<Blueprint<'a>>>,
    height: usize,
}

struct Builder<'a> {
    lowerer: Lowerer<'static, 'a>,
    blueprints: HashMap<&'a str, Rc<Blueprint<'a>>>,
    /// By name, the index of each template that has an instance.
    templates: HashMap<&'a str, usize>,
    has_priorities: bool,
}

pub(super) fn build(model: Model, dialect: Dialect) -> Result<Document> {
    let mut lowerer = Lowerer::for_model(dialect);
    lowerer.warnings = model.warnings;
    let mut builder = Builder {
        lowerer,
        blueprints: HashMap::default(),
        templates: HashMap::default(),
        has_priorities: false,
    };
    match model.items.iter().find(|item| matches!(item, Item::Unsupported(..))) {
        // The rest of such a model may use names and forms that mean nothing here.
        Some(Item::Unsupported(feature, span)) => builder.lowerer.abandon(*span, feature),
        _ => builder.system(model.items, &model.system)?,
    }
    Ok(builder.lowerer.finish(model.queries))
}

impl<'a> Item<'a> {
    fn parameters(&self) -> &[Parameter<'a>] {
        match self {
            Self::Template(template) => &template.parameters,
            Self::Instance(instance) => &instance.parameters,
            _ => &[],
        }
    }

    /// Declares variables, types or a function in the scope at hand.
    pub fn declare(&self, lowerer: &mut Lowerer<'_, 'a>) -> Result<()> {
        match self {
            Self::Variables(declaration) => lowerer.declaration(declaration, &mut Vec::new()),
            Self::Function(function) => lowerer.define_function(function),
            _ => Ok(()),
        }
    }
}

impl<'a> Builder<'a> {
    fn system(&mut self, items: Vec<Item<'a>>, levels: &[Vec<Name<'a>>]) -> Result<()> {
        items.into_iter().try_for_each(|item| self.item(item))?;
        let mut line = Vec::new();
        for (priority, level) in (0..).zip(levels) {
            for name in level {
                line.push((*name, self.blueprint(*name)?, priority));
            }
        }
        self.blueprints.clear();
        line.into_iter()
            .try_for_each(|(name, blueprint, priority)| self.family(name, &blueprint, priority))
    }

    fn item(&mut self, mut item: Item<'a>) -> Result<()> {
        let (name, base) = match &item {
            Item::Template(template) => (template.name, None),
            Item::Chart(name) => (*name, None),
            Item::Instance(instance) => {
                let (name, base) = (instance.name, self.blueprint(instance.template)?);
                if let Item::Chart(_) = base.item {
                    item = Item::Chart(name);
                } else {
                    check_arity(
                        instance.template,
                        base.item.parameters().len(),
                        instance.arguments.len(),
                    )?;
                }
                (name, Some(base))
            }
            Item::Priorities(levels, span) => return self.priorities(levels, *span),
            _ => return item.declare(&mut self.lowerer),
        };
        let height = base.as_ref().map_or(0, |base| base.height + 1);
        limits::NESTING.check(height, name.span)?;
        let horizon = self.lowerer.symbols.globals.len();
        match self.blueprints.insert(name.text, Rc::new(Blueprint { item, horizon, base, height }))
        {
            Some(_) => Err(spelling::declared_twice(name)),
            None => Ok(()),
        }
    }

    fn blueprint(&self, name: Name) -> Result<Rc<Blueprint<'a>>> {
        let unknown =
            || spelling::unknown(name, "is not a template", self.blueprints.keys().copied());
        self.blueprints.get(name.text).cloned().ok_or_else(unknown)
    }

    fn priorities(&mut self, levels: &[Vec<Option<Node<'a>>>], span: Span) -> Result<()> {
        if std::mem::replace(&mut self.has_priorities, true) {
            return Err(Diagnostic::new(span, "a model can have only one `chan priority`"));
        }
        let default =
            levels.iter().position(|level| level.iter().any(Option::is_none)).unwrap_or(0);
        for (priority, level) in (-(default as i32)..).zip(levels) {
            for node in level.iter().flatten() {
                let value = self.lowerer.value(node)?;
                let first = match &value.form {
                    Form::Place(place, _) if value.ty.shape().has_channels => place.fixed(),
                    _ => return Err(value.mismatch("a channel")),
                };
                let first = first.ok_or_else(|| {
                    Diagnostic::new(node.span, "expected a constant index within the array")
                })?;
                let cells = &mut self.lowerer.network.to_mut().cells[first.index()..];
                for cell in &mut cells[..value.ty.shape().cells] {
                    if let CellKind::Channel(channel) = &mut cell.kind {
                        channel.priority = priority;
                    }
                }
            }
        }
        Ok(())
    }

    /// Makes one process for each tuple of values of the free parameters.
    fn family(&mut self, name: Name<'a>, blueprint: &Blueprint<'a>, priority: i32) -> Result<()> {
        self.lowerer.horizon = blueprint.horizon;
        let free = blueprint
            .item
            .parameters()
            .iter()
            .map(|parameter| self.lowerer.free_parameter(parameter));
        let parameters = free.collect::<Result<Vec<Domain>>>()?;
        let first = self.lowerer.network.processes.len();
        let count =
            parameters.iter().fold(1_usize, |count, domain| count.saturating_mul(domain.len()));
        limits::PROCESSES.check(count.saturating_add(first), name.span)?;
        let family = Family { first: ProcessId::new(first), parameters: parameters.clone() };
        if self.lowerer.symbols.to_mut().families.insert(name.text.into(), family).is_some() {
            return Err(Diagnostic::new(
                name.span,
                format!("`{}` is in the system twice", name.text),
            ));
        }
        for rank in 0..count {
            let (mut shown, mut arguments, mut stride) = (Vec::new(), Vec::new(), count);
            for domain in &parameters {
                stride /= domain.len();
                let value = i64::from(domain.min) + (rank / stride % domain.len()) as i64;
                shown.push(value.to_string());
                arguments.push(Value::new(domain.ty(), Expr::Const(value), name.span));
            }
            let full_name = match shown.is_empty() {
                true => name.text.to_owned(),
                false => format!("{}({})", name.text, shown.join(",")),
            };
            self.process(Name { text: &full_name, ..name }, blueprint, arguments, priority)?;
        }
        Ok(())
    }

    /// Passes the arguments down a chain of instantiations to the template.
    fn process(
        &mut self,
        name: Name,
        mut blueprint: &Blueprint<'a>,
        mut arguments: Vec<Value>,
        priority: i32,
    ) -> Result<()> {
        loop {
            let (item, lowerer) = (&blueprint.item, &mut self.lowerer);
            lowerer.spend(1, name.span)?;
            lowerer.horizon = blueprint.horizon;
            lowerer.process = Some((format!("{}.", name.text), Scope::default()));
            for (parameter, argument) in item.parameters().iter().zip(arguments) {
                let symbol =
                    lowerer.bind(parameter, argument, matches!(item, Item::Instance(_)))?;
                lowerer.declare(parameter.declarator.name, symbol)?;
            }
            match (item, &blueprint.base) {
                (Item::Template(template), _) => {
                    let network = lowerer.network.to_mut();
                    let index = *self.templates.entry(template.name.text).or_insert_with(|| {
                        network.templates.push(template.outline());
                        network.templates.len() - 1
                    });
                    let id = ProcessId::new(network.processes.len());
                    network.templates[index].processes.push(id);
                    return automaton::instantiate(lowerer, template, name, priority);
                }
                (Item::Instance(instance), Some(base)) => {
                    let values = instance.arguments.iter().map(|argument| lowerer.value(argument));
                    arguments = values.collect::<Result<_>>()?;
                    blueprint = base;
                }
                _ => {
                    return Err(Diagnostic::new(name.span, "a sequence chart cannot be a process"));
                }
            }
        }
    }
}
