//! C++'s scopes, which outlive their braces and can be entered again: namespaces, classes, and a template's parameters.

use foldhash::HashSet;

use crate::symbol::Symbol;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScopeKind {
    #[default]
    Namespace,
    Class,
    Parameters,
    Block,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// By a directive, or because it is inline or has no name.
    Namespace,
    Base,
    /// Only a qualified name looks there.
    DependentBase,
}

#[derive(Default)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: ScopeId,
    /// What qualifies the names in it, such as `ns::Outer`.
    pub prefix: Symbol,
    pub links: Vec<(ScopeId, Link)>,
    /// For tokens that are read after they were written: the time at which they were.
    pub horizon: Option<u32>,
}

pub struct Scopes {
    all: Vec<Scope>,
    pub current: ScopeId,
    /// Counts the templates and functions whose tokens have been kept.
    pub time: u32,
}

impl Default for Scopes {
    fn default() -> Self {
        Self { all: vec![Scope::default()], current: ScopeId::GLOBAL, time: 0 }
    }
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.all[id.0 as usize]
    }
}

impl Scopes {
    pub fn add(&mut self, kind: ScopeKind, parent: ScopeId, prefix: Symbol) -> ScopeId {
        self.all.push(Scope { kind, parent, prefix, links: Vec::new(), horizon: self[parent].horizon });
        ScopeId(self.all.len() as u32 - 1)
    }

    /// One that does not see what namespaces have declared after `time`.
    pub fn add_as_of(&mut self, time: u32, kind: ScopeKind, parent: ScopeId) -> ScopeId {
        let scope = self.add(kind, parent, self[parent].prefix);
        self.all[scope.0 as usize].horizon.get_or_insert(time);
        scope
    }

    pub fn link(&mut self, from: ScopeId, to: ScopeId, link: Link) {
        let links = &mut self.all[from.0 as usize].links;
        if !links.contains(&(to, link)) {
            links.push((to, link));
        }
    }

    pub fn outwards(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |&scope| (scope != ScopeId::GLOBAL).then(|| self[scope].parent))
    }

    /// The scope whose declaration `scope::name` means. `declares` says whether one has the name itself.
    pub fn find_in(
        &self,
        scope: ScopeId,
        is_qualified: bool,
        declares: &impl Fn(ScopeId) -> bool,
    ) -> Option<ScopeId> {
        if declares(scope) {
            return Some(scope);
        }
        let first = self[scope].links.iter().filter(|(_, link)| is_qualified || *link == Link::Base);
        let found = self.reached(first.map(|link| link.0).collect(), declares);
        // A class's name hides that of a virtual base, by whatever other way that is reached.
        let is_hidden = |&it: &ScopeId| {
            found
                .iter()
                .any(|&other| other != it && !self.reached(vec![other], &|scope| scope == it).is_empty())
        };
        found.iter().copied().find(|it| !is_hidden(it)).or(found.first().copied())
    }

    /// The nearest scopes from `waiting` on that `stops` accepts.
    fn reached(&self, mut waiting: Vec<ScopeId>, stops: &dyn Fn(ScopeId) -> bool) -> Vec<ScopeId> {
        let (mut seen, mut found) = (HashSet::default(), Vec::new());
        while let Some(scope) = waiting.pop() {
            match seen.insert(scope) {
                true if stops(scope) => found.push(scope),
                true => waiting.extend(self[scope].links.iter().map(|link| link.0)),
                false => {}
            }
        }
        found
    }

    /// Likewise for a plain name in the current scope.
    pub fn find(&self, declares: &impl Fn(ScopeId) -> bool) -> Option<ScopeId> {
        // What a directive brings in counts as declared in the nearest namespace that holds both.
        let mut brought = Vec::new();
        self.outwards(self.current).find_map(|scope| {
            let nominated = self[scope].links.iter().filter(|(_, link)| *link == Link::Namespace);
            brought.extend(nominated.filter_map(|link| self.find_in(link.0, true, declares)));
            self.find_in(scope, false, declares).or_else(|| {
                brought.iter().copied().find(|&found| self.outwards(found).any(|outer| outer == scope))
            })
        })
    }
}
