//! Finds a file's delimiter and header in its first rows.

use std::cmp::Reverse;

use super::sample::{Sample, SampledRow};
use super::{CsvSyntax, Header};
use crate::error::text::{likeness, nearest, quoted};
use crate::error::{ErrorCode, Fault};
use crate::format::Halt;
use crate::format::rows::{Symbol, check_trail_bytes, may_be_trail_byte};

/// Those that are recognised without being stated.
pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";
/// A column whose name is this much like a missing one is probably what was meant.
const MISSPELT: f64 = 0.8;

/// What the job says about a file.
pub(crate) struct Wanted<'a> {
    pub delimiter: Option<u8>,
    pub has_quotes: Option<bool>,
    pub skip: Option<usize>,
    pub has_header: bool,
    pub is_encoding_named: bool,
    /// The columns that the header must hold, each with what to do if the file really lacks it.
    pub required: Vec<(&'a str, &'a str)>,
    pub optional: Vec<&'a str>,
}

/// How a file is laid out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub syntax: CsvSyntax,
    pub header: Option<Header>,
    /// The end of the last row above the data.
    pub preamble: usize,
    /// If the first rows look like titles: the `skip` that would pass them.
    pub titles: Option<usize>,
}

impl Layout {
    /// Reads the layout from the first bytes of a file. [`Halt::Starved`] asks for more of them.
    pub fn detect(head: &[u8], is_last: bool, wanted: &Wanted<'_>) -> Result<Self, Halt> {
        let announced = announced_delimiter(head);
        let stated = wanted.delimiter.map(Symbol::byte).or(announced);
        let skip = wanted.skip.unwrap_or(usize::from(announced.is_some()));
        let take = |delimiter, has_quotes| Sample::take(head, is_last, CsvSyntax::new(delimiter, has_quotes), skip);
        let has_quotes = wanted.has_quotes.unwrap_or(true);
        let delimiters = stated.map_or(DELIMITERS.map(Symbol::byte).to_vec(), |stated| vec![stated]);
        let samples: Vec<_> = delimiters.into_iter().map(|delimiter| take(Some(delimiter), has_quotes)).collect();
        let one_column = take(stated, has_quotes);

        let (sample, header) = match find_header(&samples, wanted)? {
            Some((sample, header)) if header.width == 1 => {
                refuse_joined_names(&samples, &sample.cells(header), header)?;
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
        let (mut syntax, names) = (sample.syntax, header.map(|header| sample.cells(header)));
        // A stray quote can hide every tab from the sample.
        let tab = Some(Symbol::byte(b'\t'));
        let may_have_tabs = syntax.delimiter == tab || (syntax.delimiter.is_none() && header.is_none());
        if wanted.has_quotes.is_none() && may_have_tabs {
            let of_data = || sample.width_of_lines().unwrap_or_else(|| take(tab, false).commonest_width().1);
            syntax.unquoted_width = Some(header.map_or_else(of_data, |header| header.width)).filter(|&width| width > 0);
        }
        syntax.may_split_characters =
            !wanted.is_encoding_named && syntax.delimiter.is_some_and(|own| may_be_trail_byte(own.first()));
        if let Some((SampledRow { row, .. }, names)) = header.zip(names.as_ref()).filter(|(_, names)| !names.is_utf8())
        {
            if let Some(name) = wanted.optional.iter().find(|name| !name.is_ascii() && names.find(name).is_empty()) {
                return Err(needs_encoding(row.start, name).into());
            }
            if let Some(delimiter) = syntax.delimiter.filter(|_| syntax.may_split_characters) {
                check_trail_bytes(head, row.start..row.end, delimiter.as_bytes())?;
            }
        }
        let preamble = header.map_or(sample.skipped, |header| header.row.end);
        Ok(Self { syntax, header: names, preamble, titles: sample.titles() })
    }

    /// The number of columns in the header, named or not.
    pub fn width(&self) -> Option<usize> {
        self.header.as_ref().map(Header::width)
    }

    /// Whether the rows of both files can stand in one.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let same_columns = self.header.iter().zip(&other.header).all(|(left, right)| left.agrees_with(right));
        same_columns && self.syntax.delimiter == other.syntax.delimiter
    }
}

/// The delimiter in Excel's first line `sep=;`, which may be quoted, and gains empty cells when it is saved again.
fn announced_delimiter(head: &[u8]) -> Option<Symbol> {
    let line = &head[..memchr::memchr2(b'\r', b'\n', head).unwrap_or(head.len())];
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let delimiter = Symbol::read(rest).filter(|symbol| !b"\"\0".contains(&symbol.first()))?;
    let is_empty_cell =
        |byte| DELIMITERS.contains(byte) || b"\" ".contains(byte) || delimiter.as_bytes().contains(byte);
    (word.eq_ignore_ascii_case(b"sep=") && rest.iter().all(is_empty_cell)).then_some(delimiter)
}

/// The earliest row that holds the wanted names; if several delimiters give one, the widest.
fn find_header<'s, 'a>(
    samples: &'s [Sample<'a>],
    wanted: &Wanted<'_>,
) -> Result<Option<(&'s Sample<'a>, &'s SampledRow)>, Fault> {
    let holds_names = |cells: Header| {
        let holds = |name: &str| !cells.find(name).is_empty();
        if wanted.required.is_empty() {
            wanted.optional.iter().any(|name| holds(name))
        } else {
            wanted.required.iter().all(|(name, _)| holds(name))
        }
    };
    let candidates =
        |sample: &'s Sample<'a>| sample.candidates(wanted.skip.is_some()).filter(|row| holds_names(sample.cells(row)));
    let found = samples.iter().filter_map(|sample| Some((sample, candidates(sample).next()?)));
    let Some((sample, header)) = found.min_by_key(|(_, header)| (header.row.start, Reverse(header.width))) else {
        return Ok(None);
    };
    // Under a title such as "Sales", a header with a column of that name would be sorted in among the data.
    let is_rival = |rival: &&SampledRow| rival.row.start > header.row.start && rival.filled > header.filled;
    if let Some(rival) = samples.iter().flat_map(candidates).find(is_rival) {
        let problem = format!("this row could be the header, and so could row {}", header.number + 1);
        let mend = format!("add ⟦skip {}⟧ for this one, or ⟦skip {}⟧ for that", rival.number, header.number);
        return Err(Fault::new(ErrorCode::AmbiguousLayout, rival.row.start, problem).with_hint(mend));
    }
    Ok(Some((sample, header)))
}

/// The key `a,b` on the columns `a` and `b` must not pass as the one column `a,b`, and order whole rows as text.
fn refuse_joined_names(samples: &[Sample<'_>], names: &Header, header: &SampledRow) -> Result<(), Fault> {
    let is_split = |split: &SampledRow| split.row.start == header.row.start && split.filled > 1;
    let rival = samples.iter().find(|sample| sample.rows.iter().any(is_split) && sample.regularity() > 1);
    let Some(delimiter) = rival.and_then(|sample| sample.syntax.delimiter) else { return Ok(()) };
    let (name, delimiter) = (quoted(names.names().next().unwrap_or_default()), quoted(delimiter.as_bytes()));
    let problem = format!("{name} could be one column, or several parted by {delimiter}");
    Err(Fault::new(ErrorCode::AmbiguousLayout, header.row.start, problem).with_hint(
        "part several keys with ; as in ⟦by a;b⟧, or for one column set ⟦delimiter⟧ to a character that the file lacks",
    ))
}

fn most_regular<'s, 'a>(samples: &'s [Sample<'a>]) -> Result<Option<&'s Sample<'a>>, Fault> {
    let best = samples.iter().map(Sample::regularity).max().filter(|&best| best > 0);
    let mut winners = samples.iter().filter(|sample| Some(sample.regularity()) == best);
    match (winners.next(), winners.next()) {
        (Some(first), Some(second)) => {
            let [first, second] = [first, second]
                .map(|sample| sample.syntax.delimiter.map(|own| quoted(own.as_bytes())).unwrap_or_default());
            let problem = format!("the delimiter could be {first} or {second}");
            Err(Fault::new(ErrorCode::AmbiguousLayout, 0, problem).with_hint("say which with ⟦delimiter⟧"))
        }
        (winner, _) => Ok(winner),
    }
}

fn needs_encoding(at: usize, name: &str) -> Fault {
    let problem = format!("the header is not UTF-8, so the column {} cannot be found", quoted(name));
    Fault::new(ErrorCode::BadEncoding, at, problem).with_hint("name the encoding, such as ⟦encoding windows-1252⟧")
}

/// Why no row is the header.
fn no_header(mut samples: Vec<Sample<'_>>, head: &[u8], wanted: &Wanted<'_>) -> Halt {
    let missing_in = |cells: &Header| wanted.required.iter().filter(|(name, _)| cells.find(name).is_empty()).count();
    let candidates =
        samples.iter().flat_map(|sample| sample.candidates(wanted.skip.is_some()).map(|row| (sample.cells(row), row)));
    let likeliest = candidates.min_by_key(|(cells, row)| (missing_in(cells), Reverse(row.filled), row.row.start));
    let Some((cells, SampledRow { row, width, .. })) = likeliest else {
        let no_rows = || Fault::malformed(head.len(), "the input has no header row").into();
        return samples.swap_remove(0).halt.unwrap_or_else(no_rows);
    };
    let (name, if_absent) =
        wanted.required.iter().copied().find(|(name, _)| cells.find(name).is_empty()).unwrap_or_default();
    if !name.is_ascii() && !cells.is_utf8() {
        return needs_encoding(row.start, name).into();
    }
    let columns: Vec<_> = cells.names().map(String::from_utf8_lossy).collect();
    let near = nearest(name, columns.iter().map(AsRef::as_ref), 5);
    let mut rows = samples.iter().flat_map(|sample| sample.rows.iter().map(move |row| (sample, row)));
    // Only the likeliest mend is offered: each of the others would make the run pass with a wrong order.
    let mend = if let Some((_, row)) = rows.find(|(sample, row)| missing_in(&sample.cells(row)) == 0) {
        format!("if row {} is the header, add ⟦skip {}⟧", row.number + 1, row.number)
    } else if *width == 1 && columns[0].contains(name) {
        "if this row has several columns, say what parts them with ⟦delimiter⟧".to_owned()
    } else if name.contains(['/', '[', '|']) {
        "a name with / [ or | goes in quotes, as in ⟦by \"In / Out\"⟧".to_owned()
    } else if let Some(meant) = near.first().filter(|near| likeness(name, near) >= MISSPELT) {
        format!("did you mean {}?", quoted(meant))
    } else if columns.iter().any(|column| looks_like_data(column)) {
        "if this row is data, add ⟦header false⟧ and name columns as #1, #2".to_owned()
    } else if *width == 1 {
        "if this row is a title, say how many rows are above the header with ⟦skip⟧".to_owned()
    } else {
        if_absent.to_owned()
    };
    let near: Vec<_> = near.into_iter().map(quoted).collect();
    let problem = format!("there is no column {}; the nearest are {}", quoted(name), near.join(", "));
    Fault::new(ErrorCode::FieldNotFound, row.start, problem).with_hint(mend).into()
}

/// Whether a cell is a number or a date, and no year, which often names a column.
fn looks_like_data(cell: &str) -> bool {
    let is_year = matches!(cell.trim().parse(), Ok(1900..2100));
    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic) && !is_year
}
