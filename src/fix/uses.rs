//! Who uses each place in the code, so that a shared place is edited only when all of its users agree.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Config;
use crate::hcl::syntax::Span;
use crate::model::Address;
use crate::plan::{Action, Mode, Plan};
use crate::trace::Evaluator;
use crate::trace::node::{Node, Provenance};

/// The most values that are followed for one resource.
const STEPS: usize = 5_000_000;

/// An expression or block, or an argument that a module call leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site<'s>(pub Span, pub Option<&'s str>);

#[derive(Default)]
pub struct Uses<'s> {
    /// How many values of the stack's resources each place flows into.
    flows: FxHashMap<Site<'s>, usize>,
    /// Places that also decide a count, a condition or the like.
    pinned: FxHashSet<Site<'s>>,
    incomplete: bool,
    steps: usize,
}

impl<'s> Uses<'s> {
    /// `evaluator` must keep pins.
    pub fn of(evaluator: &Evaluator<'s>, plan: &Plan) -> Uses<'s> {
        let mut uses = Uses::default();
        let stays = |action| !matches!(action, Action::Delete | Action::Forget);
        for change in plan
            .changes
            .iter()
            .filter(|change| change.mode == Mode::Managed && stays(change.action))
        {
            uses.steps = 0;
            evaluator
                .resource(&Address::parse(&change.address), &|_| true)
                .inspect(|body| uses.follow(body, evaluator.config));
        }
        let pins = evaluator.finish_pins();
        uses.incomplete |= pins.incomplete;
        let mut seen = FxHashSet::default();
        let mut waiting: Vec<&Node> = pins.whole.iter().map(|node| &**node).collect();
        while let Some(node) = waiting.pop() {
            if seen.insert(std::ptr::from_ref(node)) {
                // A data source's own body is pinned too, but its block is a site only for those that refer to it.
                let is_data =
                    matches!(node.provenance, Provenance::Body(block, _) if block.kind == "data");
                uses.pinned.extend(
                    sites(node)
                        .into_iter()
                        .filter(|_| !is_data)
                        .chain(data_site(node, evaluator.config)),
                );
                waiting.extend(
                    node.children()
                        .chain(node.provenance.inputs())
                        .map(|inner| &**inner),
                );
            }
        }
        pins.keys
            .iter()
            .for_each(|collection| uses.pinned.extend(collection_sites(collection)));
        uses
    }

    /// A plan of part of the stack does not list every user.
    pub fn doubt_unless(&mut self, lists_every_resource: bool) {
        self.incomplete |= !lists_every_resource;
    }

    /// Whether `votes` flows are all that there are. Nothing else can reach into a resource's own block.
    pub fn is_unanimous(&self, site: Site<'s>, votes: usize, is_in_own_block: bool) -> bool {
        (is_in_own_block || !self.incomplete)
            && !self.pinned.contains(&site)
            && self.flows.get(&site).is_some_and(|flows| votes >= *flows)
    }

    fn follow(&mut self, node: &Node<'s>, config: &Config) {
        self.steps += 1;
        if self.steps > STEPS {
            self.incomplete = true;
            return;
        }
        let mut reached = collection_sites(node);
        reached.extend(data_site(node, config));
        match &node.definition().provenance {
            provenance @ (Provenance::Template(..)
            | Provenance::Arithmetic(..)
            | Provenance::Encoded(..)) => provenance
                .inputs()
                .into_iter()
                .for_each(|input| self.follow(input, config)),
            Provenance::Blocks(dynamics) => {
                reached.extend(
                    dynamics
                        .iter()
                        .flat_map(|dynamic| collection_sites(&dynamic.collection)),
                );
                dynamics
                    .iter()
                    .filter_map(|dynamic| dynamic.pattern.as_ref())
                    .for_each(|pattern| self.follow(pattern, config));
            }
            _ => {}
        }
        reached
            .into_iter()
            .for_each(|site| *self.flows.entry(site).or_default() += 1);
        node.children().for_each(|child| self.follow(child, config));
    }
}

/// Whatever refers to a data source uses all of its block.
fn data_site<'s>(node: &Node, config: &Config) -> Option<Site<'s>> {
    let Provenance::Refers(reference) = &node.definition().provenance else {
        return None;
    };
    config
        .data_block(&reference.resource)
        .map(|block| Site(block.span, None))
}

fn sites<'s>(node: &Node<'s>) -> Vec<Site<'s>> {
    let sites = node.chain().map(|link| match link.provenance {
        Provenance::Defaulted { call, name, .. } => Site(call.span, Some(name)),
        _ => Site(link.span, None),
    });
    let mut sites: Vec<Site> = sites.filter(|site| site.0.is_exact()).collect();
    sites.dedup();
    sites
}

/// A collection's own places, with those of the collections that it is joined from.
fn collection_sites<'s>(node: &Node<'s>) -> Vec<Site<'s>> {
    crate::trace::node::parts_of(node)
        .into_iter()
        .flat_map(sites)
        .collect()
}
