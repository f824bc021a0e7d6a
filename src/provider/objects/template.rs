//! Text with named holes, such as `service/{cluster}/{name}`, read from an id or filled in to make one.
//!
//! When reading, `{name}` takes text without `/` or `:`, and `{name+}` takes any. Neither may be
//! empty, and each takes as much as it can. So `secret:{name+}-{_suffix}` reads
//! `secret:app/db-main-Ab12Cd` as the name `app/db-main` and the suffix `Ab12Cd`.

/// The name of each hole, and the text that it took.
pub type Holes<'t> = Vec<(&'static str, &'t str)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Exact,
    Ignored,
}

/// The text before the first hole, that hole, and the text after it.
fn first_hole(template: &'static str) -> Option<(&'static str, &'static str, &'static str)> {
    let (before, rest) = template.split_once('{')?;
    let (hole, after) = rest.split_once('}')?;
    Some((before, hole, after))
}

fn strip_start<'t>(text: &'t str, start: &str, case: Case) -> Option<&'t str> {
    let (found, rest) = text.split_at_checked(start.len())?;
    let is_same = match case {
        Case::Exact => found == start,
        Case::Ignored => found.eq_ignore_ascii_case(start),
    };
    is_same.then_some(rest)
}

/// What each hole takes, if the whole of `text` fits.
pub fn read<'t>(template: &'static str, text: &'t str, case: Case) -> Option<Holes<'t>> {
    let Some((before, hole, after)) = first_hole(template) else {
        return strip_start(text, template, case)?.is_empty().then(Vec::new);
    };
    let text = strip_start(text, before, case)?;

    let (name, longest) = match hole.strip_suffix('+') {
        Some(name) => (name, text.len()),
        None => (hole, text.find(['/', ':']).unwrap_or(text.len())),
    };
    let shortest = if after.is_empty() { text.len() } else { 1 };

    (shortest.max(1)..=longest).rev().find_map(|length| {
        let (taken, rest) = text.split_at_checked(length)?;
        let mut holes = read(after, rest, case)?;
        holes.insert(0, (name, taken));
        Some(holes)
    })
}

/// The template with each hole's value in its place, or the error of the first hole that has none.
pub fn fill<Text: AsRef<str>, Error>(
    mut template: &'static str,
    value_of: impl Fn(&'static str) -> Result<Text, Error>,
) -> Result<String, Error> {
    let mut filled = String::new();

    while let Some((before, hole, after)) = first_hole(template) {
        filled += before;
        filled += value_of(hole.trim_end_matches('+'))?.as_ref();
        template = after;
    }
    Ok(filled + template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_takes_as_much_as_it_can() {
        assert_eq!(
            read(
                "secret:{name+}-{_suffix}",
                "secret:é/db-main-Ab12Cd",
                Case::Exact
            ),
            Some(vec![("name", "é/db-main"), ("_suffix", "Ab12Cd")])
        );
    }

    #[test]
    fn only_the_whole_text_fits() {
        for text in [
            "table/",
            "table/orders/stream/1",
            "Table/orders",
            "a-table/orders",
        ] {
            assert_eq!(read("table/{name}", text, Case::Exact), None, "{text}");
        }
        assert!(read("table/{name}", "Table/orders", Case::Ignored).is_some());
    }
}
