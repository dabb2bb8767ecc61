//! Branches, loops and calls of an [`Execution`]. Each way is run, and the states are merged.

use std::mem::replace;

use horolog_model::{CellId, Diagnostic, Expr, FunctionId, Span, Stmt, Storage};

use super::Result;
use super::execute::{Execution, State};
use super::term::Term;

/// The most rounds of a loop in which its end depends on the state.
const MAX_OPEN_ROUNDS: usize = 256;
/// After so many, declared ranges have not ended the loop, and reachable values are tried.
const PATIENT_ROUNDS: usize = 16;

/// The states that have jumped ahead, and wait to be merged.
#[derive(Default)]
pub(super) struct Jumps {
    breaks: Vec<State>,
    continues: Vec<State>,
    returns: Vec<(State, Term, Span)>,
}

impl Execution<'_, '_> {
    /// Takes the state away, and leaves one that no run gets to.
    fn leave(&mut self) -> State {
        replace(&mut self.state, State { path: Term::FALSE, cells: Default::default() })
    }

    /// Makes the state `other` where `condition` holds.
    fn merge(&mut self, condition: Term, other: State) -> Result<()> {
        if self.state.path == Term::FALSE {
            self.state = other;
        } else if other.path != Term::FALSE {
            let cells: Vec<CellId> =
                self.state.cells.keys().chain(other.cells.keys()).copied().collect();
            self.c.terms.spend(cells.len(), self.span())?;
            let own = std::mem::take(&mut self.state.cells);
            for cell in cells {
                let [a, b] = [&other.cells, &own]
                    .map(|side| side.get(&cell).copied().or_else(|| self.start_value(cell)));
                if let (Some(a), Some(b)) = (a.or(b), b.or(a)) {
                    self.state.cells.insert(cell, self.c.terms.choice(condition, a, b));
                }
            }
            self.state.path = self.c.terms.or(other.path, self.state.path);
        }
        Ok(())
    }

    fn gather(&mut self, states: Vec<State>) -> Result<()> {
        states.into_iter().rev().try_for_each(|state| self.merge(state.path, state))
    }

    /// Runs `side` with `true` where the condition holds, and with `false` elsewhere. Gives its
    /// results on the sides that some run gets through.
    pub fn branch<T>(
        &mut self,
        condition: Term,
        side: &mut dyn FnMut(&mut Self, bool) -> Result<T>,
    ) -> Result<[Option<T>; 2]> {
        if let Some(value) = self.c.terms.value(condition) {
            let result = Some(side(self, value != 0)?);
            return Ok(if value != 0 { [result, None] } else { [None, result] });
        }
        let (start, opposite) = (self.leave(), self.c.terms.not(condition));
        let mut is_whole = true;
        let mut run = |this: &mut Self, assumed, taken| {
            let path = this.c.terms.and(start.path, assumed);
            this.state = State { path, cells: start.cells.clone() };
            let result = side(this, taken)?;
            is_whole &= this.state.path == path;
            Ok::<_, Diagnostic>((this.state.path != Term::FALSE).then_some(result))
        };
        let first = run(self, condition, true)?;
        let taken = self.leave();
        let second = run(self, opposite, false)?;
        self.merge(condition, taken)?;
        if is_whole {
            self.state.path = start.path;
        }
        Ok([first, second])
    }

    pub fn call(&mut self, function: FunctionId, arguments: &[Expr], span: Span) -> Result<Term> {
        let function = &self.c.network.functions[function.index()];
        let values = arguments.iter().map(|one| self.value(one)).collect::<Result<Vec<_>>>()?;
        // Dropping the callee's locals afterwards keeps them out of later merges.
        let live: Vec<CellId> = self.state.cells.keys().copied().collect();
        self.c.terms.spend(live.len(), span)?;
        for (parameter, value) in function.parameters.iter().zip(values) {
            let address = self.c.terms.constant(parameter.0.into());
            self.store(address, Term::TRUE, value, span)?;
        }
        if self.state.path == Term::FALSE {
            return Ok(Term::FALSE);
        }
        let (path, callers) = (replace(&mut self.state.path, Term::TRUE), self.callers);
        self.callers = self.c.terms.and(callers, path);
        let mut jumps = Jumps::default();
        self.block(&function.body, &mut jumps)?;
        if function.returns.is_some() {
            self.doubt(function.span);
            self.leave();
        }
        let mut result = None;
        for (state, value, span) in jumps.returns.into_iter().rev() {
            result = Some(self.c.terms.choice(state.path, value, result.unwrap_or(value)));
            self.merge(state.path, state)?;
            if function.returns.is_some_and(|range| !self.fits(value, range)) {
                self.doubt(span);
            }
        }
        let result = result.unwrap_or(Term::FALSE);
        // A record is returned as the address of a local.
        if function.returns.is_none_or(|(_, max)| max <= i32::MAX.into()) {
            let cells = &self.c.cells;
            self.state.cells.retain(|cell, _| {
                cells[cell.index()].storage != Storage::Local || live.binary_search(cell).is_ok()
            });
        }
        self.callers = callers;
        if self.state.path != Term::FALSE {
            self.state.path = path;
        }
        Ok(result)
    }

    /// Runs a loop, which starts each round with `enter` and ends where that gives 0.
    fn repeat(
        &mut self,
        enter: &mut dyn FnMut(&mut Self, i64) -> Result<Term>,
        body: &[Stmt],
        step: Option<&Expr>,
        jumps: &mut Jumps,
        span: Span,
    ) -> Result<()> {
        let (path, mut inner, mut open_rounds) = (self.state.path, Jumps::default(), 0);
        for round in 0.. {
            self.c.terms.spend(10, span)?;
            let mut condition = enter(self, round)?;
            if open_rounds >= PATIENT_ROUNDS && self.c.is_never(condition, span) {
                condition = Term::FALSE;
            }
            if self.state.path == Term::FALSE || condition == Term::FALSE {
                break;
            }
            let waiting = inner.breaks.len() + inner.returns.len();
            if self.c.terms.value(condition).is_none() {
                let (mut ended, opposite) = (self.state.clone(), self.c.terms.not(condition));
                ended.path = self.c.terms.and(ended.path, opposite);
                inner.breaks.push(ended);
                self.state.path = self.c.terms.and(self.state.path, condition);
            }
            self.block(body, &mut inner)?;
            self.gather(std::mem::take(&mut inner.continues))?;
            step.map(|step| self.value(step)).transpose()?;
            open_rounds += usize::from(inner.breaks.len() + inner.returns.len() > waiting);
            if open_rounds > MAX_OPEN_ROUNDS {
                let message = format!("this loop may take more than {MAX_OPEN_ROUNDS} rounds");
                return Err(Diagnostic::new(span, message));
            }
        }
        self.gather(inner.breaks)?;
        if inner.returns.is_empty() && self.state.path != Term::FALSE {
            self.state.path = path;
        }
        jumps.returns.extend(inner.returns);
        Ok(())
    }

    pub fn block(&mut self, statements: &[Stmt], jumps: &mut Jumps) -> Result<()> {
        for statement in statements {
            self.c.terms.spend(1, self.span())?;
            match statement {
                _ if self.state.path == Term::FALSE => break,
                Stmt::Do(expr) => _ = self.value(expr)?,
                Stmt::If(condition, then, otherwise) => {
                    let condition = self.value(condition)?;
                    self.branch(condition, &mut |this, taken| {
                        this.block(if taken { then } else { otherwise }, jumps)
                    })?;
                }
                Stmt::Loop { condition, body_first, body, step, span } => {
                    let enter = &mut |this: &mut Self, round| match round {
                        0 if *body_first => Ok(Term::TRUE),
                        _ => this.value(condition),
                    };
                    self.repeat(enter, body, step.as_deref(), jumps, *span)?;
                }
                Stmt::Each(cell, body) => {
                    let counter = &self.c.cells[cell.index()];
                    let ((low, high), span) = (counter.kind.range(), counter.span);
                    let enter = &mut |this: &mut Self, round: i64| {
                        this.state.cells.insert(*cell, this.c.terms.constant(low + round));
                        Ok(if low + round <= high { Term::TRUE } else { Term::FALSE })
                    };
                    self.repeat(enter, body, None, jumps, span)?;
                }
                Stmt::Break => jumps.breaks.push(self.leave()),
                Stmt::Continue => jumps.continues.push(self.leave()),
                Stmt::Return(value, span) => {
                    let value =
                        value.as_ref().map_or(Ok(Term::FALSE), |value| self.value(value))?;
                    if self.state.path != Term::FALSE {
                        jumps.returns.push((self.leave(), value, *span));
                    }
                }
                Stmt::Assert(condition, span) => {
                    let value = self.value(condition)?;
                    if self.c.terms.truth(value) != Term::TRUE {
                        self.doubt(*span);
                    }
                }
            }
        }
        Ok(())
    }
}
