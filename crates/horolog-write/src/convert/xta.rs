//! Writes an `.xta` file.

use std::collections::BTreeMap;

use horolog_model::Location;

use super::flat::{Flat, Label};
use super::infix::Infix;
use super::names::{Names, comments};
use super::{Converter, Result, Target};

/// `keyword part, part;`, unless there is no part.
fn clause(keyword: &str, parts: &[String], separator: &str) -> Option<String> {
    (!parts.is_empty()).then(|| format!("{keyword}{};", parts.join(separator)))
}

/// Names by priority, as `a, b < c`.
fn levels<'a>(ranked: impl Iterator<Item = (i32, &'a str)>) -> Vec<String> {
    let mut levels = BTreeMap::<_, Vec<_>>::new();
    ranked.for_each(|(priority, name)| levels.entry(priority).or_default().push(name));
    levels.into_values().map(|level| level.join(", ")).collect()
}

/// The end of an `.xta` file that stores queries. Those that UPPAAL lacks become comments.
pub fn xta_queries(queries: &[Result<String>]) -> String {
    let line = |query: &String| match query.split(|c: char| !c.is_alphanumeric()).next() {
        Some("buchi" | "ltl" | "psl" | "never") => format!("// query: {query}\n"),
        _ => format!("query {{ {query} }}\n"),
    };
    queries.iter().flatten().map(line).collect()
}

impl Converter<'_> {
    fn xta_declarations(&mut self, flat: &Flat, names: &Names) -> Vec<String> {
        let mut lines: Vec<_> = self
            .network
            .clocks
            .iter()
            .map(|clock| format!("clock {};", names.cells[clock]))
            .collect();
        for &(cell, (min, max)) in &flat.variables {
            let initial = self.cells[cell.index()].initial;
            let infix = Infix::new(self, names, Target::Xta);
            let [min, max, initial] = [min, max, initial].map(|value| infix.number(value));
            lines.push(format!("int[{min}, {max}] {} = {initial};", names.cells[&cell]));
        }
        let channels = flat.signals.iter().map(|signal| signal.channel.unwrap_or_default());
        let channels: Vec<_> = channels.zip(&names.signals).collect();
        for (channel, name) in &channels {
            let urgent = if channel.urgent { "urgent " } else { "" };
            let broadcast = if channel.broadcast { "broadcast " } else { "" };
            lines.push(format!("{urgent}{broadcast}chan {name};"));
        }
        let ranked = channels.iter().map(|(channel, name)| (channel.priority, name.as_str()));
        let levels = levels(ranked.filter(|(priority, _)| *priority != 0).chain([(0, "default")]));
        lines.extend(clause("chan priority ", &levels, " < ").filter(|_| levels.len() > 1));
        lines
    }

    pub fn xta(&mut self, names: &Names, queries: &[Result<String>], notes: &[String]) -> String {
        let (flat, mut scope) = (std::mem::take(&mut self.flat), names.scope.clone());
        names.locations.iter().flatten().for_each(|name| scope.reserve(name));
        let (network, mut pool) = (self.network, (scope, Vec::new()));
        let mut lines = comments("//", notes);
        lines.extend(self.xta_declarations(&flat, names));
        for (index, process) in network.processes.iter().enumerate() {
            let own = &names.locations[index];
            let having = |has: &dyn Fn(&Location) -> bool| {
                let locations = process.locations.iter().zip(own).filter(|(at, _)| has(at));
                locations.map(|(_, name)| name.clone()).collect::<Vec<_>>()
            };
            let is_committed = |at: &Location| at.committed && !self.commits_by_guard;
            let (committed, urgent) =
                (having(&is_committed), having(&|at| self.is_urgent(at) && !is_committed(at)));
            let mut infix = Infix::new(self, names, Target::Xta);
            let (mut states, mut edges) = (Vec::new(), Vec::new());
            for (name, invariant) in own.iter().zip(&flat.invariants[index]) {
                let mut parts = infix.conjuncts(invariant);
                parts.extend(invariant.settings.iter().map(|rate| {
                    let text =
                        format!("{}' == {}", infix.clock(rate.clock), infix.integer(rate.value));
                    infix.only_if(rate.when, text)
                }));
                let invariant = format!("{name} {{ {} }}", parts.join(" && "));
                states.push(if parts.is_empty() { name.clone() } else { invariant });
            }
            lines.push(format!("\nprocess {}() {{", names.processes[index]));
            for one in &flat.transitions[index] {
                let mut update = infix.update(&one.rule, &mut pool);
                if !update.locals.is_empty() {
                    let function = pool.0.fresh("update", None);
                    lines.push(format!("    void {function}() {{"));
                    let locals = update.locals.iter();
                    lines.extend(
                        locals.map(|(name, value)| format!("        int32_t {name} = {value};")),
                    );
                    lines.extend(update.assignments.iter().map(|text| format!("        {text};")));
                    lines.push("    }".into());
                    update.assignments = vec![format!("{function}()")];
                }
                let sync = match one.label {
                    Label::Alone => None,
                    Label::Send(signal) => Some(format!(" sync {}!;", names.signals[signal])),
                    Label::Receive(signal) => Some(format!(" sync {}?;", names.signals[signal])),
                };
                let guard = clause(" guard ", &infix.conjuncts(&one.rule), " && ");
                let labels = [guard, sync, clause(" assign ", &update.assignments, ", ")];
                let (source, target) = (&own[one.source.index()], &own[one.target.index()]);
                let labels: String = labels.into_iter().flatten().collect();
                edges.push(format!("{source} -> {target} {{{labels} }}"));
            }
            lines.extend(clause("    state\n        ", &states, ",\n        "));
            lines.extend(clause("    commit ", &committed, ", "));
            lines.extend(clause("    urgent ", &urgent, ", "));
            lines.push(format!("    init {};", own[process.initial[0].index()]));
            lines.extend(clause("    trans\n        ", &edges, ",\n        "));
            lines.push("}".into());
        }
        let ranked = network.processes.iter().zip(&names.processes);
        let levels = levels(ranked.map(|(process, name)| (process.priority, name.as_str())));
        lines.extend(clause("\nsystem ", &levels, " < "));
        lines.join("\n") + "\n" + &xta_queries(queries)
    }
}
