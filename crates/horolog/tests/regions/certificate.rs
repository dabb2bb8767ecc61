//! A plain reader and checker of Munta's certificates, with matrices and steps of its own.

use std::collections::HashMap;

use horolog_model::{
    Action, CellKind, Conjunct, Edge, Expr, Network, Place, Predicate, Query, Sources, Stmt,
};
use serde_json::Value;

const NONE: i64 = i64::MAX;
/// `<= 0`
const ZERO: i64 = 1;

type Matrix = Vec<Vec<i64>>;
/// A bound on the difference of two clocks.
type Atom = (usize, usize, i64);
/// The location of each process, and the value of each cell.
type State = (Vec<usize>, Vec<i64>);

/// The closed matrix with some more bounds, unless it is empty.
fn meet(zone: &Matrix, atoms: &[Atom]) -> Option<Matrix> {
    let (mut zone, dim) = (zone.clone(), zone.len());
    atoms.iter().for_each(|&(i, j, bound)| zone[i][j] = zone[i][j].min(bound));
    for (k, i, j) in (0..dim * dim * dim).map(|n| (n / dim / dim, n / dim % dim, n % dim)) {
        let (a, b) = (zone[i][k], zone[k][j]);
        if a != NONE && b != NONE {
            zone[i][j] = zone[i][j].min(a + b - ((a | b) & 1));
        }
    }
    (0..dim).all(|i| zone[i][i] >= ZERO).then_some(zone)
}

fn atoms(zone: &Matrix) -> impl Iterator<Item = Atom> {
    let rows = zone.iter().enumerate();
    let all = rows.flat_map(|(i, row)| row.iter().enumerate().map(move |(j, &b)| (i, j, b)));
    all.filter(|atom| atom.2 != NONE)
}

fn matrix(dim: usize, entry: impl Fn(usize, usize) -> i64) -> Matrix {
    (0..dim).map(|i| (0..dim).map(|j| entry(i, j)).collect()).collect()
}

fn value(expr: &Expr, state: &State) -> i64 {
    let of = |operand| value(operand, state);
    match expr {
        Expr::Const(constant) => *constant,
        Expr::Load(place) => state.1[cell(place)],
        Expr::At(process, at) => (state.0[process.index()] == at.index()).into(),
        Expr::Unary(op, a, _) => op.apply(of(a)).unwrap(),
        Expr::Binary(op, a, b, _) => op.apply(of(a), of(b)).unwrap(),
        Expr::And(parts) => parts.iter().all(|part| of(part) != 0).into(),
        Expr::Or(parts) => parts.iter().any(|part| of(part) != 0).into(),
        Expr::Conditional(parts) => of(&parts[if of(&parts[0]) != 0 { 1 } else { 2 }]),
        _ => panic!("Munta has no {expr:?}"),
    }
}

fn cell(place: &Place) -> usize {
    place.fixed().unwrap().index()
}

struct Checker<'a> {
    network: &'a Network,
    renaming: &'a Value,
}

/// The target of a step, its clock guard, and what each clock becomes: itself, or clock 0.
type Step = (State, Vec<Atom>, Vec<usize>);

impl Checker<'_> {
    fn clock(&self, place: Option<&Place>) -> usize {
        let number = |place| &self.renaming["clocks"][&self.network.cells[cell(place)].name];
        place.map_or(0, |place| number(place).as_u64().unwrap() as usize)
    }

    /// The clock part, if the data part holds.
    fn guard<'c>(
        &self,
        parts: impl Iterator<Item = &'c Conjunct>,
        state: &State,
    ) -> Option<Vec<Atom>> {
        let mut atoms = Vec::new();
        for part in parts {
            match part {
                Conjunct::Holds(expr) if value(expr, state) == 0 => return None,
                Conjunct::Clock(test) => {
                    let bound = 2 * value(&test.bound, state) + i64::from(!test.strict);
                    atoms.push((
                        self.clock(test.left.as_ref()),
                        self.clock(test.right.as_ref()),
                        bound,
                    ));
                }
                _ => {}
            }
        }
        Some(atoms)
    }

    fn locations(&self, state: &State) -> Vec<&horolog_model::Location> {
        self.network.processes.iter().zip(&state.0).map(|(own, &at)| &own.locations[at]).collect()
    }

    fn invariant(&self, state: &State) -> Vec<Atom> {
        self.guard(self.locations(state).into_iter().flat_map(|at| &at.invariant), state).unwrap()
    }

    /// The edges of each step, in the order of their updates.
    fn combinations(&self, state: &State) -> Vec<Vec<(usize, &Edge)>> {
        let processes = self.network.processes.iter().enumerate();
        let edges = processes.flat_map(|(p, own)| own.edges.iter().map(move |edge| (p, edge)));
        let is_enabled = |&(p, edge): &(usize, &Edge)| {
            edge.source.index() == state.0[p] && self.guard(edge.guard.iter(), state).is_some()
        };
        let (enabled, mut all): (Vec<_>, Vec<_>) = (edges.filter(is_enabled).collect(), Vec::new());
        for &sender in &enabled {
            let Action::Send(channel) = &sender.1.action else {
                all.extend(matches!(sender.1.action, Action::Internal).then(|| vec![sender]));
                continue;
            };
            let mut receivers = enabled.clone();
            receivers.retain(|(p, edge)| {
                *p != sender.0
                    && matches!(&edge.action, Action::Receive(c) if cell(c) == cell(channel))
            });
            if !matches!(self.network.cells[cell(channel)].kind, CellKind::Channel(c) if c.broadcast)
            {
                all.extend(receivers.iter().map(|&receiver| vec![receiver, sender]));
                continue;
            }
            all.extend(receivers.chunk_by(|a, b| a.0 == b.0).fold(
                vec![vec![sender]],
                |so_far, own| {
                    so_far
                        .iter()
                        .flat_map(|step| own.iter().map(move |one| [&step[..], &[*one]].concat()))
                        .collect()
                },
            ));
        }
        let committed: Vec<_> = self.locations(state).iter().map(|at| at.committed).collect();
        all.retain(|step| !committed.contains(&true) || step.iter().any(|one| committed[one.0]));
        all
    }

    fn step(&self, edges: &[(usize, &Edge)], state: &State, dim: usize) -> Option<Step> {
        let (mut next, mut origins) = (state.clone(), Vec::from_iter(0..dim));
        for &(process, edge) in edges {
            next.0[process] = edge.target.index();
            // Munta's versions differ in whether an assignment sees those before it on its edge.
            let before = next.clone();
            for statement in &edge.update {
                match statement {
                    Stmt::Do(Expr::SetClock { clock, .. }) => origins[self.clock(Some(clock))] = 0,
                    Stmt::Do(Expr::Assign { target, value: new, .. }) => {
                        assert_eq!(value(new, &before), value(new, &next));
                        next.1[cell(target)] = value(new, &next);
                    }
                    _ => panic!("Munta has no {statement:?}"),
                }
            }
        }
        let mut ranges = self.network.cells.iter().map(|cell| cell.kind.range()).zip(&next.1);
        let is_in_range = ranges.all(|((min, max), value)| (min..=max).contains(value));
        let mut guard = self.guard(edges.iter().flat_map(|one| &one.1.guard), state)?;
        guard.extend(self.invariant(state));
        guard.extend(self.invariant(&next).iter().map(|&(i, j, b)| (origins[i], origins[j], b)));
        is_in_range.then_some((next, guard, origins))
    }
}

type Zones = HashMap<State, Vec<(Matrix, i64)>>;

/// The zones of a certificate, and their dimension.
fn read(checker: &Checker, model: &Value, bytes: &[u8], numbered: bool) -> Option<(Zones, usize)> {
    let mut words = bytes.chunks(8).map(|word| word.try_into().map(i64::from_be_bytes));
    let mut take = |count: i64| (0..count).map(|_| words.next()?.ok()).collect::<Option<Vec<_>>>();
    let [magic, processes, dim, variables, states] = take(5)?[..] else { return None };
    let (renaming, mut zones) = (checker.renaming, Zones::new());
    for _ in 0..states {
        let (numbers, values) = (take(processes)?, take(variables)?);
        let location = |(automaton, number): (&Value, i64)| {
            let own = &renaming["locations"][automaton["name"].as_str()?];
            automaton["nodes"]
                .as_array()?
                .iter()
                .position(|node| own[node["id"].to_string()] == number)
        };
        let locations = model["automata"].as_array()?.iter().zip(numbers).map(location);
        let cells = checker.network.cells.iter().map(|cell| match cell.kind {
            CellKind::Integer { .. } => {
                values[renaming["vars"][&cell.name].as_u64().unwrap() as usize]
            }
            _ => 0,
        });
        let (state, mut list) = ((locations.collect::<Option<_>>()?, cells.collect()), Vec::new());
        for _ in 0..take(1)?[0] {
            let zone = (0..dim).map(|_| take(dim)).collect::<Option<Matrix>>()?;
            list.push((meet(&zone, &[])?, take(numbered.into())?.iter().sum()));
        }
        zones.insert(state, list);
    }
    (magic == 42 + i64::from(numbered) && take(1).is_none()).then_some((zones, dim as usize))
}

/// What `muntac` with these `flags` has to say.
pub fn check(model: &str, renaming: &str, bytes: &[u8], flags: &str) -> Result<(), &'static str> {
    let mut sources = Sources::default();
    let file = sources.add("model", model);
    let document = horolog_read::read(horolog_read::Format::Munta, &sources, file).unwrap();
    let [model, renaming] = [model, renaming].map(|text| serde_json::from_str(text).unwrap());
    let (network, numbered) = (&document.network, flags == "-i 4");
    let checker = Checker { network, renaming: &renaming };
    let (zones, dim) = read(&checker, &model, bytes, numbered).ok_or("malformed")?;
    let goal = match document.query(&document.stored_queries[0]).unwrap() {
        _ if flags.ends_with("-dc") => Expr::Const(0),
        Query::Possibly(Predicate::Holds(goal)) => goal,
        _ => return Err("the formula is no `E<>`"),
    };
    let is_covered = |state: &State, zone: &Matrix, least: i64| {
        let covers = |larger: &Matrix| atoms(larger).all(|(i, j, bound)| zone[i][j] <= bound);
        zones.get(state).is_some_and(|list| list.iter().any(|one| one.1 >= least && covers(&one.0)))
    };
    let start = network.processes.iter().map(|process| process.initial[0].index()).collect();
    if !is_covered(&(start, vec![0; network.cells.len()]), &matrix(dim, |_, _| ZERO), 0) {
        return Err("the initial state is not covered");
    } else if !numbered && zones.keys().any(|state| value(&goal, state) != 0) {
        return Err("a state meets the goal");
    }
    for (state, (zone, number)) in
        zones.iter().flat_map(|(s, list)| list.iter().map(move |z| (s, z)))
    {
        let may_wait = !checker.locations(state).iter().any(|at| at.urgent);
        let later = matrix(dim, |i, j| if may_wait && i > 0 && j == 0 { NONE } else { zone[i][j] });
        let mut stuck = vec![zone.clone()];
        for edges in checker.combinations(state) {
            let Some((next, guard, origins)) = checker.step(&edges, state, dim) else { continue };
            let Some(firing) = meet(&later, &guard) else { continue };
            let after = matrix(dim, |i, j| firing[origins[i]][origins[j]]);
            if !is_covered(&next, &after, number + i64::from(numbered && value(&goal, state) != 0))
            {
                return Err("a successor is not covered");
            }
            let earlier = matrix(dim, |i, j| if may_wait && i == 0 { ZERO } else { firing[i][j] });
            for mut rest in
                std::mem::take(&mut stuck).into_iter().filter(|_| flags.ends_with("-dc"))
            {
                for (i, j, bound) in atoms(&earlier) {
                    stuck.extend(meet(&rest, &[(j, i, 1 - bound)]));
                    let Some(inside) = meet(&rest, &[(i, j, bound)]) else { break };
                    rest = inside;
                }
            }
        }
        if flags.ends_with("-dc") && !stuck.is_empty() {
            return Err("a point is stuck");
        }
    }
    Ok(())
}

/// The reference suites lie beside the checkout, or where `HOROLOG_SUITES` says, or are absent.
#[test]
fn the_checker_agrees_with_muntac_on_the_reference_certificates() {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/suites");
    let suites = std::env::var_os("HOROLOG_SUITES").unwrap_or(beside.into());
    let folder = std::path::Path::new(&suites).join("munta/certificate-example");
    if !folder.is_dir() {
        return;
    }
    let text = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    for (name, flags) in [
        ("good", "-i 3"),
        ("good", "-i 3 -dc"),
        ("good-buechi", "-i 4"),
        ("bad-small-zone", "-i 3"),
        ("bad-large-zone", "-i 3"),
        ("bad-missing-state", "-i 3"),
        ("bad-holds-target", "-i 3"),
        ("bad-buechi-numbers", "-i 4"),
    ] {
        let model = text(if flags == "-i 4" { "model-buechi.muntax" } else { "model.muntax" });
        let bytes = std::fs::read(folder.join(name).with_extension("cert")).unwrap();
        let result = check(&model, &text("renaming.json"), &bytes, flags);
        assert_eq!(result.is_ok(), name.starts_with("good"), "{name} {flags}: {result:?}");
        assert_ne!(result, Err("malformed"));
    }
}

#[test]
fn the_checker_tells_good_certificates_from_bad_ones() {
    let model = r#"{"clocks": "x", "formula": "E<> P.b", "automata": [{"name": "P", "initial": 0,
        "nodes": [{"id": 0, "name": "a", "invariant": ""}, {"id": 1, "name": "b", "invariant": ""}],
        "edges": [{"source": 0, "target": 0, "guard": "x <= 2", "label": "", "update": ""}]}]}"#;
    let renaming = r#"{"locations": {"P": {"0": 0, "1": 1}}, "clocks": {"x": 1}}"#;
    let with_ceiling = |ceiling: i64, flags| {
        let words = [42, 1, 2, 0, 1, 0, 1, ZERO, ZERO, ceiling, ZERO];
        check(model, renaming, &words.map(i64::to_be_bytes).concat(), flags)
    };
    assert_eq!(with_ceiling(5, "-i 3"), Ok(()));
    assert_eq!(with_ceiling(5, "-i 3 -dc"), Ok(()));
    assert_eq!(with_ceiling(4, "-i 3"), Err("a successor is not covered"));
    assert_eq!(with_ceiling(NONE, "-i 3"), Ok(()));
    assert_eq!(with_ceiling(NONE, "-i 3 -dc"), Err("a point is stuck"));
    assert_eq!(with_ceiling(5, "-i 4"), Err("malformed"));
}
