//! One page that loads nothing. Its data is JSON, which the script only ever shows as text.
//!
//! A page is printed in pieces, so that an estate's rows need not all be held at once: the
//! [`opening`], the data of each stack, and a [`closing`] with what is known only at the end.

mod data;
pub mod listings;
mod rows;
pub mod stacks;

use base64::Engine;
use sha2::{Digest, Sha256};

use data::{PageData, embedded};

const STYLE: &str = concat!(
    include_str!("style/base.css"),
    include_str!("style/frame.css"),
    include_str!("style/list.css"),
    include_str!("style/details.css"),
);

/// The files share one scope. All but the last only define things.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/dom.js"),
    include_str!("script/filter.js"),
    include_str!("script/values.js"),
    include_str!("script/commands.js"),
    include_str!("script/forms.js"),
    include_str!("script/items.js"),
    include_str!("script/sections.js"),
    include_str!("script/sidebar.js"),
    include_str!("script/main.js"),
);

/// The page up to its data. Its policy lets nothing run or load but the page's own style and script.
pub fn opening() -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{}'; script-src '{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tftriage</title>
<style>{STYLE}</style>
{}<script type="application/json" id="data">{{"stacks":[
"#,
        policy_hash(STYLE),
        policy_hash(SCRIPT),
        include_str!("page.html"),
    )
}

fn closing(page: &PageData) -> String {
    format!(
        "\n],\"page\":{}}}</script>\n<script>{SCRIPT}</script>\n</html>\n",
        embedded(page)
    )
}

/// The hash by which the policy allows a text. A browser makes its line ends LF before hashing it.
fn policy_hash(text: &str) -> String {
    let digest = Sha256::digest(text.replace("\r\n", "\n"));
    let encoded = base64::engine::general_purpose::STANDARD.encode(digest);
    format!("sha256-{encoded}")
}
