//! Hands the catalog what a graph has that it lacks.

use std::sync::Arc;

use padmap_model::Location;
use rayon::prelude::*;

use super::digest::{Digests, hash};
use super::draft::Drafter;
use super::{Enumerators, Graph, Kind, Qualifier, Storage, TypeId};
use crate::Error;
use crate::catalog::{Catalog, Position, Wish};

/// So few are not worth sharing among threads.
const FEW_DRAFTS: usize = 256;

/// Where a node comes from.
#[derive(Default)]
pub struct Origin {
    pub location: Option<Location>,
    pub unit: Option<Arc<str>>,
}

/// `order` is the graph's place among all those of the file.
pub fn collect(
    graph: &Graph,
    origin: &(dyn Fn(TypeId) -> Origin + Sync),
    enumerators: &(dyn Fn(TypeId) -> Enumerators + Sync),
    order: [u32; 3],
    catalog: &Catalog,
) -> Result<(), Error> {
    let Names { namers, typedefs, records, has_types } = Names::of(graph);
    let mut digests = Digests::new(graph, &namers);
    let variables: Vec<_> = match catalog.wish {
        Wish::Variables => graph.ids().filter(|&id| has_storage(graph[id].kind)).collect(),
        Wish::Type(accepts) => {
            let is_named = |id: &TypeId| {
                let node = &graph[*id];
                matches!(node.kind, Kind::Typedef | Kind::Enum | Kind::Scalar(_))
                    && !node.name.is_empty()
                    && Wish::Named(accepts).names(&graph.qualified_name(*id), node.dialect.ignores_case)
            };
            (TypeId::FIRST.0..graph.next_id().0).map(TypeId).filter(is_named).collect()
        }
        _ => Vec::new(),
    };

    // A record that is held here and defined elsewhere is found by name in the end, so none may be left out.
    let takes_all = graph.holds_declared || matches!(catalog.wish, Wish::All);
    let is_wished = |id: TypeId| {
        id != TypeId::VOID
            && !graph[id].name.is_empty()
            && catalog.wish.names(&graph.qualified_name(id), graph[id].dialect.ignores_case)
    };
    let mut roots = records;
    let mut typedefs = typedefs;
    if !takes_all {
        roots.retain(|&id| is_wished(id) || is_wished(namers[id.0 as usize]));
        roots.extend(typedefs.iter().filter(|&&(typedef, _)| is_wished(typedef)).map(|&(_, record)| record));
        roots.extend(variables.iter().map(|&variable| graph.element(graph.variable_type(variable))));
        roots.extend(
            graph.functions.iter().flat_map(|&(id, _)| graph.values_of(id)).map(|it| graph.element(it.ty)),
        );
        let chosen: foldhash::HashSet<_> = roots.iter().collect();
        let is_declared = |id: TypeId| matches!(graph[id].kind, Kind::Declared(_));
        typedefs.retain(|(_, record)| chosen.contains(record) || is_declared(*record) && is_wished(*record));
    }
    for &id in roots.iter().filter(|&&id| matches!(graph[id].kind, Kind::Record(_))) {
        digests.record(id)?;
    }

    let mut offered: Vec<_> = digests.visited.iter().map(|&id| (digests.get(id).whole, id)).collect();
    offered.extend(typedefs.iter().map(|&(typedef, record)| {
        let of_record = (digests.get(record).whole, digests.name(record));
        (hash((digests.name(typedef), of_record, graph.align_of(typedef))), typedef)
    }));
    let position = |id: TypeId| Position(order, id.0);
    catalog.claim(&mut offered, position, has_types);

    let drafter = Drafter {
        graph,
        namers: &namers,
        digests: &digests,
        origin,
        enumerators,
        enumerations: Default::default(),
    };
    let draft = |&(key, id): &(u64, TypeId)| (key, position(id), drafter.entry(id));
    catalog.store(offered.par_iter().with_min_len(FEW_DRAFTS).map(draft).collect());
    catalog.store_variables(variables.into_iter().map(|id| (position(id), drafter.variable(id))).collect());
    for (id, facts) in &graph.functions {
        catalog.store_function(position(*id), drafter.function(*id, facts.clone()));
    }
    Ok(())
}

fn has_storage(kind: Kind) -> bool {
    matches!(kind, Kind::Variable(storage) if storage != Storage::None)
}

/// A graph's records, and what they are called.
struct Names {
    /// For each record with no tag, the typedef or else the variable that names it.
    namers: Vec<TypeId>,
    /// Each typedef of a record, with that record.
    typedefs: Vec<(TypeId, TypeId)>,
    records: Vec<TypeId>,
    has_types: bool,
}

impl Names {
    fn of(graph: &Graph) -> Self {
        let mut names = Self {
            namers: vec![TypeId::VOID; graph.nodes.len()],
            typedefs: Vec::new(),
            records: Vec::new(),
            has_types: false,
        };
        for id in graph.ids() {
            let node = &graph[id];
            match node.kind {
                Kind::Record(_) => names.records.push(id),
                Kind::Scalar(_) | Kind::Pointer(_) => names.has_types = true,
                Kind::Typedef if !node.name.is_empty() => names.typedef(graph, id),
                Kind::Variable(_) if !node.name.is_empty() => {
                    let is_derived = |kind| {
                        matches!(kind, Kind::Same | Kind::Qualified(_) | Kind::Array(_) | Kind::Pointer(_))
                    };
                    names.offer(graph, graph.first_unless(node.target, is_derived), id);
                }
                _ => {}
            }
        }
        names.has_types |= !names.records.is_empty();
        names
    }

    fn typedef(&mut self, graph: &Graph, id: TypeId) {
        // An `_Atomic` record is another type, and may have another size.
        let is_plain = |kind| {
            matches!(kind, Kind::Same | Kind::Qualified(_)) && kind != Kind::Qualified(Qualifier::Atomic)
        };
        let direct = graph.first_unless(graph[id].target, is_plain);
        let record = graph.first_unless(direct, |kind| is_plain(kind) || kind == Kind::Typedef);
        if !matches!(graph[record].kind, Kind::Record(_) | Kind::Declared(_)) {
            return;
        }
        self.offer(graph, direct, id);
        // Templates give a class hundreds of names such as `value_type`, by which nobody would ask for it.
        let is_local =
            graph.holds_declared && !matches!(graph[graph[id].scope].kind, Kind::Void | Kind::Namespace);
        if !is_local {
            self.typedefs.push((id, record));
        }
    }

    fn offer(&mut self, graph: &Graph, record: TypeId, namer: TypeId) {
        // Macros declare names such as `typeof(member) *p` in functions, for records that are not theirs.
        let is_local =
            |id| graph.scopes(id).any(|scope| matches!(scope.kind, Kind::Subprogram | Kind::Unknown));
        let is_untagged = matches!(graph[record].kind, Kind::Record(_)) && graph[record].name.is_empty();
        if is_untagged && (is_local(record) || !is_local(namer)) {
            let rank = |id: TypeId| (id == TypeId::VOID, graph[id].kind != Kind::Typedef, graph[id].line);
            let chosen = &mut self.namers[record.0 as usize];
            if rank(namer) < rank(*chosen) {
                *chosen = namer;
            }
        }
    }
}
