//! The parts of `--help` and the manual pages that belong to no flag, and the short form that `-h` prints.

use std::env;

use clap::error::ErrorKind;
use clap::{Arg, Command, Parser};

/// The flags that `-h` shows.
const COMMON_FLAGS: &str = "at by unique limit group-by id parent output in-place check errors job format encoding \
                            delimiter no-header memory against json print-job help";

/// Parses the arguments. To `-h`, the answer has only the common flags.
pub fn parse<T: Parser>() -> Result<T, clap::Error> {
    T::try_parse().map_err(|answer| {
        let is_short =
            answer.kind() == ErrorKind::DisplayHelp && !env::args_os().any(|word| word == "--help" || word == "help");
        is_short.then(|| shortened(T::command()).try_get_matches().err()).flatten().unwrap_or(answer)
    })
}

fn shortened(program: Command) -> Command {
    let is_rare =
        |flag: &Arg| flag.get_long().is_some_and(|name| !COMMON_FLAGS.split(' ').any(|common| common == name));
    let hide_rare = |flag: Arg| if is_rare(&flag) { flag.hide(true) } else { flag };
    program.mut_args(hide_rare).mut_subcommands(|command| {
        let more = if command.get_after_help().is_some() { "flag, and the words that keys take" } else { "flag" };
        let one_section = |flag: Arg| if flag.is_positional() { flag } else { hide_rare(flag).help_heading(None) };
        command.mut_args(one_section).after_help(format!("--help shows every {more}."))
    })
}

/// Puts the examples first.
pub const TEMPLATE: &str =
    "{about-with-newline}\nExamples:\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

pub const EXAMPLES: &str = "  \
  nestsort sort orders.xml --at Orders/Order --by 'Customer;Total(d)'
  nestsort sort orders.xml --job orders.toml -o sorted.xml
  nestsort complex stream.csv --errors unmatched.csv
  nestsort validate orders.toml --against orders.xml
  nestsort inspect orders.xml";

pub const EXIT_CODES: &str = "\
Exit codes:
  0  done
  1  --check found records out of order
  2  the call or the job is wrong, whatever the data
  3  the input is malformed or does not fit the job
  4  the system failed: a missing file, a full disk";

pub const SORT_EXAMPLES: &str = "  \
  nestsort sort ledger.csv --by 'Account;Amount(d)' -o sorted.csv
  nestsort sort orders.xml --at Orders/Order --by 'Customer;Total(d)' \\
    --at Orders/Order/Line --by 'Qty(d);Sku'
  nestsort sort orders.json --at orders/lines --by 'qty(d)' --limit 3
  nestsort sort monday.jsonl tuesday.jsonl --by placed -o week.jsonl.gz
  nestsort sort feed.csv --by 'id(integer)' --errors bad.csv --reasons why.csv
  nestsort sort --check *.xml --job orders.toml";

pub const KEY_WORDS: &str = "\
Words in a key's brackets, as in 'Total(desc,number,nulls=last)':
  Direction  asc (a), desc (d)
  Type       auto, text, natural, number, integer, double, float, datetime, time,
             version, boolean
  Nulls      nulls=smallest, nulls=largest, nulls=first, nulls=last
  Text       trim, ignore-case, ignore-accents, locale=fr, split=/,
             order=rush|normal|slow, order-file=FILE
  Reading    decimal=comma, format=%d/%m/%Y, zone=Europe/Berlin, any-unit,
             invalid=null
  Deriving   extract=REGEX, default=TEXT, negative-if=[Kind=debit]
  Values     min, max, sum, count, optional

Fields: name, a/b, @attribute, #3, #5-12, #name, #position, a|b, a[-1], a[kind=x]/b";

pub const COMPLEX_EXAMPLES: &str = "  \
  nestsort complex stream.csv --errors unmatched.csv --reasons why.csv
  nestsort complex accounts.csv --id account --parent group --by title
  nestsort complex parts.xml --at Parts/Part --id @id --parent @within";

pub const EMIT_KEYS_EXAMPLES: &str = "  \
  nestsort emit-keys orders.jsonl --by 'total(number,d)' \\
    | LC_ALL=C sort -s -k1,1 | cut -f2-";

pub const VALIDATE_EXAMPLES: &str = "  \
  nestsort validate orders.toml
  nestsort validate orders.toml --against orders.xml
  nestsort validate orders.toml --json";

pub const INSPECT_EXAMPLES: &str = "  \
  nestsort inspect orders.xml
  nestsort inspect orders.xml --print-job > orders.toml";

pub const COMPLETIONS_EXAMPLES: &str = "  \
  source <(nestsort completions bash)
  nestsort completions fish > ~/.config/fish/completions/nestsort.fish";

pub const MAN_EXAMPLES: &str = "  \
  nestsort man > nestsort.1
  nestsort man sort | man -l -";
