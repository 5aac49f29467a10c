//! Tells the user what could have been typed in place of a wrong name.

/// "`typed` is not a `what`", with the nearest valid name, or all of them if none is near.
pub(crate) fn unknown<'a>(what: &str, typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid: Vec<&str> = valid.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.75 => {
            format!("unknown {what} \"{typed}\"; did you mean \"{name}\"?")
        }
        Some(_) => format!("unknown {what} \"{typed}\"; choose from {}", valid.join(", ")),
        None => format!("unknown {what} \"{typed}\"; there are none to set"),
    }
}

/// `"a", "b" or "c"`.
pub(crate) fn alternatives<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("\"{name}\"")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_is_suggested() {
        assert!(unknown("step", "Blurr", ["invert", "blur"]).ends_with("did you mean \"blur\"?"));
        assert!(unknown("step", "xyz", ["invert", "blur"]).ends_with("invert, blur"));
    }
}
