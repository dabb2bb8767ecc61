//! Formulas and HOA files: from their text to an automaton over the model's predicates.

use std::path::Path;
use std::time::Instant;

use horolog_model::{Diagnostic, Query, Sources, Span};
use horolog_omega::{Automaton, Formula, Proposition};
use horolog_read::Document;
use horolog_search::Budget;
use horolog_timed::{Claim, Finding, Verdict};

use crate::model::read_text;
use crate::watch::watched_task;
use crate::{Message, Options};

/// A text for automata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The Hanoi Omega-Automata format, version 1.
    Hoa,
    /// Graphviz's DOT.
    Dot,
}

/// Why a formula has no automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untranslated {
    /// It is ill-formed.
    #[error(transparent)]
    Invalid(Message),
    /// It uses a feature that is not offered.
    #[error(transparent)]
    Unsupported(Message),
    /// A limit was reached.
    #[error("{0}")]
    Limit(String),
}

/// Reads texts that start at one place of the user's.
struct Reader<'a> {
    /// The whole text.
    span: Span,
    /// Whether offsets into the text are offsets from the start of the span. They are not where a
    /// model's file has escaped some character of it.
    verbatim: bool,
    budget: &'a Budget,
}

impl<'a> Reader<'a> {
    fn new(text: &str, span: Span, sources: &Sources, budget: &'a Budget) -> Self {
        let source = sources.text(span);
        let aligned = |(at, letter)| letter == ' ' || source.is_char_boundary(at);
        Self {
            span,
            verbatim: source.len() == text.len() && text.char_indices().all(aligned),
            budget,
        }
    }

    fn place(&self, bytes: &std::ops::Range<usize>) -> Span {
        let start = self.span.start as usize;
        let inside = Span::new(self.span.file, start + bytes.start..start + bytes.end);
        if self.verbatim { inside } else { self.span }
    }

    /// Runs a computation of the translator under the budget.
    fn run<T>(
        &self,
        work: impl FnOnce(horolog_omega::Stop<'_>) -> Result<T, horolog_omega::Error>,
    ) -> Result<T, Verdict> {
        use horolog_omega::Error::{Invalid, Stopped, Unsupported};
        work(&|| self.budget.check().is_err()).map_err(|error| match error {
            Invalid { message, span } => {
                Verdict::Error(Diagnostic::new(self.place(&span), message))
            }
            Unsupported { message, span } => {
                Verdict::Unsupported(Diagnostic::new(self.place(&span), message))
            }
            Stopped => {
                let limit = self.budget.check().expect_err("only the budget stops the work");
                Verdict::Unknown(format!("{limit} while the automaton was built"))
            }
        })
    }

    /// The propositions are resolved first, since building the automaton may take long.
    fn claim(
        &self,
        document: &Document,
        propositions: &[Proposition],
        build: impl FnOnce(horolog_omega::Stop<'_>) -> Result<Automaton, horolog_omega::Error>,
    ) -> Result<Claim, Verdict> {
        let predicate = |one: &Proposition| document.predicate(&one.text, self.place(&one.span));
        let propositions =
            propositions.iter().map(predicate).collect::<Result<_, _>>().map_err(Verdict::Error)?;
        Ok(Claim { automaton: self.run(build)?, propositions, ignores_repetition: false })
    }
}

/// The text of the automaton that a `never` query names.
pub(crate) fn never_file(path: &str) -> Result<String, String> {
    read_text(Path::new(path)).map_err(|error| error.to_string())
}

/// The runs that break a query. The text of a HOA file is added to `sources`.
fn claim(
    document: &Document,
    query: &Query,
    sources: &mut Sources,
    budget: &Budget,
) -> Result<Claim, Verdict> {
    match query {
        Query::Temporal(_, text, span) => {
            let reader = Reader::new(text, *span, sources, budget);
            let formula = reader.run(|_| Formula::parse(text))?;
            let build = |stop: horolog_omega::Stop<'_>| formula.negated().translate(stop);
            let claim = reader.claim(document, formula.propositions(), build)?;
            Ok(Claim { ignores_repetition: !formula.counts_steps(), ..claim })
        }
        Query::Never(path, span) => {
            let refusal = |reason: String| Verdict::Error(Diagnostic::new(*span, reason));
            let text = never_file(path).map_err(refusal)?;
            if u32::try_from(text.len()).is_err() {
                return Err(refusal("this file is larger than the limit of 4 GiB".into()));
            }
            let span = Span::new(sources.add(path, &*text), 0..text.len());
            let reader = Reader { span, verbatim: true, budget };
            let automaton = reader.run(|stop| Automaton::from_hoa(&text, stop))?;
            reader.claim(document, automaton.propositions(), |stop| automaton.simplified(stop))
        }
        _ => unreachable!("no other query has an automaton"),
    }
}

/// Answers `ltl`, `psl` or `never`.
pub(crate) fn check(
    document: &Document,
    query: &Query,
    sources: &mut Sources,
    options: &Options,
    budget: &Budget,
) -> Finding {
    let start = Instant::now();
    let finding = match claim(document, query, sources, budget) {
        Ok(claim) => {
            horolog_timed::refute(&document.network, &claim, &options.for_searches(), budget)
        }
        Err(verdict) => Finding::new(verdict, None),
    };
    Finding { elapsed: start.elapsed(), ..finding }
}

/// A small automaton for the words on which a formula of LTL or PSL holds, within the limits of
/// `options`.
///
/// ```
/// use horolog::{Notation, Options, translate};
///
/// let automaton = translate("G(request -> F grant)", Notation::Hoa, &Options::default())?;
/// assert!(automaton.contains("States: 2"));
/// # Ok::<(), horolog::Untranslated>(())
/// ```
pub fn translate(
    formula: &str,
    notation: Notation,
    options: &Options,
) -> Result<String, Untranslated> {
    let mut sources = Sources::default();
    let span = Span::new(sources.add("formula", formula), 0..formula.len());
    let written = watched_task(options, &mut (), |budget| {
        let reader = Reader { span, verbatim: true, budget };
        let automaton = reader.run(|stop| Formula::parse(formula)?.translate(stop))?;
        Ok(match notation {
            Notation::Hoa => automaton.to_hoa(Some(formula)),
            Notation::Dot => automaton.to_dot(),
        })
    });
    written.map_err(|verdict| match verdict {
        Verdict::Error(error) => Untranslated::Invalid(Message::new(&sources, &error)),
        Verdict::Unsupported(reason) => Untranslated::Unsupported(Message::new(&sources, &reason)),
        Verdict::Unknown(reason) => Untranslated::Limit(reason),
        _ => unreachable!("a translation decides nothing"),
    })
}
