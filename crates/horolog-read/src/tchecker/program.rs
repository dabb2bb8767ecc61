//! The grammar of the statements in a `do` attribute.

use horolog_model::Span;

use crate::Result;
use crate::syntax::Parser;
use crate::syntax::tree::{
    BaseType, Declaration, Declarator, Dimension, Initialiser, Kind, Loop, Node, Prefixes,
    Statement, TypeName,
};

/// Statements with semicolons between them, and perhaps after the last.
pub(super) fn sequence<'a>(parser: &mut Parser<'a>) -> Result<Statement<'a>> {
    let mut statements = vec![parser.nested(statement)?];
    while parser.eat(";") && !(parser.at_end() || parser.at("end") || parser.at("else")) {
        statements.push(parser.nested(statement)?);
    }
    Ok(Statement::Block(statements))
}

fn statement<'a>(parser: &mut Parser<'a>) -> Result<Statement<'a>> {
    if parser.eat("nop") {
        Ok(Statement::Block(Vec::new()))
    } else if parser.eat("local") {
        local(parser)
    } else if parser.at("if") {
        let arm = (parser.between(["if", "then"], Parser::expression)?, sequence(parser)?);
        let otherwise = parser.eat("else").then(|| sequence(parser)).transpose()?;
        parser.expect("end")?;
        Ok(Statement::If(vec![arm], otherwise.map(Box::new)))
    } else if parser.eat("while") {
        let condition = parser.expression()?;
        let body = parser.between(["do", "end"], sequence)?;
        Ok(Statement::Loop(Box::new(Loop { condition, body_first: false, body, step: None })))
    } else {
        let target = parser.expression()?;
        parser.expect("=")?;
        Ok(Statement::Do(Node::assign(None, target, parser.expression()?)))
    }
}

fn local<'a>(parser: &mut Parser<'a>) -> Result<Statement<'a>> {
    let name = parser.name()?;
    let mut declarator =
        Declarator { name, dimensions: Vec::new(), initialiser: None, initialiser_span: None };
    if parser.eat("=") {
        declarator.initialiser = Some(Initialiser::Value(parser.expression()?));
    } else if parser.at("[") {
        declarator
            .dimensions
            .push(Dimension::Size(parser.between(["[", "]"], Parser::expression)?));
    }
    let ty = any_integer(name.span);
    Ok(Statement::Declare(Box::new(Declaration {
        typedef: false,
        ty,
        declarators: vec![declarator],
    })))
}

fn any_integer(span: Span) -> TypeName<'static> {
    let ends = [i32::MIN, i32::MAX].map(|end| Node::new(Kind::Integer(end.into()), span));
    TypeName::new(Prefixes::default(), BaseType::Range(Box::new(ends)), span)
}
