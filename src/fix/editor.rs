//! Turning amendments into edits of the files' text.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::hcl::edit::{Anchor, Brackets, Container, Edit, Item};
use crate::hcl::reorder;
use crate::hcl::syntax::{Body, Dialect, Span, line_around};
use crate::hcl::write::{self, Calls, Layout};
use crate::model::{Value, text};
use crate::trace::amendment::{
    Amended, Amendments, Holder, OptionalAttribute, Parameter, Site, ValuesByKey,
};

/// Makes edits, and remembers the blocks and collections that they go into.
pub struct Editor<'s> {
    pub config: &'s Config,
    /// The blocks and collections that the edits so far refer to, by their span.
    pub containers: FxHashMap<Span, Container>,
}

impl<'s> Editor<'s> {
    pub fn new(config: &'s Config) -> Editor<'s> {
        Editor {
            config,
            containers: FxHashMap::default(),
        }
    }

    pub fn is_json(&self, span: Span) -> bool {
        self.config
            .file(span)
            .is_some_and(|file| file.dialect == Dialect::Json)
    }

    /// The span by which edits refer to the holder.
    pub fn container(&mut self, holder: Holder) -> Span {
        let span = match holder {
            Holder::VariableFile(_) => self.outer_braces(holder.span()),
            _ => holder.span(),
        };

        if !self.containers.contains_key(&span) {
            let container = match holder {
                Holder::Block(block) => Some(Container::of_block(block)),
                Holder::Collection(expr) => Container::of_expr(expr),
                Holder::VariableFile(body) => Some(of_json_file(body, span)),
            };
            self.containers
                .extend(container.map(|container| (span, container)));
        }
        span
    }

    fn outer_braces(&self, inside: Span) -> Span {
        let text = self.config.file(inside).map_or("", |file| &file.text);
        Span {
            start: text.len() - text.trim_start().len(),
            end: text.trim_end().len(),
            ..inside
        }
    }

    /// The edits that write one amended site. `all` says where its neighbours move to.
    pub fn edits(&mut self, amended: &Amended, all: &Amendments) -> Vec<Edit> {
        let value = amended.value.clone();

        vec![match &*amended.site {
            Site::Expression(span) => self.replacement(*span, value),
            Site::Merged(span) => Edit::Merge {
                span: *span,
                members: value,
            },
            Site::Texts {
                template,
                holes,
                texts,
            } => self.template(*template, holes, texts),
            Site::Member {
                holder: holder @ Holder::VariableFile(_),
                name,
            } if !self.is_json(holder.span()) => {
                // A variable file has no braces to insert between.
                let written = write::value_where(&value, Layout::Lines, Calls::Refused);
                self.after_line_of(holder.span(), &write::member(name, &written, Layout::Lines))
            }
            Site::Member { holder, name } => Edit::Insert {
                into: self.container(*holder),
                at: Anchor::Usual,
                item: Item::Member(name.to_string(), value),
            },
            Site::Element {
                holder,
                block_kind,
                at,
                ..
            } => Edit::Insert {
                into: self.container(*holder),
                at: after_reordering(*at, *holder, all),
                item: match block_kind {
                    Some(kind) => Item::Block(kind.to_string(), value),
                    None => Item::Element(value),
                },
            },
            Site::Removed { holder, item } => Edit::Remove {
                from: self.container(*holder),
                item: *item,
            },
            Site::Reordered { holder, items } => return self.reordering(*holder, items),
            Site::Parameter(parameter) => return self.parameter(parameter, &value),
            Site::Forwarded { holder, name } => {
                let fallback = write::value(&value, Layout::OneLine);
                self.member_in(
                    *holder,
                    name,
                    &format!("try(each.value.{name}, {fallback})"),
                )
            }
            Site::ByKey { holder, name } => {
                let table = write::value(value.get(ValuesByKey::TABLE), Layout::OneLine);
                let fallback = write::value(value.get(ValuesByKey::FALLBACK), Layout::OneLine);
                self.member_in(
                    *holder,
                    name,
                    &format!("lookup({table}, each.key, {fallback})"),
                )
            }
            Site::TypeAttribute { holder, name } => {
                self.member_in(*holder, name, &optional(&OptionalAttribute::of(&value)))
            }
            Site::Placeholder(_) => return Vec::new(),
        }]
    }

    fn member_in(&mut self, holder: Holder, name: &str, code: &str) -> Edit {
        self.code_in(holder, write::member(name, code, Layout::OneLine))
    }

    fn code_in(&mut self, block: Holder, code: String) -> Edit {
        Edit::Insert {
            into: self.container(block),
            at: Anchor::Usual,
            item: Item::Code(code, None),
        }
    }

    /// Makes a resource use a new variable, and declares that. `fields` is a map if it is to fill a block.
    fn parameter(&mut self, parameter: &Parameter, fields: &Value) -> Vec<Edit> {
        let Parameter {
            argument, variable, ..
        } = parameter;
        let mut usage = format!("{argument} = var.{variable}");
        if fields.is_map() {
            let line = |(field, _): &(Cow<str>, Value)| {
                format!("    {field} = try({argument}.value.{field}, null)\n")
            };
            let content: String = fields.members().iter().map(line).collect();
            usage = format!(
                "dynamic \"{argument}\" {{\n  for_each = var.{variable}[*]\n  content {{\n{content}  }}\n}}"
            );
        }

        let previous = parameter
            .declared_after
            .unwrap_or(parameter.resource.span());
        let declaration =
            format!("\nvariable \"{variable}\" {{\n  type    = any\n  default = null\n}}");
        vec![
            self.code_in(parameter.resource, usage),
            self.after_line_of(previous, &declaration),
        ]
    }

    /// Replaces an expression with a value. A heredoc stays one, if it can.
    fn replacement(&self, span: Span, value: Value<'static>) -> Edit {
        let is_code = self
            .config
            .file(span)
            .is_some_and(|file| file.dialect == Dialect::Native);
        let body = value.as_str().map(text::hcl_template);

        match body.and_then(|body| refilled_heredoc(self.config.text(span), &body)) {
            Some(text) if is_code => Edit::Rewrite {
                span,
                text,
                verbatim: true,
            },
            _ => Edit::Set { span, value },
        }
    }

    /// Gives a template other texts around its interpolations.
    fn template(&self, span: Span, holes: &[Span], texts: &[String]) -> Edit {
        let body = self.template_text(holes, texts, text::hcl_template);
        let text = match refilled_heredoc(self.config.text(span), &body) {
            Some(heredoc) => heredoc,
            None => format!(
                "\"{}\"",
                self.template_text(holes, texts, escaped_for_quotes)
            ),
        };
        Edit::Rewrite {
            span,
            text,
            verbatim: true,
        }
    }

    fn template_text(
        &self,
        holes: &[Span],
        texts: &[String],
        escape: fn(&str) -> String,
    ) -> String {
        let mut whole = escape(&texts[0]);
        for (hole, text) in holes.iter().zip(&texts[1..]) {
            whole += &format!("${{{}}}{}", self.config.text(*hole), escape(text));
        }
        whole
    }

    /// Adds lines after the one where `previous` ends.
    fn after_line_of(&self, previous: Span, lines: &str) -> Edit {
        let file_text = self.config.file(previous).map_or("", |file| &file.text);
        let end = line_around(file_text, previous.end).end;
        let line_end = if file_text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };

        Edit::Rewrite {
            span: Span {
                start: end,
                end,
                ..previous
            },
            text: format!("\n{lines}").replace('\n', line_end),
            verbatim: true,
        }
    }

    fn reordering(&self, holder: Holder, items: &[Span]) -> Vec<Edit> {
        let file = self.config.file(holder.span());
        file.and_then(|file| reorder::edits(&file.text, items))
            .expect("only an order that can be written is suggested")
    }
}

fn escaped_for_quotes(text: &str) -> String {
    let quoted = text::hcl_string(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn optional(attribute: &OptionalAttribute) -> String {
    let constraint = attribute.constraint;
    if attribute.default.is_null_or_absent() {
        return format!("optional({constraint})");
    }

    let default = write::value_where(attribute.default, Layout::OneLine, Calls::Refused);
    format!("optional({constraint}, {default})")
}

/// The anchor of a new element, which stays next to its old neighbour wherever that moves to.
fn after_reordering(anchor: Anchor, holder: Holder, all: &Amendments) -> Anchor {
    let moved = |span: Span| {
        let place = all
            .at(holder.span())
            .find_map(|amended| match &*amended.site {
                Site::Reordered { items, .. } => reorder::new_place(items, span),
                _ => None,
            });
        place.unwrap_or(span)
    };

    match anchor {
        Anchor::Usual => Anchor::Usual,
        Anchor::Before(span) => Anchor::Before(moved(span)),
        Anchor::After(span) => Anchor::After(moved(span)),
    }
}

fn of_json_file(body: &Body, span: Span) -> Container {
    Container {
        brackets: Brackets::Object,
        span,
        items: body
            .attributes
            .iter()
            .map(|attribute| attribute.span())
            .collect(),
        leading_arguments: body.attributes.len(),
    }
}

/// The heredoc `old` with another body, if it would give that body back exactly.
fn refilled_heredoc(old: &str, body: &str) -> Option<String> {
    let (opener, rest) = old.split_once('\n')?;
    let (old_body, closer) = rest.rsplit_once('\n').unwrap_or(("", rest));
    let is_exact = body.ends_with('\n')
        && body.lines().all(|line| line.trim() != closer.trim())
        && body.contains('\r') == old.contains('\r');
    let strips_margin = opener.starts_with("<<-");
    if !opener.starts_with("<<") || !is_exact || (strips_margin && !margin(body).is_empty()) {
        return None;
    }

    let indent = if strips_margin { margin(old_body) } else { "" };
    let mut refilled = format!("{opener}\n");
    for line in body.split_inclusive('\n') {
        if !line.trim().is_empty() {
            refilled.push_str(indent);
        }
        refilled.push_str(line);
    }
    Some(refilled + closer)
}

/// The shortest indentation of a line that is not blank.
fn margin(text: &str) -> &str {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indents =
        filled.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    indents
        .min_by_key(|indent| indent.len())
        .unwrap_or_default()
}
