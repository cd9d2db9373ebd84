//! Jobs that combine chosen flags and words, each with inputs made for it and the right result.
//!
//! The generator knows what every key must find in every record, so the model neither parses nor follows paths.

mod document;
pub mod features;
mod lists;
mod record;
mod scheme;
mod spelling;
mod values;

use std::io::Write;

use document::{BadRecord, Piece, Share};
use features::{Features, Layout};
use lists::Generator;
use scheme::Scheme;

use super::Saving;
use super::dice::Dice;
use super::run::File;

pub struct Case {
    pub layout: Layout,
    pub features: Features,
    pub flags: String,
    pub inputs: Vec<File>,
    /// The text of each input.
    pub texts: Vec<String>,
    pub output: String,
    pub errors: String,
    pub dropped: String,
    pub bad_records: Vec<BadRecord>,
    /// The most records that one sorted list or section keeps.
    pub longest: usize,
    /// The output is not the input, or the inputs one after the other.
    pub is_changed: bool,
    saving: Saving,
}

impl Case {
    pub fn roll(dice: &mut Dice, layout: Layout, features: &Features) -> Self {
        let scheme = Scheme::roll(dice, layout, features);
        let saving = match () {
            _ if scheme.has("utf-16") => dice.pick(&[Saving::Utf16Le, Saving::Utf16Be]),
            _ if scheme.has("windows-1252") => Saving::Windows1252,
            _ => dice.pick(&[Saving::Utf8, Saving::Utf8, Saving::Utf8WithBom]),
        };
        let mut generator = Generator::new(dice, &scheme);
        let (mut lists, mut before) = (Vec::new(), 0);
        for _ in 0..if scheme.is_joined() { 2 + dice.below(2) } else { 1 } {
            let length = 1 + dice.length(if scheme.is_joined() {
                4
            } else if layout.is_flat() {
                14
            } else {
                8
            });
            lists.push(generator.list(dice, 0, length, before));
            before += length;
        }

        let (mut inputs, mut texts, mut bad_records) = (Vec::new(), Vec::new(), Vec::new());
        for (list, number) in lists.iter().zip(1..) {
            let pieces = generator.style.file(list.clone());
            texts.push(document::text(&pieces));
            inputs.push(save(&scheme, number, saving.bytes(&texts[number - 1])));
            bad_records.extend(document::bad_records(&inputs[number - 1].name, &pieces, scheme.outermost()));
        }
        let mut joined = lists[0].clone();
        let all: Vec<_> = lists.iter().map(|list| list.places.clone()).collect();
        let share = |joined: &document::List, share| {
            let mut pieces: Vec<Piece> = generator.style.file(joined.clone());
            let longest = document::arrange(&mut pieces, &scheme, share);
            let text = document::text(&pieces);
            // With no row above it, a footer starts the file.
            let is_empty = pieces.iter().any(
                |piece| matches!(piece, Piece::List(list) if list.places.iter().all(|place| place.item.is_none())),
            );
            let line_end = if is_empty && generator.style.is_headless() { generator.style.line_end } else { "" };
            (text.strip_prefix(line_end).unwrap_or(&text).to_owned(), longest)
        };
        joined.places = all.concat();
        let (unsorted, (errors, _)) =
            (document::text(&generator.style.file(joined.clone())), share(&joined, Share::Errors));
        if scheme.has("first-record") {
            let is_sound = |place: &document::Place| document::faults(&place.item.as_ref().unwrap().pieces).is_empty();
            let mut places: Vec<_> =
                all.into_iter().flat_map(|own| own.into_iter().filter(is_sound).enumerate()).collect();
            places.sort_by_key(|(position, _)| *position);
            joined.places = places.into_iter().map(|(_, place)| place).collect();
        }
        let ((output, longest), (dropped, _)) = (share(&joined, Share::Output), share(&joined, Share::Dropped));
        let (flags, features, is_changed) = (scheme.flags(), features.clone(), output != unsorted);
        Self {
            layout,
            features,
            flags,
            inputs,
            texts,
            output,
            errors,
            dropped,
            bad_records,
            longest,
            is_changed,
            saving,
        }
    }

    /// The text of an output, which must be in the encoding of the inputs.
    pub fn text_of(&self, bytes: &[u8]) -> String {
        self.saving.text(bytes)
    }
}

fn save(scheme: &Scheme, number: usize, bytes: Vec<u8>) -> File {
    let extension = match scheme.layout {
        Layout::Csv | Layout::TypedCsv => "csv",
        Layout::JsonArray | Layout::JsonObject => "json",
        Layout::JsonLines => "jsonl",
        Layout::Xml => "xml",
        Layout::Fixed | Layout::TypedFixed | Layout::X12 | Layout::Edifact => "txt",
    };
    if !scheme.has("gzip") {
        return File::new(&format!("{number}.{extension}"), bytes);
    }
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(&bytes).unwrap();
    File::new(&format!("{number}.{extension}.gz"), packer.finish().unwrap())
}
