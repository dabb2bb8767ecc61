//! Statements, in functions and on edges.

use horolog_model::{Diagnostic, Expr, Place, Span, Stmt, UnaryOp};

use super::assignment::store;
use super::value::Access;
use super::{Lowerer, Symbol, Type, fold};
use crate::Result;
use crate::syntax::tree::{Kind, Loop, Name, Node, Statement};

/// An `if` with more arms than this becomes a flat list, not a deep tree.
const MANY_ARMS: usize = 24;

/// Where in the code the lowering stands.
#[derive(Default)]
pub(super) struct Frame {
    /// The function, or an empty name in an update; `None` outside code.
    pub name: Option<Box<str>>,
    /// Where the innermost block's names start among the locals.
    pub block_start: usize,
    /// The height of the tallest tree so far.
    pub deepest: usize,
    pub in_quantifier: bool,
    returns: Option<Type>,
    in_loop: bool,
}

impl Frame {
    pub fn function(name: &str, returns: Type) -> Self {
        Self { name: Some(name.into()), returns: Some(returns), ..Self::default() }
    }
}

type Arm<'a> = (Node<'a>, Statement<'a>);

impl<'a> Lowerer<'_, 'a> {
    /// The update of an edge.
    pub fn update(&mut self, statement: Option<&Statement<'a>>) -> Result<Vec<Stmt>> {
        let Some(statement) = statement else { return Ok(Vec::new()) };
        self.frame.name = Some(Box::default());
        let update = self.block(statement);
        self.frame.name = None;
        update
    }

    fn block(&mut self, statement: &Statement<'a>) -> Result<Vec<Stmt>> {
        let mut block = Vec::with_capacity(match statement {
            Statement::Block(statements) => statements.len(),
            Statement::Do(Node { kind: Kind::Comma(parts), .. }) => parts.len(),
            _ => 1,
        });
        self.scoped(|lowerer| lowerer.statement(statement, &mut block))?;
        Ok(block)
    }

    fn loop_body(&mut self, body: &Statement<'a>, span: Span) -> Result<Vec<Stmt>> {
        let outer = std::mem::replace(&mut self.frame.in_loop, true);
        let body = self.descend(1, span, |lowerer| lowerer.block(body));
        self.frame.in_loop = outer;
        body
    }

    pub(super) fn statement(
        &mut self,
        statement: &Statement<'a>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        match statement {
            Statement::Block(statements) => {
                self.scoped(|l| statements.iter().try_for_each(|inner| l.statement(inner, out)))
            }
            Statement::Declare(declaration) => self.declaration(declaration, out),
            Statement::Do(node) => self.effects(node, out),
            Statement::If(arms, otherwise) if arms.len() > MANY_ARMS => {
                self.flat_arms(arms, otherwise.as_deref(), out)
            }
            Statement::If(arms, otherwise) => self.nested_arms(arms, otherwise.as_deref(), out),
            Statement::Loop(repeated) => self.repeat(repeated, out),
            Statement::Each(binder, body) => {
                let domain = self.domain(&binder.domain)?;
                if domain.len() == 0 {
                    return Ok(());
                }
                let ty = domain.ty();
                let cell = self.local(binder.name, &ty)?;
                let symbol = Symbol::Variable(ty, cell, Access::READ_ONLY);
                let body =
                    self.with_local(binder.name, symbol, |l| l.loop_body(body, binder.name.span))?;
                out.push(Stmt::Each(cell, body));
                Ok(())
            }
            _ => self.jump(statement).map(|jump| out.push(jump)),
        }
    }

    #[inline(never)]
    fn jump(&mut self, statement: &Statement<'a>) -> Result<Stmt> {
        match statement {
            Statement::Break(span) | Statement::Continue(span) if !self.frame.in_loop => {
                Err(Diagnostic::new(*span, "this is not inside a loop"))
            }
            Statement::Break(_) => Ok(Stmt::Break),
            Statement::Assert(node) => {
                let condition =
                    self.without_effects("an assertion", |lowerer| lowerer.truth(node))?;
                Ok(Stmt::Assert(condition, node.span))
            }
            Statement::Return(node, span) => {
                let ty = self.frame.returns.clone().unwrap_or(Type::Void);
                let result = match (node, &ty) {
                    (None, Type::Void) => None,
                    (None, _) => {
                        return Err(Diagnostic::new(*span, format!("this must return {ty}")));
                    }
                    (Some(node), _) => {
                        let value = self.value(node)?;
                        Some(match ty.is_aggregate() {
                            true => fold::address(value.into_place(&ty)?.0),
                            false => self.convert(value, &ty)?,
                        })
                    }
                };
                Ok(Stmt::Return(result, *span))
            }
            _ => Ok(Stmt::Continue),
        }
    }

    #[inline(never)]
    fn effects(&mut self, node: &Node<'a>, out: &mut Vec<Stmt>) -> Result<()> {
        if let Kind::Comma(parts) = &node.kind {
            return parts.iter().try_for_each(|part| self.effects(part, out));
        }
        if matches!(node.kind, Kind::Binary(..) | Kind::Name(_) | Kind::Index(_) | Kind::Field(_)) {
            self.warn(node.span, "the value of this expression is not used".into());
        }
        let (value, writes) = self.watching_writes(|lowerer| lowerer.value(node))?;
        match value.into_effect() {
            Expr::Sequence(parts) if parts.is_empty() => {}
            // As in `x == 0` for `x = 0`, which does nothing.
            Expr::Unsupported(_) if writes.is_none() && matches!(node.kind, Kind::Binary(..)) => {}
            effect if fold::is_harmless(&effect) => {}
            effect => out.push(Stmt::Do(effect)),
        }
        Ok(())
    }

    fn repeat(&mut self, repeated: &Loop<'a>, out: &mut Vec<Stmt>) -> Result<()> {
        let span = repeated.condition.span;
        let condition = self.truth(&repeated.condition)?;
        let step = repeated
            .step
            .as_ref()
            .map(|step| self.value(step).map(|v| v.into_effect()))
            .transpose()?;
        let body = self.loop_body(&repeated.body, span)?;
        let (condition, step) = (Box::new(condition), step.map(Box::new));
        out.push(Stmt::Loop { condition, body_first: repeated.body_first, body, step, span });
        Ok(())
    }

    fn nested_arms(
        &mut self,
        arms: &[Arm<'a>],
        otherwise: Option<&Statement<'a>>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let Some(((condition, then), rest)) = arms.split_first() else {
            return otherwise.map_or(Ok(()), |last| self.scoped(|l| l.statement(last, out)));
        };
        self.descend(1, condition.span, |lowerer| {
            let (condition, then, mut others) =
                (lowerer.truth(condition)?, lowerer.block(then)?, Vec::new());
            lowerer.nested_arms(rest, otherwise, &mut others)?;
            match condition {
                Expr::Const(0) => out.extend(others),
                Expr::Const(_) => out.extend(then),
                _ => out.push(Stmt::If(condition, then, others)),
            }
            Ok(())
        })
    }

    /// The arms one after another, with a flag that the arm taken raises.
    fn flat_arms(
        &mut self,
        arms: &[Arm<'a>],
        otherwise: Option<&Statement<'a>>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let span = arms[0].0.span;
        let taken = Place::cell(self.local(Name { text: "taken", span }, &Type::Boolean)?, span);
        let set = |value| Stmt::Do(store(taken.clone(), Expr::Const(value)));
        let open = || fold::unary(UnaryOp::Not, Expr::Load(taken.clone()), span);
        out.push(set(0));
        self.descend(2, span, |lowerer| {
            for (condition, then) in arms {
                let condition = Expr::And(vec![open(), lowerer.truth(condition)?]);
                let mut then = lowerer.block(then)?;
                then.insert(0, set(1));
                out.push(Stmt::If(condition, then, Vec::new()));
            }
            if let Some(last) = otherwise {
                out.push(Stmt::If(open(), lowerer.block(last)?, Vec::new()));
            }
            Ok(())
        })
    }
}
