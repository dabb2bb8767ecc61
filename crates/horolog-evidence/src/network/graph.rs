//! The symbolic graph of a model and a question, of which every run in question follows a path.

use horolog_omega::{Automaton, StateId};

use super::bound::{Constraint, Write};
use super::fault::{Result, Stop, heed, require};
use super::formula::Formula;
use super::frame::Frame;
use super::keys::Layout;
use super::machine::Machine;
use super::model::Model;
use super::question::{Case, Colours, FIRST_OWN, Question, STEP, TICK, Watch};
use super::steps::{Step, Timing};
use super::zone::Zone;

/// Takes the edges of the graph.
pub trait Targets {
    /// The frame of a discrete state, which the next zones belong to. There is no key if the state
    /// does not fit the layout.
    fn frame(&mut self, key: Option<&[u64]>, cells: &[i64]) -> Result<&Frame>;

    /// An edge into that state. The zone straddles no cut.
    fn take(&mut self, zone: Zone, colours: Colours) -> Result<()>;
}

/// What a graph is made of.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The model, made for the question's watch states.
    pub model: &'a Model<'a>,
    /// The runs in question.
    pub question: &'a Question,
    /// The way of accepting that is to be ruled out.
    pub case: Option<Case>,
    /// The layout of the keys.
    pub layout: &'a Layout,
    /// The time between two ticks; at least 1.
    pub period: i64,
    /// Ends the work.
    pub stop: Stop<'a>,
}

/// One thread's view of the graph.
pub struct Graph<'a> {
    setting: Setting<'a>,
    pub(crate) m: Machine<'a>,
}

/// Makes the edges that leave one node.
struct Edges<'e, 'a> {
    setting: Setting<'a>,
    source: &'e Frame,
    loaded: Option<&'e [u64]>,
    targets: &'e mut dyn Targets,
    key: Vec<u64>,
    /// Room for the zones of one arrival.
    zones: Vec<Zone>,
    pieces: Vec<Zone>,
}

impl<'e, 'a> Edges<'e, 'a> {
    fn new(
        setting: Setting<'a>,
        (source, loaded): (&'e Frame, Option<&'e [u64]>),
        targets: &'e mut dyn Targets,
    ) -> Self {
        let key = vec![0; setting.layout.words()];
        Self { setting, source, loaded, targets, key, zones: Vec::new(), pieces: Vec::new() }
    }

    /// The edges into the machine's state, from these valuations through its writes and any delay.
    fn arrive(
        &mut self,
        m: &mut Machine<'_>,
        from: &[Zone],
        timing: &Timing,
        colours: Colours,
    ) -> Result<()> {
        let Setting { model, question, layout, stop, .. } = self.setting;
        let forbidden = question.forbidden().filter(|_| m.cells[model.watch_cell()] == 1);
        let verdict = forbidden.map(|predicate| m.resolve(predicate, true)).transpose()?;
        if from.is_empty() || matches!(verdict, Some(Formula::Const(true))) {
            return Ok(());
        }
        let fits = layout.pack(m, self.loaded, &mut self.key);
        let frame = self.targets.frame(fits.then_some(&self.key), &m.cells)?;
        let obstacles = m.obstacles(forbidden, (frame, timing), stop)?;
        for zone in from {
            let entry = self.source.carry(zone, &m.writes, frame)?;
            timing.stay(frame, entry, &obstacles, &mut self.zones)?;
        }
        self.zones.drain(..).try_for_each(|zone| frame.split(zone, &mut self.pieces))?;
        self.pieces.drain(..).try_for_each(|zone| self.targets.take(zone, colours))
    }

    /// The same, with the extra clock. A step that has the case's last colour may tick once a
    /// period is over. Where the clock is not kept, every step has to be taken for a tick.
    fn go(
        &mut self,
        m: &mut Machine<'_>,
        from: &[Zone],
        timing: &Timing,
        colours: Colours,
    ) -> Result<()> {
        let Setting { model, case, period, .. } = self.setting;
        let mut due = Vec::new();
        let is_kept = self.source.local(model.ticker()).is_some();
        if is_kept {
            self.arrive(m, from, timing, colours)?;
            let gate = case.map_or(STEP, |case| 1 << (case.inf & !TICK).ilog2());
            let over = self.source.admit(Constraint::at_least(model.ticker(), period)?, false)?;
            for zone in from.iter().filter(|_| colours & gate != 0) {
                due.extend(zone.clone().meet([over])?);
            }
        }
        m.writes.push(Write::reset(model.ticker()));
        self.arrive(m, if is_kept { &due } else { from }, timing, colours | TICK)?;
        m.writes.pop();
        Ok(())
    }
}

impl<'a> Graph<'a> {
    /// A view that has loaded no state.
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, m: Machine::new(setting.model, 1) }
    }

    /// The edges into the initial states.
    pub fn start(setting: Setting<'a>, targets: &mut dyn Targets) -> Result<()> {
        let Setting { model, question, stop, .. } = setting;
        let watchers = match &question.watch {
            Watch::Stay { trigger: None, .. } => vec![1],
            Watch::Automaton(it, _) => it.initial().iter().map(|at| 2 * i64::from(at.0)).collect(),
            _ => vec![0],
        };
        let (mut m, all) = (Machine::new(model, 1), Frame::exact(model.ticker()));
        let (mut edges, origin) =
            (Edges::new(setting, (&all, None), targets), [Zone::origin(all.dim())]);
        let processes = &model.network.processes;
        let mut choice = vec![0; processes.len()];
        loop {
            heed(stop)?;
            let at: Vec<_> =
                processes.iter().zip(&choice).map(|(p, &i)| p.initial[i].index()).collect();
            if let Some(timing) = m.start(&at, question.reads_clocks())? {
                for &watcher in &watchers {
                    m.set(model.watch_cell(), watcher);
                    edges.arrive(&mut m, &origin, &timing, 0)?;
                }
            }
            m.undo();
            let has_more = |&p: &usize| choice[p] + 1 < processes[p].initial.len();
            let Some(next) = (0..choice.len()).find(has_more) else { return Ok(()) };
            choice[..next].fill(0);
            choice[next] += 1;
        }
    }

    /// The edges that leave a node. It is a fault if a run in question can end there.
    pub fn expand(
        &mut self,
        key: &[u64],
        frame: &Frame,
        zone: &Zone,
        targets: &mut dyn Targets,
    ) -> Result<()> {
        let (Setting { model, question, case, layout, stop, .. }, m) = (self.setting, &mut self.m);
        heed(stop)?;
        m.undo();
        layout.unpack(key, m)?;
        let mut edges = Edges::new(self.setting, (frame, Some(key)), targets);
        let (cell, here) = (model.watch_cell(), (frame, zone));
        let watcher = m.cells[cell];
        // What each step of the model does to the watcher, and its colours.
        let mut options = smallvec::SmallVec::<[_; 4]>::new();
        match &question.watch {
            Watch::Reach(goal) => {
                let formula = m.resolve(goal, true)?;
                let is_clear = m.pieces(&formula, here, false, stop)?.is_empty();
                require(is_clear, "it holds a state that the claim rules out")?;
                options.push((watcher, 0));
            }
            Watch::Stay { trigger: Some(trigger), .. } if watcher == 0 => {
                let (formula, timing) = (m.resolve(trigger, true)?, m.settled_timing()?);
                let pieces = m.pieces(&formula, here, false, stop)?;
                m.set(cell, 1);
                edges.go(m, &pieces, &timing, 0)?;
                m.undo();
                options.push((0, 0));
            }
            Watch::Stay { forbidden, .. } => {
                let ends = m.can_end(here, Some(forbidden), !question.diverges, stop)?;
                require(!ends, "a run that the claim rules out can end here")?;
                options.push((watcher, STEP));
            }
            Watch::Recur(predicates) => {
                let mut colours = STEP;
                for (predicate, bit) in predicates.iter().zip(FIRST_OWN..) {
                    colours |= Colours::from(m.meets(predicate)?) << bit;
                }
                options.push((watcher, colours));
            }
            Watch::Automaton(automaton, propositions) => {
                options.extend(m.read(automaton, propositions, StateId((watcher / 2) as u32))?);
                // A run that has ended rests, and the automaton reads its last letter for ever.
                let rests = watcher % 2 == 1;
                if !options.is_empty() && (rests || m.can_rest()?) {
                    for &(next, colours) in &options {
                        m.set(cell, next + 1);
                        edges.go(
                            m,
                            std::slice::from_ref(zone),
                            &Timing::default(),
                            colours | TICK,
                        )?;
                        m.undo();
                    }
                }
                if rests || options.is_empty() {
                    return Ok(());
                }
            }
            Watch::Breach(..) => unreachable!("a formula is translated for claims about all runs"),
        }
        m.steps(frame, (zone, zone), None, stop, &mut |m, Step { zones, mut timing }| {
            // Numbers rely on a larger zone's successors covering a smaller one's.
            let source = zones.first().filter(|_| case.is_none()).map(|zone| (frame, zone));
            if model.symmetry.represent(m, source) {
                timing = m.settled_timing()?;
            }
            options.iter().try_for_each(|&(next, colours)| {
                m.set(cell, next);
                edges.go(m, &zones, &timing, colours)
            })
        })
    }
}

impl Machine<'_> {
    /// Whether a run can stay here for ever and so repeat its letter.
    pub(crate) fn can_rest(&mut self) -> Result<bool> {
        match self.model.network.rules.untimed {
            true => Ok(!self.can_fire()?),
            false => Ok(self.settled_timing()?.can_idle()),
        }
    }

    /// The letter of this state, as far as these propositions go.
    pub(crate) fn letter(
        &mut self,
        propositions: &[horolog_model::Predicate],
        wanted: impl Iterator<Item = usize>,
    ) -> Result<Vec<u64>> {
        let (mut letter, mut wanted) =
            (vec![0; propositions.len().div_ceil(64)], Vec::from_iter(wanted));
        wanted.sort_unstable();
        wanted.dedup();
        for index in wanted {
            letter[index / 64] |= u64::from(self.meets(&propositions[index])?) << (index % 64);
        }
        Ok(letter)
    }

    /// The watch states and colours of the automaton's edges that read this state's letter.
    fn read(
        &mut self,
        automaton: &Automaton,
        propositions: &[horolog_model::Predicate],
        at: StateId,
    ) -> Result<Vec<(i64, Colours)>> {
        require(at.index() < automaton.states().len(), "the automaton has no such state")?;
        let edges = automaton.edges(at).iter();
        let letter =
            self.letter(propositions, edges.clone().flat_map(|it| it.label.propositions()))?;
        let enabled = edges.filter(|edge| edge.label.holds(&letter));
        Ok(enabled.map(|it| (2 * i64::from(it.target.0), STEP | it.colours << FIRST_OWN)).collect())
    }
}
