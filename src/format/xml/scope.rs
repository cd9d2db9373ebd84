//! The namespace bindings that are in force.

use std::collections::BTreeMap;

use crate::error::{Error, ErrorCode};

/// The most bindings in force at once, and the most bytes of them. Each guessed scan copies and compares them all.
const MOST_BINDINGS: usize = 10_000;
const MOST_BYTES: usize = 1 << 20;

pub(crate) type Bindings = BTreeMap<Vec<u8>, Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Binding {
    depth: usize,
    /// Empty for the default namespace.
    prefix: Vec<u8>,
    uri: Vec<u8>,
    /// The binding of the same prefix that it hides.
    hidden: Option<usize>,
}

/// The bindings of the open elements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    /// The innermost last.
    bindings: Vec<Binding>,
    /// For each prefix, which of them is in force.
    in_force: BTreeMap<Vec<u8>, usize>,
    bytes: usize,
}

impl Scope {
    /// The prefix that an attribute of this name binds.
    #[inline]
    pub(super) fn bound_by(attribute: &[u8]) -> Option<&[u8]> {
        let rest = attribute.strip_prefix(b"xmlns")?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b":") }
    }

    pub(super) fn bind(&mut self, depth: usize, prefix: &[u8], uri: &[u8]) -> Result<(), Error> {
        self.bytes += prefix.len() + uri.len();
        if self.bindings.len() == MOST_BINDINGS || self.bytes > MOST_BYTES {
            let message = "the open elements bind more namespaces than the limit of 10,000, or of 1 MiB";
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let hidden = self.in_force.insert(prefix.to_vec(), self.bindings.len());
        self.bindings.push(Binding { depth, prefix: prefix.to_vec(), uri: uri.to_vec(), hidden });
        Ok(())
    }

    /// Forgets the bindings of the element at `depth`.
    #[inline]
    pub(super) fn leave(&mut self, depth: usize) {
        while let Some(binding) = self.bindings.pop_if(|binding| binding.depth >= depth) {
            self.unbind(binding);
        }
    }

    #[inline(never)]
    fn unbind(&mut self, Binding { prefix, uri, hidden, .. }: Binding) {
        self.bytes -= prefix.len() + uri.len();
        match hidden {
            Some(hidden) => self.in_force.insert(prefix, hidden),
            None => self.in_force.remove(&prefix),
        };
    }

    /// Roughly the memory that it takes.
    pub(super) fn size(&self) -> usize {
        2 * (self.bytes + size_of_val(&self.bindings[..]))
    }

    /// The URI of `prefix`, which is empty for the default namespace.
    pub fn uri(&self, prefix: &[u8]) -> Option<&[u8]> {
        let bound = self.in_force.get(prefix).map(|&binding| self.bindings[binding].uri.as_slice());
        bound.or((prefix == b"xml").then_some(b"http://www.w3.org/XML/1998/namespace"))
    }

    /// The URI of each prefix that the ancestors of an element at `depth` bind.
    pub fn inherited(&self, depth: usize) -> Bindings {
        let inherited = self.bindings.iter().filter(|binding| binding.depth < depth);
        inherited.map(|binding| (binding.prefix.clone(), binding.uri.clone())).collect()
    }
}
