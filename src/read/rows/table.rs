//! Binds a program's transactions and fields to the rows of one input.

use super::columns;
use super::row_format::RowFormat;
use super::row_types::{ROOT, RowTypes};
use super::selector::{PlainPicks, Selectors};
use super::type_name::RowName;
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, ErrorKind, Fault, Result};
use crate::format::csv::Layout;
use crate::format::edi::{Interchange, Standard};
use crate::format::fixed::{FixedRows, RecordEnd};
use crate::format::rows::{Pick, Rows};
use crate::format::{Format, Halt, line_end_length};
use crate::job::InputSettings;
use crate::job::path::{Condition, Followers, Select};
use crate::key::{Encoder, KeyType};
use crate::read::program::{Field, Program};
use crate::read::{Document, Position};

/// How the rows of an input are split.
#[derive(Clone, Debug)]
pub(in crate::read) enum RowSyntax {
    Csv(Layout),
    Fixed {
        record_end: RecordEnd,
        preamble: usize,
    },
    /// With the state at the start of the input.
    Edi(Interchange),
}

/// What the start of an input shows, for any program.
#[derive(Clone, Debug)]
pub(in crate::read) struct InputLayout {
    pub syntax: RowSyntax,
    /// The format that it more likely has, if it is read as CSV.
    likelier_format: Option<Format>,
    has_byte_order_mark: bool,
}

/// Where the values of a field are.
#[derive(Clone, Copy, Debug)]
pub(super) struct FieldSource {
    pub field: usize,
    pub selector: usize,
    /// Set if the selector is no more than that.
    pub picks: Option<PlainPicks>,
    pub slot: usize,
    /// Its key reads numbers, and leaves their decimal mark to the input.
    pub is_numeric: bool,
}

#[derive(Debug)]
pub(in crate::read) struct Table {
    pub shown: InputLayout,
    /// No cell past this many may be filled.
    pub(super) width: usize,
    pub(super) footer: usize,
    /// Where a row has its type, if rows have types.
    pub(super) type_pick: Option<Pick>,
    pub(super) types: RowTypes,
    pub(super) selectors: Selectors,
    /// One for each field of the program, and for each transaction the fields whose values are read.
    pub(super) sources: Vec<FieldSource>,
    pub(super) read_fields: Vec<Vec<FieldSource>>,
    /// The fields that exist whatever the rows hold.
    pub(super) known_fields: Vec<usize>,
    /// The transaction of every row, if rows neither nest nor take tests.
    pub(super) plain: Option<usize>,
    pub(super) refuses_total: bool,
    /// A row could come to stand where a byte order mark would.
    pub(super) refuses_marks: bool,
    /// Tells which values are null.
    pub(super) nulls: Encoder,
}

/// The row types and selectors that the job names. They do not depend on the input.
struct Paths {
    types: RowTypes,
    selectors: Selectors,
    /// For each field.
    field_selectors: Vec<usize>,
}

impl Table {
    pub fn new(document: &mut Document<'_>, program: &Program, settings: &InputSettings) -> Result<Self> {
        let likelier_format = Format::mistaken_for_csv(document.head().0)
            .filter(|_| document.format == Format::Csv && settings.format.is_none() && settings.delimiter.is_none());
        Self::of_document(document, program, settings, likelier_format).map_err(|error| {
            let is_empty = error.code() == ErrorCode::PathNotFound && document.is_formless;
            let empty = || Error::new(ErrorCode::Malformed, "the input is empty");
            let error = if is_empty { empty() } else { advise(error, likelier_format) };
            if error.code() == ErrorCode::InvalidJob {
                error
            } else {
                error.or_at(|| Position::default().in_file(&document.name))
            }
        })
    }

    fn of_document(
        document: &mut Document<'_>,
        program: &Program,
        settings: &InputSettings,
        likelier_format: Option<Format>,
    ) -> Result<Self> {
        let paths = Paths::new(program, settings)?;
        let syntax = match RowFormat::of(program.format)? {
            RowFormat::Edi(standard) => RowSyntax::Edi(Interchange::new(standard, document.encoding.is_named())),
            RowFormat::Fixed => columns::from_head(document, |head, is_last| fixed_syntax(head, is_last, settings))?,
            RowFormat::Csv => {
                let fields = program.fields.iter().zip(&paths.field_selectors);
                let unread: Vec<_> = fields.filter(|(field, _)| !is_read(field)).map(|(_, &own)| own).collect();
                let layout = columns::detect(document, &paths.selectors, &unread, settings)?;
                if likelier_format.is_some() && layout.syntax.delimiter.is_none() {
                    columns::expect_one_column(&paths.selectors)?;
                }
                RowSyntax::Csv(layout)
            }
        };
        let shown = InputLayout { syntax, likelier_format, has_byte_order_mark: !document.encoding.bom().is_empty() };
        let mut table = Self::assemble(shown, paths, program, settings).map_err(|fault| document.refuse(fault))?;
        if settings.footer.is_none() {
            expect_no_fence(document.head().0, table.preamble()).map_err(|fault| document.refuse(fault))?;
        }
        // Headers may differ in unnamed columns at their ends. Any other difference is refused later, as such.
        if let Some((joined, header)) = document.joined_width.zip(table.layout().and_then(|own| own.header.as_ref())) {
            table.width = table.width.min(joined.max(header.named_width()));
        }
        Ok(table)
    }

    /// The table of another program over the same input.
    pub fn for_program(&self, program: &Program, settings: &InputSettings) -> Result<Self, Fault> {
        let paths = Paths::new(program, settings).map_err(|error| error.at_offset(0))?;
        Self::assemble(self.shown.clone(), paths, program, settings)
    }

    fn assemble(shown: InputLayout, paths: Paths, program: &Program, settings: &InputSettings) -> Result<Self, Fault> {
        let Paths { types, mut selectors, field_selectors } = paths;
        let layout = if let RowSyntax::Csv(layout) = &shown.syntax { Some(layout) } else { None };
        let header = layout.and_then(|layout| layout.header.as_ref());
        columns::bind(&mut selectors, header)?;
        for test in &mut selectors.tests {
            test.is_known = test.alternatives.iter().any(|&own| columns::is_known(&selectors.all[own], header));
        }
        columns::expect_tested(&selectors)?;
        let bind = |(index, (field, &selector)): (usize, (&Field, &usize))| FieldSource {
            field: index,
            selector,
            picks: selectors.plain_picks(selector),
            slot: field.slot,
            is_numeric: field.encoder.as_deref().is_some_and(takes_decimal_mark),
        };
        let sources: Vec<_> = program.fields.iter().zip(&field_selectors).enumerate().map(bind).collect();
        let read_of = |fields: std::ops::Range<usize>| {
            sources[fields].iter().copied().filter(|source| is_read(&program.fields[source.field])).collect()
        };
        let is_known = |&field: &usize| {
            // A test for a value that no row has leaves the field with nothing.
            let selector = &selectors.all[field_selectors[field]];
            let asks_for_value = |test: usize| matches!(selectors.tests[test].written.condition, Condition::Equals(_));
            columns::is_known(selector, header) && !selector.start_test.is_some_and(asks_for_value)
        };
        let type_pick = match (&shown.syntax, settings.type_column) {
            (RowSyntax::Edi(_), _) => Some(Pick::Nth(0)),
            (RowSyntax::Csv(_), column) => column.map(|number| Pick::Nth(number - 1)),
            (RowSyntax::Fixed { .. }, column) => column
                .map(|first| Pick::Characters(first - 1, (first - 1).saturating_add(settings.type_width.unwrap_or(1)))),
        };
        let only_type = types.child(ROOT, RowName::default()).map(|own| &types[own]).filter(|_| type_pick.is_none());
        let is_sorted = program.mode.handed_over().is_none();
        let mut table = Self {
            width: layout.and_then(Layout::width).unwrap_or(usize::MAX),
            footer: settings.footer.filter(|_| !matches!(shown.syntax, RowSyntax::Edi(_))).unwrap_or(0),
            type_pick,
            read_fields: program.transactions.iter().map(|transaction| read_of(transaction.fields.clone())).collect(),
            known_fields: (0..program.fields.len()).filter(is_known).collect(),
            plain: only_type.filter(|own| own.tests.is_empty()).map(|own| own.candidates[0].transaction),
            refuses_total: only_type.is_some() && is_sorted && settings.footer.is_none(),
            refuses_marks: !shown.has_byte_order_mark || program.mode.extracted().is_some(),
            nulls: Encoder::label(settings.null.clone()),
            sources,
            shown,
            types,
            selectors,
        };
        table.refuses_marks &= table.preamble() == 0;
        Ok(table)
    }

    /// The layout of CSV.
    pub fn layout(&self) -> Option<&Layout> {
        if let RowSyntax::Csv(layout) = &self.shown.syntax { Some(layout) } else { None }
    }

    /// Where a fixed-width record ends.
    pub fn record_end(&self) -> Option<RecordEnd> {
        if let RowSyntax::Fixed { record_end, .. } = self.shown.syntax { Some(record_end) } else { None }
    }

    /// Whether any row can begin a record.
    pub fn has_plain_rows(&self) -> bool {
        self.type_pick.is_none()
    }

    /// The end of the last row above the data.
    pub(super) fn preamble(&self) -> usize {
        match &self.shown.syntax {
            RowSyntax::Csv(layout) => layout.preamble,
            RowSyntax::Fixed { preamble, .. } => *preamble,
            RowSyntax::Edi(_) => 0,
        }
    }

    /// `fault`, with a better mend if the input is probably not CSV.
    #[cold]
    pub(super) fn advised(&self, fault: Fault) -> Fault {
        let at = fault.at;
        advise(fault.into_error(), self.shown.likelier_format).at_offset(at)
    }
}

/// Names the likelier format in place of the mend.
fn advise(error: Error, likelier_format: Option<Format>) -> Error {
    let Some(format) = likelier_format.filter(|_| error.kind() != ErrorKind::System) else { return error };
    let or_else = if error.code() == ErrorCode::InvalidJob {
        ". If it is CSV, add ⟦header true⟧ or ⟦header false⟧"
    } else {
        ""
    };
    let title = format.descriptor().title;
    error.with_hint(format!("this is read as CSV, but looks like {title}: add ⟦format {format}⟧{or_else}"))
}

/// Refuses a Markdown fence above the data or in its first row, since the closing one would be sorted as a row.
fn expect_no_fence(head: &[u8], preamble: usize) -> Result<(), Fault> {
    let above = &head[..head.len().min(preamble + "\r\n```".len())];
    let starts_line = |&at: &usize| at == 0 || matches!(above[at - 1], b'\r' | b'\n');
    let Some(at) = memchr::memmem::find_iter(above, b"```").find(starts_line) else { return Ok(()) };
    Err(Fault::new(ErrorCode::AmbiguousLayout, at, "the rows stand in a Markdown fence, whose end would be sorted too")
        .with_hint("remove the lines with ``` and any text around them, or keep them with ⟦skip⟧ and ⟦footer⟧"))
}

fn is_read(field: &Field) -> bool {
    field.encoder.is_some()
}

fn takes_decimal_mark(encoder: &Encoder) -> bool {
    use KeyType::{Auto, Double, Float, Integer, Number};
    let spec = encoder.spec();
    matches!(encoder.key_type(), Auto | Number | Integer | Double | Float)
        && spec.decimal.is_none()
        && spec.extract.is_none()
}

fn fixed_syntax(head: &[u8], is_last: bool, settings: &InputSettings) -> Result<RowSyntax, Halt> {
    let record_end = RecordEnd::of(head, settings.record_length);
    let (mut rows, mut preamble) = (FixedRows::new(head, 0, record_end, is_last), 0);
    // An empty first line is a row that the splitter takes for the line end before the second.
    for _ in usize::from(line_end_length(head) > 0)..settings.skip.unwrap_or(0) {
        let Some(row) = rows.next()? else { break };
        preamble = row.end;
    }
    Ok(RowSyntax::Fixed { record_end, preamble })
}

impl Paths {
    fn new(program: &Program, settings: &InputSettings) -> Result<Self> {
        let standard = Standard::of(program.format);
        let has_types = standard.is_some() || settings.type_column.is_some();
        let (mut types, mut selectors) = (RowTypes::new(), Selectors::new(program.format, has_types));
        let mut placed = Vec::new();
        if let Some(standard) = standard {
            check_messages(program, standard)?;
            types.ensure(ROOT, standard.message_tags()[0].as_bytes());
        }
        for index in 0..program.transactions.len() {
            if has_types || is_of_untyped_rows(program, index)? {
                placed.push((index, types.place(program, index, &mut selectors)?));
            }
        }
        let mut field_selectors = Vec::new();
        for (index, field) in program.fields.iter().enumerate() {
            let first_test = selectors.tests.len();
            field_selectors.push(selectors.add(&field.path, (!field.optional).then_some(field.if_absent))?);
            for test in &mut selectors.tests[first_test..] {
                test.in_program =
                    program.tests.iter().position(|own| own.field == Some(index) && own.written == test.written);
            }
        }
        for &(index, own) in &placed {
            types.add_list_settings(program, index, own)?;
        }
        // In EDI a segment needs no name, and only the job can say which loop has it.
        for &(index, own) in placed.iter().filter(|_| standard.is_none()) {
            for field in program.transactions[index].fields.clone() {
                types.add_reached(own, field_selectors[field], &selectors);
            }
            let late_tests: Vec<_> = types[own].candidates.iter().filter_map(|candidate| candidate.late_test).collect();
            for &selector in late_tests.iter().flat_map(|&test| &selectors.tests[test].alternatives) {
                types.add_reached(own, selector, &selectors);
            }
        }
        types.find_captured(program);
        Ok(Self { types, selectors, field_selectors })
    }
}

/// Whether rows without types can be the records of a transaction. Fails if they cannot, but must.
fn is_of_untyped_rows(program: &Program, transaction: usize) -> Result<bool> {
    let (plan, title) = (&program.transactions[transaction].plan, program.format.descriptor().title);
    if matches!(plan.with, Some(Followers::Named(_))) && plan.is_top_list() {
        return Err(Error::job("⟦with⟧ names row types, and these rows have none")
            .with_hint("add ⟦type-column⟧, or use ⟦with *⟧ with a test, as in ⟦at .[Title]⟧"));
    }
    if plan.is_top_list() || plan.optional {
        return Ok(plan.is_top_list());
    }
    let path = excerpt(plan.path.to_string());
    let problem = format!("the path {path} matches nothing: this is read as {title}, whose rows have the path \".\"");
    Err(Error::new(ErrorCode::PathNotFound, problem)
        .with_hint("for rows of several types, add ⟦type-column⟧; for another format, ⟦format⟧"))
}

/// Refuses what would make the messages of an interchange false.
fn check_messages(program: &Program, standard: Standard) -> Result<()> {
    let (title, [message, _]) = (program.format.descriptor().title, standard.message_tags());
    if program.max_errors.is_some() {
        return Err(
            Error::job(format!("⟦errors⟧ would falsify the control counts of {title}")).with_hint("leave it out")
        );
    }
    if program.mode.extracted().is_some() {
        return Err(Error::job(format!(
            "{title} has control counts, which joining inputs or relinking records would falsify"
        ))
        .with_hint("sort each input on its own"));
    }
    for plan in program.transactions.iter().filter(|own| !own.is_implicit).map(|own| &own.plan) {
        let name = |select: &Select| if let Select::Name(name) = select { Some(name.trim().to_owned()) } else { None };
        let mut names = plan.path.steps.iter().map(|step| name(&step.select));
        if names.next().flatten().as_deref() != Some(message) && (plan.is_top_list() || !plan.optional) {
            let path = excerpt(plan.path.to_string());
            let inner = if plan.is_top_list() { "NAME" } else { path.trim_start_matches('/') };
            return Err(Error::new(
                ErrorCode::PathNotFound,
                format!("the path {path} matches nothing: in {title}, paths start at {message}"),
            )
            .with_hint(format!("use ⟦at {message}⟧ for the messages, or ⟦at {message}/{inner}⟧ for a loop in each")));
        }
        plan.check_keeps_counts(program.format)?;
        let followers = if let Some(Followers::Named(names)) = &plan.with { &names[..] } else { &[] };
        if let Some(tag) =
            names.flatten().chain(followers.iter().cloned()).find(|tag| standard.is_envelope(tag.as_bytes()))
        {
            return Err(Error::job(format!("{} is part of an envelope, and cannot be in a loop", excerpt(tag)))
                .with_hint("leave it out: it stays in its place"));
        }
    }
    Ok(())
}
