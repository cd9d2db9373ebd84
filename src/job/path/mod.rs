//! Paths to records and fields, as users write them.
//!
//! In: the text of a path, a test or a list of names. Out: its syntax tree, which prints as text that parses back to
//! it. It knows no format, and may use only `error`.

mod cursor;
mod display;
mod parse;
#[cfg(test)]
mod tests;

pub(crate) use cursor::Cursor;

/// The most steps in a path: no document nests deeper.
pub(crate) const MOST_STEPS: usize = 1000;

/// A parsed path. `.` has no steps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path {
    /// Written with one leading `/`, which only XML allows.
    pub rooted: bool,
    /// The test in `.[test]`, of the node at which the path starts.
    pub start_test: Option<Box<Test>>,
    pub steps: Vec<Step>,
    /// It ends in `//`: that place and all below it. Only for transactions.
    pub and_below: bool,
    /// The paths after `|`, which have no fallbacks of their own. Only for fields.
    pub fallbacks: Vec<Path>,
}

/// What stands between two slashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// Written after `//`.
    pub any_depth: bool,
    pub select: Select,
    pub filter: Option<Filter>,
}

/// What a step chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Select {
    /// An element, member, column or row type.
    Name(String),
    /// `*`
    Any,
    /// `@name`, without the `@`.
    Attribute(String),
    /// `#3`, from 1.
    Index(usize),
    /// `#5-12`: the first and the last character of a fixed-width field, from 1.
    Span(usize, usize),
    /// `#name`. It is the only step of its path.
    OwnName,
    /// `#position`. It is a whole field: no test, fallback or other step goes with it.
    OwnPosition,
}

/// What stands in square brackets after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    /// `[1]`, from 1.
    Position(usize),
    /// `[-1]`, where 1 is the last.
    FromEnd(usize),
    Test(Box<Test>),
}

/// `[field=value]`, `[field!=value]` or `[field]`. The field starts at the node that is tested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Test {
    pub field: Path,
    pub condition: Condition,
}

/// What a test asks of its field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    /// Some value is this text, with or without the blanks around it.
    Equals(String),
    /// No value is.
    Differs(String),
    /// Some value is not null.
    NotNull,
}

/// The siblings that move with the record directly above them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Followers {
    /// `none`
    None,
    /// `*`: any that is no record of the job.
    Any,
    /// `Note|Tax`
    Named(Vec<String>),
}

impl Path {
    /// The path to the children of one name, whatever characters it has.
    pub fn of_name(name: &str) -> Self {
        Self::of_steps(vec![Step::of(Select::Name(name.to_owned()))])
    }

    pub fn of_steps(steps: Vec<Step>) -> Self {
        Self { steps, ..Self::default() }
    }

    /// What the name of a field or transaction means where a job file states no path for it.
    ///
    /// Names such as `Weight [kg]` and `in|out` are common, so only the simplest syntax is read in one.
    pub fn of_label(name: &str) -> Self {
        Self::parse(name).ok().filter(Self::is_simple).unwrap_or_else(|| Self::of_name(name))
    }

    fn is_simple(&self) -> bool {
        let is_simple_step = |step: &Step| {
            let has_simple_filter = match &step.filter {
                None | Some(Filter::Position(_)) => true,
                Some(Filter::FromEnd(_)) => false,
                Some(Filter::Test(test)) => {
                    let select = test.field.only_select();
                    matches!(test.condition, Condition::Equals(_))
                        && matches!(select, Some(Select::Name(_) | Select::Attribute(_) | Select::Index(_)))
                }
            };
            has_simple_filter && !matches!(step.select, Select::Span(..) | Select::OwnName | Select::OwnPosition)
        };
        self.is_only_steps() && self.steps.iter().all(is_simple_step)
    }

    fn is_only_steps(&self) -> bool {
        self.start_test.is_none() && !self.and_below && self.fallbacks.is_empty()
    }

    /// What the path chooses, if it is one plain step and nothing else.
    pub fn only_select(&self) -> Option<&Select> {
        match self.steps.as_slice() {
            [Step { any_depth: false, select, filter: None }] if self.is_only_steps() && !self.rooted => Some(select),
            _ => None,
        }
    }

    /// The whole fields that `|` parts, in their order. Without `|` that is the path itself.
    pub fn alternatives(&self) -> Vec<Path> {
        let first = Self { fallbacks: Vec::new(), ..self.clone() };
        std::iter::once(first).chain(self.fallbacks.iter().cloned()).collect()
    }

    /// Takes out the test of the last step, which in a transaction's path is that of its records.
    pub fn take_last_test(&mut self) -> Option<Test> {
        match self.steps.last_mut().filter(|_| !self.and_below).and_then(|last| last.filter.take()) {
            Some(Filter::Test(test)) => Some(*test),
            _ => self.start_test.take().map(|test| *test),
        }
    }

    /// The tests in all alternatives, without those that lie inside other tests.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let paths = std::iter::once(self).chain(&self.fallbacks);
        paths.flat_map(|path| path.start_test.as_deref().into_iter().chain(path.steps.iter().filter_map(Step::test)))
    }
}

impl Step {
    pub fn of(select: Select) -> Self {
        Self { any_depth: false, select, filter: None }
    }

    pub fn test(&self) -> Option<&Test> {
        if let Some(Filter::Test(test)) = &self.filter { Some(test) } else { None }
    }
}

impl Test {
    /// Whether only attributes of the tested element, or its name, decide it, so that its start tag does.
    pub fn is_of_start_tag(&self) -> bool {
        let is_in_tag = |path: &Path| matches!(path.only_select(), Some(Select::Attribute(_) | Select::OwnName));
        self.field.alternatives().iter().all(is_in_tag)
    }
}

impl Condition {
    /// Whether a value is one that the condition looks for. `is_null` says that it is empty or stands for a null.
    #[inline]
    pub fn is_met_by(&self, value: &[u8], is_null: bool) -> bool {
        match self {
            Self::Equals(text) | Self::Differs(text) => {
                text.as_bytes() == value || text.as_bytes() == value.trim_ascii()
            }
            Self::NotNull => !is_null,
        }
    }

    /// Whether the test passes, given whether [`Self::is_met_by`] held for some value.
    #[inline]
    pub fn passes(&self, was_met: bool) -> bool {
        was_met != matches!(self, Self::Differs(_))
    }
}
