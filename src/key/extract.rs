//! Takes part of a value by a regular expression, in time linear in the value.

use std::cell::RefCell;
use std::sync::Arc;

use regex_automata::Input;
use regex_automata::meta::{Cache, Regex};
use regex_automata::util::captures::Captures;
use thread_local::ThreadLocal;

use super::settings::SettingProblem;
use super::value_error::ValueError;
use crate::error::text::{printable, quoted};

/// The most bytes in a pattern, and in what it compiles to.
const LONGEST_PATTERN: usize = 4096;
const LARGEST_PROGRAM: usize = 2 << 20;

/// The most groups in a pattern. Finding them takes time and memory for each.
const MOST_GROUPS: usize = 31;

/// It uses the regex crate's engine directly, which finds groups without allocating.
#[derive(Clone, Debug)]
pub(super) struct Extractor {
    regex: Regex,
    /// The engine's own pool of these takes a lock on every thread but one.
    buffers: Arc<ThreadLocal<RefCell<(Cache, Captures)>>>,
}

impl Extractor {
    pub(super) fn new(pattern: &str) -> Result<Self, SettingProblem> {
        let refuse = |why: &str, mend: &str| SettingProblem::new("extract", format!("{} {why}", quoted(pattern)), mend);
        let too_large = || {
            let mend = "shorten it, lower its counts, or write [0-9] and [A-Za-z] for \\d and \\w";
            refuse("is past the limit for a pattern: 4,096 bytes, and 2 MiB once compiled", mend)
        };
        if pattern.is_empty() {
            return Err(refuse("matches nothing of a value", "write a pattern, such as \\d+"));
        }
        if pattern.len() > LONGEST_PATTERN {
            return Err(too_large());
        }
        // The lazy DFA only finds where the match is, before another engine finds its groups. After `^` that is known.
        let is_located = pattern.starts_with('^') && pattern.contains('(');
        let config = Regex::config().nfa_size_limit(Some(LARGEST_PROGRAM)).hybrid(!is_located);
        let regex = Regex::builder().configure(config).build(pattern).map_err(|error| match error.syntax_error() {
            Some(syntax) => {
                let syntax = syntax.to_string();
                let why = syntax.rsplit_once("error: ").map_or(&*syntax, |(_, why)| why);
                let mend = "put \\ before any of ( ) [ ] { } . * + ? | that stands for itself";
                refuse(&format!("is not a regular expression: {}", printable(why)), mend)
            }
            None => too_large(),
        })?;
        if regex.captures_len() > MOST_GROUPS + 1 {
            return Err(refuse("has more than 31 groups", "write (?:…) for those that are not the value"));
        }
        Ok(Self { regex, buffers: Arc::default() })
    }

    /// The first group that took part in the first match, or the whole match if the pattern has no group.
    #[inline(never)]
    pub(super) fn apply<'a>(&self, text: &'a [u8]) -> Result<&'a [u8], ValueError> {
        if !text.is_ascii() && str::from_utf8(text).is_err() {
            return Err(ValueError::NeedsEncoding);
        }
        let create = || RefCell::new((self.regex.create_cache(), self.regex.create_captures()));
        let (cache, found) = &mut *self.buffers.get_or(create).borrow_mut();
        self.regex.search_captures_with(cache, &Input::new(text), found);
        let whole = found.get_match().ok_or(ValueError::NoMatch)?.range();
        let group = (1..found.group_len()).find_map(|group| Some(found.get_group(group)?.range()));
        Ok(&text[if found.group_len() == 1 { whole } else { group.unwrap_or_default() }])
    }
}
