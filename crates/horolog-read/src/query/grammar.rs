//! The grammar of queries, and the kinds of them that are for other tools.

use horolog_model::{Diagnostic, Extremum, Logic, Predicate, Query};

use super::QueryText;
use crate::syntax::tree::Node;
use crate::syntax::{Dialect, Lexer, Parser, TokenKind};
use crate::text::Text;
use crate::{Result, munta};

/// The words that start a query without a path quantifier.
pub(crate) const KINDS: [&str; 7] = ["sup", "inf", "bounds", "buchi", "ltl", "psl", "never"];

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
            if !self.at("-->") {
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

pub(super) fn parse(query: &QueryText) -> Result<Question<'_>> {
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
            return temporal(logic, &parser, query).map(Question::Ready);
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

/// The rest of the query as a formula, whose offsets are offsets from the start of its span.
fn temporal(logic: Logic, parser: &Parser, query: &QueryText) -> Result<Query> {
    if parser.at_end() {
        return Err(parser.expected("a formula"));
    }
    let start = parser.token.offset;
    let formula = query.blanked().split_off(start);
    let span = query.text.span(start..start + formula.len());
    Ok(Query::Temporal(logic, formula, span))
}
