//! Finds a file's delimiter and header in its first rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Rows;
use super::rows::NO_DELIMITER;
use crate::error::Fault;
use crate::error::text::{nearest, quoted};
use crate::format::{Halt, line_end_length};

/// Those that are recognised without being stated.
pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLED_ROWS: usize = 100;

/// What the job says about a file.
pub(crate) struct Wanted<'a> {
    pub delimiter: Option<u8>,
    pub skip: Option<usize>,
    pub has_header: bool,
    /// The columns that the header must hold.
    pub required: Vec<&'a str>,
    /// For each of those, what to do if it is missing.
    pub if_absent: Vec<&'a str>,
    pub optional: Vec<&'a str>,
}

/// The names of the columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Header(pub Vec<Vec<u8>>);

impl Header {
    /// The columns with exactly this name; else the one that has it in another case or with blanks around it.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let matching =
            |test: &dyn Fn(&[u8]) -> bool| (0..self.0.len()).filter(|&at| test(&self.0[at])).collect::<Vec<_>>();
        let exact = matching(&|column| column == name.as_bytes());
        if !exact.is_empty() {
            return exact;
        }
        let folded = fold(name.as_bytes());
        Some(matching(&|column| fold(column) == folded)).filter(|loose| loose.len() == 1).unwrap_or_default()
    }

    /// Whether both name the same columns in the same order.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.named().iter().map(|name| fold(name)).eq(other.named().iter().map(|name| fold(name)))
    }

    /// The columns up to the last that has a name.
    pub fn named(&self) -> &[Vec<u8>] {
        &self.0[..self.0.iter().rposition(|name| !name.trim_ascii().is_empty()).map_or(0, |last| last + 1)]
    }

    fn is_utf8(&self) -> bool {
        self.0.iter().all(|name| str::from_utf8(name).is_ok())
    }
}

fn fold(name: &[u8]) -> Vec<u8> {
    str::from_utf8(name)
        .map_or_else(|_| name.trim_ascii().to_ascii_lowercase(), |name| name.trim().to_lowercase().into())
}

/// How a file is laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub delimiter: u8,
    pub header: Option<Header>,
    /// The end of the last row above the data.
    pub preamble: usize,
    /// If the first rows look like titles: the `skip` that would pass them.
    pub titles: Option<usize>,
}

struct SampledRow {
    /// How many rows are above it.
    number: usize,
    start: usize,
    end: usize,
    cells: Header,
    filled: usize,
    is_malformed: bool,
}

/// The first rows that are not blank or skipped, as one delimiter splits them.
struct Sample {
    delimiter: u8,
    skipped: usize,
    rows: Vec<SampledRow>,
    /// Why there are fewer rows than wanted, unless the input ended.
    halt: Option<Halt>,
}

impl Sample {
    fn take(head: &[u8], is_last: bool, delimiter: u8, skip: usize) -> Self {
        let mut sample = Self { delimiter, skipped: 0, rows: Vec::new(), halt: None };
        let (mut rows, mut decoded) = (Rows::new(head, 0, delimiter, is_last), Vec::new());
        // An empty first line is a row that the splitter takes for the line end before the second.
        for number in usize::from(line_end_length(head) > 0)..skip.saturating_add(SAMPLED_ROWS) {
            match rows.next() {
                Ok(Some(row)) if number < skip => sample.skipped = row.end,
                Ok(Some(row)) if rows.is_blank(row) => {}
                Ok(Some(row)) => sample.rows.push(SampledRow {
                    number,
                    start: row.start,
                    end: row.end,
                    cells: Header((0..rows.width()).map(|column| rows.value(column, &mut decoded).to_vec()).collect()),
                    filled: (0..rows.width()).filter(|&column| rows.is_filled(column)).count(),
                    is_malformed: row.stray_text.is_some(),
                }),
                other => {
                    sample.halt = other.err();
                    break;
                }
            }
        }
        sample
    }

    /// The rows that could be the header: each has more filled cells than all above it.
    fn candidates(&self, is_first_only: bool) -> impl Iterator<Item = &SampledRow> {
        let mut most = None;
        let rows = self.rows.iter().take(if is_first_only { 1 } else { SAMPLED_ROWS });
        rows.filter(move |row| {
            Some(row.filled) > most && most.replace(row.filled) != Some(row.filled) && !row.is_malformed
        })
    }

    /// How many rows share the commonest width above 1, and that width.
    fn commonest_width(&self) -> (usize, usize) {
        let mut counts = BTreeMap::new();
        for row in self.rows.iter().filter(|row| row.cells.0.len() > 1 && !row.is_malformed) {
            *counts.entry(row.cells.0.len()).or_insert(0) += 1;
        }
        counts
            .into_iter()
            .map(|(width, count)| (count, width))
            .max_by_key(|&(count, width)| (count, Reverse(width)))
            .unwrap_or_default()
    }

    fn regularity(&self) -> usize {
        self.commonest_width().0
    }

    /// How many rows are above the first that could name most rows' columns, unless that is the very first.
    fn titles(&self) -> Option<usize> {
        let (count, width) = self.commonest_width();
        let header = self.candidates(false).find(|row| row.cells.0.len() >= width && 2 * row.filled >= width)?;
        // A first row that names several columns, with one row too wide for it, is a fault rather than a title.
        let first = self.rows.first().filter(|first| count > 1 && (first.filled == 1 || 2 * first.filled < width))?;
        (header.number > first.number).then_some(header.number)
    }
}

impl Layout {
    /// Reads the layout from the first bytes of a file. [`Halt::Starved`] asks for more of them.
    pub fn detect(head: &[u8], is_last: bool, wanted: &Wanted<'_>) -> Result<Self, Halt> {
        // Excel's way to name the delimiter.
        let announced = match head {
            [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] if DELIMITERS.contains(delimiter) => {
                Some(*delimiter)
            }
            _ => None,
        };
        let stated = wanted.delimiter.or(announced);
        let skip = wanted.skip.unwrap_or(usize::from(announced.is_some()));
        let take = |delimiter| Sample::take(head, is_last, delimiter, skip);
        let samples: Vec<_> = stated.map_or(DELIMITERS.to_vec(), |stated| vec![stated]).into_iter().map(take).collect();
        let one_column = take(stated.unwrap_or(NO_DELIMITER));

        let (sample, header) = match find_header(&samples, wanted)? {
            Some((_, header)) if header.cells.0.len() == 1 => {
                refuse_joined_names(&samples, header)?;
                (&one_column, Some(header))
            }
            Some((sample, header)) => (sample, Some(header)),
            None if samples.iter().all(|sample| sample.rows.is_empty()) || !wanted.required.is_empty() => {
                if wanted.has_header || one_column.halt.is_some() {
                    return Err(no_header(samples, head, wanted));
                }
                (&one_column, None)
            }
            None => {
                let sample = most_regular(&samples)?.unwrap_or(&one_column);
                (sample, sample.rows.first().filter(|_| wanted.has_header))
            }
        };
        if let Some(header) = header.filter(|header| !header.cells.is_utf8())
            && let Some(name) =
                wanted.optional.iter().find(|name| !name.is_ascii() && header.cells.find(name).is_empty())
        {
            return Err(Fault::malformed(header.start, needs_encoding(name)).into());
        }
        Ok(Self {
            delimiter: sample.delimiter,
            header: header.map(|header| header.cells.clone()),
            preamble: header.map_or(sample.skipped, |header| header.end),
            titles: sample.titles(),
        })
    }

    /// The number of columns in the header, named or not.
    pub fn width(&self) -> Option<usize> {
        self.header.as_ref().map(|header| header.0.len())
    }

    /// Whether the rows of both files can stand in one.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let same_columns = self.header.iter().zip(&other.header).all(|(left, right)| left.agrees_with(right));
        same_columns && self.delimiter == other.delimiter
    }
}

/// The earliest row that holds the wanted names; if several delimiters give one, the widest.
fn find_header<'a>(samples: &'a [Sample], wanted: &Wanted<'_>) -> Result<Option<(&'a Sample, &'a SampledRow)>, Fault> {
    let holds_names = |row: &&SampledRow| {
        let holds = |name: &&str| !row.cells.find(name).is_empty();
        if wanted.required.is_empty() { wanted.optional.iter().any(holds) } else { wanted.required.iter().all(holds) }
    };
    let candidates = |sample: &'a Sample| sample.candidates(wanted.skip.is_some()).filter(holds_names);
    let found = samples.iter().filter_map(|sample| Some((sample, candidates(sample).next()?)));
    let Some((sample, header)) = found.min_by_key(|(_, row)| (row.start, Reverse(row.cells.0.len()))) else {
        return Ok(None);
    };
    // Under a title such as "Sales", a header with a column of that name would be sorted in among the data.
    if let Some(rival) =
        samples.iter().flat_map(candidates).find(|row| row.start > header.start && row.filled > header.filled)
    {
        let problem = format!(
            "this row could be the header, and so could row {}; add --skip {} for this one, or --skip {} for that",
            header.number + 1,
            rival.number,
            header.number
        );
        return Err(Fault::malformed(rival.start, problem));
    }
    Ok(Some((sample, header)))
}

/// `--by a,b` on the columns `a` and `b` must not pass as the one column `a,b`, and order whole rows as text.
fn refuse_joined_names(samples: &[Sample], header: &SampledRow) -> Result<(), Fault> {
    let splits_header = |sample: &&Sample| sample.rows.iter().any(|row| row.start == header.start && row.filled > 1);
    let Some(sample) = samples.iter().filter(splits_header).find(|sample| sample.regularity() > 1) else {
        return Ok(());
    };
    let (name, delimiter) = (quoted(&header.cells.0[0]), quoted([sample.delimiter]));
    let problem = format!(
        "{name} could be one column, or several parted by {delimiter}. Part several keys with ; as in --by 'a;b', \
         or for one column give a --delimiter that the file does not have"
    );
    Err(Fault::malformed(header.start, problem))
}

fn most_regular(samples: &[Sample]) -> Result<Option<&Sample>, Fault> {
    let best = samples.iter().map(Sample::regularity).max().filter(|&best| best > 0);
    let mut winners = samples.iter().filter(|sample| Some(sample.regularity()) == best);
    match (winners.next(), winners.next()) {
        (Some(first), Some(second)) => {
            let (first, second) = (quoted([first.delimiter]), quoted([second.delimiter]));
            Err(Fault::malformed(0, format!("the delimiter could be {first} or {second}; say which with --delimiter")))
        }
        (winner, _) => Ok(winner),
    }
}

fn needs_encoding(name: &str) -> String {
    let name = quoted(name);
    format!(
        "the header is not UTF-8, so the column {name} cannot be found; name the encoding, such as --encoding windows-1252"
    )
}

/// Why no row is the header.
fn no_header(mut samples: Vec<Sample>, head: &[u8], wanted: &Wanted<'_>) -> Halt {
    let missing_in = |row: &SampledRow| wanted.required.iter().filter(|name| row.cells.find(name).is_empty()).count();
    let candidates = samples.iter().flat_map(|sample| sample.candidates(wanted.skip.is_some()));
    let Some(likeliest) = candidates.min_by_key(|row| (missing_in(row), Reverse(row.filled), row.start)) else {
        let problem = "the input has no header row; if it needs none, add --no-header and name columns as #1, #2";
        return samples.swap_remove(0).halt.unwrap_or_else(|| Fault::malformed(head.len(), problem).into());
    };
    let mut required = wanted.required.iter().copied().zip(wanted.if_absent.iter().copied());
    let (name, if_absent) = required.find(|(name, _)| likeliest.cells.find(name).is_empty()).unwrap_or_default();
    if !name.is_ascii() && !likeliest.cells.is_utf8() {
        return Fault::malformed(likeliest.start, needs_encoding(name)).into();
    }
    let columns: Vec<_> = likeliest.cells.0.iter().map(|column| String::from_utf8_lossy(column)).collect();
    let near: Vec<_> = nearest(name, columns.iter().map(AsRef::as_ref), 5).into_iter().map(quoted).collect();
    let elsewhere = match samples.iter().flat_map(|sample| &sample.rows).find(|row| missing_in(row) == 0) {
        Some(row) => format!("if row {} is the header, add --skip {}", row.number + 1, row.number),
        None if name.contains('/') => "a name with / goes in quotes, as in --by '\"In / Out\"'".to_owned(),
        None => "if this row is not the header, use --skip, --delimiter or --no-header".to_owned(),
    };
    let problem =
        format!("there is no column {}; the nearest are {}. {if_absent}; {elsewhere}", quoted(name), near.join(", "),);
    Fault::malformed(likeliest.start, problem).into()
}
