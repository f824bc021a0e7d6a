//! Where in the code a row's planned value comes from, or where the missing argument belongs.
//!
//! The walk starts at the resource and goes on for as long as a value is only handed on:
//!
//! ```text
//! main.tf:9        delay_seconds = local.delay
//! locals.tf:2      delay = var.delay
//! prod.tfvars:4    delay = 5           the origin, through var.delay and local.delay
//! ```

mod walk;
mod wanted;

use std::fmt;

use super::evaluate::Evaluator;
use super::locate::Located;
use super::node::Hop;
use crate::config::Config;
use crate::hcl::syntax::{Block, Ownership, Span};
use crate::model::{Address, Sides, Step, Value, text};
use walk::OriginWalk;

/// A place in the code. It holds names and no values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Origin {
    /// Relative to the stack's folder.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The variables, locals and the like that carry the value from there, in order.
    pub through: Vec<String>,
    /// The block or collection at this place, when it lacks the value.
    pub missing_from: Option<String>,
    /// The module call that this place is in, or that leads to the resource, when that is in a
    /// downloaded module.
    pub module: Option<String>,
    /// The input or key to add here, which the module looked for and did not find.
    pub add: Option<String>,
    /// The CDKTF construct that generated the resource.
    pub construct: Option<String>,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Origin { file, line, .. } = self;
        match &self.construct {
            Some(construct) => write!(formatter, "construct {construct} ({file}:{line})")?,
            None => write!(formatter, "{file}:{line}")?,
        }

        if !self.through.is_empty() {
            write!(formatter, ", through {}", text::and_list(&self.through))?;
        }
        if let Some(module) = &self.module {
            write!(formatter, ", module \"{module}\"")?;
        }
        if let Some(name) = &self.add {
            write!(formatter, ": add {name}")?;
        }
        if let Some(parent) = &self.missing_from {
            write!(formatter, ", not set in {parent}")?;
        }
        Ok(())
    }
}

impl Config {
    /// The origin that is just this place, for a row of `resource`.
    pub fn origin_at(&self, span: Span, resource: &Block) -> Option<Origin> {
        let file = self.file(span)?;
        Some(Origin {
            file: file.name.clone(),
            line: file.line(span.start),
            through: Vec::new(),
            missing_from: None,
            module: None,
            add: None,
            construct: resource.construct().map(str::to_owned),
        })
    }

    /// The origin of a place in a resource's block. For a downloaded module's, it is the call in
    /// the user's files.
    pub fn origin_in_resource(
        &self,
        span: Span,
        address: &Address,
        resource: &Block,
    ) -> Option<Origin> {
        if self.is_downloaded(span) {
            self.origin_at_call(address, resource)
        } else {
            self.origin_at(span, resource)
        }
    }

    /// The innermost call in the user's files that leads to a resource, or else the unit's
    /// `source`.
    fn origin_at_call(&self, address: &Address, resource: &Block) -> Option<Origin> {
        let calls = self.calls_to(address).into_iter();
        let own_calls = calls.take_while(|call| !self.is_downloaded(call.span));
        let Some(call) = own_calls.last() else {
            return self.origin_at(self.unit_source()?, resource);
        };
        Some(Origin {
            module: call.labels.first().cloned(),
            ..self.origin_at(call.span, resource)?
        })
    }

    /// The names of `hops` from the definition to the use, each once, less those in downloaded
    /// modules.
    fn names_in_own_files(&self, hops: &[Hop]) -> Vec<String> {
        let mut names = Vec::new();
        for hop in hops.iter().rev() {
            let name = format!("{}.{}", hop.root, hop.name);
            if !self.is_downloaded(hop.span) && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn is_downloaded(&self, span: Span) -> bool {
        self.file(span)
            .is_some_and(|file| file.ownership == Ownership::Downloaded)
    }
}

/// One difference, and where its path leads in the code.
#[derive(Clone, Copy)]
pub struct LocatedDifference<'t, 's> {
    pub located: &'t Located<'s>,
    pub path: &'t [Step<'t>],
    pub values: Sides<&'t Value<'t>>,
}

impl<'s> Evaluator<'s> {
    /// The origin of a difference in the resource at `address`, whose block is `resource`.
    pub fn origin(
        &self,
        address: &Address,
        resource: &Block,
        difference: LocatedDifference<'_, 's>,
    ) -> Option<Origin> {
        let config = self.config;
        let walk = OriginWalk::of(config, resource, difference);

        // A downloaded module cannot be edited.
        if config.is_downloaded(walk.span) {
            let suggested = walk.wanted.and_then(|wanted| wanted.origin(self, resource));
            return suggested.or_else(|| config.origin_at_call(address, resource));
        }

        // A default is better overridden than changed.
        if let Some(wanted) = &walk.wanted
            && wanted.is_left_out
            && let Some(suggested) = wanted.origin(self, resource)
            && suggested.add.is_some()
        {
            return Some(suggested);
        }

        Some(Origin {
            through: config.names_in_own_files(&walk.hops),
            missing_from: walk.missing_from,
            ..config.origin_at(walk.span, resource)?
        })
    }
}
