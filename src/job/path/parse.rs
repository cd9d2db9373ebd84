//! From the text of a path to its steps.

use super::{Condition, Cursor, Filter, Followers, MOST_STEPS, Path, Select, Step, Test};
use crate::error::Fault;
use crate::error::text::{excerpt, quoted};

/// What a name can hold only in quotes.
pub(super) const SPECIAL: &[char] = &['/', ';', '(', ')', '[', ']', '*', '|'];

/// The same inside square brackets, where the name ends at its `=`.
const SPECIAL_IN_TEST: &[char] = &['/', ';', '(', ')', '[', ']', '*', '|', '='];

/// The most tests that can lie inside each other, and the most alternatives of a field.
const DEEPEST_TEST: usize = 8;
const MOST_ALTERNATIVES: usize = 64;

const FILTER_FORMS: &str = "write [1], [-1], [name=value], [name!=value] or [name], or put the whole name in quotes";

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

    /// Reads a path, and stops at the first character that cannot continue it.
    pub fn read(cursor: &mut Cursor) -> Result<Self, Fault> {
        Parser { cursor, depth: 0 }.alternatives()
    }

    /// The fault of a character that follows a complete path, in the text `written`.
    pub fn stray(cursor: &Cursor, written: &str) -> Fault {
        let stray = quoted(cursor.peek().map(String::from).unwrap_or_default());
        let name = excerpt(Self::quote_name(written.trim()));
        cursor
            .fault(format!("{stray} cannot stand here"))
            .with_hint(format!("if it is part of a name, put that name in quotes: {name}"))
    }
}

impl Test {
    /// Parses a test, with or without its square brackets.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let mut cursor = Cursor::new(text);
        let test = match cursor.peek() {
            Some('[') => Self::read(&mut cursor)?,
            _ => Parser { cursor: &mut cursor, depth: 1 }.test()?,
        };
        cursor.peek().map_or(Ok(test), |_| Err(cursor.fault("the test must end here")))
    }

    /// Reads a test with its square brackets.
    pub fn read(cursor: &mut Cursor) -> Result<Self, Fault> {
        let start = cursor.offset();
        match (Parser { cursor, depth: 0 }).filter()? {
            Some(Filter::Test(test)) => Ok(*test),
            _ => Err(Fault::malformed(start, "a test is needed here")
                .with_hint("write [name=value], [name!=value] or [name]")),
        }
    }
}

impl Followers {
    /// Parses `Note|Tax`, `*` or `none`.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        match text.trim() {
            "*" => return Ok(Self::Any),
            "none" => return Ok(Self::None),
            _ => {}
        }
        const FORMS: &str = "write names such as Note|Tax, in quotes if they need them, or * or none alone";
        let stray = |cursor: &Cursor| cursor.fault("this cannot stand here").with_hint(FORMS);
        let (mut cursor, mut names) = (Cursor::new(text), Vec::new());
        while names.is_empty() || cursor.eat("|") {
            if matches!(cursor.peek(), Some('@' | '#')) {
                return Err(stray(&cursor));
            }
            names.push(cursor.value(&[SPECIAL, &[',']].concat(), ["a name is missing here", FORMS])?);
        }
        cursor.peek().map_or(Ok(Self::Named(names)), |_| Err(stray(&cursor)))
    }
}

struct Parser<'c, 't> {
    cursor: &'c mut Cursor<'t>,
    /// How many tests lie around what is being read.
    depth: usize,
}

impl<'t> Parser<'_, 't> {
    fn alternatives(&mut self) -> Result<Path, Fault> {
        let start = self.cursor.offset();
        let mut path = self.path()?;
        while self.cursor.eat("|") {
            if path.fallbacks.len() + 1 == MOST_ALTERNATIVES {
                return Err(self.cursor.fault(format!("a field can have at most {MOST_ALTERNATIVES} alternatives")));
            }
            path.fallbacks.push(self.path()?);
        }
        let mut steps = std::iter::once(&path).chain(&path.fallbacks).flat_map(|path| &path.steps);
        if steps.any(|step| step.select == Select::OwnPosition) && (self.depth > 0 || path.only_select().is_none()) {
            return Err(Fault::malformed(start, "#position is a key of its own, and takes no test or alternative"));
        }
        Ok(path)
    }

    fn path(&mut self) -> Result<Path, Fault> {
        let mut path = Path::default();
        let before = *self.cursor;
        let dotted = self.bare_name() == ".";
        if dotted {
            path.start_test = self.start_test()?;
        } else {
            *self.cursor = before;
        }
        loop {
            let first = path.steps.is_empty() && !dotted;
            let any_depth = self.cursor.eat("//");
            if !any_depth {
                let slash = self.cursor.eat("/");
                if !slash && !first {
                    return Ok(path);
                }
                path.rooted |= slash && first;
            }
            self.expect_room(&path)?;
            if any_depth && self.depth == 0 && self.cursor.peek().is_none() {
                return Ok(Path { and_below: true, ..path });
            }
            let start = self.cursor.offset();
            let step = self.step(any_depth)?;
            if is_of_record(&step.select) && (any_depth || path.rooted || !path.steps.is_empty()) {
                return Err(
                    Fault::malformed(start, format!("{} is the record's own", step.select)).with_hint("write it alone")
                );
            }
            path.steps.push(step);
        }
    }

    /// Checks that another step can follow.
    fn expect_room(&self, path: &Path) -> Result<(), Fault> {
        match path.steps.last().map(|step| &step.select) {
            Some(last) if is_of_record(last) || matches!(last, Select::Attribute(_)) => Err(self
                .cursor
                .fault(format!("{} has no children, so it must be the last step", excerpt(last.to_string())))
                .with_hint("a member of that name is written in quotes")),
            _ if path.steps.len() == MOST_STEPS => {
                Err(self.cursor.fault(format!("a path can have at most {MOST_STEPS} steps")))
            }
            _ => Ok(()),
        }
    }

    fn start_test(&mut self) -> Result<Option<Box<Test>>, Fault> {
        let bracket = self.cursor.offset();
        match self.filter()? {
            None => Ok(None),
            Some(Filter::Test(test)) => Ok(Some(test)),
            Some(_) => {
                Err(Fault::malformed(bracket, "a dot takes no position").with_hint("for an item of an array, write #1"))
            }
        }
    }

    fn step(&mut self, any_depth: bool) -> Result<Step, Fault> {
        let select = if self.cursor.eat("*") { Select::Any } else { self.select()? };
        let bracket = self.cursor.offset();
        let filter = self.filter()?;
        let (mistake, hint) = match (&select, &filter) {
            (Select::Attribute(_), Some(_)) => {
                ("an attribute takes no position or test".to_owned(), "put the brackets on the step before")
            }
            (Select::OwnName | Select::OwnPosition, Some(_))
            | (Select::Index(_) | Select::Span(..), Some(Filter::Position(_) | Filter::FromEnd(_))) => {
                (format!("{select} is one value"), "remove the square brackets")
            }
            _ => return Ok(Step { any_depth, select, filter }),
        };
        Err(Fault::malformed(bracket, mistake).with_hint(hint))
    }

    /// Reads a name that has no quotes.
    fn bare_name(&mut self) -> &'t str {
        if self.depth == 0 { self.cursor.until(SPECIAL) } else { self.cursor.until_either(SPECIAL_IN_TEST, "!=") }
    }

    fn select(&mut self) -> Result<Select, Fault> {
        let is_attribute = self.cursor.eat("@");
        let named = if is_attribute { Select::Attribute } else { Select::Name };
        if let Some(name) = self.cursor.quoted()? {
            return Ok(named(name));
        }
        let start = self.cursor.offset();
        let fault = |message| Fault::malformed(start, message);
        Err(match self.bare_name() {
            "" if is_attribute => fault("an attribute's name is missing after @"),
            name if is_attribute => return Ok(named(name.to_owned())),
            "" => fault("a name is missing here").with_hint("write a path such as Orders/Order, or . alone"),
            "." => fault("only the first step can be a dot").with_hint("remove it, or write \".\" for that name"),
            name => match name.strip_prefix('#').map(after_hash) {
                None => return Ok(named(name.to_owned())),
                Some(Some(select)) => return Ok(select),
                Some(None) => fault("# takes a number from 1, as in #3 or #5-12, or makes #name or #position")
                    .with_hint(format!("for a name, write {}", excerpt(Path::quote_name(name)))),
            },
        })
    }

    /// Reads square brackets, if they come next.
    fn filter(&mut self) -> Result<Option<Filter>, Fault> {
        if !self.cursor.eat("[") {
            return Ok(None);
        }
        let (start, mut ahead) = (self.cursor.offset(), *self.cursor);
        let inside = ahead.until(&[']']);
        let filter = if is_position(inside) {
            *self.cursor = ahead;
            let position = match inside.strip_prefix('-') {
                Some(digits) => from_one(digits).map(Filter::FromEnd),
                None => from_one(inside).map(Filter::Position),
            };
            position.ok_or_else(|| {
                Fault::malformed(start, "positions count from 1").with_hint("write [1], or [-1] for the last")
            })?
        } else if self.depth == DEEPEST_TEST {
            return Err(self.cursor.fault(format!("at most {DEEPEST_TEST} tests can lie inside each other")));
        } else {
            Filter::Test(Box::new(Parser { cursor: self.cursor, depth: self.depth + 1 }.test()?))
        };
        if !self.cursor.eat("]") {
            return Err(self
                .cursor
                .fault("a ] is missing here; square brackets hold a position or a test")
                .with_hint(FILTER_FORMS));
        }
        if self.cursor.peek() == Some('[') {
            return Err(self.cursor.fault("a step takes only one position or test").with_hint("remove the second"));
        }
        Ok(Some(filter))
    }

    /// Reads what stands between the square brackets of a test.
    fn test(&mut self) -> Result<Test, Fault> {
        const NO_VALUE: [&str; 2] = ["a value is missing after =", "write \"\" for none"];
        let start = self.cursor.offset();
        let field = self.alternatives()?;
        if field.rooted || field.fallbacks.iter().any(|fallback| fallback.rooted) {
            return Err(
                Fault::malformed(start, "a test's field starts at what is tested").with_hint("remove the leading /")
            );
        }
        // XPath's `<`, `>=` and functions would otherwise test a name that nothing has.
        let written = self.cursor.since(start);
        let compares = written.ends_with(['!', '<', '>']);
        let condition = if self.cursor.eat("!=") {
            Condition::Differs(self.cursor.value(&[']'], NO_VALUE)?)
        } else if !compares && self.cursor.eat("=") {
            Condition::Equals(self.cursor.value(&[']'], NO_VALUE)?)
        } else if compares
            || self.cursor.peek() == Some('(')
            || (written.contains(['<', '>']) && !written.contains(['"', '\'', '[']))
        {
            return Err(Fault::malformed(start, "square brackets hold a position or a test").with_hint(FILTER_FORMS));
        } else {
            Condition::NotNull
        };
        Ok(Test { field, condition })
    }
}

fn is_of_record(select: &Select) -> bool {
    matches!(select, Select::OwnName | Select::OwnPosition)
}

/// Whether square brackets with this inside are meant as a position.
pub(super) fn is_position(inside: &str) -> bool {
    inside.strip_prefix('-').unwrap_or(inside).bytes().all(|byte| byte.is_ascii_digit())
}

fn after_hash(text: &str) -> Option<Select> {
    match (text, text.split_once('-')) {
        ("name", _) => Some(Select::OwnName),
        ("position", _) => Some(Select::OwnPosition),
        (_, None) => from_one(text).map(Select::Index),
        (_, Some((first, last))) => {
            let (first, last) = from_one(first).zip(from_one(last))?;
            (first <= last).then_some(Select::Span(first, last))
        }
    }
}

fn from_one(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|&number| number > 0 && !digits.starts_with('+'))
}
