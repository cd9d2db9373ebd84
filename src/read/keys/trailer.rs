//! What follows the parts of a key in a list that is cut, so that the cut needs nothing but key bytes.
//!
//! ```text
//! key parts | the length of the parts that make the group: u32, only with groups | flags: u8
//! ```
//!
//! Both follow from the parts, so they change neither the order of keys nor their equality.

/// Some part is null.
const HAS_NULL: u8 = 1;
/// Some part of the group is null.
const HAS_NULL_GROUP: u8 = 2;

/// Collects the trailer while the parts of one key are written.
#[derive(Default)]
pub(super) struct Trailer {
    flags: u8,
    group_length: u32,
}

impl Trailer {
    #[inline]
    pub fn add_part(&mut self, length: usize, is_null: bool, is_of_group: bool) {
        self.flags |= u8::from(is_null) * (HAS_NULL | (u8::from(is_of_group) * HAS_NULL_GROUP));
        self.group_length += if is_of_group { length as u32 } else { 0 };
    }

    #[inline]
    pub fn write(self, has_groups: bool, out: &mut Vec<u8>) {
        if has_groups {
            out.extend_from_slice(&self.group_length.to_le_bytes());
        }
        out.push(self.flags);
    }
}

/// Whether `unique` drops a record with this key, given that the record before it has the same.
#[inline]
pub(crate) fn may_be_duplicate(key: &[u8]) -> bool {
    key.last() == Some(&0)
}

/// The parts of a key that make its group. A record with a null among them is in no other's group.
#[inline]
pub(crate) fn group_of(key: &[u8]) -> Option<&[u8]> {
    let &[length @ .., flags] = key.last_chunk::<5>()?;
    (flags & HAS_NULL_GROUP == 0).then(|| &key[..u32::from_le_bytes(length) as usize])
}
