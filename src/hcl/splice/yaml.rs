//! Edits in the text of a YAML file. The caller checks what the result holds.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::by_place::{Changes, EditsByPlace};
use super::in_line;
use super::splicer::{Splicer, continued};
use crate::hcl::edit::{Brackets, Item};
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::hcl::write::indented;
pub use crate::hcl::yaml::write::LongText;
use crate::hcl::yaml::write::{Quotes, YamlStyle};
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
    /// With the span of the key.
    AfterColon(Span),
    /// With the offset of the dash.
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

    /// Spaces as far as this offset's column.
    fn margin(&self, offset: usize) -> String {
        " ".repeat(self.splicer.before_on_line(offset).len())
    }

    /// Children go first, so that lines added at the end of a child come before its parent's.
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
                self.set_after(colon, &self.margin(key.start), range, value, style);
            }
            NodePosition::AfterDash(dash) => {
                self.set_after(dash, &self.margin(dash), range, value, style)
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
            // An anchor or a comment is in between, and stays. Dashes may be in their key's column, but no value may.
            let is_at_margin = starts_line && self.margin(old.start) == margin;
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
            self.splicer.replace(
                whole,
                &format!("{space}{}", continued(&style.after_dash(value), margin)),
            );
        }
    }

    fn change(&mut self, expr: &Expr, place: NodePosition, changes: &Changes) -> Result<()> {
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

        let items = self.block_items(changes);
        let fills_it = items
            .first()
            .is_some_and(|first| first.start == expr.span.start)
            && items.last().is_some_and(|last| last.end == expr.span.end);

        if !fills_it || changes.removed.len() < items.len() {
            self.change_lines(changes, &items, style);
        } else if changes.inserted.is_empty() {
            let is_list = changes.container.brackets == Brackets::List;
            let empty = if is_list {
                Value::List(Vec::new())
            } else {
                Value::Map(Vec::new())
            };
            self.set(expr.span, place, &empty);
        } else {
            let lines = block_lines(changes.inserted.values().flatten(), style);
            self.splicer.replace(
                expr.span.range(),
                &continued(&lines, &self.margin(expr.span.start)),
            );
        }
        Ok(())
    }

    /// Each item, from its dash if it has one.
    fn block_items(&self, changes: &Changes) -> Vec<Range<usize>> {
        let container = &changes.container;
        let mut items: Vec<Range<usize>> =
            container.items.iter().map(|item| item.range()).collect();

        if container.brackets == Brackets::List {
            let mut end = container.span.start;
            for item in &mut items {
                item.start = next_token(self.splicer.text, end);
                end = item.end;
            }
        }
        items
    }

    /// The first item may share its line with a dash, as in `- name: a`. So up to the first item that
    /// stays, an item comes or goes with the line end after it. Past that, with the one before it.
    fn change_lines(&mut self, changes: &Changes, items: &[Range<usize>], style: YamlStyle) {
        let text = self.splicer.text;
        let span = changes.container.span;
        let margin = self.margin(span.start);

        let mut first_kept = 0;
        if items.first().is_some_and(|first| first.start == span.start) {
            while changes.removed.contains(&first_kept) {
                first_kept += 1;
            }
        }

        for (&position, new) in &changes.inserted {
            let lines = block_lines(new, style);
            if position <= first_kept && first_kept < items.len() {
                self.splicer.insert(
                    items[first_kept].start,
                    &format!("{}\n{margin}", continued(&lines, &margin)),
                );
            } else {
                // At the very end, it comes after any `<<`, which would override it.
                let end = if position == items.len() || first_kept == items.len() {
                    span.end
                } else {
                    items[position - 1].end
                };
                self.splicer.insert(
                    self.splicer.line_end(end),
                    &format!("\n{}", indented(&lines, &margin)),
                );
            }
        }

        for &position in &changes.removed {
            let item = &items[position];
            let line_end = self.splicer.line_end(item.end);
            if position < first_kept {
                let next = text.len() - text[line_end..].trim_start().len();
                self.splicer.replace(item.start..next, "");
            } else {
                let before = text[..item.start].trim_end_matches(' ');
                let before = before
                    .strip_suffix('\n')
                    .unwrap_or(before)
                    .trim_end_matches('\r');
                self.splicer.replace(before.len()..line_end, "");
            }
        }
    }
}

fn block_lines<'i>(items: impl IntoIterator<Item = &'i Item>, style: YamlStyle) -> String {
    let lines = items.into_iter().map(|item| match item {
        Item::Member(name, value) => style.block_member(name, value),
        Item::Element(value) => style.block_element(value),
        Item::Block(..) | Item::Code(..) => String::new(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
