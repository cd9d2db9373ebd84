//! From the text of a path to its steps.

use super::{Cursor, Filter, MOST_STEPS, Path, Select, Step};
use crate::error::Fault;
use crate::error::text::{excerpt, quoted};

/// What a name can hold only in quotes.
pub(super) const SPECIAL: &[char] = &['/', ';', '(', ')', '[', ']', '*', '|'];

/// The same inside square brackets, where the name ends at its `=`.
const SPECIAL_IN_TEST: &[char] = &['/', ';', '(', ')', '[', ']', '*', '|', '='];

const FILTER_FORMS: &str = "square brackets hold a position or a test: write [1], [name=value] or [@name=value], \
                            or put the whole name in quotes";

impl Path {
    /// Parses a path to records or to a field.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut cursor = Cursor::new(text);
        let path = Self::read(&mut cursor)?;
        match cursor.peek() {
            None => Ok(path),
            Some(_) => Err(Self::stray(&cursor, text)),
        }
    }

    /// The path to the children of one name, whatever characters it has.
    pub fn of_name(name: &str) -> Self {
        let step = Step { any_depth: false, select: Select::Name(name.to_owned()), filter: None };
        Self { rooted: false, steps: vec![step] }
    }

    /// Reads a path, and stops at the first character that cannot continue it.
    pub fn read(cursor: &mut Cursor) -> Result<Self, Fault> {
        let mut path = Self::default();
        let mut ahead = *cursor;
        let dotted = ahead.until(SPECIAL) == ".";
        if dotted {
            *cursor = ahead;
        }
        loop {
            let first = path.steps.is_empty() && !dotted;
            let any_depth = cursor.eat("//");
            if !any_depth {
                let slash = cursor.eat("/");
                if !slash && !first {
                    return Ok(path);
                }
                path.rooted |= slash && first;
            }
            if let Some(Step { select: attribute @ Select::Attribute(_), .. }) = path.steps.last() {
                let attribute = excerpt(attribute.to_string());
                return Err(cursor.fault(format!(
                    "the attribute {attribute} has no children, so it must be the last step; \
                     a member of that name is written in quotes"
                )));
            }
            if path.steps.len() == MOST_STEPS {
                return Err(cursor.fault(format!("a path can have at most {MOST_STEPS} steps")));
            }
            path.steps.push(step(cursor, any_depth)?);
        }
    }

    /// The fault of a character that follows a complete path, in the text `written`.
    pub fn stray(cursor: &Cursor, written: &str) -> Fault {
        let stray = quoted(cursor.peek().map(String::from).unwrap_or_default());
        let name = excerpt(Self::quote_name(written.trim()));
        cursor.fault(format!("{stray} cannot stand here; if it is part of a name, put that name in quotes: {name}"))
    }
}

fn step(cursor: &mut Cursor, any_depth: bool) -> Result<Step, Fault> {
    let select = if cursor.eat("*") { Select::Any } else { select(cursor, SPECIAL)? };
    let bracket = cursor.offset();
    let filter = if cursor.eat("[") { Some(filter(cursor)?) } else { None };
    if filter.is_some() && matches!(select, Select::Attribute(_)) {
        return Err(Fault::malformed(
            bracket,
            "an attribute takes no position or test: put the brackets on the step before",
        ));
    }
    if cursor.peek() == Some('[') {
        return Err(cursor.fault("a step takes only one position or test: remove the second"));
    }
    Ok(Step { any_depth, select, filter })
}

fn select(cursor: &mut Cursor, stops: &[char]) -> Result<Select, Fault> {
    if cursor.eat("@") {
        return cursor.value(stops, "an attribute's name is missing after @").map(Select::Attribute);
    }
    if let Some(name) = cursor.quoted()? {
        return Ok(Select::Name(name));
    }
    let start = cursor.offset();
    let name = cursor.until(stops);
    let mistake = match (name, name.strip_prefix('#').map(from_one)) {
        ("", _) => "a name is missing here: write a path such as Orders/Order, or . alone".to_owned(),
        (".", _) => "only the first step can be a dot: remove it, or write \".\" for that name".to_owned(),
        (_, None) => return Ok(Select::Name(name.to_owned())),
        (_, Some(Some(index))) => return Ok(Select::Index(index)),
        (_, Some(None)) => {
            format!("# takes a number from 1, as in #3; for a name, write {}", excerpt(Path::quote_name(name)))
        }
    };
    Err(Fault::malformed(start, mistake))
}

/// Reads what follows a `[`, with its `]`.
fn filter(cursor: &mut Cursor) -> Result<Filter, Fault> {
    let start = cursor.offset();
    let malformed = || Fault::malformed(start, FILTER_FORMS);
    let mut ahead = *cursor;
    let inside = ahead.until(&[']']);
    let filter = if inside.bytes().all(|byte| byte.is_ascii_digit()) {
        *cursor = ahead;
        Filter::Position(from_one(inside).ok_or_else(|| Fault::malformed(start, "positions count from 1: write [1]"))?)
    } else {
        let select = select(cursor, SPECIAL_IN_TEST)?;
        // XPath's `!=`, `<=` and `>=` would otherwise test a name that nothing has.
        if cursor.since(start).ends_with(['!', '<', '>']) || !cursor.eat("=") {
            return Err(malformed());
        }
        Filter::Equals { select, value: cursor.value(&[']'], "a value is missing after =; write \"\" for none")? }
    };
    if cursor.eat("]") { Ok(filter) } else { Err(cursor.fault(format!("a ] is missing here; {FILTER_FORMS}"))) }
}

fn from_one(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|&number| number > 0 && !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn spellings_of_one_path_agree() {
        for (written, plain) in [
            (" . ", "."),
            (".//item", "//item"),
            ("./a", "a"),
            (" /a / b c // * ", "/a/b c//*"),
            ("'Net (EUR)'", "\"Net (EUR)\""),
            ("'it''s'/O'Brien/.5/a.b-c:d", "it's/O'Brien/.5/a.b-c:d"),
            ("f[ @name = 'qty' ]/@value", "f[@name=qty]/@value"),
            ("link[rel=http://x/y]", "link[rel=\"http://x/y\"]"),
            ("coding[ 2 ]/#3", "coding[2]/#3"),
        ] {
            assert_eq!(Path::parse(written).unwrap().to_string(), plain);
        }
    }

    #[test]
    fn mistakes_are_placed_and_explained() {
        for (written, at, says) in [
            ("", 0, "missing"),
            ("a/", 2, "missing"),
            ("a///b", 3, "missing"),
            ("a/./b", 2, "dot"),
            ("Net (EUR)", 4, "\"Net (EUR)\""),
            ("a*", 1, "\"a*\""),
            ("'a", 0, "not closed"),
            ("#0", 0, "from 1"),
            ("#items", 0, "\"#items\""),
            ("a[0]", 2, "from 1"),
            ("a[1", 3, "] is missing"),
            ("a[last()]", 2, "[name=value]"),
            ("a[@b!=c]", 2, "[name=value]"),
            ("a[1][2]", 4, "only one"),
            ("@a/b", 3, "last step"),
            ("@a[1]", 2, "attribute"),
        ] {
            let fault = Path::parse(written).unwrap_err();
            assert!(fault.at == at && fault.error().marked_text().contains(says), "{written}: {fault:?}");
        }
    }

    const AWKWARD: &str = r#"[a1é ./;()\[\]*|@#'"=!<,]{0,5}"#;

    fn steps() -> impl Strategy<Value = Step> {
        let named = || prop_oneof![AWKWARD.prop_map(Select::Name), (1..20usize).prop_map(Select::Index)];
        let tested = prop_oneof![named(), AWKWARD.prop_map(Select::Attribute)];
        let filter = prop_oneof![
            (1..20usize).prop_map(Filter::Position),
            (tested, AWKWARD).prop_map(|(select, value)| Filter::Equals { select, value }),
        ];
        (any::<bool>(), prop_oneof![named(), Just(Select::Any)], prop::option::of(filter))
            .prop_map(|(any_depth, select, filter)| Step { any_depth, select, filter })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_printed_path_parses_back(
            mut steps in prop::collection::vec(steps(), 0..4),
            attribute in prop::option::of(AWKWARD),
            rooted: bool,
        ) {
            let attribute = attribute.map(Select::Attribute);
            steps.extend(attribute.map(|select| Step { any_depth: false, select, filter: None }));
            let path = Path { rooted: rooted && steps.first().is_some_and(|step| !step.any_depth), steps };
            prop_assert_eq!(Path::parse(&path.to_string()), Ok(path));
        }

        #[test]
        fn any_text_is_a_path_or_has_a_fault_inside_it(text in r#"[a1é ./;()\[\]*|@#'"=]{0,10}"#) {
            match Path::parse(&text) {
                Ok(path) => prop_assert_eq!(Path::parse(&path.to_string()), Ok(path)),
                Err(fault) => prop_assert!(text.is_char_boundary(fault.at)),
            }
        }
    }
}
