//! Syntax trees. Names borrow from the text, and nothing is resolved yet.

use horolog_model::{BinaryOp, Quantifier, Span};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// An expression.
#[derive(Clone, Debug)]
pub(crate) struct Node<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    /// The height of the tree, which the parser bounds.
    pub height: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind<'a> {
    Integer(i64),
    Boolean(bool),
    Real(f64),
    String,
    Name(&'a str),
    Deadlock,
    Index(Box<[Node<'a>; 2]>),
    Field(Box<(Node<'a>, Name<'a>)>),
    Call(Box<Node<'a>>, Box<[Node<'a>]>),
    /// `x'`
    Rate(Box<Node<'a>>),
    Negate(Box<Node<'a>>),
    Not(Box<Node<'a>>),
    Binary(BinaryOp, Box<[Node<'a>; 2]>),
    Junction(Junction, Vec<Node<'a>>),
    Conditional(Box<[Node<'a>; 3]>),
    /// `a = b`, `a += b`, and `++a` as `a += 1`.
    Assign(Option<BinaryOp>, Box<[Node<'a>; 2]>),
    /// `a++` and `a--`
    Postfix(BinaryOp, Box<Node<'a>>),
    Comma(Vec<Node<'a>>),
    Quantified(Quantifier, Box<(Binder<'a>, Node<'a>)>),
    /// An operation on dynamic processes.
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Junction {
    And,
    Or,
}

impl<'a> Node<'a> {
    pub fn new(kind: Kind<'a>, span: Span) -> Self {
        let tallest = |nodes: &[Node]| nodes.iter().map(|node| node.height).max().unwrap_or(0);
        let below = match &kind {
            Kind::Index(pair) | Kind::Binary(_, pair) | Kind::Assign(_, pair) => tallest(&**pair),
            Kind::Field(field) => field.0.height,
            Kind::Call(callee, arguments) => callee.height.max(tallest(arguments)),
            Kind::Rate(inner) | Kind::Negate(inner) | Kind::Not(inner) => inner.height,
            Kind::Postfix(_, inner) => inner.height,
            Kind::Junction(_, nodes) | Kind::Comma(nodes) => tallest(nodes),
            Kind::Conditional(nodes) => tallest(&**nodes),
            Kind::Quantified(_, parts) => parts.1.height.max(parts.0.domain.height),
            _ => 0,
        };
        Self { kind, span, height: below + 1 }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let span = left.span.to(right.span);
        Self::new(Kind::Binary(op, Box::new([left, right])), span)
    }

    pub fn assign(op: Option<BinaryOp>, target: Self, value: Self) -> Self {
        let span = target.span.to(value.span);
        Self::new(Kind::Assign(op, Box::new([target, value])), span)
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        Self::new(Kind::Not(Box::new(self)), span)
    }

    /// `self && right` or `self || right`. A chain stays one flat node.
    pub fn join(mut self, junction: Junction, right: Self) -> Self {
        let span = self.span.to(right.span);
        match &mut self.kind {
            Kind::Junction(own, parts) if *own == junction => {
                self.height = self.height.max(right.height + 1);
                parts.push(right);
                Self { span, ..self }
            }
            _ => Self::new(Kind::Junction(junction, vec![self, right]), span),
        }
    }
}

/// `name : type`, as in `select`, `for` and the quantifiers.
#[derive(Clone, Debug)]
pub(crate) struct Binder<'a> {
    pub name: Name<'a>,
    pub domain: TypeName<'a>,
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub(crate) struct TypeName<'a> {
    pub prefixes: Prefixes,
    pub base: BaseType<'a>,
    pub span: Span,
    /// The height of the tallest expression in a range.
    pub height: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Prefixes {
    pub constant: bool,
    pub meta: bool,
    pub urgent: bool,
    pub broadcast: bool,
    pub hybrid: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum BaseType<'a> {
    Void,
    Integer,
    Range(Box<[Node<'a>; 2]>),
    Boolean,
    Real,
    String,
    Clock,
    Channel,
    Scalar(Box<Node<'a>>),
    Record(Vec<Declaration<'a>>),
    Named(&'a str),
}

impl<'a> TypeName<'a> {
    pub fn new(prefixes: Prefixes, base: BaseType<'a>, span: Span) -> Self {
        let height = match &base {
            BaseType::Range(ends) => ends[0].height.max(ends[1].height),
            BaseType::Scalar(size) => size.height,
            _ => 0,
        };
        Self { prefixes, base, span, height }
    }
}

/// `type a, b[2] = {1, 2};`, with or without `typedef`.
#[derive(Clone, Debug)]
pub(crate) struct Declaration<'a> {
    pub typedef: bool,
    pub ty: TypeName<'a>,
    pub declarators: Vec<Declarator<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Declarator<'a> {
    pub name: Name<'a>,
    pub dimensions: Vec<Dimension<'a>>,
    pub initialiser: Option<Initialiser<'a>>,
    /// From the first token of the initialiser to its last, parentheses included.
    pub initialiser_span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) enum Dimension<'a> {
    /// A size, or the name of a type.
    Size(Node<'a>),
    Type(TypeName<'a>),
}

#[derive(Clone, Debug)]
pub(crate) enum Initialiser<'a> {
    Value(Node<'a>),
    /// Braces around parts, each of which may name its field.
    List(Vec<(Option<Name<'a>>, Initialiser<'a>)>, Span),
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter<'a> {
    pub ty: TypeName<'a>,
    pub reference: bool,
    pub declarator: Declarator<'a>,
}

#[derive(Debug)]
pub(crate) struct Function<'a> {
    pub returns: TypeName<'a>,
    pub name: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
    /// `None` for a function from an external library.
    pub body: Option<Vec<Statement<'a>>>,
}

#[derive(Debug)]
pub(crate) enum Statement<'a> {
    Block(Vec<Statement<'a>>),
    Declare(Box<Declaration<'a>>),
    Do(Node<'a>),
    /// The arms of `if ... else if ...`, and the last `else`.
    If(Vec<(Node<'a>, Statement<'a>)>, Option<Box<Statement<'a>>>),
    Loop(Box<Loop<'a>>),
    Each(Box<Binder<'a>>, Box<Statement<'a>>),
    Break(Span),
    Continue(Span),
    Return(Option<Node<'a>>, Span),
    Assert(Node<'a>),
}

#[derive(Debug)]
pub(crate) struct Loop<'a> {
    pub condition: Node<'a>,
    pub body_first: bool,
    pub body: Statement<'a>,
    pub step: Option<Node<'a>>,
}
