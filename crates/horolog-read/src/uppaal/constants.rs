//! The declarations of constants in a UPPAAL model.

use horolog_model::FileId;

use super::tree::{Item, Model};
use super::{nta, xta_model};
use crate::syntax::Dialect;
use crate::text::Text;
use crate::{Constant, Result, xml};

/// `None` if the text is ill-formed.
pub(crate) fn of_xml(file: FileId, source: &str) -> Option<Vec<Constant>> {
    let root = xml::parse(file, source, super::ROOTS).ok()?;
    of_model(|dialect| nta::model(&root, dialect))
}

/// `None` if the text is ill-formed.
pub(crate) fn of_xta(file: FileId, source: &str) -> Option<Vec<Constant>> {
    let text = Text::verbatim(file, source, 0..source.len());
    of_model(|dialect| xta_model(&text, dialect))
}

fn of_model<'a>(parse: impl Fn(Dialect) -> Result<Model<'a>>) -> Option<Vec<Constant>> {
    let model = parse(Dialect::Uppaal).or_else(|_| parse(Dialect::Uppaal3)).ok()?;
    let mut found = Vec::new();
    collect(&model.items, "", &mut found);
    Some(found)
}

fn collect(items: &[Item], prefix: &str, found: &mut Vec<Constant>) {
    for item in items {
        match item {
            Item::Variables(declaration) if declaration.ty.prefixes.constant => {
                found.extend(declaration.declarators.iter().filter_map(|declarator| {
                    let name = [prefix, declarator.name.text].concat();
                    Some(Constant { name, value: declarator.initialiser_span? })
                }));
            }
            Item::Template(template) => {
                collect(&template.items, &format!("{}.", template.name.text), found)
            }
            _ => {}
        }
    }
}
