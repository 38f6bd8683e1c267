//! Creates a list, and adds tricks to one. Neither makes a duplicate of what is there already.

use super::{
    AddedTrick, ListRef, RiderLists, TrackedTricks, TrickBatch,
    batch::{TargetList, TricksAndSports},
};
use crate::{
    domain::text::title_key,
    records::rider::{List, RiderSession},
    rider::{Rider, RiderError, RiderResult, RiderWrite, write::DecisionContext},
};

/// Tricks go here when no list is named. It is created when it is first needed.
pub const DEFAULT_LIST_TITLE: &str = "My Tricks";

/// Creates a list with its first tricks. If a list has the title already, the tricks go on that.
pub struct CreateList {
    pub title: String,
    pub is_public: bool,
    /// Whose list it is, if not the rider's own.
    pub person: Option<String>,
    pub tricks: TrickBatch,
}

pub struct ListCreated {
    pub list_id: String,
    pub title: String,
    pub is_new: bool,
    pub is_public: bool,
    pub person: Option<String>,
    pub tricks: Vec<AddedTrick>,
}

impl CreateList {
    /// The decision itself, once the rider's history has caught up with the app.
    pub(super) fn create(
        &self,
        records: &mut TricksAndSports,
        tracked: &mut TrackedTricks,
        context: &DecisionContext,
    ) -> RiderResult<ListCreated> {
        let mut created = match self.existing_list(&records.tricks.lists) {
            // Using the list would publish tricks that were meant to be private.
            Some(list) if list.is_public() && !self.is_public => {
                return Err(RiderError::ExistingListIsPublic { title: list.name() });
            }
            Some(list) if self.names_another_person_than(list) => {
                return Err(RiderError::ExistingListIsAnothers { title: list.name() });
            }
            Some(list) => ListCreated {
                list_id: list.id().to_owned(),
                title: list.name(),
                is_new: false,
                is_public: list.is_public(),
                person: list.person(),
                tricks: Vec::new(),
            },
            None => {
                let mut list =
                    List::new(context.rider_id, &self.title, self.is_public, context.now);
                list.set_person(self.person.as_deref());
                ListCreated {
                    list_id: records.tricks.lists.add_list(list)?,
                    title: self.title.clone(),
                    is_new: true,
                    is_public: self.is_public,
                    person: self.person.clone(),
                    tricks: Vec::new(),
                }
            }
        };
        let target = TargetList { id: &created.list_id, is_named: true };
        created.tricks = self.tricks.add_to(records, tracked, &target, context)?;
        Ok(created)
    }

    /// The list that has the title already. Of several, one with the wanted privacy is preferred.
    fn existing_list<'a>(&self, lists: &'a RiderLists) -> Option<&'a List> {
        lists.titled(&self.title).min_by_key(|list| list.is_public() != self.is_public)
    }

    fn names_another_person_than(&self, list: &List) -> bool {
        let list_person = list.person().map(|person| title_key(&person));
        self.person.as_ref().is_some_and(|person| Some(title_key(person)) != list_person)
    }
}

impl RiderWrite for CreateList {
    const READS_HISTORY: bool = true;
    type Records = TricksAndSports;
    type Output = ListCreated;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<TricksAndSports> {
        Ok(self.tricks.read(session, rider).await?)
    }

    fn decide(
        &self,
        records: &mut TricksAndSports,
        context: &DecisionContext,
    ) -> RiderResult<ListCreated> {
        let mut tracked = records.tricks.catch_up(context)?;
        self.create(records, &mut tracked, context)
    }
}

pub struct AddTricks {
    /// `None` means the default list.
    pub list: Option<ListRef>,
    pub tricks: TrickBatch,
}

pub struct TricksAdded {
    pub list_id: String,
    pub list_title: String,
    pub person: Option<String>,
    pub tricks: Vec<AddedTrick>,
}

impl AddTricks {
    /// Returns `None` if the tricks are for the default list, and that does not exist yet.
    fn target_list<'a>(&self, lists: &'a RiderLists) -> RiderResult<Option<&'a List>> {
        let Some(reference) = &self.list else {
            // If the app has made several, a private one is the safer guess.
            return Ok(lists.titled(DEFAULT_LIST_TITLE).min_by_key(|list| list.is_public()));
        };
        match reference.find_one(lists) {
            Ok(list) => Ok(Some(list)),
            Err(RiderError::ListNotFound { .. }) if names_default_list(reference) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn names_default_list(reference: &ListRef) -> bool {
    matches!(reference, ListRef::Name(name) if title_key(name) == title_key(DEFAULT_LIST_TITLE))
}

impl RiderWrite for AddTricks {
    const READS_HISTORY: bool = true;
    type Records = TricksAndSports;
    type Output = TricksAdded;

    async fn read(&self, session: &RiderSession, rider: &Rider) -> RiderResult<TricksAndSports> {
        Ok(self.tricks.read(session, rider).await?)
    }

    fn decide(
        &self,
        records: &mut TricksAndSports,
        context: &DecisionContext,
    ) -> RiderResult<TricksAdded> {
        let mut tracked = records.tricks.catch_up(context)?;
        let (list_id, list_title) = match self.target_list(&records.tricks.lists)? {
            Some(list) => (list.id().to_owned(), list.name()),
            None => {
                let is_public = false;
                let list = List::new(context.rider_id, DEFAULT_LIST_TITLE, is_public, context.now);
                (records.tricks.lists.add_list(list)?, DEFAULT_LIST_TITLE.to_owned())
            }
        };
        let target = TargetList { id: &list_id, is_named: self.list.is_some() };
        let tricks = self.tricks.add_to(records, &mut tracked, &target, context)?;
        let person = records.tricks.lists.get(&list_id).and_then(List::person);
        Ok(TricksAdded { list_id, list_title, person, tricks })
    }
}
