//! Brings terms into a target's language, value by value where it has no words for them.

use foldhash::HashMap;
use horolog_model::BinaryOp::{self, *};
use horolog_model::{Diagnostic, Span};

use super::term::{Node, Range, Term, Terms};
use super::{Converter, Result, Target};

/// A variable with at most so many declared values is taken at its word.
const FEW_VALUES: i64 = 64;
/// The most values of a variable that are told apart.
const MAX_VALUES: i64 = 4096;
/// The most nodes in the text of a term.
pub(super) const MAX_SIZE: u32 = 20_000;
/// The most steps of Munta's parser, which backtracks at every parenthesis, on one text.
const MAX_BACKTRACKING: u64 = 200_000;

impl Converter<'_> {
    /// The values that a variable can have.
    pub fn domain(&mut self, variable: Term, span: Span) -> Result<Range> {
        let (node, mut range) = (self.terms[variable].node, self.terms[variable].range);
        let cell = node.cell().expect("a pivot is a variable");
        let is_declared = cell.index() < self.network.cells.len();
        if range.1 - range.0 >= FEW_VALUES && is_declared && node == Node::Var(cell) {
            range = self.facts.range(cell)?;
            self.narrowed.insert(cell, range);
        }
        if range.1 - range.0 >= MAX_VALUES {
            let (tool, name) = (self.target.tool(), &self.cells[cell.index()].name);
            let message = format!(
                "{tool} can say this only for each value of `{name}`, and those are more than \
                 {MAX_VALUES}"
            );
            return Err(Diagnostic::new(span, message));
        }
        Ok(range)
    }

    /// The ranges of a variable on which `term` stays the same, each with what is left of it.
    fn table(&mut self, term: Term, variable: Term, span: Span) -> Result<Vec<(Range, Term)>> {
        let ((low, high), part) = (self.domain(variable, span)?, self.terms[variable].node);
        let mut rows: Vec<(Range, Term)> = Vec::new();
        for value in low..=high {
            let replace =
                &mut |terms: &mut Terms, node| (node == part).then(|| terms.constant(value));
            let rest = self.terms.substitute(term, replace, &mut HashMap::default());
            self.terms.spend(1, span)?;
            match rows.last_mut() {
                Some((range, last)) if *last == rest => range.1 = value,
                _ => rows.push(((value, value), rest)),
            }
        }
        Ok(rows)
    }

    /// Whether a condition on one variable is false for all values that it can have.
    pub fn is_never(&mut self, condition: Term, span: Span) -> bool {
        let rows = self.terms.pivot([condition]).map(|pivot| self.table(condition, pivot, span));
        matches!(rows, Some(Ok(rows)) if rows.iter().all(|row| row.1 == Term::FALSE))
    }

    pub fn within(&mut self, variable: Term, (low, high): Range) -> Term {
        if low == high {
            return self.terms.with(Equal, variable, low);
        }
        let above = self.terms.with(GreaterEqual, variable, low);
        let below = self.terms.with(LessEqual, variable, high);
        self.terms.and(above, below)
    }

    /// The condition in a form that compares only single variables with constants.
    pub fn elementary(&mut self, condition: Term, span: Span) -> Result<Term> {
        self.terms.spend(1, span)?;
        let node = self.terms[condition].node;
        let Node::Binary(_, a, b) = node else {
            let node = Terms::rebuild(node, |operand| self.elementary(operand, span))?;
            return Ok(self.terms.build(node));
        };
        let is_elementary = self.terms[a].node.cell().is_some() && self.terms.value(b).is_some();
        if is_elementary {
            return Ok(condition);
        }
        let pivot = self.terms.pivot([condition]).unwrap_or_else(|| {
            let is_location = |&part: &Term| matches!(self.terms[part].node, Node::At(..));
            self.terms.parts([condition]).into_iter().find(is_location).expect("it is no constant")
        });
        let mut cases = Vec::new();
        let rows = match self.terms[pivot].node {
            location @ Node::At(..) => Vec::from([0, 1].map(|value| {
                let replace =
                    &mut |t: &mut Terms, node| (node == location).then(|| t.constant(value));
                ((value, value), self.terms.substitute(condition, replace, &mut HashMap::default()))
            })),
            _ => self.table(condition, pivot, span)?,
        };
        for (range, rest) in rows {
            let (here, rest) = (self.within(pivot, range), self.elementary(rest, span)?);
            cases.push(self.terms.and(here, rest));
        }
        Ok(self.terms.join(false, &cases))
    }

    /// A search tree over the rows of a table.
    fn lookup(&mut self, variable: Term, rows: &[(Range, Term)]) -> Term {
        let (first, second) = rows.split_at(rows.len() / 2);
        let Some(((_, last), _)) = first.last() else { return rows[0].1 };
        let early = self.terms.with(LessEqual, variable, *last);
        let (first, second) = (self.lookup(variable, first), self.lookup(variable, second));
        self.terms.choice(early, first, second)
    }

    /// A division or remainder by the one kind of division that the target has.
    fn division(&mut self, op: BinaryOp, a: Term, b: Term, target: Target) -> Term {
        let t = &mut self.terms;
        let signs = [a, b].map(|operand| t.with(Less, operand, 0));
        let differ = t.binary(NotEqual, signs[0], signs[1]);
        if target == Target::Munta {
            let (plain, negated) = (t.binary(DivideDown, a, b), t.negate(a));
            let mirrored = t.binary(DivideDown, negated, b);
            let mirrored = t.negate(mirrored);
            let quotient = t.choice(differ, mirrored, plain);
            let whole = t.binary(Multiply, quotient, b);
            return match op {
                DivideDown => plain,
                Divide => quotient,
                _ => t.binary(Subtract, a, whole),
            };
        }
        let (remainder, mut result) = (t.binary(Remainder, a, b), t.binary(op, a, b));
        if op == DivideDown {
            let (quotient, too_high) = (t.binary(Divide, a, b), t.and(differ, remainder));
            result = t.binary(Subtract, quotient, too_high);
        }
        // TChecker's `&&` evaluates both sides, so no earlier test protects a division.
        t.choice(b, result, Term::FALSE)
    }

    /// The term with only the operators of `target`.
    pub fn arithmetic(&mut self, term: Term, target: Target, span: Span) -> Result<Term> {
        if let Some(&done) = self.lowered.get(&(term, target)) {
            return Ok(done);
        }
        let node = self.terms[term].node;
        let is_foreign = match node {
            Node::Binary(ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor, ..) => {
                target != Target::Xta
            }
            _ => matches!(node, Node::Binary(Power, ..)),
        };
        let result = if is_foreign {
            let message = format!("{} lacks this operator", target.tool());
            let pivot = self.terms.pivot([term]).ok_or_else(|| Diagnostic::new(span, message))?;
            let rows = self.table(term, pivot, span)?;
            let tree = self.lookup(pivot, &rows);
            self.arithmetic(tree, target, span)?
        } else {
            match Terms::rebuild(node, |operand| self.arithmetic(operand, target, span))? {
                Node::Binary(op @ (Divide | DivideDown | Remainder), a, b) => {
                    self.division(op, a, b, target)
                }
                node => self.terms.build(node),
            }
        };
        self.terms.spend(1, span)?;
        self.lowered.insert((term, target), result);
        Ok(result)
    }

    /// Whether the target's parser would take too long over the text of a term.
    pub fn is_unwieldy(&self, term: Term) -> bool {
        if self.terms[term].size > MAX_SIZE || self.target != Target::Munta {
            return self.terms[term].size > MAX_SIZE;
        }
        let mut steps: HashMap<Term, u64> = HashMap::default();
        for part in self.terms.parts([term]) {
            let node = self.terms[part].node;
            let weighed = node.operands().enumerate().map(|(position, operand)| {
                let factor = match (node, self.terms[operand].node) {
                    (_, leaf) if leaf.operands().next().is_none() => 1,
                    (Node::Choice(..), _) if position == 0 => 30,
                    (Node::And(..), Node::Or(..)) | (Node::Not(_), _) => 6,
                    (Node::Binary(..) | Node::Choice(..), _) => 2,
                    _ => 1,
                };
                steps[&operand].saturating_mul(factor)
            });
            steps.insert(part, weighed.fold(1, u64::saturating_add));
        }
        steps[&term] > MAX_BACKTRACKING
    }
}
