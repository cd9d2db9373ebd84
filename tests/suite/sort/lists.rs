//! Lists of members, records with followers or a test, and sections, in XML and JSON.

use crate::common::Folder;
use crate::model::run::{assert_refuses, assert_sorts};

#[track_caller]
fn assert_json(flags: &str, input: &str, output: &str) {
    assert_sorts("json", flags, input.replace('\'', "\""), output.replace('\'', "\""));
}

#[test]
fn members_move_with_their_colons_and_sort_by_their_decoded_names() {
    assert_json("--members", r"{ 'b' :1, '\u0061':  [2] ,'':3}", r"{ '':3, '\u0061':  [2] ,'b' :1}");
    assert_json("--members", "{'b':{'y':1,'x':2},'a':0}", "{'a':0,'b':{'y':1,'x':2}}");
    assert_json(
        "--at b// --members",
        "{'b':{'y':[{'q':1,'p':1}],'x':2},'a':0}",
        "{'b':{'x':2,'y':[{'p':1,'q':1}]},'a':0}",
    );
    assert_json("--members --unique", "{'b':1,'a':2,'b':3}", "{'a':2,'b':1}");
    assert_json("--members --by .(d) --limit 2", "{'a':1, 'b':3, 'c':2}", "{'b':3, 'c':2}");
    assert_json("--members --by #2", "{'a':[1,9],'b':[2,8]}", "{'b':[2,8],'a':[1,9]}");
    assert_json("--at .[#name!=z] --members", "{'z':0,'b':1,'a':2}", "{'z':0,'a':2,'b':1}");
    assert_json("--at .[n] --members --by n", "{'a':{'n':2},'m':0,'b':{'n':1}}", "{'b':{'n':1},'m':0,'a':{'n':2}}");
}

#[test]
fn a_path_that_could_sort_nothing_is_refused() {
    assert_refuses("json", "--at d/* --by .", r#"{"d":{"b":1,"a":2}}"#, &["--at d", "--members"]);
    assert_refuses("json", "--at d --members", r#"{"d":[2,1]}"#, &["no object"]);
    assert_json("--at d/* --by .", "{'d':{'b':1,'a':[]}}", "{'d':{'b':1,'a':[]}}");
    assert_json("--at d --members", "{'d':null}", "{'d':null}");
}

#[test]
fn a_path_that_ends_in_two_slashes_takes_all_below() {
    assert_sorts("xml", "--at // --by #name", "<r><b><z/><y/></b><a/></r>", "<r><a/><b><y/><z/></b></r>");
    assert_sorts(
        "xml",
        "--at r/b// --by #name",
        "<r><b><z><n/><m/></z><y/></b><a/></r>",
        "<r><b><y/><z><m/><n/></z></b><a/></r>",
    );
    assert_json("--at // --by k", "[{'k':2,'l':[{'k':4},{'k':3}]},{'k':1}]", "[{'k':1},{'k':2,'l':[{'k':3},{'k':4}]}]");
}

#[test]
fn followers_are_part_of_their_record() {
    let input = "<r><n/><a>2</a> <!-- c --> <n>x</n><t/>\n<a>1</a><end/><n/></r>";
    assert_sorts(
        "xml",
        "--at r/a --by . --with n|t",
        input,
        "<r><n/><a>1</a>\n<a>2</a> <!-- c --> <n>x</n><t/><end/><n/></r>",
    );
    assert_sorts(
        "xml",
        "--at r/a --by . --with *",
        input,
        "<r><n/><a>1</a><end/><n/>\n<a>2</a> <!-- c --> <n>x</n><t/></r>",
    );
    assert_sorts("xml", "--at r/a --by . --with n|t --limit 1", input, "<r><n/><a>1</a><end/><n/></r>");
    assert_sorts("xml", "--at r/a --by . --with *", "<r><a>2</a>or<n/><a>1</a></r>", "<r><a>1</a>or<n/><a>2</a></r>");
    assert_refuses("xml", "--at r/a --by . --with n --at r/n --by .", "<r><a>1</a><n>1</n></r>", &["only one"]);
}

#[test]
fn what_fails_the_test_follows_the_record_above_under_a_star() {
    let input = "[{'v':0}, {'t':'b'}, {'v':1}, {'v':2,'l':[2,1]}, {'v':3,'t':'a'}, {'v':4}\n]";
    let output = "[{'v':0}, {'v':3,'t':'a'}, {'v':4}, {'t':'b'}, {'v':1}, {'v':2,'l':[1,2]}\n]";
    assert_json("--at .[t] --by t --with * --at l --by .", input, output);
    assert_sorts(
        "jsonl",
        "--at .[t] --by t --with *",
        "{\"t\":2}\n{}\n{\"t\":1}\n[]\n",
        "{\"t\":1}\n[]\n{\"t\":2}\n{}\n",
    );
    let (two, one) = ("<a k='2'><x>1</x></a><a/>", "<a k='1'><x>1</x></a><a><x>0</x></a><b/>");
    for path in ["r/a[x=1]", "r/a[@k]"] {
        let flags = format!("--at {path} --by @k --with *");
        assert_sorts("xml", &flags, format!("<r>{two}{one}</r>"), format!("<r>{one}{two}</r>"));
    }
}

#[test]
fn what_fails_the_test_stays_and_its_keys_are_not_read() {
    assert_json(
        "--at .[s!=x] --by n(number)",
        "[{'n':2},{'n':'?','s':'x'},{'n':1}]",
        "[{'n':1},{'n':'?','s':'x'},{'n':2}]",
    );
    let input = "<r><a k='x'>2</a><a k='y'>3</a><a k='x'>1</a><a k='y'>4</a></r>";
    let output = "<r><a k='x'>1</a><a k='y'>4</a><a k='x'>2</a><a k='y'>3</a></r>";
    assert_sorts("xml", "--at r/a[@k=x] --by . --at r/a[@k=y] --by .(d)", input, output);
    assert_refuses("xml", "--at r/a[@kk!=x] --by .", input, &["@kk", "@k"]);
    assert_refuses("xml", "--at r/a[@k=z] --by .", input, &["nothing passes"]);
    assert_refuses("json", "--at .[tilte] --by title", r#"[{"title":1}]"#, &["tilte", "title"]);
}

#[test]
fn records_that_alternate_with_other_elements_need_a_decision() {
    assert_refuses("xml", "--at d/k --by .", "<d><k>b</k><v/><k>a</k><w/><w/></d>", &["--with"]);
    for (input, output) in [
        ("<d><h/><k>b</k><v/><k>a</k><v/></d>", "<d><h/><k>a</k><v/><k>b</k><v/></d>"),
        ("<d><k>b</k><v/><k>a</k></d>", "<d><k>a</k><v/><k>b</k></d>"),
        ("<d><k>b</k><k>a</k><v/></d>", "<d><k>a</k><k>b</k><v/></d>"),
        ("<d><k>b</k><v/></d>", "<d><k>b</k><v/></d>"),
    ] {
        assert_sorts("xml", "--at d/k --by .", input, output);
    }
}

#[test]
fn each_section_is_a_list_of_its_own() {
    assert_json("--by . --sections", "[4,\r\n3\r\n \r\n,2\n,\n1]", "[3,\r\n4\r\n \r\n,1\n,\n2]");
    assert_json("--by . --sections --limit 1", "[4,3,\n\n2,1]", "[3,\n\n1]");
    assert_sorts("jsonl", "--by . --sections", "4\n3\n\n2\n1\n", "3\n4\n\n1\n2\n");
    let input = "<r>\n<!-- A -->\n<a>4</a>\n<n/>\n<a>3</a>\n\n<n/>\n<!-- 2 -->\n<a>2</a>\n<a>1</a>\n</r>";
    let output = "<r>\n<!-- A -->\n<a>3</a>\n<a>4</a>\n<n/>\n\n<n/>\n<a>1</a>\n<!-- 2 -->\n<a>2</a>\n</r>";
    assert_sorts("xml", "--at r/a --by . --sections --with n", input, output);
    assert_refuses("xml", "--at r/a --by . --sections --at r/b --by .", "<r><a>1</a><b>1</b></r>", &["--sections"]);
}

#[test]
fn a_new_string_in_a_sorted_file_with_sections_changes_one_line() {
    let file = |first: &str, second: &str| {
        format!(
            "<resources>\n  <!-- A -->\n{first}  <string name='m'/>\n{second}\n  <!-- B -->\n  <string name='a'/>\n</resources>"
        )
    };
    let added = "  <string name='c'/>\n";
    assert_sorts("xml", "--by @name --sections", file("", added), file(added, ""));
}

#[test]
fn a_comment_above_a_record_never_comes_to_trail_another() {
    let input = "<r>\n<a>1</a> <a>3</a>\n<!-- two -->\n<a>2</a>\n</r>";
    assert_refuses("xml", "--by .", input, &["--comments stay"]);
    assert_sorts("xml", "--by . --comments stay", input, "<r>\n<a>1</a> <a>2</a>\n<!-- two -->\n<a>3</a>\n</r>");
    let (two, one) = ("<!-- two -->\n<k>2</k><v/>\n", "<k>1</k><v/>\n");
    assert_sorts("xml", "--at r/k --by . --with v", format!("<r>\n{two}{one}</r>"), format!("<r>\n{one}{two}</r>"));
}

#[test]
fn a_child_transaction_starts_at_each_member() {
    let job = "transactions.User = { path = 'users', members = true }\n\
               transactions.Tag = { parent = 'User', path = 'tags', fields.'.' = { sort-key = 1, type = 'text' } }";
    let folder = Folder::new(&[("job.toml", job), ("in.json", r#"{"users":{"b":{"tags":["y","x"]},"a":{}}}"#)]);
    folder
        .run("nestsort sort in.json --job job.toml")
        .succeeds()
        .prints(r#"{"users":{"a":{},"b":{"tags":["x","y"]}}}"#);
}

#[test]
fn members_and_sections_cannot_be_the_joined_list() {
    let folder = Folder::new(&[("a.json", r#"{"d":{"b":1}}"#), ("a.jsonl", "1\n"), ("a.xml", "<r/>")]);
    folder.run("nestsort sort a.json a.json --at d --members").exits(2, &["--members"]);
    folder.run("nestsort sort a.jsonl a.jsonl --by . --sections").exits(2, &["--sections"]);
    folder.run("nestsort sort a.xml --members").exits(2, &["#name"]);
}
