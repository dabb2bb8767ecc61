//! What UPPAAL's `verifyta` writes besides its answers, and how it spells names and labels.

mod legend;
mod stay;
mod text;
mod xml;

use horolog_model::{Drawing, Location, LocationId, Process};

pub use self::legend::xtr_legend;
pub use self::text::{trace_verifyta, trace_verifyta_symbolic};
pub use self::xml::trace_verifyta_xml;

/// The label of this kind on one line, without its comments, or else `blank`.
fn label(drawing: &Drawing, kind: &str, blank: &str) -> String {
    let mut rest = drawing.labels.iter().find(|label| label.kind == kind).map_or("", |l| &l.text);
    let mut words = Vec::new();
    while !rest.is_empty() {
        let comments =
            [("//", "\n"), ("/*", "*/")].map(|(open, close)| Some((rest.find(open)?, close)));
        let (start, close) = comments.into_iter().flatten().min().unwrap_or((rest.len(), ""));
        words.extend(rest[..start].split_whitespace());
        rest =
            rest.get(start + 2..).and_then(|inside| inside.split_once(close)).map_or("", |it| it.1);
    }
    match kind {
        _ if words.is_empty() => blank.into(),
        // Readers take all before the `!` or `?` for the channel's name.
        "synchronisation" => words.concat(),
        "assignment" => with_colons(&words.join(" ")),
        _ => words.join(" "),
    }
}

/// Each plain assignment as `x := 0`, which is what readers split an update at.
fn with_colons(update: &str) -> String {
    let mut text = String::new();
    let is_operator = |c: char| "=!<>+-*/%&|^:".contains(c);
    for piece in update.chars().collect::<Vec<_>>().chunk_by(|&a, &b| is_operator(a) && b == '=') {
        match piece {
            ['='] | [':', '='] => text = format!("{} := ", text.trim_end()),
            [' '] if text.ends_with(' ') => {}
            _ => text.extend(piece),
        }
    }
    text
}

/// A location that was drawn without a name goes by its id after an underscore.
fn location_name(location: &Location) -> String {
    let Drawing { points, labels } = &*location.drawing;
    let is_nameless = !points.is_empty() && labels.iter().all(|label| label.kind != "name");
    format!("{}{}", if is_nameless { "_" } else { "" }, location.name)
}

fn full_name(process: &Process, at: LocationId) -> String {
    format!("{}.{}", process.name, location_name(&process.locations[at.index()]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_assignments_get_colons() {
        let update = "a=-1, b = c==d, e:=f<=g, h += 1, i <<= 2, j = k != 0";
        let expected = "a := -1, b := c==d, e := f<=g, h += 1, i <<= 2, j := k != 0";
        assert_eq!(super::with_colons(update), expected);
    }
}
