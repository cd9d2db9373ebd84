//! A record as the sorter sees it.

use crate::error::Result;
use crate::machine::{BURST, prefetch_all};
use crate::order::store::{Destination, Page, Reference, Rope, Store, Views};

/// A record's bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body<'a> {
    Bytes(&'a [u8]),
    /// Encoded pages. A large body is stored once, however many lists it passes through.
    Pages(&'a [u8]),
    /// It is still in its input.
    Reference(Reference<'a>),
}

/// Which kind of [`Body`] some stored bytes stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BodyKind {
    #[default]
    Bytes,
    Pages,
    Reference,
}

impl BodyKind {
    /// Undoes `as u64`.
    #[inline(always)]
    pub fn numbered(number: u64) -> Self {
        match number {
            0 => Self::Bytes,
            1 => Self::Pages,
            _ => Self::Reference,
        }
    }
}

impl<'a> Body<'a> {
    /// Calls `receive` with the content of `rope` as a body.
    pub fn of_rope<T>(rope: Rope<'_>, receive: impl FnOnce(Body<'_>) -> Result<T>) -> Result<T> {
        if let Some(bytes) = rope.as_short() {
            return receive(Body::Bytes(bytes));
        }
        receive(Body::Pages(&rope.into_pages()?.into_iter().flat_map(Page::to_bytes).collect::<Vec<_>>()))
    }

    /// Hands the bytes over. That, or [`Self::release`], may be done once.
    #[inline(always)]
    pub fn write_to(self, destination: &mut impl Destination, store: &Store) -> Result<()> {
        match self {
            Self::Bytes(bytes) => destination.put(bytes),
            Self::Pages(_) => self.pages().try_for_each(|page| destination.put_page(page, store)),
            Self::Reference(reference) => {
                let mut bytes = Vec::new();
                store.views.copy(reference, &mut bytes)?;
                destination.put(&bytes)
            }
        }
    }

    /// Appends `separator` and its bytes to `text`. Of one in pages, those are only the handles.
    #[inline(always)]
    pub fn append_after(self, separator: &[u8], views: &Views, text: &mut Vec<u8>) -> Result<()> {
        match *separator {
            [byte] => text.push(byte),
            _ => text.extend_from_slice(separator),
        }
        match self {
            Self::Bytes(bytes) | Self::Pages(bytes) => text.extend_from_slice(bytes),
            Self::Reference(reference) => views.copy(reference, text)?,
        }
        Ok(())
    }

    /// Starts to fetch the bytes of up to [`BURST`] bodies. Those of references are fetched only from `views`.
    #[inline(always)]
    pub fn prefetch(bodies: impl Iterator<Item = Self>, views: Option<&'a Views>) {
        let (mut stretches, mut count) = ([&[][..]; BURST], 0);
        for (stretch, body) in stretches.iter_mut().zip(bodies) {
            *stretch = match (body, views) {
                (Self::Reference(reference), Some(views)) => views.unchecked(reference),
                _ => body.stored().0,
            };
            count += 1;
        }
        prefetch_all(&stretches[..count]);
    }

    pub fn length(self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Pages(_) => self.pages().map(|page| page.len() as u64).sum(),
            Self::Reference(reference) => reference.length() as u64,
        }
    }

    pub fn release(self, store: &Store) {
        self.pages().for_each(|page| drop(store.release(page)));
    }

    /// The bytes that stand for it in a block, and what they are.
    #[inline(always)]
    pub fn stored(self) -> (&'a [u8], BodyKind) {
        match self {
            Self::Bytes(bytes) => (bytes, BodyKind::Bytes),
            Self::Pages(bytes) => (bytes, BodyKind::Pages),
            Self::Reference(reference) => (reference.0, BodyKind::Reference),
        }
    }

    /// Undoes [`Self::stored`].
    #[inline(always)]
    pub fn from_stored(bytes: &'a [u8], kind: BodyKind) -> Self {
        match kind {
            BodyKind::Bytes => Self::Bytes(bytes),
            BodyKind::Pages => Self::Pages(bytes),
            BodyKind::Reference => Self::Reference(Reference(bytes)),
        }
    }

    fn pages(self) -> impl Iterator<Item = Page> + 'a {
        let encoded = if let Self::Pages(encoded) = self { encoded } else { &[] };
        encoded.as_chunks().0.iter().map(|&page| Page::from_bytes(page))
    }
}

/// One record of a list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item<'a> {
    pub key: &'a [u8],
    /// The record's place in its list as it was read, from 0. It breaks ties.
    pub ordinal: u64,
    pub body: Body<'a>,
}
