//! Which account and region a resource that is to be created goes to.
//!
//! A plan does not say. With one configuration of its provider, it goes where the stack's other
//! resources are.

use rustc_hash::{FxHashMap, FxHashSet};

use super::create::Create;
use crate::unmanaged::code::StackCode;

/// The providers whose objects have an account or a subscription in their ids.
const PROVIDERS: [&str; 2] = ["aws", "azurerm"];

/// For each provider, the accounts that a stack's resources are in.
#[derive(Default)]
pub struct Accounts(FxHashMap<&'static str, FxHashSet<String>>);

impl Accounts {
    pub fn add(&mut self, resource_type: &str, account: String) {
        if !account.is_empty()
            && let Some(provider) = provider_of(resource_type)
        {
            self.0.entry(provider).or_default().insert(account);
        }
    }

    /// Gives each resource the account and the region that it would be created in, where those are certain.
    pub fn place(&self, creates: &mut [Create], code: &StackCode) {
        for provider in PROVIDERS {
            let Some(configuration) = code.only_provider(provider) else {
                continue;
            };
            let region = configuration.get("expressions").get("region");
            let region = region.get("constant_value").value();

            for create in creates.iter_mut() {
                if provider_of(&create.resource_type) != Some(provider) {
                    continue;
                }
                if let Some(account) = self.only_account(provider) {
                    create.scope.account.clone_from(account);
                }
                if create.scope.region.is_empty() {
                    create.scope.region = region.as_str().unwrap_or_default().to_owned();
                }
            }
        }
    }

    fn only_account(&self, provider: &str) -> Option<&String> {
        let accounts = self
            .0
            .get(provider)
            .filter(|accounts| accounts.len() == 1)?;
        accounts.iter().next()
    }
}

fn provider_of(resource_type: &str) -> Option<&'static str> {
    let (prefix, _) = resource_type.split_once('_')?;
    PROVIDERS.into_iter().find(|provider| *provider == prefix)
}
