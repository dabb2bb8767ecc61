//! A short notation for what the readers produce, in which tests state what they expect.

use horolog_model::{
    Action, Base, CellId, ClockConstraint, Conjunct, Edge, Expr, Network, Place, Predicate, Query,
    Stmt, Term,
};

fn list<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

struct Outline<'n>(&'n Network);

impl Outline<'_> {
    fn place(&self, place: &Place) -> String {
        let base = match &place.base {
            Base::Cell(cell) => self.0.cells[CellId(cell.0 + place.offset).index()].name.clone(),
            Base::Computed(base) => format!("*{}", self.expr(base)),
        };
        base + &list(&place.indices, "", |index| format!("@({})", self.expr(&index.value)))
    }

    fn expr(&self, expr: &Expr) -> String {
        let operands = || {
            let mut operands = Vec::new();
            expr.for_each_operand(&mut |operand| operands.push(self.expr(operand)));
            operands.join(" ")
        };
        let head = match expr {
            Expr::Const(value) => return value.to_string(),
            Expr::Load(place) => return self.place(place),
            Expr::Address(place) => return format!("&{}", self.place(place)),
            Expr::Unsupported(_) => return "unsupported".into(),
            Expr::At(process, location) => {
                let process = &self.0.processes[process.index()];
                return format!("{}.{}", process.name, process.locations[location.index()].name);
            }
            Expr::Assign { target, op, value, .. } => {
                let op = op.map(|op| format!("{op:?}")).unwrap_or_default();
                return format!("{} {op}= {}", self.place(target), self.expr(value));
            }
            Expr::SetClock { clock, source, value } => {
                let source = list(source.as_slice(), "", |source| self.place(source) + " + ");
                return format!("{} := {source}{}", self.place(clock), self.expr(value));
            }
            Expr::Unary(op, ..) => format!("{op:?}"),
            Expr::Binary(op, ..) => format!("{op:?}"),
            Expr::Call(function, ..) => self.0.functions[function.index()].name.clone(),
            _ => format!("{expr:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        format!("{head}({})", operands())
    }

    fn constraint(&self, constraint: &ClockConstraint) -> String {
        let clock = |clock: &Option<Place>| clock.as_ref().map_or("0".into(), |x| self.place(x));
        let (left, right) = (clock(&constraint.left), clock(&constraint.right));
        let relation = if constraint.strict { "<" } else { "<=" };
        format!("{left}-{right}{relation}{}", self.expr(&constraint.bound))
    }

    fn conjuncts(&self, parts: &[Conjunct]) -> String {
        list(parts, ", ", |part| match part {
            Conjunct::Holds(expr) => self.expr(expr),
            Conjunct::Clock(constraint) => self.constraint(constraint),
            Conjunct::When(expr, inner) => {
                format!("when {} ({})", self.expr(expr), self.conjuncts(inner))
            }
            Conjunct::Rate(clock, rate) => format!("{}'={}", self.place(clock), self.expr(rate)),
        })
    }

    fn block(&self, block: &[Stmt]) -> String {
        list(block, "; ", |statement| match statement {
            Stmt::Do(expr) => self.expr(expr),
            Stmt::If(condition, then, otherwise) => {
                format!(
                    "if {} ({}) ({})",
                    self.expr(condition),
                    self.block(then),
                    self.block(otherwise)
                )
            }
            Stmt::Loop { condition, body, .. } => {
                format!("while {} ({})", self.expr(condition), self.block(body))
            }
            _ => format!("{statement:?}"),
        })
    }

    fn edge(&self, edge: &Edge) -> String {
        let action = match &edge.action {
            Action::Internal => String::new(),
            Action::Send(channel) => self.place(channel) + "!",
            Action::Receive(channel) => self.place(channel) + "?",
            Action::Event(event) => self.0.events[event.index()].clone(),
        };
        let parts = [
            format!("[{}]", self.conjuncts(&edge.guard)),
            action,
            format!("{{{}}}", self.block(&edge.update)),
        ];
        parts.concat()
    }

    fn predicate(&self, predicate: &Predicate) -> String {
        let all = |parts, separator| format!("({})", list(parts, separator, |p| self.predicate(p)));
        match predicate {
            Predicate::Holds(expr) => self.expr(expr),
            Predicate::Clock(constraint) => self.constraint(constraint),
            Predicate::Deadlock(_) => "deadlock".into(),
            Predicate::Not(inner) => format!("!{}", self.predicate(inner)),
            Predicate::And(parts) => all(parts, " & "),
            Predicate::Or(parts) => all(parts, " | "),
        }
    }
}

/// Each edge as `[guard]action{update}`.
pub fn edges(network: &Network) -> Vec<String> {
    network
        .processes
        .iter()
        .flat_map(|p| &p.edges)
        .map(|edge| Outline(network).edge(edge))
        .collect()
}

pub fn invariants(network: &Network) -> Vec<String> {
    let locations = network.processes.iter().flat_map(|process| &process.locations);
    locations.map(|location| Outline(network).conjuncts(&location.invariant)).collect()
}

pub fn query(network: &Network, query: &Query) -> String {
    let outline = Outline(network);
    let show = |predicate: &Predicate| outline.predicate(predicate);
    match query {
        Query::Possibly(p) => format!("E<> {}", show(p)),
        Query::Invariantly(p) => format!("A[] {}", show(p)),
        Query::PotentiallyAlways(p) => format!("E[] {}", show(p)),
        Query::Eventually(p) => format!("A<> {}", show(p)),
        Query::LeadsTo(p, q) => format!("{} --> {}", show(p), show(q)),
        Query::Values(extremum, filter, terms) => {
            let terms = list(terms, ", ", |term| match term {
                Term::Integer(expr) => outline.expr(expr),
                Term::Clock(clock) => format!("clock {}", outline.place(clock)),
            });
            format!("{extremum:?}{{{}}}: {terms}", show(filter))
        }
        Query::Buchi(parts) => format!("buchi {}", list(parts, ", ", show)),
        Query::Temporal(logic, formula, _) => format!("{logic:?} {formula}"),
        Query::Never(path, _) => format!("never {path}"),
        Query::Unsupported(reason) => format!("unsupported: {}", reason.message),
    }
}
