//! The manual's `console` blocks are run, in a copy of testdata/. `UPDATE_DOCS=1 cargo test` rewrites their output.

use std::path::Path;

use strum::VariantNames;

use crate::support::*;

/// The page with the real output under each `$` line.
fn replayed(page: &str) -> String {
    let repository = Stack::new();
    let copy = Stack::copy_of(&testdata(""));
    std::fs::rename(copy.path(""), repository.path("testdata")).unwrap();
    let (mut folder, mut in_console, mut out) = (repository.path(""), false, String::new());
    for line in page.lines() {
        in_console = line == "```console" || (in_console && line != "```");
        if !in_console || line.starts_with(['$', '`']) {
            out += &format!("{line}\n");
        }
        match line
            .strip_prefix("$ ")
            .filter(|_| in_console)
            .and_then(|command| command.split_once(' '))
        {
            Some(("cd", path)) => folder.push(path),
            Some(("tftriage", arguments)) => out += &run_in(&folder, arguments).all(),
            Some(("cargo", arguments)) => {
                out += &run_in(&folder, arguments.strip_prefix("run -q -- ").unwrap()).all()
            }
            other => assert_eq!(other, None),
        }
    }
    out
}

fn page(name: &str) -> String {
    read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).replace("\r\n", "\n")
}

#[test]
fn the_examples_show_real_output() {
    let pages = ["README.md", "docs/guide.md", "docs/unmanaged.md"]
        .map(|name| (name, replayed(&page(name))));
    for (name, real) in pages.into_iter().chain([("docs/table.svg", picture())]) {
        let written = page(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(name), &real).unwrap();
        } else {
            assert!(
                written == real,
                "{name}:\n{}",
                similar::TextDiff::from_lines(&written, &real).unified_diff()
            );
        }
    }
}

#[test]
fn every_reason_and_option_is_in_the_manual() {
    let (classes, reference) = (page("docs/classes.md"), page("docs/reference.md"));
    for reason in tftriage::Reason::VARIANTS {
        assert!(classes.contains(&format!("`{reason}`")), "{reason}");
    }
    for command in [
        "",
        "record",
        "decide",
        "check",
        "ignores",
        "fix",
        "unmanaged",
        "adopt",
    ] {
        let help = run_in(&testdata(""), &format!("{command} --help"))
            .exits(0)
            .out;
        let options = help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"));
        options.for_each(|option| {
            assert!(
                reference.contains(option.trim_end_matches([',', '.'])),
                "{command} {option}"
            )
        });
    }
}

/// The table in colour, as a picture.
fn picture() -> String {
    let output = command(
        &testdata("cases/k8s-import-destroys"),
        "plan.json --dir config",
    )
    .env("CLICOLOR_FORCE", "1")
    .output()
    .unwrap();
    let rgb = |color: u32| {
        let [_, red, green, blue] = color.to_be_bytes();
        anstyle::RgbColor(red, green, blue)
    };
    let colors = [
        0x16181d, 0xff7b72, 0x7ee787, 0xf2cc60, 0x79c0ff, 0xd2a8ff, 0x76e3ea, 0xf0f3f6,
    ];
    let palette = anstyle_svg::Palette(std::array::from_fn(|index| rgb(colors[index % 8])));
    anstyle_svg::Term::new()
        .palette(palette)
        .render_svg(&Ran::of(output).exits(0).out)
}
