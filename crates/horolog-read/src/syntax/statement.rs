//! The grammar of the statements in UPPAAL's functions.

use super::Parser;
use super::tree::{Kind, Loop, Node, Statement};
use crate::Result;

impl<'a> Parser<'a> {
    /// Statements in braces.
    pub fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.at_end() {
                return Err(self.expected("`}`"));
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        self.nested(|parser| match parser.token.text {
            "{" => Ok(Statement::Block(parser.block()?)),
            "if" => parser.if_statement(),
            "for" => parser.for_statement(),
            "while" | "do" => parser.while_statement(),
            _ => parser.simple_statement(),
        })
    }

    fn simple_statement(&mut self) -> Result<Statement<'a>> {
        let start = self.token.span;
        let statement = if self.at(";") {
            Statement::Block(Vec::new())
        } else if self.eat("return") {
            Statement::Return(self.list_before(";")?, self.since(start))
        } else if self.eat("assert") {
            Statement::Assert(self.expression()?)
        } else if self.eat_all(&["break", ";"]) {
            return Ok(Statement::Break(start));
        } else if self.eat_all(&["continue", ";"]) {
            return Ok(Statement::Continue(start));
        } else if self.at_declaration() {
            return Ok(Statement::Declare(Box::new(self.declaration()?)));
        } else {
            Statement::Do(self.expression_list()?)
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn list_before(&mut self, end: &str) -> Result<Option<Node<'a>>> {
        (!self.at(end)).then(|| self.expression_list()).transpose()
    }

    fn condition(&mut self) -> Result<Node<'a>> {
        self.between(["(", ")"], Self::expression_list)
    }

    fn if_statement(&mut self) -> Result<Statement<'a>> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.condition()?, self.statement()?));
            if !self.eat("else") {
                return Ok(Statement::If(arms, None));
            }
        }
        Ok(Statement::If(arms, Some(Box::new(self.statement()?))))
    }

    fn while_statement(&mut self) -> Result<Statement<'a>> {
        let body_first = self.advance().text == "do";
        let (condition, body) = if body_first {
            let body = self.statement()?;
            (self.between(["while", ";"], Self::condition)?, body)
        } else {
            (self.condition()?, self.statement()?)
        };
        Ok(Statement::Loop(Box::new(Loop { condition, body_first, body, step: None })))
    }

    fn for_statement(&mut self) -> Result<Statement<'a>> {
        let ranged = self.at_binder();
        let start = self.advance().span;
        if ranged {
            let binder = self.between(["(", ")"], Self::binder)?;
            return Ok(Statement::Each(Box::new(binder), Box::new(self.statement()?)));
        }
        self.expect("(")?;
        let first = self.simple_statement()?;
        let condition = self.list_before(";")?.unwrap_or(Node::new(Kind::Boolean(true), start));
        let step = self.between([";", ")"], |parser| parser.list_before(")"))?;
        let repeated = Loop { condition, body_first: false, body: self.statement()?, step };
        Ok(Statement::Block(vec![first, Statement::Loop(Box::new(repeated))]))
    }
}
