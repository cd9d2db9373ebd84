//! What real exports have around and between their rows.

use nestsort::ErrorKind;

use crate::model::run::{Setup, assert_fails, assert_joins, assert_refuses, assert_sorts, files, job, outcome, shown};

#[test]
fn a_last_row_of_totals_needs_a_footer() {
    for total in
        ["Total,,400", "Account Total,--,\"$4,000.00\"", ",Summe:,400", "TOTAL,7,400\n,,\n\n", "Total,7,400\n\u{1a}"]
    {
        let input = format!("name,n,v\nb,1,300\na,2,100\n{total}");
        assert_refuses("csv", "--by name", &input, &["1.csv:4:1", "--footer 1", "--footer 0"]);
        assert_sorts("csv", "--by name --footer 1", &input, format!("name,n,v\na,2,100\nb,1,300\n{total}"));
    }
    assert_sorts("csv", "--by v --footer 0", "p,v\na,3\nTotal,2\n", "p,v\nTotal,2\na,3\n");
    assert_sorts("csv", "--by v", "p,v\nTotal,3\na,2\n", "p,v\na,2\nTotal,3\n");
    assert_sorts("csv", "--by v", "p,c,v\na,x,3\nTotal,Paris,2\n", "p,c,v\nTotal,Paris,2\na,x,3\n");
}

#[test]
fn a_final_ctrl_z_stays_last() {
    for end in ["\u{1a}", "\r\n\u{1a}", "\r\n\u{1a}\r\n", "\u{1a}\u{1a}\u{1a}"] {
        assert_sorts("csv", "--by b(number)", format!("a,b\r\nx,2\r\nc,1{end}"), format!("a,b\r\nc,1\r\nx,2{end}"));
    }
    assert_sorts("csv", "--by a", "a\nc\u{1a}\nb\n", "a\nb\nc\u{1a}\n");
    assert_joins("csv", "--by a", &["a\nc\n\u{1a}", "a\nb\n"], "a\nb\nc\n\u{1a}");
}

#[test]
fn a_sep_line_names_any_delimiter() {
    for (line, own) in
        [("SEP=;", ";"), ("sep=:", ":"), ("Sep=;;;", ";"), ("\"sep=;\"", ";"), ("sep=§", "§"), ("sep=→,,", "→")]
    {
        let rows = |first, second| format!("{line}\nx{own}y\n{first}\n{second}\n").replace('_', own);
        assert_sorts("csv", "--header --by #2", rows("©←_2", "\"b_\"_1"), rows("\"b_\"_1", "©←_2"));
    }
}

#[test]
fn quotes_in_tab_separated_text_are_not_guessed() {
    let input = "a\tn\n\"Al\t2\nc\t1\n12\"\t0\nz\t-1\n";
    assert_refuses("tsv", "--by n", input, &["1.tsv:2:1", "--quote none", "--quote double"]);
    assert_refuses("tsv", "--no-header --by #2", &input[4..], &["--quote none"]);
    assert_sorts("tsv", "--by n --quote none", input, "a\tn\nz\t-1\n12\"\t0\nc\t1\n\"Al\t2\n");
    assert_sorts("tsv", "--by n --quote double", input, "a\tn\nz\t-1\n\"Al\t2\nc\t1\n12\"\t0\n");
    assert_sorts("tsv", "--by n", "a\tn\n\"x\ny\"\t2\nc\t1\n", "a\tn\nc\t1\n\"x\ny\"\t2\n");
    assert_sorts("tsv", "--no-header --by #3", "x\t\"a\nb\"\t2\nx\tb\t1\n", "x\tb\t1\nx\t\"a\nb\"\t2\n");
    assert_refuses("tsv", "--by n", "a\tn\n\"Heroes\" single\t1\n", &["--quote none"]);
}

#[test]
fn formats_that_are_not_read_are_named() {
    for (extension, name) in [("yaml", "YAML"), ("TOML", "TOML"), ("xlsx", "Excel"), ("parquet", "Parquet")] {
        assert_refuses(extension, "--by k(optional)", "k\n2\n1\n", &[name, "--format"]);
        assert_sorts(extension, "--format csv --by k", "k\n2\n1\n", "k\n1\n2\n");
    }
    assert!("\0".parse::<nestsort::Delimiter>().is_err());
}

#[test]
fn no_row_becomes_the_byte_order_mark() {
    assert_refuses("csv", "--no-header --by #2", "a,2\n\u{feff}b,1\n", &["1.csv:2:1", "byte order mark"]);
    assert_sorts("csv", "--by n", "k,n\na,2\n\u{feff}b,1\n", "k,n\n\u{feff}b,1\na,2\n");
}

#[test]
fn an_unnamed_encoding_is_never_split_within_a_character() {
    // 東 in GBK, ポ after half-width ｱ in Shift JIS, and 四 in Big5 all end in the byte of a bar.
    for (encoding, name) in [("gbk", &b"\x96|"[..]), ("shift_jis", b"\xb1\x83|"), ("big5", b"\xa5|")] {
        let input = [b"k|n|more\n", name, b"|2\nb|1\n"].concat();
        assert_refuses("csv", "--by n", &input, &["1.csv:2:", "--encoding"]);
        assert_sorts(
            "csv",
            &format!("--by n --encoding {encoding}"),
            &input,
            [b"k|n|more\nb|1\n", name, b"|2\n"].concat(),
        );
        assert_refuses("csv", "--by n", [name, b"|n\na|2\n"].concat(), &["1.csv:1:", "--encoding"]);
    }
    assert_sorts("csv", "--by n", "k|n\n東|2\nb|1\n", "k|n\nb|1\n東|2\n");
    assert_sorts("csv", "--by n", b"k|n\nM\xfcller|2\nb|1\n", b"k|n\nb|1\nM\xfcller|2\n");
}

#[test]
fn only_the_likely_mend_is_offered_for_a_missing_column() {
    for (input, offered) in [
        ("id,amuont\n1,2\n", "did you mean"),
        ("7,2024-01-31,5.00\n8,2024-02-01,6.00\n", "--no-header"),
        ("id:amount\n1:2\n", "--delimiter"),
        ("id,name\n1,a\n", "optional"),
    ] {
        let (_, message) = outcome("--by amount", &files("csv", &[input])).unwrap_err();
        for mend in ["did you mean", "--no-header", "--delimiter", "optional"] {
            assert_eq!(message.contains(mend), mend == offered, "{message}");
        }
    }
}

#[test]
fn a_long_run_of_blank_rows_is_not_held() {
    let gap = format!("{}\n", " ".repeat(999)).repeat(4300);
    let sort = |flags, input: String| Setup::batches(1 << 16, 2).sort(&job(flags), &files("csv", &[input]));
    let (typed, footer) = ("--type-column 1 --at H --by #2 --at H/D", "--by k --footer 1");
    for (flags, input, output) in
        [(typed, "H,2\nD\n_H,1\n_", "H,1\n_H,2\nD\n_"), (footer, "k\n2\n1\n0\n_", "k\n1\n2\n0\n_")]
    {
        assert!(sort(flags, input.replace('_', &gap)).unwrap().0.0 == output.replace('_', &gap).as_bytes());
    }
    for (flags, input) in [(typed, "H,2\n_D\n"), (footer, "k\n2\n1\n_0\n")] {
        assert!(shown(&sort(flags, input.replace('_', &gap)).unwrap_err()).contains("4 MiB"));
    }
}

#[test]
fn a_long_footer_stays_whatever_the_batches() {
    let rows =
        |numbers: &mut dyn Iterator<Item = usize>| numbers.map(|number| format!("{number}\n")).collect::<String>();
    let footer = rows(&mut (0..700).rev());
    let [input, output] = [rows(&mut (0..900).rev()), rows(&mut (0..900))].map(|data| format!("k\n{data}{footer}"));
    assert_sorts("csv", "--by k --footer 700", input, output);
}

#[test]
fn rows_without_types_have_no_names() {
    assert_fails(ErrorKind::Job, "--by #name", &files("csv", &["k\n1\n"]), &["--type-column"]);
    assert_fails(ErrorKind::Job, "--by k --with N", &files("csv", &["k\n1\n"]), &["--type-column"]);
}
