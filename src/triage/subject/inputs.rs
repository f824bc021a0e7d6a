//! What an unknown value is made from that is not code: files, and data sources.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::fingerprint::short_digest;
use crate::config::Config;
use crate::hcl::syntax::Dialect;
use crate::model::{Address, Step};
use crate::plan::{Masked, Mode, Plan};
use crate::secrets::Redactor;
use crate::trace::Evaluator;

/// The data sources that were read while planning, by their block.
pub struct DataSources<'p>(FxHashMap<String, Vec<Masked<'p>>>);

impl<'p> DataSources<'p> {
    pub fn of(plan: &Plan<'p>) -> DataSources<'p> {
        let mut by_block: FxHashMap<String, Vec<Masked>> = FxHashMap::default();
        for stored in &plan.prior_state {
            if stored.mode == Mode::Data {
                let block = Address::block_of(&stored.address);
                by_block.entry(block).or_default().push(stored.values);
            }
        }
        DataSources(by_block)
    }

    /// The digests of one attribute, or else of all, in every instance of a block. Secrets are left out.
    pub fn digests(&self, block: &str, attribute: Option<&str>, redactor: &Redactor) -> String {
        let mut digests = String::new();

        for instance in self.0.get(block).into_iter().flatten() {
            for (name, raw) in instance.value.members() {
                let is_wanted = attribute.is_none_or(|wanted| wanted == name);
                if !is_wanted || instance.sensitive.get(&name).may_mark() {
                    continue;
                }

                let value = raw.value();
                if !redactor.show(&value).hides() {
                    digests += &short_digest(&value.json());
                }
            }
        }
        digests
    }
}

/// The digests of the files that these arguments read. Only evaluating finds those of `file(local.policy)`.
pub fn file_digests(
    config: &Config,
    evaluator: &Evaluator,
    address: &str,
    paths: &[&[Step]],
) -> String {
    let is_wanted = |name: &str| {
        let mut arguments = paths.iter().map(|path| path.first().and_then(Step::key));
        arguments.any(|argument| argument.is_none_or(|argument| argument == name))
    };
    let value = match address.strip_prefix("output.") {
        Some(name) => evaluator.root_output(name),
        None => evaluator.resource(&Address::parse(address), &is_wanted),
    };

    let mut numbers = BTreeSet::new();
    let mut digests = BTreeSet::new();
    for part in value.iter().flat_map(|value| value.history()) {
        if let Some(file) = config.file(part.span)
            && matches!(file.dialect, Dialect::Data(_))
            && numbers.insert(part.span.file)
        {
            digests.insert(short_digest(&file.text.replace("\r\n", "\n")));
        }
    }
    String::from_iter(digests)
}
