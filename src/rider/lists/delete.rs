//! Deletes a list with its tricks. Their landings stay in the rider's history.

use super::{ListRef, RiderTricks};
use crate::{
    records::rider::RiderSession,
    rider::{Rider, RiderResult, RiderWrite, write::DecisionContext},
};

pub struct DeleteList {
    pub list: ListRef,
}

pub struct ListDeleted {
    pub list_id: String,
    pub title: String,
    pub trick_count: usize,
    /// The tricks whose notes and clips the history had no room for.
    pub notes_not_kept: Vec<String>,
}

impl RiderWrite for DeleteList {
    const READS_HISTORY: bool = true;
    type Records = RiderTricks;
    type Output = ListDeleted;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<RiderTricks> {
        Ok(rider.tricks_for_write(session).await?)
    }

    fn decide(
        &self,
        tricks: &mut RiderTricks,
        context: &DecisionContext,
    ) -> RiderResult<ListDeleted> {
        let mut tracked = tricks.catch_up(context)?;
        let lists = &mut tricks.lists;
        let list = self.list.find_one(lists)?;
        let list_id = list.id().to_owned();
        let title = list.name();
        if lists.has_duplicate_title(&list_id) {
            lists.allow_duplicate_on_undo(list_id.clone());
        }

        let locations: Vec<_> = lists.items(&list_id).iter().map(|item| item.location).collect();
        let keeps_unlanded = false;
        let notes_not_kept =
            tricks.pass_on_details(&mut tracked, &locations, keeps_unlanded, context)?;
        tricks.lists.delete_list(&list_id, &locations)?;
        Ok(ListDeleted { list_id, title, trick_count: locations.len(), notes_not_kept })
    }
}
