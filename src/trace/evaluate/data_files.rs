//! Functions that read files.
//!
//! A file is parsed and evaluated as code is, so each part of its value has a place and can be
//! edited. In `yamldecode(file("queues.yaml")).jobs.delay`, the value leads to its line in the
//! YAML.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::files_read::{EditedFiles, FileRead};
use super::functions::json_of;
use crate::hcl::syntax::{DataFormat, Dialect, Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::node::{Env, Node, PartialValue, Provenance, Scope, Trace};

/// The functions of a file's contents. The results of all but the first two are not worked out.
const READERS: [&str; 10] = [
    "file",
    "templatefile",
    "sops_decrypt_file",
    "filebase64",
    "filebase64sha256",
    "filebase64sha512",
    "filemd5",
    "filesha1",
    "filesha256",
    "filesha512",
];

impl<'s> Evaluator<'s> {
    /// `path.module` or `path.root`.
    pub(super) fn path(&self, scope: &Scope<'s>, name: &str) -> Option<Trace<'s>> {
        let path = match name {
            "module" => &scope.module.path,
            "root" => ".",
            _ => return None,
        };
        // A plan's own `configuration` has no folders.
        (!scope.module.path.is_empty()).then(|| Node::constant(&Value::string(path)))
    }

    /// The value of a call that reads or decodes a file. It gives nothing for any other call, and
    /// for a file that cannot be found from here.
    pub(super) fn file_call(
        &self,
        span: Span,
        name: &'s str,
        arguments: &[Trace<'s>],
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        let value = match (name, arguments) {
            ("jsondecode", [text]) => self.decoded(text, DataFormat::Json, env)?,
            ("yamldecode", [text]) => self.decoded(text, DataFormat::Yaml, env)?,
            ("fileexists", [path]) => {
                let path = self.locate(&env.scope, path)?;
                self.note_read(FileRead::Path(path.clone()));
                Node::constant(&Value::Bool(path.is_file()))
            }
            ("fileset", [folder, pattern]) => self.fileset(&env.scope, folder, pattern.text()?)?,
            (_, [path, rest @ ..]) if READERS.contains(&name) => {
                self.contents(name, path, rest, env)?
            }
            _ => return None,
        };

        // What is not known must name all that it depends on.
        let value = match value.shape {
            PartialValue::Opaque => {
                let inputs = [arguments, std::slice::from_ref(&value)].concat();
                Node::derived(value.span, inputs)
            }
            _ => value,
        };
        Some(Node::through(span, None, value))
    }

    /// Whether any of this value is from a file or the environment. People keep secrets there, so
    /// it is never copied into code.
    pub(in crate::trace) fn is_kept_out_of_code(&self, value: &Node<'s>) -> bool {
        value.history().any(|part| {
            let file = self.config.file(part.span);
            matches!(part.provenance, Provenance::Outside)
                || file.is_some_and(|file| matches!(file.dialect, Dialect::Data(_)))
        })
    }

    /// The files and folders that have been looked at so far.
    pub fn files_read(&self) -> Vec<FileRead> {
        self.files_read.borrow().iter().cloned().collect()
    }

    pub(super) fn note_read(&self, read: FileRead) {
        self.files_read.borrow_mut().insert(read);
    }

    /// The value of one of the [`READERS`]. `rest` are its arguments after the path.
    fn contents(
        &self,
        function: &str,
        path: &Node<'s>,
        rest: &[Trace<'s>],
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        let read = match self.locate(&env.scope, path) {
            Some(path) => FileRead::Path(path),
            None => FileRead::Ending {
                ending: known_ending(path)?.to_owned(),
                under: known_folder(path).and_then(|folder| self.locate_text(&env.scope, &folder)),
            },
        };
        self.note_read(read.clone());

        match (function, &read, rest) {
            ("file", FileRead::Path(path), []) => self.file(path, env),
            ("templatefile", FileRead::Path(path), [variables]) => {
                self.template_file(path, variables, env)
            }
            _ => self
                .is_edited(&read, None)
                .then(|| changed_unknown(Span::NOWHERE)),
        }
    }

    /// Where the file is that the code names by `path`. One under `~` is not looked for, since that
    /// is the home of whoever ran the plan.
    fn locate(&self, scope: &Scope<'s>, path: &Node) -> Option<PathBuf> {
        self.locate_text(scope, path.text()?)
    }

    fn locate_text(&self, scope: &Scope<'s>, path: &str) -> Option<PathBuf> {
        if path.starts_with('~') || self.config.files.is_empty() {
            return None;
        }
        Some(match &scope.terragrunt {
            Some(context) => context.locate(path),
            None => self.config.working.locate(path),
        })
    }

    /// Reads a file in this format, and gives what `evaluate` makes of its tree. A file that is not
    /// there is an error, and one that cannot be read gives nothing.
    fn with_tree(
        &self,
        path: &Path,
        format: DataFormat,
        evaluate: impl FnOnce(&'s Expr) -> Trace<'s>,
    ) -> Option<Trace<'s>> {
        let tree = match self.config.files.data(path, format) {
            Ok(tree) => tree,
            Err(_) if !path.exists() => return Some(Node::assembled(PartialValue::Invalid)),
            Err(_) => return None,
        };

        if self.is_edited(&FileRead::Path(path.to_owned()), Some(tree.span.file)) {
            return Some(changed_unknown(tree.span));
        }
        Some(evaluate(tree))
    }

    /// Whether this file is amended where it is read in another way, or by another name. Such
    /// amendments do not show in the tree of the file numbered `read_as`, so its value must not
    /// pass for unchanged.
    fn is_edited(&self, read: &FileRead, read_as: Option<u32>) -> bool {
        let edited = self
            .edited_files
            .get_or_init(|| EditedFiles::of(&self.amendments, self.config));
        edited.may_hold(read, read_as)
    }

    fn evaluate_file(&self, path: &Path, format: DataFormat, env: &Env<'s>) -> Option<Trace<'s>> {
        // A file names nothing, so all the module instances that read it share one value.
        let mut outermost = env;
        while let Some(caller) = &outermost.scope.caller {
            outermost = &caller.env;
        }
        self.with_tree(path, format, |tree| self.eval_once(tree, outermost))
    }

    /// The value of `file(path)`. A file that holds a JSON document, such as a policy, is edited
    /// value by value. Any other is one string.
    fn file(&self, path: &Path, env: &Env<'s>) -> Option<Trace<'s>> {
        let Ok(written) = self.config.files.data(path, DataFormat::Text) else {
            return self.evaluate_file(path, DataFormat::Text, env);
        };

        let text = written.as_str().unwrap_or_default();
        let is_document = text.trim_start().starts_with(['{', '['])
            && self.config.files.data(path, DataFormat::Json).is_ok();
        if !is_document {
            return self.evaluate_file(path, DataFormat::Text, env);
        }

        let document = self.evaluate_file(path, DataFormat::Json, env)?;

        let shape = if self.is_edited(&FileRead::Path(path.to_owned()), None) {
            json_of(&document)
        } else {
            PartialValue::Scalar(Value::string(text))
        };
        let provenance = Provenance::Encoded(None, document);
        Some(Node::new(written.span, shape, provenance))
    }

    /// The value of `jsondecode` or `yamldecode`, with each part at its place in the file. That
    /// works only if `text` is the whole of a file.
    fn decoded(&self, text: &Node<'s>, format: DataFormat, env: &Env<'s>) -> Option<Trace<'s>> {
        let file = self.config.file(text.definition().span)?;
        if file.dialect != Dialect::Data(DataFormat::Text) {
            return None;
        }
        self.evaluate_file(&file.path, format, env)
    }

    fn template_file(
        &self,
        path: &Path,
        variables: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        self.with_tree(path, DataFormat::Template, |template| {
            // A template sees only the variables that it is given.
            let mut inner = Env::of(&env.scope);
            for name in names_in(template) {
                inner = inner.with(name, self.select(variables, Key::name(name)));
            }
            self.eval(template, &inner)
        })
    }

    fn fileset(&self, scope: &Scope<'s>, folder: &Node, pattern: &str) -> Option<Trace<'s>> {
        let located = self.locate(scope, folder)?;
        let read = FileRead::Path(located.clone());
        self.note_read(read);

        let folders = match scope.terragrunt {
            Some(_) => vec![located],
            None => self.config.working.folders(folder.text()?),
        };

        let names = self.config.files.matching(folders, pattern).ok()?.iter();
        let names = names.map(|name| Node::constant(&Value::string(&**name)));
        Some(Node::assembled(PartialValue::Set(names.collect())))
    }
}

/// A value that is not known, and whose fingerprint is not that of the unedited file's.
fn changed_unknown<'s>(span: Span) -> Trace<'s> {
    Node::derived(span, vec![Node::constant(&Value::string("edited"))])
}

/// What follows the last interpolation and the last `..` of a path that is not known.
fn known_ending<'n>(path: &'n Node) -> Option<&'n str> {
    let Provenance::Template { texts, .. } = &path.definition().provenance else {
        return None;
    };
    let ending = texts.last()?.rsplit("./").next()?;
    (!ending.is_empty()).then_some(ending)
}

/// The folder that a path which is not known leads into.
///
/// ```text
/// "${path.module}/${var.env}.yaml"            the module's: only a file's name is not known
/// "${path.module}/envs/${var.env}/app.yaml"   envs
/// "${path.module}/${var.shared}/app.yaml"     none, since the variable may well start with `..`
/// ```
fn known_folder(path: &Node) -> Option<String> {
    let Provenance::Template { texts, holes } = &path.definition().provenance else {
        return None;
    };

    let known = holes
        .iter()
        .take_while(|hole| hole.text().is_some())
        .count();
    let (early_texts, late_texts) = texts.split_at_checked(known + 1)?;
    let mut start = early_texts[0].clone();
    for (hole, text) in holes.iter().zip(&early_texts[1..]) {
        start.push_str(hole.text()?);
        start.push_str(text);
    }

    let folder = start.rfind('/').map_or(".", |slash| &start[..=slash]);
    let names_a_folder = early_texts[known].contains(char::is_alphanumeric);
    let is_only_a_name = !late_texts.iter().any(|text| text.contains('/'));
    let leads_up = late_texts.iter().any(|text| text.contains(".."));
    ((names_a_folder || is_only_a_name) && !leads_up).then(|| folder.to_owned())
}

fn names_in(template: &Expr) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    let mut waiting = vec![template];

    while let Some(expr) = waiting.pop() {
        if let ExprKind::Variable(name) = &expr.kind {
            names.insert(&**name);
        }
        waiting.extend(expr.children());
    }
    names
}
