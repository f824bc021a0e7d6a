//! The binary as its users run it. One executable, so that it is linked once.

mod cases;
mod data_files;
mod decisions;
mod diagnoses;
mod docs;
mod documents;
#[cfg(unix)]
mod engine;
mod environments;
mod estates;
mod evidence;
mod fixes;
mod formats;
mod freshness;
mod gate;
mod harmless;
mod histories;
mod ignores;
mod inputs;
mod inventories;
#[cfg(unix)]
mod lab;
mod layout;
mod merges;
mod modules;
mod nobodys_doing;
mod origins;
#[cfg(unix)]
mod page;
mod pull_requests;
mod recipes;
mod record;
#[cfg(unix)]
mod review;
mod rules;
mod schemas;
mod secrets;
mod shards;
mod stacks;
mod support;
mod terragrunt;
mod two_names;
mod views;
