//! The XML format: a network of timed automata with their layout, and stored queries.

use std::sync::Arc;

use horolog_model::{Diagnostic, Drawing, Label, Point};

use super::grammar::EDGE_LABELS;
use super::tree::{Item, Model, Template, Transition, Vertex};
use crate::names::Names;
use crate::syntax::tree::Name;
use crate::syntax::{Dialect, Parser};
use crate::xml::Element;
use crate::{QueryText, Result, spelling};

pub(super) fn model<'a>(root: &'a Element, dialect: Dialect) -> Result<Model<'a>> {
    let mut model = Model::default();
    let declare = |items: &mut _, element: &'a Element| {
        Parser::whole(element.text()?, dialect, |parser| parser.global_items(items))
    };
    root.all("declaration").try_for_each(|element| declare(&mut model.items, element))?;
    for element in root.all("template") {
        model.items.push(Item::Template(template(element, dialect)?));
        model.warnings.extend(
            element.children.iter().flat_map(|part| part.all("label")).filter_map(unknown_label),
        );
    }
    for element in root.all("lsc") {
        model.items.push(Item::Chart(template_name(element, dialect)?));
    }
    root.all("instantiation").try_for_each(|element| declare(&mut model.items, element))?;
    let system = root.required_child("system")?.text()?;
    Parser::whole(system, dialect, |parser| parser.system_definition(&mut model))?;
    for query in root.all("queries").flat_map(|queries| queries.all("query")) {
        for formula in query.all("formula") {
            model.queries.extend(QueryText::stored(formula.text()?.clone(), Dialect::Query));
        }
    }
    Ok(model)
}

/// A label of a misspelt kind would otherwise be lost in silence.
fn unknown_label(label: &Element) -> Option<Diagnostic> {
    const OTHERS: [&str; 4] = ["invariant", "exponentialrate", "probability", "comments"];
    let kind = label.attribute("kind")?;
    let kinds = EDGE_LABELS.into_iter().map(|(_, kind)| kind).chain(OTHERS);
    let known = kinds.clone().any(|known| known == kind.text) || kind.text.starts_with("testcode");
    (!known).then(|| spelling::unknown(kind, "is not a kind of label, and is ignored", kinds))
}

fn template_name<'a>(element: &'a Element, dialect: Dialect) -> Result<Name<'a>> {
    Parser::whole(element.required_child("name")?.text()?, dialect, Parser::name)
}

fn template<'a>(element: &'a Element, dialect: Dialect) -> Result<Template<'a>> {
    let parameters = match element.child("parameter")? {
        Some(list) => Parser::whole(list.text()?, dialect, Parser::parameters)?,
        None => Vec::new(),
    };
    let mut template = Template::new(template_name(element, dialect)?, parameters);
    for declarations in element.all("declaration") {
        let mut parser = Parser::new(declarations.text()?, dialect);
        while !parser.at_end() {
            if !parser.eat(";") {
                template.items.push(parser.local_item()?);
            }
        }
    }
    let mut ids = Names::default();
    for location in element.all("location") {
        ids.declare(location.required_attribute("id")?)?;
        template.locations.push(vertex(location, dialect)?);
    }
    for branch_point in element.all("branchpoint") {
        ids.declare(branch_point.required_attribute("id")?)?;
        let points = position(branch_point).into_iter().collect();
        template.branch_points.push(Arc::new(Drawing { points, labels: Vec::new() }));
    }
    if let Some(init) = element.child("init")? {
        template.initial = Some(referent(init, &ids)?).filter(|&at| at < template.locations.len());
    }
    for edge in element.all("transition") {
        template.transitions.push(transition(edge, &ids, dialect)?);
    }
    Ok(template)
}

fn referent(element: &Element, ids: &Names) -> Result<usize> {
    ids.find(element.required_attribute("ref")?, "is not the id of a location of this template")
}

fn vertex<'a>(element: &'a Element, dialect: Dialect) -> Result<Vertex<'a>> {
    let name = match element.child("name")? {
        Some(name) => Parser::unless_blank(name.text()?, dialect, Parser::name)?,
        None => None,
    };
    let mut invariant = None;
    for label in element.all("label") {
        if label.required_attribute("kind")?.text == "invariant"
            && let Some(parsed) = Parser::unless_blank(label.text()?, dialect, Parser::constraint)?
            && invariant.replace(parsed).is_some()
        {
            return Err(Diagnostic::new(label.span, "the location already has an invariant"));
        }
    }
    Ok(Vertex {
        name: name.map_or_else(|| element.required_attribute("id"), Ok)?,
        anonymous: name.is_none(),
        invariant,
        urgent: element.child("urgent")?.is_some(),
        committed: element.child("committed")?.is_some(),
        drawing: drawing(element, position(element).into_iter().collect())?,
    })
}

fn transition<'a>(element: &'a Element, ids: &Names, dialect: Dialect) -> Result<Transition<'a>> {
    let mut transition = Transition {
        source: referent(element.required_child("source")?, ids)?,
        target: referent(element.required_child("target")?, ids)?,
        select: Vec::new(),
        guard: None,
        sync: None,
        update: None,
        drawing: drawing(element, element.all("nail").filter_map(position).collect())?,
        span: element.span,
    };
    for label in element.all("label") {
        let kind = label.required_attribute("kind")?;
        if let Some((keyword, _)) = EDGE_LABELS.iter().find(|(_, known)| *known == kind.text) {
            Parser::unless_blank(label.text()?, dialect, |p| {
                p.edge_label(keyword, &mut transition)
            })?;
        }
    }
    Ok(transition)
}

fn position(element: &Element) -> Option<Point> {
    let coordinate =
        |key| element.attribute(key)?.text.parse().ok().filter(|at: &f64| at.is_finite());
    Some(Point { x: coordinate("x")?, y: coordinate("y")? })
}

fn drawing(element: &Element, points: Vec<Point>) -> Result<Arc<Drawing>> {
    let mut labels = Vec::new();
    for child in element.children.iter().filter(|child| matches!(child.name, "name" | "label")) {
        let kind = child.attribute("kind").map_or(child.name, |kind| kind.text);
        let text = child.text()?.shown();
        if !text.is_empty() {
            labels.push(Label { kind: kind.into(), text, position: position(child) });
        }
    }
    Ok(Arc::new(Drawing { points, labels }))
}
