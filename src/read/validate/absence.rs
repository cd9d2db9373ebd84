//! Tells a misspelt path, field or test from a batch that is merely empty.

use std::collections::HashSet;
use std::ops::Range;

use super::elsewhere::{self, spell};
use crate::error::text::{excerpt, nearest, quoted};
use crate::error::{Error, ErrorCode};
use crate::format::Family;
use crate::job::TransactionPlan;
use crate::job::path::{Condition, Path, Select, Step};
use crate::read::batch::{MatchStats, NotedNames, UnlikeChildren};
use crate::read::program::{Axis, Expected, KeyPart, Need, Own, PathTest, Program, Take, Transaction, local_name};

const MOST_SUGGESTED: usize = 5;
const MOST_LISTED: usize = 20;

/// What a run has found.
pub(super) struct Absence<'a> {
    pub program: &'a Program,
    pub stats: &'a MatchStats,
    /// For each transaction, its records.
    pub read: &'a [u64],
    /// The first bytes of the first input.
    pub head: &'a [u8],
}

impl Absence<'_> {
    /// The first path or field that is mistaken, with the transaction if it is a field.
    pub fn first_error(&self) -> Option<(Option<usize>, Error)> {
        let transactions = || self.program.transactions.iter().enumerate();
        let spelt = |steps: &[Step]| Path::of_steps(steps.to_vec()).to_string();
        let is_empty = |&(index, own): &(usize, &Transaction)| self.read[index] == 0 && own.plan.test.is_none();
        let empty: HashSet<_> = transactions().filter(is_empty).map(|(_, own)| spelt(&own.plan.path.steps)).collect();
        let is_below_nothing = |own: &Transaction| {
            let steps = &own.plan.path.steps;
            (0..steps.len()).any(|length| empty.contains(&spelt(&steps[..length])))
        };
        let mut checked = transactions().filter(|(_, own)| empty.is_empty() || !is_below_nothing(own));
        let of_path = checked.find_map(|(index, _)| self.of_path(index)).map(|error| (None, error));
        of_path.or_else(|| {
            let mut filled = transactions().filter(|&(index, _)| self.read[index] > 0);
            filled.find_map(|(index, own)| Some((Some(index), self.of_fields(own)?)))
        })
    }

    pub fn of_path(&self, index: usize) -> Option<Error> {
        let own = &self.program.transactions[index];
        let path = || excerpt(own.plan.path.to_string());
        let error = |message: String| Error::new(ErrorCode::PathNotFound, message);
        let Some(step) = self.first_idle(&own.steps).filter(|&step| self.stats.steps[step].had_choice) else {
            return own.tests.clone().filter(|&test| self.program.tests[test].field.is_none()).find_map(|test| {
                let hint = if own.plan.members {
                    "the test is one of each member; if its field may be absent, add ⟦optional⟧"
                } else {
                    "if that may be so, add ⟦optional⟧"
                };
                let problem =
                    self.of_test(test).or_else(|| self.never_passed(test).filter(|_| self.read[index] == 0))?;
                Some(error(format!("in the path {}, {problem}", excerpt(&own.plan.name))).with_hint(hint))
            });
        };
        match self.program.steps[step].expects {
            Some(_) if !self.stats.steps[step].had_other_shape => None,
            Some(Expected::Array) => {
                let mut above = own.plan.path.clone();
                above.and_below = above.steps.pop().is_some_and(|last| last.any_depth);
                let message = format!("the path {} finds no array, so each value is a list of one", path());
                let hint =
                    format!("to sort an object's members, write ⟦at {}⟧ with ⟦members⟧", excerpt(above.to_string()));
                Some(error(message).with_hint(hint))
            }
            Some(Expected::Object) => Some(
                error(format!("the path {} finds no object, so it has no members", path()))
                    .with_hint("to sort the items of an array, remove ⟦members⟧"),
            ),
            None if self.program.steps[step].need == Need::Nothing => None,
            None => {
                let message = format!("the path {} matches nothing{}", path(), self.suggestions(step));
                Some(error(message).with_hint(self.mend_of_path(own, step)))
            }
        }
    }

    fn mend_of_path(&self, own: &Transaction, idle: usize) -> String {
        let steps = &own.plan.path.steps;
        let shared_end = |place: &Vec<Select>| {
            place.iter().rev().zip(steps.iter().rev()).take_while(|(found, step)| **found == step.select).count()
        };
        let places = self.places(&own.plan.path).into_iter().rev();
        let is_other = |place: &Vec<Select>| shared_end(place) < place.len() || place.len() < steps.len();
        if let Some(place) =
            places.filter(is_other).max_by_key(shared_end).filter(|_| own.plan.path.tests().next().is_none())
        {
            let test = own.plan.test.as_ref().map(ToString::to_string).unwrap_or_default();
            return format!("that name occurs elsewhere: write ⟦at {}⟧", excerpt(spell(&place) + &test));
        }
        let is_root = idle == own.steps.start && !self.program.steps[idle].any_depth;
        let start = match self.program.format.family() {
            Family::Xml if is_root => "a path starts with the root's name, or with // for any depth; ",
            Family::Xml | Family::Json | Family::Rows => "",
        };
        format!("{start}if it may be absent, add ⟦optional⟧")
    }

    /// Where the last name of a path occurs.
    fn places(&self, path: &Path) -> Vec<Vec<Select>> {
        let last = path.steps.last().filter(|last| !path.and_below && last.filter.is_none());
        last.map(|last| elsewhere::find(self.program.format, self.head, &last.select)).unwrap_or_default()
    }

    fn of_fields(&self, own: &Transaction) -> Option<Error> {
        let needed = own.fields.clone().filter(|&field| self.program.fields[field].need == Need::Always);
        let lacking = own.parts.iter().filter(|part| self.stats.lacked[part.field]).flat_map(KeyPart::alternatives);
        let alternatives = lacking.filter(|&field| self.program.fields[field].need == Need::Alternative);
        needed.chain(alternatives).find_map(|field| self.of_field(own, field))
    }

    fn of_field(&self, own: &Transaction, index: usize) -> Option<Error> {
        let field = &self.program.fields[index];
        let error = |message: String| Error::new(ErrorCode::FieldNotFound, message).in_field(&field.name);
        let tests = || own.tests.clone().filter(|&test| self.program.tests[test].field == Some(index));
        if let Some(problem) = tests().find_map(|test| self.of_test(test)) {
            let message = format!("in the key {}, {problem}", excerpt(&field.name));
            return Some(error(message).with_hint("if that field may be absent, mark the key optional"));
        }
        if self.stats.fields[index]
            || field.take == Take::Mark
            || field.path.only_select() == Some(&Select::OwnPosition)
        {
            return None;
        }
        let detail = match self.first_idle(&field.route.steps) {
            Some(step) if field.need == Need::Always && self.ends_in_emptiness(&field.route.steps, step) => {
                return None;
            }
            Some(step) => self.suggestions(step),
            None if field.route.own == Some(Own::Name) && field.route.test.is_none() => {
                let error = error("these records are items of an array or single values, which have no #name".into());
                return Some(error.with_hint("to sort an object's members, add ⟦members⟧"));
            }
            None if let Some(problem) = tests().find_map(|test| self.never_passed(test)) => format!(": {problem}"),
            // Each step chose something, but perhaps only under nodes that failed a test.
            None if self.has_step_below_equality(&field.path) || field.need == Need::Alternative => String::new(),
            None if self.program.format.family() == Family::Rows => String::new(),
            None => return None,
        };
        let record = if own.plan.name == "." { String::new() } else { format!(" of {}", excerpt(&own.plan.name)) };
        let name = if field.need == Need::Alternative { field.path.to_string() } else { field.name.clone() };
        let hint = self.deeper_field(&own.plan, &field.path).unwrap_or_else(|| field.if_absent.to_owned());
        Some(error(format!("no record{record} has the field {}{detail}", excerpt(name))).with_hint(hint))
    }

    fn has_step_below_equality(&self, path: &Path) -> bool {
        let is_equality = |step: &Step| step.test().is_some_and(|test| matches!(test.condition, Condition::Equals(_)));
        path.steps.iter().rev().skip(1).any(is_equality)
    }

    /// Whether all that the steps before an idle one chose was empty.
    fn ends_in_emptiness(&self, steps: &Range<usize>, idle: usize) -> bool {
        let is_first = self.program.steps[steps.start..idle].iter().all(|step| step.spelling.is_none());
        !is_first && !self.stats.steps[idle].had_choice && self.program.steps[idle].axis != Axis::Attribute
    }

    /// The mend for a field whose name occurs at another place in the records.
    fn deeper_field(&self, plan: &TransactionPlan, path: &Path) -> Option<String> {
        let is_xml = self.program.format.family() == Family::Xml;
        let places = self.places(path).into_iter().filter(|_| path.tests().next().is_none());
        places.into_iter().find_map(|place| {
            let below = place.get(record_depth(plan, is_xml, &place)?..).filter(|below| !below.is_empty())?;
            let (field, above) = (spell(below), spell(&place[..place.len() - 1]));
            let list = format!("to sort the records there, add ⟦at {}⟧; to use it as it is, ", excerpt(above));
            let list = if below.len() > 1 { &list } else { "" };
            (field != path.to_string()).then(|| format!("that name occurs elsewhere: {list}write {}", excerpt(field)))
        })
    }

    /// What is wrong with a test whose field no tested node has.
    fn of_test(&self, index: usize) -> Option<String> {
        let (test, stats) = (&self.program.tests[index], &self.stats.tests[index]);
        if test.need == Need::Nothing || !stats.was_tried || stats.had_value {
            return None;
        }
        let field = test.written.field.to_string();
        let detail = match test.routes.first().map(|route| (route, self.first_idle(&route.steps))) {
            None => self.nearest_names(&field, &stats.names),
            Some((route, Some(step))) if self.ends_in_emptiness(&route.steps, step) => return None,
            Some((_, Some(step))) => self.suggestions(step),
            // It ends at lists that are all empty.
            Some((route, None)) if route.own.is_none() => return None,
            Some((_, None)) => String::new(),
        };
        Some(format!("nothing that is tested has the field {}{detail}", excerpt(field)))
    }

    /// What is wrong with a test for a value that nothing has.
    fn never_passed(&self, index: usize) -> Option<String> {
        let (PathTest { written, need, .. }, stats) = (&self.program.tests[index], &self.stats.tests[index]);
        let is_equality = matches!(written.condition, Condition::Equals(_));
        (*need != Need::Nothing && is_equality && stats.was_tried && !stats.has_passed)
            .then(|| format!("nothing passes the test {}", excerpt(written.to_string())))
    }

    /// The first step that could be misspelt and never chose anything.
    fn first_idle(&self, steps: &Range<usize>) -> Option<usize> {
        steps.clone().find(|&step| self.program.steps[step].spelling.is_some() && !self.stats.steps[step].has_chosen)
    }

    fn suggestions(&self, index: usize) -> String {
        let (step, names) = (&self.program.steps[index], &self.stats.steps[index].names);
        let wanted = step.spelling.as_deref().unwrap_or_default();
        let has_position = (step.position.is_some() || step.from_end.is_some()) && !wanted.starts_with('#');
        if has_position && (names.is_empty() || names.iter().any(|name| local_name(name) == wanted.as_bytes())) {
            return format!(": no {} has that position", quoted(wanted));
        }
        self.nearest_names(wanted, names)
    }

    fn nearest_names(&self, wanted: &str, names: &NotedNames) -> String {
        let names: Vec<_> = names.iter().map(|name| String::from_utf8_lossy(name)).collect();
        let near: Vec<_> = nearest(wanted, names.iter().map(AsRef::as_ref), MOST_SUGGESTED);
        let local = local_name(wanted.as_bytes());
        let has_namesake = local.len() < wanted.len() && names.iter().any(|name| local_name(name.as_bytes()) == local);
        if near.is_empty() {
            String::new()
        } else if self.program.format.family() == Family::Xml && has_namesake {
            format!(": {} is there in another namespace; drop the prefix, or bind it with ⟦namespaces⟧", quoted(local))
        } else {
            let is_dotted = wanted.split('.').any(|part| part != wanted && names.iter().any(|name| name == part));
            let dots = if is_dotted { "; steps are parted by /, not by dots" } else { "" };
            let near: Vec<_> = near.into_iter().map(quoted).collect();
            format!(": the nearest names to {} are {}{dots}", quoted(wanted), near.join(", "))
        }
    }

    /// The optional paths and fields that were never found.
    pub fn optional(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (own, &read) in self.program.transactions.iter().zip(self.read).filter(|(own, _)| !own.is_implicit) {
            if read == 0 {
                names.extend(own.plan.optional.then(|| own.plan.name.clone()));
                continue;
            }
            let is_absent = |part: &&KeyPart| part.alternatives().all(|field| !self.stats.fields[field]);
            let absent = own.parts.iter().filter(is_absent).map(|part| &self.program.fields[part.field]);
            names.extend(absent.filter(|field| field.need == Need::Nothing).map(|field| field.name.clone()));
        }
        names
    }
}

/// How many steps of `place` lead to a record of a transaction, if it lies in one.
fn record_depth(plan: &TransactionPlan, is_xml: bool, place: &[Select]) -> Option<usize> {
    let (steps, top) = (&plan.path.steps, if is_xml && plan.from_top { 2 } else { 0 });
    let fits = |(step, found): (&Step, &Select)| step.select == Select::Any || step.select == *found;
    let depth = if steps.iter().any(|step| step.any_depth) {
        place.iter().rposition(|found| steps.last().is_some_and(|last| last.select == *found))? + 1
    } else {
        steps.iter().zip(place.get(top..)?).all(fits).then_some(top + steps.len())?
    };
    (!plan.path.and_below).then_some(depth + usize::from(plan.members))
}

pub(super) fn of_top_list(unlike: &UnlikeChildren, stats: &MatchStats) -> Error {
    let step = |name: &[u8]| excerpt(Path::quote_name(&String::from_utf8_lossy(local_name(name))));
    let names = std::iter::once(&unlike.first).chain(&stats.steps[unlike.step].names);
    let root = step(&unlike.root);
    let paths: Vec<_> = names.take(MOST_LISTED).map(|name| format!("{root}/{}", step(name))).collect();
    Error::new(ErrorCode::AmbiguousList, "the root has children of different names")
        .with_hint(format!("say which to sort with ⟦at⟧: {}, or {root}/* for all", paths.join(", ")))
}
