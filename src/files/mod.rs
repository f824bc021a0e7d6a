//! Reading files as text, and replacing them atomically.

pub mod conflict;
pub mod git;
pub mod tsv;
mod tuning;
mod write;

pub use tuning::Releaser;
pub use write::{Lock, lock, replace};

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use walkdir::{DirEntry, WalkDir};

use crate::model::json::offset_in;

/// Folders that tools download or copy code into.
pub const CACHE_FOLDERS: &[&str] = &[".git", ".terraform", ".terragrunt-cache", "node_modules"];

/// Folders that a tool rewrites, so that anything saved in them is lost.
pub const GENERATED_FOLDERS: &[&str] = &[
    "cdktf.out",
    "cdktn.out",
    ".terragrunt-cache",
    ".terragrunt-stack",
];

pub const MIB: u64 = 1 << 20;
/// The largest plan or listing.
pub const PLAN_LIMIT: u64 = 2048 * MIB;
/// The largest source, record or settings file.
pub const TEXT_LIMIT: u64 = 256 * MIB;

/// How much of a stream is expected, since its size is not known.
const STREAM_ROOM: u64 = 256 * MIB;

/// The bytes of a file or a stream, under the name that messages call it by.
pub struct Input {
    pub name: String,
    bytes: Bytes,
}

enum Bytes {
    Read(Vec<u8>),
    Mapped(Arc<Mmap>),
}

impl Input {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Input {
        Input {
            name: name.into(),
            bytes: Bytes::Read(bytes),
        }
    }

    /// Opens a plan or a listing; `-` is standard input.
    pub fn open(path: &Path) -> Result<Input> {
        if path == Path::new("-") {
            tuning::widen_standard_input();
            return Input::read_stream("standard input".into(), io::stdin().lock());
        }

        let name = path.display().to_string();
        let (file, size) = open_within(path, PLAN_LIMIT)?;
        if size == 0 {
            // Named pipes and process substitutions report no size and cannot be mapped.
            return Input::read_stream(name, file);
        }
        tuning::expect_plan_of(size);

        // SAFETY: the map is only read, and a finished plan is not rewritten in place.
        let map = unsafe { Mmap::map(&file) }.with_context(|| format!("cannot read {name}"))?;
        Ok(Input {
            name,
            bytes: Bytes::Mapped(Arc::new(map)),
        })
    }

    /// Reads a file that people edit.
    pub fn open_text(path: &Path) -> Result<Input> {
        let (file, size) = open_within(path, TEXT_LIMIT)?;
        Input::read(path.display().to_string(), file, size, TEXT_LIMIT)
    }

    fn read_stream(name: String, stream: impl Read) -> Result<Input> {
        let input = Input::read(name, stream, STREAM_ROOM, PLAN_LIMIT)?;
        if !input.bytes().is_empty() {
            tuning::expect_streamed_plan_of(input.bytes().len() as u64);
        }
        Ok(input)
    }

    fn read(name: String, reader: impl Read, expected: u64, limit: u64) -> Result<Input> {
        // Room that is never written costs nothing, and growing would copy. Under a memory cap, it grows.
        let mut bytes = Vec::new();
        let _ = bytes.try_reserve(expected as usize);
        reader
            .take(limit + 1)
            .read_to_end(&mut bytes)
            .with_context(|| format!("cannot read {name}"))?;
        ensure_within(&name, bytes.len() as u64, limit)?;
        Ok(Input::new(name, bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Read(bytes) => bytes,
            Bytes::Mapped(map) => map,
        }
    }

    /// Gives back the memory of a part of a large plan, until it is read again. Text that is no part
    /// of a mapped file stays.
    pub fn release(&self, part: &str, releaser: Releaser) {
        if let (Bytes::Mapped(map), Some(offset)) = (&self.bytes, offset_in(self.bytes(), part)) {
            tuning::release(map, offset, part.len(), releaser);
        }
    }

    pub fn text(&self) -> Result<Cow<'_, str>> {
        let decode = || encoding_rs::UTF_8.decode(self.bytes());
        let (text, _, malformed) = match &self.bytes {
            Bytes::Read(_) => decode(),
            Bytes::Mapped(map) => tuning::while_paging_in(map, decode),
        };

        ensure!(
            !malformed,
            "{} is not UTF-8 or UTF-16 text. Save it again in the UTF-8 encoding.",
            self.name
        );
        Ok(text)
    }
}

fn open_within(path: &Path, limit: u64) -> Result<(File, u64)> {
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    let metadata = file.metadata()?;
    ensure!(!metadata.is_dir(), "{name} is a folder. Name a file.");
    ensure_within(&name, metadata.len(), limit)?;
    Ok((file, metadata.len()))
}

fn ensure_within(name: &str, size: u64, limit: u64) -> Result<()> {
    ensure!(
        size <= limit,
        "{name} is larger than the limit of {} MiB. Split it.",
        limit / MIB
    );
    Ok(())
}

/// The text of a file that need not exist.
pub fn read_optional(path: &Path) -> Result<Option<String>> {
    let exists = path.try_exists();
    let exists = exists.with_context(|| format!("cannot open {}", path.display()))?;

    // A link that leads nowhere is a file that was lost, not one that was never there.
    if !exists && !path.is_symlink() {
        return Ok(None);
    }
    Ok(Some(Input::open_text(path)?.text()?.into_owned()))
}

/// A temporary folder that only this user can read.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("tftriage-").tempdir()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A path as reports and stored files spell it: forward slashes, and no `.` or inner `..`.
pub fn portable(path: &Path) -> String {
    let mut parts: Vec<&str> = Vec::new();
    let text = path.to_string_lossy();
    for part in text.split(std::path::is_separator) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    let root = if text.starts_with(std::path::is_separator) {
        "/"
    } else {
        ""
    };
    format!("{root}{}", parts.join("/"))
}

/// Every file under `folder`, in name order, outside the folders that tools download into.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    files_of(WalkDir::new(folder))
}

/// The same, going into linked folders too.
pub fn walk_through_links(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    files_of(WalkDir::new(folder).follow_links(true))
}

fn files_of(walk: WalkDir) -> impl Iterator<Item = Result<PathBuf>> {
    let is_cache = |entry: &DirEntry| {
        let name = entry.file_name().to_str();
        entry.depth() > 0 && name.is_some_and(|name| CACHE_FOLDERS.contains(&name))
    };
    let entries = walk.sort_by_file_name().into_iter();
    entries
        .filter_entry(move |entry| !is_cache(entry))
        .filter_map(file_at)
}

/// The path of an entry that is no folder, or why it cannot be read.
fn file_at(entry: Result<DirEntry, walkdir::Error>) -> Option<Result<PathBuf>> {
    match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => Some(Ok(entry.into_path())),
        // A link back up leads to nothing new.
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => match error.path() {
            // A link to nowhere is for whoever wants the file to report.
            Some(path) if path.is_symlink() => Some(Ok(path.to_owned())),
            _ => Some(Err(error.into())),
        },
    }
}
