//! Which symmetries each query is answered with.

use horolog_model::Query;
use horolog_model::symmetry::Observation;

use super::{Checker, Cost, Finding, answer};
use crate::reduce::symmetry::{Group, Reason};
use crate::reduce::{Reduction, Usage};
use crate::system::System;

/// With more queries about states than this, none is looked at by itself.
const MAX_SINGLES: usize = 64;

type Numbered<'q> = (usize, &'q Query);

/// All that some queries evaluate.
fn observations<'q>(queries: &[Numbered<'q>]) -> Vec<Observation<'q>> {
    queries.iter().flat_map(|(_, query)| Observation::all_of(query)).collect()
}

impl Checker<'_> {
    /// The symmetries that searches may use if they evaluate no more than this.
    pub(super) fn group(&self, observed: &[Observation<'_>]) -> Result<Group, Reason> {
        if !self.options.reductions {
            Err("reductions are off")
        } else {
            Group::find(self.program, observed)
        }
    }

    /// The same checker with other symmetries.
    pub(super) fn under<'g>(&'g self, symmetry: Result<&'g Group, &Reason>) -> Checker<'g> {
        Checker {
            symmetry: symmetry.map_err(|reason| *reason),
            widths: self.widths.clone(),
            ..*self
        }
    }

    /// Notes whether a search of this system uses symmetry.
    pub(super) fn note_symmetry(&self, system: &System<'_>, cost: &mut Cost) {
        let uneven = "the query gives interchangeable clocks different bounds";
        let unused = Usage::Unused(self.symmetry.err().unwrap_or(uneven));
        let usage = if system.exchanges.is_some() { Usage::Used } else { unused };
        cost.reductions.note(Reduction::Symmetry, usage);
    }

    /// Queries about states share their searches, and so only the symmetries that suit them all.
    /// One that has far more by itself is answered by itself, as each query about runs is.
    pub(super) fn answer_all(
        &self,
        queries: &[Numbered<'_>],
        report: &mut dyn FnMut(usize, Finding),
    ) {
        let group = |queries: &[Numbered<'_>]| self.group(&observations(queries));
        let mut answer = |queries: &[Numbered<'_>], group: Result<Group, Reason>| {
            answer(&self.under(group.as_ref()), queries, report);
        };
        if queries.len() == 1 {
            return answer(queries, group(queries));
        }
        let most = match group(&[]) {
            Ok(group) => group.bits(),
            none => return answer(queries, none),
        };
        let about_states = |(_, query): &Numbered<'_>| {
            matches!(query, Query::Possibly(_) | Query::Invariantly(_) | Query::Values(..))
        };
        let (mut shared, about_runs): (Vec<_>, Vec<_>) =
            queries.iter().copied().partition(about_states);
        let (mut joint, count) = (group(&shared), shared.len());
        let worthwhile = joint.as_ref().map_or(0.0, Group::bits) + (2.0 * count as f64).log2();
        if (2..=MAX_SINGLES).contains(&count) && most > worthwhile {
            shared.retain(|&query| match group(&[query]) {
                Ok(own) if own.bits() > worthwhile => {
                    answer(&[query], Ok(own));
                    false
                }
                _ => true,
            });
        }
        if (1..count).contains(&shared.len()) {
            joint = group(&shared);
        }
        answer(&shared, joint);
        about_runs.into_iter().for_each(|query| answer(&[query], group(&[query])));
    }
}
