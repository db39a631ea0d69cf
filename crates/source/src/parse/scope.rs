//! What names mean. A symbol indexes its innermost binding; leaving a scope restores those that it hid.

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
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { innermost: Vec::new(), bindings: Vec::new(), scope_starts: Vec::new() }
    }
}

impl<T> Names<T> {
    #[inline]
    fn index(&self, symbol: Symbol) -> Option<usize> {
        (*self.innermost.get(symbol.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        Some(&self.bindings[self.index(symbol)?].meaning)
    }

    pub fn get_mut(&mut self, symbol: Symbol) -> Option<&mut T> {
        let index = self.index(symbol)?;
        Some(&mut self.bindings[index].meaning)
    }

    pub fn get_in_this_scope(&self, symbol: Symbol) -> Option<&T> {
        let index =
            self.index(symbol).filter(|index| self.scope_starts.last().is_none_or(|start| index >= start))?;
        Some(&self.bindings[index].meaning)
    }

    pub fn bind(&mut self, symbol: Symbol, meaning: T) {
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
