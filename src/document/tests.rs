//! Each format by example, and the limits on depth and size.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::*;

/// Each scalar as `path=written`, with what it means after a `→` if that differs.
fn outline(text: &str) -> Option<(DocumentFormat, String)> {
    fn walk(text: &str, path: &str, node: &DocumentNode, lines: &mut Vec<String>) {
        match &node.content {
            Content::Scalar(meant) => match &text[node.span.clone()] {
                written if written == meant => lines.push(format!("{path}={written}")),
                written => lines.push(format!("{path}={written}→{meant}")),
            },
            Content::List(elements) => {
                for element in elements {
                    walk(text, &format!("{path}[]"), element, lines);
                }
            }
            Content::Map(members) => {
                for (key, member) in members {
                    walk(text, &format!("{path}.{key}"), member, lines);
                }
            }
        }
    }

    let document = read(text)?;
    let mut lines = Vec::new();
    walk(text, "", &document.root, &mut lines);
    for remark in document.remarks {
        lines.push(format!("({})", text[remark].trim()));
    }
    Some((document.format, lines.join(" ")))
}

#[test]
fn every_format_gives_its_scalars_and_their_places() {
    let cases = [
        (
            r#" {"a": [1, "x\"y"], "a" : null}"#,
            DocumentFormat::Json,
            r#".a[]=1 .a[]=x\"y→x"y .a=null"#,
        ),
        (
            "é: 'x' # note\r\nb:\r\n  - \"ü\"\r\n",
            DocumentFormat::Yaml,
            ".é=x .b[]=ü (note)",
        ),
        (
            "\u{feff}a: &p x\nb: *p\n---\nc: 1",
            DocumentFormat::Yaml,
            "[].a=x [].b=x [].c=1",
        ),
        (
            "a: |\n  x\n  y\nb: 1",
            DocumentFormat::Yaml,
            ".a=x\n  y→x\ny\n .b=1",
        ),
        (
            "<a k='1'><!--c--><b>x &amp; y</b><![CDATA[z]]></a>",
            DocumentFormat::Xml,
            ".a.k=1 .a.b=x &amp; y→x & y .a.#text=z (<!--c-->)",
        ),
        (
            "export A=\"x y\"\n; note\n[s]\nb = 2",
            DocumentFormat::Ini,
            ".A=x y .s.b=2 (note)",
        ),
        (
            "User Id=a;Pwd='x;y';",
            DocumentFormat::ConnectionString,
            ".User Id=a .Pwd=x;y",
        ),
        (
            "jdbc:pg://u:p@s/1@h:1/d?a=%20",
            DocumentFormat::Url,
            ".scheme=jdbc:pg .user=u .password=p@s/1 .host=h:1 .path=/d .query.a=%20→ ",
        ),
        (
            "https://h:8443/a@b",
            DocumentFormat::Url,
            ".scheme=https .host=h:8443 .path=/a@b",
        ),
    ];
    for (text, format, expected) in cases {
        assert_eq!(outline(text), Some((format, expected.to_owned())));
    }
}

#[test]
fn scripts_prose_and_what_is_broken_or_too_deep_are_no_documents() {
    let deep_yaml = format!("a:\n  {}x", "- ".repeat(100));
    let deep_xml = "<a>".repeat(100) + &"</a>".repeat(100);
    let deep_json = "[".repeat(1000) + &"]".repeat(1000);
    let texts = [
        "#!/bin/sh\necho a: b",
        "two words: x\nmore",
        "a: {{ x }}\nb: 1",
        "<a><b></a>",
        "{\"a\":",
        "",
    ];

    for text in texts
        .into_iter()
        .chain([&*deep_yaml, &deep_xml, &deep_json])
    {
        assert_eq!(outline(text), None, "{text}");
    }
}

#[test]
fn gzip_is_unpacked_only_within_the_budget() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&[b'a'; 100_000]).unwrap();
    let packed = BASE64.encode(packer.finish().unwrap());

    let mut budget = 150_000;
    assert_eq!(
        unpack(&packed, &mut budget),
        Some(Unpacked::Text("a".repeat(100_000)))
    );
    assert_eq!(unpack(&packed, &mut budget), Some(Unpacked::Unreadable));
    assert_eq!(
        unpack(&packed, &mut unpacking_budget(&packed)),
        Some(Unpacked::Unreadable)
    );
}

#[test]
fn a_span_is_found_again_under_escapes_and_indentation() {
    let located = |meant, written| escapes::locate(meant, written, &[0..2, 4..7]);

    assert_eq!(
        located("pw=\"a b\"", r#"pw=\"a b\""#),
        Some(vec![0..2, 5..8])
    );
    assert_eq!(
        located("p\\:\na b\n", "p\\:\n    a b"),
        Some(vec![0..2, 8..11])
    );
    assert_eq!(located("pw=&a b", "pw=&amp;a b"), None);
}
