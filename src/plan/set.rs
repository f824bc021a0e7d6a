//! The one, two or three plans of a stack, at each stage from file to index.

use std::borrow::Cow;

use anyhow::Result;

use super::recognise;
use crate::files::Input;
use crate::parallel;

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
        each: impl Fn(&'t T) -> Result<U> + Sync + Send,
    ) -> Result<PlanSet<U>> {
        let plans: Vec<&T> = self.iter().collect();
        let mut results = parallel::map_large(&plans, |plan| each(plan)).into_iter();

        let mut converted =
            |slot: &Option<T>| slot.as_ref().and_then(|_| results.next()).transpose();
        Ok(PlanSet {
            normal: converted(&self.normal)?,
            no_refresh: converted(&self.no_refresh)?,
            refresh_only: converted(&self.refresh_only)?,
        })
    }
}

impl PlanSet<Input> {
    pub fn decode(&self) -> Result<PlanSet<PlanText<'_>>> {
        self.try_map(|input| {
            let text = recognise::text_of(input)?;
            Ok(PlanText { input, text })
        })
    }
}

/// An input that has been decoded.
pub struct PlanText<'i> {
    pub(super) input: &'i Input,
    pub(super) text: Cow<'i, str>,
}
