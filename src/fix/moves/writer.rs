//! Where a `moved` block goes, and the edit that writes it: below the block that it moves to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::object::Move;
use super::width::{Ends, WideBlocks};
use crate::config::{Config, Module};
use crate::fix::Options;
use crate::fix::environments::Links;
use crate::fix::proposal::Proposal;
use crate::fix::withheld::{Withheld, ownership_obstacle};
use crate::hcl::edit::Edit;
use crate::hcl::syntax::{Block, Dialect, Span};
use crate::model::path;
use crate::plan::Plan;

pub fn block_text(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
}

/// A `moved` block as it is written in one module.
struct MovedBlock<'s> {
    module: &'s Module,
    /// The block that it stands below.
    anchor: &'s Block,
    /// Relative to the module.
    ends: Ends<'s>,
}

pub struct BlockWriter<'s> {
    config: &'s Config,
    links: &'s Links,
    options: &'s Options,
    wide_blocks: WideBlocks<'s>,
    /// The providers that have several configurations.
    aliased: FxHashSet<&'s str>,
    taken: FxHashMap<*const Module, TakenAddresses<'s>>,
}

impl<'s> BlockWriter<'s> {
    pub fn new(
        plan: &'s Plan,
        config: &'s Config,
        links: &'s Links,
        options: &'s Options,
        wanted: &[&Move<'s>],
    ) -> Self {
        let mut aliased = FxHashSet::default();
        for block in config.modules().iter().flat_map(|module| &module.others) {
            if block.kind == "provider" && block.body.get("alias").is_some() {
                aliased.extend(block.labels.first().map(String::as_str));
            }
        }

        BlockWriter {
            config,
            links,
            options,
            wide_blocks: WideBlocks::new(plan, config, wanted),
            aliased,
            taken: FxHashMap::default(),
        }
    }

    /// The position of the edit that makes the move. Moves that one block makes share it.
    pub fn edit_for(
        &mut self,
        moved: &'s Move<'s>,
        proposal: &mut Proposal,
    ) -> Result<usize, Withheld> {
        let wider = self.wide_blocks.widest_for(moved);
        self.check_beyond_the_plan(moved, wider)?;

        let MovedBlock {
            module,
            anchor,
            ends,
        } = self.block_for(moved, wider)?;
        let place = self.place_below(anchor)?;

        let taken = self
            .taken
            .entry(module)
            .or_insert_with(|| TakenAddresses::in_module(self.config, module));
        if let Some(&edit) = taken.added.get(&ends) {
            return Ok(edit);
        }
        if taken.rules_out(ends) {
            return Err(Withheld::MovedAlready);
        }

        let edit = Edit::Rewrite {
            span: place,
            text: format!("\n\n{}", block_text(ends.from, ends.to)),
            verbatim: false,
        };
        let position = proposal.add_edits(vec![edit])[0];
        taken.add(ends, position);
        Ok(position)
    }

    /// Checks what this plan alone cannot show: other providers, other environments and the old block.
    fn check_beyond_the_plan(&self, moved: &Move, wider: Option<Ends>) -> Result<(), Withheld> {
        let is_asked_for = self.options.all || moved.is_decided_code();
        let is_same_block = moved.from.block() == moved.to.block();

        // A plan does not say which configuration of its provider the old object was made with.
        let provider = moved
            .to
            .resource_type()
            .split('_')
            .next()
            .unwrap_or_default();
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
        let has_no_keys = moved.from.resource.key.is_none() && moved.to.resource.key.is_none();
        if wider.is_none()
            && has_no_keys
            && !moved.lost_its_module
            && self.config.block(&moved.from).is_some()
        {
            return Err(Withheld::DoesNotFit(
                "the code still has the old block".into(),
            ));
        }
        Ok(())
    }

    /// A rename inside one of the stack's own modules is written there, and all else in the root.
    fn block_for(
        &self,
        moved: &'s Move<'s>,
        wider: Option<Ends<'s>>,
    ) -> Result<MovedBlock<'s>, Withheld> {
        let new_block = self.config.block(&moved.to);
        let module = moved.to.module();

        if wider.is_some()
            && !module.is_empty()
            && module == moved.from.module()
            && let Some(anchor) =
                new_block.filter(|block| ownership_obstacle(self.config, block.span).is_none())
            && let Some(prefix) = moved.to.block().strip_suffix(moved.to.resource.name)
            && let Some(own_module) = self.config.module(prefix)
        {
            let ends = Ends {
                from: moved.from.resource.name,
                to: moved.to.resource.name,
            };
            return Ok(MovedBlock {
                module: own_module,
                anchor,
                ends,
            });
        }

        let root = self.config.module("").ok_or(Withheld::NotInCode)?;
        let anchor = match moved.to.modules.first() {
            Some(call) => root.calls.get(call.name),
            None => new_block,
        };
        let ends = wider.unwrap_or(Ends {
            from: moved.from.resource.address,
            to: moved.to.resource.address,
        });
        Ok(MovedBlock {
            module: root,
            anchor: anchor.ok_or(Withheld::NotInCode)?,
            ends,
        })
    }

    /// The end of the line that a block ends on.
    fn place_below(&self, anchor: &Block) -> Result<Span, Withheld> {
        let file = self.config.file(anchor.span).ok_or(Withheld::NotInCode)?;
        if let Some(why) = ownership_obstacle(self.config, anchor.span) {
            return Err(why);
        }
        if file.dialect != Dialect::Native {
            return Err(Withheld::DoesNotFit(
                "the new block is written in JSON".into(),
            ));
        }
        if self.links.is_linked(file) {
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

/// What the `moved` and `removed` blocks of one module name, those that are being added included.
#[derive(Default)]
struct TakenAddresses<'s> {
    sources: FxHashSet<&'s str>,
    destinations: FxHashSet<&'s str>,
    /// The position of each added block's edit.
    added: FxHashMap<Ends<'s>, usize>,
}

impl<'s> TakenAddresses<'s> {
    fn in_module(config: &'s Config, module: &'s Module) -> TakenAddresses<'s> {
        let mut taken = TakenAddresses::default();
        for block in &module.others {
            if matches!(&*block.kind, "moved" | "removed") {
                taken.sources.extend(address_in(config, block, "from"));
                taken.destinations.extend(address_in(config, block, "to"));
            }
        }
        taken
    }

    fn add(&mut self, ends: Ends<'s>, edit: usize) {
        self.sources.insert(ends.from);
        self.destinations.insert(ends.to);
        self.added.insert(ends, edit);
    }

    /// Terraform refuses two blocks with one source or one destination. A block for the module or
    /// resource that holds the source counts too.
    fn rules_out(&self, ends: Ends) -> bool {
        let mut holders = path::split(ends.from).map(|(_, end)| &ends.from[..end]);
        self.destinations.contains(ends.to) || holders.any(|holder| self.sources.contains(holder))
    }
}

/// The address that an argument of the block names. JSON syntax has it as a string.
fn address_in<'s>(config: &'s Config, block: &'s Block, argument: &str) -> Option<&'s str> {
    let address = block.body.get(argument)?;
    Some(address.as_str().unwrap_or(config.text(address.span)))
}
