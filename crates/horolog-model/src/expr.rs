//! Expressions, statements and functions over cells.
//!
//! Operands are evaluated from left to right. Readers fold constants and bound the depth of every
//! tree and of every chain of calls, so consumers may recurse.

use crate::{
    BinaryOp, CellId, Diagnostic, FunctionId, LocationId, ProcessId, RealOp, Span, UnaryOp,
};

/// An address: `base + offset + sum of (value - min) * stride over the indices`.
#[derive(Clone, Debug)]
pub struct Place {
    /// Where the addressed object starts.
    pub base: Base,
    /// The constant part: record fields, and constant indices that are in range.
    pub offset: u32,
    /// The other indices.
    pub indices: Vec<Index>,
    /// The text that a run-time error points at.
    pub span: Span,
}

/// The start of a [`Place`].
#[derive(Clone, Debug)]
pub enum Base {
    /// A known cell.
    Cell(CellId),
    /// The value of an expression that gives an address: a reference parameter, a conditional
    /// between two places, or a call that returns a record.
    Computed(Box<Expr>),
}

/// An array index. A value outside `min..min + len` is a run-time error.
#[derive(Clone, Debug)]
pub struct Index {
    /// The index.
    pub value: Expr,
    /// The index of the first element.
    pub min: i32,
    /// The number of elements.
    pub len: u32,
    /// The cells of one element.
    pub stride: u32,
}

impl Place {
    /// The place of a known cell.
    pub fn cell(cell: CellId, span: Span) -> Self {
        Self { base: Base::Cell(cell), offset: 0, indices: Vec::new(), span }
    }

    /// The cell, if it does not depend on the state.
    pub fn fixed(&self) -> Option<CellId> {
        match self.base {
            Base::Cell(cell) if self.indices.is_empty() => Some(CellId(cell.0 + self.offset)),
            _ => None,
        }
    }
}

/// How [`Expr::Quantified`] combines the values of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// 1 if all are nonzero; stops at the first 0.
    All,
    /// 1 if some is nonzero; stops there.
    Any,
    /// Their sum, as by [`BinaryOp::Add`].
    Sum,
}

/// An expression with an `i64` value. Any nonzero integer counts as true.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A constant.
    Const(i64),
    /// The value of a cell.
    Load(Place),
    /// The address of a cell.
    Address(Place),
    /// 1 if the process is in the location, otherwise 0. Only queries have it.
    At(ProcessId, LocationId),
    /// An operator on an integer.
    Unary(UnaryOp, Box<Expr>, Span),
    /// An operator on two integers.
    Binary(BinaryOp, Box<Expr>, Box<Expr>, Span),
    /// An operator on reals.
    Real(RealOp, Vec<Expr>, Span),
    /// 1 if all are nonzero; stops at the first 0.
    And(Vec<Expr>),
    /// 1 if some is nonzero; stops there.
    Or(Vec<Expr>),
    /// The second if the first is nonzero, otherwise the third.
    Conditional(Box<[Expr; 3]>),
    /// Evaluates all, and gives the value of the last (0 if there is none).
    Sequence(Vec<Expr>),
    /// Stores a value and gives it. The address is computed first, then `value`, and only then is
    /// the old value read.
    Assign {
        /// The cell, whose range the new value must respect.
        target: Place,
        /// With an operator, the new value is `old op value`.
        op: Option<BinaryOp>,
        /// The right-hand side.
        value: Box<Expr>,
        /// Give the old value instead, as `i++` does.
        gives_old: bool,
    },
    /// Stores `len` consecutive cells, first to last, and gives the address of `target`.
    Copy {
        /// The first cell written.
        target: Place,
        /// The first cell read.
        source: Box<Place>,
        /// The number of cells.
        len: u32,
    },
    /// 1 if two runs of so many cells hold the same values.
    Same(Place, Box<Place>, u32),
    /// Sets a clock to `source + value`, and gives `value`. A negative clock is a run-time error.
    SetClock {
        /// The clock that is set.
        clock: Place,
        /// The clock that is copied, if any.
        source: Option<Box<Place>>,
        /// The integer part.
        value: Box<Expr>,
    },
    /// Evaluates all arguments, then stores them in the parameters, and runs the function.
    Call(FunctionId, Vec<Expr>, Span),
    /// Evaluates the body with a local integer cell set to each value of its range, rising.
    Quantified(Quantifier, CellId, Box<Expr>, Span),
    /// Something that symbolic checking cannot evaluate, such as a random number. A query whose
    /// search gets here is `unsupported`.
    Unsupported(Box<Diagnostic>),
}

/// A statement. Readers initialise locals with explicit assignments.
#[derive(Clone, Debug)]
pub enum Stmt {
    /// Evaluates an expression for its effects.
    Do(Expr),
    /// Runs the first block if the condition holds, otherwise the second.
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Every loop with a condition.
    Loop {
        /// The loop ends when this is 0.
        condition: Box<Expr>,
        /// Skip the first test, as `do ... while` does.
        body_first: bool,
        /// The body.
        body: Vec<Stmt>,
        /// Evaluated after the body, also after a `Continue`.
        step: Option<Box<Expr>>,
        /// The text that is blamed if the loop does not end.
        span: Span,
    },
    /// Runs the block with a local integer cell set to each value of its range, rising.
    Each(CellId, Vec<Stmt>),
    /// Leaves the innermost loop.
    Break,
    /// Ends this round of the innermost loop.
    Continue,
    /// Leaves the function. The span is blamed for a value outside [`Function::returns`].
    Return(Option<Expr>, Span),
    /// A run-time error unless the condition holds.
    Assert(Expr, Span),
}

/// A function. It calls only functions with lower ids.
#[derive(Clone, Debug)]
pub struct Function {
    /// The name, with its process if it has one.
    pub name: String,
    /// The local cells that receive the arguments, within their ranges. An array or record comes
    /// as an address; the body copies it if it is passed by value.
    pub parameters: Vec<CellId>,
    /// The range of the result, or `None` if there is no result. Reaching the end of a body that
    /// owes a result is a run-time error.
    pub returns: Option<(i64, i64)>,
    /// The statements.
    pub body: Vec<Stmt>,
    /// The declaration.
    pub span: Span,
}
