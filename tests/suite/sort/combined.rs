//! Every flag and word meets every other, in every format, in memory and spilled.

use std::collections::BTreeSet;

use nestsort::{Dataset, Error, ErrorKind, Job, JobBuilder, Report, SortOutputs};

use crate::model::combined::Case;
use crate::model::combined::features::{Feature, Features, Layout};
use crate::model::dice::{Dice, for_all, for_large, scaled, seeded};
use crate::model::run::{File, Setup, counts, job, shown};

type Verdict<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}

fn describe(case: &Case, problem: &str) -> String {
    format!("{problem}\nflags: {}\ninput: {:?}\n{:?} {:?}", case.flags, case.texts, case.layout, case.features.0)
}

/// Whether a file has the model's text. The contract leaves open which blanks go with a section that is emptied.
fn compare(case: &Case, what: &str, found: &[u8], wanted: &str) -> Verdict {
    let found = case.text_of(found);
    let may_differ = case.features.has("--sections") && (what != "output" || !case.bad_records.is_empty());
    let may_differ = may_differ || wanted.trim().is_empty();
    let is_same = found == wanted
        || (may_differ
            && found.split_whitespace().collect::<String>() == wanted.split_whitespace().collect::<String>());
    let same = found.bytes().zip(wanted.bytes()).take_while(|(own, other)| own == other).count();
    let from = found.floor_char_boundary(same.saturating_sub(80));
    ensure!(
        is_same,
        "the {what} is wrong after byte {from}\n  got: {:?}\n want: {:?}",
        &found[from..],
        &wanted[from..]
    );
    Ok(())
}

fn compare_reasons(case: &Case, reasons: &[u8]) -> Verdict {
    let rows: Vec<_> = csv::Reader::from_reader(reasons).into_records().map(Result::unwrap).collect();
    ensure!(rows.len() == case.bad_records.len(), "the reasons are {rows:?}\n want: {:?}", case.bad_records);
    for (row, record) in rows.iter().zip(&case.bad_records) {
        // A cell that a spreadsheet would take for a formula starts with an apostrophe.
        let cell = |index: usize| row[index].strip_prefix('\'').unwrap_or(&row[index]);
        let is_right = record.faults.iter().any(|(line, fault)| {
            let has_value = fault.value.as_ref().is_none_or(|value| cell(4) == value);
            cell(1) == line.to_string() && cell(3) == fault.field && has_value && cell(5) == fault.reason
        });
        ensure!(
            is_right && cell(0) == record.file && cell(2) == record.number.to_string(),
            "{row:?} is no reason for {record:?}"
        );
    }
    Ok(())
}

/// Whether a run that stopped had a reason to.
fn judge_error(case: &Case, error: &Error) -> Verdict {
    let is_at_fault = error.place().is_some_and(|place| {
        let records = case.bad_records.iter().filter(|record| place.file == record.file);
        records.flat_map(|record| &record.faults).any(|(line, fault)| {
            place.line == *line as u64 && serde_json::to_value(error.code()).unwrap() == fault.reason
        })
    });
    ensure!(
        error.kind() == ErrorKind::Data && is_at_fault && !case.features.has("--errors"),
        "{:?} {}\n want: {:?}",
        error.code(),
        shown(error),
        case.bad_records
    );
    Ok(())
}

#[derive(Default)]
struct Written {
    output: Vec<u8>,
    errors: Vec<u8>,
    reasons: Vec<u8>,
    dropped: Vec<u8>,
    report: Report,
}

/// Calls `write` with the outputs that the case asks for.
fn written(case: &Case, write: impl FnOnce(SortOutputs<'_>) -> nestsort::Result<Report>) -> nestsort::Result<Written> {
    let mut written = Written::default();
    let mut outputs = SortOutputs::new(&mut written.output);
    if case.features.has("--errors") {
        outputs = outputs.errors(&mut written.errors).reasons(&mut written.reasons);
    }
    if case.features.has("--dropped") {
        outputs = outputs.dropped(&mut written.dropped);
    }
    written.report = write(outputs)?;
    Ok(written)
}

fn compare_all(case: &Case, written: &Written) -> Verdict {
    compare(case, "output", &written.output, &case.output)?;
    if case.features.has("--errors") {
        compare(case, "errors file", &written.errors, &case.errors)?;
        compare_reasons(case, &written.reasons)?;
    }
    if case.features.has("--dropped") {
        compare(case, "dropped file", &written.dropped, &case.dropped)?;
    }
    Ok(())
}

fn job_of(case: &Case, most_errors: usize) -> JobBuilder {
    job(&if case.features.has("--max-errors") {
        format!("{} --max-errors {most_errors}", case.flags)
    } else {
        case.flags.clone()
    })
}

/// Runs the case in both ways. Returns whether it showed anything, by moving a record.
fn judge(case: &Case, [usual, small]: &[Setup; 2]) -> Verdict<bool> {
    let has = |feature| case.features.has(feature);
    let job = job_of(case, case.bad_records.len());
    let sort = |setup: &Setup, job: &JobBuilder| {
        let inputs = case.inputs.iter().map(|input| setup.input(input));
        written(case, |outputs| nestsort::sort_apart(&setup.job(job)?, inputs, outputs))
    };
    if let Some(why) = case.features.refusal(case.layout) {
        let Err(error) = sort(usual, &job) else { return Err(format!("not refused: {why}")) };
        ensure!(error.kind() == ErrorKind::Job && shown(&error).len() < 2000, "{why}, but: {}", shown(&error));
        return Ok(true);
    }
    if !case.bad_records.is_empty() && !has("--errors") {
        let [Err(error), Err(other)] = [usual, small].map(|setup| sort(setup, &job)) else {
            return Err(format!("not stopped by {:?}", case.bad_records));
        };
        ensure!(shown(&error) == shown(&other), "{error}\nbut with {small:?}\n{other}");
        return judge_error(case, &error).map(|()| false);
    }

    let mut usual_counts = None;
    for setup in [usual, small] {
        let mut run = || {
            let files = sort(setup, &job).map_err(|error| format!("refused: {}", shown(&error)))?;
            compare_all(case, &files)?;
            let counts = counts(&files.report);
            ensure!(*usual_counts.get_or_insert(counts.clone()) == counts, "{counts:?}, and before {usual_counts:?}");
            let must_spill = setup.resources.max_records.is_some_and(|most| case.longest as u64 > most);
            ensure!(files.report.spilled_runs > 0 || !must_spill, "nothing was spilled");
            Ok(())
        };
        run().map_err(
            |problem| if std::ptr::eq(setup, usual) { problem } else { format!("{problem}\nonly with {setup:?}") },
        )?;
    }
    if has("--max-errors") && !case.bad_records.is_empty() {
        let kind = sort(small, &job_of(case, case.bad_records.len() - 1)).err().map(|error| error.kind());
        ensure!(kind == Some(ErrorKind::Data), "one bad record too many gave {kind:?}");
    }
    if let [input] = &case.inputs[..] {
        judge_check(case, &job, input, small)?;
        judge_dataset(case, input, usual)?;
    }
    Ok(case.is_changed || has("all-records"))
}

fn judge_check(case: &Case, job: &JobBuilder, input: &File, setup: &Setup) -> Verdict {
    if case.features.has("--errors") {
        return Ok(());
    }
    let wanted = if case.features.has("#position") {
        Some(ErrorKind::Job)
    } else {
        case.is_changed.then_some(ErrorKind::Unsorted)
    };
    let error = setup.check(job, input).err();
    ensure!(
        error.as_ref().map(Error::kind) == wanted,
        "check gave {:?}, not {wanted:?}\n{setup:?}",
        error.map(|error| shown(&error))
    );
    Ok(())
}

/// The dataset's job goes through a job file, which must mean what the flags do.
fn judge_dataset(case: &Case, input: &File, setup: &Setup) -> Verdict {
    let flags = job(&case.flags);
    let flags = if case.features.has("--errors") { flags.max_errors(case.bad_records.len() as u64) } else { flags };
    let sort = |outputs: SortOutputs<'_>| {
        let job = Job::from_json(&serde_json::to_string(&setup.job(&flags)?).unwrap())?;
        let mut dataset = Dataset::from_input(&job, setup.input(input))?;
        let report = dataset.sort()?;
        dataset.write_outputs(outputs).map(|()| report)
    };
    let files = written(case, sort).map_err(|error| format!("the dataset refused: {}", shown(&error)))?;
    compare_all(case, &files).map_err(|problem| format!("in a dataset, {problem}"))
}

/// One run in memory and in one batch, and one that spills.
fn setups(dice: &mut Dice) -> [Setup; 2] {
    let mut small = dice.setup();
    small.resources.max_records = small.resources.max_records.or(Some(1));
    [Setup::batches(1 << 20, 1), small]
}

type Pair = [Feature; 2];

fn pair(left: Feature, right: Feature) -> Pair {
    [left.min(right), left.max(right)]
}

fn is_sound(features: &Features, layout: Layout) -> bool {
    !features.are_impossible() && features.refusal(layout).is_none()
}

/// The features of a job in which `first` meets, with as many others as are still to meet one of them.
fn crowd(dice: &mut Dice, layout: Layout, first: Features, unmet: &BTreeSet<Pair>) -> Features {
    let (mut features, mut others) = (first, layout.features());
    dice.shuffle(&mut others);
    let gain = |features: &Features, other| features.0.iter().filter(|own| unmet.contains(&pair(own, other))).count();
    others.sort_by_cached_key(|other| std::cmp::Reverse(gain(&features, other)));
    for other in others {
        let more = features.with(other, layout);
        if gain(&features, other) > 0 && is_sound(&more, layout) {
            features = more;
        }
    }
    features
}

/// A pair has met once it is rightly refused alone, or a job with both has moved records as the model does.
fn every_pair_meets(layout: Layout) {
    let (all, mut failures, mut seeds) = (layout.features(), Vec::new(), 0..);
    let alone = |[left, right]: Pair| Features::default().with(left, layout).with(right, layout);
    let pairs = all.iter().flat_map(|left| all.iter().map(|right| pair(left, right)));
    let pairs: BTreeSet<_> = pairs.filter(|pair| !alone(*pair).are_impossible()).collect();
    let mut unmet = pairs.clone();
    for first in pairs {
        // With more cases than usual, each pair also meets with no others.
        let is_thorough = scaled(1) > 1;
        for attempt in 0..40 {
            if !(unmet.contains(&first) || is_thorough && attempt == 0) {
                break;
            }
            let (case, setups) = seeded(seeds.next().unwrap(), |dice| {
                let is_alone = is_thorough || attempt > 3 || !is_sound(&alone(first), layout);
                let features = if is_alone { alone(first) } else { crowd(dice, layout, alone(first), &unmet) };
                let setups = setups(dice);
                (Case::roll(dice, layout, &features), setups)
            });
            match judge(&case, &setups) {
                Ok(true) if case.features.refusal(layout).is_none() => {
                    unmet.retain(|pair| case.features.count(pair) < 2)
                }
                Ok(false) if !case.features.always_fails() || case.bad_records.is_empty() => {}
                Ok(_) => drop(unmet.remove(&first)),
                Err(problem) => {
                    failures.push(describe(&case, &problem));
                    unmet.retain(|pair| case.features.count(pair) < 2);
                }
            }
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} jobs failed. The shortest:\n{}", failures.len(), failures[0]);
    assert!(unmet.is_empty(), "these pairs never met: {unmet:?}");
}

macro_rules! pair_tests {
    ($($name:ident: $layout:ident,)+) => {$(
        #[test]
        fn $name() {
            every_pair_meets(Layout::$layout);
        }
    )+};
}

pair_tests! {
    every_pair_meets_in_csv: Csv,
    every_pair_meets_in_csv_with_row_types: TypedCsv,
    every_pair_meets_in_fixed_width: Fixed,
    every_pair_meets_in_fixed_width_with_row_types: TypedFixed,
    every_pair_meets_in_a_json_array: JsonArray,
    every_pair_meets_in_a_json_object: JsonObject,
    every_pair_meets_in_json_lines: JsonLines,
    every_pair_meets_in_xml: Xml,
    every_pair_meets_in_x12: X12,
    every_pair_meets_in_edifact: Edifact,
}

/// Tries jobs that have `always`, some of `often` and a few other features, on small inputs and on large ones.
fn agree_with_the_model(always: &[Feature], often: &[Feature]) {
    let test = |dice: &mut Dice| {
        let (setups, layout) = (setups(dice), dice.pick(&Layout::ALL));
        let mut wanted = always.to_vec();
        wanted.extend(often.iter().filter(|_| dice.one_in(3)));
        wanted.extend((0..dice.below(3)).map(|_| dice.pick(&layout.features())));
        let features = wanted.into_iter().fold(Features::default(), |features, feature| {
            Some(features.with(feature, layout)).filter(|more| is_sound(more, layout)).unwrap_or(features)
        });
        let case = Case::roll(dice, layout, &features);
        judge(&case, &setups).unwrap_or_else(|problem| panic!("{}", describe(&case, &problem)));
    };
    for_all(60, test);
    for_large(1, test);
}

#[test]
fn bad_records_are_set_aside_with_their_reasons() {
    agree_with_the_model(&["--errors"], &["--dropped", "--group-by", "--unique", "--max-errors", "ordered", "[test]"]);
}

#[test]
fn groups_keep_their_first_records() {
    agree_with_the_model(&["--group-by", "--limit"], &["--dropped", "--unique", "ordered", "#position"]);
}

#[test]
fn derived_keys_agree_with_the_model() {
    agree_with_the_model(
        &[],
        &["a|b", "[test]", ".[test]", "[-1]", "default", "extract", "negative-if", "#name", "#position"],
    );
}

#[test]
fn members_followers_tests_and_sections_agree_with_the_model() {
    agree_with_the_model(&[], &["--members", "--with", "--at[test]", "--sections", "--limit", "--errors"]);
}
