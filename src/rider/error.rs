//! The reasons for which a rider's request is refused.
//!
//! They are data and not sentences, because how to mend a request depends on the interface that it
//! came through.

use crate::domain::{Candidate, Failure};

pub type RiderResult<T> = Result<T, RiderError>;

/// How a request pointed at a list or a trick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupBy {
    Id,
    Name,
}

#[derive(Debug)]
pub enum RiderError {
    ListNotFound {
        by: LookupBy,
        candidates: Vec<Candidate>,
    },
    /// Several lists have the title. The app allows that.
    AmbiguousList {
        candidates: Vec<Candidate>,
    },
    /// A list cannot take the title of another.
    TitleTaken,
    MoveToSameList,
    /// A private list was asked for, and the list that has its title is public.
    ExistingListIsPublic {
        title: String,
    },
    /// A list for some person was asked for, and the list that has its title is not theirs.
    ExistingListIsAnothers {
        title: String,
    },
    /// No list was named, and only other people's lists have the trick.
    TrickOnlyOnOthersLists {
        candidates: Vec<Candidate>,
    },
    TrickNotFound {
        by: LookupBy,
        /// The request named a list, so no other was searched.
        in_one_list: bool,
        candidates: Vec<Candidate>,
    },
    TrickToRemoveNotFound {
        /// Its position among the tricks that were to be removed.
        position: usize,
        candidates: Vec<Candidate>,
    },
    /// The name fits different tricks on the rider's lists.
    AmbiguousListedTrick {
        name: String,
        candidates: Vec<Candidate>,
    },
    /// The name fits tricks of several sports in the rider's diary.
    AmbiguousDiaryTrick {
        name: String,
        candidates: Vec<Candidate>,
    },
    /// The name fits different tricks of the catalogue.
    AmbiguousCatalogTrick {
        name: String,
        candidates: Vec<Candidate>,
    },
    LandingInFuture,
    /// A trick that is to be To Do came with the date of a landing.
    LandingOfToDoTrick {
        name: String,
    },
    /// Only a landing of the rider's own can be at one of their own spots.
    OwnSpotWithoutLanding,
    SessionInFuture,
    SessionNotFound,
    SpotNotFound {
        candidates: Vec<Candidate>,
    },
    /// Nothing in the diary has the name, but something looks like it.
    NotInDiary {
        candidates: Vec<Candidate>,
    },
    FactNotFound,
    /// No change with that id can be undone: it never existed, or is too old.
    ChangeNotFound,
    /// Undoing the change would lose or double something that was done after it.
    ChangedSince,
    TooManyLists,
    TooManyTricksOnList,
    TooManyTricks,
    NamesTooLong,
    TooManyNames,
    TooManyNotes,
    TooManyLandings,
    TooManySessions,
    TooManyTricksInDiary,
    TooManyNamesInDiary,
    TooManyYearsInDiary,
    MonthIsFull,
    TooManyOwnSpots,
    TooManyFacts,
    /// The idempotency key belongs to an earlier, different write.
    KeyReused {
        action: String,
        message: String,
    },
    /// The idempotency key belongs to a write from before the rider was erased.
    KeyOfErasedWrite,
    /// The store or the catalogue failed, and has already said why.
    Failed(Failure),
}

impl From<Failure> for RiderError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
