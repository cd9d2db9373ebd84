//! Settings named in messages.
//!
//! A mend often is a setting, which the program calls `--skip 2`, a job file `skip = 2` and Python `skip=2`. So a
//! message marks it as `⟦skip 2⟧` or `⟦encoding⟧`, and whoever shows the message spells it. The name is the flag's
//! without its dashes, except for `⟦header false⟧` and `⟦namespaces⟧`. The value is bare text, without quotes. Users'
//! text cannot forge a mark, because [`printable`](super::text::printable) escapes these brackets.

/// Spells a setting, given its name and perhaps a value.
pub(super) type Spelling<'a> = &'a dyn Fn(&str, Option<&str>) -> String;

/// `marked` with each setting spelt out.
pub(super) fn spell(marked: &str, spelling: Spelling<'_>) -> String {
    let (mut spelt, mut rest) = (String::new(), marked);
    while let Some((before, after)) = rest.split_once('⟦')
        && let Some((setting, after)) = after.split_once('⟧')
    {
        let (name, value) = setting.split_once(' ').map_or((setting, None), |(name, value)| (name, Some(value)));
        spelt += before;
        spelt += &spelling(name, value);
        rest = after;
    }
    spelt + rest
}

/// The library's own spelling, which is that of a TOML job.
pub(super) fn as_toml(name: &str, value: Option<&str>) -> String {
    let name = if name == "at" { "path" } else { name };
    match value {
        None => format!("`{name}`"),
        Some(value) if value.parse::<u64>().is_ok() || value.parse::<bool>().is_ok() => format!("`{name} = {value}`"),
        Some(value) => format!("`{name} = {value:?}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::text::quoted;

    #[test]
    fn settings_are_spelt_and_users_text_is_not() {
        let marked = format!("add ⟦skip 2⟧, ⟦with A|B⟧ or ⟦encoding⟧ for {}", quoted("⟦x⟧"));
        assert_eq!(spell(&marked, &as_toml), r#"add `skip = 2`, `with = "A|B"` or `encoding` for "\u{27e6}x\u{27e7}""#);
    }
}
