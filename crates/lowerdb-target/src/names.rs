//! Tables from the names of intrinsics and built-ins to what is known of them.

/// Each row has names with spaces between them. The first row that matches decides.
pub(crate) type Table<T> = &'static [(T, &'static str)];

fn find<T: Copy>(table: Table<T>, matches: impl Fn(&str) -> bool) -> Option<T> {
    table.iter().find(|(_, entries)| entries.split(' ').any(&matches)).map(|&(found, _)| found)
}

/// An entry stands for itself, and for all names that go on from it with a dot.
pub(crate) fn find_intrinsic<T: Copy>(table: Table<T>, name: &str) -> Option<T> {
    find(table, |entry| name.strip_prefix(entry).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

/// An entry that ends in `_` stands for all names that begin with it.
pub(crate) fn find_built_in<T: Copy>(table: Table<T>, name: &str) -> Option<T> {
    find(table, |entry| name == entry || entry.ends_with('_') && name.starts_with(entry))
}

/// `get_local_id` and `j`, of `_Z12get_local_idj`: the name and the parameters of a function outside any namespace.
pub fn split_mangled(name: &str) -> Option<(&str, &str)> {
    let counted = name.strip_prefix("_Z")?;
    let (length, rest) = counted.split_at(counted.find(|it: char| !it.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}
