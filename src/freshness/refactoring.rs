//! The `removed`, `moved` and `import` blocks, against what the plan does.
//!
//! A plan's `configuration` has none of them, but its actions show what they said: a plan that forgets
//! an object was not made from a `removed` block with `destroy = true`.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::{Config, Module};
use crate::hcl::syntax::{Block, Expr};
use crate::model::{Address, Value};
use crate::plan::{Action, Change, Mode, Plan};
use crate::secrets::Redactor;

/// The plan's actions that these blocks contradict, each in a few words, such as
/// `it forgets aws_s3_bucket.logs though the code destroys it`.
pub fn differences(plan: &Plan, config: &Config, redactor: &Redactor) -> Vec<String> {
    let changes = || {
        let all = plan.changes.iter();
        all.filter(|change| change.mode == Mode::Managed && !change.is_deposed())
    };
    if !changes().any(Change::is_pending) {
        return Vec::new();
    }

    let imports = imports(config);
    let mut comparison = ActionComparison {
        config,
        created: BTreeSet::new(),
        existing: BTreeSet::new(),
    };
    for change in changes() {
        if change.action == Action::Create {
            comparison.created.insert(&change.address);
        } else {
            comparison.existing.insert(&change.address);
        }
    }

    let mut differences = Vec::new();
    for change in changes().filter(|change| change.is_pending()) {
        let import = imports.get(&*change.address);
        let contradiction = import
            .and_then(|import| other_import(change, import))
            .or_else(|| comparison.other_fate(change));

        if let Some(contradiction) = contradiction {
            let address = redactor.address(&change.address);
            differences.push(contradiction.describe(&address));
        }
    }
    differences
}

/// An action of the plan that the code contradicts.
#[derive(Clone, Copy)]
enum Contradiction {
    OtherImportId,
    MoveWithoutBlock,
    MissedMove,
    ForgottenNotDestroyed,
    DestroyedNotForgotten,
}

impl Contradiction {
    fn describe(self, address: &str) -> String {
        match self {
            Self::OtherImportId => format!("it imports {address} by another id"),
            Self::MoveWithoutBlock => {
                format!("it moves an object to {address} though no moved block does")
            }
            Self::MissedMove => format!("it gives up {address} though a moved block renames it"),
            Self::ForgottenNotDestroyed => {
                format!("it forgets {address} though the code destroys it")
            }
            Self::DestroyedNotForgotten => {
                format!("it destroys {address} though the code forgets it")
            }
        }
    }
}

/// The address that an argument such as `from` names. In JSON it is a string.
fn address_in<'c>(config: &'c Config, block: &'c Block, argument: &str) -> Option<&'c str> {
    let address = block.body.get(argument)?;
    Some(address.as_str().unwrap_or(config.text(address.span)))
}

fn imports(config: &Config) -> BTreeMap<&str, &Block> {
    let blocks = config.module("").into_iter().flat_map(|root| &root.others);
    blocks
        .filter(|block| block.kind == "import" && block.body.get("for_each").is_none())
        .filter_map(|block| Some((address_in(config, block, "to")?, block)))
        .collect()
}

fn other_import(change: &Change, import: &Block) -> Option<Contradiction> {
    let planned = change.uncommon().importing?.get("id").value();
    let written = import.body.get("id")?.constant()?;

    (planned.scalar()? != written.scalar()?).then_some(Contradiction::OtherImportId)
}

/// What follows `start` in an address that is, or is inside, the module or resource `start`.
fn inside<'a>(address: &'a str, start: &str) -> Option<&'a str> {
    let rest = address.strip_prefix(start)?;
    (rest.is_empty() || rest.starts_with(['.', '['])).then_some(rest)
}

/// `module.app["eu"].aws_vpc.main[0]` as `module.app.aws_vpc.main`, and `module.app["eu"]` as `module.app`.
fn without_keys(address: &str) -> String {
    Address::parse(address)
        .block()
        .trim_end_matches('.')
        .to_owned()
}

/// A module on the way to an object.
struct Enclosing<'c> {
    module: &'c Module,
    /// The start of the addresses in this instance of it, such as `module.app["eu"].`.
    prefix: &'c str,
    /// The rest of the object's address.
    relative: &'c str,
}

impl<'c> Enclosing<'c> {
    fn blocks(&self, kind: &'c str) -> impl Iterator<Item = &'c Block> {
        let others = self.module.others.iter();
        others.filter(move |block| block.kind == kind)
    }
}

struct ActionComparison<'c> {
    config: &'c Config,
    created: BTreeSet<&'c str>,
    existing: BTreeSet<&'c str>,
}

impl<'c> ActionComparison<'c> {
    fn other_fate(&self, change: &'c Change) -> Option<Contradiction> {
        let is_leaving = matches!(change.action, Action::Delete | Action::Forget);
        if !is_leaving && change.moved_from().is_none() {
            return None;
        }
        let modules = self.enclosing(&change.address)?;

        match change.moved_from() {
            // Terraform itself moves an object when `count` comes or goes, but never to another block.
            Some(previous) => {
                let is_renamed = without_keys(previous) != without_keys(&change.address);
                if is_renamed && self.naming(&modules, "moved", "to").is_empty() {
                    return Some(Contradiction::MoveWithoutBlock);
                }
            }
            None if modules.iter().any(|module| self.would_move(module)) => {
                return Some(Contradiction::MissedMove);
            }
            None => {}
        }
        self.other_removal(change, &modules)
    }

    fn other_removal(&self, change: &Change, modules: &[Enclosing<'c>]) -> Option<Contradiction> {
        let removals = self.naming(modules, "removed", "from");
        let all_say = |destroy: bool| {
            let says_so = |removal: &&Block| {
                removal.lifecycle("destroy").and_then(Expr::constant) == Some(Value::Bool(destroy))
            };
            !removals.is_empty() && removals.iter().all(says_so)
        };

        // A resource's own `lifecycle` can have it forgotten too, and then the reason is another.
        let lost_its_removal = removals.is_empty()
            && change
                .uncommon()
                .action_reason
                .starts_with("delete_because_no_")
            && self
                .config
                .block(&Address::parse(&change.address))
                .is_none();

        match change.action {
            Action::Forget if all_say(true) || lost_its_removal => {
                Some(Contradiction::ForgottenNotDestroyed)
            }
            Action::Delete if all_say(false) => Some(Contradiction::DestroyedNotForgotten),
            _ => None,
        }
    }

    /// The modules on the way to an object, outermost first, as far as the code still calls them.
    /// Nothing, if one is not installed.
    fn enclosing(&self, address: &'c str) -> Option<Vec<Enclosing<'c>>> {
        let mut module = self.config.module("")?;
        let mut modules = vec![Enclosing {
            module,
            prefix: "",
            relative: address,
        }];

        let mut unkeyed = String::new();
        for call in Address::parse(address).modules {
            if !module.calls.contains_key(call.name) {
                break;
            }
            unkeyed += &format!("module.{}.", call.name);
            module = self.config.module(&unkeyed)?;

            let (prefix, relative) = address.split_at_checked(call.address.len() + 1)?;
            modules.push(Enclosing {
                module,
                prefix,
                relative,
            });
        }
        Some(modules)
    }

    /// The blocks of a kind whose `argument` names the object's block, or a module that holds it.
    fn naming(&self, modules: &[Enclosing<'c>], kind: &'c str, argument: &str) -> Vec<&'c Block> {
        let mut found = Vec::new();
        for module in modules {
            let object = without_keys(module.relative);
            for block in module.blocks(kind) {
                let named = address_in(self.config, block, argument);
                if named.is_some_and(|named| inside(&object, &without_keys(named)).is_some()) {
                    found.push(block);
                }
            }
        }
        found
    }

    /// Whether a `moved` block takes the object to an address at which the plan creates another.
    fn would_move(&self, module: &Enclosing<'c>) -> bool {
        module.blocks("moved").any(|block| {
            let from = address_in(self.config, block, "from");
            let rest = from.and_then(|from| inside(module.relative, from));
            let (Some(rest), Some(to)) = (rest, address_in(self.config, block, "to")) else {
                return false;
            };

            let to = format!("{}{to}", module.prefix);
            self.created.contains(format!("{to}{rest}").as_str()) && !self.is_taken(&to)
        })
    }

    /// Whether the resource or module at `destination` already has an object. Terraform moves
    /// nothing to one that has.
    fn is_taken(&self, destination: &str) -> bool {
        self.existing
            .range(destination..)
            .take_while(|address| address.starts_with(destination))
            .any(|address| inside(address, destination).is_some())
    }
}
