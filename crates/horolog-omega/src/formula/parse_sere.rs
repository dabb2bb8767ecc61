//! Parses the regular expressions of PSL, and spells out their abbreviations.

use std::ops::Range;

use super::parse::{Infix, Level, Parser};
use super::scanner::NOT;
use super::{Counts, Node, NodeId, Sere, SereId};
use crate::error::{Result, invalid};

impl Parser<'_> {
    /// An expression whose outermost operators bind at least as tightly as `loosest`.
    pub(super) fn sere(&mut self, loosest: Level) -> Result<SereId> {
        self.nested(|parser| {
            let start = parser.scanner.at;
            let mut left = parser.sere_operand()?;
            while let Some(longer) = parser.extend(left, start, loosest)? {
                left = longer;
            }
            Ok(left)
        })
    }

    /// Applies the operator that follows to `left`, which began at `start`.
    fn extend(&mut self, left: SereId, start: usize, loosest: Level) -> Result<Option<SereId>> {
        let span = self.scanner.since(start);
        let sere = if let Some(counts) = self.star()? {
            Sere::Repeat(left, counts)
        } else if self.scanner.eat(&["[:*"])? {
            Sere::FusionRepeat(left, self.scanner.counts(Counts::at_least(0))?)
        } else if self.scanner.eat(&["[:+]"])? {
            Sere::FusionRepeat(left, Counts::at_least(1))
        } else if self.scanner.eat(&["[->"])? {
            self.occurrences(left, span, Counts::exactly(1))?.0
        } else if self.scanner.eat(&["[="])? {
            let (occurrences, gap) = self.occurrences(left, span, Counts::at_least(0))?;
            Sere::Concatenation(self.formula.add_sere(occurrences), gap)
        } else if loosest <= Level::Concatenation && self.scanner.eat(&[";"])? {
            Sere::Concatenation(left, self.sere(Level::Fusion)?)
        } else if loosest <= Level::Fusion && self.scanner.eat(&[":"])? {
            Sere::Fusion(left, self.sere(Level::Delay)?)
        } else if loosest <= Level::Delay
            && let Some(delay) = self.delay()?
        {
            let right = self.sere(Level::Implication)?;
            self.delayed(left, delay, right)
        } else if let Some((operator, length)) = self.peek_infix()
            && (loosest..=Level::And).contains(&operator.levels().0)
        {
            self.scanner.advance(length)?;
            let start = self.scanner.at;
            let right = self.sere(operator.levels().1)?;
            self.connect(operator, (left, span), (right, self.scanner.since(start)))?
        } else {
            return Ok(None);
        };
        Ok(Some(self.formula.add_sere(sere)))
    }

    fn sere_operand(&mut self) -> Result<SereId> {
        let mut negations = 0;
        while self.scanner.eat(NOT)? {
            negations += 1;
        }
        let start = self.scanner.at;
        let operand = self.sere_primary()?;
        if negations == 0 {
            return Ok(operand);
        }
        let letter = self.boolean(operand, self.scanner.since(start))?;
        let letter = if negations % 2 == 1 { self.formula.not(letter) } else { letter };
        Ok(self.formula.add_sere(Sere::Letter(letter)))
    }

    fn sere_primary(&mut self) -> Result<SereId> {
        for (open, close) in [(&["("], &[")"]), (&["{"], &["}"])] {
            if self.scanner.eat(open)? {
                let inner = self.sere(Level::Concatenation)?;
                return self.scanner.close(close).map(|()| inner);
            }
        }
        let sere = if let Some(counts) = self.star()? {
            return Ok(self.any_letters(counts));
        } else if let Some(delay) = self.delay()? {
            Sere::Concatenation(self.any_letters(delay), self.sere(Level::Implication)?)
        } else if self.scanner.word() == "first_match" {
            self.scanner.advance("first_match".len())?;
            self.scanner.close(&["("])?;
            let inner = self.sere(Level::Concatenation)?;
            self.scanner.close(&[")"])?;
            Sere::FirstMatch(inner)
        } else {
            Sere::Letter(self.atom("a regular expression")?)
        };
        Ok(self.formula.add_sere(sere))
    }

    fn star(&mut self) -> Result<Option<Counts>> {
        Ok(if self.scanner.eat(&["[*"])? {
            Some(self.scanner.counts(Counts::at_least(0))?)
        } else if self.scanner.eat(&["*"])? {
            Some(Counts::at_least(0))
        } else {
            self.scanner.eat(&["[+]"])?.then_some(Counts::at_least(1))
        })
    }

    fn delay(&mut self) -> Result<Option<Counts>> {
        if !self.scanner.eat(&["##"])? {
            Ok(None)
        } else if let Some(steps) = self.scanner.count()? {
            Ok(Some(Counts::exactly(steps)))
        } else if self.scanner.eat(&["[+]"])? {
            Ok(Some(Counts::at_least(1)))
        } else if self.scanner.eat(&["[*]"])? {
            Ok(Some(Counts::at_least(0)))
        } else if self.scanner.eat(&["["])? {
            self.scanner.counts(Counts::at_least(0)).map(Some)
        } else {
            self.scanner.expected("a number or a range")
        }
    }

    /// `right` starts `delay` steps after the last letter of `left`.
    fn delayed(&mut self, left: SereId, delay: Counts, right: SereId) -> Sere {
        if delay.max == Some(0) {
            return Sere::Fusion(left, right);
        }
        let gap = self.any_letters(delay.less_one());
        let later = self.formula.add_sere(Sere::Concatenation(gap, right));
        let apart = Sere::Concatenation(left, later);
        if delay.min > 0 {
            return apart;
        }
        Sere::Union(self.formula.add_sere(Sere::Fusion(left, right)), self.formula.add_sere(apart))
    }

    /// Reads the range of `b[->` or `b[=`. Gives `{!b[*]; b}` so many times, and `!b[*]`.
    fn occurrences(
        &mut self,
        letter: SereId,
        span: Range<usize>,
        default: Counts,
    ) -> Result<(Sere, SereId)> {
        let condition = self.boolean(letter, span)?;
        let other = Sere::Letter(self.formula.not(condition));
        let other = self.formula.add_sere(other);
        let gap = self.formula.add_sere(Sere::Repeat(other, Counts::at_least(0)));
        let once = self.formula.add_sere(Sere::Concatenation(gap, letter));
        Ok((Sere::Repeat(once, self.scanner.counts(default)?), gap))
    }

    fn connect(
        &mut self,
        operator: Infix,
        (left, left_span): (SereId, Range<usize>),
        (right, right_span): (SereId, Range<usize>),
    ) -> Result<Sere> {
        let is_letter = |sere| matches!(self.formula.sere(sere), Sere::Letter(_));
        Ok(match (operator, is_letter(left) && is_letter(right)) {
            (Infix::Or, false) => Sere::Union(left, right),
            (Infix::And, false) => Sere::Intersection(left, right),
            (Infix::LooseAnd, false) => {
                let rest = self.any_letters(Counts::at_least(0));
                let [first, second] = [(left, right), (right, left)].map(|(long, short)| {
                    let padded = self.formula.add_sere(Sere::Concatenation(short, rest));
                    self.formula.add_sere(Sere::Intersection(long, padded))
                });
                Sere::Union(first, second)
            }
            _ => {
                let (a, b) = (self.boolean(left, left_span)?, self.boolean(right, right_span)?);
                Sere::Letter(self.formula.infix(operator, a, b))
            }
        })
    }

    fn boolean(&self, sere: SereId, span: Range<usize>) -> Result<NodeId> {
        match self.formula.sere(sere) {
            Sere::Letter(condition) => Ok(condition),
            _ => invalid("the operator on this expression takes only a Boolean formula", span),
        }
    }

    pub(super) fn any_letters(&mut self, counts: Counts) -> SereId {
        if counts.max == Some(0) {
            return self.formula.add_sere(Sere::EmptyWord);
        }
        let any = Sere::Letter(self.formula.add(Node::True));
        let any = self.formula.add_sere(any);
        self.formula.add_sere(Sere::Repeat(any, counts))
    }
}
