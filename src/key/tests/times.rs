use super::*;

#[test]
fn times_and_durations_are_in_order() {
    let chain = "-1:00:00.5 < -1:00:00 < -0:00:00.25 < 12:00 AM = 0:00:00 = 12am < 0:00:09.5 < 9:05 a.m. = 09:05:00 < \
                 12:00 PM < 2:30\u{202f}PM = 14:30:00 < 24:04:00 < 9999999:59:59";
    assert_order("time", chain);
    assert_order("auto", chain);
    assert_order("time", "1:23.5 = 0:01:23.5 = PT1M23.5S < 1:23 = PT1H23M < P1D = 24:00");
    assert_order("time", "10:00:00+01:00 = 09:00Z < 05:00:00-05:00");
    assert_order("time;format=%H%M", "0905 < 1430");
}

#[test]
fn what_only_looks_like_a_time_is_text() {
    for value in
        "16:9|1:60|1:100|9:00-10:00|00:11:22:33:44:55|13:00 PM|-2:00 PM|9:05 sharp|1:02:|12 amps|P1M".split('|')
    {
        assert_eq!(kind(value), Trait::Text, "{value}");
        assert_refused("time", value, "is not a time");
    }
}
