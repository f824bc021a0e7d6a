//! What is asked of git. It only reads.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Input, folder_of};

/// The top of the repository that holds `folder`.
pub fn top_of(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    let mut above = folder.ancestors();
    above
        .find(|folder| folder.join(".git").exists())
        .map(Path::to_owned)
}

/// The text that the two sides of a conflict in this file started from. It is empty where both
/// added the file, and nothing once the conflict is marked as settled.
pub fn merge_base_of(path: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    let name = path.file_name()?.to_str()?;
    let stage = |number: u8| {
        output(
            folder_of(&path),
            &["cat-file", "blob", &format!(":{number}:./{name}")],
        )
    };

    stage(1).or_else(|| stage(2).map(|_| String::new()))
}

/// The text that a commit has at `path`, which is from the `top` of the repository.
pub fn file_at(top: &Path, commit: &str, path: &str) -> Option<String> {
    output(top, &["cat-file", "blob", &format!("{commit}:{path}")])
}

fn output(folder: &Path, arguments: &[&str]) -> Option<String> {
    let input = Input::new("git's output", run(folder, arguments).ok()?);
    Some(input.text().ok()?.into_owned())
}

/// What a command prints, less its last line end.
pub fn line(folder: &Path, arguments: &[&str]) -> Result<String> {
    let printed = run(folder, arguments)?;
    Ok(String::from_utf8_lossy(&printed).trim_end().to_owned())
}

/// The entries that a command with `-z` prints. Those that are not UTF-8 are left out.
pub fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let printed = run(folder, arguments)?;
    let entries = printed
        .split(|&byte| byte == 0)
        .filter(|entry| !entry.is_empty());
    Ok(entries
        .flat_map(str::from_utf8)
        .map(str::to_owned)
        .collect())
}

/// Hands `take` the position and the content of each of these blobs.
pub fn read_blobs(
    folder: &Path,
    ids: &[&str],
    take: impl FnMut(usize, &[u8]) -> io::Result<()>,
) -> Result<()> {
    let mut batch = command(folder, &["cat-file", "--batch"]);
    batch
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = batch.spawn().context("cannot run git")?;
    let questions = child.stdin.take().expect("it is piped");
    let answers = BufReader::new(child.stdout.take().expect("it is piped"));

    let result = read_each(ids, questions, answers, take);
    child.wait()?;
    result
}

/// Asks `cat-file --batch` for each blob, and closes its pipes. Its answer to an id is
/// `ID blob SIZE`, and then the content and a line end.
fn read_each(
    ids: &[&str],
    mut questions: impl Write,
    mut answers: impl BufRead,
    mut take: impl FnMut(usize, &[u8]) -> io::Result<()>,
) -> Result<()> {
    for (position, id) in ids.iter().enumerate() {
        writeln!(questions, "{id}")?;
        let mut header = String::new();
        answers.read_line(&mut header)?;

        let size = header.split_whitespace().nth(2);
        let size: usize = size
            .and_then(|size| size.parse().ok())
            .with_context(|| format!("this clone lacks the object {id}"))?;
        let mut content = vec![0; size + 1];
        answers.read_exact(&mut content)?;
        take(position, &content[..size])?;
    }
    Ok(())
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null());
    command
}

fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command(folder, arguments)
        .output()
        .context("cannot run git")?;

    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git {} failed: {}",
        arguments[0],
        complaint.lines().next().unwrap_or_default()
    );
    Ok(output.stdout)
}
