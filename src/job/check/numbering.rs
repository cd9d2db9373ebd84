//! The check that sort keys run 1, 2, 3 and so on.

use indexmap::IndexMap;

use super::JobChecker;
use crate::error::ProblemCode;
use crate::error::text::quoted;
use crate::job::FieldSpec;
use crate::job::problems::{Anchor, Pointer};

/// The most renumberings that one message spells out.
const MOST_MENDS: usize = 8;

impl JobChecker<'_> {
    pub(super) fn numbering(&mut self, transaction: &str, fields: &IndexMap<String, FieldSpec>, at: &Pointer) {
        let anchor = |name: &str| Anchor::Value(at.join("fields").join(name).join("sort-key"));
        let mut keys: Vec<_> =
            fields.iter().map(|(name, field)| (field.sort_key, name)).filter(|&(number, _)| number > 0).collect();
        keys.sort_by_key(|&(number, _)| number);
        // One renumbering mends gaps and duplicates alike.
        let moves: Vec<_> = keys.iter().zip(1u64..).filter(|((number, _), rank)| number != rank).collect();
        let mut mends: Vec<_> = moves
            .iter()
            .take(MOST_MENDS)
            .map(|((number, name), rank)| format!("{} from {number} to {rank}", quoted(name)))
            .collect();
        if moves.len() > MOST_MENDS {
            mends.push("and so on".to_owned());
        }
        let mend = format!("renumber {}", mends.join(", "));

        let mut expected = 1;
        let lost_a_key = self.lost_a_key(fields, at);
        for sharing in keys.chunk_by(|left, right| left.0 == right.0) {
            let (number, first) = sharing[0];
            if number != expected && !lost_a_key {
                let missing = match number - expected {
                    1 => format!("sort key {expected} is"),
                    2 => format!("sort keys {expected} and {} are", number - 1),
                    _ => format!("sort keys {expected} to {} are", number - 1),
                };
                let message = format!("{missing} missing from {}", quoted(transaction));
                self.problems.add(ProblemCode::KeyGap, anchor(first), message).hint(&mend);
            }
            for (_, name) in &sharing[1..] {
                let message = format!("{} and {} both have sort key {number}", quoted(first), quoted(name));
                self.problems.add(ProblemCode::KeyDuplicate, anchor(name), message).hint(&mend);
            }
            expected = number.saturating_add(1);
        }
    }
}
