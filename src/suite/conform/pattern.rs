//! Patterns of vectors' names, in which `*` stands for any characters.

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name
        .strip_prefix(start)
        .and_then(|name| name.strip_suffix(end));
    let after = |inside: Option<_>, part: &str| Some(str::split_once(inside?, part)?.1);
    middle.split('*').fold(inside, after).is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_is_any_characters_and_the_rest_is_literal() {
        for pattern in ["*", "a/b/c", "a/*", "*/c", "a/*/c", "*b*", "a**c", "a/b/c*"] {
            assert!(matches(pattern, "a/b/c"), "{pattern}");
        }
        for pattern in ["", "a", "a/b", "*/b", "*c*b*", "a/b*b/c", "a.b.c"] {
            assert!(!matches(pattern, "a/b/c"), "{pattern}");
        }
    }
}
