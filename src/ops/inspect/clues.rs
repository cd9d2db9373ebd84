//! The signs of a list other than a name that repeats: a plural around one element, members that are data, and
//! siblings that alternate.

use super::survey::PathSummary;

/// An element that occurs no more often than this has had little chance to repeat.
const FEW: u64 = 3;

/// Whether `parent` is named for a list of `child`, as `Lines`, `OrderLines` and `ArrayOfLine` are for `Line`.
pub(super) fn is_named_as_list(parent: &PathSummary, child: &PathSummary) -> bool {
    let letters = |node: &PathSummary| node.name().unwrap_or_default().replace(['_', '-'], "").to_lowercase();
    let (parent, child) = (letters(parent), letters(child));
    let plurals = ["s", "es", "list"].map(|ending| format!("{child}{ending}")).into_iter();
    let mut names = plurals
        .chain(child.strip_suffix('y').map(|stem| format!("{stem}ies")))
        .chain(["listof", "arrayof"].map(|start| format!("{start}{child}")));
    child.len() > 1 && names.any(|name| parent.ends_with(&name))
}

/// Whether an element that never repeats here looks like a record that could in another file.
pub(super) fn may_be_record(nodes: &[PathSummary], parent: &PathSummary, child: &PathSummary) -> bool {
    let is_only_element = parent.children.iter().filter(|&&sibling| nodes[sibling].name().is_some()).count() == 1;
    let (parts, has_text) = (child.children.len(), child.values.sample.is_some());
    let is_rare = child.count <= FEW;
    if has_text { parts > 0 && is_only_element && is_rare } else { parts > 1 && (is_only_element || is_rare) }
}

/// Whether the names in an object are data, such as ids or packages, rather than the names of fields.
pub(super) fn has_data_as_names(nodes: &[PathSummary], object: &PathSummary) -> bool {
    let members = || object.children.iter().map(|&member| &nodes[member]);
    let Some(first) = members().next().filter(|_| object.children.len() > 1) else { return false };
    let is_like_first = |member: &PathSummary| {
        let is_shared = |&own: &usize| first.children.iter().any(|&other| nodes[other].select == nodes[own].select);
        (member.repeats, member.is_container) == (first.repeats, first.is_container)
            && (member.children.is_empty() || first.children.is_empty() || member.children.iter().any(is_shared))
    };
    if !members().all(|member| member.name().is_some() && is_like_first(member)) {
        return false;
    }
    let are_numbered = members()
        .all(|member| member.name().is_some_and(|name| name.starts_with(|first: char| first.is_ascii_digit())));
    // Fields come back in every object. Data does not, and in a single object nothing could.
    let are_rare = members().all(|member| 2 * member.count <= object.count) && object.children.len() as u64 > FEW;
    let is_single_map = object.count == 1
        && !first.repeats
        && (first.is_container || members().all(|member| member.has_type_of(first)));
    object.is_incomplete || are_numbered || are_rare || is_single_map
}

/// The first repeated child of `parent` that is always directly followed by another element, and the elements that
/// stand between one of it and the next.
pub(super) fn alternation(nodes: &[PathSummary], parent: &PathSummary) -> Option<(usize, Vec<usize>)> {
    let is_always_followed = |&child: &usize| {
        let node = &nodes[child];
        node.repeats && !node.ends_parent && !node.followers.is_empty() && !node.followers.contains(&child)
    };
    let leader = parent.children.iter().copied().find(is_always_followed)?;
    let (mut after, mut next) = (nodes[leader].followers.clone(), 0);
    while let Some(&node) = after.get(next) {
        let new: Vec<_> = nodes[node].followers.iter().filter(|&&it| it != leader && !after.contains(&it)).collect();
        after.extend(new);
        next += 1;
    }
    let mut between = vec![leader];
    while let Some(&node) = after
        .iter()
        .find(|node| !between.contains(node) && nodes[**node].followers.iter().any(|next| between.contains(next)))
    {
        between.push(node);
    }
    after.retain(|node| between.contains(node) || nodes[leader].followers.contains(node));
    Some((leader, after))
}
