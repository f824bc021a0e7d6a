//! The manual's `console` blocks are run, in a copy of testdata/. `UPDATE_DOCS=1 cargo test` rewrites their output.

use std::path::Path;
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag};
use strum::VariantNames;

use crate::support::*;

/// The day and the base commit that the manual shows, in place of those of this run.
const SHOWN_DAY: &str = "2027-01-04";
const SHOWN_COMMIT: &str = "a61806cf187047270ef0af87ad4feae10646a0f8";

/// The page with the real output under each `$` line.
fn replayed(page: &str) -> String {
    let repository = Stack::new();
    let copy = Stack::copy_of(&testdata(""));
    std::fs::rename(copy.path(""), repository.path("testdata")).unwrap();

    let mut folder = repository.path("");
    let mut in_console = false;
    let mut replayed = String::new();

    for line in page.lines() {
        in_console = line == "```console" || (in_console && line != "```");
        if !in_console || line.starts_with("$ ") || line.starts_with("```") {
            replayed += &format!("{line}\n");
        }

        let Some(typed) = line.strip_prefix("$ ").filter(|_| in_console) else {
            continue;
        };
        let arguments = typed
            .strip_prefix("tftriage ")
            .or(typed.strip_prefix("cargo run -q -- "));

        if let Some(arguments) = arguments {
            replayed += &steadied(&run_in(&folder, arguments).all(), &folder);
        } else if let Some(path) = typed.strip_prefix("cd ") {
            folder.push(path);
        } else {
            replayed += &shell(&folder, typed).exits(0).all();
        }
    }
    replayed
}

/// Runs a line such as `git commit`, with none of this machine's git settings.
fn shell(folder: &Path, line: &str) -> Ran {
    let output = Command::new("sh")
        .args(["-c", line])
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_AUTHOR_NAME", "A")
        .env("GIT_AUTHOR_EMAIL", "a@example.com")
        .env("GIT_COMMITTER_NAME", "A")
        .env("GIT_COMMITTER_EMAIL", "a@example.com")
        .output();

    Ran::of(output.unwrap())
}

/// The output without what differs from one run to the next.
fn steadied(output: &str, folder: &Path) -> String {
    let today = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date();
    let output = output.replace(&today.to_string(), SHOWN_DAY);

    if !folder.join(".git").exists() {
        return output;
    }
    let commit = shell(folder, "git rev-parse main").exits(0).out;
    output
        .replace(commit.trim(), SHOWN_COMMIT)
        .replace(&commit[..10], &SHOWN_COMMIT[..10])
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
    let classes = page("docs/classes.md");
    let reference = page("docs/reference.md");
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

/// The names by which GitHub lets a link reach the page's headings.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    for line in page.lines().filter(|line| line.starts_with('#')) {
        let mut title = line.trim_start_matches(['#', ' ']).to_lowercase();
        title.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        anchors.push(title.replace(' ', "-"));
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages = vec![root.join("README.md"), root.join("CHANGELOG.md")];
    for entry in std::fs::read_dir(root.join("docs")).unwrap() {
        pages.push(entry.unwrap().path());
    }

    let mut broken = Vec::new();
    for page in pages {
        for event in Parser::new_ext(&read(&page), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else {
                continue;
            };
            if link.contains("://") {
                continue;
            }

            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = match file {
                "" => page.clone(),
                file => page.parent().unwrap().join(file),
            };
            let is_found = target.exists()
                && (anchor.is_empty() || anchors(&read(&target)).contains(&anchor.to_owned()));
            if !is_found {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, Vec::<String>::new());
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
