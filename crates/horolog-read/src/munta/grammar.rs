//! The grammar of Munta's guards, updates and formulas.

use horolog_model::BinaryOp;

use crate::syntax::tree::{Junction, Kind, Name, Node, Statement};
use crate::syntax::{Parser, TokenKind};
use crate::{Result, limits};

/// `||` and `->` share one level, and group to the right.
pub(crate) fn predicate<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let mut cases: Option<Node> = None;
    loop {
        let mut case = comparison(parser)?;
        while parser.eat("&&") {
            case = case.join(Junction::And, comparison(parser)?);
        }
        let implies = parser.eat("->");
        let case = if implies { case.negated() } else { case };
        let whole = match cases {
            Some(earlier) => earlier.join(Junction::Or, case),
            None => case,
        };
        if !implies && !parser.eat("||") {
            return Ok(whole);
        }
        cases = Some(whole);
    }
}

fn comparison<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let left = sum(parser)?;
    let op = match parser.token.text {
        "<" => BinaryOp::Less,
        "<=" => BinaryOp::LessEqual,
        "==" | "=" => BinaryOp::Equal,
        "!=" => BinaryOp::NotEqual,
        ">=" => BinaryOp::GreaterEqual,
        ">" => BinaryOp::Greater,
        _ => return Ok(left),
    };
    parser.advance();
    Ok(Node::binary(op, left, sum(parser)?))
}

fn sum<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let (first, mut rest) = (product(parser)?, Vec::new());
    while let sign @ ("+" | "-") = parser.token.text {
        parser.advance();
        rest.push((if sign == "+" { BinaryOp::Add } else { BinaryOp::Subtract }, product(parser)?));
    }
    Ok(Node::sum(first, rest))
}

fn product<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let mut product = parser.nested(term)?;
    loop {
        limits::NESTING.check(product.height as usize, product.span)?;
        let op = match parser.token.text {
            "*" => BinaryOp::Multiply,
            "/" => BinaryOp::DivideDown,
            _ => return Ok(product),
        };
        parser.advance();
        product = Node::binary(op, product, parser.nested(term)?);
    }
}

fn term<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let start = parser.token.span;
    let kind = if parser.eat("!") || parser.eat("~") {
        Kind::Not(Box::new(parser.nested(term)?))
    } else if parser.eat("(") {
        let mut inner = predicate(parser)?;
        // The condition stands in the middle: `(then ? condition : otherwise)`.
        if parser.at("?") {
            let condition = parser.between(["?", ":"], predicate)?;
            inner = Node::new(Kind::Conditional(Box::new([condition, inner, sum(parser)?])), start);
        }
        parser.expect(")")?;
        return Ok(Node { span: parser.since(start), ..inner });
    } else if parser.peek(1).text == "." {
        let process = variable(parser)?;
        parser.advance();
        Kind::Field(Box::new((process, parser.field_name()?)))
    } else if parser.at("-") || parser.token.kind == TokenKind::Integer {
        Kind::Integer(integer(parser)?.into())
    } else if parser.eat("true") {
        Kind::Boolean(true)
    } else {
        return variable(parser);
    };
    Ok(Node::new(kind, parser.since(start)))
}

fn variable<'a>(parser: &mut Parser<'a>) -> Result<Node<'a>> {
    let name = parser.field_name()?;
    Ok(Node::new(Kind::Name(name.text), name.span))
}

fn integer(parser: &mut Parser) -> Result<i32> {
    let negative = parser.eat("-");
    parser.integer(negative)
}

pub(super) fn update<'a>(parser: &mut Parser<'a>) -> Result<Statement<'a>> {
    let assignments = parser.separated(",", |parser| {
        let target = variable(parser)?;
        if !parser.eat("=") {
            parser.expect(":=")?;
        }
        Ok(Statement::Do(Node::assign(None, target, sum(parser)?)))
    })?;
    Ok(Statement::Block(assignments))
}

/// `name[min:max]`
pub(super) fn declaration<'a>(parser: &mut Parser<'a>) -> Result<(Name<'a>, (i32, i32))> {
    let (name, min) = (parser.name()?, parser.between(["[", ":"], integer)?);
    let max = integer(parser)?;
    parser.expect("]")?;
    Ok((name, (min, max)))
}
