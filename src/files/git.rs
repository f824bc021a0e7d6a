//! What is asked of git. It only reads.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

fn output(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new("git");
    command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null());

    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    let input = Input::new("git's output", output.stdout);
    Some(input.text().ok()?.into_owned())
}
