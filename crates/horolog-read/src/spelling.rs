//! Messages about unknown names, with the nearest known one.

use horolog_model::Diagnostic;

use crate::syntax::tree::Name;

/// Longer names are not compared, since that takes quadratic time.
const LONGEST: usize = 64;

/// `complaint` about `name`, with a guess at which of `known` was meant.
#[cold]
pub(crate) fn unknown<'k>(
    name: Name,
    complaint: &str,
    known: impl IntoIterator<Item = &'k str>,
) -> Diagnostic {
    let guess = did_you_mean(name.text, known);
    Diagnostic::new(name.span, format!("`{}` {complaint}{guess}", name.text))
}

/// What to append to a complaint about `name`: a question that offers the nearest of the `known`
/// names, or nothing if none is near.
pub fn did_you_mean<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let typed = name.to_lowercase();
    let tolerance = typed.len().min(LONGEST) / 3;
    let nearest = known
        .into_iter()
        .filter(|known| known.len() <= LONGEST && known.len().abs_diff(typed.len()) <= tolerance)
        .map(|known| (strsim::osa_distance(&typed, &known.to_lowercase()), known))
        .filter(|&(distance, known)| distance <= tolerance && known != name)
        .min();
    nearest.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default()
}

/// The message for a second declaration of `name`.
#[cold]
pub(crate) fn declared_twice(name: Name) -> Diagnostic {
    Diagnostic::new(name.span, format!("`{}` is declared twice", name.text))
}
