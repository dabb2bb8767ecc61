//! Models that the comparisons bring along.

use std::fmt::Write;

/// Pumps that have to start within 5 time units, beside sensors that can be polled infinitely often
/// meanwhile. With `instant`, the first pump has no deadline, but while it waits a sensor can only be
/// polled with its clock at 0. Only Zeno runs meet `buchi` with the label `waits`.
pub fn pumps(pumps: usize, sensors: usize, instant: bool) -> String {
    let mut text = String::from("system:pumps\nevent:e\nint:1:0:1:0:waiting\n");
    for i in 0..pumps {
        let (labels, enter, leave) = match i {
            0 => ("labels: waits", "; waiting = 1", "; waiting = 0"),
            _ => ("", "", ""),
        };
        let limit = if instant && i == 0 { String::new() } else { format!("invariant: x{i} <= 5") };
        let parts: Vec<_> = [&limit, labels].into_iter().filter(|part| !part.is_empty()).collect();
        let _ = write!(
            text,
            "process:P{i}\nclock:1:x{i}\nlocation:P{i}:idle{{initial:}}\n\
             location:P{i}:asked{{{}}}\nlocation:P{i}:done{{}}\n\
             edge:P{i}:idle:asked:e{{do: x{i} = 0{enter}}}\n\
             edge:P{i}:asked:done:e{{provided: x{i} >= 2 : do: x{i} = 0{leave}}}\n",
            parts.join(" : ")
        );
    }
    for i in 0..sensors {
        let check =
            if instant { format!("provided: y{i} <= 1 - waiting : ") } else { String::new() };
        let _ = write!(
            text,
            "process:S{i}\nclock:1:y{i}\nlocation:S{i}:ready{{initial:}}\n\
             location:S{i}:busy{{invariant: y{i} <= 1}}\n\
             edge:S{i}:ready:busy:e{{{check}do: y{i} = 0}}\nedge:S{i}:busy:ready:e{{}}\n"
        );
    }
    text
}

/// A slotted ring: every other station starts with a free slot. A station fills a free slot with
/// its message, empties a full one, and passes either on to a neighbour that has none.
pub fn ring(stations: usize) -> String {
    let mut text =
        String::from("<pnml><net id='ring' type='http://www.pnml.org/version-2009/grammar/ptnet'>");
    for i in 0..stations {
        for (place, tokens) in
            [("idle", 1), ("ready", 0), ("free", i % 2), ("full", 0), ("gap", 1 - i % 2)]
        {
            let _ = write!(
                text,
                "<place id='{place}{i}'><initialMarking><text>{tokens}</text></initialMarking></place>"
            );
        }
        let j = (i + 1) % stations;
        for (name, inputs, outputs) in [
            ("write", vec![("idle", i)], vec![("ready", i)]),
            ("fill", vec![("ready", i), ("free", i)], vec![("idle", i), ("full", i)]),
            ("empty", vec![("full", i)], vec![("free", i)]),
            ("pass_free", vec![("free", i), ("gap", j)], vec![("gap", i), ("free", j)]),
            ("pass_full", vec![("full", i), ("gap", j)], vec![("gap", i), ("full", j)]),
        ] {
            let id = format!("{name}{i}");
            let _ = write!(text, "<transition id='{id}'/>");
            let inputs = inputs.iter().map(|(place, k)| (format!("{place}{k}"), id.clone()));
            for (from, to) in
                inputs.chain(outputs.iter().map(|(place, k)| (id.clone(), format!("{place}{k}"))))
            {
                let _ = write!(text, "<arc id='{from}-{to}' source='{from}' target='{to}'/>");
            }
        }
    }
    text + "</net></pnml>"
}
