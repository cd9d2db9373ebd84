//! The strongly connected components of a directed graph, without recursion (after Pearce, 2016).

use crate::error::Result;
use crate::ops::complex::pace::Pace;

/// Numbers the components that the nodes in `starts` reach. Two nodes get one number only if each leads to the other.
///
/// A node that is not reached keeps the number 0.
pub(super) fn components(
    nodes: usize,
    starts: impl Iterator<Item = u32>,
    pace: &mut Pace<'_>,
    successor: impl Fn(u32, u32) -> Option<u32>,
) -> Result<Vec<u32>> {
    // An open node has the lowest visit that it is known to reach. Components count down, so they stay above those.
    let (mut numbers, mut next_visit, mut next_component) = (vec![0_u32; nodes], 1, u32::MAX);
    let (mut path, mut unassigned) = (Vec::new(), Vec::new());
    for start in starts {
        let mut entered = Some(start).filter(|&start| numbers[start as usize] == 0);
        loop {
            if let Some(node) = entered.take() {
                numbers[node as usize] = next_visit;
                path.push(Visit { node, number: next_visit, edge: 0 });
                next_visit += 1;
            }
            let Some(Visit { node, number, edge }) = path.last_mut() else { break };
            pace.advance(1)?;
            let own = *node as usize;
            match successor(*node, *edge) {
                Some(next) if numbers[next as usize] == 0 => entered = Some(next),
                Some(next) => {
                    numbers[own] = numbers[own].min(numbers[next as usize]);
                    *edge += 1;
                }
                None if numbers[own] < *number => unassigned.extend(path.pop().map(|visit| visit.node)),
                None => {
                    while let Some(member) = unassigned.pop_if(|member| numbers[*member as usize] >= *number) {
                        numbers[member as usize] = next_component;
                    }
                    (numbers[own], next_visit) = (next_component, *number);
                    next_component -= 1;
                    path.pop();
                }
            }
        }
    }
    Ok(numbers)
}

struct Visit {
    node: u32,
    number: u32,
    /// How many of its edges have been followed.
    edge: u32,
}
