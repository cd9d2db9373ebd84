//! Which records a path chooses, which value a field reads, and what stays in place.

use crate::model::run::{assert_refuses, assert_sorts};

#[test]
fn xml_paths() {
    for (flags, input, output) in [
        ("--by .", "<r><i>2</i> <i>1</i></r>", "<r><i>1</i> <i>2</i></r>"),
        ("--by .", "<r xmlns:p='u'><p:i>2</p:i><i>1</i></r>", "<r xmlns:p='u'><i>1</i><p:i>2</p:i></r>"),
        ("--at /r/ i  --by .", "<r><i>2</i><j>0</j><i>1</i></r>", "<r><i>1</i><j>0</j><i>2</i></r>"),
        ("--at r/* --by .", "<r><i>2</i><j>0</j><i>1</i></r>", "<r><j>0</j><i>1</i><i>2</i></r>"),
        ("--at r --by @k", "<r k='1'/>", "<r k='1'/>"),
        ("--at //r --by @k", "<r k='3'><r k='2'/><r k='1'/></r>", "<r k='3'><r k='1'/><r k='2'/></r>"),
        (
            "--at r/p:i --by .",
            "<r xmlns:p='u'><p:i>2</p:i><i>0</i><p:i>1</p:i></r>",
            "<r xmlns:p='u'><p:i>1</p:i><i>0</i><p:i>2</p:i></r>",
        ),
        (
            "--ns p=u --at r/p:i --by .",
            "<r xmlns='u'><i>2</i><i xmlns=''>0</i><i>1</i></r>",
            "<r xmlns='u'><i>1</i><i xmlns=''>0</i><i>2</i></r>",
        ),
        (
            "--at r/x//i --by .",
            "<r><i>2</i><i>1</i><x><y><i>4</i><i>3</i></y></x></r>",
            "<r><i>2</i><i>1</i><x><y><i>3</i><i>4</i></y></x></r>",
        ),
        (
            "--by .",
            "<!DOCTYPE r [<!ENTITY e '<i>0</i>'>]><r><i>2</i>&e;<i>1</i></r>",
            "<!DOCTYPE r [<!ENTITY e '<i>0</i>'>]><r><i>1</i>&e;<i>2</i></r>",
        ),
    ] {
        assert_sorts("xml", flags, input, output);
    }
}

#[test]
fn xml_fields() {
    // Each pair is out of order.
    for (key, first, second) in [
        ("p/@c", "<i><p c='b'/></i>", "<i c='z'><p c='a'/></i>"),
        ("c[2]/d", "<i><c><d>1</d></c><c><d>9</d></c></i>", "<i><c><d>2</d></c><c><d>8</d></c></i>"),
        ("p[@n=x]/@v", "<i><p v='2' n='x'/><p n='y' v='0'/></i>", "<i><p n='x' v='1'/></i>"),
        ("p[n='a]b'](text)", "<i><p><n>c</n></p><p><n>a]b</n>2</p></i>", "<i><p><n>a]b</n>1</p></i>"),
        ("*/k", "<i><x><k>2</k></x></i>", "<i><k>3</k><y><k>1</k></y></i>"),
        (".(text)", "<i>a<b>z</b></i>", "<i>a<b>y</b>z</i>"),
        ("k", "<i><k>1</k></i>", "<i><k xmlns:n='http://www.w3.org/2001/XMLSchema-instance' n:nil='1'>2</k></i>"),
        ("k(count)", "<i><k>1</k><k>1</k></i>", "<i><k/><k>5</k><k></k></i>"),
        ("@k(text)", "<i k='a b'/>", "<i k='a\n a'/>"),
        ("@k(text)", "<i k='a\tb'/>", "<i k='a&#9;z'/>"),
        ("@p:k", "<i xmlns:p='u' k='1' p:k='2'/>", "<i xmlns:p='u' k='2' p:k='1'/>"),
        ("@xml:lang", "<i xml:lang='fr'/>", "<i xml:lang='de'/>"),
    ] {
        assert_sorts(
            "xml",
            &format!("--by {key}"),
            format!("<r>{first}{second}</r>"),
            format!("<r>{second}{first}</r>"),
        );
    }
}

#[test]
fn xml_comments() {
    for (input, output) in [
        ("\n<!--1-->\n<!--2-->\n<i>b</i>\n<i>a</i>\n", "\n<i>a</i>\n<!--1-->\n<!--2-->\n<i>b</i>\n"),
        ("\n<!--1-->\n\n<!--2-->\n<i>b</i>\n<i>a</i>\n", "\n<!--1-->\n\n<i>a</i>\n<!--2-->\n<i>b</i>\n"),
        ("<!--1-->\n<i>b</i>\n<i>a</i>\n", "<!--1-->\n<i>a</i>\n<i>b</i>\n"),
        ("\n<!--1--><i>b</i>\n<i>a</i>\n", "\n<!--1--><i>a</i>\n<i>b</i>\n"),
        ("\n<i>b</i> <!--1-->\n<i>a</i>\n", "\n<i>a</i>\n<i>b</i> <!--1-->\n"),
        ("\n<i>b</i><!--1--><i>a</i>\n", "\n<i>a</i><!--1--><i>b</i>\n"),
        ("\n<i>b</i>\n<x/> <!--1-->\n<i>a</i>\n", "\n<i>a</i>\n<x/> <!--1-->\n<i>b</i>\n"),
        ("\n<!--1-->\n<?p?>\n<i>b</i>\n<i>a</i>\n", "\n<!--1-->\n<?p?>\n<i>a</i>\n<i>b</i>\n"),
        ("\n<i>b</i>\n<!--1-->\n<x/>\n<i>a</i>\n<!--2-->\n", "\n<i>a</i>\n<!--1-->\n<x/>\n<i>b</i>\n<!--2-->\n"),
    ] {
        assert_sorts("xml", "--at r/i --by .", format!("<r>{input}</r>"), format!("<r>{output}</r>"));
    }
}

#[test]
fn comments_also_move_inside_an_element_that_is_counted() {
    let [input, output] = ["<!--2-->\n<l>2</l>\n<l>1</l>", "<l>1</l>\n<!--2-->\n<l>2</l>"]
        .map(|list| format!("<r><o><x>\n{list}\n</x></o></r>"));
    assert_sorts("xml", "--at r/o --by x(count) --at r/o/x/l --by .", input, output);
}

#[test]
fn json_paths_and_fields() {
    for (flags, input, output) in [
        ("--by .", " [ 3 ,1,\n2 ] ", " [ 1 ,2,\n3 ] "),
        ("--by .", "7", "7"),
        ("--by .", "null", "null"),
        ("--by k", r#"{"k":2} {"k":1}{"k":0}"#, r#"{"k":0} {"k":1}{"k":2}"#),
        ("--by #2", "[[1,9],[2,8],[3]]", "[[3],[2,8],[1,9]]"),
        ("--at a --by #1", r#"{"a":[[2,1],[1,0]]}"#, r#"{"a":[[1,0],[2,1]]}"#),
        ("--at a --by .", r#"{"a":[2,1],"a":[0,-1]}"#, r#"{"a":[1,2],"a":[-1,0]}"#),
        ("--at a/b --by .", r#"[{"a":[{"b":[2,1]},5,null]},3]"#, r#"[{"a":[{"b":[1,2]},5,null]},3]"#),
        ("--at 'a/b' --by .", r#"{"a\/b":[2,1]}"#, r#"{"a\/b":[1,2]}"#),
        ("--at p:a --by .", r#"{"p:a":[2,1],"a":[2,1]}"#, r#"{"p:a":[1,2],"a":[2,1]}"#),
        ("--at a --by .", r#"{"p:a":[2,1],"a":[2,1]}"#, r#"{"p:a":[2,1],"a":[1,2]}"#),
        ("--by '@id'", r#"[{"@id":2},{"@id":1}]"#, r#"[{"@id":1},{"@id":2}]"#),
        ("--by a.b", r#"[{"a.b":2},{"a.b":1,"a":{"b":3}}]"#, r#"[{"a.b":1,"a":{"b":3}},{"a.b":2}]"#),
        ("--by k(max)", r#"[{"k":3,"k":1},{"k":2}]"#, r#"[{"k":2},{"k":3,"k":1}]"#),
        ("--by k[1]", r#"[{"k":[2,0]},{"k":1}]"#, r#"[{"k":1},{"k":[2,0]}]"#),
        (
            "--by p[n=1]/v",
            r#"[{"p":[{"v":2,"n":1}]},{"p":{"n":"1","v":1}}]"#,
            r#"[{"p":{"n":"1","v":1}},{"p":[{"v":2,"n":1}]}]"#,
        ),
        ("--by .(boolean)", r#"[true,"no",false]"#, r#"["no",false,true]"#),
        ("--by .(decimal=comma)", r#"["1.500",1.5,"1,25"]"#, r#"["1,25",1.5,"1.500"]"#),
        ("--null - --by .(desc)", r#"["-",1,2]"#, r#"[2,1,"-"]"#),
    ] {
        assert_sorts("json", flags, input, output);
    }
}

#[test]
fn csv_layouts() {
    for (flags, input, output) in [
        ("--by k", "k\nb,x\na;y\n", "k\na;y\nb,x\n"),
        ("--by k", "Report\nmade,today\nj,k,l\n1,b,\n2,a,\n", "Report\nmade,today\nj,k,l\n2,a,\n1,b,\n"),
        ("--by k", "K,k\n1,2\n2,1\n", "K,k\n2,1\n1,2\n"),
        ("--by k", "j,k\nb,2\n\n,\na\n", "j,k\na\n\n,\nb,2\n"),
        ("--by k", "j,k\nb,2,,\r\na,1\r", "j,k\na,1\r\nb,2,,\r"),
        ("--by 'a,b'", "\"a,b\";c\n2;x\n1;y", "\"a,b\";c\n1;y\n2;x"),
        ("--header --by #2", "j|k\na|2\nb|1\n", "j|k\nb|1\na|2\n"),
        ("--no-header --by #1", "2\n1\n", "1\n2\n"),
        ("--no-header --by #1", "", ""),
        ("--no-header --by #1", "abcd\0z\nabcd\0b\n", "abcd\0b\nabcd\0z\n"),
        ("--skip 1 --by k", "k,j,l\nj,k\n1,b\n2,a\n", "k,j,l\nj,k\n2,a\n1,b\n"),
        ("--footer 2 --by k", "k\n3\n2\n1\nend\n", "k\n2\n3\n1\nend\n"),
        ("--footer 1 --by k", "k\n3\n2\nend\n\n\n", "k\n2\n3\nend\n\n\n"),
        ("--footer 1 --by k", "k,j\n3,a\n2,b\ntotal,5,more\n", "k,j\n2,b\n3,a\ntotal,5,more\n"),
        ("--type-column 1 --at H --by #2 --at H/N --at H/D --at H/D/N", "H,2\nN\nD\nN\nH,1\nN", "H,1\nN\nH,2\nN\nD\nN"),
        ("--delimiter : --by k", "j:k\na,b:2\nc:1\n", "j:k\nc:1\na,b:2\n"),
        ("--type-column 2 --at H --by #1 --at H/D", "2,H\n\nx,D\n\n1,H\n", "1,H\n\n2,H\n\nx,D\n"),
        (
            "--type-column 1 --at A --at A/H --by #2 --at Z",
            "A,x\nH,2\nH,1\nZ,0\nA,y\nH,0",
            "A,x\nH,1\nH,2\nZ,0\nA,y\nH,0",
        ),
    ] {
        assert_sorts("csv", flags, input, output);
    }
    assert_sorts("csv", "--by k", b"k\n\xe9\nz\n\xc9\n", b"k\nz\n\xc9\n\xe9\n");
}

#[test]
fn the_first_character_tells_the_format_of_an_unknown_extension() {
    for (input, output) in [
        ("\n <r><i><k>2</k></i><i><k>1</k></i></r>", "\n <r><i><k>1</k></i><i><k>2</k></i></r>"),
        ("\u{feff} [{\"k\":2},{\"k\":1}]", "\u{feff} [{\"k\":1},{\"k\":2}]"),
        ("{\"k\":2}\n\n{\"k\":1}\n", "{\"k\":1}\n\n{\"k\":2}\n"),
        ("{\n\"k\":2}\n{\"k\":\n1}", "{\"k\":\n1}\n{\n\"k\":2}"),
        ("\nk\n2\n1", "\nk\n1\n2"),
    ] {
        assert_sorts("dat", "--by k", input, output);
    }
    assert_sorts("NDJSON", "--by #1", "[2]\n[1]", "[1]\n[2]");
    assert_sorts("json", "--format csv --by '[k]'", "[k]\n2\n1", "[k]\n1\n2");
}

#[test]
fn an_emptied_place_goes_with_its_separator() {
    for (extension, flags, input, output) in [
        ("json", "--by . --limit 1", "[ 3, 1 ,2 ]", "[ 1 ]"),
        ("json", "--by .(number) --unique --limit 3", "[2,null,2.0,\"\",3]", "[null,\"\",2]"),
        ("json", "--limit 2", "[3,2,1]", "[3,2]"),
        (
            "json",
            "--by a(text);b(text) --unique",
            r#"[{"a":1},{"a":1},{"a":1,"b":1}]"#,
            r#"[{"a":1},{"a":1},{"a":1,"b":1}]"#,
        ),
        ("jsonl", "--by . --limit 1", "2\r\n\r\n1\r\n", "1\r\n\r\n"),
        ("jsonl", "--by . --limit 1", "2\n1", "1"),
        ("csv", "--by k(ignore-case) --unique", "k\nb\nA\nB\na", "k\nA\nb"),
        ("csv", "--footer 1 --by k --limit 1", "k\n2\n1\nend\n", "k\n1\nend\n"),
        ("xml", "--at r/i --by . --limit 1", "<r>\n <i>2</i>\n <x/>\n <i>1</i>\n</r>", "<r>\n <i>1</i>\n <x/>\n</r>"),
        (
            "xml",
            "--at r/i --by . --limit 1",
            "<r>\n<!--2-->\n<i>2</i>\n<i>1</i><!--1-->\n</r>",
            "<r>\n<i>1</i><!--1-->\n</r>",
        ),
        ("xml", "--at r/i --by . --limit 1", "<r>a <i>2</i> b <i>1</i> c</r>", "<r>a <i>1</i> b  c</r>"),
    ] {
        assert_sorts(extension, flags, input, output);
    }
}

#[test]
fn records_that_a_job_cannot_place_are_refused() {
    for (extension, flags, input, words) in [
        ("xml", "--by .", "<r><i/>\n<j/></r>", &["r/i", "r/j"][..]),
        ("xml", "--at //i --by @k --at r/* --by @k", "<r><j k='1'/><i k='1'/></r>", &["1.xml:1:14", "//i", "r/*"]),
        ("json", "--at /a --by .", r#"{"a":[1]}"#, &["/"]),
        ("csv", "--type-column 1 --at H --by #2 --at H/D", "D,1\nH,2\n", &["1.csv:1:", "D"]),
        (
            "csv",
            "--type-column 1 --at H --by #2 --at H/D --at H/D/S --at H/N",
            "H,1\nD,1\nN,1\nS,1\n",
            &["1.csv:4:", "S"],
        ),
        ("csv", "--type-column 1 --at H --by #2", "H,1\n,2\n", &["1.csv:2:"]),
        (
            "csv",
            "--type-column 1 --at H --by #2 --at H/D --at H/D/N --at N",
            "H,2\nD\nH,1\nN\n",
            &["1.csv:4:1", "parent"],
        ),
        ("csv", "--by k", "k,k\n1,2\n", &["k"]),
        ("csv", "--by k", "K, k\n1,2\n", &["k"]),
    ] {
        assert_refuses(extension, flags, input, words);
    }
}

#[test]
fn dropping_a_record_cannot_make_xml_malformed() {
    for (input, place) in [
        ("<r><i>1</i>]]<i>2</i>></r>", "1:22"),
        ("<r><i>1</i>]<i>2</i>]></r>", "1:21"),
        ("<r><i>1</i>]<i>2</i>]<i>3</i> <i>4</i>></r>", "1:39"),
    ] {
        for flags in ["--by . --limit 1", "--by . --limit 1 --comments stay"] {
            assert_refuses("xml", flags, input, &[place, "&gt;"]);
        }
    }
    assert_sorts("xml", "--by .", "<r><i>2</i>]]<i>1</i>></r>", "<r><i>1</i>]]<i>2</i>></r>");
    assert_sorts("xml", "--by . --limit 1", "<r><i>2</i>]]<i>1</i>&gt;</r>", "<r><i>1</i>]]&gt;</r>");
    assert_sorts("xml", "--by . --limit 1", "<r><i>2</i>>]<i>1</i>]</r>", "<r><i>1</i>>]]</r>");
}
