//! Names, array elements, record fields and the members of processes.

use horolog_model::{Diagnostic, Expr, Index, Place, ProcessId, Span};

use super::{Domain, Form, Lowerer, Symbol, Type, Value};
use crate::syntax::Dialect;
use crate::syntax::tree::{Kind, Name, Node};
use crate::{Result, spelling};

impl Symbol {
    pub(super) fn value(&self, Name { text, span }: Name) -> Result<Value> {
        let what = match self {
            Self::Constant(ty, value) => {
                return Ok(Value::new(ty.clone(), Expr::Const(*value), span));
            }
            Self::Variable(ty, cell, access) => {
                let form = Form::Place(Place::cell(*cell, span), *access);
                return Ok(Value { ty: ty.clone(), form, span });
            }
            Self::Reference(ty, cell, access) => {
                return Ok(Value::at(
                    ty.clone(),
                    Expr::Load(Place::cell(*cell, span)),
                    *access,
                    span,
                ));
            }
            Self::Location(process, location) => {
                return Ok(Value::new(Type::Boolean, Expr::At(*process, *location), span));
            }
            Self::Type(_) => "a type",
            Self::Function(_) => "a function",
        };
        Err(Diagnostic::new(span, format!("`{text}` is {what}, and has no value")))
    }
}

/// `a.b.c` as one name.
pub(super) fn dotted(node: &Node) -> Option<String> {
    match &node.kind {
        Kind::Name(text) => Some((*text).to_owned()),
        Kind::Field(field) => Some(dotted(&field.0)? + "." + field.1.text),
        _ => None,
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Whether this is a query on a format without scopes, where a dot is a part of a name.
    fn has_flat_names(&self) -> bool {
        self.in_query() && self.symbols.families.is_empty()
    }

    /// The label or location that `node` names in such a format.
    pub(super) fn proposition(&self, node: &Node) -> Option<Expr> {
        let name = self.has_flat_names().then(|| dotted(node))??;
        if self.locals.iter().any(|(local, _)| *local == name) {
            return None;
        }
        Some(match &self.symbols.propositions.get(&*name)?[..] {
            &[(process, location)] => Expr::At(process, location),
            places => Expr::Or(places.iter().map(|&(p, location)| Expr::At(p, location)).collect()),
        })
    }

    pub(super) fn named(&mut self, node: &Node<'a>) -> Result<Value> {
        let span = node.span;
        if self.has_flat_names()
            && let Some(text) = dotted(node)
        {
            let name = Name { text: &text, span };
            return match self.proposition(node) {
                Some(expr) if self.find(&text).is_none() => {
                    Ok(Value::new(Type::Boolean, expr, span))
                }
                _ => self.lookup(name)?.value(name),
            };
        }
        if let Kind::Field(field) = &node.kind
            && self.process_family(&field.0).is_none()
        {
            return self.field(&field.0, field.1, span);
        }
        let (name, symbol) = self.symbol(node)?;
        symbol.value(Name { span, ..name })
    }

    /// What a plain name, or the name of a process's member, stands for.
    pub(super) fn symbol(&mut self, node: &Node<'a>) -> Result<(Name<'a>, &Symbol)> {
        match &node.kind {
            Kind::Name(text) => {
                let name = Name { text, span: node.span };
                Ok((name, self.lookup(name)?))
            }
            Kind::Field(field) if let Some((family, arguments)) = self.process_family(&field.0) => {
                let process = self.process_of(family, arguments, field.0.span)?;
                let (name, scope) = (field.1, &self.symbols.members[process.index()]);
                let symbol = scope.get(name.text).ok_or_else(|| {
                    let owner = &self.network.processes[process.index()].name;
                    spelling::unknown(name, &format!("is not a member of `{owner}`"), scope.names())
                })?;
                Ok((name, symbol))
            }
            _ => Err(Diagnostic::new(node.span, "expected the name of a function")),
        }
    }

    /// The name and arguments of `P` or `P(1, 2)`, if a query means a process by it.
    fn process_family<'t>(&self, node: &'t Node<'a>) -> Option<(&'a str, &'t [Node<'a>])> {
        let (head, arguments) = match &node.kind {
            Kind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (node, &[][..]),
        };
        match head.kind {
            Kind::Name(name) if self.in_query() && self.symbols.families.contains_key(name) => {
                Some((name, arguments))
            }
            _ => None,
        }
    }

    fn process_of(&mut self, name: &str, arguments: &[Node<'a>], span: Span) -> Result<ProcessId> {
        let family = self.symbols.families[name].clone();
        super::call::check_arity(
            Name { text: name, span },
            family.parameters.len(),
            arguments.len(),
        )?;
        let mut rank = 0;
        for (domain, argument) in family.parameters.iter().zip(arguments) {
            let index = self.index_value(argument, *domain)?;
            let (min, max) = (domain.min.into(), domain.max.into());
            let value = match self.evaluate(&index, argument.span) {
                Ok(value) if (min..=max).contains(&value) => value,
                // As in `i > 0 imply P(i - 1).done`.
                _ if self.unreachable => min,
                Ok(value) => {
                    let message = format!("there is no process `{name}` for the argument {value}");
                    return Err(Diagnostic::new(argument.span, message));
                }
                Err(error) => return Err(error),
            };
            rank = rank * domain.len() + (value - min) as usize;
        }
        Ok(ProcessId::new(family.first.index() + rank))
    }

    fn field(&mut self, record: &Node<'a>, name: Name, span: Span) -> Result<Value> {
        let value = self.value(record)?;
        let (Type::Record(record), Form::Place(..)) = (value.ty.clone(), &value.form) else {
            return Err(value.mismatch("a record"));
        };
        let Some(field) = record.fields.iter().find(|field| *field.name == *name.text) else {
            let known = record.fields.iter().map(|field| &*field.name);
            return Err(spelling::unknown(name, "is not a field of this record", known));
        };
        let (mut place, access) = value.into_place(&Type::Record(record.clone()))?;
        place.offset += field.offset;
        place.span = span;
        Ok(Value { ty: field.ty.clone(), form: Form::Place(place, access), span })
    }

    fn index_value(&mut self, index: &Node<'a>, domain: Domain) -> Result<Expr> {
        let value = self.value(index)?;
        self.convert(value, &domain.ty())
    }

    pub(super) fn element(
        &mut self,
        array: &Node<'a>,
        index: &Node<'a>,
        span: Span,
    ) -> Result<Value> {
        let calls = self.calls;
        let value = self.value(array)?;
        // In TChecker every variable is an array, most of them of size 1.
        let lone = matches!(array.kind, Kind::Name(_) | Kind::Field(_))
            && (self.dialect == Dialect::Tchecker || self.has_flat_names());
        let (ty, domain) = match &value.ty {
            Type::Array(array) => (array.element.clone(), array.domain),
            ty if lone => (ty.clone(), Domain { min: 0, max: 0, set: None }),
            _ => return Err(value.mismatch("an array")),
        };
        let Form::Place(mut place, access) = value.form else {
            return Err(value.mismatch("an array"));
        };
        let (min, len, stride) = (domain.min, domain.len() as u32, ty.cells());
        match self.index_value(index, domain)? {
            Expr::Const(at) if (min.into()..=domain.max.into()).contains(&at) => {
                place.offset += (at - i64::from(min)) as u32 * stride;
            }
            value => place.indices.push(Index { value, min, len, stride }),
        }
        place.span = span;
        self.keep_results_apart(calls, span)?;
        Ok(Value { ty, form: Form::Place(place, access), span })
    }
}
