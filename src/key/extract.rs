//! Takes part of a value by a regular expression, in time linear in the value.

use regex_automata::Input;
use regex_automata::meta::Regex;

use super::settings::SettingProblem;
use super::value_error::ValueError;
use crate::error::text::{printable, quoted};

/// The most bytes in a pattern, and in what it compiles to.
const LONGEST_PATTERN: usize = 4096;
const LARGEST_PROGRAM: usize = 2 << 20;

/// The most groups in a pattern, so that their places fit the stack.
const MOST_GROUPS: usize = 31;

/// It uses the regex crate's engine directly, which finds groups without allocating.
#[derive(Clone, Debug)]
pub(super) struct Extractor(Regex);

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
        Ok(Self(regex))
    }

    /// The first group that took part in the first match, or the whole match if the pattern has no group.
    #[inline(never)]
    pub(super) fn apply<'a>(&self, text: &'a [u8]) -> Result<&'a [u8], ValueError> {
        if !text.is_ascii() && str::from_utf8(text).is_err() {
            return Err(ValueError::NeedsEncoding);
        }
        let (input, groups) = (Input::new(text), self.0.captures_len());
        if groups == 1 {
            return self.0.search(&input).map(|found| &text[found.range()]).ok_or(ValueError::NoMatch);
        }
        let slots = &mut [None; 2 * (MOST_GROUPS + 1)][..2 * groups];
        self.0.search_slots(&input, slots).ok_or(ValueError::NoMatch)?;
        let group = slots[2..].chunks(2).find_map(|ends| Some(ends[0]?.get()..ends[1]?.get()));
        Ok(&text[group.unwrap_or_default()])
    }
}
