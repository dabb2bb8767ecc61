//! Brings terms and rules into a target's language, case by case where it has no words for them.

use foldhash::HashMap;
use horolog_model::BinaryOp::{self, *};
use horolog_model::{Diagnostic, Span};

use super::infix::Infix;
use super::rule::{NOWHERE, Rule};
use super::term::{Node, Range, Term, Terms};
use super::{Converter, Result, Target};

/// A variable with at most so many declared values is taken at its word.
const FEW_VALUES: i64 = 64;
/// The most values of a variable that are told apart.
const MAX_VALUES: i64 = 4096;
/// The most edges that one edge or synchronisation becomes.
pub(super) const MAX_CASES: usize = 20_000;
/// The most nodes in the text of a term.
const MAX_SIZE: u32 = 20_000;
/// The most steps of Munta's parser, which backtracks at every parenthesis, on one text.
const MAX_BACKTRACKING: u64 = 200_000;

impl Converter<'_> {
    /// The values that a variable can have.
    fn domain(&mut self, variable: Term, span: Span) -> Result<Range> {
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

    /// Splits a rule into cases, until `attempt` accepts each. That gives terms to split by, or
    /// none if it has made the rule fit.
    fn cases(
        &mut self,
        rule: Rule,
        attempt: fn(&mut Self, &mut Rule) -> Result<Vec<Term>>,
    ) -> Result<Vec<Rule>> {
        let (span, mut open, mut done) = (rule.span, vec![rule], Vec::new());
        while let Some(rule) = open.pop() {
            self.terms.spend(1, span)?;
            self.facts.go_on(span)?;
            if rule.guard == Term::FALSE {
                continue;
            }
            let mut fitted = rule.clone();
            let obstacles = attempt(self, &mut fitted)?;
            if obstacles.is_empty() {
                done.extend((fitted.guard != Term::FALSE).then_some(fitted));
                continue;
            }
            let is_passed = |&part: &Term| matches!(self.terms[part].node, Node::Passed(_));
            let is_known = !self.terms.parts(obstacles.iter().copied()).iter().any(is_passed);
            let pivot = self.terms.pivot(obstacles.iter().copied()).filter(|_| is_known);
            let Some(pivot) = pivot.filter(|_| open.len() + done.len() < MAX_CASES) else {
                return Err(self.too_many_cases(span));
            };
            let whens =
                rule.tests.iter().map(|t| t.when).chain(rule.settings.iter().map(|s| s.when));
            let (part, (low, high)) = match whens.into_iter().find(|&when| when == obstacles[0]) {
                Some(when) => (when, (0, 1)),
                None => (pivot, self.domain(pivot, span)?),
            };
            for value in (low..=high).rev() {
                let (here, value) = (self.within(part, (value, value)), self.terms.constant(value));
                let mut case = rule.assuming(&mut self.terms, part, value);
                // The old guard comes first, since it may be what lets a condition be evaluated.
                case.guard = self.terms.and(case.guard, here);
                open.push(case);
            }
        }
        Ok(done)
    }

    pub fn too_many_cases(&self, span: Span) -> Diagnostic {
        let tool = self.target.tool();
        Diagnostic::new(span, format!("for {tool}, this would become more than {MAX_CASES} edges"))
    }

    fn open(&self, terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
        terms.into_iter().filter(|&term| self.terms.value(term).is_none()).take(1).collect()
    }

    /// The cases of a rule in which its channel is known, and which clocks it tests.
    pub fn settled(&mut self, rule: Rule) -> Result<Vec<Rule>> {
        self.cases(rule, |this, rule| {
            let tests = rule.tests.iter().flat_map(|test| [test.when, test.left, test.right]);
            Ok(this.open(tests.chain([rule.channel])))
        })
    }

    /// Moves the tests whose outcome does not depend on the clocks into the guard.
    pub fn drop_idle_tests(&mut self, rule: &mut Rule) {
        for test in std::mem::take(&mut rule.tests) {
            let at_zero = test.at_zero(&mut self.terms);
            let is_idle = test.left == test.right
                || (test.left == NOWHERE && at_zero == Term::TRUE)
                || (test.right == NOWHERE && at_zero == Term::FALSE);
            if is_idle {
                let escape = self.terms.not(test.when);
                let holds = self.terms.or(escape, at_zero);
                rule.guard = self.terms.and(rule.guard, holds);
            } else if !rule.tests.contains(&test) {
                rule.tests.push(test);
            }
        }
    }

    /// Applies [`arithmetic`](Self::arithmetic) to what a rule compares clocks with and assigns.
    pub fn lower_values(&mut self, rule: &mut Rule) -> Result<()> {
        let tests = rule.tests.iter_mut().flat_map(|test| [&mut test.when, &mut test.bound]);
        let settings = rule.settings.iter_mut().flat_map(|s| [&mut s.when, &mut s.value]);
        for term in tests.chain(settings).chain(rule.writes.values_mut()) {
            *term = self.arithmetic(*term, self.target, rule.span)?;
        }
        Ok(())
    }

    /// Refuses what Munta cannot do with clocks.
    pub fn check_munta_clocks(&self, rule: &Rule) -> Result<()> {
        if let Some(test) = rule.tests.iter().find(|t| t.left != NOWHERE && t.right != NOWHERE) {
            return Err(Diagnostic::new(test.span, "Munta cannot compare two clocks"));
        }
        match rule.settings.iter().find(|s| s.source != NOWHERE || s.value != Term::FALSE) {
            Some(setting) => Err(Diagnostic::new(setting.span, "Munta can set a clock only to 0")),
            None => Ok(()),
        }
    }

    /// The cases of a [`settled`](Self::settled) rule that the target can write.
    pub fn fitted(&mut self, rule: Rule) -> Result<Vec<Rule>> {
        self.cases(rule, |this, rule| {
            let is_munta = this.target == Target::Munta;
            let clocks = rule.settings.iter().flat_map(|s| [s.when, s.clock, s.source]);
            let bounds = rule.tests.iter().map(|test| test.bound);
            let values = bounds.chain(rule.settings.iter().map(|setting| setting.value));
            let open = this.open(clocks.chain(values.filter(|_| is_munta)));
            if !open.is_empty() {
                return Ok(open);
            }
            // Only an error makes an update set no clock.
            rule.settings.retain(|s| s.when != Term::FALSE && s.clock != NOWHERE);
            this.drop_idle_tests(rule);
            let original = rule.clone();
            if this.terms[rule.guard].size > MAX_SIZE {
                return Ok(vec![rule.guard]);
            }
            rule.guard = match is_munta {
                true => this.elementary(rule.guard, rule.span)?,
                false => this.arithmetic(rule.guard, this.target, rule.span)?,
            };
            if rule.guard == Term::FALSE {
                return Ok(Vec::new());
            } else if this.is_unwieldy(rule.guard) {
                return Ok(vec![original.guard]);
            }
            this.lower_values(rule)?;
            if !is_munta {
                let is_long = Infix::is_larger(this, rule, MAX_SIZE.into());
                return Ok(original.effects().filter(|_| is_long).collect());
            }
            this.check_munta_clocks(rule)?;
            // Munta's versions agree on an update only if no assignment reads an earlier one.
            let mut obstacles = rule.write_order(&this.terms).1;
            obstacles.extend(rule.writes.iter().filter(|w| this.is_unwieldy(*w.1)).map(|w| w.0));
            Ok(obstacles.iter().map(|cell| original.writes[cell]).collect())
        })
    }
}
