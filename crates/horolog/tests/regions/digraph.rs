//! Paths and cycles in a graph with coloured arcs.

/// A set of colours, one bit each.
pub type Colours = u32;

pub struct Digraph {
    successors: Vec<Vec<(usize, Colours)>>,
    predecessors: Vec<Vec<usize>>,
}

impl Digraph {
    pub fn new(nodes: usize, arcs: impl IntoIterator<Item = (usize, usize, Colours)>) -> Self {
        let (mut successors, mut predecessors) = (vec![vec![]; nodes], vec![vec![]; nodes]);
        for (from, to, colours) in arcs {
            successors[from].push((to, colours));
            predecessors[to].push(from);
        }
        Self { successors, predecessors }
    }

    /// The nodes with a path to a goal.
    pub fn leading_to(&self, mut goals: Vec<bool>) -> Vec<bool> {
        let open = (0..goals.len()).filter(|&node| goals[node]).collect();
        self.spread_backwards(open, &mut goals);
        goals
    }

    /// The nodes of the strongly connected components that have a cycle with all these colours.
    pub fn on_cycles(&self, wanted: Colours) -> Vec<bool> {
        let nodes = self.successors.len();
        let (mut placed, mut component) = (vec![false; nodes], vec![usize::MAX; nodes]);
        let mut found = vec![false; nodes];
        // Kosaraju's algorithm.
        for root in self.postorder().into_iter().rev() {
            if std::mem::replace(&mut placed[root], true) {
                continue;
            }
            let members = self.spread_backwards(vec![root], &mut placed);
            members.iter().for_each(|&member| component[member] = root);
            let arcs = members.iter().flat_map(|&member| &self.successors[member]);
            let inner = arcs.filter(|arc| component[arc.0] == root).map(|arc| arc.1);
            if inner.reduce(|seen, more| seen | more).is_some_and(|seen| seen & wanted == wanted) {
                members.iter().for_each(|&member| found[member] = true);
            }
        }
        found
    }

    /// Adds and marks the unmarked nodes that lead to these through unmarked ones.
    fn spread_backwards(&self, mut nodes: Vec<usize>, marked: &mut [bool]) -> Vec<usize> {
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            let earlier = self.predecessors[node].iter();
            nodes.extend(earlier.filter(|&&from| !std::mem::replace(&mut marked[from], true)));
            next += 1;
        }
        nodes
    }

    fn postorder(&self) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), vec![false; self.successors.len()]);
        let mut stack: Vec<(usize, bool)> = (0..seen.len()).map(|node| (node, false)).collect();
        while let Some((node, is_done)) = stack.pop() {
            if is_done {
                order.push(node);
            } else if !std::mem::replace(&mut seen[node], true) {
                stack.push((node, true));
                stack.extend(self.successors[node].iter().map(|arc| (arc.0, false)));
            }
        }
        order
    }
}
