//! Networks and queries as text.

use crate::model::*;

fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

/// The text between a prefix and a suffix, or nothing if it is empty.
fn wrap(prefix: &str, text: String, suffix: &str) -> String {
    if text.is_empty() { text } else { format!("{prefix}{text}{suffix}") }
}

fn relation(relation: Relation) -> &'static str {
    ["<", "<=", "==", ">=", ">"][relation as usize]
}

fn test(test: Test) -> String {
    format!("v{} {} {}", test.variable, relation(test.relation), test.constant)
}

fn term(Term { variable, constant }: Term, scale: i64) -> String {
    let Some(variable) = variable else { return (constant * scale).to_string() };
    let factor = if scale == 1 { String::new() } else { format!(" * {scale}") };
    match constant * scale {
        0 => format!("v{variable}{factor}"),
        ..0 => format!("v{variable}{factor} - {}", -constant * scale),
        more => format!("v{variable}{factor} + {more}"),
    }
}

/// The numbers of the locations with a property.
fn locations(process: &Process, has: fn(&Location) -> bool) -> impl Iterator<Item = usize> {
    (0..process.locations.len()).filter(move |&at| has(&process.locations[at]))
}

fn label(action: Action) -> String {
    match action {
        Action::Internal => String::new(),
        Action::Send(channel) => format!("c{channel}!"),
        Action::Receive(channel) => format!("c{channel}?"),
        Action::Event(event) => format!("e{event}"),
    }
}

impl Network {
    pub fn text(&self) -> String {
        let lines = match self.format {
            Format::Tck => self.tck(),
            Format::Xta => self.xta(),
            Format::Muntax => self.muntax(),
        };
        join(lines.into_iter().filter(|line| !line.is_empty()), "\n") + "\n"
    }

    pub fn query_text(&self, query: &Query) -> String {
        let text = |predicate| self.predicate(predicate);
        match query {
            Query::Possibly(p) => format!("E<> {}", text(p)),
            Query::Invariantly(p) => format!("A[] {}", text(p)),
            Query::PotentiallyAlways(p) => format!("E[] {}", text(p)),
            Query::Eventually(p) => format!("A<> {}", text(p)),
            Query::LeadsTo(p, q) => format!("{} --> {}", text(p), text(q)),
            Query::Values(extremum, p, observed) => {
                let names = observed.iter().map(|&one| match one {
                    Observed::Variable(variable) => format!("v{variable}"),
                    Observed::Clock(clock) => self.clock(Clock::Fixed(clock)),
                });
                let word = ["sup", "inf", "bounds"][*extremum as usize];
                format!("{word}{{{}}}: {}", text(p), join(names, ", "))
            }
            Query::Buchi(all) => format!("buchi {}", join(all.iter().map(text), ", ")),
            Query::Ltl(formula) => format!("ltl {}", self.formula(formula)),
        }
    }

    pub fn clock(&self, clock: Clock) -> String {
        match clock {
            Clock::Fixed(index) if self.clock_array => format!("x[{index}]"),
            Clock::Fixed(index) => format!("x{index}"),
            Clock::Wrapped(variable) => format!("x[v{variable} % {}]", self.clocks),
            Clock::Unchecked(variable) => format!("x[v{variable}]"),
        }
    }

    fn predicate(&self, predicate: &Predicate) -> String {
        let both = |parts: &[Predicate; 2], operator| {
            format!("({})", join(parts.iter().map(|part| self.predicate(part)), operator))
        };
        match predicate {
            Predicate::True => "true".into(),
            Predicate::At(process, location) => format!("P{process}.l{location}"),
            Predicate::Data(data) => test(*data),
            Predicate::Time(comparison) => self.comparison(*comparison),
            Predicate::Deadlock => "deadlock".into(),
            Predicate::Not(inner) => format!("!({})", self.predicate(inner)),
            Predicate::And(parts) => both(parts, " && "),
            Predicate::Or(parts) => both(parts, " || "),
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        let both = |parts: &[Formula; 2], operator| {
            format!("({})", join(parts.iter().map(|part| self.formula(part)), operator))
        };
        match formula {
            Formula::Letter(Predicate::True) => "true".into(),
            Formula::Letter(predicate) => format!("\"{}\"", self.predicate(predicate)),
            Formula::Not(inner) => format!("!({})", self.formula(inner)),
            Formula::Or(parts) => both(parts, " | "),
            Formula::Next(inner) => format!("X({})", self.formula(inner)),
            Formula::Until(parts) => both(parts, " U "),
        }
    }

    fn comparison(&self, comparison: Comparison) -> String {
        let clocks = [comparison.left].into_iter().chain(comparison.right);
        let left = join(clocks.map(|clock| self.clock(clock)), " - ");
        format!("{left} {} {}", relation(comparison.relation), term(comparison.bound, self.scale))
    }

    fn conjunction(&self, atoms: impl IntoIterator<Item = Atom>) -> String {
        let atom = |atom| match atom {
            Atom::Data(data) => test(data),
            Atom::Time(comparison) => self.comparison(comparison),
            Atom::Either(data, time) => format!("({} || {})", test(data), self.comparison(time)),
        };
        join(atoms.into_iter().map(atom), " && ")
    }

    fn assignment(&self, assignment: Assignment) -> String {
        match assignment {
            Assignment::Variable { variable, value, wraps: true } => {
                format!("v{variable} = ({}) % {}", term(value, 1), MAX_VALUE + 1)
            }
            Assignment::Variable { variable, value, .. } => {
                format!("v{variable} = {}", term(value, 1))
            }
            Assignment::Clock { clock, source, offset } => {
                let (clock, amount) = (self.clock(clock), term(offset, self.scale));
                match source.map(|source| self.clock(source)) {
                    None => format!("{clock} = {amount}"),
                    Some(source) if offset == Term::constant(0) => format!("{clock} = {source}"),
                    Some(source) => format!("{clock} = {source} + ({amount})"),
                }
            }
        }
    }

    fn clock_names(&self) -> impl Iterator<Item = String> {
        (0..self.clocks).map(|clock| self.clock(Clock::Fixed(clock)))
    }

    fn tck(&self) -> Vec<String> {
        let mut lines = vec!["system:random".into(), "event:tau".into()];
        lines.extend((0..self.events).map(|event| format!("event:e{event}")));
        lines.extend((0..VARIABLES).map(|variable| format!("int:1:0:{MAX_VALUE}:0:v{variable}")));
        if self.clock_array {
            lines.push(format!("clock:{}:x", self.clocks));
        } else {
            lines.extend(self.clock_names().map(|name| format!("clock:1:{name}")));
        }
        let attributes =
            |all: Vec<String>| join(all.into_iter().filter(|one| !one.is_empty()), " : ");
        for (index, process) in self.processes.iter().enumerate() {
            lines.push(format!("process:P{index}"));
            for (at, location) in process.locations.iter().enumerate() {
                let flags = [location.initial, location.urgent, location.committed];
                let names = ["initial:", "urgent:", "committed:"].into_iter().zip(flags);
                let mut all: Vec<String> =
                    names.filter(|one| one.1).map(|one| one.0.into()).collect();
                all.push(wrap("invariant: ", self.conjunction(self.invariant(index, at)), ""));
                lines.push(format!("location:P{index}:l{at}{{{}}}", attributes(all)));
            }
            for Edge { source, target, guard, action, updates } in &process.edges {
                let event = if *action == Action::Internal { "tau".into() } else { label(*action) };
                let statements = updates.iter().map(|update| match update.condition {
                    None => self.assignment(update.assignment),
                    Some(when) => {
                        format!("if {} then {} end", test(when), self.assignment(update.assignment))
                    }
                });
                let all = attributes(vec![
                    wrap("provided: ", self.conjunction(guard.clone()), ""),
                    wrap("do: ", join(statements, "; "), ""),
                ]);
                lines.push(format!("edge:P{index}:l{source}:l{target}:{event}{{{all}}}"));
            }
        }
        lines.extend(self.vectors.iter().map(|vector| {
            let parts = vector.iter().map(|Participant { process, event, weak }| {
                format!("P{process}@e{event}{}", if *weak { "?" } else { "" })
            });
            format!("sync:{}", join(parts, ":"))
        }));
        lines
    }

    fn xta(&self) -> Vec<String> {
        let array = format!("x[{}]", self.clocks);
        let clocks = if self.clock_array { array } else { join(self.clock_names(), ", ") };
        let mut lines = vec![format!("clock {clocks};")];
        lines.extend((0..VARIABLES).map(|variable| format!("int[0,{MAX_VALUE}] v{variable};")));
        let mut ranked = vec![(0, "default".to_string())];
        for (index, channel) in self.channels.iter().enumerate() {
            let urgent = if channel.urgent { "urgent " } else { "" };
            let broadcast = if channel.broadcast { "broadcast " } else { "" };
            lines.push(format!("{urgent}{broadcast}chan c{index};"));
            ranked.extend((channel.priority != 0).then(|| (channel.priority, format!("c{index}"))));
        }
        if ranked.len() > 1 {
            lines.push(format!("chan priority {};", levels(ranked)));
        }
        for index in 0..self.processes.len() {
            lines.extend(self.template(index));
        }
        let ranked =
            self.processes.iter().zip(0..).map(|(one, at)| (one.priority, format!("P{at}")));
        lines.push(format!("system {};", levels(ranked.collect())));
        lines
    }

    fn template(&self, index: usize) -> Vec<String> {
        let process = &self.processes[index];
        let (mut functions, mut edges) = (Vec::new(), Vec::new());
        for Edge { source, target, guard, action, updates } in &process.edges {
            let calls = updates.iter().map(|update| {
                let assignment = self.assignment(update.assignment);
                let Some(when) = update.condition else { return assignment };
                let call = format!("f{}()", functions.len());
                functions.push(format!("  void {call} {{ if ({}) {assignment}; }}", test(when)));
                call
            });
            edges.push(format!(
                "\n    l{source} -> l{target} {{ {}{}{}}}",
                wrap("guard ", self.conjunction(guard.clone()), "; "),
                wrap("sync ", label(*action), "; "),
                wrap("assign ", join(calls, ", "), "; "),
            ));
        }
        let states = (0..process.locations.len()).map(|at| {
            format!("l{at}{}", wrap(" { ", self.conjunction(self.invariant(index, at)), " }"))
        });
        let list = |word, has| {
            wrap(word, join(locations(process, has).map(|at| format!("l{at}")), ", "), ";")
        };
        vec![
            format!("process P{index}() {{"),
            join(functions, "\n"),
            format!("  state {};", join(states, ", ")),
            list("  commit ", |location| location.committed),
            list("  urgent ", |location| location.urgent),
            list("  init ", |location| location.initial),
            wrap("  trans", join(edges, ","), ";"),
            "}".into(),
        ]
    }

    fn muntax(&self) -> Vec<String> {
        let automata = self.processes.iter().enumerate().map(|(index, process)| {
            let list = |has| join(locations(process, has).map(|at| at.to_string()), ", ");
            let nodes = (0..process.locations.len()).map(|at| {
                let invariant = self.conjunction(self.invariant(index, at));
                format!(r#"    {{"id": {at}, "name": "l{at}", "invariant": "{invariant}"}}"#)
            });
            let edges = process.edges.iter().map(|Edge { source, target, guard, action, updates }| {
                format!(
                    r#"    {{"source": {source}, "target": {target}, "guard": "{}", "label": "{}", "update": "{}"}}"#,
                    self.conjunction(guard.clone()),
                    label(*action),
                    join(updates.iter().map(|update| self.assignment(update.assignment)), ", "),
                )
            });
            format!(
                "  {{\"name\": \"P{index}\", \"initial\": {}, \"urgent\": [{}], \"committed\": [{}], \
                 \"nodes\": [\n{}], \"edges\": [\n{}]}}",
                list(|location| location.initial),
                list(|location| location.urgent),
                list(|location| location.committed),
                join(nodes, ",\n"),
                join(edges, ",\n"),
            )
        });
        let variables = (0..VARIABLES).map(|variable| format!("v{variable}[0:{MAX_VALUE}]"));
        let broadcast = (0..self.channels.len()).filter(|&at| self.channels[at].broadcast);
        vec![
            format!(r#"{{"clocks": "{}","#, join(self.clock_names(), ", ")),
            format!(r#" "vars": "{}", "formula": "E<> P0.l0","#, join(variables, ", ")),
            format!(r#" "broadcast": [{}],"#, join(broadcast.map(|at| format!("\"c{at}\"")), ", ")),
            format!(" \"automata\": [\n{}]}}", join(automata, ",\n")),
        ]
    }
}

/// Names in rising priority, as UPPAAL lists them.
fn levels(mut ranked: Vec<(i32, String)>) -> String {
    ranked.sort();
    let groups = ranked.chunk_by(|a, b| a.0 == b.0);
    join(groups.map(|group| join(group.iter().map(|one| one.1.clone()), ", ")), " < ")
}
