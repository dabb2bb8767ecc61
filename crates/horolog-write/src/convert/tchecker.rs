//! Writes a `.tck` file.

use std::collections::BTreeMap;

use super::flat::Label;
use super::infix::Infix;
use super::names::{Names, comments};
use super::{Converter, Result, Target};

impl Converter<'_> {
    pub fn tchecker(
        &mut self,
        names: &Names,
        queries: &[Result<String>],
        notes: &[String],
    ) -> String {
        let (flat, mut pool) = (std::mem::take(&mut self.flat), (names.scope.clone(), Vec::new()));
        let mut lines = comments("#", notes);
        lines.extend(queries.iter().flatten().map(|query| format!("# query: {query}")));
        lines.push("system:converted\n".into());
        // The events of a signal: for its receivers, and for its senders.
        let mut events = BTreeMap::new();
        for (index, (signal, name)) in flat.signals.iter().zip(&names.signals).enumerate() {
            let own = |end: &str| match signal.channel {
                Some(_) => pool.0.fresh(&format!("{name}_{end}"), None),
                None => name.clone(),
            };
            events.insert(index, ["in", "out"].map(own));
        }
        let alone = pool.0.fresh("tau", None);
        let mut all: Vec<_> = [&alone].into_iter().chain(events.values().flatten()).collect();
        all.dedup();
        lines.extend(all.into_iter().map(|event| format!("event:{event}")));
        lines.extend(
            self.network.clocks.iter().map(|clock| format!("clock:1:{}", names.cells[clock])),
        );
        for (cell, (min, max)) in &flat.variables {
            let initial = self.cells[cell.index()].initial;
            lines.push(format!("int:1:{min}:{max}:{initial}:{}", names.cells[cell]));
        }
        for (index, process) in self.network.processes.iter().enumerate() {
            let (name, own) = (&names.processes[index], &names.locations[index]);
            lines.push(format!("\nprocess:{name}"));
            for (at, location) in process.locations.iter().enumerate() {
                let committed = location.committed && !self.commits_by_guard;
                let flags = [
                    ("initial:", process.initial.iter().any(|initial| initial.index() == at)),
                    ("committed:", committed),
                    ("urgent:", self.is_urgent(location) && !committed),
                ];
                let mut attributes: Vec<_> =
                    flags.iter().filter(|flag| flag.1).map(|flag| flag.0.to_string()).collect();
                let parts = Infix::new(self, names, Target::Tchecker)
                    .conjuncts(&flat.invariants[index][at]);
                attributes.extend(attribute("invariant", &parts, " && "));
                attributes.push(format!("labels:{name}.{}", own[at]));
                lines.push(format!("location:{name}:{}{{{}}}", own[at], attributes.join(" : ")));
            }
            let mut infix = Infix::new(self, names, Target::Tchecker);
            for one in &flat.transitions[index] {
                let event = match one.label {
                    Label::Alone => &alone,
                    Label::Receive(signal) => &events[&signal][0],
                    Label::Send(signal) => &events[&signal][1],
                };
                let update = infix.update(&one.rule, &mut pool);
                // TChecker fails on a local that is declared with a negative value.
                let locals = update.locals.iter();
                let locals = locals.map(|(name, value)| format!("local {name}; {name} = {value}"));
                let statements: Vec<_> = locals.chain(update.assignments).collect();
                let guard = attribute("provided", &infix.conjuncts(&one.rule), " && ");
                let attributes: Vec<_> =
                    guard.into_iter().chain(attribute("do", &statements, "; ")).collect();
                let (source, target) = (&own[one.source.index()], &own[one.target.index()]);
                lines.push(format!(
                    "edge:{name}:{source}:{target}:{event}{{{}}}",
                    attributes.join(" : ")
                ));
            }
        }
        lines.push(String::new());
        for (index, signal) in flat.signals.iter().enumerate() {
            for vector in &signal.vectors {
                let parties = vector.iter().map(|&(process, sends, weak)| {
                    let (name, event) =
                        (&names.processes[process.index()], &events[&index][usize::from(sends)]);
                    format!(":{name}@{event}{}", if weak { "?" } else { "" })
                });
                lines.push(format!("sync{}", parties.collect::<String>()));
            }
        }
        lines.join("\n").trim_end().to_string() + "\n"
    }
}

fn attribute(key: &str, parts: &[String], separator: &str) -> Option<String> {
    (!parts.is_empty()).then(|| format!("{key}:{}", parts.join(separator)))
}
