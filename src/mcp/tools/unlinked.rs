//! Shows the names in a write that were saved as written, since the catalogue has no such trick.

use super::prelude::*;
use crate::{domain::Candidate, mcp::reply_size::ByteBudget};

/// Suggestions for a whole batch of typos must not crowd the rest out of the reply.
const CANDIDATES_BYTES: usize = 3_000;

#[derive(Serialize, JsonSchema)]
pub struct UnlinkedView {
    name: String,
    /// The catalogue's tricks that it may have been meant as.
    candidates: Vec<Candidate>,
}

impl UnlinkedView {
    pub fn all(names: impl IntoIterator<Item = (String, Vec<Candidate>)>) -> Vec<Self> {
        let mut budget = ByteBudget::new(CANDIDATES_BYTES);
        let mut views = Vec::new();
        for (name, mut candidates) in names {
            if !candidates.is_empty() && !budget.try_add(&candidates) {
                candidates.clear();
            }
            views.push(Self { name, candidates });
        }
        views
    }
}
