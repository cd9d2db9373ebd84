//! The entities of a document. Each is judged once, so that a use costs the same however much it stands for.

use std::ops::Range;
use std::sync::Arc;

use super::content::check_content;
use super::doctype::{Declarations, Definition, MOST_NESTED, read_doctype};
use super::references::{Reference, ReferenceSite, read_reference};
use crate::error::Fault;
use crate::error::text::excerpt;

/// What a DOCTYPE declares. The default is for a document without one.
#[derive(Default, Debug)]
pub(crate) struct Entities {
    declarations: Declarations,
    /// In the order of the declarations.
    verdicts: Vec<EntityCheck>,
}

impl PartialEq for Entities {
    fn eq(&self, other: &Self) -> bool {
        // Scanners are compared for every chunk, and those of one input share their entities.
        std::ptr::eq(self, other) || self.declarations == other.declarations
    }
}

/// An entity and what is wrong with it, like "&a;, which is not declared". All that use the entity share it.
type EntityFault = Arc<str>;

#[derive(Debug)]
struct EntityCheck {
    in_text: Result<(), EntityFault>,
    in_attribute: Result<(), EntityFault>,
    /// None of the pieces is empty, so the work of resolving them is bounded by the length of the result.
    value: Result<Vec<EntityPiece>, EntityFault>,
    depth: usize,
}

impl EntityCheck {
    fn refused(reason: EntityFault) -> Self {
        Self { in_text: Err(reason.clone()), in_attribute: Err(reason.clone()), value: Err(reason), depth: 0 }
    }
}

/// A part of an entity's value.
#[derive(Debug)]
pub(super) enum EntityPiece {
    /// Bytes of the replacement text.
    Literal(Range<usize>),
    Character(char),
    /// Another entity, by its index.
    Entity(usize),
}

impl Entities {
    /// Reads from `<!DOCTYPE` to its `>`. An entity with a reason is an error only where it is used.
    pub fn from_doctype(whole: &[u8], standalone: bool) -> Result<Self, Fault> {
        let (declarations, default_uses) = read_doctype(whole, standalone)?;
        let mut entities = Self { declarations, verdicts: Vec::new() };
        entities.judge_all();
        for used in default_uses {
            entities
                .check_use(&used.name, ReferenceSite::Attribute)
                .map_err(|message| Fault::malformed(used.at, message))?;
        }
        Ok(entities)
    }

    /// Whether the document stays well-formed with this entity in this place.
    pub(super) fn check_use(&self, name: &[u8], context: ReferenceSite) -> Result<(), String> {
        self.fitness(name, context).map_err(|reason| format!("this uses the entity {reason}"))
    }

    /// The index of an entity that has a value.
    pub(super) fn resolve(&self, name: &[u8]) -> Result<usize, EntityFault> {
        let index = self.index(name).ok_or_else(|| undeclared(name))?;
        self.verdicts[index].value.as_ref().map(|_| index).map_err(EntityFault::clone)
    }

    /// The replacement text and the pieces of an entity that was resolved.
    pub(super) fn value(&self, index: usize) -> (&[u8], &[EntityPiece]) {
        match (&self.declarations.entities[index], &self.verdicts[index].value) {
            (Definition::Internal(text), Ok(pieces)) => (text, pieces),
            _ => (&[], &[]),
        }
    }

    fn index(&self, name: &[u8]) -> Option<usize> {
        self.declarations.entities.get_index_of(name)
    }

    fn fitness(&self, name: &[u8], context: ReferenceSite) -> Result<(), EntityFault> {
        match (self.index(name), context) {
            (Some(index), ReferenceSite::Text) => self.verdicts[index].in_text.clone(),
            (Some(index), ReferenceSite::Attribute) => self.verdicts[index].in_attribute.clone(),
            (None, _) if self.declarations.are_incomplete => Ok(()),
            (None, _) => Err(undeclared(name)),
        }
    }

    /// Judges each entity after those that it uses. Those whose turn never comes lead into a loop.
    fn judge_all(&mut self) {
        let entities = &self.declarations.entities;
        self.verdicts =
            entities.keys().map(|name| EntityCheck::refused(reason(name, "leads to a loop of entities"))).collect();
        let mut users = vec![Vec::new(); entities.len()];
        let mut awaited = vec![0usize; entities.len()];
        for (user, definition) in entities.values().enumerate() {
            for used in self.used_by(definition) {
                users[used].push(user);
                awaited[user] += 1;
            }
        }
        let mut ready: Vec<_> = (0..entities.len()).filter(|&index| awaited[index] == 0).collect();
        while let Some(index) = ready.pop() {
            if let Some((name, definition)) = entities.get_index(index) {
                self.verdicts[index] = self.judge(name, definition);
            }
            for &user in &users[index] {
                awaited[user] -= 1;
                if awaited[user] == 0 {
                    ready.push(user);
                }
            }
        }
    }

    /// The declared entities that `definition` refers to, wherever it can be used.
    fn used_by(&self, definition: &Definition) -> Vec<usize> {
        let Definition::Internal(text) = definition else { return Vec::new() };
        let names = match check_content(text) {
            Ok(uses) => uses.into_iter().map(|(name, _)| name).collect(),
            Err(_) => names_in(text).unwrap_or_default(),
        };
        names.into_iter().filter_map(|name| self.index(name)).collect()
    }

    fn judge(&self, name: &[u8], definition: &Definition) -> EntityCheck {
        let text = match definition {
            Definition::Internal(text) => text,
            Definition::Unparsed => return EntityCheck::refused(reason(name, "is declared as data that is not XML")),
            Definition::External(_) => {
                let refused =
                    EntityCheck::refused(reason(name, "is in another file, and no other file is ever opened"));
                return EntityCheck { in_text: Ok(()), ..refused };
            }
        };
        let depth = 1 + self.used_by(definition).into_iter().map(|used| self.verdicts[used].depth).max().unwrap_or(0);
        if depth > MOST_NESTED {
            let refused = EntityCheck::refused(reason(name, &format!("nests entities more than {MOST_NESTED} deep")));
            return EntityCheck { depth, ..refused };
        }
        let malformed = |fault: Fault| reason(name, &format!("is not well-formed: {}", fault.error().marked_text()));
        let in_text = check_content(text)
            .map_err(malformed)
            .and_then(|uses| uses.into_iter().try_for_each(|(used, context)| self.fitness(used, context)));
        if text.contains(&b'<') {
            return EntityCheck {
                in_text,
                depth,
                ..EntityCheck::refused(reason(name, "holds markup, and not just text"))
            };
        }
        let in_attribute = names_in(text)
            .map_err(malformed)
            .and_then(|names| names.into_iter().try_for_each(|used| self.fitness(used, ReferenceSite::Attribute)));
        EntityCheck { in_text, in_attribute, value: self.pieces(text, malformed), depth }
    }

    fn pieces(&self, text: &[u8], malformed: impl Fn(Fault) -> EntityFault) -> Result<Vec<EntityPiece>, EntityFault> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for at in memchr::memchr_iter(b'&', text) {
            pieces.extend((start < at).then_some(EntityPiece::Literal(start..at)));
            let reference;
            (reference, start) = read_reference(text, at).map_err(&malformed)?;
            pieces.extend(match reference {
                Reference::Number(character) | Reference::Predefined(character) => {
                    Some(EntityPiece::Character(character))
                }
                Reference::Entity(name) => {
                    let index = self.resolve(name)?;
                    (!self.value(index).1.is_empty()).then_some(EntityPiece::Entity(index))
                }
            });
        }
        pieces.extend((start < text.len()).then_some(EntityPiece::Literal(start..text.len())));
        Ok(pieces)
    }
}

/// The entities that `text` uses when it is read as an attribute's value.
fn names_in(text: &[u8]) -> Result<Vec<&[u8]>, Fault> {
    let mut names = Vec::new();
    for at in memchr::memchr_iter(b'&', text) {
        if let (Reference::Entity(name), _) = read_reference(text, at)? {
            names.push(name);
        }
    }
    Ok(names)
}

fn reason(name: &[u8], which: &str) -> EntityFault {
    format!("&{};, which {which}", excerpt(name)).into()
}

fn undeclared(name: &[u8]) -> EntityFault {
    reason(name, "this file does not declare; declare it in the DOCTYPE, or write the character itself")
}
