//! An XML model in UPPAAL's textual notation, with its declarations and labels as they were typed.

use foldhash::HashMap;
use horolog_model::{FileId, Sources};

use super::ROOTS;
use super::grammar::EDGE_LABELS;
use crate::syntax::{Dialect, Parser};
use crate::xml::{self, Element};
use crate::{Result, source_text};

/// The text of an element in a form that more can follow, unless it has only blanks and comments.
fn code(element: Option<&Element>) -> Result<Option<String>> {
    let Some(text) = element.map(Element::text).transpose()? else { return Ok(None) };
    let shown = text.shown();
    let end = if shown.lines().last().is_some_and(|line| line.contains("//")) { "\n" } else { "" };
    Ok((!Parser::new(text, Dialect::Uppaal).at_end()).then(|| shown + end))
}

fn label(owner: &Element, kind: &str) -> Result<Option<String>> {
    let is_wanted = |label: &&Element| label.attribute("kind").is_some_and(|own| own.text == kind);
    owner.all("label").filter(is_wanted).find_map(|one| code(Some(one)).transpose()).transpose()
}

fn template(element: &Element, lines: &mut Vec<String>) -> Result<()> {
    let [name, parameters] = ["name", "parameter"].map(|part| code(element.child(part)?));
    let [name, parameters] = [name?, parameters?].map(Option::unwrap_or_default);
    lines.push(format!("process {name}({parameters}) {{"));
    for declarations in element.all("declaration") {
        lines.push(declarations.text()?.shown());
    }
    let (mut names, mut lists) = (HashMap::default(), [const { Vec::new() }; 6]);
    let [states, branch_points, committed, urgent, initial, edges] = &mut lists;
    for vertex in element.all("location").chain(element.all("branchpoint")) {
        let id = vertex.required_attribute("id")?.text;
        let name = code(vertex.child("name")?)?.unwrap_or_else(|| format!("_{id}"));
        committed.extend(vertex.child("committed")?.map(|_| name.clone()));
        urgent.extend(vertex.child("urgent")?.map(|_| name.clone()));
        let rate = label(vertex, "exponentialrate")?.map(|rate| format!("; {rate}"));
        let inside: String = label(vertex, "invariant")?.into_iter().chain(rate).collect();
        let state = if inside.is_empty() { name.clone() } else { format!("{name} {{ {inside} }}") };
        if vertex.name == "location" {
            states.push(state)
        } else {
            branch_points.push(state)
        }
        names.insert(id, name);
    }
    let referent = |reference: &Element| -> Result<String> {
        Ok(names.get(reference.required_attribute("ref")?.text).cloned().unwrap_or_default())
    };
    initial.extend(element.child("init")?.map(referent).transpose()?);
    for edge in element.all("transition") {
        let [source, target] = ["source", "target"].map(|end| referent(edge.required_child(end)?));
        let is_fixed = edge.attribute("controllable").is_some_and(|value| value.text == "false");
        let mut text =
            format!("{} {} {} {{", source?, if is_fixed { "-u->" } else { "->" }, target?);
        for (keyword, kind) in EDGE_LABELS.into_iter().chain([("probability", "probability")]) {
            text.extend(label(edge, kind)?.map(|code| format!(" {keyword} {code};")));
        }
        edges.push(text + " }");
    }
    let keywords = ["state", "branchpoint", "commit", "urgent", "init", "trans"];
    for (keyword, list) in keywords.iter().zip(lists).filter(|(_, list)| !list.is_empty()) {
        lines.push(format!("{keyword}\n    {};", list.join(",\n    ")));
    }
    lines.push("}".into());
    Ok(())
}

/// The model of an XML file as the text of an `.xta` file, without its layout, its queries and the
/// labels that only comment. The two notations allow slightly different things, so whoever relies
/// on the result reads it again.
///
/// # Errors
/// If the file is no XML model.
pub fn xml_as_xta(sources: &Sources, file: FileId) -> Result<String> {
    let (root, mut lines) = (xml::parse(file, source_text(sources, file)?, ROOTS)?, Vec::new());
    for kind in ["declaration", "template", "instantiation", "system"] {
        for element in root.all(kind) {
            match kind {
                "template" => template(element, &mut lines)?,
                _ => lines.push(element.text()?.shown()),
            }
            lines.push(String::new());
        }
    }
    Ok(lines.join("\n"))
}
