//! Recognises a row of totals, which a sort would put among the data.

/// Words that make a total of a short label that they begin or end, as in `Total assets` and `Account Total`.
const WORDS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "totale",
    "totales",
    "totali",
    "totais",
    "totaux",
    "totaal",
    "totalt",
    "gesamt",
    "insgesamt",
    "summe",
    "gesamtsumme",
    "endsumme",
    "zwischensumme",
    "gesamtergebnis",
    "gesamtbetrag",
    "eindtotaal",
    "totalsumma",
    "razem",
    "ogółem",
    "celkem",
    "yhteensä",
    "összesen",
    "toplam",
    "ukupno",
    "итого",
    "итог",
    "всего",
    "разом",
    "σύνολο",
    "合计",
    "合計",
    "总计",
    "總計",
    "総計",
    "小计",
    "小計",
    "합계",
    "총계",
];
/// Words that are also names, and so count only as a whole label.
const LABELS: &[&str] = &["sum", "sums", "suma", "summa", "soma", "somma", "somme", "grandtotal"];
/// What exports put in the cells of a total that have no sum.
const PLACEHOLDERS: &[&str] = &["", "n/a", "na", "null"];
const MOST_WORDS: usize = 5;

/// Whether one of the cells labels the row as a total, and all others are numbers or empty.
#[cold]
pub(super) fn is_total(cells: impl Iterator<Item = Vec<u8>>) -> bool {
    let (mut has_label, mut has_number) = (false, false);
    for cell in cells {
        let cell = String::from_utf8_lossy(&cell);
        let cell = cell.trim().trim_matches(['-', '–', '—', '*']);
        if is_row_count(cell) {
            (has_label, has_number) = (true, true);
        } else if is_label(cell) {
            has_label = true;
        } else if is_amount(cell) {
            has_number = true;
        } else if !PLACEHOLDERS.contains(&&*cell.to_lowercase()) {
            return false;
        }
    }
    has_label && has_number
}

/// The likely mend for a bad value in the row that `text` begins with. Any other would sort a total among the data.
pub(in crate::format) fn hint_for_row(text: &[u8]) -> Option<&'static str> {
    let cells = text[..text.len().min(256)].split(|byte| b",;|\t\r\n".contains(byte));
    let first = cells.map(String::from_utf8_lossy).find(|cell| cell.contains(char::is_alphanumeric))?;
    is_label(&first)
        .then_some("if this is a row of totals, keep it and the rows after it in place with ⟦footer 1⟧ or more")
}

/// Whether a cell is what a database's shell prints below a result, such as `(3 rows affected)`.
fn is_row_count(cell: &str) -> bool {
    let Some((count, rest)) = cell.strip_prefix('(').unwrap_or(cell).split_once(" row") else { return false };
    let ending = rest.strip_prefix("(s)").or(rest.strip_prefix('s')).unwrap_or(rest);
    count.parse::<u64>().is_ok() && [")", " affected)", " selected."].contains(&ending)
}

fn is_label(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let words: Vec<_> = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_marked = |word: Option<&&str>| word.is_some_and(|word| WORDS.contains(word));
    // `total@example.com` and `total.csv` are data.
    let is_code = cell.contains(['@', '_']) || cell.trim_end_matches('.').contains('.') && !cell.contains(' ');
    match words[..] {
        _ if is_code => false,
        [only] if LABELS.contains(&only) => true,
        ["sum", "of" | "total", ..] => true,
        _ => words.len() <= MOST_WORDS && (is_marked(words.first()) || is_marked(words.last())),
    }
}

/// Whether a cell is one number, perhaps with a sign, a currency or a unit. A date or a code such as `B10` is none.
fn is_amount(cell: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let Some((first, last)) = cell.find(is_digit).zip(cell.rfind(is_digit)) else { return false };
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
    let (before, digits, after) = (&cell[..first], &cell[first..=last], &cell[last + 1..]);
    let is_code = before.ends_with(char::is_alphabetic) && letters(before) != 3;
    let is_date = digits.split('.').count() == 3 && digits.split('.').nth(1).is_some_and(|month| month.len() <= 2);
    digits.chars().all(|c| is_digit(c) || c.is_whitespace() || ".,'’:".contains(c))
        && letters(before) + letters(after) <= 3
        && !(is_code || is_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(row: &str) -> bool {
        is_total(row.split('|').map(|cell| cell.as_bytes().to_vec()))
    }

    #[test]
    fn a_total_has_a_label_and_only_numbers_besides() {
        for row in [
            "Total|5",
            "|Grand total:|1.149,90 €",
            "Account Total|--|N/A|$4,000.00|(3.5%)",
            "SUMME||CHF 9",
            "合計|7",
            "(3 rows affected)",
            "(1 row)",
            "9 rows selected.",
        ] {
            assert!(judge(row), "{row}");
        }
        for row in
            ["Total", "Total|Paris|5", "TotalEnergies|5", "Dim Sum|5", "Total|2024-01-31|5", "Total|B10|5", "3 rows"]
        {
            assert!(!judge(row), "{row}");
        }
    }
}
