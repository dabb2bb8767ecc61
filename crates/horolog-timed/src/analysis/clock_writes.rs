//! Which clocks an update may set, and which it certainly does.

use horolog_model::{Expr, Interval, Network, Span, Stmt};

use super::values::Values;

/// One assignment to a clock somewhere in an update.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PossibleWrite {
    /// One of these is set.
    pub targets: Vec<u16>,
    /// One of these is copied; 0 stands for none.
    pub sources: Vec<u16>,
    pub offset: Interval,
    /// It happens whenever the update runs, to its only target.
    pub certain: bool,
    /// It may happen many times.
    pub repeated: bool,
    pub span: Span,
}

impl PossibleWrite {
    pub fn is_copy(&self) -> bool {
        self.sources != [0]
    }
}

#[derive(Clone, Copy)]
struct Context {
    certain: bool,
    repeated: bool,
}

const ALWAYS: Context = Context { certain: true, repeated: false };

/// The writes of every function, from which those of an update follow.
pub(crate) struct ClockWrites {
    functions: Vec<Vec<PossibleWrite>>,
}

impl ClockWrites {
    pub fn new(network: &Network, values: &mut Values<'_>) -> Self {
        let mut all = Self { functions: Vec::new() };
        for function in &network.functions {
            let writes = all.of(&function.body, values);
            all.functions.push(writes);
        }
        all
    }

    /// The writes of a block, in the order in which they run.
    pub fn of(&self, block: &[Stmt], values: &mut Values<'_>) -> Vec<PossibleWrite> {
        let mut collector = Collector { known: self, values, writes: Vec::new() };
        collector.block(block, ALWAYS);
        collector.writes
    }
}

struct Collector<'a, 'v> {
    known: &'a ClockWrites,
    values: &'a mut Values<'v>,
    writes: Vec<PossibleWrite>,
}

impl Collector<'_, '_> {
    fn block(&mut self, block: &[Stmt], mut context: Context) {
        for statement in block {
            let maybe = Context { certain: false, ..context };
            let looping = Context { certain: false, repeated: true };
            match statement {
                Stmt::If(condition, then, otherwise) => {
                    self.expr(condition, context);
                    self.block(then, maybe);
                    self.block(otherwise, maybe);
                }
                Stmt::Loop { .. } | Stmt::Each(..) => {
                    statement.for_each_expr(&mut |expr| self.expr(expr, looping));
                }
                _ => statement.for_each_expr(&mut |expr| self.expr(expr, context)),
            }
            statement.walk(&mut |inner| context.certain &= !matches!(inner, Stmt::Return(..)));
        }
    }

    fn expr(&mut self, expr: &Expr, context: Context) {
        let inner = match expr {
            Expr::And(_) | Expr::Or(_) | Expr::Conditional(_) => {
                Context { certain: false, ..context }
            }
            Expr::Quantified(..) => Context { certain: false, repeated: true },
            _ => context,
        };
        expr.for_each_operand(&mut |operand| self.expr(operand, inner));
        match expr {
            Expr::SetClock { clock, source, value } => {
                let targets = self.values.clocks(clock);
                let write = PossibleWrite {
                    sources: source.as_ref().map_or(vec![0], |source| self.values.clocks(source)),
                    offset: self.values.of(value).meet(Interval::INTEGER),
                    certain: targets.len() == 1,
                    repeated: false,
                    span: clock.span,
                    targets,
                };
                self.add(write, context);
            }
            Expr::Call(function, ..) => {
                for write in &self.known.functions[function.index()] {
                    self.add(write.clone(), context);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, mut write: PossibleWrite, context: Context) {
        write.certain &= context.certain;
        write.repeated |= context.repeated;
        // Calls that nest deeply would repeat one write exponentially often.
        if self.writes.len() > 256
            && let Some(same) = self
                .writes
                .iter_mut()
                .find(|known| known.span == write.span && known.targets == write.targets)
        {
            same.repeated = true;
        } else {
            self.writes.push(write);
        }
    }
}
