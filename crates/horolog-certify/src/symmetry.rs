//! Invariants that hold one state for each exchange of like processes.

use horolog_evidence::network::{Question, Symmetries};
use horolog_model::{Network, Predicate, Query};
use horolog_timed::{Finding, Options};

use crate::{Job, Lack, Part, numbering};

/// With more states than the first number and fewer permutations than the second, the engine lists
/// all states sooner than the checker's code finds the representatives.
const WORTHWHILE: (u64, usize) = (10_000, 100);

/// Those that the checker can use for a question, if there are any.
pub(crate) fn find(job: &Job<'_>, network: &Network, question: &Question) -> Option<Symmetries> {
    let found = job
        .options
        .reductions
        .then(|| horolog_timed::generators(network, &question.predicates()))??;
    let codes = |moved: Vec<[_; 2]>| moved.into_iter().map(|it| it.map(Symmetries::code)).collect();
    let classes = found.classes.into_iter().map(|(size, both)| (size, both.map(codes)));
    Some(Symmetries { after_prologue: found.after_prologue, classes: classes.collect() })
}

/// An invariant that shuts out a goal which a search has not reached.
pub(crate) fn shutting_out(
    job: &Job<'_>,
    goal: &Predicate,
    finding: &Finding,
) -> Result<Vec<Part>, Lack> {
    if let Some(cover) = &finding.cover {
        return Ok(vec![Part::Cover(cover.clone())]);
    }
    let question = Question::reach(goal.clone());
    let symmetries = find(job, &question.trim(&job.document.network), &question);
    let sizes = symmetries.iter().flat_map(|all| &all.classes).flat_map(|class| 1..=class.0);
    let permutations = sizes.fold(1, usize::saturating_mul);
    if permutations > 1 && (finding.stats.stored <= WORTHWHILE.0 || permutations >= WORTHWHILE.1) {
        return numbering::invariants(job, &question);
    }
    let (query, options) =
        (Query::Possibly(goal.clone()), Options { reductions: false, ..*job.options });
    let mut cover = None;
    let mut report = |_, finding: Finding| cover = finding.cover;
    horolog_timed::check(&job.document.network, &[&query], &options, job.budget, &mut report);
    let lack = || Lack::Unavailable("the search for an invariant has not come to its end".into());
    Ok(vec![Part::Cover(cover.ok_or_else(lack)?)])
}
