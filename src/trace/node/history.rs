//! Reading a value's history: where it is defined, the names that carry it, and its fingerprint.
//!
//! With `delay = local.queue.delay` and `queue = { delay = 2 * var.base }`, the value of `delay`
//! has:
//!
//! ```text
//! chain        local.queue.delay, then the member `delay`, then 2 * var.base
//! definition   2 * var.base, the last of the chain
//! hops         local.queue
//! history      the chain, the 2, var.base, and all that var.base comes from
//! ```

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHashSet;

use super::{Hop, Node, Provenance, Trace};

impl<'s> Node<'s> {
    /// A hash that is equal for equal values. What is not known is hashed by how it is made, so
    /// `md5(x)` keeps its fingerprint as long as `x` does.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let is_converted = matches!(self.provenance, Provenance::Converted(_));
            match self.provenance.handed_on() {
                Some(inner) if !is_converted => inner.fingerprint(),
                _ => self.own_fingerprint(),
            }
        })
    }

    fn own_fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.scalar().hash(&mut hasher);
        self.elements().is_some().hash(&mut hasher);
        self.is_invalid().hash(&mut hasher);
        for (name, _) in self.members().into_iter().flatten() {
            name.hash(&mut hasher);
        }
        for child in self.children() {
            child.fingerprint().hash(&mut hasher);
        }

        // A `dynamic` block over an unknown collection adds blocks that are not among the children.
        if !self.is_known() || matches!(self.provenance, Provenance::Blocks(_)) {
            self.provenance
                .each_input(|input| input.fingerprint().hash(&mut hasher));
        }
        if !self.is_known() {
            (self.span, discriminant(&self.provenance)).hash(&mut hasher);
            match &self.provenance {
                Provenance::Refers(reference) => reference.hash(&mut hasher),
                Provenance::Selected(selection) => selection.key.hash(&mut hasher),
                Provenance::Template { texts, .. } => texts.hash(&mut hasher),
                _ => {}
            }
        }
        hasher.finish()
    }

    /// This node and those that it only hands on, from the use to the definition.
    pub fn chain(&self) -> impl Iterator<Item = &Node<'s>> {
        std::iter::successors(Some(self), |node| Some(&**node.provenance.handed_on()?))
    }

    /// Where the value is made, and not only handed on.
    pub fn definition(&self) -> &Node<'s> {
        self.chain().last().unwrap_or(self)
    }

    /// The definition. If that is a part of a value that has no place in the code, as in
    /// `aws_vpc.main.tags["a"]`, it is the definition of the whole.
    pub fn source(&self) -> &Node<'s> {
        let definition = self.definition();
        let parents = self.chain().filter_map(|link| match &link.provenance {
            Provenance::Selected(selection) => Some(&selection.parent),
            _ => None,
        });

        match (&definition.provenance, parents.last()) {
            (Provenance::Derived(_) | Provenance::Selected(_), Some(parent)) => parent.source(),
            _ => definition,
        }
    }

    /// The names that carry the value, and the collections that it was taken from, from the use to
    /// the definition.
    pub fn hops(&self) -> Vec<Hop<'s>> {
        let mut hops = Vec::new();
        let mut seen = FxHashSet::default();
        let mut waiting = vec![self];

        while let Some(node) = waiting.pop() {
            if !seen.insert(std::ptr::from_ref(node)) {
                continue;
            }
            waiting.extend(node.provenance.handed_on().map(|inner| &**inner));
            match &node.provenance {
                Provenance::Through(Some(hop), _) if !hops.contains(hop) => hops.push(*hop),
                Provenance::Selected(selection) => waiting.push(&selection.parent),
                _ => {}
            }
        }
        hops
    }

    /// The document that this JSON text encodes. Modules often `replace` placeholders in it on the
    /// way.
    pub fn document(&self) -> Option<&Trace<'s>> {
        match &self.definition().provenance {
            Provenance::Encoded(_, document) => Some(document),
            // `join("", data.x.y[*].json)` is how older modules take the one instance.
            Provenance::Call("join", inputs) => match inputs.get(1)?.elements()? {
                [only] => only.document(),
                _ => None,
            },
            Provenance::Call("replace" | "trimspace" | "chomp", inputs) => {
                inputs.first()?.document()
            }
            _ => None,
        }
    }

    /// The maps that may override this one's member `name`, because they come later in a `merge`
    /// and are not known. For `a` in `merge(x, { a = 1 }, y)`, that is an unknown `y`.
    pub fn possible_overrides(&self, name: &str) -> Vec<Trace<'s>> {
        let mut overrides = Vec::new();
        if self.is_known() {
            return overrides;
        }

        if let Provenance::Call("merge", maps) = &self.definition().provenance
            && let Some(giver) = maps.iter().rposition(|map| map.member(name).is_some())
        {
            overrides = maps[giver].possible_overrides(name);
            let later = maps[giver + 1..].iter();
            overrides.extend(later.filter(|map| !map.is_known()).cloned());
        }
        overrides
    }

    /// This node and everything that it is made from, each once.
    pub fn history(&self) -> impl Iterator<Item = &Node<'s>> {
        let mut seen = FxHashSet::default();
        let mut waiting = vec![self];

        std::iter::from_fn(move || {
            while let Some(node) = waiting.pop() {
                if !seen.insert(std::ptr::from_ref(node)) {
                    continue;
                }

                if node.provenance.handed_on().is_none() {
                    waiting.extend(node.children().map(|child| &**child));
                }
                node.provenance.each_input(|input| waiting.push(input));
                return Some(node);
            }
            None
        })
    }
}
