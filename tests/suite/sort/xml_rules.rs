//! What is well-formed XML, and what text an element or attribute has, agree with roxmltree.

use std::cell::Cell;

use crate::model::dice::{Dice, for_all};
use crate::model::{agreement, xml};

/// Each list starts with the pieces that are sound. The number says how many those are.
type Pieces = (usize, &'static [&'static str]);

const PROLOG: Pieces = (
    6,
    &["", " ", "<!-- c -->", "<?p d?>", "<?p?>", "\r\n", "x", "&amp;", "<r/>", "<![CDATA[]]>", "<?xml version='1.0'?>"],
);
const NAMES: Pieces = (7, &["a", "b", "é", "_a", "a-1", "a.b", "a·", "1a", "-a", "·a", "a×", "a b", "", "a&"]);
const VALUES: Pieces = (
    16,
    &[
        "a",
        "b",
        " ",
        "\t",
        "\n",
        "\r\n",
        "\r",
        ">",
        "&lt;",
        "&amp;",
        "&#10;",
        "&#x1F600;",
        "é",
        "&e;",
        "&quot;",
        "]]",
        "&",
        "<",
        "&#0;",
        "&#xFFFE;",
        "&#x;",
        "&#X41;",
        "&none;",
        "&amp",
        "\u{1}",
        "\u{ffff}",
        "& ;",
    ],
);
const MARKUP: Pieces = (
    9,
    &[
        "<!---->",
        "<!-- - -->",
        "<?p?>",
        "<?p ?? >?>",
        "<![CDATA[]]>",
        "<![CDATA[<&]]]>",
        "<![CDATA[\r\n]]>",
        "<i/>",
        "<i >b</i\n>",
        "<!-- -- -->",
        "<!--->",
        "<!-- --->",
        "<??>",
        "<![cdata[]]>",
        "<![CDATA[",
        "]]>",
        "<i>",
        "</i>",
        "< i/>",
        "<i/ >",
        "<i a/>",
        "<i a=1/>",
        "<i a='1'b='2'/>",
        "<i a='1' a='1'/>",
        "<i></I>",
        "<!DOCTYPE r>",
    ],
);

fn piece(dice: &mut Dice, (sound, pieces): Pieces) -> &'static str {
    let choices = if dice.one_in(25) { &pieces[sound..] } else { &pieces[..sound] };
    dice.pick(choices)
}

fn text(dice: &mut Dice, kinds: &[Pieces]) -> String {
    let one = |dice: &mut Dice| {
        let kind = dice.pick(kinds);
        piece(dice, kind)
    };
    (0..dice.below(4)).map(|_| one(dice)).collect()
}

#[test]
fn documents_from_pieces_agree_with_roxmltree() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    for_all(200, |dice| {
        let setup = dice.setup();
        let mut document = format!("{}<!DOCTYPE r [<!ENTITY e 'b&#38;#60;'>]><r>", text(dice, &[PROLOG]));
        for _ in 0..dice.below(4) {
            let (name, value, content) = (piece(dice, NAMES), text(dice, &[VALUES]), text(dice, &[VALUES, MARKUP]));
            document += &format!("<{name} k=\"{value}\">{content}</{name}>");
        }
        document += &format!("</r>{}", text(dice, &[PROLOG]));
        verdicts[usize::from(agreement::with_roxmltree(document.as_bytes(), &setup))].update(|count| count + 1);
    });
    assert!(verdicts.iter().all(|count| count.get() > 0), "{verdicts:?}");
}

#[test]
fn damaged_documents_agree_with_roxmltree() {
    for_all(50, |dice| {
        let (setup, damage) = (dice.setup(), dice.one_in(2).then(|| dice.damage()));
        let mut bytes = xml::case(dice).inputs.remove(0).bytes.0;
        damage.iter().for_each(|damage| damage(&mut bytes));
        assert!(agreement::with_roxmltree(&bytes, &setup) || damage.is_some(), "{}", bytes.escape_ascii());
    });
}
