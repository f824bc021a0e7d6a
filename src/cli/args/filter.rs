//! The `--filter` option, which several commands take, each on the things that it lists.

use std::marker::PhantomData;
use std::ops::Deref;

use clap::Args;

use crate::filter::{Filter, Filterable};
use crate::ignores::AuditedEntry;
use crate::record::Entry;
use crate::triage::Row;
use crate::unmanaged::Object;

#[derive(Debug, Args)]
pub struct FilterArg<T: FilterHelp> {
    #[arg(
        long,
        help = T::HELP,
        value_name = "TERMS",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true,
        value_parser = Filter::parse::<T>
    )]
    filter: Filter,
    #[arg(skip)]
    listed: PhantomData<T>,
}

impl<T: FilterHelp> Deref for FilterArg<T> {
    type Target = Filter;

    fn deref(&self) -> &Filter {
        &self.filter
    }
}

/// Something that a command lists, with the help of that command's `--filter`.
pub trait FilterHelp: Filterable + 'static {
    const HELP: &str;
}

impl FilterHelp for Row {
    const HELP: &str =
        "Keep only what matches, as in 'class:out-of-band type:aws_s3* -reason:noise'";
}

impl FilterHelp for Entry {
    const HELP: &str = "Only the rows that match, as in 'class:default'";
}

impl FilterHelp for AuditedEntry {
    const HELP: &str = "Keep only what matches, as in 'finding:no-owner'";
}

impl FilterHelp for Object {
    const HELP: &str = "Keep only what matches, as in 'status:unmanaged type:aws_iam*'";
}
