//! `moved` blocks, for the objects that are certain to have only a new address.
//!
//! A block is as wide as the plan shows to be right, and stands below the block that it moves to:
//!
//! ```text
//! module.a.aws_vpc.x     to module.b.aws_vpc.x     from = module.a       if all of the module moves so
//! aws_subnet.a[0]        to aws_subnet.b[0]        from = aws_subnet.a   if every instance does
//! aws_subnet.a[0]        to aws_subnet.a["eu"]     from = aws_subnet.a[0]
//! ```

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::links::Links;
use super::proposal::{Fix, FixKind, Proposal, WithheldRow};
use super::withheld::{Withheld, ownership_obstacle};
use crate::config::{Config, Module};
use crate::hcl::edit::Edit;
use crate::hcl::syntax::{Block, Dialect, Span};
use crate::model::path::{self, Segment};
use crate::model::{Address, text};
use crate::plan::{Action, Plan};
use crate::triage::classify::RawRow;
use crate::triage::{Decision, Impact, ResourceRows, Row};

/// One object that has a new address.
struct Move<'s> {
    from: Address<'s>,
    to: Address<'s>,
    is_certain: bool,
    /// Whether the plan says that the old address's module instance is gone.
    lost_its_module: bool,
    /// The row that destroys it, and the one that creates it.
    rows: Vec<Row>,
}

#[derive(Default)]
pub struct Moves<'s> {
    all: Vec<Move<'s>>,
    by_old_address: FxHashMap<&'s str, usize>,
}

impl<'s> Moves<'s> {
    /// Adds a row that is diagnosed as renamed.
    pub fn add(&mut self, found: &'s ResourceRows, raw: &'s RawRow, row: Row) {
        let address = found.address;
        let Some(finding) = &raw.finding else { return };
        let (from, to) = match row.impact {
            Impact::Destroy => (address, &*finding.others[0]),
            _ => (&*finding.others[0], address),
        };

        let position = *self.by_old_address.entry(from).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Move {
                from: Address::parse(from),
                to: Address::parse(to),
                is_certain: finding.is_certain,
                lost_its_module: false,
                rows: Vec::new(),
            });
        }

        let action_reason = found
            .resource
            .map(|resource| &*resource.change.uncommon().action_reason);
        self.all[position].lost_its_module |= action_reason == Some("delete_because_no_module");
        self.all[position].rows.push(row);
    }

    /// Gives each move's rows a fix in the proposal, or withholds them there.
    pub fn add_blocks(
        &self,
        plan: &Plan,
        config: &Config,
        links: &Links,
        options: &Options,
        proposal: &mut Proposal,
    ) {
        if self.all.is_empty() {
            return;
        }
        let obstacles: Vec<Option<Withheld>> =
            self.all.iter().map(|one| one.obstacle(options)).collect();
        let wanted = self
            .all
            .iter()
            .zip(&obstacles)
            .filter(|(_, obstacle)| obstacle.is_none());
        let mut writer = Writer::new(plan, config, links, options, wanted.map(|(one, _)| one));

        for (one, obstacle) in self.all.iter().zip(obstacles) {
            match obstacle.map_or_else(|| writer.edit_for(one, proposal), Err) {
                Ok(edit) => proposal.fixes.extend(one.rows.iter().map(|row| Fix {
                    row: row.clone(),
                    edits: vec![edit],
                    kind: FixKind::Move,
                })),
                Err(why) => proposal
                    .remaining
                    .extend(one.rows.iter().map(|row| WithheldRow {
                        by_hand: by_hand(row, &why),
                        row: row.clone(),
                        why: why.clone(),
                    })),
            }
        }
    }
}

impl Move<'_> {
    fn obstacle(&self, options: &Options) -> Option<Withheld> {
        for row in &self.rows {
            if let Some(why) = options.undone.get(&row.key()) {
                return Some(why.clone());
            }
            let decision = row.recorded.as_ref().and_then(|recorded| recorded.decision);
            if let Some(decision) = decision.filter(|decision| *decision != Decision::Code) {
                return Some(Withheld::Decided(decision));
            }
        }

        let addresses = [self.from.resource.address, self.to.resource.address];
        if self
            .rows
            .iter()
            .any(|row| !addresses.contains(&&*row.address))
        {
            return Some(Withheld::SecretKey);
        }
        if !addresses.into_iter().all(is_plain_address) {
            return Some(Withheld::DoesNotFit(
                "an address would not be read as it is written".into(),
            ));
        }

        let is_decided = self
            .rows
            .iter()
            .any(|row| row.decision() == Some(Decision::Code));
        let is_whole = self.rows.len() == 2;
        (!is_whole || !(self.is_certain || is_decided)).then_some(Withheld::UnsureMove)
    }
}

/// Whether an address from the plan can go into the code as it is.
fn is_plain_address(address: &str) -> bool {
    let segments = path::segments(address);
    let is_plain = |segment: &Segment| match segment {
        Segment::Name(name) => text::is_identifier(name),
        Segment::Added(_) => false,
        Segment::Key(_) | Segment::Index(_) => true,
    };
    segments.iter().all(is_plain) && path::spell(&segments) == address
}

fn block_text(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
}

fn by_hand(row: &Row, why: &Withheld) -> Option<String> {
    let is_of_use = row.impact == Impact::Destroy
        && !matches!(why, Withheld::Decided(_) | Withheld::MovedAlready);
    if !is_of_use {
        return None;
    }

    let to = row.related().first()?;
    Some(block_text(&row.address, to))
}

/// The two ends of a `moved` block, as absolute addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ends<'s> {
    from: &'s str,
    to: &'s str,
}

/// A `moved` block as it is written in one module.
struct Statement<'s> {
    module: &'s Module,
    /// The block that it stands below.
    anchor: &'s Block,
    ends: Ends<'s>,
}

/// What the `moved` and `removed` blocks of one module name, those that are being added included.
#[derive(Default)]
struct Named<'s> {
    sources: FxHashSet<&'s str>,
    destinations: FxHashSet<&'s str>,
    /// The position of each added block's edit.
    added: FxHashMap<Ends<'s>, usize>,
}

struct Writer<'s> {
    config: &'s Config,
    options: &'s Options,
    links: &'s Links,
    /// The addresses that have an object now.
    occupied: BTreeSet<&'s str>,
    /// How many of the moves each wider block would make.
    served: FxHashMap<Ends<'s>, usize>,
    is_right: FxHashMap<Ends<'s>, bool>,
    /// The providers that have several configurations.
    aliased: FxHashSet<&'s str>,
    named: FxHashMap<*const Module, Named<'s>>,
    is_linked: FxHashMap<u32, bool>,
}

impl<'s> Writer<'s> {
    fn new(
        plan: &'s Plan,
        config: &'s Config,
        links: &'s Links,
        options: &'s Options,
        moves: impl Iterator<Item = &'s Move<'s>>,
    ) -> Self {
        let mut served = FxHashMap::default();
        for ends in moves.flat_map(wider_ends) {
            *served.entry(ends).or_default() += 1;
        }

        let blocks = config.modules().iter().flat_map(|module| &module.others);
        let aliases =
            blocks.filter(|block| block.kind == "provider" && block.body.get("alias").is_some());
        let existing = plan
            .changes
            .iter()
            .filter(|change| change.action != Action::Create);

        Writer {
            config,
            options,
            links,
            occupied: existing.map(|change| &*change.address).collect(),
            served,
            is_right: FxHashMap::default(),
            aliased: aliases
                .filter_map(|block| block.labels.first())
                .map(String::as_str)
                .collect(),
            named: FxHashMap::default(),
            is_linked: FxHashMap::default(),
        }
    }

    /// The position of the edit that makes the move. Moves that one block makes share it.
    fn edit_for(&mut self, one: &'s Move<'s>, proposal: &mut Proposal) -> Result<usize, Withheld> {
        let wider = wider_ends(one)
            .into_iter()
            .find(|ends| self.is_right(one, *ends));
        self.check_setting(one, wider)?;

        let own = Ends {
            from: one.from.resource.address,
            to: one.to.resource.address,
        };
        let statement = self.statement(one, wider.unwrap_or(own), wider.is_some())?;
        let place = self.place_below(statement.anchor)?;

        let (config, ends) = (self.config, statement.ends);
        let named = self
            .named
            .entry(statement.module)
            .or_insert_with(|| Named::in_module(config, statement.module));
        if let Some(&edit) = named.added.get(&ends) {
            return Ok(edit);
        }
        if named.names(ends) {
            return Err(Withheld::MovedAlready);
        }

        let edit = Edit::Rewrite {
            span: place,
            text: format!("\n\n{}", block_text(ends.from, ends.to)),
            verbatim: false,
        };
        let position = proposal.add_edits(vec![edit])[0];
        named.sources.insert(ends.from);
        named.destinations.insert(ends.to);
        named.added.insert(ends, position);
        Ok(position)
    }

    /// Whether a block for a whole resource or module makes the wanted moves and no others.
    fn is_right(&mut self, one: &Move, ends: Ends<'s>) -> bool {
        if let Some(&known) = self.is_right.get(&ends) {
            return known;
        }
        let is_lost_instance =
            one.lost_its_module && ends.from == one.from.module() && ends.from.ends_with(']');
        let is_right = self.objects_in(ends.from) == self.served[&ends]
            && self.objects_in(ends.to) == 0
            && (is_lost_instance || !self.is_declared(ends.from));
        *self.is_right.entry(ends).or_insert(is_right)
    }

    fn objects_in(&self, start: &str) -> usize {
        let from = |start: String| {
            let later = self.occupied.range::<&str, _>(&*start..);
            later
                .take_while(|address| address.starts_with(&start))
                .count()
        };
        usize::from(self.occupied.contains(start))
            + from(format!("{start}."))
            + from(format!("{start}["))
    }

    /// Whether the code still has the resource or module call, whatever its key.
    fn is_declared(&self, address: &str) -> bool {
        let parsed = Address::parse(address);
        let (call, outer) = match parsed.modules.split_last() {
            Some(split) if parsed.resource.name.is_empty() => split,
            _ => return self.config.block(&parsed).is_some(),
        };

        let prefix: String = outer
            .iter()
            .map(|module| format!("module.{}.", module.name))
            .collect();
        self.config
            .module(&prefix)
            .is_some_and(|module| module.calls.contains_key(call.name))
    }

    /// Checks what this plan alone cannot show.
    fn check_setting(&self, one: &Move, wider: Option<Ends>) -> Result<(), Withheld> {
        let is_asked_for = self.options.all
            || one
                .rows
                .iter()
                .any(|row| row.decision() == Some(Decision::Code));
        let is_same_block = one.from.block() == one.to.block();

        // A plan does not say which configuration of its provider the old object was made with.
        let provider = one.to.resource_type().split('_').next().unwrap_or_default();
        if !is_same_block
            && self.aliased.contains(provider)
            && !self.options.is_confirmed
            && !is_asked_for
        {
            return Err(Withheld::OtherProvider);
        }

        let has_other_environments =
            !self.options.other_environments.is_empty() || !self.config.other_tfvars.is_empty();
        let is_by_key = wider.is_none_or(|ends| ends.from.ends_with(']') || ends.to.ends_with(']'));
        if is_by_key && has_other_environments && !is_asked_for {
            return Err(Withheld::KeysOfOneEnvironment);
        }

        // With no key at either end, the block would be about the whole resource, which is still there.
        let has_no_keys = one.from.resource.key.is_none() && one.to.resource.key.is_none();
        if wider.is_none()
            && has_no_keys
            && !one.lost_its_module
            && self.config.block(&one.from).is_some()
        {
            return Err(Withheld::DoesNotFit(
                "the code still has the old block".into(),
            ));
        }
        Ok(())
    }

    /// A rename inside one of the stack's own modules is written there, and all else in the root.
    fn statement(
        &self,
        one: &'s Move<'s>,
        ends: Ends<'s>,
        is_wider: bool,
    ) -> Result<Statement<'s>, Withheld> {
        let new_block = self.config.block(&one.to);
        let module = one.to.module();

        if is_wider
            && !module.is_empty()
            && module == one.from.module()
            && let Some(anchor) =
                new_block.filter(|block| ownership_obstacle(self.config, block.span).is_none())
            && let Some(prefix) = one.to.block().strip_suffix(one.to.resource.name)
            && let Some(own_module) = self.config.module(prefix)
        {
            let ends = Ends {
                from: one.from.resource.name,
                to: one.to.resource.name,
            };
            return Ok(Statement {
                module: own_module,
                anchor,
                ends,
            });
        }

        let root = self.config.module("").ok_or(Withheld::NotInCode)?;
        let anchor = match one.to.modules.first() {
            Some(call) => root.calls.get(call.name),
            None => new_block,
        };
        Ok(Statement {
            module: root,
            anchor: anchor.ok_or(Withheld::NotInCode)?,
            ends,
        })
    }

    /// The end of the line that a block ends on.
    fn place_below(&mut self, anchor: &Block) -> Result<Span, Withheld> {
        let file = self.config.file(anchor.span).ok_or(Withheld::NotInCode)?;
        if let Some(why) = ownership_obstacle(self.config, anchor.span) {
            return Err(why);
        }
        if file.dialect != Dialect::Native {
            return Err(Withheld::DoesNotFit(
                "the new block is written in JSON".into(),
            ));
        }
        if *self
            .is_linked
            .entry(anchor.span.file)
            .or_insert_with(|| self.links.is_linked(file))
        {
            return Err(Withheld::Linked);
        }

        let rest = file.text[anchor.span.end..]
            .lines()
            .next()
            .unwrap_or_default();
        if rest.contains("/*") {
            return Err(Withheld::DoesNotFit(
                "a comment follows the new block".into(),
            ));
        }
        let end = anchor.span.end + rest.len();
        Ok(Span::of(anchor.span.file, end..end))
    }
}

/// The blocks for a whole module or resource that would make a move, widest first.
fn wider_ends<'s>(one: &Move<'s>) -> Vec<Ends<'s>> {
    let mut wider = Vec::new();

    if let Some((from, to)) = one.from.modules_that_differ(&one.to) {
        let (old_call, old_key) = split_key(from);
        let (new_call, new_key) = split_key(to);
        if old_key == new_key {
            wider.push(Ends {
                from: old_call,
                to: new_call,
            });
        }
        if !old_key.is_empty() || !new_key.is_empty() {
            wider.push(Ends { from, to });
        }
    }
    if one.from.resource.key == one.to.resource.key {
        wider.push(Ends {
            from: one.from.unkeyed,
            to: one.to.unkeyed,
        });
    }
    wider
}

/// `module.a["x"]` as `module.a` and `["x"]`.
fn split_key(module: &str) -> (&str, &str) {
    let names = path::split(module).filter(|(segment, _)| matches!(segment, Segment::Name(_)));
    module.split_at(names.last().map_or(0, |(_, end)| end))
}

impl<'s> Named<'s> {
    fn in_module(config: &'s Config, module: &'s Module) -> Named<'s> {
        let mut named = Named::default();
        for block in module
            .others
            .iter()
            .filter(|block| matches!(&*block.kind, "moved" | "removed"))
        {
            let end = |name| {
                block
                    .body
                    .get(name)
                    .map(|end| end.as_str().unwrap_or(config.text(end.span)))
            };
            named.sources.extend(end("from"));
            named.destinations.extend(end("to"));
        }
        named
    }

    /// Terraform refuses two blocks with one source or one destination. A block for the module or
    /// resource that holds the source counts too.
    fn names(&self, ends: Ends) -> bool {
        let mut holders = path::split(ends.from).map(|(_, end)| &ends.from[..end]);
        self.destinations.contains(ends.to) || holders.any(|holder| self.sources.contains(holder))
    }
}
