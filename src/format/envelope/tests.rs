use super::*;

/// The documents of each group agree with each other, and with those of no other group.
#[track_caller]
fn agree_in_groups(format: Format, groups: &[&[&str]]) {
    let mut seen = Vec::new();
    for (group, documents) in groups.iter().enumerate() {
        for (document, size) in documents.iter().flat_map(|document| [(document, 1), (document, 99)]) {
            let mut fingerprint = Fingerprinter::new(format, b';');
            document.as_bytes().chunks(size).for_each(|piece| {
                fingerprint.feed(piece);
                fingerprint.scan(false);
            });
            seen.push((group, document, fingerprint.finish()));
        }
    }
    for (left, right) in seen.iter().flat_map(|left| seen.iter().map(move |right| (left, right))) {
        assert_eq!(left.0 == right.0, left.2.agrees_with(right.2), "{:?} and {:?}", left.1, right.1);
    }
}

#[test]
fn json() {
    let groups: &[&[&str]] = &[
        &[r#"{"a":"\" n","l":[]}"#, "{ \"a\" : \"\\\" n\",\r\n\t\"l\": [ ] }\n", r#"{"a":"\" n","l":null}"#],
        &[r#"{"a":"\"n","l":[]}"#],
        &[r#"{"a":"\\","l":[]}"#, r#"{"a":"\\" ,"l":null }"#],
        &[r#"["null"]"#],
        &[r#"["[]"]"#],
        &[r#"["true"]"#],
        &["[true]"],
        &[r#"{"a":1}"#],
        &[r#"{"a":[1]}"#],
    ];
    agree_in_groups(Format::Json, groups);
    agree_in_groups(Format::Jsonl, &[&["", "\n\r\n "]]);
}

#[test]
fn xml() {
    let groups: &[&[&str]] = &[
        &["<ab c='/>'/>", "<ab\r\n c = \"/>\" >\n </ab >\n", "<ab c='/>' />"],
        &["<a bc='/>'/>"],
        &["<ab c=' />'/>"],
        &["<r> a\r\n</r>", "<r> a\r</r>", "<r> a\n</r>"],
        &["<r>a\n</r>"],
        &["<r> a</r>"],
        &["<r><a/><b/></r>"],
        &["<r><a><b/></a></r>"],
        &["<r><!--> <a>\r\n--></r>", "<r> <!--> <a>\n--> </r>"],
        &["<r><!--><a>\n--></r>"],
        &["<r><![CDATA[> ]]></r>"],
        &["<r><![CDATA[>]]></r>"],
        &["<?p a='1'?><r/>"],
        &["<?p a=\"1\"?><r/>"],
        &["<?xml version='1.0'?><r/>", "<?xml  version=\"1.0\" ?>\n<r/>"],
        &["<!DOCTYPE r[<!--'--><!ENTITY a '>'>]><r/>", "<!DOCTYPE r[<!--'--><!ENTITY a '>'>]>\n<r></r>"],
        &["<!DOCTYPE r[<!--'--><!ENTITY a '> '>]><r/>"],
        &["<r xmlns='a'/>"],
        &["<r xmlns='b'/>"],
        &["<r/>"],
    ];
    agree_in_groups(Format::Xml, groups);
}

#[test]
fn csv() {
    let groups: &[&[&str]] = &[
        &["T\na;b c", "\n;;\r\nT ;;\r\n \r\"a\"; b c\t;\"\"\n\n"],
        &["T\na;bc"],
        &["T\na;;b c"],
        &["T\n;a;b c"],
        &["T\n\"a;b c\""],
        &["T;a;b c"],
        &["\"5\"\" \r\nx\"", "\"5\"\" \nx\"\n"],
        &["5\"", "\"5\"\"\""],
        &["5"],
        &["", ";\n"],
    ];
    agree_in_groups(Format::Csv, groups);
}

#[test]
fn long_values_count_to_their_end() {
    let [one, two] = ["1", "2"].map(|last| format!("<r a='&amp;{}{last}'/>", "x".repeat(100_000)));
    let fingerprints = [one, two].map(|document| {
        let mut fingerprinter = Fingerprinter::new(Format::Xml, 0);
        fingerprinter.feed(document.as_bytes());
        fingerprinter.finish()
    });
    assert!(!fingerprints[0].agrees_with(fingerprints[1]));
}

#[test]
fn fixed_width() {
    agree_in_groups(Format::Fixed, &[&["H 1\nT", "H 1  \r\n\r\nT\n"], &["H  1\nT"], &[" H 1\nT"], &["\"H 1\"\nT"]]);
}
