//! Keys as `--by` writes them: `name(a);Total(desc,number,nulls=last)`.

use serde::de::DeserializeOwned;

use super::{FieldSpec, words};
use crate::error::Fault;
use crate::error::text::{excerpt, quoted};
use crate::job::path::{Cursor, Path, Select, Test};
use crate::key::{Aggregate, Direction, KeyType};

type Switch = fn(&mut FieldSpec);
type Setter = fn(&mut FieldSpec, &mut Cursor) -> Result<(), Fault>;

/// The words that stand alone, besides directions, types and aggregates.
const SWITCHES: [(&str, Switch); 5] = [
    ("trim", |field| field.trim = true),
    ("ignore-case", |field| field.ignore_case = true),
    ("ignore-accents", |field| field.ignore_accents = true),
    ("any-unit", |field| field.any_unit = true),
    ("optional", |field| field.optional = true),
];

/// The words that take a value.
const SETTERS: [(&str, Setter); 12] = [
    ("nulls=", |field, cursor| choice(cursor).map(|nulls| field.nulls = nulls)),
    ("locale=", |field, cursor| text(cursor).map(|locale| field.locale = Some(locale))),
    ("order=", |field, cursor| texts(cursor).map(|order| field.order = order)),
    ("order-file=", |field, cursor| text(cursor).map(|path| field.order_file = Some(path.into()))),
    ("split=", |field, cursor| text(cursor).map(|separator| field.split = Some(separator))),
    ("extract=", |field, cursor| pattern(cursor).map(|pattern| field.extract = Some(pattern))),
    ("default=", |field, cursor| text(cursor).map(|default| field.default = Some(default))),
    ("negative-if=", |field, cursor| test(cursor).map(|test| field.negative_if = Some(test))),
    ("format=", |field, cursor| text(cursor).map(|format| field.format = Some(format))),
    ("zone=", |field, cursor| text(cursor).map(|zone| field.zone = Some(zone))),
    ("decimal=", |field, cursor| choice(cursor).map(|mark| field.decimal = Some(mark))),
    ("invalid=", |field, cursor| choice(cursor).map(|invalid| field.invalid = invalid)),
];

const NO_VALUE: [&str; 2] = ["a value is missing here", "write one, or remove the word"];
const NO_TEXT: [&str; 2] =
    ["a text is missing here", "remove the extra |, and place empty values with nulls= or default="];

/// The keys in `text`, each with a name and no number yet, and the faults of those that cannot be read.
pub(super) fn parse(text: &str) -> (Vec<(String, FieldSpec)>, Vec<Fault>) {
    let (mut keys, mut faults) = (Vec::new(), Vec::new());
    let mut cursor = Cursor::new(text);
    loop {
        match key(&mut cursor) {
            Ok(key) => keys.push(key),
            Err(fault) => {
                faults.push(fault);
                // After an odd quote or bracket, a semicolon may not be the end of the key.
                if cursor.until(&[';']).contains(['"', '\'', '[']) {
                    break;
                }
            }
        }
        if !cursor.eat(";") || cursor.peek().is_none() {
            break;
        }
    }
    (keys, faults)
}

fn key(cursor: &mut Cursor) -> Result<(String, FieldSpec), Fault> {
    if matches!(cursor.peek(), None | Some(';')) {
        return Err(cursor.fault("a key is missing here").with_hint("name a field, as in 'Customer;Total(d)'"));
    }
    let (start, mut ahead) = (cursor.offset(), *cursor);
    let whole = ahead.until(&[';']);
    let path = Path::read(cursor)?;
    let written = cursor.since(start);
    let mut field = FieldSpec { path: Some(written.to_owned()), ..FieldSpec::default() };
    if cursor.eat("(") {
        if cursor.peek() == Some(')') {
            return Err(cursor.fault("the brackets are empty").with_hint(instead_of_function(written)));
        }
        brackets(cursor, &mut field, start)?;
    }
    if !matches!(cursor.peek(), None | Some(';')) {
        return Err(Path::stray(cursor, without_words(whole)));
    }
    Ok((name_of(&path, written), field))
}

/// The name of the key whose field is `path`: a lone name without its quotes, or else the path as it was written.
pub(super) fn name_of(path: &Path, written: &str) -> String {
    match path.only_select() {
        Some(Select::Name(name)) => name.clone(),
        _ => written.to_owned(),
    }
}

/// What to write for `name()`, which looks like a function of XPath.
fn instead_of_function(written: &str) -> String {
    match written {
        "name" | "local-name" => {
            format!("write #name for the record's own name, or {written} for its field of that name")
        }
        "position" => "write #position for the record's place, or position for its field of that name".into(),
        "text" | "string" | "number" => {
            format!("write . for the record's own value, or {written} for its field of that name")
        }
        _ => format!(
            "remove them; if they are part of the name, write {}",
            excerpt(Path::quote_name(&format!("{written}()")))
        ),
    }
}

/// A key's text without the brackets at its end, if they hold words for keys.
fn without_words(key: &str) -> &str {
    let holds_words = |rest| brackets(&mut Cursor::new(rest), &mut FieldSpec::default(), 0).is_ok();
    key.rsplit_once('(').filter(|(_, rest)| rest.ends_with(')') && holds_words(rest)).map_or(key, |(name, _)| name)
}

/// Reads the words after a `(`, and the `)`, of the key that begins at `key_start`.
fn brackets(cursor: &mut Cursor, field: &mut FieldSpec, key_start: usize) -> Result<(), Fault> {
    let mut given: Vec<(&str, &str)> = Vec::new();
    while !cursor.eat(")") {
        let start = cursor.offset();
        let mut word = cursor.until(&[',', ')', '=', ';']).to_owned();
        if cursor.eat("=") {
            word.push('=');
        }
        let Some(setting) = apply(&word, field, cursor)? else {
            let (message, mut hint) = unknown_word(&word);
            let mut ahead = *cursor;
            ahead.until(&[')', ';']);
            if given.is_empty()
                && !word.is_empty()
                && ahead.eat(")")
                && !ahead.since(key_start).starts_with(['"', '\''])
            {
                ahead.until(&['(', ';']);
                let name = excerpt(Path::quote_name(ahead.since(key_start)));
                hint += &format!(". If the brackets are part of the name, put it in quotes: {name}");
            }
            if given.last().is_some_and(|(setting, _)| {
                matches!(*setting, "format=" | "order=" | "extract=" | "default=" | "split=")
            }) {
                hint += ". A value with a comma goes in quotes, as in format=\"%b %d, %Y\"";
            }
            return Err(Fault::malformed(start, message).with_hint(hint));
        };
        let written = cursor.since(start);
        match given.iter().find(|(earlier, _)| *earlier == setting) {
            Some((_, earlier)) if *earlier != written => {
                return Err(Fault::malformed(start, format!("{} clashes with {}", quoted(written), quoted(earlier)))
                    .with_hint("keep one"));
            }
            Some(_) => {}
            None => given.push((setting, written)),
        }
        if !cursor.eat(",") && cursor.peek() != Some(')') {
            return Err(cursor.fault("a , or ) is missing here"));
        }
    }
    Ok(())
}

/// Sets what `word` says, and names the setting. `None` if it is no word for keys.
fn apply(word: &str, field: &mut FieldSpec, cursor: &mut Cursor) -> Result<Option<&'static str>, Fault> {
    Ok(Some(if let Ok(direction) = words::parse(word) {
        field.direction = direction;
        "direction"
    } else if let Ok(key_type) = words::parse(word) {
        field.key_type = Some(key_type);
        "type"
    } else if let Ok(aggregate) = words::parse(word) {
        field.aggregate = Some(aggregate);
        "aggregate"
    } else if let Some((name, switch)) = SWITCHES.iter().find(|(name, _)| *name == word) {
        switch(field);
        name
    } else if let Some((name, set)) = SETTERS.iter().find(|(name, _)| *name == word) {
        set(field, cursor)?;
        name
    } else {
        return Ok(None);
    }))
}

/// The message and the hint.
fn unknown_word(word: &str) -> (String, String) {
    let mut valid =
        [words::choices::<Direction>(), words::choices::<KeyType>(), words::choices::<Aggregate>()].concat();
    valid.extend(SWITCHES.map(|(name, _)| name));
    valid.extend(SETTERS.map(|(name, _)| name));
    let what =
        if word.is_empty() { "a word is missing".to_owned() } else { format!("{} is no word for keys", quoted(word)) };
    (what, words::offer(word, &valid))
}

fn text(cursor: &mut Cursor) -> Result<String, Fault> {
    cursor.value(&[',', ')'], NO_VALUE)
}

/// A regular expression. A bare one would end at the `)` of its first group.
fn pattern(cursor: &mut Cursor) -> Result<String, Fault> {
    let (start, is_bare) = (cursor.offset(), !matches!(cursor.peek(), Some('"' | '\'')));
    let pattern = text(cursor)?;
    if is_bare && (pattern.contains('(') || pattern.matches(['{', '[']).count() > pattern.matches(['}', ']']).count()) {
        let fault = Fault::malformed(start, "a pattern with brackets or a comma goes in quotes");
        return Err(fault.with_hint("write it as in extract=\"INV-(\\d+)\""));
    }
    Ok(pattern)
}

fn texts(cursor: &mut Cursor) -> Result<Vec<String>, Fault> {
    let mut texts = Vec::new();
    while texts.is_empty() || cursor.eat("|") {
        texts.push(cursor.value(&[',', ')', '|'], NO_TEXT)?);
    }
    Ok(texts)
}

/// A test with its square brackets, as it is written.
fn test(cursor: &mut Cursor) -> Result<String, Fault> {
    if cursor.peek() != Some('[') {
        return text(cursor);
    }
    let start = cursor.offset();
    Test::read(cursor).map(|_| cursor.since(start).to_owned())
}

fn choice<T: DeserializeOwned>(cursor: &mut Cursor) -> Result<T, Fault> {
    let start = cursor.offset();
    words::parse(&text(cursor)?).map_err(|error| error.to_error().at_offset(start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Nulls;

    #[test]
    fn words_and_quoted_values_become_settings() {
        let (keys, faults) =
            parse(" 'Net (EUR)' ( desc , nulls = last ) ; p/@at(format='%b %d, %Y') ;s(order=a b|'c|d');x;");
        assert_eq!(faults, []);
        let names: Vec<_> = keys.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!(names, ["Net (EUR)", "p/@at", "s", "x"]);
        assert_eq!((keys[0].1.direction, keys[0].1.nulls), (Direction::Descending, Nulls::Last));
        assert_eq!(keys[1].1.format.as_deref(), Some("%b %d, %Y"));
        assert_eq!(keys[2].1.order, ["a b", "c|d"]);
    }

    #[test]
    fn mistakes_are_placed_and_explained() {
        for (text, at, says) in [
            ("", 0, "key is missing"),
            ("a;;b", 2, "key is missing"),
            ("k(r)", 2, "desc"),
            ("k(decs)", 2, "did you mean desc?"),
            ("a;Net (EUR)(d)", 7, "quotes: \"Net (EUR)\""),
            ("Area (a) total(d)", 9, "quotes: \"Area (a) total\""),
            ("k(format=%d, %Y)", 13, "comma goes in quotes"),
            ("k(a,d)", 4, "clashes"),
            ("k(nulls=middle)", 8, "smallest"),
            ("k(zone=)", 7, "value is missing"),
            ("name()", 5, "#name"),
            ("k(order=a||b)", 10, "nulls="),
            ("k(d", 3, ") is missing"),
        ] {
            let (_, faults) = parse(text);
            assert!(
                matches!(&faults[..], [fault] if fault.at == at && fault.error().marked_text().contains(says)),
                "{text}: {faults:?}"
            );
        }
    }

    #[test]
    fn one_bad_key_hides_no_other() {
        let (keys, faults) = parse("a(x);b;c(y)");
        assert_eq!((keys.len(), faults.len()), (1, 2));
    }
}
