//! Strongly connected components, with the colours of the edges inside each (after Couvreur).

use horolog_evidence::network::Colours;

/// A graph whose edges are worked out while it is walked.
pub(crate) trait Walk {
    /// An edge whose target is not yet known.
    type Edge;
    /// Why the walk ends early.
    type Error;

    /// The edges that leave a node.
    fn edges(&mut self, node: usize) -> Result<Vec<Self::Edge>, Self::Error>;

    /// Where an edge leads, unless that cannot close a cycle.
    fn follow(&mut self, edge: Self::Edge) -> Result<Option<(usize, Colours)>, Self::Error>;

    /// Hears that some cycle has all these colours.
    fn cycle(&mut self, colours: Colours) -> Result<(), Self::Error>;

    /// Takes a component, after all that it leads to.
    fn component(&mut self, nodes: &[usize], colours: Colours);
}

const UNSEEN: usize = usize::MAX;
const DONE: usize = usize::MAX - 1;

/// The first node of a component that is still open.
struct Root {
    position: usize,
    /// The colours of the edge into it.
    entering: Colours,
    inside: Colours,
}

/// What walks from several roots remember.
#[derive(Default)]
pub(crate) struct Components {
    /// For each node, its position in `open`, or one of the two marks.
    positions: Vec<usize>,
    open: Vec<usize>,
    roots: Vec<Root>,
}

impl Components {
    /// Finds the components that `start` leads to and no earlier walk has found.
    pub fn walk<W: Walk>(&mut self, graph: &mut W, start: usize) -> Result<(), W::Error> {
        let (mut path, mut next) = (Vec::new(), Some((start, 0)));
        loop {
            if let Some((node, colours)) = next.take() {
                self.positions.resize(self.positions.len().max(node + 1), UNSEEN);
                match self.positions[node] {
                    DONE => {}
                    UNSEEN => {
                        let position = self.open.len();
                        self.positions[node] = position;
                        self.open.push(node);
                        self.roots.push(Root { position, entering: colours, inside: 0 });
                        path.push((position, graph.edges(node)?));
                    }
                    position => graph.cycle(self.merge(position, colours))?,
                }
            }
            let Some((position, edges)) = path.last_mut() else { return Ok(()) };
            if let Some(edge) = edges.pop() {
                next = graph.follow(edge)?;
                continue;
            }
            if let Some(root) = self.roots.pop_if(|root| root.position == *position) {
                graph.component(&self.open[root.position..], root.inside);
                self.open.drain(root.position..).for_each(|node| self.positions[node] = DONE);
            }
            path.pop();
        }
    }

    /// Makes one component of all from an open node on, and gives its colours.
    fn merge(&mut self, position: usize, mut colours: Colours) -> Colours {
        while let Some(root) = self.roots.pop_if(|root| root.position > position) {
            colours |= root.entering | root.inside;
        }
        let root = self.roots.last_mut().expect("an open node has a root");
        root.inside |= colours;
        root.inside
    }
}
