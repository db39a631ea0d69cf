//! Holds `optimize` against brute force: every permitted order of a random struct is written out as source.

use std::fmt::Write;

use anyhow::{Result, ensure};
use fastrand::Rng;
use itertools::Itertools;
use padmap::{Compiler, Config, Input, Options, Target};

use crate::check::{self, Scope};
use crate::compiler::RealCompiler;

const TYPES: &str =
    "struct odd { char c[3]; }; struct wide { short s[3]; }; struct mixed { double d; char c; };\n";

struct Case {
    pack: Option<u32>,
    members: Vec<String>,
    /// The members that the configuration pins.
    pinned: Vec<usize>,
    has_open_end: bool,
}

impl Case {
    fn new(rng: &mut Rng, is_msvc: bool, most_members: usize) -> Self {
        let bit_fields = [0, 0, 30, 70][rng.usize(..4)];
        let mut member = |index| {
            if rng.u32(..100) < bit_fields {
                let (ty, bits) = [("char", 8), ("short", 16), ("int", 16), ("long", 32), ("long long", 64)]
                    [rng.usize(..5)];
                return match rng.u32(..12) {
                    0 => format!("{ty} : 0"),
                    1 => format!("{ty} : {}", rng.u32(1..=bits)),
                    _ => format!("{ty} m{index} : {}", rng.u32(1..=bits)),
                };
            }
            let types = [
                "char",
                "char",
                "short",
                "int",
                "long long",
                "double",
                "long double",
                "void *",
                "struct odd",
                "struct wide",
                "struct mixed",
            ];
            let array = if rng.u32(..4) == 0 { format!("[{}]", rng.u32(2..8)) } else { String::new() };
            let (ty, align) = (types[rng.usize(..types.len())], 1 << rng.u32(1..6));
            match rng.u32(..10) {
                0 if is_msvc => format!("__declspec(align({align})) {ty} m{index}{array}"),
                0 => format!("{ty} m{index}{array} __attribute__((aligned({align})))"),
                1 if !is_msvc => format!("{ty} m{index}{array} __attribute__((packed))"),
                _ => format!("{ty} m{index}{array}"),
            }
        };
        let mut members: Vec<_> = (1..most_members).map(&mut member).collect();
        members.truncate(rng.usize(2..most_members + 2));
        members.insert(rng.usize(..=members.len()), "char m0".to_owned());
        let has_open_end = rng.u32(..8) == 0;
        members.extend(has_open_end.then(|| ["int last[]", "short last[1]"][rng.usize(..2)].to_owned()));
        let pinned =
            (0..members.len()).filter(|&index| members[index].contains(" m") && rng.u32(..15) == 0).collect();
        Self { pack: (rng.u32(..5) == 0).then(|| 1 << rng.u32(..4)), members, pinned, has_open_end }
    }

    fn write(&self, name: &str, order: &[usize], source: &mut String) -> std::fmt::Result {
        let (pack, members) =
            (self.pack.iter().join(""), order.iter().map(|&index| &self.members[index]).join("; "));
        writeln!(source, "#pragma pack({pack})\nstruct {name} {{ {members}; }};")
    }

    /// The declared order is the first.
    fn orders(&self) -> Vec<Vec<usize>> {
        let count = self.members.len();
        let stays = |place: usize| self.pinned.contains(&place) || self.has_open_end && place + 1 == count;
        let free = (0..count).filter(|&place| !stays(place)).collect_vec();
        let spread = |order: Vec<&usize>| {
            let mut order = order.into_iter();
            (0..count)
                .filter_map(|place| if stays(place) { Some(place) } else { order.next().copied() })
                .collect()
        };
        free.iter().permutations(free.len()).map(spread).collect()
    }
}

/// How many members are not in the longest run that keeps the declared order.
fn moves(order: &[usize]) -> usize {
    order.len()
        - order.iter().powerset().filter(|kept| kept.is_sorted()).map(|kept| kept.len()).max().unwrap_or(0)
}

/// Checks `count` structs, with one order for all of `targets`, and returns how many of them could shrink. With
/// `is_live`, the size of every order is also held against the real compiler.
pub fn check(
    targets: &[Target],
    seed: u64,
    count: usize,
    most_members: usize,
    is_live: bool,
) -> Result<usize> {
    let (mut rng, is_msvc) =
        (Rng::with_seed(seed), targets.iter().any(|target| target.compiler == Compiler::Msvc));
    let cases = (0..count).map(|_| Case::new(&mut rng, is_msvc, most_members)).collect_vec();
    let (mut declared, mut permuted, mut config) = (TYPES.to_owned(), TYPES.to_owned(), Config::default());
    let all_orders = cases.iter().map(Case::orders).collect_vec();
    for (number, (case, orders)) in cases.iter().zip(&all_orders).enumerate() {
        case.write(&format!("S{number}"), &orders[0], &mut declared)?;
        orders
            .iter()
            .enumerate()
            .try_for_each(|(index, order)| case.write(&format!("S{number}_{index}"), order, &mut permuted))?;
        let name = |&index: &usize| {
            case.members[index]
                .split([' ', '['])
                .find(|word| word.len() == 2 && word.starts_with('m'))
                .map(str::to_owned)
        };
        config.pins.insert(format!("S{number}"), case.pinned.iter().filter_map(name).collect());
    }
    let mut sizes = Vec::new();
    for &target in targets {
        if let Some(compiler) = RealCompiler::of(target).filter(|_| is_live) {
            check::against(&compiler, &[], permuted.as_bytes(), Scope::Own)?;
        }
        sizes.push(
            check::layouts(target, &[], permuted.as_bytes(), Scope::Own)?
                .records()
                .skip(3)
                .map(|record| record.size)
                .collect_vec(),
        );
    }
    let options = Options { types: vec!["S*".to_owned()], ..Options::default() };
    let optimized =
        padmap::optimize(vec![Input::text("orders.c", declared)], targets, &options, &config, false)?;
    ensure!(optimized.proposals.len() == count, "{:?}", optimized.diagnostics.first());

    let mut first = 0;
    for ((case, orders), (proposal, _)) in cases.iter().zip(&all_orders).zip(&optimized.proposals) {
        let sizes_of = |index: usize| sizes.iter().map(move |sizes| sizes[first + index]);
        let permitted =
            (0..orders.len()).filter(|&index| sizes_of(index).zip(sizes_of(0)).all(|(new, old)| new <= old));
        let best = permitted.min_set_by_key(|&index| sizes_of(index).sum::<u64>());
        let chosen = best
            .iter()
            .find(|&&index| orders[index].iter().map(|&it| it as u32).eq(proposal.order.iter().copied()));
        let is_right = chosen.is_some_and(|&chosen| {
            let is_least_moved = !case.pinned.is_empty()
                || best.iter().all(|&other| moves(&orders[other]) >= moves(&orders[chosen]));
            proposal.proven
                && sizes_of(chosen).eq(proposal.sizes.iter().map(|sizes| sizes.1))
                && is_least_moved
                && (best[0] != 0 || chosen == 0)
        });
        ensure!(
            is_right,
            "on {}, {:?} under pack {:?} with {:?} pinned gets {proposal:?}, but {:?} takes {:?}",
            targets.iter().join(" and "),
            case.members,
            case.pack,
            case.pinned,
            orders[best[0]],
            sizes_of(best[0]).collect_vec()
        );
        first += orders.len();
    }
    Ok(optimized.proposals.iter().filter(|(proposal, _)| proposal.saving() > 0).count())
}
