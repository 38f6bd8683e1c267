//! Copies tricks to the list that they are being moved to, with their status, date and details.

use super::{
    ItemLocation, ListRef, NewTrick, RiderTricks, TrackedTricks, TrickBatch, batch::TargetList,
};
use crate::{
    domain::TrickStatus,
    rider::{RiderError, RiderResult, write::DecisionContext},
};

pub struct TricksCopied {
    pub list_title: String,
    /// The old rows whose notes and clip did not go along: the new list had the trick already, or
    /// would have published them.
    pub with_details_left: Vec<ItemLocation>,
}

/// The caller then removes the old rows.
pub fn copy_rows(
    tricks: &mut RiderTricks,
    tracked: &mut TrackedTricks,
    from_list_id: &str,
    rows: &[ItemLocation],
    to: &ListRef,
    context: &DecisionContext,
) -> RiderResult<TricksCopied> {
    let target = to.find_one(&tricks.lists)?;
    if target.id() == from_list_id {
        return Err(RiderError::MoveToSameList);
    }
    let (target_id, list_title) = (target.id().to_owned(), target.name());

    let mut items = tricks.lists.items(from_list_id);
    items.retain(|item| rows.contains(&item.location));
    let source = items.first().map(|item| item.list);
    let takes_details = !target.is_public() || source.is_some_and(|list| list.is_public());
    let are_both_own = target.person().is_none() && source.is_some_and(|it| it.person().is_none());

    let mut batch = TrickBatch { tricks: Vec::new() };
    for item in &items {
        let fields = item.fields;
        // The history has the landing already, and the new row will agree with it.
        let follows_history = are_both_own && fields.status() == TrickStatus::Complete;
        batch.tricks.push(NewTrick {
            name: item.name.to_string(),
            sport: item.sport,
            status: Some(fields.status()).filter(|_| !follows_history),
            landed_on: fields.landing_date().filter(|_| !follows_history),
            notes: fields.notes().filter(|_| takes_details),
            clip_url: fields.clip_url().filter(|_| takes_details),
            spot_id: fields.spot_id(),
        });
    }
    let locations: Vec<ItemLocation> = items.iter().map(|item| item.location).collect();

    let target = TargetList { id: &target_id, is_named: true };
    let added = batch.add_rows(tricks, tracked, &target, &[], context)?;
    tricks.lists.check_list_length(&target_id)?;

    let mut with_details_left = Vec::new();
    for (location, added) in locations.into_iter().zip(added) {
        if !(added.is_new && takes_details) {
            with_details_left.push(location);
        }
    }
    Ok(TricksCopied { list_title, with_details_left })
}
