//! Guessing the classes of interchangeable processes. Nothing here is trusted: each guess is checked.
//!
//! Processes, or else clocks, of one colour are a candidate. Numbering them and refining gives all
//! that belongs to a member a colour of its own. Doing the same with the numbers permuted, and
//! pairing off the points of equal colour, extends that permutation to cells, edges, events and
//! values.

use horolog_model::symmetry::{Description, Observation, Start};
use horolog_model::{Conjunct, Expr, Network};

use super::colouring::{Colouring, Refiner, mix};
use super::{Class, Reason, UNLIKE};

/// The tokens that refinement may visit: so many, and each so many times.
const BUDGET: (usize, usize) = (1 << 21, 32);
/// How often a member is set apart to split a candidate that has failed.
const MAX_SPLITS: u64 = 4;

/// A quick test that spares most networks without symmetry the term: whether two processes look
/// alike, or three edges of one process that compare clocks.
pub(super) fn is_promising(network: &Network) -> bool {
    let constants = |parts: &[Conjunct]| {
        let hash = |part: &Conjunct| match part {
            Conjunct::Clock(it) if let Expr::Const(bound) = it.bound => mix(1, bound as u64),
            _ => 0,
        };
        parts.iter().map(hash).fold(0, u64::wrapping_add)
    };
    let mut looks = foldhash::HashSet::default();
    network.processes.iter().any(|process| {
        let invariants = process.locations.iter().map(|it| constants(&it.invariant));
        let (mut look, mut timed) = (invariants.fold(0, mix), Vec::new());
        for edge in &process.edges {
            let guard = constants(&edge.guard);
            let hash = mix(mix(guard, edge.source.0.into()), edge.target.0.into());
            look = look.wrapping_add(hash);
            timed.extend((guard != 0 && network.clocks.len() > 2).then_some(hash));
        }
        timed.sort_unstable();
        !looks.insert(look) || timed.windows(3).any(|three| three[0] == three[2])
    })
}

pub(super) fn classes(
    network: &Network,
    observed: &[Observation<'_>],
    start: Start,
) -> Result<Vec<Class>, Reason> {
    let description = Description::new(network, observed, start)
        .ok_or("the model's arrays are too large to look for symmetries")?;
    let term = description.term();
    let mut refiner = Refiner::new(term, BUDGET.0 + BUDGET.1 * term.size());
    let processes = network.processes.len();
    let candidates = |colours: &[u64]| {
        let mut all = alike(colours, 0..processes);
        // Two clocks alone save less than it costs to sort them.
        let clocks = alike(colours, network.clocks.iter().map(|cell| processes + cell.index()));
        all.extend(clocks.into_iter().filter(|clocks| clocks.len() > 2));
        all
    };
    let mut colours = vec![0; description.points().len()];
    refiner.refine(&mut colours, |colours| candidates(colours).is_empty());
    let (mut classes, mut failed, mut splits) = (Vec::new(), Vec::new(), 0);
    while !refiner.is_spent() {
        let open = candidates(&colours);
        if let Some(members) = open.iter().find(|&members| !failed.contains(members)) {
            match attempt(&description, &mut refiner, &colours, members) {
                Some((class, finer)) => {
                    classes.push(class);
                    colours = finer;
                }
                None => failed.push(members.clone()),
            }
        } else if let Some(members) = open.first().filter(|_| splits < MAX_SPLITS) {
            splits += 1;
            colours[members[0]] = mix(colours[members[0]], splits);
            refiner.refine(&mut colours, |colours| candidates(colours).is_empty());
        } else {
            break;
        }
    }
    if classes.is_empty() { Err(UNLIKE) } else { Ok(classes) }
}

fn by_colour(colours: &[u64], among: impl Iterator<Item = usize>) -> Vec<(u64, usize)> {
    let mut points: Vec<_> = among.map(|point| (colours[point], point)).collect();
    points.sort_unstable();
    points
}

/// The sets of several points with one colour, the largest first.
fn alike(colours: &[u64], among: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let points = by_colour(colours, among);
    let sets = points.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > 1);
    let mut sets: Vec<Vec<_>> = sets.map(|set| set.iter().map(|point| point.1).collect()).collect();
    sets.sort_unstable_by_key(|set| (std::cmp::Reverse(set.len()), set[0]));
    sets
}

/// The class of these points if they form one, and colours that tell its members apart.
fn attempt(
    description: &Description,
    refiner: &mut Refiner<'_>,
    colours: &Colouring,
    members: &[usize],
) -> Option<(Class, Colouring)> {
    let numbered = |place: &dyn Fn(usize) -> usize| {
        let mut colours = colours.clone();
        for number in 0..members.len() {
            let colour = &mut colours[members[place(number)]];
            *colour = mix(*colour, number as u64);
        }
        colours
    };
    let mut finer = numbered(&|number| number);
    let rounds = refiner.refine(&mut finer, |_| false);
    let sources = by_colour(&finer, 0..colours.len());
    let mut extended = |place: &dyn Fn(usize) -> usize| {
        let (mut other, mut image) = (numbered(place), vec![0; colours.len()]);
        (0..rounds).for_each(|_| refiner.round(&mut other));
        for (source, target) in sources.iter().zip(by_colour(&other, 0..colours.len())) {
            image[source.1] = (source.0 == target.0).then_some(target.1 as u32)?;
        }
        Some(image)
    };
    let swap = extended(&|number| if number < 2 { 1 - number } else { number })?;
    let rotation = match members.len() {
        2 => swap.clone(),
        len => extended(&|number| (number + 1) % len)?,
    };
    if swap.iter().zip(0..).any(|(&image, point)| swap[image as usize] != point) {
        return None;
    }
    let exchanges = description.conjugates(&swap, &rotation, members.len() - 1)?;
    let generators = [&swap, &rotation].map(|image| description.renaming(image));
    let points = description.points();
    let moved = [swap, rotation].map(|image| {
        let pairs = points.iter().zip(image).map(|(&from, to)| [from, points[to as usize]]);
        pairs.filter(|[from, to]| from != to).collect()
    });
    Some((Class { generators, moved, exchanges }, finer))
}
