//! Words each refusal of the `rider` module for a model: what was wrong, and which argument or
//! tool would put it right.

use crate::{
    domain::{
        Code, Failure,
        limits::{
            FACTS_BYTES_PER_RIDER, FACTS_PER_RIDER, HISTORY_ITEMS_PER_RIDER, LISTS_PER_RIDER,
            NAMES_BYTES_PER_DIARY, NAMES_BYTES_PER_HISTORY, NAMES_BYTES_PER_RIDER, NAMES_PER_DIARY,
            NAMES_PER_RIDER, NOTES_BYTES_PER_RIDER, OWN_SPOTS_BYTES_PER_RIDER, OWN_SPOTS_PER_RIDER,
            SESSIONS_PER_MONTH, SESSIONS_PER_RIDER, TRICKS_PER_DIARY, TRICKS_PER_LIST,
            TRICKS_PER_MONTH, TRICKS_PER_RIDER, YEARS_OF_NAMES_PER_DIARY,
        },
    },
    rider::{LookupBy, RiderError},
};

pub fn explain(error: RiderError) -> Failure {
    match error {
        RiderError::ListNotFound { by, candidates } => {
            let argument = match by {
                LookupBy::Id => "list_id",
                LookupBy::Name => "list_name",
            };
            let message = format!(
                "The rider has no list with that {argument}. \
                 Pick one of the candidates, or make it with create_tricklist."
            );
            Failure::not_found(message, candidates)
        }
        RiderError::AmbiguousList { candidates } => {
            Failure::ambiguous("Several lists have that name. Pass the list_id of one.", candidates)
        }
        RiderError::TitleTaken => {
            Failure::conflict("Another list has that title. Choose a different one.")
        }
        RiderError::MoveToSameList => Failure::invalid("move_to must be another list."),
        RiderError::ExistingListIsPublic { title } => Failure::conflict(format!(
            "\"{title}\" exists and is public, and this call asks for a private list. \
             Choose another title, or pass is_public: true to use it."
        )),

        RiderError::ExistingListIsAnothers { title } => Failure::conflict(format!(
            "\"{title}\" exists and is not that person's. Choose another title, or change whose \
             it is with update_tricklist."
        )),

        RiderError::TrickOnlyOnOthersLists { candidates } => Failure::not_found(
            "Only other people's lists have that trick. To update one of those, pass its \
             list_name. For the rider's own landing, use log_session or add_trick_to_list.",
            candidates,
        ),
        RiderError::TrickNotFound { by, in_one_list, candidates } => {
            let searched = if in_one_list { "that list" } else { "the rider's lists" };
            let argument = match by {
                LookupBy::Id => "trick_id",
                LookupBy::Name => "trick_name",
            };
            let message = format!(
                "No trick on {searched} has that {argument}. \
                 To add it with this status, use add_trick_to_list."
            );
            Failure::not_found(message, candidates)
        }
        RiderError::TrickToRemoveNotFound { position, candidates } => {
            let message =
                format!("remove_tricks[{position}] is not on the list. Nothing was changed.");
            Failure::not_found(message, candidates)
        }
        RiderError::AmbiguousListedTrick { name, candidates } => {
            let message = format!(
                "\"{name}\" fits more than one of the rider's tricks. Pass the sport, or an id."
            );
            Failure::ambiguous(message, candidates)
        }
        RiderError::AmbiguousCatalogTrick { name, candidates } => {
            let message = format!(
                "\"{name}\" fits more than one trick, so nothing was added. \
                 Pass the sport, or a candidate's full name."
            );
            Failure::ambiguous(message, candidates)
        }
        RiderError::LandingInFuture => Failure::invalid("landed_on is in the future."),
        RiderError::LandingOfToDoTrick { name } => Failure::invalid(format!(
            "landed_on does not go with status To Do, which \"{name}\" has. Nothing was added."
        )),
        RiderError::OwnSpotWithoutLanding => Failure::invalid(
            "spot_id is one of the rider's own spots, which can only be where they landed a \
             trick. For practice there, use log_session.",
        ),

        RiderError::SessionInFuture => {
            Failure::invalid("date is in the future. The diary is for riding that has happened.")
        }
        RiderError::SessionNotFound => {
            let message = "The rider has no session with that id. Take the id from get_sessions.";
            Failure::not_found(message, Vec::new())
        }
        RiderError::SpotNotFound { candidates } => Failure::not_found(
            "No one spot has that id or name. Pass a candidate's id, or one from search_spots.",
            candidates,
        ),
        RiderError::NotInDiary { candidates } => Failure::not_found(
            "No session has a trick or spot of that name. The candidates are the nearest.",
            candidates,
        ),
        RiderError::AmbiguousDiaryTrick { name, candidates } => {
            let message = format!("The rider has ridden \"{name}\" in two sports. Pass the sport.");
            Failure::ambiguous(message, candidates)
        }

        RiderError::FactNotFound => {
            let message = "No fact has that id. Take the id from recall_user_info.";
            Failure::not_found(message, Vec::new())
        }
        RiderError::ChangeNotFound => {
            let message = "No change of the last 7 days has that change_id. \
                           get_progress lists the recent ones.";
            Failure::not_found(message, Vec::new())
        }
        RiderError::ChangedSince => Failure::conflict(
            "What that change touched has changed since, so it was left as it is. \
             Undo the later changes first, or edit it directly.",
        ),

        RiderError::TooManyLists => Failure::over_limit(format!(
            "A rider can have {LISTS_PER_RIDER} lists. Delete one first."
        )),
        RiderError::TooManyTricksOnList => {
            Failure::over_limit(format!("A list holds {TRICKS_PER_LIST} tricks. Use another list."))
        }
        RiderError::TooManyTricks => Failure::over_limit(format!(
            "A rider can have {TRICKS_PER_RIDER} tricks on all lists together. Remove some first."
        )),
        RiderError::NamesTooLong => Failure::over_limit(format!(
            "The names of a rider's tricks can total {} kB. Remove some tricks first.",
            NAMES_BYTES_PER_RIDER / 1_000
        )),
        RiderError::TooManyNames => Failure::over_limit(format!(
            "A rider's lists and history can name {NAMES_PER_RIDER} different tricks. Set some to \
             To Do and remove them first."
        )),
        RiderError::TooManyNotes => Failure::over_limit(format!(
            "A rider's notes can total {} kB. Shorten some first, or remove them with \
             update_trick_status and clear.",
            NOTES_BYTES_PER_RIDER / 1_000
        )),
        RiderError::TooManyLandings => Failure::over_limit(format!(
            "A rider's history holds {HISTORY_ITEMS_PER_RIDER} landings, whose names can total {} kB. \
             Set some tricks to To Do first.",
            NAMES_BYTES_PER_HISTORY / 1_000
        )),
        RiderError::TooManySessions => Failure::over_limit(format!(
            "A diary holds {SESSIONS_PER_RIDER} sessions. Delete one first."
        )),
        RiderError::TooManyNamesInDiary => Failure::over_limit(format!(
            "A diary can name {NAMES_PER_DIARY} different tricks and spots, in {} kB. Use a name \
             that it has.",
            NAMES_BYTES_PER_DIARY / 1_000
        )),
        RiderError::TooManyYearsInDiary => Failure::over_limit(format!(
            "A diary can have {YEARS_OF_NAMES_PER_DIARY} tricks and spots, each counted once a \
             year. Delete some old sessions first."
        )),
        RiderError::MonthIsFull => Failure::over_limit(format!(
            "One month holds {SESSIONS_PER_MONTH} sessions, with {TRICKS_PER_MONTH} tricks \
             together. Pass the date on which each was ridden."
        )),
        RiderError::TooManyTricksInDiary => Failure::over_limit(format!(
            "A diary's sessions can have {TRICKS_PER_DIARY} tricks together. Delete one first."
        )),
        RiderError::TooManyOwnSpots => Failure::over_limit(format!(
            "A rider can have {OWN_SPOTS_PER_RIDER} spots of their own, with {} kB of text. Remove \
             one with save_spot.",
            OWN_SPOTS_BYTES_PER_RIDER / 1_000
        )),
        RiderError::TooManyFacts => Failure::over_limit(format!(
            "A rider can have {FACTS_PER_RIDER} facts, which can total {} kB. Remove one with \
             forget_user_info first.",
            FACTS_BYTES_PER_RIDER / 1_000
        )),

        RiderError::KeyReused { action, message } => {
            let message = format!(
                "That idempotency_key belongs to a different call, to {action}, which answered: \
                 {message} Use a new key for a new action."
            );
            Failure::new(Code::IdempotencyConflict, message)
        }
        RiderError::KeyOfErasedWrite => Failure::new(
            Code::IdempotencyConflict,
            "That idempotency_key was used before this rider's data was erased, so the call was \
             not repeated. Do not send it again unless the rider asks for it anew.",
        ),
        RiderError::Failed(failure) => failure,
    }
}
