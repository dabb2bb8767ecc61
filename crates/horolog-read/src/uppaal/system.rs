//! From templates and the system line to processes.

use foldhash::HashMap;
use horolog_model::{CellKind, Diagnostic, Expr, ProcessId, Span};

use super::automaton;
use super::tree::{Item, Model};
use crate::lower::{Domain, Family, Form, Lowerer, Scope, Value, check_arity};
use crate::syntax::Dialect;
use crate::syntax::tree::{Name, Node, Parameter};
use crate::{Document, Result, limits, spelling};

/// What the system line may name, with the number of global names declared before it.
type Blueprint<'m, 'a> = (&'m Item<'a>, usize);

struct Builder<'m, 'a> {
    lowerer: Lowerer<'static, 'a>,
    blueprints: HashMap<&'a str, Blueprint<'m, 'a>>,
    has_priorities: bool,
}

pub(super) fn build(model: Model, dialect: Dialect) -> Result<Document> {
    let lowerer = Lowerer::for_model(dialect);
    let mut builder = Builder { lowerer, blueprints: HashMap::default(), has_priorities: false };
    // The rest of such a model may use names and forms that mean nothing here.
    let unsupported = model.items.iter().find_map(|item| match item {
        Item::Unsupported(feature, span) => Some((*feature, *span)),
        _ => None,
    });
    match (builder.system(&model), unsupported) {
        (_, Some((feature, span))) => builder.lowerer.abandon(span, feature),
        (built, None) => built?,
    }
    builder.lowerer.warnings.extend_from_slice(&model.warnings);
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

impl<'m, 'a> Builder<'m, 'a> {
    fn system(&mut self, model: &'m Model<'a>) -> Result<()> {
        model.items.iter().try_for_each(|item| self.item(item))?;
        for (priority, level) in (0..).zip(&model.system) {
            level.iter().try_for_each(|name| self.family(*name, priority))?;
        }
        Ok(())
    }

    fn item(&mut self, item: &'m Item<'a>) -> Result<()> {
        let (name, blueprint) = match item {
            Item::Template(template) => (template.name, item),
            Item::Chart(name) => (*name, item),
            Item::Instance(instance) => match self.blueprint(instance.template)?.0 {
                chart @ Item::Chart(_) => (instance.name, chart),
                template => {
                    check_arity(
                        instance.template,
                        template.parameters().len(),
                        instance.arguments.len(),
                    )?;
                    (instance.name, item)
                }
            },
            Item::Priorities(levels, span) => return self.priorities(levels, *span),
            _ => return item.declare(&mut self.lowerer),
        };
        let horizon = self.lowerer.symbols.globals.len();
        match self.blueprints.insert(name.text, (blueprint, horizon)) {
            Some(_) => Err(spelling::declared_twice(name)),
            None => Ok(()),
        }
    }

    fn blueprint(&self, name: Name) -> Result<Blueprint<'m, 'a>> {
        let unknown =
            || spelling::unknown(name, "is not a template", self.blueprints.keys().copied());
        self.blueprints.get(name.text).copied().ok_or_else(unknown)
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
    fn family(&mut self, name: Name<'a>, priority: i32) -> Result<()> {
        let blueprint = self.blueprint(name)?;
        self.lowerer.horizon = blueprint.1;
        let free =
            blueprint.0.parameters().iter().map(|parameter| self.lowerer.free_parameter(parameter));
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
        mut blueprint: Blueprint<'m, 'a>,
        mut arguments: Vec<Value>,
        priority: i32,
    ) -> Result<()> {
        loop {
            let (item, lowerer) = (blueprint.0, &mut self.lowerer);
            lowerer.spend(1, name.span)?;
            lowerer.horizon = blueprint.1;
            lowerer.process = Some((format!("{}.", name.text), Scope::default()));
            for (parameter, argument) in item.parameters().iter().zip(arguments) {
                let symbol =
                    lowerer.bind(parameter, argument, matches!(item, Item::Instance(_)))?;
                lowerer.declare(parameter.declarator.name, symbol)?;
            }
            match item {
                Item::Template(template) => {
                    return automaton::instantiate(lowerer, template, name, priority);
                }
                Item::Instance(instance) => {
                    let values = instance.arguments.iter().map(|argument| lowerer.value(argument));
                    arguments = values.collect::<Result<_>>()?;
                    blueprint = self.blueprint(instance.template)?;
                }
                _ => {
                    return Err(Diagnostic::new(name.span, "a sequence chart cannot be a process"));
                }
            }
        }
    }
}
