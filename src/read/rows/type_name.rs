//! The name of a row type. Each row's is compared with several, and most are short enough to compare as one number.

use std::ops::Deref;

use crate::format::same_bytes;

const LONGEST_IN_CODE: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TypeName<B = Vec<u8>> {
    code: u32,
    bytes: B,
}

/// The name of a row's type, as it stands in the input.
pub(super) type RowName<'a> = TypeName<&'a [u8]>;

impl<B: AsRef<[u8]>> TypeName<B> {
    #[inline(always)]
    pub fn new(bytes: B) -> Self {
        let name = bytes.as_ref();
        let code = match *name {
            [] => 0,
            [first, ..] => {
                u32::from_le_bytes([first, name[name.len() / 2], name[name.len() - 1], name.len().min(255) as u8])
            }
        };
        Self { code, bytes }
    }

    /// Names with different codes are different.
    #[inline(always)]
    pub fn code(&self) -> u32 {
        self.code
    }

    #[inline(always)]
    pub fn is(&self, other: RowName<'_>) -> bool {
        self.code == other.code && (other.len() <= LONGEST_IN_CODE || same_bytes(self, &other))
    }

    /// Whether `names` has it.
    #[inline(always)]
    pub fn is_among(&self, names: &[TypeName]) -> bool {
        names.iter().any(|own| own.is(TypeName { code: self.code, bytes: self }))
    }
}

impl<B: AsRef<[u8]>> Deref for TypeName<B> {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

impl<B: AsRef<[u8]>> AsRef<[u8]> for TypeName<B> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::TypeName;

    #[test]
    fn only_equal_names_are_the_same() {
        let names = ["", "\0", "A", "AA", "AB", "AAA", "AAB", "ABB", "AAAA", "ABAA", "ITEM01", "ITXM01"];
        for (left, right) in names.iter().flat_map(|left| names.map(|right| (*left, right))) {
            assert_eq!(TypeName::new(left).is(TypeName::new(right.as_bytes())), left == right, "{left} {right}");
        }
    }
}
