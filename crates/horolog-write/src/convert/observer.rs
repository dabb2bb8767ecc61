//! Adds a variable that counts goals, for a claim that Munta's formulas cannot state.

use horolog_model::{
    Action, BinaryOp, BrokenStart, Cell, CellId, CellKind, ClockConstraint, Conjunct, Diagnostic,
    Edge, Expr, LocationId, Network, Place, Predicate, Span, Stmt, Storage, UnaryOp,
};

use super::Result;

/// The most guards that a goal becomes.
const MAX_GUARDS: usize = 1000;

/// Guards of which one holds exactly where the predicate has this truth value.
fn guards(predicate: &Predicate, truth: bool, span: Span) -> Result<Vec<Vec<Conjunct>>> {
    let only = |part| Ok(vec![vec![part]]);
    match predicate {
        Predicate::Holds(expr) if truth => only(Conjunct::Holds(expr.clone())),
        Predicate::Holds(expr) => {
            only(Conjunct::Holds(Expr::Unary(UnaryOp::Not, expr.clone().into(), span)))
        }
        Predicate::Clock(constraint) if truth => only(Conjunct::Clock(constraint.clone())),
        Predicate::Clock(constraint) => {
            let ClockConstraint { left, right, strict, bound, span } = (**constraint).clone();
            let bound = Expr::Unary(UnaryOp::Negate, bound.into(), span);
            let opposite =
                ClockConstraint { left: right, right: left, strict: !strict, bound, span };
            only(Conjunct::Clock(opposite.into()))
        }
        Predicate::Deadlock(span) => {
            Err(Diagnostic::new(*span, "Munta can only show that there is no deadlock at all"))
        }
        Predicate::Not(inner) => guards(inner, !truth, span),
        Predicate::And(parts) | Predicate::Or(parts) => {
            let needs_all = matches!(predicate, Predicate::And(_)) == truth;
            let mut cases = if needs_all { vec![Vec::new()] } else { Vec::new() };
            for part in parts {
                let more = guards(part, truth, span)?;
                let count =
                    if needs_all { cases.len() * more.len() } else { cases.len() + more.len() };
                if count > MAX_GUARDS {
                    let message = format!("this query has more than {MAX_GUARDS} cases of clocks");
                    return Err(Diagnostic::new(span, message));
                } else if needs_all {
                    let pairs =
                        cases.iter().flat_map(|a| more.iter().map(move |b| [&a[..], b].concat()));
                    cases = pairs.collect();
                } else {
                    cases.extend(more);
                }
            }
            Ok(cases)
        }
    }
}

/// A network with further steps that count the `goals` as they hold in turn, and the predicate
/// that all are counted. That is reachable exactly if the goals can be met in turn.
///
/// If they are `recurring`, a step of the original starts a full count anew. The predicate can then
/// hold infinitely often exactly if an infinite run of the original meets each goal that often.
///
/// # Errors
/// If a goal cannot be a guard.
pub fn with_observer(
    network: &Network,
    goals: &[Predicate],
    recurring: bool,
    span: Span,
) -> Result<(Network, Predicate)> {
    let (mut network, full) = (network.clone(), goals.len());
    let counter = Place::cell(CellId::new(network.cells.len()), span);
    let kind = CellKind::Integer { min: 0, max: full as i32 };
    network.cells.push(Cell {
        name: "goals_met".into(),
        kind,
        storage: Storage::State,
        initial: 0,
        span,
    });
    let number = |count: usize| Box::new(Expr::Const(count as i64));
    let is = |count| {
        Expr::Binary(BinaryOp::Equal, Expr::Load(counter.clone()).into(), number(count), span)
    };
    let set = |count| {
        let target = counter.clone();
        vec![Stmt::Do(Expr::Assign { target, op: None, value: number(count), gives_old: false })]
    };
    let mut loops = Vec::new();
    for (met, goal) in goals.iter().enumerate() {
        for guard in guards(goal, true, span)? {
            let guard = [Conjunct::Holds(is(met))].into_iter().chain(guard).collect();
            loops.push(Edge { guard, update: set(met + 1), span, ..Edge::default() });
        }
    }
    for (index, process) in network.processes.iter_mut().enumerate() {
        let mut start =
            process.initial.iter().flat_map(|at| &process.locations[at.index()].invariant);
        let waits = |part: &Conjunct| matches!(part, Conjunct::Clock(test) if test.left.is_none());
        if network.rules.broken_start == BrokenStart::Kept && !recurring && start.any(waits) {
            let message =
                "no step could see the clocks before this process meets its first invariant";
            return Err(Diagnostic::new(process.span, message));
        }
        for edge in &mut process.edges {
            if recurring && !matches!(edge.action, Action::Receive(_)) {
                edge.update.push(Stmt::If(is(full), set(0), Vec::new()));
            }
        }
        // While some process is committed, only such a process can take the step.
        for (at, _) in
            process.locations.iter().enumerate().filter(|(_, at)| index == 0 || at.committed)
        {
            let at = LocationId::new(at);
            process.edges.extend(loops.iter().map(|edge| Edge {
                source: at,
                target: at,
                ..edge.clone()
            }));
        }
    }
    Ok((network, Predicate::Holds(is(full))))
}
