//! Fits the best candidates into the minutes of a session.

use super::candidates::{
    MAX_ITEMS, PlanItem,
    Purpose::{self, New, Practice, Refresh, WarmUp},
};

const MINUTES_PER_ITEM: u32 = 15;
/// The first is what even the shortest session gets. A purpose with no candidate left is skipped.
const PRIORITIES: [Purpose; 15] = [
    Practice, WarmUp, New, Practice, Refresh, Practice, New, Practice, WarmUp, Refresh, Practice,
    New, Practice, Practice, Refresh,
];

/// `candidates` has the best of each purpose first. The items' minutes add up to `minutes`.
pub(super) fn fill(mut candidates: Vec<PlanItem>, minutes: u32) -> Vec<PlanItem> {
    let count = (minutes / MINUTES_PER_ITEM + 1).clamp(2, MAX_ITEMS).min(minutes);
    let mut take = |purpose| {
        let position = candidates.iter().position(|item| item.purpose == purpose)?;
        Some(candidates.remove(position))
    };
    let mut items: Vec<PlanItem> =
        PRIORITIES.into_iter().filter_map(&mut take).take(count as usize).collect();
    items.sort_by_key(|item| item.purpose);

    // Each item has a minute, and its share of the others.
    let mut spare_minutes = minutes - items.len() as u32;
    let mut shares_left: u32 = items.iter().map(|item| share_of(item.purpose)).sum();
    for item in &mut items {
        let extra = spare_minutes * share_of(item.purpose) / shares_left;
        item.minutes = 1 + extra;
        spare_minutes -= extra;
        shares_left -= share_of(item.purpose);
    }
    items
}

fn share_of(purpose: Purpose) -> u32 {
    match purpose {
        WarmUp | Refresh => 2,
        New => 3,
        Practice => 4,
    }
}
