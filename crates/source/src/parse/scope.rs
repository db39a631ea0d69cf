//! What names mean. A symbol indexes its innermost binding; leaving a scope restores those that it hid.
//!
//! In C++ only the global scope is kept so. A name that any other scope declares is looked for in the tree of [`Scopes`].

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::cpp::{ScopeId, ScopeKind, Scopes};
use crate::symbol::Symbol;

struct Binding<T> {
    meaning: T,
    symbol: Symbol,
    hidden: u32,
}

/// One name space: ordinary identifiers, or tags.
pub struct Names<T> {
    /// For each symbol, one more than the index of its binding; zero if it has none.
    innermost: Vec<u32>,
    bindings: Vec<Binding<T>>,
    scope_starts: Vec<usize>,
    tree: Option<Rc<RefCell<Scopes>>>,
    /// Each with the time of its first declaration.
    nested: HashMap<(ScopeId, Symbol), (T, u32)>,
    /// For each symbol, whether `nested` has it.
    is_nested: Vec<bool>,
}

impl<T> Names<T> {
    /// `tree` is for C++.
    pub fn new(tree: Option<Rc<RefCell<Scopes>>>) -> Self {
        Self {
            innermost: Vec::new(),
            bindings: Vec::new(),
            scope_starts: Vec::new(),
            tree,
            nested: HashMap::default(),
            is_nested: Vec::new(),
        }
    }

    /// `None` in C, and at the global scope.
    #[inline]
    fn inner_scope(&self) -> Option<ScopeId> {
        Some(self.tree.as_ref()?.borrow().current).filter(|&scope| scope != ScopeId::GLOBAL)
    }

    pub fn get_declared_in(&self, scope: ScopeId, symbol: Symbol) -> Option<&T> {
        if scope == ScopeId::GLOBAL {
            self.get_outermost(symbol)
        } else {
            Some(&self.nested.get(&(scope, symbol))?.0)
        }
    }

    /// What `scope::symbol` means.
    pub fn get_in(&self, scope: ScopeId, symbol: Symbol) -> Option<&T> {
        let declares = |scope| self.get_declared_in(scope, symbol).is_some();
        self.get_declared_in(self.tree.as_ref()?.borrow().find_in(scope, true, &declares)?, symbol)
    }

    /// The scope whose declaration `symbol` means here.
    #[inline(never)]
    pub fn scope_of(&self, symbol: Symbol) -> Option<ScopeId> {
        let tree = self.tree.as_ref()?.borrow();
        let declares = |scope| self.get_declared_in(scope, symbol).is_some();
        let is_later = |scope: ScopeId| {
            tree[scope].kind == ScopeKind::Namespace
                && tree[tree.current].horizon.is_some_and(|horizon| {
                    self.nested.get(&(scope, symbol)).is_some_and(|&(_, time)| time > horizon)
                })
        };
        // A later name hides no earlier one. Alone, it is one that a template first names in passing.
        let found = tree.find(&declares)?;
        if is_later(found) {
            tree.find(&|scope| declares(scope) && !is_later(scope)).or(Some(found))
        } else {
            Some(found)
        }
    }

    pub fn bind_outermost(&mut self, symbol: Symbol, meaning: T) {
        match self.index(symbol) {
            Some(index) => self.bindings[index].meaning = meaning,
            None => self.push(symbol, meaning),
        }
    }

    #[inline]
    fn index(&self, symbol: Symbol) -> Option<usize> {
        (*self.innermost.get(symbol.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        if self.is_nested.get(symbol.index()) == Some(&true) {
            return self.get_declared_in(self.scope_of(symbol)?, symbol);
        }
        Some(&self.bindings[self.index(symbol)?].meaning)
    }

    pub fn get_mut(&mut self, symbol: Symbol) -> Option<&mut T> {
        if let Some(scope) = self.inner_scope() {
            return Some(&mut self.nested.get_mut(&(scope, symbol))?.0);
        }
        let index = self.index(symbol)?;
        Some(&mut self.bindings[index].meaning)
    }

    pub fn get_in_this_scope(&self, symbol: Symbol) -> Option<&T> {
        if let Some(scope) = self.inner_scope() {
            return self.get_declared_in(scope, symbol);
        }
        let index =
            self.index(symbol).filter(|index| self.scope_starts.last().is_none_or(|start| index >= start))?;
        Some(&self.bindings[index].meaning)
    }

    #[inline]
    pub fn bind(&mut self, symbol: Symbol, meaning: T) {
        let Some(scope) = self.inner_scope() else { return self.push(symbol, meaning) };
        self.is_nested.resize(self.is_nested.len().max(symbol.index() + 1), false);
        self.is_nested[symbol.index()] = true;
        let now = self.tree.as_ref().map_or(0, |tree| tree.borrow().time);
        let time = self.nested.get(&(scope, symbol)).map_or(now, |earlier| earlier.1);
        self.nested.insert((scope, symbol), (meaning, time));
    }

    fn push(&mut self, symbol: Symbol, meaning: T) {
        if self.innermost.len() <= symbol.index() {
            self.innermost.resize(symbol.index() + 256, 0);
        }
        let hidden = std::mem::replace(&mut self.innermost[symbol.index()], self.bindings.len() as u32 + 1);
        self.bindings.push(Binding { meaning, symbol, hidden });
    }

    pub fn enter_scope(&mut self) {
        self.scope_starts.push(self.bindings.len());
    }

    pub fn this_scope(&self) -> impl Iterator<Item = (Symbol, &T)> {
        self.bindings[self.scope_starts.last().copied().unwrap_or(0)..]
            .iter()
            .map(|binding| (binding.symbol, &binding.meaning))
    }

    /// What `symbol` means at file scope, whatever hides it here.
    pub fn get_outermost(&self, symbol: Symbol) -> Option<&T> {
        let end = self.scope_starts.first().copied().unwrap_or(self.bindings.len());
        let mut indices = std::iter::successors(self.index(symbol), |&index| {
            (self.bindings[index].hidden as usize).checked_sub(1)
        });
        Some(&self.bindings[indices.find(|&index| index < end)?].meaning)
    }

    pub fn leave_scope(&mut self) {
        let start = self.scope_starts.pop().unwrap_or(self.bindings.len());
        for binding in self.bindings.drain(start..).rev() {
            self.innermost[binding.symbol.index()] = binding.hidden;
        }
    }
}
