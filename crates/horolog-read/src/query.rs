//! The query language, which all formats share, and files of queries.

use horolog_model::{
    Diagnostic, Expr, Extremum, FileId, Logic, Predicate, Query, Sources, Span, Term,
};

use crate::lower::{Form, Lowerer, Type};
use crate::syntax::tree::Node;
use crate::syntax::{Dialect, Lexer, Parser, TokenKind};
use crate::text::Text;
use crate::{Document, Result, munta, source_text};

/// The words that start a query without a path quantifier.
pub(crate) const KINDS: [&str; 7] = ["sup", "inf", "bounds", "buchi", "ltl", "psl", "never"];

/// The text of one query, with the map back into its file.
#[derive(Clone, Debug)]
pub struct QueryText {
    pub(crate) text: Text<'static>,
    dialect: Dialect,
}

impl QueryText {
    /// All of a text, such as a query from the command line.
    pub fn whole(sources: &Sources, file: FileId) -> Self {
        let source = &sources.file(file).text;
        let text = Text::verbatim(file, source, 0..source.len()).into_owned();
        Self { text, dialect: Dialect::Query }
    }

    /// A query that a model holds, unless it has nothing but blanks and comments.
    pub(crate) fn stored(text: Text, dialect: Dialect) -> Option<Self> {
        let blank = Parser::new(&text, dialect).at_end();
        (!blank).then(|| Self { text: text.into_owned(), dialect })
    }

    /// The query on one line, without its comments.
    pub fn text(&self) -> String {
        one_line(Parser::new(&self.text, self.dialect), &self.text)
    }

    /// The query with blanks for its comments and continuations, so that no token moves.
    pub(crate) fn blanked(&self) -> String {
        let mut parser = Parser::new(&self.text, self.dialect);
        let mut blanked = String::new();
        while !parser.at_end() {
            let token = parser.advance();
            blanked.extend(std::iter::repeat_n(' ', token.offset - blanked.len()));
            if token.kind == TokenKind::Unclosed {
                return blanked + &self.text.as_str()[token.offset..];
            }
            blanked.push_str(token.text);
        }
        blanked
    }

    /// Where the query stands, without the comments around it.
    pub fn span(&self) -> Span {
        let mut parser = Parser::new(&self.text, self.dialect);
        let start = parser.token.span;
        while !parser.at_end() {
            parser.advance();
        }
        parser.since(start)
    }
}

/// The remaining tokens, with one space wherever blanks or comments part them.
fn one_line(mut parser: Parser, text: &Text) -> String {
    let mut line = String::new();
    let mut end = parser.token.offset;
    while !parser.at_end() {
        let token = parser.advance();
        if token.offset > end {
            line.push(' ');
        }
        let unclosed = token.kind == TokenKind::Unclosed;
        line.push_str(if unclosed { text.as_str()[token.offset..].trim_end() } else { token.text });
        end = token.offset + token.text.len();
    }
    line.replace(['\n', '\r'], " ")
}

/// The queries of a `.q` file: one on each line, which a backslash at its end continues.
///
/// # Errors
/// If a comment is never closed, or the file is too large.
pub fn query_file(sources: &Sources, file: FileId) -> Result<Vec<QueryText>> {
    let source = source_text(sources, file)?;
    let whole = Text::verbatim(file, source, 0..source.len());
    let mut queries = Vec::new();
    let mut line_start = 0;
    while line_start < source.len() {
        let line_end = line_start
            + logical_line(&source[line_start..]).map_err(|comment| {
                let start = line_start + comment;
                Diagnostic::new(whole.span(start..start + 2), "this comment is never closed")
            })?;
        let line = Text::verbatim(file, source, line_start..line_end);
        queries.extend(QueryText::stored(line, Dialect::Query));
        line_start = line_end + 1;
    }
    Ok(queries)
}

/// The length of the first line, through comments and continuations, or where an endless comment
/// starts.
fn logical_line(text: &str) -> std::result::Result<usize, usize> {
    let mut at = 0;
    loop {
        let Some(skipped) = text[at..].find(['\n', '\r', '\\', '/', '"', '`']) else {
            return Ok(text.len());
        };
        at += skipped;
        let rest = &text[at..];
        let line = || &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        at += match rest.as_bytes() {
            [b'\n' | b'\r', ..] => return Ok(at),
            [b'/', b'/', ..] => return Ok(at + line().len()),
            [b'/', b'*', ..] => rest[2..].find("*/").ok_or(at)? + 4,
            [b'\\', ..] => {
                let after = rest[1..].trim_start_matches([' ', '\t']);
                let next = after.strip_prefix("\r\n").or(after.strip_prefix(['\n', '\r']));
                next.map_or(1, |next| rest.len() - next.len())
            }
            [quote @ (b'"' | b'`'), ..] => match rest[1..].find([char::from(*quote), '\n', '\r']) {
                Some(inside) if rest.as_bytes()[inside + 1] == *quote => inside + 2,
                _ => 1,
            },
            _ => 1,
        };
    }
}

/// A parsed query.
pub(crate) enum Question<'a> {
    Path(fn(Predicate) -> Query, Node<'a>),
    LeadsTo(Node<'a>, Node<'a>),
    Values(Extremum, Option<Node<'a>>, Vec<Node<'a>>),
    Buchi(Vec<Node<'a>>),
    Ready(Query),
}

impl<'a> Parser<'a> {
    /// `E<> p`, `A[] p`, `E[] p`, `A<> p` or `p --> q`, where `predicate` reads `p` and `q`.
    pub(crate) fn path_question(
        &mut self,
        predicate: fn(&mut Self) -> Result<Node<'a>>,
    ) -> Result<Question<'a>> {
        let kind = if self.eat_all(&["E", "<>"]) {
            Query::Possibly
        } else if self.eat_all(&["A", "[", "]"]) {
            Query::Invariantly
        } else if self.eat_all(&["E", "[", "]"]) {
            Query::PotentiallyAlways
        } else if self.eat_all(&["A", "<>"]) {
            Query::Eventually
        } else {
            let premise = predicate(self)?;
            if self.at_end() {
                let [kinds @ .., last] = KINDS;
                let message = format!(
                    "a query starts with `E<>`, `A[]`, `E[]`, `A<>`, `{}` or `{last}`, or has `-->`",
                    kinds.join("`, `")
                );
                return Err(Diagnostic::new(premise.span, message));
            }
            self.expect("-->")?;
            return Ok(Question::LeadsTo(premise, predicate(self)?));
        };
        Ok(Question::Path(kind, predicate(self)?))
    }

    fn values_question(&mut self, extremum: Extremum) -> Result<Question<'a>> {
        self.advance();
        let filter =
            self.at("{").then(|| self.between(["{", "}"], Self::expression)).transpose()?;
        self.expect(":")?;
        Ok(Question::Values(extremum, filter, self.separated(",", Self::expression)?))
    }
}

/// What makes this a query for another kind of tool, if anything does.
fn foreign_feature(text: &Text) -> Option<&'static str> {
    let mut lexer = Lexer::new(text, Dialect::Query);
    let words = std::iter::repeat_with(|| lexer.next_token().text).take_while(|w| !w.is_empty());
    let words: Vec<&str> = words.collect();
    let has = |part: &[&str]| words.windows(part.len()).any(|window| window == part);
    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let leads_to = has(&["-->"]);
    Some(match words[..] {
        ["ltl" | "psl", ..] => return None,
        ["Pr" | "Pmax", "[" | "(", ..] | ["simulate", _, ..] if !leads_to => "statistical queries",
        ["E", "[", bound, ..] if bound != "]" && !leads_to => "statistical queries",
        ["strategy", _, "=", ..] | ["saveStrategy" | "loadStrategy", "(" | "{", ..] => "strategies",
        ["minE" | "maxE" | "minPr" | "maxPr", "(" | "[", ..] if !leads_to => "learning queries",
        [.., before, "under", name] if before != "." && is_name(name) && is_operand(before) => {
            "strategies"
        }
        ["control", ":", ..] | ["control_t", "*", ..] | ["E", "<>", "control", ":", ..] => {
            "game queries"
        }
        ["{", ..] if has(&["control", ":"]) => "game queries",
        ["A", "[", ..]
            if !leads_to && words.get(2) != Some(&"]") && (has(&["U"]) || has(&["W"])) =>
        {
            "game queries"
        }
        ["A", "[", "]", "*" | "+", ..] | ["E", "<>", "*" | "+", ..] => "modal queries",
        ["sat", ":", ..] => "scenario queries",
        ["refinement" | "consistency" | "specification" | "implementation", ":", ..] => {
            "refinement queries"
        }
        _ => return None,
    })
}

/// Whether an expression can end with this token.
fn is_operand(word: &str) -> bool {
    !matches!(word, "and" | "or" | "not" | "imply")
        && word.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']' | '}'))
}

fn parse(query: &QueryText) -> Result<Question<'_>> {
    let text = &query.text;
    if query.dialect == Dialect::Munta {
        return Parser::whole(text, query.dialect, |parser| parser.path_question(munta::predicate));
    }
    if let Some(feature) = foreign_feature(text) {
        let reason = Diagnostic::new(query.span(), format!("{feature} are not supported"));
        return Ok(Question::Ready(Query::Unsupported(reason)));
    }
    let mut parser = Parser::new(text, query.dialect);
    let next = parser.peek(1);
    // The keywords are also fine names for labels and variables.
    let starts_operand = !matches!(next.text, "-->" | "." | "[" | "&&" | "||" | "==" | "!=")
        && !matches!(next.text, "<" | "<=" | ">" | ">=");
    let question = match (parser.token.text, next.text) {
        ("", _) => return Err(Diagnostic::new(text.origin(), "the query is empty")),
        ("sup", "{" | ":") => parser.values_question(Extremum::Sup)?,
        ("inf", "{" | ":") => parser.values_question(Extremum::Inf)?,
        ("bounds", "{" | ":") => parser.values_question(Extremum::Bounds)?,
        ("buchi", _) if starts_operand => {
            parser.advance();
            Question::Buchi(parser.separated(",", Parser::expression)?)
        }
        (logic @ ("ltl" | "psl"), _) if starts_operand || next.text == "[" => {
            let logic = if logic == "ltl" { Logic::Ltl } else { Logic::Psl };
            parser.advance();
            return temporal(logic, parser, text).map(Question::Ready);
        }
        ("never", _) if starts_operand => {
            parser.advance();
            if next.kind != TokenKind::String {
                return Err(parser.expected("the path of a HOA file in double quotes"));
            }
            parser.advance();
            Question::Ready(Query::Never(next.text[1..next.text.len() - 1].into(), next.span))
        }
        _ => parser.path_question(Parser::expression)?,
    };
    parser.finish()?;
    Ok(question)
}

/// The rest of the query as a formula. Comments and continuations become as many spaces, so that
/// offsets into the formula are offsets from the start of its span.
fn temporal(logic: Logic, mut parser: Parser, text: &Text) -> Result<Query> {
    if parser.at_end() {
        return Err(parser.expected("a formula"));
    }
    let start = parser.token.offset;
    let mut formula = String::new();
    while !parser.at_end() {
        let token = parser.advance();
        formula.extend(std::iter::repeat_n(' ', token.offset - start - formula.len()));
        let unclosed = token.kind == TokenKind::Unclosed;
        formula.push_str(if unclosed { &text.as_str()[token.offset..] } else { token.text });
    }
    let span = text.span(start..start + formula.len());
    Ok(Query::Temporal(logic, formula, span))
}

impl Document {
    /// Reads a query about this model.
    ///
    /// # Errors
    /// If the query is ill-formed, or names something that the model lacks.
    pub fn query(&self, text: &QueryText) -> Result<Query> {
        self.lowered(parse(text))
    }

    /// Reads expressions with commas between them, as the terms of a `sup` query. A single one with
    /// clock constraints or `deadlock` is read as the predicate of an `E<>` query.
    ///
    /// # Errors
    /// As [`query`](Self::query) does.
    pub fn expressions(&self, text: &QueryText) -> Result<Query> {
        let list = |parser: &mut _| Parser::separated(parser, ",", Parser::expression);
        let nodes = Parser::whole(&text.text, text.dialect, list)?;
        let terms = self.lowered(Ok(Question::Values(Extremum::Sup, None, nodes.clone())));
        let [node] = &nodes[..] else { return terms };
        match self.lowered(Ok(Question::Path(Query::Possibly, node.clone()))) {
            Ok(Query::Possibly(predicate)) if !matches!(predicate, Predicate::Holds(_)) => {
                Ok(Query::Possibly(predicate))
            }
            _ => terms,
        }
    }

    fn lowered(&self, question: Result<Question<'_>>) -> Result<Query> {
        let mut lowerer = Lowerer::for_query(self);
        let query = question.and_then(|question| lowerer.question(question));
        // The names of a model that cannot be checked may not all be known.
        match (query, &self.network.unsupported) {
            (Ok(Query::Unsupported(reason)), _) => Ok(Query::Unsupported(reason)),
            (_, Some(reason)) => Ok(Query::Unsupported(reason.clone())),
            (query, None) => {
                query.map(|query| lowerer.unsupported.map_or(query, Query::Unsupported))
            }
        }
    }

    /// Reads an atomic proposition of a formula or automaton. All its spans are `blame`.
    ///
    /// # Errors
    /// If it is ill-formed, or mentions clocks, or `deadlock` in a timed model.
    pub fn predicate(&self, text: &str, blame: Span) -> Result<Predicate> {
        let text = Text::detached(text.into(), blame);
        let node = Parser::whole(&text, Dialect::Query, Parser::expression)?;
        Lowerer::for_query(self).letter(&node)
    }
}

impl<'a> Lowerer<'_, 'a> {
    fn question(&mut self, question: Question<'a>) -> Result<Query> {
        Ok(match question {
            Question::Path(kind, node) => kind(self.predicate(&node)?),
            Question::LeadsTo(p, q) => Query::LeadsTo(self.predicate(&p)?, self.predicate(&q)?),
            Question::Values(extremum, filter, terms) => {
                let filter = match filter {
                    Some(filter) => self.predicate(&filter)?,
                    None => Predicate::Holds(Expr::Const(1)),
                };
                let terms = terms.iter().map(|term| self.term(term)).collect::<Result<_>>()?;
                Query::Values(extremum, filter, terms)
            }
            Question::Buchi(nodes) => {
                Query::Buchi(nodes.iter().map(|node| self.letter(node)).collect::<Result<_>>()?)
            }
            Question::Ready(query) => query,
        })
    }

    /// A predicate that keeps its value while time passes.
    fn letter(&mut self, node: &Node<'a>) -> Result<Predicate> {
        let predicate = self.predicate(node)?;
        let mut fault = None;
        predicate.for_each_atom(&mut |atom| match atom {
            Predicate::Clock(constraint) => fault = Some((constraint.span, "a clock")),
            Predicate::Deadlock(span) if !self.network.rules.untimed => {
                fault = Some((*span, "`deadlock` in a timed model"));
            }
            _ => {}
        });
        fault.map_or(Ok(predicate), |(span, what)| {
            let message =
                format!("a predicate of `buchi`, `ltl`, `psl` or `never` cannot mention {what}");
            Err(Diagnostic::new(span, message))
        })
    }

    fn term(&mut self, node: &Node<'a>) -> Result<Term> {
        let value = self.without_effects("a query", |lowerer| lowerer.value(node))?;
        Ok(match (&value.ty, &value.form) {
            (Type::Clock, Form::Place(clock, _)) => Term::Clock(clock.clone()),
            (Type::Clock | Type::Hybrid | Type::Real, _) => {
                let feature = "only the values of integers and of single clocks can be computed";
                Term::Integer(self.beyond_symbolic(node.span, feature)?)
            }
            _ => Term::Integer(self.integer(value)?),
        })
    }
}
