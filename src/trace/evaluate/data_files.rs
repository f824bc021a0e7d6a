//! Functions that read files. A file's value is evaluated as code is, so each part of it has a place and can be edited.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::files_read::{EditedFiles, FileRead};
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
        (!scope.module.path.is_empty()).then(|| self.constant(&Value::string(path)))
    }

    /// The value of a call that reads or decodes a file. It gives nothing for any other call, and
    /// for a file that cannot be found from here.
    pub(super) fn reading_call(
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
                self.files_read
                    .borrow_mut()
                    .insert(FileRead::Path(path.clone()));
                self.constant(&Value::Bool(path.is_file()))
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
                self.derived(value.span, inputs)
            }
            _ => value,
        };
        Some(self.through(span, None, value))
    }

    /// Is any of this value from a file or the environment? People keep secrets there, so it is never copied into code.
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

    fn contents(
        &self,
        function: &str,
        path: &Node<'s>,
        rest: &[Trace<'s>],
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        let opened = match self.locate(&env.scope, path) {
            Some(path) => FileRead::Path(path),
            None => FileRead::Ending(known_ending(path)?.to_owned()),
        };
        self.files_read.borrow_mut().insert(opened.clone());

        match (function, &opened, rest) {
            ("file", FileRead::Path(path), []) => self.file(path, env),
            ("templatefile", FileRead::Path(path), [variables]) => {
                self.template_file(path, variables, env)
            }
            _ => self
                .is_edited(&opened, None)
                .then(|| self.edited(Span::NOWHERE)),
        }
    }

    /// Where the file is that the code names by `path`. One under `~` is not looked for, since that
    /// is the home of whoever ran the plan.
    fn locate(&self, scope: &Scope<'s>, path: &Node) -> Option<PathBuf> {
        let path = path.text()?;
        if path.starts_with('~') || self.config.files.is_empty() {
            return None;
        }
        Some(match &scope.terragrunt {
            Some(context) => context.locate(path),
            None => self.config.working.locate(path),
        })
    }

    /// The file's tree in this format, or else the value to give in place of evaluating it.
    fn tree(&self, path: &Path, format: DataFormat) -> Result<&'s Expr, Option<Trace<'s>>> {
        match self.config.files.data(path, format) {
            Ok(tree) if self.is_edited(&FileRead::Path(path.to_owned()), Some(tree.span.file)) => {
                Err(Some(self.edited(tree.span)))
            }
            Ok(tree) => Ok(tree),
            Err(_) if !path.exists() => Err(Some(self.assembled(PartialValue::Invalid))),
            Err(_) => Err(None),
        }
    }

    /// Is this file amended where it is read in another way, or by another name? Such amendments do not show in the
    /// tree `read_as`, so its value must not pass for unchanged.
    fn is_edited(&self, opened: &FileRead, read_as: Option<u32>) -> bool {
        let edited = self
            .edited_files
            .get_or_init(|| EditedFiles::of(&self.amendments, self.config));
        edited.may_hold(opened, read_as)
    }

    /// A value that is not known, and is not what it was.
    fn edited(&self, span: Span) -> Trace<'s> {
        self.derived(span, vec![self.constant(&Value::string("edited"))])
    }

    fn evaluated(&self, path: &Path, format: DataFormat, env: &Env<'s>) -> Option<Trace<'s>> {
        match self.tree(path, format) {
            Ok(tree) => Some(self.remembered(&env.scope, tree, || self.eval(tree, env))),
            Err(instead) => instead,
        }
    }

    /// The value of `file(path)`. A file that holds a JSON document, such as a policy, is edited
    /// value by value. Any other is one string.
    fn file(&self, path: &Path, env: &Env<'s>) -> Option<Trace<'s>> {
        let Ok(written) = self.config.files.data(path, DataFormat::Text) else {
            return self.evaluated(path, DataFormat::Text, env);
        };

        let text = written.as_str().unwrap_or_default();
        let is_document = text.trim_start().starts_with(['{', '['])
            && self.config.files.data(path, DataFormat::Json).is_ok();
        if !is_document {
            return self.evaluated(path, DataFormat::Text, env);
        }

        let document = self.evaluated(path, DataFormat::Json, env)?;

        let shape = if self.is_edited(&FileRead::Path(path.to_owned()), None) {
            self.pure_result("jsonencode", std::slice::from_ref(&document))
        } else {
            PartialValue::Scalar(Value::string(text))
        };
        Some(Node::new(
            written.span,
            shape,
            Provenance::Encoded(None, document),
        ))
    }

    /// The value of `jsondecode` or `yamldecode`, with each part at its place in the file. That
    /// works only if `text` is the whole of a file.
    fn decoded(&self, text: &Node<'s>, format: DataFormat, env: &Env<'s>) -> Option<Trace<'s>> {
        let file = self.config.file(text.definition().span)?;
        if file.dialect != Dialect::Data(DataFormat::Text) {
            return None;
        }
        self.evaluated(&file.path, format, env)
    }

    fn template_file(
        &self,
        path: &Path,
        variables: &Trace<'s>,
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        let template = match self.tree(path, DataFormat::Template) {
            Ok(template) => template,
            Err(instead) => return instead,
        };

        // A template sees only the variables that it is given.
        let mut inner = Env::of(&env.scope);
        for name in names_in(template) {
            inner = inner.with(name, self.select(variables, Key::name(name), None));
        }
        Some(self.eval(template, &inner))
    }

    fn fileset(&self, scope: &Scope<'s>, folder: &Node, pattern: &str) -> Option<Trace<'s>> {
        let located = self.locate(scope, folder)?;
        let opened = FileRead::Path(located.clone());
        self.files_read.borrow_mut().insert(opened);

        let folders = match scope.terragrunt {
            Some(_) => vec![located],
            None => self.config.working.folders(folder.text()?),
        };

        let names = self.config.files.matching(folders, pattern).ok()?.iter();
        let names = names.map(|name| self.constant(&Value::string(&**name)));
        Some(self.assembled(PartialValue::Set(names.collect())))
    }
}

/// What follows the last interpolation and the last `..` of a path that is not known.
fn known_ending<'n>(path: &'n Node) -> Option<&'n str> {
    let Provenance::Template { texts, .. } = &path.definition().provenance else {
        return None;
    };
    let ending = texts.last()?.rsplit("./").next()?;
    (!ending.is_empty()).then_some(ending)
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
