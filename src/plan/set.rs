//! The one, two or three plans of a stack, at each stage from file to index.

use std::borrow::Cow;

use anyhow::Result;
use rayon::prelude::*;

use super::recognise;
use crate::files::Input;

/// One thing for each mode of `terraform plan`.
#[derive(Clone, Debug)]
pub struct PlanSet<T> {
    pub normal: Option<T>,
    /// Made with `-refresh=false`: the code against the state.
    pub no_refresh: Option<T>,
    /// Made with `-refresh-only`: the state against live.
    pub refresh_only: Option<T>,
}

impl<T> Default for PlanSet<T> {
    fn default() -> Self {
        PlanSet {
            normal: None,
            no_refresh: None,
            refresh_only: None,
        }
    }
}

impl<T: Sync> PlanSet<T> {
    /// A set with only the normal plan.
    pub fn of(normal: T) -> PlanSet<T> {
        PlanSet {
            normal: Some(normal),
            ..PlanSet::default()
        }
    }

    /// The plans that are there: normal, then no-refresh, then refresh-only.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.normal, &self.no_refresh, &self.refresh_only]
            .into_iter()
            .flatten()
    }

    /// Converts each plan, in parallel if there are several. The earliest plan's error wins.
    pub fn try_map<'t, U: Send>(
        &'t self,
        each: impl Fn(&'t T) -> Result<U> + Sync,
    ) -> Result<PlanSet<U>> {
        let slots = [&self.normal, &self.no_refresh, &self.refresh_only];
        let convert = |slot: &'t Option<T>| slot.as_ref().map(&each).transpose();

        // One plan is not worth starting the thread pool for.
        let results: Vec<Result<Option<U>>> = if self.iter().count() > 1 {
            slots.into_par_iter().map(convert).collect()
        } else {
            slots.map(convert).into()
        };

        let mut results = results.into_iter();
        Ok(PlanSet {
            normal: results.next().transpose()?.flatten(),
            no_refresh: results.next().transpose()?.flatten(),
            refresh_only: results.next().transpose()?.flatten(),
        })
    }
}

impl PlanSet<Input> {
    /// Gives each input's name, for messages, and its text.
    pub fn decode(&self) -> Result<PlanSet<(&str, Cow<'_, str>)>> {
        self.try_map(|input| Ok((&*input.name, recognise::text_of(input)?)))
    }
}
