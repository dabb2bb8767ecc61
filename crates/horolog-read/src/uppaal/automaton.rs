//! One process from a template: its locations, and its edges with `select` and branch points
//! expanded.

use std::sync::Arc;

use horolog_model::{
    Action, Base, CellId, CellKind, Channel, Conjunct, Diagnostic, Drawing, Edge, Expr, Location,
    LocationId, Network, Place, Process, ProcessId, Span,
};

use super::tree::{Sync, Template, Transition};
use crate::lower::{Form, Lowerer, Symbol, Type};
use crate::syntax::tree::Name;
use crate::{Result, limits};

/// Adds the process. Its parameters are already in the lowerer's process scope.
pub(super) fn instantiate<'a>(
    lowerer: &mut Lowerer<'_, 'a>,
    template: &Template<'a>,
    name: Name,
    priority: i32,
) -> Result<()> {
    let Some(initial) = template.initial else {
        let message = format!("`{}` has no initial location", template.name.text);
        return Err(Diagnostic::new(template.name.span, message));
    };
    template.items.iter().try_for_each(|item| item.declare(lowerer))?;
    lowerer.spend(4 * (template.items.len() + template.locations.len()), name.span)?;
    let mut locations = Vec::with_capacity(template.locations.len());
    for vertex in &template.locations {
        locations.push(Location {
            name: vertex.name.text.into(),
            invariant: lowerer.invariant(vertex.invariant.as_ref())?,
            urgent: vertex.urgent || vertex.committed,
            committed: vertex.committed,
            drawing: vertex.drawing.clone(),
            span: vertex.name.span,
        });
    }
    let mut edges = Vec::with_capacity(template.transitions.len());
    for transition in &template.transitions {
        limits::NESTING.check(transition.select.len(), transition.span)?;
        let before = edges.len();
        Expansion { transition, selected: Vec::new(), checked: false, edges: &mut edges }
            .select(lowerer, 1)?;
        *lowerer.kept_edges.entry(transition.span).or_default() |= edges.len() > before;
    }
    if !template.branch_points.is_empty() {
        edges = bypass_branch_points(lowerer, template, edges)?;
    }
    if let Some(span) = edges.iter().find_map(|edge| urgent_clock_guard(&lowerer.network, edge)) {
        lowerer.give_up(span, "a clock guard on an urgent channel is not supported");
    }
    let id = ProcessId::new(lowerer.network.processes.len());
    let (_, mut scope) = lowerer.process.take().unwrap_or_default();
    let symbols = (0..).map(|index| Symbol::Location(id, LocationId(index)));
    let (anonymous, named): (Vec<_>, Vec<_>) =
        template.locations.iter().zip(symbols).partition(|(vertex, _)| vertex.anonymous);
    named.into_iter().try_for_each(|(vertex, symbol)| scope.insert(vertex.name, symbol))?;
    for (vertex, symbol) in anonymous {
        // UPPAAL's own name for it, unless the user has taken that.
        let text = &format!("_{}", vertex.name.text);
        if scope.get(text).is_none() {
            scope.insert(Name { text, ..vertex.name }, symbol)?;
        }
    }
    lowerer.symbols.to_mut().members.push(scope);
    let (name, span, initial) = (name.text.into(), name.span, vec![LocationId::new(initial)]);
    lowerer.network.to_mut().processes.push(Process {
        name,
        locations,
        initial,
        edges,
        priority,
        span,
    });
    Ok(())
}

/// The copies of one edge of the template.
struct Expansion<'t, 'a> {
    transition: &'t Transition<'a>,
    selected: Vec<(Arc<str>, i32)>,
    /// Whether all labels have been through the type checker once.
    checked: bool,
    edges: &'t mut Vec<Edge>,
}

impl<'a> Expansion<'_, 'a> {
    /// Binds the remaining names in every way. `copies` counts the ways to bind those before.
    fn select(&mut self, lowerer: &mut Lowerer<'_, 'a>, copies: usize) -> Result<()> {
        let Some(binder) = self.transition.select.get(self.selected.len()) else {
            return self.edge(lowerer);
        };
        let domain = lowerer.domain(&binder.domain)?;
        let copies = copies.saturating_mul(domain.len());
        limits::EDGES.check(copies, binder.name.span)?;
        let name: Arc<str> = binder.name.text.into();
        for value in domain.min..=domain.max {
            self.selected.push((name.clone(), value));
            let symbol = Symbol::Constant(domain.ty(), value.into());
            lowerer.with_local(binder.name, symbol, |lowerer| self.select(lowerer, copies))?;
            self.selected.pop();
        }
        Ok(())
    }

    fn edge(&mut self, lowerer: &mut Lowerer<'_, 'a>) -> Result<()> {
        let transition = self.transition;
        let guard = lowerer.guard(transition.guard.as_ref())?;
        let never = matches!(guard[..], [Conjunct::Holds(Expr::Const(0))]);
        if std::mem::replace(&mut self.checked, true) && never {
            return Ok(());
        }
        let action =
            transition.sync.as_ref().map_or(Ok(Action::Internal), |s| action(lowerer, s))?;
        let update = lowerer.update(transition.update.as_ref())?;
        if !never {
            lowerer.count_edge(transition.span)?;
            self.edges.push(Edge {
                source: LocationId::new(transition.source),
                target: LocationId::new(transition.target),
                guard,
                action,
                update,
                selected: self.selected.clone(),
                drawing: transition.drawing.clone(),
                span: transition.span,
            });
        }
        Ok(())
    }
}

fn action<'a>(lowerer: &mut Lowerer<'_, 'a>, sync: &Sync<'a>) -> Result<Action> {
    let value =
        lowerer.without_effects("a synchronisation", |lowerer| lowerer.value(&sync.channel))?;
    let (Type::Channel(_), Form::Place(place, _)) = (&value.ty, &value.form) else {
        return Err(value.mismatch("a channel"));
    };
    Ok(if sync.sends { Action::Send(place.clone()) } else { Action::Receive(place.clone()) })
}

/// A clock constraint on an edge that may use an urgent channel. UPPAAL's parser only warns of
/// it, but its manual gives it no meaning.
fn urgent_clock_guard(network: &Network, edge: &Edge) -> Option<Span> {
    let (Action::Send(channel) | Action::Receive(channel)) = &edge.action else { return None };
    let is_urgent = |cell: CellId| {
        matches!(network.cells[cell.index()].kind, CellKind::Channel(Channel { urgent: true, .. }))
    };
    let mut constraint = None;
    if first_cell(channel).is_some_and(is_urgent) {
        for part in &edge.guard {
            part.walk(&mut |part| {
                if let Conjunct::Clock(clocks) = part {
                    constraint = Some(clocks.span);
                }
            });
        }
    }
    constraint
}

/// One of the cells that a channel's place may stand for, all of which are equally urgent.
fn first_cell(place: &Place) -> Option<CellId> {
    fn start(address: &Expr) -> Option<CellId> {
        match address {
            Expr::Address(place) => first_cell(place),
            Expr::Conditional(parts) => start(&parts[1]),
            _ => None,
        }
    }
    let base = match &place.base {
        Base::Cell(cell) => *cell,
        Base::Computed(address) => start(address)?,
    };
    Some(CellId(base.0 + place.offset))
}

/// Whether `edge` and then `branch` can be one edge: with one synchronisation at most, and with
/// nothing to evaluate that depends on whether the update of `edge` has run.
fn continues(edge: &Edge, branch: &Edge) -> bool {
    let settled = edge.update.is_empty();
    (settled || branch.guard.is_empty())
        && match (&edge.action, &branch.action) {
            (_, Action::Internal) => true,
            (Action::Internal, Action::Send(channel) | Action::Receive(channel)) => {
                settled || channel.fixed().is_some()
            }
            _ => false,
        }
}

/// Replaces each path through branch points by one edge.
fn bypass_branch_points(
    lowerer: &mut Lowerer,
    template: &Template,
    edges: Vec<Edge>,
) -> Result<Vec<Edge>> {
    let branch_point = |vertex: LocationId| vertex.index().checked_sub(template.locations.len());
    let mut branches = vec![Vec::new(); template.branch_points.len()];
    let mut unfinished = Vec::new();
    for edge in edges.into_iter().rev() {
        let Some(point) = branch_point(edge.source) else {
            unfinished.push((edge, 0));
            continue;
        };
        branches[point].push(edge);
    }
    let mut finished = Vec::new();
    while let Some((edge, passed)) = unfinished.pop() {
        let Some(point) = branch_point(edge.target) else {
            finished.push(edge);
            continue;
        };
        if passed == branches.len() {
            return Err(Diagnostic::new(
                edge.span,
                "this edge leads into a cycle of branch points",
            ));
        }
        for branch in &branches[point] {
            let mut path = Edge { target: branch.target, ..edge.clone() };
            if !continues(&edge, branch) {
                let feature = "this guard or synchronisation after a branch point is not supported";
                lowerer.give_up(branch.span, feature);
            } else if !matches!(branch.action, Action::Internal) {
                path.action = branch.action.clone();
            }
            path.guard.extend_from_slice(&branch.guard);
            path.update.extend_from_slice(&branch.update);
            path.selected.extend_from_slice(&branch.selected);
            path.drawing = Arc::new(Drawing {
                points: [&edge.drawing.points[..], &branch.drawing.points].concat(),
                labels: [&edge.drawing.labels[..], &branch.drawing.labels].concat(),
            });
            lowerer.count_edge(edge.span)?;
            lowerer
                .spend(path.drawing.labels.iter().map(|label| label.text.len()).sum(), edge.span)?;
            unfinished.push((path, passed + 1));
        }
    }
    Ok(finished)
}
