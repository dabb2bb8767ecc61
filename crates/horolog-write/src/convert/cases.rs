//! Splits rules into cases until the target can write each.

use horolog_model::{Diagnostic, Span};

use super::infix::Infix;
use super::lower::MAX_SIZE;
use super::rule::{NOWHERE, Rule};
use super::term::{Node, Term};
use super::{Converter, Result, Target};

/// The most edges that one edge or synchronisation becomes.
pub(super) const MAX_CASES: usize = 20_000;

impl Converter<'_> {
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
