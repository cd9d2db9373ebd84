//! One tree of orders, lines and notes is written in each format, and must come back as the sorted tree is written.

use std::cmp::Reverse;

use nestsort::ErrorKind;

use super::edi::ISA;
use crate::model::dice::{Dice, for_all};
use crate::model::run::{Bytes, File, Setup, job};

/// They hold every separator that a spelling may choose, or a character that begins as one does.
const TEXTS: [&str; 10] = ["b", "a", "a?", "??", "a'+:", "é", "©←", "§→…", "ST", "a,\"b"];

#[derive(Clone)]
struct Line {
    text: &'static str,
    quantity: usize,
    notes: Vec<&'static str>,
}

#[derive(Clone)]
struct Order {
    number: usize,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Csv,
    FixedLines,
    FixedLength,
    X12,
    Edifact,
}

struct Style {
    spelling: Spelling,
    /// The terminator, and the separators of elements and of components, and the release character.
    separators: [char; 4],
    line_end: &'static str,
}

impl Style {
    fn roll(dice: &mut Dice, spellings: &[Spelling]) -> Self {
        let spelling = dice.pick(spellings);
        let separators = match spelling {
            Spelling::X12 => dice.pick(&[['~', '*', '>', ' '], ['‥', '¦', '↑', ' '], ['\n', '\u{1d}', '\\', ' ']]),
            _ => {
                dice.pick(&[['\'', '+', ':', '?'], ['…', '§', '→', '?'], ['\'', '→', '§', '…'], ['\n', '+', ':', '§']])
            }
        };
        let line_end = match spelling {
            Spelling::Csv | Spelling::FixedLines => dice.pick(&["\n", "\r\n", "\r"]),
            Spelling::FixedLength => "",
            Spelling::X12 | Spelling::Edifact => dice.pick(&["", "\n", "\r\n"]),
        };
        Self { spelling, separators, line_end }
    }

    fn order_type(&self) -> &'static str {
        if self.spelling == Spelling::Edifact { "UNH" } else { "ST" }
    }

    /// The flags for the format, and the fields of a row's text and number.
    fn flags(&self) -> [&'static str; 3] {
        match self.spelling {
            Spelling::Csv => ["--delimiter , --type-column 1 ", "#2", "#3"],
            Spelling::FixedLines => ["--format fixed --type-column 1-3 ", "#4-8", "#9-11"],
            Spelling::FixedLength => ["--record-length 11 --type-column 1-3 ", "#4-8", "#9-11"],
            Spelling::X12 => ["--format x12 ", "#1", "#2/#2"],
            Spelling::Edifact => ["--format edifact ", "#1", "#2/#2"],
        }
    }

    fn row(&self, name: &str, text: &str, number: usize) -> String {
        let [terminator, element, component, release] = self.separators;
        let is_released = |own: &char| self.spelling == Spelling::Edifact && self.separators.contains(own);
        let released: String = text
            .chars()
            .flat_map(|own| Some(own).filter(is_released).map(|_| release).into_iter().chain([own]))
            .collect();
        let row = match self.spelling {
            Spelling::Csv => format!("{name},\"{}\",{number}", text.replace('"', "\"\"")),
            Spelling::FixedLines | Spelling::FixedLength => format!("{name:3}{text:5}{number:3}"),
            _ => format!("{name}{element}{released}{element}{released}{component}{number}{terminator}"),
        };
        row + self.line_end
    }

    fn write(&self, orders: &[Order]) -> String {
        let [terminator, element, component, release] = self.separators;
        let (mut text, ends) = match self.spelling {
            Spelling::X12 => {
                let declare = |own| {
                    [('~', terminator), ('*', element), (':', component)]
                        .iter()
                        .find(|pair| pair.0 == own)
                        .map_or(own, |pair| pair.1)
                };
                (
                    ISA.chars().map(declare).collect::<String>() + self.line_end + &self.row("GS", "", 0),
                    &["SE", "GE", "IEA"][..],
                )
            }
            Spelling::Edifact => (
                format!("UNA{component}{element}.{release} {terminator}") + &self.row("UNB", "", 0),
                &["UNT", "UNZ"][..],
            ),
            _ => (String::new(), &[][..]),
        };
        for order in orders {
            text += &self.row(self.order_type(), "", order.number);
            for line in &order.lines {
                text += &self.row("LIN", line.text, line.quantity);
                text.extend(line.notes.iter().map(|note| self.row("NTE", note, 0)));
            }
            text.extend(ends.first().map(|end| self.row(end, "", 0)));
        }
        text.extend(ends.iter().skip(1).map(|end| self.row(end, "", 0)));
        text
    }
}

fn roll_orders(dice: &mut Dice, most: usize) -> Vec<Order> {
    let line = |dice: &mut Dice| Line {
        text: dice.pick(&TEXTS),
        quantity: dice.below(12),
        notes: (0..dice.below(3)).map(|_| dice.pick(&TEXTS)).collect(),
    };
    let order =
        |dice: &mut Dice| Order { number: dice.below(12), lines: (0..dice.below(5)).map(|_| line(dice)).collect() };
    (0..=dice.below(most)).map(|_| order(dice)).collect()
}

/// Chooses keys, sorts by them, and returns the flags that say the same.
fn sort(dice: &mut Dice, style: &Style, orders: &mut [Order]) -> String {
    let ([format, text, number], order) = (style.flags(), style.order_type());
    let sum = |order: &Order, test: fn(&Line) -> bool| {
        order.lines.iter().filter(|line| test(line)).map(|line| line.quantity).reduce(|sum, next| sum + next)
    };
    let order_key = match dice.below(4) {
        0 => {
            orders.sort_by_key(|order| Reverse(order.number));
            format!("{number}(desc)")
        }
        1 => {
            orders.sort_by_key(|order| sum(order, |line| line.text != "a?"));
            format!("LIN[{text}!=a?]/{number}(sum,optional)")
        }
        2 => {
            orders.sort_by_key(|order| sum(order, |line| line.notes.last() == Some(&"é")));
            format!("LIN[NTE[-1]/{text}=é]/{number}(sum,optional)")
        }
        _ => {
            orders.sort_by_key(|order| order.lines.iter().flat_map(|line| line.notes.iter().copied()).max());
            format!("LIN/NTE/{text}(text,max,optional)")
        }
    };
    let choice = dice.below(3);
    for lines in orders.iter_mut().map(|order| &mut order.lines) {
        match choice {
            0 => lines.sort_by_key(|line| line.text),
            1 => lines.sort_by_key(|line| line.quantity),
            _ => lines.sort_by_key(|line| line.notes.get(1).copied()),
        }
    }
    let line_key = [format!("{text}(text)"), number.to_owned(), format!("NTE[2]/{text}(text,optional)")];
    format!("{format}--at {order} --by {order_key} --at {order}/LIN --optional --by {} --with NTE", line_key[choice])
}

#[test]
fn every_format_of_rows_agrees_with_the_sorted_tree() {
    use Spelling::*;
    for_all(400, |dice| {
        let (style, mut orders) =
            (Style::roll(dice, &[Csv, FixedLines, FixedLength, X12, Edifact]), roll_orders(dice, 12));
        let input = [File::new("in", style.write(&orders))];
        let (flags, setup) = (sort(dice, &style, &mut orders), dice.setup());
        let sorted = setup.outcome(&job(&flags), &input).map(|(output, _)| output);
        assert_eq!(sorted, Ok(Bytes(style.write(&orders).into())), "{flags}\n{input:?}\n{setup:?}");
    });
}

#[test]
fn an_interchange_that_is_cut_at_any_byte_is_refused() {
    for_all(12, |dice| {
        let (style, mut orders) = (Style::roll(dice, &[Spelling::X12, Spelling::Edifact]), roll_orders(dice, 2));
        let (input, flags) = (style.write(&orders), sort(dice, &style, &mut orders));
        let (job, setup) = (job(&flags), Setup::batches(1 + dice.below(200), 1));
        for length in 0..input.len() - style.line_end.len() {
            let cut = [File::new("in", &input.as_bytes()[..length])];
            assert_eq!(setup.outcome(&job, &cut).map_err(|(kind, _)| kind), Err(ErrorKind::Data), "{cut:?}");
        }
    });
}
