//! Leaving out the moves that a symmetry of the loaded state maps to moves that are taken.

use horolog_search::{Colours, Successors};

use super::Stepper;
use super::plans::FRESH;
use crate::code::Failed;

impl Stepper<'_> {
    /// As `follow_picks`, without the successors that twins stand for.
    #[inline(never)]
    pub(super) fn follow_picks_sparing(
        &mut self,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let mut all = std::mem::take(&mut self.twins.picks);
        std::mem::swap(&mut all, &mut self.plans.picks);
        let result = self.sparing(out, |this, spared, out| {
            let edges = |pick: u32| match pick.checked_sub(FRESH) {
                Some(index) => this.moves.parts(&this.moves.list[index as usize]).0,
                None => &this.plans.details[pick as usize].edges,
            };
            let wanted = |&pick: &u32| this.twins.spare(this.system.program, edges(pick)) == spared;
            this.plans.picks.clear();
            this.plans.picks.extend(all.iter().copied().filter(wanted));
            this.follow_picks(colours, out)
        });
        self.twins.picks = all;
        result
    }

    /// The same for the moves that the finder has listed.
    pub(super) fn take_sparing(
        &mut self,
        colours: Colours,
        out: &mut Successors,
    ) -> Result<(), Failed> {
        let mut moves = std::mem::take(&mut self.moves);
        let all = moves.list.clone();
        let result = self.sparing(out, |this, spared, out| {
            let wanted =
                |one: &&_| this.twins.spare(this.system.program, moves.parts(one).0) == spared;
            moves.list = all.iter().filter(wanted).cloned().collect();
            this.take_by_priority(&mut moves, colours, out)
        });
        self.moves = moves;
        result
    }

    /// Lets `take` take the moves that are not spared, and the others only to see where they are
    /// possible.
    fn sparing(
        &mut self,
        out: &mut Successors,
        mut take: impl FnMut(&mut Self, bool, &mut Successors) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        take(self, false, out)?;
        if !self.wants_enablings || self.enablings.iter().any(<[_]>::is_empty) {
            return Ok(());
        }
        let (len, recorded) = (out.len(), self.record.as_ref().map_or(0, Vec::len));
        let result = take(self, true, out);
        out.truncate(len);
        self.record.iter_mut().for_each(|record| record.truncate(recorded));
        result
    }
}
