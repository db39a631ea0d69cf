//! Of the orders that have the best size, one that moves few members. Where the budget allows, the fewest.

use foldhash::HashSet;

use super::search::Problem;

/// Each is in members placed.
const GREEDY_BUDGET: i64 = 2_000_000;
const EXACT_BUDGET: i64 = 150_000;

/// The places of a longest run of `order` that is still in the declared order. The rest have moved.
fn unmoved(order: &[u32]) -> Vec<usize> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (place, member) in order.iter().enumerate() {
        let length = ends.partition_point(|&end| order[end] < *member);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        ends.resize(ends.len().max(length + 1), place);
        ends[length] = place;
    }
    let mut places: Vec<_> = std::iter::successors(ends.last().copied(), |&place| before[place]).collect();
    places.reverse();
    places
}

fn count(order: &[u32]) -> usize {
    order.len() - unmoved(order).len()
}

/// `order` with the member at `from` put before that at `to`.
fn moved(order: &[u32], from: usize, to: usize) -> Vec<u32> {
    let mut order = order.to_vec();
    if from < to {
        order[from..to].rotate_left(1)
    } else {
        order[to..=from].rotate_right(1)
    }
    order
}

pub fn fewest(problem: &mut Problem, found: Vec<u32>, size: u64) -> Vec<u32> {
    let candidates = [fill_holes(problem, size), Some(found)].into_iter().flatten();
    let best = candidates
        .map(|order| put_back(problem, order, size))
        .min_by_key(|order| count(order))
        .unwrap_or_default();
    breadth_first(problem, count(&best), size).unwrap_or(best)
}

/// From the declared order, makes the best move into a hole or to the end, again and again.
fn fill_holes(problem: &mut Problem, size: u64) -> Option<Vec<u32>> {
    problem.budget = GREEDY_BUDGET;
    let mut order = problem.free.clone();
    let mut score = problem.score(&order)?;
    while score.0 > size {
        let mut best = None;
        for to in problem.holes(&order).into_iter().chain([order.len()]) {
            for from in 0..order.len() {
                let candidate = moved(&order, from, to);
                if let Some(better) = problem.score(&candidate).filter(|&other| other < score) {
                    (score, best) = (better, Some(candidate));
                }
                (problem.budget > 0).then_some(())?;
            }
        }
        order = best?;
    }
    Some(order)
}

/// Returns each moved member to where it was declared, if that costs nothing.
fn put_back(problem: &mut Problem, mut order: Vec<u32>, size: u64) -> Vec<u32> {
    problem.budget = GREEDY_BUDGET;
    'again: while problem.budget > 0 {
        let kept = unmoved(&order);
        for from in (0..order.len()).filter(|place| kept.binary_search(place).is_err()) {
            let next = kept.partition_point(|&place| order[place] < order[from]);
            let first = next.checked_sub(1).map_or(0, |previous| kept[previous] + 1);
            for to in first..=kept.get(next).copied().unwrap_or(order.len()) {
                let candidate = moved(&order, from, to);
                if problem.budget < 0 {
                    break 'again;
                }
                if problem.score(&candidate).is_some_and(|score| score.0 <= size) {
                    order = candidate;
                    continue 'again;
                }
            }
        }
        break;
    }
    order
}

/// Tries all orders that are one move away, then two, and so on up to one fewer than `known`.
fn breadth_first(problem: &mut Problem, known: usize, size: u64) -> Option<Vec<u32>> {
    problem.budget = EXACT_BUDGET;
    let (mut level, mut seen) = (vec![problem.free.clone()], HashSet::default());
    for _ in 1..known {
        for order in std::mem::take(&mut level) {
            for (from, to) in (0..order.len()).flat_map(|from| (0..=order.len()).map(move |to| (from, to))) {
                let candidate = moved(&order, from, to);
                problem.budget -= order.len() as i64;
                (problem.budget > 0).then_some(())?;
                if !seen.insert(candidate.clone()) {
                    continue;
                }
                if problem.score(&candidate).is_some_and(|score| score.0 <= size) {
                    return Some(candidate);
                }
                level.push(candidate);
            }
        }
    }
    None
}
