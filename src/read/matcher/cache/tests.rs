//! The cache changes no result, so each scan is compared with one that has none.

use std::fmt::Write;

use super::TokenCache;
use crate::format::{Stop, Window};
use crate::read::batch::{Batch, Found, Origin, Verdict};
use crate::read::program::{Program, Purpose};
use crate::read::{Document, Scanner};
use crate::{Input, Job, JobBuilder};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    /// Mostly the first of the choices that `|` parts.
    fn choose<'a>(&mut self, choices: &'a str) -> &'a str {
        let index = if self.below(4) == 0 { self.below(choices.split('|').count()) } else { 0 };
        choices.split('|').nth(index).unwrap()
    }

    /// Thirty records, in which each `«a|b»` is one of its choices.
    fn document(&mut self, [head, record, tail]: [&str; 3]) -> Vec<u8> {
        let mut text = head.to_owned();
        for (index, part) in record.repeat(30).split(['«', '»']).enumerate() {
            text += if index % 2 == 0 { part } else { self.choose(part) };
        }
        (text + tail).into_bytes()
    }
}

/// All that the batches of a document hold, when each is about `step` bytes long.
fn scanned(job: &Job, name: &str, bytes: &[u8], step: usize, mut cache: Option<&mut TokenCache>) -> String {
    let Ok(mut document) = Document::open(Input::reader(name, bytes), job.input()) else { return String::new() };
    let program = Program::new(job.plan(), document.format, Purpose::Sort).unwrap();
    let mut scanner = Scanner::new(&mut document, &program, job.input()).unwrap();
    let (mut batch, mut start, mut told) = (Batch::new(&program, usize::MAX), 0, String::new());
    let (mut fields, mut held) = (vec![String::new(); program.fields.len()], Vec::new());
    loop {
        let window = Window { bytes: &bytes[start..], until: step, is_last: true };
        let stop = scanner.scan_cached(&program, window, &mut batch, cache.as_deref_mut());
        if let Some(fault) = &batch.fault {
            return format!("{} at {}", fault.error(), start + fault.at);
        }
        // Batches may end in other places, so each event is told with its offset in the document.
        let mut events: Vec<_> = batch.record_faults.iter().map(|&at| (at, "bad line".to_owned())).collect();
        let offset = |origin| match origin {
            Origin::Here(at) => start + at as usize,
            Origin::Earlier(index) => held[index as usize],
        };
        for (index, node) in batch.nodes.iter().enumerate() {
            if index >= batch.continued {
                events.push((node.start(), format!("{} {}", start + node.lead(), node.is_lone)));
            }
            // The role of a record that fails its test depends on whether it spans batches.
            let role = Some(node.role).filter(|_| node.verdict != Verdict::Stay);
            events.extend(node.is_closed.then(|| (node.end(), format!("end of {role:?}"))));
            for field in node.role.transaction().into_iter().flat_map(|own| program.transactions[own].fields.clone()) {
                let values: Vec<_> = batch.values(node, program.fields[field].slot).collect();
                for value in values.into_iter().rev() {
                    // A null has no text that counts.
                    let text = if value.found == Found::Null { b"" } else { batch.text(value, window.bytes) };
                    write!(fields[field], "{:?} {} at {} ", value.found, text.escape_ascii(), offset(value.origin()))
                        .unwrap();
                }
            }
        }
        events.iter().for_each(|(at, event)| writeln!(told, "{:06} {event}", start + at).unwrap());
        held = batch.held.iter().copied().map(offset).collect();
        start += batch.length;
        if stop == Stop::Finished {
            let mut lines: Vec<_> = told.lines().collect();
            lines.sort_unstable();
            return format!("{lines:#?} {fields:#?} {:?}", batch.stats.fields);
        }
    }
}

/// Compares the scans of many documents, half of them with one byte spoilt.
#[track_caller]
fn assert_same(name: &str, job: JobBuilder, layout: [&str; 3]) {
    let (job, mut random, mut learnt) = (job.build().unwrap(), Random(7), 0);
    for round in 0..120 {
        let mut bytes = random.document(layout);
        if round % 2 == 1 {
            let (at, spoilers) = (random.below(bytes.len()), b"<>&]\"'\\/,:{}[0-.e \n\rx\x01");
            bytes[at] = spoilers[random.below(spoilers.len())];
        }
        let (mut cache, step) = (TokenCache::default(), [usize::MAX, 300, 41][round % 3]);
        let cached = scanned(&job, name, &bytes, step, Some(&mut cache));
        assert_eq!(cached, scanned(&job, name, &bytes, step, None), "{}", String::from_utf8_lossy(&bytes));
        learnt += cache.xml.actions.len() + cache.json.actions.len();
    }
    assert!(learnt > 120, "{learnt}");
}

#[test]
fn xml_is_scanned_the_same() {
    let record = "«\n  |\r\n|| |\n  <!-- above -->\n  »<o id=«\"1\"|\"\"|'\"'|\"a&amp;>\"|\"a\tb\"|\"longer than one vector\"»\
        «| xmlns:x='a'| xmlns:x='b'»><k«| xsi:nil='true'| xsi:nil='no'»>«b||a&lt;|a\r\nb|]|<![CDATA[c]]>»</k>«|text| »\
        <skipped«| a='1' b='22'»>«x|<in>y</in>z||<in/>|<![CDATA[<]]]>|a<![CDATA[]]>»</skipped>\
        <l n='«1|22»'/>«|\n| »<l n='3'><a_name_that_is_longer_than_one_piece>«1|»</a_name_that_is_longer_than_one_piece></l\
        «| »></o>«| <!-- after -->| »";
    let lines = record.replace("|| |\n  <!--", "|\n  <!--");
    let shared = record.replace("|\n  <!-- above -->\n  ", "");
    for record in [record, &lines, &shared] {
        let layout = ["<r>", record, "\n</r>"];
        assert_same("in.xml", Job::builder().at("r/o").by("k;@id").at("r/o/l").by("@n;#name"), layout);
        assert_same("in.xml", Job::builder().at("//l").by("@n"), layout);
    }
}

#[test]
fn xml_with_tests_followers_and_sections_is_scanned_the_same() {
    let record = "«\n  |\n\n  ||\n  <!-- above -->\n  |\r\n \r\n»<o«| t='a'| t='b'| t=''| t='&#97;'»>\
        <p«| n='x'| n='y'| n=' '»>«1|| |a&lt;|2\r\n|<i>3</i>4|<![CDATA[5]]>»</p>«<p n='x'>6</p>||<p xsi:nil='1'/>|\n»\
        <q><v>«7|8|»</v><n>«x|y| x |&#120;|»</n></q>«|<q><n>x</n><v>9</v></q>|<q/>»\
        <k>«keep|none||a text that is longer than one vector of bytes»</k></o>\
        «|\n  <f>note</f>|<f/><g/>|text|\n  <!-- between -->\n  <f/>»";
    let layout = ["<r>", record, "\n</r>"];
    let at = |path: &str| Job::builder().at(path);
    for key in ["p[@n]", "p[@n=x](text)", "p[-1]", "p[2]", "p(count)", "q[n=x]/v", "q[n!=x]/v;q[-2]/n", ".[k!=none]/p"]
    {
        assert_same("in.xml", at("r/o").by(key), layout);
    }
    assert_same("in.xml", at("r/o").by("q/v(number,negative-if=[k=none])"), layout);
    for path in ["r/o[@t=a]", "r/o[@t]", "r/o[k=keep]", "r/o[k!=none]", "r/*[#name=o]"] {
        assert_same("in.xml", at(path).by("k"), layout);
    }
    assert_same("in.xml", at("r/o").by("k").with("f|g"), layout);
    assert_same("in.xml", at("r/o[@t!=b]").by("k").with("*").sections(), layout);
    assert_same("in.xml", at("r/o").by("k").sections(), layout);
}

#[test]
fn json_with_tests_and_positions_is_scanned_the_same() {
    let record = r#"{"t":[{"v":«1|"a"|""|"\n"|{}»,"n":«"x"|"y"|""|"\u0078"|null|7»}«|,{"n":"x","v":2}|,3|,{"v":4},[]»],
        "l":[«1,2|"a"|""||null,"\t",[5]|{"a":1}»],"k":«"keep"|"none"|""|0|null|["none"]»}«,|,\n|,\n\n»"#;
    let at = |path: &str| Job::builder().at(path);
    for key in ["t[n=x]/v", "t[n]/v", "t[n!=7]/v", "t[-1]/v", "l[-2];l[1]", "l(min)", "l(count)", ".[k=keep]/l"] {
        assert_same("in.json", at(".").by(key), ["[", record, "{}]"]);
    }
    assert_same("in.json", at(".[k!=none]").by("l(max)"), ["[", record, "{}]"]);
    assert_same("in.json", at(".").by("k").sections().at("l").by("."), ["[", record, "{}]"]);
}

#[test]
fn json_is_scanned_the_same() {
    let record = r#"{"k":«| »«"b"|""|"\u00e9\n"|"\ud800"|12|-0.5e3|null|true|[1,"a"]»,«"x"|"\u0078"|"y"»:«1|"a\"b"|{"k":[]}|[[2],3]»,
        "l":«[{"n":1},{"n":"2"}]|[]|{"n":3}|[{"n":4,"n":5},7]»}"#;
    let (items, lines) = (format!("{record},«|\n»"), record.replace('\n', "") + "«\n|\r\n| \n»");
    let nested = || Job::builder().at(".").by("k(text)").at("l").by("n(text)");
    assert_same("in.json", nested(), ["[", &items, "{}]"]);
    assert_same("in.json", Job::builder().at("//").members(), ["[", &items, "{}]"]);
    assert_same("in.jsonl", nested(), ["", &lines, ""]);
    assert_same("in.jsonl", nested().max_errors(100), ["", &(lines + "«|5\n|5 6\n|{} x\n»"), ""]);
}
