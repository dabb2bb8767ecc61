//! Types, their layout in cells, and how they are written.

use std::fmt;
use std::sync::Arc;

use horolog_model::{CellKind, Channel, Diagnostic, Span};

use super::{Lowerer, Symbol};
use crate::syntax::tree::{BaseType, Declaration, Dimension, Kind, Name, Node, TypeName};
use crate::{Result, limits, spelling};

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Void,
    /// An integer, with its range unless it is a plain `int`.
    Integer(Option<(i32, i32)>),
    Boolean,
    Real,
    String,
    Scalar(Domain),
    Clock,
    /// A clock that symbolic checking ignores.
    Hybrid,
    Channel(Channel),
    Array(Arc<Array>),
    Record(Arc<Record>),
}

/// The values of an index or of a bound name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Domain {
    pub min: i32,
    pub max: i32,
    /// The declaration of the scalar set, if it is one.
    pub set: Option<Span>,
}

#[derive(Debug)]
pub(crate) struct Array {
    pub element: Type,
    pub domain: Domain,
    shape: Shape,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub fields: Vec<Field>,
    shape: Shape,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Box<str>,
    pub ty: Type,
    pub offset: u32,
}

/// What is known of a whole type without walking it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub cells: usize,
    pub has_clocks: bool,
    pub has_hybrids: bool,
    pub has_channels: bool,
    pub has_reals: bool,
    height: usize,
}

/// A type with the prefixes that say how a variable of it is stored.
#[derive(Clone, Debug)]
pub(crate) struct Qualified {
    pub ty: Type,
    pub constant: bool,
    pub meta: bool,
}

impl Domain {
    pub fn len(self) -> usize {
        (i64::from(self.max) - i64::from(self.min) + 1).max(0) as usize
    }

    pub fn ty(self) -> Type {
        match self.set {
            Some(_) => Type::Scalar(self),
            None => Type::Integer(Some((self.min, self.max))),
        }
    }
}

impl Shape {
    fn checked(self, span: Span) -> Result<Self> {
        limits::CELLS.check(self.cells, span)?;
        limits::NESTING.check(self.height, span)?;
        Ok(self)
    }
}

impl Type {
    pub const INT: Self = Self::Integer(None);
    pub const INT32: Self = Self::Integer(Some((i32::MIN, i32::MAX)));

    pub fn array(element: Self, domain: Domain, span: Span) -> Result<Self> {
        let inner = element.shape();
        let cells = inner.cells.saturating_mul(domain.len());
        let shape = Shape { cells, height: inner.height + 1, ..inner }.checked(span)?;
        Ok(Self::Array(Arc::new(Array { element, domain, shape })))
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Array(array) => array.shape,
            Self::Record(record) => record.shape,
            _ => Shape {
                cells: 1,
                has_clocks: matches!(self, Self::Clock | Self::Hybrid),
                has_hybrids: matches!(self, Self::Hybrid),
                has_channels: matches!(self, Self::Channel(_)),
                has_reals: matches!(self, Self::Real),
                height: 0,
            },
        }
    }

    pub fn cells(&self) -> u32 {
        self.shape().cells as u32
    }

    pub fn is_integral(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Boolean)
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Record(_))
    }

    /// Whether it has neither clocks nor channels, so that its values can be copied.
    pub fn is_data(&self) -> bool {
        let shape = self.shape();
        !shape.has_clocks && !shape.has_channels
    }

    /// The kind of cell that holds a value of this type, or its address if it has no single value.
    pub fn cell_kind(&self) -> CellKind {
        match *self {
            Self::Integer(range) => {
                let (min, max) = range.unwrap_or((i16::MIN.into(), i16::MAX.into()));
                CellKind::Integer { min, max }
            }
            Self::Scalar(Domain { min, max, .. }) => CellKind::Integer { min, max },
            Self::Boolean | Self::String | Self::Void => CellKind::Boolean,
            Self::Real => CellKind::Real,
            _ => CellKind::Address,
        }
    }

    /// Whether a variable of type `actual` can stand for one of this type. Integers may differ in
    /// range, since each cell enforces its own.
    pub fn admits(&self, actual: &Self) -> bool {
        // A plain channel can stand for any, and a broadcast channel for an urgent one.
        let rank = |c: &Channel| if c.urgent { 0 } else { 2 - u8::from(c.broadcast) };
        match (self, actual) {
            (Self::Scalar(own), Self::Scalar(other)) => own == other,
            (Self::Clock | Self::Hybrid, Self::Clock | Self::Hybrid) => true,
            (Self::Channel(own), Self::Channel(other)) => rank(own) <= rank(other),
            (Self::Array(own), Self::Array(other)) => {
                own.domain == other.domain && own.element.admits(&other.element)
            }
            (Self::Record(own), Self::Record(other)) => {
                let alike = |(a, b): (&Field, &Field)| a.name == b.name && a.ty.admits(&b.ty);
                Arc::ptr_eq(own, other)
                    || own.fields.len() == other.fields.len()
                        && own.fields.iter().zip(&other.fields).all(alike)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(actual),
        }
    }

    /// A constant plain `int` has 32 bits, not 16.
    fn widened(self, span: Span) -> Result<Self> {
        match &self {
            Self::Integer(None) => Ok(Self::INT32),
            Self::Array(array) => {
                Self::array(array.element.clone().widened(span)?, array.domain, span)
            }
            _ => Ok(self),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Void => "something without a value",
            Self::Integer(_) => "an integer",
            Self::Boolean => "a boolean",
            Self::Real => "a double",
            Self::String => "a string",
            Self::Scalar(_) => "a scalar",
            Self::Clock => "a clock",
            Self::Hybrid => "a hybrid clock",
            Self::Channel(Channel { urgent: true, .. }) => "an urgent channel",
            Self::Channel(Channel { broadcast: true, .. }) => "a broadcast channel",
            Self::Channel(_) => "a channel",
            Self::Array(array) => return write!(f, "an array of size {}", array.domain.len()),
            Self::Record(_) => "a record",
        })
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn resolve_type(&mut self, name: &TypeName<'a>) -> Result<Qualified> {
        let (prefixes, span) = (name.prefixes, name.span);
        let (mut constant, mut meta) = (prefixes.constant, prefixes.meta);
        let mut ty = match &name.base {
            BaseType::Void => Type::Void,
            BaseType::Integer => Type::INT,
            BaseType::Range(ends) => {
                let Domain { min, max, .. } = self.range(ends)?;
                if min > max {
                    let message = format!("the range from {min} to {max} is empty");
                    return Err(Diagnostic::new(span, message));
                }
                Type::Integer(Some((min, max)))
            }
            BaseType::Boolean => Type::Boolean,
            BaseType::Real => Type::Real,
            BaseType::String => Type::String,
            BaseType::Clock if prefixes.hybrid => Type::Hybrid,
            BaseType::Clock => Type::Clock,
            BaseType::Channel => Type::Channel(Channel::default()),
            BaseType::Scalar(size) => {
                let domain = sized(self.constant_integer(size)?, size.span)?;
                Type::Scalar(Domain { set: Some(span), ..domain })
            }
            BaseType::Record(fields) => self.record(fields, span)?,
            BaseType::Named(text) => match self.lookup(Name { text, span })? {
                Symbol::Type(named) => {
                    constant |= named.constant;
                    meta |= named.meta;
                    named.ty.clone()
                }
                _ => return Err(Diagnostic::new(span, format!("`{text}` is not a type"))),
            },
        };
        if prefixes.urgent || prefixes.broadcast {
            let Type::Channel(channel) = &mut ty else {
                return Err(Diagnostic::new(span, "only a channel can be urgent or broadcast"));
            };
            channel.urgent |= prefixes.urgent;
            channel.broadcast |= prefixes.broadcast;
        }
        if (constant || meta) && !ty.is_data() {
            return Err(Diagnostic::new(span, "clocks and channels cannot be `const` or `meta`"));
        }
        Ok(Qualified { ty: if constant { ty.widened(span)? } else { ty }, constant, meta })
    }

    fn record(&mut self, declarations: &[Declaration<'a>], span: Span) -> Result<Type> {
        let mut fields = Vec::new();
        let mut names = foldhash::HashSet::default();
        let mut shape = Shape::default();
        for declaration in declarations {
            let base = self.resolve_type(&declaration.ty)?.ty;
            for declarator in &declaration.declarators {
                let name = declarator.name;
                if declaration.typedef || declarator.initialiser.is_some() {
                    return Err(Diagnostic::new(name.span, "a field has only a type and a name"));
                }
                if !names.insert(name.text) {
                    return Err(spelling::declared_twice(name));
                }
                let ty = self.with_dimensions(base.clone(), &declarator.dimensions, name.span)?;
                let inner = ty.shape();
                fields.push(Field { name: name.text.into(), ty, offset: shape.cells as u32 });
                shape = Shape {
                    cells: shape.cells + inner.cells,
                    has_clocks: shape.has_clocks || inner.has_clocks,
                    has_hybrids: shape.has_hybrids || inner.has_hybrids,
                    has_channels: shape.has_channels || inner.has_channels,
                    has_reals: shape.has_reals || inner.has_reals,
                    height: shape.height.max(inner.height + 1),
                }
                .checked(span)?;
            }
        }
        Ok(Type::Record(Arc::new(Record { fields, shape })))
    }

    /// The type of a declared name: `element` inside its array dimensions.
    pub(super) fn with_dimensions(
        &mut self,
        element: Type,
        dimensions: &[Dimension<'a>],
        span: Span,
    ) -> Result<Type> {
        if matches!(element, Type::Void) {
            return Err(Diagnostic::new(span, "only the result of a function can be `void`"));
        }
        dimensions.iter().rev().try_fold(element, |element, dimension| {
            let domain = match dimension {
                Dimension::Type(name) => domain_of(&self.resolve_type(name)?.ty, name.span)?,
                Dimension::Size(size) => match size.kind {
                    Kind::Name(text) if let Some(Symbol::Type(named)) = self.find(text) => {
                        domain_of(&named.ty, size.span)?
                    }
                    _ => sized(self.constant_integer(size)?, size.span)?,
                },
            };
            Type::array(element, domain, span)
        })
    }

    /// The values of a bound name. Unlike those of a variable, there may be none.
    pub fn domain(&mut self, name: &TypeName<'a>) -> Result<Domain> {
        match &name.base {
            BaseType::Range(ends) => self.range(ends),
            _ => domain_of(&self.resolve_type(name)?.ty, name.span),
        }
    }

    fn range(&mut self, [min, max]: &[Node<'a>; 2]) -> Result<Domain> {
        Ok(Domain { min: self.constant_integer(min)?, max: self.constant_integer(max)?, set: None })
    }
}

pub(super) fn domain_of(ty: &Type, span: Span) -> Result<Domain> {
    match (ty, ty.cell_kind()) {
        (Type::Scalar(domain), _) => Ok(*domain),
        (Type::Integer(_), CellKind::Integer { min, max }) => Ok(Domain { min, max, set: None }),
        (Type::Boolean, _) => Ok(Domain { min: 0, max: 1, set: None }),
        _ => Err(Diagnostic::new(span, "expected a range of integers or a scalar set")),
    }
}

/// The indices of `size` elements.
pub(crate) fn sized(size: i32, span: Span) -> Result<Domain> {
    if size < 1 {
        return Err(Diagnostic::new(span, format!("a size must be at least 1, not {size}")));
    }
    Ok(Domain { min: 0, max: size - 1, set: None })
}
