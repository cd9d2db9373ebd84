//! `--at` and the flags that belong to it, whose order matters.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use nestsort::{Job, JobBuilder};

/// The flags in the order in which they were given.
pub struct KeyFlags(Vec<KeyFlag>);

enum KeyFlag {
    At(String),
    By(String),
    GroupBy(String),
    Unique,
    Limit(u64),
    Optional,
    Members,
    With(String),
    Sections,
}

impl KeyFlags {
    pub fn builder(&self) -> JobBuilder {
        self.0.iter().fold(Job::builder(), |builder, flag| match flag {
            KeyFlag::At(path) => builder.at(path),
            KeyFlag::By(keys) => builder.by(keys),
            KeyFlag::GroupBy(keys) => builder.group_by(keys),
            KeyFlag::Unique => builder.unique(),
            KeyFlag::Limit(records) => builder.limit(*records),
            KeyFlag::Optional => builder.optional(),
            KeyFlag::Members => builder.members(),
            KeyFlag::With(names) => builder.with(names),
            KeyFlag::Sections => builder.sections(),
        })
    }
}

impl Args for KeyFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |name: &'static str, help: &'static str| {
            Arg::new(name).long(name).help(help).help_heading("Keys").action(ArgAction::Append).conflicts_with("job")
        };
        // clap remembers the place of each value, but only the last place of a flag without one.
        let switch = |name, help| flag(name, help).num_args(0).default_missing_value("");
        command.args([
            flag("at", "The records that the flags after it apply to, such as Orders/Order [default: the top list]")
                .value_name("PATH"),
            flag("by", "The keys, such as 'Customer;Total(d)'").value_name("KEYS"),
            flag("group-by", "Keys that come before those of --by. --limit then counts within each group")
                .value_name("KEYS"),
            switch("unique", "In each list, keep the first of records with equal keys. Needs stated types"),
            flag("limit", "In each list, keep the first N records").value_name("N").value_parser(value_parser!(u64)),
            switch("optional", "Allow the path to match nothing"),
            switch("members", "JSON: sort the members of each object at the path, by name unless --by is given"),
            flag("with", "Siblings that move with the record above them, such as 'Note|Tax', or '*' or none")
                .value_name("NAMES"),
            switch("sections", "Sort each section between blank lines on its own"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for KeyFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags: Vec<_> = placed(matches, "at", KeyFlag::At)
            .chain(placed(matches, "by", KeyFlag::By))
            .chain(placed(matches, "group-by", KeyFlag::GroupBy))
            .chain(placed(matches, "unique", |_: String| KeyFlag::Unique))
            .chain(placed(matches, "limit", KeyFlag::Limit))
            .chain(placed(matches, "optional", |_: String| KeyFlag::Optional))
            .chain(placed(matches, "members", |_: String| KeyFlag::Members))
            .chain(placed(matches, "with", KeyFlag::With))
            .chain(placed(matches, "sections", |_: String| KeyFlag::Sections))
            .collect();
        flags.sort_by_key(|(place, _)| *place);
        Ok(Self(flags.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// Each use of the flag `name`, with its place among the arguments.
fn placed<T: Clone + Send + Sync + 'static>(
    matches: &ArgMatches,
    name: &str,
    flag: fn(T) -> KeyFlag,
) -> impl Iterator<Item = (usize, KeyFlag)> {
    let values = matches.get_many::<T>(name).into_iter().flatten().cloned();
    matches.indices_of(name).into_iter().flatten().zip(values.map(flag))
}
