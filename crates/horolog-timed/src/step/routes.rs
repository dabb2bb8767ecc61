//! Remembering how an effect is applied to the zones of one frame.
//!
//! Where the memo does not know a zone, it has mostly seen the same step from the same bounds. Then
//! the machine, the invariants and the target's shape have nothing new to say.

use foldhash::HashMap;
use horolog_search::{Colours, Name, Successors};
use horolog_zone::{ClockBounds, Constraint};

use super::Stepper;
use super::answers::Effect;
use super::pieces::meets;

/// One thread forgets its routes when they have so many clocks together.
const MAX_CLOCKS: usize = 1 << 17;

/// An effect in one frame, in local clocks.
struct Route {
    guard: Box<[Constraint]>,
    origins: Box<[u16]>,
    may_delay: bool,
    /// The target's frame.
    ceilings: Box<[Constraint]>,
    bounds: Box<[ClockBounds]>,
    frame: u32,
}

#[derive(Default)]
pub(super) struct Routes {
    /// By the source's frame and the effect. A pair gets its route when it is met for the second time.
    all: HashMap<(u32, Effect), Option<Box<Route>>>,
    clocks: usize,
}

impl Stepper<'_> {
    /// Notes the route of the step that has just led to the context `target`.
    pub(super) fn note_route(&mut self, effect: Effect, guard: &[Constraint], target: Name) {
        let shifts = self.m.clock_writes.iter().any(|write| write.offset != 0);
        let Some(source) = self.memo.frame().filter(|_| !shifts && self.target.floors.is_empty())
        else {
            return;
        };
        let Routes { all, clocks } = &mut self.routes;
        if *clocks > MAX_CLOCKS {
            (*all, *clocks) = Default::default();
        }
        *clocks += 1;
        let route = |route: &mut Option<_>| {
            *clocks += self.origins.len();
            *route = Some(Box::new(Route {
                guard: guard.into(),
                origins: self.origins[..].into(),
                may_delay: self.target.may_delay,
                ceilings: self.target.frame.ceilings[..].into(),
                bounds: self.target.frame.bounds[..].into(),
                frame: self.system.knowledge.contexts.heading(target),
            }));
        };
        all.entry((source, effect)).and_modify(route).or_default();
    }

    /// Takes a plan's step if that needs no route or has one, and tells whether it did.
    #[inline(never)]
    pub(super) fn follow_route(
        &mut self,
        (pick, effect): (u32, Effect),
        colours: Colours,
        out: &mut Successors,
    ) -> bool {
        self.open_zone();
        if self.rules_out(pick) {
            if !self.has_overflowed() {
                self.memo.learn(effect, None, out);
            }
            return true;
        }
        let known = self.memo.frame().and_then(|frame| self.routes.all.get(&(frame, effect)));
        let Some(Some(route)) = known else { return false };
        let narrowed = route.guard.iter().any(|&atom| !self.zone.implies(atom));
        let exists = (!narrowed || meets(&self.zone, &route.guard, &mut self.guarded)) && {
            self.next
                .rename_from(if narrowed { &self.guarded } else { &self.zone }, &route.origins);
            self.next.delay_below(route.may_delay, &route.ceilings)
        };
        let (plan, index) = (&self.plans.all[pick as usize], out.len());
        if exists {
            super::arrive::push_zone(
                self.m.key(),
                &self.next,
                &route.bounds,
                colours | plan.colours,
                out,
            );
            plan.writes.put_in(out.edit(index).0, &self.plans.forest.bits);
        }
        if !self.has_overflowed() {
            self.memo.learn(effect, exists.then_some(route.frame), out);
        }
        true
    }
}
