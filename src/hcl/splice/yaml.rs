//! Edits in the text of a YAML file. The caller checks what the result holds.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::by_place::{Changes, EditsByPlace};
use super::splicer::{Splicer, continued};
use super::{in_line, yaml_lines};
use crate::hcl::edit::{Brackets, Item};
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::hcl::write::indented;
use crate::hcl::yaml::write::{LongText, Quotes, YamlStyle};
use crate::hcl::yaml::{next_token, write};
use crate::model::Value;

pub fn edit(
    splicer: &mut Splicer,
    root: &Expr,
    edits: &EditsByPlace,
    long_text: LongText,
) -> Result<()> {
    YamlEditor {
        splicer,
        edits,
        long_text,
    }
    .visit(root, NodePosition::Root)
}

/// What comes before a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NodePosition {
    Root,
    /// The colon of the key at this span.
    AfterColon(Span),
    /// The dash at this offset.
    AfterDash(usize),
    /// Between brackets.
    Flow,
}

struct YamlEditor<'e, 't> {
    splicer: &'e mut Splicer<'t>,
    edits: &'e EditsByPlace,
    long_text: LongText,
}

impl<'t> YamlEditor<'_, 't> {
    fn written(&self, span: Span) -> &'t str {
        &self.splicer.text[span.range()]
    }

    fn is_flow(&self, expr: &Expr) -> bool {
        self.written(expr.span).starts_with(['[', '{'])
    }

    /// Makes the edits at and below a node. Children go first, so that lines added at the end of a
    /// child come before its parent's.
    fn visit(&mut self, expr: &Expr, place: NodePosition) -> Result<()> {
        let is_alias = self.written(expr.outer).starts_with('*');
        if !is_alias {
            self.visit_children(expr, place == NodePosition::Flow || self.is_flow(expr))?;
            if let Some(changes) = self.edits.changes.get(&expr.span) {
                self.change(expr, place, changes)?;
            }
        }

        let span = if is_alias { expr.outer } else { expr.span };
        if let Some(value) = self.edits.sets.get(&span) {
            self.set(span, place, value);
        }
        Ok(())
    }

    fn visit_children(&mut self, expr: &Expr, is_flow: bool) -> Result<()> {
        let position = |in_a_block| {
            if is_flow {
                NodePosition::Flow
            } else {
                in_a_block
            }
        };
        let mut end = expr.span.start;

        match &expr.kind {
            ExprKind::List(elements) => {
                for element in elements {
                    let dash = next_token(self.splicer.text, end);
                    self.visit(element, position(NodePosition::AfterDash(dash)))?;
                    end = element.outer.end;
                }
            }
            ExprKind::Object(members) => {
                for (key, value) in members {
                    // A merged member is visited where it is written.
                    if (end..expr.span.end).contains(&key.outer.start) {
                        self.visit(value, position(NodePosition::AfterColon(key.outer)))?;
                        end = value.outer.end;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set(&mut self, span: Span, place: NodePosition, value: &Value) {
        let old = self.written(span);

        // A value that is left out has the span of the `:` or `-` before it.
        let is_left_out = old == ":" || old == "-";
        let range = if is_left_out {
            span.end..span.end
        } else {
            span.range()
        };

        let is_block_scalar = old.starts_with(['|', '>']);
        let quotes = Quotes::of(old);
        let ends_line = self.splicer.after_on_line(span.end).trim().is_empty();
        let long_text = if ends_line && quotes == Quotes::None {
            self.long_text
        } else {
            LongText::Quoted
        };
        let style = YamlStyle { quotes, long_text };

        if is_block_scalar
            && long_text == LongText::Block
            && let Some(refilled) = value.as_str().and_then(|text| write::refilled(old, text))
        {
            return self.splicer.replace(range, &refilled);
        }

        match place {
            NodePosition::Root => self.splicer.replace(range, &style.block(value)),
            NodePosition::Flow => {
                let space = if is_left_out { " " } else { "" };
                self.splicer
                    .replace(range, &format!("{space}{}", style.flow(value)));
            }
            NodePosition::AfterColon(key) => {
                let colon = next_token(self.splicer.text, key.end);
                self.set_after(colon, &self.splicer.margin(key.start), range, value, style);
            }
            NodePosition::AfterDash(dash) => {
                self.set_after(dash, &self.splicer.margin(dash), range, value, style)
            }
        }
    }

    /// Replaces what follows the `:` or `-` at `indicator`, in an item that starts at `margin`.
    fn set_after(
        &mut self,
        indicator: usize,
        margin: &str,
        old: Range<usize>,
        value: &Value,
        style: YamlStyle,
    ) {
        let text = self.splicer.text;
        let whole = old.start.min(indicator + 1)..old.end;
        let gap = &text[whole.start..old.start];
        let starts_line = self.splicer.starts_line(old.start);

        if !gap.trim().is_empty() {
            // An anchor or a comment is in between, and stays. Dashes may be in their key's column,
            // but no value may.
            let is_at_margin = starts_line && self.splicer.margin(old.start) == margin;
            let space = if is_at_margin {
                "  "
            } else if old.is_empty() {
                " "
            } else {
                ""
            };
            self.splicer
                .replace(old, &format!("{space}{}", style.flow(value)));
        } else if text[indicator..].starts_with(':') && write::takes_lines(value) {
            // A collection goes on the lines below its key.
            let lines = indented(&style.block(value), &format!("{margin}  "));
            self.splicer.replace(whole, "");
            self.splicer
                .insert(self.splicer.line_end(old.end), &format!("\n{lines}"));
        } else {
            let space = if gap.is_empty() || starts_line {
                " "
            } else {
                gap
            };
            let written = continued(&style.after_dash(value), margin);
            self.splicer.replace(whole, &format!("{space}{written}"));
        }
    }

    /// Adds and removes the items of a sequence or a mapping.
    fn change(&mut self, expr: &Expr, place: NodePosition, changes: &Changes) -> Result<()> {
        // New strings get the quotes of the last one that is there.
        let neighbour = expr
            .children()
            .into_iter()
            .rfind(|child| child.as_str().is_some());
        let quotes = neighbour.map_or(Quotes::None, |neighbour| {
            Quotes::of(self.written(neighbour.span))
        });
        let style = YamlStyle {
            quotes,
            long_text: self.long_text,
        };

        if self.is_flow(expr) {
            return in_line::change(self.splicer, changes, |item| match item {
                Item::Member(name, value) => style.flow_member(name, value),
                Item::Element(value) => style.flow(value),
                Item::Block(..) | Item::Code(..) => String::new(),
            });
        }
        ensure!(
            place != NodePosition::Flow,
            "the mapping has no braces of its own"
        );

        let items = yaml_lines::items(self.splicer.text, &changes.container);
        // A `<<` is no item, so a mapping that has one is never emptied.
        let fills_it = items
            .first()
            .is_some_and(|first| first.start == expr.span.start)
            && items.last().is_some_and(|last| last.end == expr.span.end);

        if !fills_it || changes.removed.len() < items.len() {
            yaml_lines::change(self.splicer, changes, &items, style);
        } else if changes.inserted.is_empty() {
            let is_list = changes.container.brackets == Brackets::List;
            let empty = if is_list {
                Value::List(Vec::new())
            } else {
                Value::Map(Vec::new())
            };
            self.set(expr.span, place, &empty);
        } else {
            let lines = yaml_lines::written(changes.inserted.values().flatten(), style);
            let margin = self.splicer.margin(expr.span.start);
            self.splicer
                .replace(expr.span.range(), &continued(&lines, &margin));
        }
        Ok(())
    }
}
