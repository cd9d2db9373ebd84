//! Fields that are more than one name: alternatives, `#name`, `#position`, positions from the end, tests and signs.

use crate::common::Folder;
use crate::model::run::{assert_refuses, assert_sorts};

/// Asserts that `keys` puts JSON `records` in the order of their indexes in `order`.
#[track_caller]
fn assert_order(keys: &str, records: &[&str], order: &[usize]) {
    let sorted: Vec<_> = order.iter().map(|&index| records[index]).collect();
    let [input, output] = [records, &sorted].map(|list| format!("[{}]", list.join(",").replace('\'', "\"")));
    assert_sorts("json", &format!("--by {keys}"), &input, &output);
}

#[test]
fn the_first_alternative_that_is_not_null_counts_wherever_it_stands() {
    assert_order("a|b", &["{'b':1,'a':9}", "{'a':null,'b':5}", "{'a':'','b':7}", "{'a':2,'b':8}"], &[3, 1, 2, 0]);
    assert_order("a|b(number)", &["{'b':'none','a':2}", "{'b':{'c':0},'a':1}"], &[1, 0]);
    assert_order("a|b(sum)", &["{'b':[1,1],'a':[4,4]}", "{'a':[],'b':[2,3]}"], &[1, 0]);
    assert_order("a|b --null -", &["{'a':'-','b':4}", "{'a':3}"], &[1, 0]);
    assert_sorts("csv", "--by a|b", "a,b\n,5\n3,9\n,1\n", "a,b\n,1\n3,9\n,5\n");
}

#[test]
fn an_absent_alternative_is_a_misspelling_only_if_a_record_needed_it() {
    assert_order("due|paid", &["{'paid':2}", "{'paid':1}"], &[1, 0]);
    assert_order("due|paid", &["{'paid':2}", "{}", "{'due':1}"], &[1, 2, 0]);
    assert_order("due|piad(optional)", &["{'due':2}", "{'paid':3}"], &[1, 0]);
    assert_refuses("json", "--by due|piad", r#"[{"due":2},{"paid":3}]"#, &["piad", "paid"]);
    assert_refuses("csv", "--by due|piad", "due,paid\n2,\n,3\n", &["piad"]);
}

#[test]
fn positions_count_from_the_end_within_each_parent() {
    assert_order("n[-2]", &["{'n':[9,3,0]}", "{'n':[2,9]}", "{'n':[1]}"], &[2, 1, 0]);
    assert_order("l[-1]/n[-1]", &["{'l':[{'n':[0]},{'n':[1,7]}]}", "{'l':[{'n':[9]},{'n':[8,6]}]}"], &[1, 0]);
    let (high, low) = ("<o><a><n>0</n><n>4</n></a><n>4</n></o>", "<o><n>9</n><n>1</n><a><n>9</n><n>2</n></a></o>");
    assert_sorts("xml", "--by //n[-1](sum)", format!("<r>{high}{low}</r>"), format!("<r>{low}{high}</r>"));
    assert_refuses("json", "--by n[-3]", r#"[{"n":[1,2]}]"#, &["position"]);
    assert_refuses("json", "--by //n[-1] --at n --by .", r#"[{"n":[2,1]}]"#, &["second sort"]);
}

#[test]
fn a_test_may_be_any_field_and_come_after_what_it_guards() {
    let lines = |first, second| format!("{{'l':[{{'n':{first},'t':{{'c':'x'}}}},{{'n':{second},'k':1}}]}}");
    let (one, two) = (lines(1, 9), lines(2, 8));
    for (keys, order) in [
        ("l[t/c=x]/n", [0, 1]),
        ("l[t/c!=x]/n", [1, 0]),
        ("l[t]/n", [0, 1]),
        ("l[k]/n", [1, 0]),
        ("l[t[c=x]]/n", [0, 1]),
        ("l[k|t/c=x]/n", [0, 1]),
        ("l[k|n=1]/n(max)", [1, 0]),
    ] {
        assert_order(keys, &[&one, &two], &order);
    }
    assert_order("*[#name!=id](sum)", &["{'id':1,'a':5}", "{'id':9,'b':2,'c':2}"], &[1, 0]);
    assert_order("n[.!=0](min)", &["{'n':[0,5]}", "{'n':[3,0]}"], &[1, 0]);
    assert_order(".[ok=true]/n|m", &["{'n':7,'m':0,'ok':true}", "{'n':9,'m':4,'ok':false}"], &[1, 0]);
}

#[test]
fn the_field_of_a_test_is_checked_for_misspelling() {
    let input = r#"[{"n":1,"side":"D","l":[{"kind":"tax","net":1}]}]"#;
    assert_refuses("json", "--by l[knid!=tax]/net", input, &["knid", "kind"]);
    assert_refuses("json", "--by n(negative-if=[sdie=D])", input, &["sdie", "side"]);
    assert_refuses("json", "--by l[kind=fee]/net", input, &["nothing passes", "[kind=fee]"]);
    assert_sorts("json", "--by l[kind!=tax]/net;n(negative-if=[side=C])", input, input);
}

#[test]
fn a_test_changes_the_sign_of_a_number() {
    let records =
        ["{'n':5,'s':'C'}", "{'s':'D','n':2}", "{'n':-7,'s':'D'}", "{'n':0,'s':'D'}", "{'n':0}", "{'n':3,'s':'D'}"];
    assert_order("n(negative-if=[s=D])", &records, &[5, 1, 3, 4, 0, 2]);
    assert_order("n(d,negative-if=[s!=C])", &records, &[2, 0, 3, 4, 1, 5]);
    assert_sorts("csv", "--by out|in(negative-if=[out])", "out,in\n,1\n2,\n3,\n", "out,in\n3,\n2,\n,1\n");
}

#[test]
fn a_record_has_a_name_and_a_position() {
    assert_sorts(
        "xml",
        "--at r/* --by #name",
        "<r xmlns:z='u'><b/><z:a/><c/></r>",
        "<r xmlns:z='u'><z:a/><b/><c/></r>",
    );
    assert_order("k;#position(d)", &["{'k':1,'n':1}", "{'k':0}", "{'k':1,'n':2}"], &[1, 2, 0]);
    assert_refuses("json", "--at deps --by #name", r#"{"deps":{"b":1,"a":2}}"#, &["--members"]);
}

#[test]
fn an_attribute_without_a_prefix_hides_those_with_one() {
    let (first, second, third) = ("<i p:id='9' id='1'/>", "<i p:id='2'/>", "<i id='3' p:id='0' q:id='0'/>");
    let list = |items: [&str; 3]| format!("<r xmlns:p='p' xmlns:q='q'>{}</r>", items.concat());
    assert_sorts("xml", "--by @id", list([third, second, first]), list([first, second, third]));
    assert_sorts("xml", "--by @p:id", list([first, second, third]), list([third, second, first]));
    assert_refuses("xml", "--by @id", list(["<i p:id='1' q:id='2'/>", "", ""]), &["prefix"]);
}

#[test]
fn a_name_that_lies_deeper_is_given_its_real_path() {
    let input = "<r><list><o><head><n>1</n></head></o></list></r>";
    assert_refuses("xml", "--at r/o --by .", input, &["--at r/list/o"]);
    assert_refuses("xml", "--at r/list/o --by n", input, &["write head/n"]);
    assert_refuses("json", "--at items --by .", r#"{"data":{"items":[1]}}"#, &["--at data/items"]);
}

#[test]
fn what_a_field_cannot_mean_is_a_mistake_in_the_job() {
    let folder = Folder::new(&[("in.json", "[[1]]")]);
    for (keys, says) in [
        ("#position(text)", "only a direction"),
        ("#position(sum)", "only a direction"),
        ("#1[2]", "one value"),
        ("a//", "ends in //"),
        ("a|/b", "leading /"),
        ("a(negative-if=[1])", "a test is needed"),
    ] {
        folder.run(&format!("nestsort sort in.json --by '{keys}'")).exits(2, &[says]);
    }
}

#[test]
fn xml_1_1_is_read_unless_it_differs_from_1_0() {
    let document = |body: &str| format!("<?xml version='1.1'?><r>{body}</r>");
    assert_sorts("xml", "--by .", document("<a>y</a><a>x</a>"), document("<a>x</a><a>y</a>"));
    assert_refuses("xml", "--by .", document("<a>x\u{2028}y</a>"), &["XML 1.1"]);
}

#[test]
fn namespace_bindings_have_a_limit() {
    let bindings: String = (0..1000).map(|index| format!(" xmlns:p{index}='u'")).collect();
    let nested = |depth| format!("<a{bindings}>").repeat(depth) + &"</a>".repeat(depth);
    let folder = Folder::new(&[("most.xml", &nested(10)), ("more.xml", &nested(11))]);
    folder.run("nestsort sort most.xml --at //a --by '#name' --check").succeeds();
    folder.run("nestsort sort more.xml --at //a --by '#name' --check").exits(3, &["10,000"]);
}
