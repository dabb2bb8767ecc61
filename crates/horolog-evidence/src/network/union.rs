//! Unions of zones.

use super::bound::Constraint;
use super::fault::Result;
use super::zone::Zone;

/// What is left of the zones without the valuations that meet all of `hole`.
pub(crate) fn subtract(zones: Vec<Zone>, hole: &[Constraint]) -> Result<Vec<Zone>> {
    let mut rest = Vec::new();
    for mut zone in zones {
        for &constraint in hole {
            if !zone.implies(constraint) {
                rest.extend(zone.clone().meet([constraint.negated()])?);
            }
            if !zone.constrain(constraint)? {
                break;
            }
        }
    }
    Ok(rest)
}

/// What is left of the zones without the holes.
pub(crate) fn difference(mut zones: Vec<Zone>, holes: &[Zone]) -> Result<Vec<Zone>> {
    for hole in holes {
        let constraints: Vec<_> = hole.constraints().collect();
        for zone in std::mem::take(&mut zones) {
            if hole.includes(&zone) {
                continue;
            }
            // A zone that misses the hole stays in one piece.
            match zone.clone().meet(constraints.iter().copied())? {
                Some(_) => zones.extend(subtract(vec![zone], &constraints)?),
                None => zones.push(zone),
            }
        }
    }
    Ok(zones)
}

pub(crate) fn intersection(ours: &[Zone], theirs: &[Zone]) -> Result<Vec<Zone>> {
    let mut common = Vec::new();
    for (one, other) in ours.iter().flat_map(|one| theirs.iter().map(move |other| (one, other))) {
        common.extend(one.clone().meet(other.constraints())?);
    }
    Ok(reduced(common))
}

/// The same valuations, without the zones that another one includes.
pub(crate) fn reduced(zones: Vec<Zone>) -> Vec<Zone> {
    let mut kept: Vec<Zone> = Vec::new();
    for zone in zones {
        if !kept.iter().any(|other| other.includes(&zone)) {
            kept.retain(|other| !zone.includes(other));
            kept.push(zone);
        }
    }
    kept
}

/// Where `flow`, which is time running forwards or backwards, leads from `start` without touching
/// an obstacle. An obstacle is convex, so it lies either wholly ahead of the way or wholly behind
/// it; and of several starts on one line, the nearest avoids all that any avoids.
pub(crate) fn avoiding(
    start: &Zone,
    obstacles: &[Zone],
    flow: &dyn Fn(Zone) -> Result<Zone>,
) -> Result<Vec<Zone>> {
    let everywhere = vec![flow(start.clone())?];
    let mut reached = everywhere.clone();
    for obstacle in obstacles {
        let shadow = [flow(obstacle.clone())?];
        let mut spared = difference(everywhere.clone(), &shadow)?;
        let in_shadow = intersection(std::slice::from_ref(start), &shadow)?;
        for past_it in difference(in_shadow, std::slice::from_ref(obstacle))? {
            spared.push(flow(past_it)?);
        }
        reached = intersection(&reached, &spared)?;
    }
    Ok(reached)
}
