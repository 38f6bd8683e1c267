//! Renames a list, makes it public or private, says whose it is, and takes or moves tricks off it.

use std::collections::HashSet;

use super::{
    ItemLocation, ListContents, ListRef, RiderLists, RiderTricks, TrackedTricks, TrickMatcher,
    moving::copy_rows,
};
use crate::{
    catalog::tricks::TrickCatalog,
    domain::{Result, Sport},
    records::rider::RiderSession,
    rider::{Rider, RiderError, RiderResult, RiderWrite, write::DecisionContext},
};

pub struct UpdateList {
    pub list: ListRef,
    pub title: Option<String>,
    pub is_public: Option<bool>,
    pub owner: Option<ListOwner>,
    /// The names or ids of the tricks to remove.
    pub remove: Vec<String>,
    /// The list on which the removed tricks are to go.
    pub move_to: Option<ListRef>,
    /// The sport of the tricks to remove.
    pub sport: Option<Sport>,
    /// How much of the updated list the caller has room to show.
    pub shown_bytes: usize,
}

pub enum ListOwner {
    Rider,
    /// Someone whose tricks the rider keeps track of, such as a student.
    Person(String),
}

pub struct ListUpdated {
    pub old_title: String,
    pub privacy_changed: bool,
    pub owner_changed: bool,
    pub removed_names: Vec<String>,
    /// The title of the list that they were moved to.
    pub moved_to: Option<String>,
    /// The tricks whose notes and clips the history had no room for.
    pub notes_not_kept: Vec<String>,
    /// The start of the list as it is after the update.
    pub list: ListContents,
}

impl RiderWrite for UpdateList {
    const READS_HISTORY: bool = true;
    type Records = RiderTricks;
    type Output = ListUpdated;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<RiderTricks> {
        Ok(rider.tricks_for_write(session).await?)
    }

    fn decide(
        &self,
        tricks: &mut RiderTricks,
        context: &DecisionContext,
    ) -> RiderResult<ListUpdated> {
        let mut tracked = tricks.catch_up(context)?;
        let history_len_before = tricks.history_len();
        let lists = &mut tricks.lists;
        let list = self.list.find_one(lists)?;
        let list_id = list.id().to_owned();
        let old_title = list.name();
        let was_public = list.is_public();
        if lists.has_duplicate_title(&list_id) {
            lists.allow_duplicate_on_undo(list_id.clone());
        }

        if let Some(title) = &self.title
            && *title != old_title
        {
            if lists.titled(title).any(|other| other.id() != list_id) {
                return Err(RiderError::TitleTaken);
            }
            lists.get_mut(&list_id)?.rename(title);
        }
        let is_public = self.is_public.unwrap_or(was_public);
        lists.get_mut(&list_id)?.set_public(is_public);

        let removal = self.find_removal(lists, &tracked, &list_id, context.catalog_tricks)?;
        let mut with_details = removal.locations.clone();
        let mut moved_to = None;
        if let Some(to) = &self.move_to {
            let copied =
                copy_rows(tricks, &mut tracked, &list_id, &removal.locations, to, context)?;
            with_details = copied.with_details_left;
            moved_to = Some(copied.list_title);
        }
        let keeps_unlanded = true;
        let notes_not_kept =
            tricks.pass_on_details(&mut tracked, &with_details, keeps_unlanded, context)?;
        tricks.lists.remove_tricks(&list_id, &removal.locations)?;
        drop(tracked);
        let owner_changed = self.set_owner(tricks, &list_id, context)?;
        if moved_to.is_some() || owner_changed {
            tricks.check_history_growth(history_len_before)?;
        }

        let lists = &tricks.lists;
        let updated = ListRef::Id(list_id).find_one(lists)?;
        Ok(ListUpdated {
            old_title,
            privacy_changed: is_public != was_public,
            owner_changed,
            removed_names: removal.names,
            moved_to,
            notes_not_kept,
            list: ListContents::new(lists, updated, self.shown_bytes),
        })
    }
}

#[derive(Default)]
struct Removal {
    locations: Vec<ItemLocation>,
    names: Vec<String>,
}

impl UpdateList {
    /// Returns whether the owner has changed.
    fn set_owner(
        &self,
        tricks: &mut RiderTricks,
        list_id: &str,
        context: &DecisionContext,
    ) -> Result<bool> {
        let person = match &self.owner {
            None => return Ok(false),
            Some(ListOwner::Rider) => None,
            Some(ListOwner::Person(person)) => Some(person.as_str()),
        };
        let list = tricks.lists.get_mut(list_id)?;
        if list.person().as_deref() == person {
            return Ok(false);
        }
        list.set_person(person);
        if person.is_some() {
            tricks.disown_list(list_id, context)?;
        }
        tricks.settle(context)?;
        Ok(true)
    }

    fn find_removal(
        &self,
        lists: &mut RiderLists,
        tracked: &TrackedTricks,
        list_id: &str,
        catalog_tricks: &TrickCatalog,
    ) -> RiderResult<Removal> {
        if self.remove.is_empty() {
            return Ok(Removal::default());
        }
        let matcher = TrickMatcher::with_known(catalog_tricks, tracked, lists.items(list_id));
        let mut locations = HashSet::new();
        let mut names = Vec::new();
        let mut duplicate_ids = Vec::new();

        for (position, name_or_id) in self.remove.iter().enumerate() {
            let mut found = matcher.find_by_id(name_or_id);
            if found.is_empty() {
                found = matcher.find_by_name(name_or_id, self.sport)?;
            }
            if found.is_empty() {
                let candidates = matcher.near_misses(name_or_id);
                return Err(RiderError::TrickToRemoveNotFound { position, candidates });
            }
            for trick in &found {
                // Two of the names may mean the same trick.
                if !locations.insert(trick.item.location) {
                    continue;
                }
                names.push(trick.item.name.to_string());
                if found.len() > 1 || matcher.has_duplicate(trick) {
                    duplicate_ids.push(trick.item.id.to_string());
                }
            }
        }

        for id in duplicate_ids {
            lists.allow_duplicate_on_undo(id);
        }
        Ok(Removal { locations: Vec::from_iter(locations), names })
    }
}
