//! The files that have been read: their text, their names, whose they are, and their trees.
//!
//! Which data files and Terragrunt files the code needs shows only as it is evaluated, so files can
//! be added while others are borrowed.

use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use append_only_vec::AppendOnlyVec;
use rustc_hash::FxHashMap;

use super::fileset;
use super::module::Module;
use crate::files::{self, GENERATED_FOLDERS, Input};
use crate::hcl;
use crate::hcl::syntax::{Body, DataFormat, Dialect, Expr, File, Ownership, SyntaxError};
use crate::parallel;

/// Less code than this is parsed before more threads could start.
const BYTES_WORTH_THREADS: usize = 256 << 10;

/// A larger data file is not followed.
const LARGEST_DATA_FILE: u64 = 16 * files::MIB;

#[derive(Debug, Default)]
pub struct FileStore {
    /// The stack's folder, as it was given.
    dir: PathBuf,
    /// The stack's folder, absolute and without links.
    real_dir: PathBuf,
    downloads: Vec<Download>,
    files: AppendOnlyVec<File>,
    /// The numbers of the stack's files by their real paths, once other folders read into the store
    /// too.
    shared: OnceLock<FxHashMap<PathBuf, usize>>,
    terragrunt: OnDemand<PathBuf, TerragruntFile>,
    data: OnDemand<(PathBuf, DataFormat), Expr>,
    filesets: OnDemand<(Vec<PathBuf>, String), Vec<String>>,
}

/// A `terragrunt.hcl`, or a file that one includes or reads.
#[derive(Debug)]
pub struct TerragruntFile {
    /// All but its `locals` blocks.
    pub body: Body,
    /// Its `locals` blocks, as a module that has nothing else.
    pub locals: Module,
}

/// What a file is read as.
#[derive(Clone, Copy)]
enum FileReading {
    Code,
    Variables,
    Data(DataFormat),
}

/// A folder of downloaded code. Its real name may differ between checkouts, so it gets another.
#[derive(Debug)]
struct Download {
    real_name: String,
    name: &'static str,
}

/// Trees that are parsed when they are first asked for, or the reasons why they cannot be.
#[derive(Debug)]
struct OnDemand<Key, Tree> {
    positions: Mutex<FxHashMap<Key, usize>>,
    trees: AppendOnlyVec<Result<Tree, String>>,
}

impl<Key, Tree> Default for OnDemand<Key, Tree> {
    fn default() -> Self {
        OnDemand {
            positions: Mutex::default(),
            trees: AppendOnlyVec::new(),
        }
    }
}

impl<Key: std::hash::Hash + Eq, Tree> OnDemand<Key, Tree> {
    fn get(&self, key: Key, parse: impl FnOnce() -> Result<Tree, String>) -> Result<&Tree, &str> {
        let mut positions = self
            .positions
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let position = positions
            .entry(key)
            .or_insert_with(|| self.trees.push(parse()));
        self.trees[*position].as_ref().map_err(String::as_str)
    }
}

/// A file of code or variables, with a message for each value in it that does not parse.
pub struct ParsedFile {
    pub body: Body,
    pub unreadable: Vec<String>,
}

impl Index<usize> for FileStore {
    type Output = File;

    fn index(&self, number: usize) -> &File {
        &self.files[number]
    }
}

impl FileStore {
    pub(super) fn new(dir: &Path, real_dir: &Path) -> FileStore {
        FileStore {
            dir: dir.to_owned(),
            real_dir: real_dir.to_owned(),
            ..FileStore::default()
        }
    }

    pub fn get(&self, number: usize) -> Option<&File> {
        (number < self.files.len()).then(|| &self.files[number])
    }

    /// The files that have been read so far.
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.files.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.files.len() == 0
    }

    /// Prepares for other folders to read into the store: from now on, a file of code that has been
    /// read keeps its number when it is read again.
    pub(super) fn start_sharing(&self) {
        self.shared.get_or_init(|| {
            let mut numbers = FxHashMap::default();
            for (number, file) in self.files.iter().enumerate() {
                if !matches!(file.dialect, Dialect::Data(_))
                    && file.ownership != Ownership::Generated
                    && let Ok(real) = file.path.canonicalize()
                {
                    numbers.insert(real, number);
                }
            }
            numbers
        });
    }

    /// The way from the stack's folder to a path.
    fn relative(&self, path: &Path) -> PathBuf {
        if let Ok(inside) = path.strip_prefix(&self.dir)
            && inside.is_relative()
        {
            return inside.to_owned();
        }
        pathdiff::diff_paths(path, &self.real_dir).unwrap_or_else(|| path.to_owned())
    }

    /// Marks the files under `folder` as downloaded, and gives the folder the `name` that reports
    /// use. Of several that hold a file, the first counts.
    pub(super) fn add_download(&mut self, folder: &Path, name: &'static str) {
        let real_name = files::portable(&self.relative(folder)) + "/";
        self.downloads.push(Download { real_name, name });
    }

    /// What reports call a file.
    pub fn name(&self, path: &Path) -> String {
        let real_name = files::portable(&self.relative(path));
        for download in &self.downloads {
            if let Some(rest) = real_name.strip_prefix(&download.real_name) {
                return format!("{}/{rest}", download.name);
            }
        }
        real_name
    }

    fn ownership(&self, path: &Path, name: &str, text: &str) -> Ownership {
        let whole_path = path_clean::clean(self.real_dir.join(self.relative(path)));
        let is_inside = |folder: &str| whole_path.iter().any(|part| part == folder);

        let mut downloads = self.downloads.iter();
        if is_inside(".terraform")
            || downloads.any(|folder| Path::new(name).starts_with(folder.name))
        {
            return Ownership::Downloaded;
        }

        let first_line = text.lines().next().unwrap_or_default().to_lowercase();
        if first_line.contains("generated by terragrunt")
            || first_line.contains("do not edit")
            || name.starts_with("cdk.tf")
            || GENERATED_FOLDERS.iter().any(|folder| is_inside(folder))
        {
            return Ownership::Generated;
        }

        if name.starts_with("../") {
            Ownership::Shared
        } else {
            Ownership::Own
        }
    }

    /// Reads a file, and gives its number.
    fn read(&self, path: &Path, contents: FileReading) -> Result<usize, String> {
        let dialect = match contents {
            FileReading::Code | FileReading::Variables => dialect_of(path),
            FileReading::Data(format) => Dialect::Data(format),
        };
        if let Some(shared) = self.shared.get()
            && !matches!(dialect, Dialect::Data(_))
            && let Some(number) = path.canonicalize().ok().and_then(|real| shared.get(&real))
        {
            return Ok(*number);
        }

        let input = Input::open_text(path).map_err(|error| format!("{error:#}"))?;
        let text = input.text().map_err(|error| format!("{error:#}"))?;
        let name = self.name(path);

        Ok(self.files.push(File {
            path: self.dir.join(self.relative(path)),
            ownership: self.ownership(path, &name, &text),
            name,
            text: text.into_owned(),
            has_bom: input.bytes().starts_with("\u{feff}".as_bytes()),
            is_tfvars: matches!(contents, FileReading::Variables),
            dialect,
            line_ends: Default::default(),
        }))
    }

    /// Reads code or variables, as the file's name says.
    pub(super) fn read_hcl(&self, path: &Path) -> Result<usize, String> {
        if is_tfvars(path) {
            self.read(path, FileReading::Variables)
        } else {
            self.read(path, FileReading::Code)
        }
    }

    /// Reads variables, whatever the file is called.
    pub(super) fn read_tfvars(&self, path: &Path) -> Result<usize, String> {
        self.read(path, FileReading::Variables)
    }

    /// Adds the code that a `generate` block writes.
    pub(super) fn add_generated(&self, file_name: &str, text: &str) -> usize {
        self.files.push(File {
            path: self.dir.join(file_name),
            name: format!("(generated)/{file_name}"),
            text: text.to_owned(),
            has_bom: false,
            is_tfvars: is_tfvars(Path::new(file_name)),
            dialect: dialect_of(Path::new(file_name)),
            ownership: Ownership::Generated,
            line_ends: Default::default(),
        })
    }

    /// Parses the files that could be read, and passes on the errors of the rest.
    pub(super) fn parse_all(
        &self,
        read: &[Result<usize, String>],
    ) -> Vec<Result<ParsedFile, String>> {
        let parse = |read: &Result<usize, String>| self.parse(read.clone()?);
        let texts = read.iter().flatten().map(|&number| &self[number].text);

        if texts.map(String::len).sum::<usize>() < BYTES_WORTH_THREADS {
            read.iter().map(parse).collect()
        } else {
            parallel::map_large(read, parse)
        }
    }

    pub(super) fn parse(&self, number: usize) -> Result<ParsedFile, String> {
        let file = &self[number];
        let (body, errors) = hcl::parse_partly(&file.text, file.syntax(), number as u32)
            .map_err(|error| describe(file, error))?;

        let unreadable = errors
            .into_iter()
            .map(|error| describe(file, error))
            .collect();
        Ok(ParsedFile { body, unreadable })
    }

    /// One of Terragrunt's files, which is read when it is first asked for.
    pub fn terragrunt(&self, path: &Path) -> Result<&TerragruntFile, &str> {
        self.terragrunt.get(path_clean::clean(path), || {
            self.ensure_ordinary(path)?;
            if dialect_of(path) == Dialect::Json {
                let name = self.name(path);
                return Err(format!(
                    "{name}: Terragrunt's JSON syntax is not read; write it as HCL"
                ));
            }

            let mut body = self.parse(self.read_hcl(path)?)?.body;
            let mut locals = Module::default();
            for block in body.blocks.extract_if(.., |block| block.kind == "locals") {
                locals.add(block);
            }
            Ok(TerragruntFile { body, locals })
        })
    }

    /// Terragrunt's files that have been read so far.
    pub(super) fn terragrunt_files(&self) -> impl Iterator<Item = &TerragruntFile> {
        self.terragrunt.trees.iter().flatten()
    }

    /// The one value that a data file holds.
    pub fn data(&self, path: &Path, format: DataFormat) -> Result<&Expr, &str> {
        let key = PathBuf::from(files::portable(&self.relative(path)));
        self.data.get((key, format), || {
            self.ensure_ordinary(path)?;
            let number = self.read(path, FileReading::Data(format))?;
            let file = &self[number];
            hcl::parse_data(&file.text, format, number as u32)
                .map_err(|error| describe(file, error))
        })
    }

    /// The result of `fileset`.
    pub fn matching(&self, folders: Vec<PathBuf>, pattern: &str) -> Result<&Vec<String>, &str> {
        let key = (folders.clone(), pattern.to_owned());
        self.filesets
            .get(key, || fileset::matching(&folders, pattern))
    }

    /// Refuses all but a plain file of a sane size. The code may name any path, and reading a
    /// device or a pipe might never end.
    fn ensure_ordinary(&self, path: &Path) -> Result<(), String> {
        let name = self.name(path);
        match path.metadata() {
            Ok(about) if about.is_file() && about.len() <= LARGEST_DATA_FILE => Ok(()),
            Ok(_) => Err(format!(
                "{name} is not a plain file of at most {} MiB",
                LARGEST_DATA_FILE / files::MIB
            )),
            Err(error) => Err(format!("cannot open {name}: {error}")),
        }
    }
}

pub fn is_tfvars(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

fn dialect_of(path: &Path) -> Dialect {
    if path.extension().is_some_and(|ending| ending == "json") {
        Dialect::Json
    } else {
        Dialect::Native
    }
}

fn describe(file: &File, error: SyntaxError) -> String {
    let SyntaxError {
        line,
        column,
        cause,
    } = error;
    format!("{}:{line}:{column}: cannot parse: {cause}", file.name)
}
