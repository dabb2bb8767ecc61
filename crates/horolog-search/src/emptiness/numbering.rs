//! A numbering of an explicit graph that shows that no cycle meets an accepting node.

use super::graph::{Edge, Graph};

/// For each node a number that never falls along an edge, and rises along each edge out of an
/// accepting node. There is none if such a node lies on a cycle.
pub fn rising_numbers(
    successors: &[Vec<u32>],
    is_accepting: impl Fn(usize) -> bool,
) -> Option<Vec<u32>> {
    let mut graph = Graph::new();
    for (node, targets) in successors.iter().enumerate() {
        let colours = is_accepting(node).into();
        graph.push(targets.iter().map(|&target| Edge::new(target, colours, false)));
    }
    let components = graph.components(|_| true);
    let count = components.colours.len() as u32;
    let is_harmless = components.colours.iter().flatten().all(|&colours| colours == 0);
    is_harmless.then(|| components.of.iter().map(|component| count - 1 - component).collect())
}

#[cfg(test)]
mod tests {
    use super::rising_numbers;

    #[test]
    fn numbers_rise_after_accepting_nodes_unless_one_is_on_a_cycle() {
        let graph = [vec![1], vec![2], vec![1, 3], vec![]];
        assert_eq!(rising_numbers(&graph, |node| node == 0 || node == 3), Some(vec![0, 1, 1, 2]));
        assert_eq!(rising_numbers(&graph, |node| node == 2), None);
    }
}
