//! Explicit graphs with coloured edges, and their strongly connected components.

use crate::Colours;

/// Graphs have fewer nodes than this.
pub(super) const MAX_NODES: u32 = 1 << 31;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Edge {
    /// The top bit says that the edge is a covering one.
    target: u32,
    pub colours: Colours,
}

impl Edge {
    /// A covering edge leads to a state that is larger than the true successor.
    pub fn new(target: u32, colours: Colours, covering: bool) -> Self {
        Self { target: target | if covering { MAX_NODES } else { 0 }, colours }
    }

    #[inline]
    pub fn target(self) -> u32 {
        self.target & !MAX_NODES
    }

    pub fn is_covering(self) -> bool {
        self.target >= MAX_NODES
    }
}

/// Lists, one for each number from 0 on, in one buffer.
pub(super) struct Rows<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Rows<T> {
    pub fn new() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }

    /// Sorts items into so many rows.
    pub fn gather(rows: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; rows + 1];
        items.clone().for_each(|(row, _)| starts[row as usize] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut sorted = vec![T::default(); starts[rows]];
        for (row, item) in items {
            starts[row as usize] -= 1;
            sorted[starts[row as usize]] = item;
        }
        Self { starts, items: sorted }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[T] {
        &self.items[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    pub fn append(&mut self, more: &Self) {
        self.starts.extend(more.starts[1..].iter().map(|start| start + self.items.len()));
        self.items.extend_from_slice(&more.items);
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.starts.push(self.items.len());
    }
}

/// The edges that leave each node.
pub(super) type Graph = Rows<Edge>;

/// The strongly connected components of a graph. No edge leads to a later one.
pub(super) struct Components {
    /// For each node, its component.
    pub of: Vec<u32>,
    pub members: Rows<u32>,
    /// For each component, the colours of the edges inside it, if there are such edges.
    pub colours: Vec<Option<Colours>>,
}

struct Root {
    position: u32,
    entry: Colours,
    inner: Option<Colours>,
}

impl Graph {
    /// The components under the edges that it should `keep`, by the path-based algorithm.
    pub fn components(&self, keep: impl Fn(Edge) -> bool) -> Components {
        const UNSEEN: u32 = u32::MAX;
        // A live node's position in `live`; for a finished one, its component plus `MAX_NODES`.
        let mut of = vec![UNSEEN; self.len()];
        let (mut members, mut colours) = (Rows::new(), Vec::new());
        let (mut live, mut roots, mut path) = (Vec::new(), Vec::<Root>::new(), Vec::new());
        for start in 0..self.len() as u32 {
            let mut next = (of[start as usize] == UNSEEN).then_some((start, 0));
            loop {
                if let Some((node, entry)) = next.take() {
                    let position = live.len() as u32;
                    of[node as usize] = position;
                    live.push(node);
                    roots.push(Root { position, entry, inner: None });
                    for edge in self.row(node) {
                        prefetch_index::prefetch_index(&of, edge.target() as usize);
                        prefetch_index::prefetch_index(&self.starts, edge.target() as usize);
                    }
                    path.push((position, self.row(node).iter()));
                }
                let Some((position, edges)) = path.last_mut() else { break };
                for &edge in edges.filter(|&&edge| keep(edge)) {
                    let target = of[edge.target() as usize];
                    if target == UNSEEN {
                        next = Some((edge.target(), edge.colours));
                        break;
                    } else if target < MAX_NODES {
                        let mut seen = edge.colours;
                        while let Some(root) = roots.pop_if(|root| root.position > target) {
                            seen |= root.entry | root.inner.unwrap_or(0);
                        }
                        let root = roots.last_mut().expect("a live node has a root");
                        root.inner = Some(root.inner.unwrap_or(0) | seen);
                    }
                }
                if next.is_none() {
                    if let Some(root) = roots.pop_if(|root| root.position == *position) {
                        let nodes = live.drain(root.position as usize..);
                        let component = MAX_NODES + colours.len() as u32;
                        members.push(nodes.inspect(|&node| of[node as usize] = component));
                        colours.push(root.inner);
                    }
                    path.pop();
                }
            }
        }
        of.iter_mut().for_each(|component| *component -= MAX_NODES);
        Components { of, members, colours }
    }
}
