//! A UPPAAL model as it is written, whichever kind of file it came from.

use std::sync::Arc;

use horolog_model::{Diagnostic, Drawing, Span};

use crate::QueryText;
use crate::syntax::tree::{Binder, Declaration, Function, Name, Node, Parameter, Statement};

#[derive(Default)]
pub(super) struct Model<'a> {
    pub items: Vec<Item<'a>>,
    /// The system line, in levels of rising priority.
    pub system: Vec<Vec<Name<'a>>>,
    pub queries: Vec<QueryText>,
    pub warnings: Vec<Diagnostic>,
}

pub(super) enum Item<'a> {
    Variables(Declaration<'a>),
    Function(Function<'a>),
    Template(Template<'a>),
    Instance(Instance<'a>),
    /// The name of a live sequence chart.
    Chart(Name<'a>),
    /// Levels of rising priority, in which `None` is `default`.
    Priorities(Vec<Vec<Option<Node<'a>>>>, Span),
    /// Something that changes the model's runs in a way that cannot be checked.
    Unsupported(&'static str, Span),
}

/// `name(parameters) = template(arguments);`
pub(super) struct Instance<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
    pub template: Name<'a>,
    pub arguments: Vec<Node<'a>>,
}

pub(super) struct Template<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
    /// Only variables, types and functions.
    pub items: Vec<Item<'a>>,
    pub locations: Vec<Vertex<'a>>,
    /// Branch points are numbered after the locations.
    pub branch_points: Vec<Arc<Drawing>>,
    pub initial: Option<usize>,
    pub transitions: Vec<Transition<'a>>,
}

pub(super) struct Vertex<'a> {
    pub name: Name<'a>,
    /// `name` is only the file's id.
    pub anonymous: bool,
    pub invariant: Option<Node<'a>>,
    pub urgent: bool,
    pub committed: bool,
    pub drawing: Arc<Drawing>,
}

#[derive(Default)]
pub(super) struct Transition<'a> {
    pub source: usize,
    pub target: usize,
    pub select: Vec<Binder<'a>>,
    pub guard: Option<Node<'a>>,
    pub sync: Option<Sync<'a>>,
    pub update: Option<Statement<'a>>,
    pub drawing: Arc<Drawing>,
    pub span: Span,
}

pub(super) struct Sync<'a> {
    pub channel: Node<'a>,
    pub sends: bool,
}

impl<'a> Template<'a> {
    pub fn new(name: Name<'a>, parameters: Vec<Parameter<'a>>) -> Self {
        let (items, locations, branch_points, initial, transitions) = Default::default();
        Self { name, parameters, items, locations, branch_points, initial, transitions }
    }

    /// What pictures and traces need of it, as yet without instances.
    pub fn outline(&self) -> horolog_model::Template {
        let transitions = self.transitions.iter().map(|one| horolog_model::Transition {
            source: one.source,
            target: one.target,
            drawing: one.drawing.clone(),
            span: one.span,
        });
        horolog_model::Template {
            name: self.name.text.into(),
            processes: Vec::new(),
            branch_points: self.branch_points.clone(),
            transitions: transitions.collect(),
        }
    }
}
