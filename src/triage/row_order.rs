//! Making a stack's rows in the order of a report: by impact, then address, then attribute.
//!
//! A row is large, and a plan can have very many. So the order is worked out first, on references
//! to the raw rows, and each row is then made in its place.

use strum::IntoEnumIterator;

use super::Impact;
use super::classify::RawRow;
use super::resource_rows::ResourceRows;
use super::row::Row;
use crate::model::text;
use crate::parallel;
use crate::secrets::Redactor;

/// A raw row, with the position of its resource.
#[derive(Clone, Copy)]
struct Source<'r, 'a> {
    resource: usize,
    /// A copy of the raw row's, which spares a look at it.
    impact: Impact,
    raw: &'r RawRow<'a>,
}

/// The rows of one resource that have the same impact.
pub struct ImpactGroup<'r, 'a> {
    pub of: &'r ResourceRows<'a>,
    pub rows: &'r mut [Row],
    sources: &'r [Source<'r, 'a>],
}

impl<'r, 'a> ImpactGroup<'r, 'a> {
    /// What the rows were made from, one for one.
    pub fn raw_rows(&self) -> impl Iterator<Item = &'r RawRow<'a>> + use<'r, 'a> {
        self.sources.iter().map(|source| source.raw)
    }
}

/// Makes all rows. `by_resource` is in address order, and `complete` may add to a batch of them.
pub fn rows(
    by_resource: &[ResourceRows],
    redactor: &Redactor,
    complete: impl Fn(&mut [ImpactGroup]) + Sync,
) -> Vec<Row> {
    let addresses = parallel::map_all(by_resource, |found| redactor.address(found.address));
    let sources = worst_impact_first(by_resource);

    let mut rows = parallel::map_all(&sources, |source| {
        let address = by_resource[source.resource].address;
        Row::new(address, &addresses[source.resource], source.raw, redactor)
    });

    let mut groups = Vec::new();
    let mut ungrouped = &mut rows[..];
    for sources in sources.chunk_by(|a, b| a.resource == b.resource && a.impact == b.impact) {
        groups.push(ImpactGroup {
            of: &by_resource[sources[0].resource],
            rows: ungrouped.split_off_mut(..sources.len()).unwrap_or_default(),
            sources,
        });
    }

    parallel::map_batches_mut(&mut groups, |batch| {
        complete(batch);
        for group in batch {
            let by_attribute = |a: &Row, b: &Row| text::natural_order(&a.attribute, &b.attribute);
            group.rows.sort_by(by_attribute);
        }
    });
    rows
}

/// Lists the raw rows by impact, and within one impact in the order that they have.
fn worst_impact_first<'r, 'a>(by_resource: &'r [ResourceRows<'a>]) -> Vec<Source<'r, 'a>> {
    let positions = Vec::from_iter(0..by_resource.len());
    let batches = parallel::map_batches(&positions, |positions| {
        let mut by_impact: Vec<Vec<Source>> = Impact::iter().map(|_| Vec::new()).collect();
        for &resource in positions {
            for raw in &by_resource[resource].raw_rows {
                let impact = raw.impact;
                by_impact[impact as usize].push(Source {
                    resource,
                    impact,
                    raw,
                });
            }
        }
        by_impact
    });

    let mut in_order = Vec::new();
    for impact in Impact::iter() {
        in_order.extend(batches.iter().map(|batch| &batch[impact as usize][..]));
    }
    in_order.concat()
}
