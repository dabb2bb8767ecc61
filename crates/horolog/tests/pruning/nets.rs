//! Random bounded nets: rings of places, and a few transitions that tie them together.

use std::fmt::Write;

use fastrand::Rng;
use horolog::Format;

use crate::queries::Sample;

const RING: usize = 3;

pub fn generate(rng: &mut Rng) -> Sample {
    let places = RING * rng.usize(3..=4);
    let (mut text, mut atoms) = (String::new(), Vec::new());
    for place in 0..places {
        let tokens = if place % RING == 0 { rng.u8(1..=2) } else { 0 };
        let marking = format!("<initialMarking><text>{tokens}</text></initialMarking>");
        let _ = writeln!(text, "<place id='p{place}'>{marking}</place>");
        let other = rng.usize(..places);
        atoms.push(match rng.u8(..6) {
            0 => format!("p{place} == 1"),
            1 => format!("p{place} + p{other} > 1"),
            2 => format!("p{other} < p{place}"),
            3 => format!("p{place} * p{other} % 2 == 1"),
            _ => format!("p{place} >= 1"),
        });
    }
    let along = |place: usize| vec![(place, place / RING * RING + (place + 1) % RING, 1)];
    let mut transitions: Vec<_> = (0..places).filter(|_| rng.u8(..7) > 0).map(along).collect();
    for _ in 0..rng.u8(1..=4) {
        let (from, weight) = (rng.usize(..places), 1 + usize::from(rng.u8(..5) == 0));
        let flow = (from, if rng.bool() { from } else { rng.usize(..places) }, weight);
        match rng.usize(..2 * transitions.len() + 1) {
            index if index < transitions.len() => transitions[index].push(flow),
            _ => transitions.push([along(rng.usize(..places)), vec![flow]].concat()),
        }
    }
    for (index, flows) in transitions.iter().enumerate() {
        let _ = writeln!(text, "<transition id='t{index}'/>");
        for (number, (from, to, weight)) in flows.iter().enumerate() {
            let weight = format!("<inscription><text>{weight}</text></inscription></arc>");
            let id = format!("{index}_{number}");
            let _ = writeln!(text, "<arc id='i{id}' source='p{from}' target='t{index}'>{weight}");
            let _ = writeln!(text, "<arc id='o{id}' source='t{index}' target='p{to}'>{weight}");
        }
    }
    atoms.push("enabled(t0)".into());
    let kind = "http://www.pnml.org/version-2009/grammar/ptnet";
    Sample {
        text: format!("<pnml><net id='n' type='{kind}'><page id='g'>\n{text}</page></net></pnml>"),
        format: Format::Pnml,
        atoms,
        variables: ["p1", "p4", "p2 + p5", "p0 - p7"].map(Into::into).into(),
        clocks: Vec::new(),
    }
}
