use super::*;

#[test]
fn spellings_of_one_instant_tie() {
    for chain in [
        "2024-01-31 = 2024/01/31 = 2024/1/31 = 31.01.2024 = 31.1.2024 = 31 Jan 2024 = 31-JAN-2024 = Jan 31, 2024 = \
         January 31 2024 = 31. January 2024 = Wed, 31 Jan 2024 = 2024-01-30T24:00 = Jan 31, 2024, 12:00 AM",
        "2024-02-01 = 1. 2. 2024 = 1.2.2024. = 01FEB2024 = 1feb2024 = Feb 2024 = February, 2024 = Feb-2024 = 2024 Feb = \
         2024-Feb-01 = Feb-01-2024 = February 1st, 2024 = 1st Feb 2024 = 2024. 2. 1. = 2024年2月1日 = 2024.02.01 0:00 = \
         01FEB2024:00:00:00 = Thu Feb  1 00:00:00 2024 = Feb 1, 2024 at 12:00 a.m.",
        "2024-03-05T10:00Z = Tue Mar 05 10:00:00 UTC 2024 = Tue Mar 05 11:00:00 +0100 2024 = 05/Mar/2024:03:00:00 -0700",
        "2024-01-31T15:04 = 2024-01-31 15:04:00.000 = 31.01.2024 15:04:00 = Jan 31, 2024 3:04 pm",
        "2024-01-31T10:00:00Z = 2024-01-31T11:00+01 = 2024-01-31 15:30:00 +0530 = 2024-01-31 10:00 UTC = \
         Wed, 31 Jan 2024 05:00:00 EST = 31 Jan 2024 11:00 +0100 (CET) = 2024-01-31T11:00:00+01:00[Europe/Berlin] = \
         2024-01-31-10:00",
    ] {
        assert_order("datetime", chain);
        assert_order("auto", chain);
    }
}

#[test]
fn the_whole_range_is_in_order() {
    assert_order(
        "datetime;zone=America/New_York",
        "0001-01-01T00:00+23:59 < 0001-01-01 < 2016-12-31T23:59:59.999999999Z < 2016-12-31T23:59:60Z < \
         2016-12-31T23:59:60,5Z < 2017-01-01Z < 2017-01-01T00:00:00.000000001Z = 2017-01-01T00:00:00.0000000019Z < \
         9999-12-31 < 9999-12-31T23:59:59 < 9999-12-31T24:00 < 9999-12-31T23:59-23:59",
    );
}

#[test]
fn shapes_with_two_readings_need_a_format() {
    let shapes = "03/04/2024|03-04-2024|03.04.24|13/4/2024|3/4/24 10:00|01.31.2024|31-Jan-24|1. 2. 24";
    for value in shapes.split('|') {
        assert_refused("auto", value, "format=");
        assert_refused("datetime;invalid=null", value, "format=");
    }
}

#[test]
fn what_only_looks_like_a_date_is_text() {
    let wrong = "2023-02-29|0000-01-01|2024-13-01|2024-01-31T24:01|2024-01-31T10:60|2024-01-31 13:00 PM|2024-01|\
                 2024-01-31-0500|2024-01-31 notes|2024-01-311|03/04/2024 notes|45-67-89|1.2.10|May|MAR2024|12MAR34|March 2024 report|Sunflower";
    for value in wrong.split('|') {
        assert_refused("datetime", value, " date ");
        assert!(is_null("datetime;invalid=null", value), "{value}");
        assert_eq!(kind(value), Trait::Text, "{value}");
    }
}

#[test]
fn offsets_must_agree_unless_a_zone_is_stated() {
    assert_eq!(traits("auto", "2024-01-31"), Traits::from(Trait::Date) | Trait::Local);
    assert_eq!(traits("datetime", "2024-01-31T10:00Z"), Trait::Offset.into());
    assert_eq!(traits("datetime;zone=utc", "2024-01-31T10:00Z"), Traits::NONE);
    assert_order("datetime;zone=+01:00", "2024-10-27 02:30 = 2024-10-27T01:30Z");
}

#[test]
fn times_that_a_zone_skips_or_repeats_are_refused() {
    assert_refused("datetime;zone=Europe/Berlin", "2024-03-31 02:30", "skipped");
    assert_refused("datetime;zone=Europe/Berlin;invalid=null", "2024-10-27 02:30", "twice");
    // That day began at one o'clock.
    assert_order("datetime;zone=America/Sao_Paulo", "2018-11-04 = 2018-11-04 01:00");
}

#[test]
fn patterns_may_leave_parts_out() {
    for (format, chain) in [
        ("%d/%m/%Y", "31/12/0099 < 15/12/2024 < 2/1/2025 = 02/01/2025 < 31/12/9999"),
        ("%m/%d/%y", "12/31/69 < 01/01/00 < 01/01/68"),
        ("%Y%m%d", "20231231 < 20240101"),
        ("%b %Y", "Dec 2023 < Feb 2024 < Apr 2024"),
        ("%d.%m.", "31.01. < 29.02. < 01.03."),
        ("%B", "January < February < April"),
        ("%a", "Mon < Fri < Sun"),
        ("%I:%M %p", "12:30 AM < 9:00 AM < 12:00 PM < 1:00 PM"),
        ("%M:%S", "9:59 < 10:00"),
        ("%G-W%V", "2020-W53 < 2021-W01 < 2021-W10"),
        ("%Y/%U", "2023/52 < 2024/00 < 2024/01"),
        ("%j/%Y", "365/2023 < 001/2024"),
        ("%C%y", "1950 < 1999 < 2024 < 2099"),
        ("%y of %C", "99 of 19 < 70 of 20"),
        ("%H%M%S%.f %Y%m%d", "020000 20240101 < 020000.5 20240101 < 130000 20240101"),
        ("%s", "-5 < 999999999 < 1000000000"),
        ("%F %R%z", "2024-01-31 10:00Z = 2024-01-31 11:00+01:00 = 2024-01-31 12:00+0200"),
        ("%a %b %d %T %z %Y", "Wed Jan 31 11:00:00 +0100 2024 = Wed Jan 31 10:00:00 +0000 2024"),
    ] {
        assert_order(&format!("datetime;format={format}"), chain);
    }
}

#[test]
fn a_value_must_fit_its_pattern() {
    let words = "datetime;format=%d/%m/%Y";
    assert_refused(words, "2024-01-31", "%d/%m/%Y");
    assert_refused(words, "31/01/2024 10:00", "%d/%m/%Y");
    assert_refused(words, "30/02/2024", "does not exist");
    assert_refused(words, "31/01/24", "%y");
    for (format, value) in
        [("%H%M%S", "13000"), ("%Y%m%d", "2024111"), ("%d%m%Y %H%M", "01022024 105"), ("%y%j", "245")]
    {
        assert_refused(&format!("datetime;invalid=null;format={format}"), value, "too few digits");
    }
}

#[test]
fn compact_dates_need_their_type_stated() {
    assert_order("datetime", "20240131 = 2024.01.31 = 2024-01-31 < 202401310930 = 20240131 09:30 = 20240131T093000");
    assert_order(
        "datetime",
        "20240131T093000Z = 20240131103000 +0100 = 202401310430-0500 = 20240131043000.000[-5:EST]",
    );
    assert_refused("datetime", "20241331", "does not exist");
    assert_eq!(
        [kind("20240131"), kind("20240131T093000Z"), kind("2024.01.31")],
        [Trait::Number, Trait::Text, Trait::Text]
    );
}

#[test]
fn a_stated_zone_explains_its_abbreviations() {
    let words = "datetime;zone=Europe/Berlin";
    assert_order(words, "Sun Oct 27 02:30:00 CEST 2024 = 2024-10-27T00:30Z < 2024-10-27 02:30 CET = 2024-10-27T01:30Z");
    assert_refused(words, "2024-01-31 10:00 CST", "did not use");
    assert_refused("auto", "31 Jan 2024 10:00 CET", "zone=");
    assert_refused("datetime;invalid=null", "Tue Mar 05 10:00:00 EST 2024", "zone=");
}
