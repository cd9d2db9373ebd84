//! The namespace bindings that are in force.

use std::collections::BTreeMap;

pub(crate) type Bindings = BTreeMap<Vec<u8>, Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Binding {
    depth: usize,
    /// Empty for the default namespace.
    prefix: Vec<u8>,
    uri: Vec<u8>,
}

/// The bindings of the open elements, the innermost last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope(Vec<Binding>);

impl Scope {
    /// The prefix that an attribute of this name binds.
    #[inline]
    pub(super) fn bound_by(attribute: &[u8]) -> Option<&[u8]> {
        let rest = attribute.strip_prefix(b"xmlns")?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b":") }
    }

    pub(super) fn bind(&mut self, depth: usize, prefix: &[u8], uri: &[u8]) {
        self.0.push(Binding { depth, prefix: prefix.to_vec(), uri: uri.to_vec() });
    }

    /// Forgets the bindings of the element at `depth`.
    #[inline]
    pub(super) fn leave(&mut self, depth: usize) {
        while self.0.pop_if(|binding| binding.depth >= depth).is_some() {}
    }

    /// The URI of `prefix`, which is empty for the default namespace.
    pub fn uri(&self, prefix: &[u8]) -> Option<&[u8]> {
        let bound = self.0.iter().rfind(|binding| binding.prefix == prefix).map(|binding| binding.uri.as_slice());
        bound.or((prefix == b"xml").then_some(b"http://www.w3.org/XML/1998/namespace"))
    }

    /// The URI of each prefix that the ancestors of an element at `depth` bind.
    pub fn inherited(&self, depth: usize) -> Bindings {
        let inherited = self.0.iter().filter(|binding| binding.depth < depth);
        inherited.map(|binding| (binding.prefix.clone(), binding.uri.clone())).collect()
    }
}
