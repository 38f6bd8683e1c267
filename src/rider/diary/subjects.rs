//! Gives each sport, spot and trick of a new session its subject in the diary's summary.

use crate::{
    catalog::tricks::TrickCatalog,
    domain::text::title_key,
    records::rider::{
        LoggedSession, StoredSpot,
        diary_index::{DiarySummary, IndexRow, Subject, SubjectId, SubjectSummary, TrickCounts},
    },
    rider::lists::{IdentityIndex, TrackedTricks, TrickIdentity},
};

impl DiarySummary {
    /// The session's figures, with a subject for each thing that it names.
    pub fn row_for(
        &mut self,
        session: &LoggedSession,
        tracked: &TrackedTricks,
        catalog_tricks: &TrickCatalog,
    ) -> IndexRow {
        self.id_of(Subject::AllSessions);
        let trick_ids = self.ids_of_tricks(session, tracked, catalog_tricks);

        let mut tricks: Vec<TrickCounts> = Vec::new();
        for (trick, tried) in trick_ids.into_iter().zip(&session.tricks) {
            let (landed, attempts) = (tried.landed.unwrap_or(0), tried.attempts.unwrap_or(0));
            // Landings make a rate only with their attempts, so the others stay apart.
            let is_alike =
                |it: &&mut TrickCounts| it.trick == trick && (it.attempts > 0) == (attempts > 0);
            match tricks.iter_mut().find(is_alike) {
                Some(counts) => {
                    counts.landed += landed;
                    counts.attempts += attempts;
                }
                None => tricks.push(TrickCounts { trick, landed, attempts }),
            }
        }
        IndexRow {
            position: session.position(),
            minutes: session.minutes.unwrap_or(0),
            sport: session.sport.map(|sport| self.id_of(Subject::Sport(sport))),
            spot: session.spot.as_ref().map(|spot| self.id_of_spot(spot)),
            tricks,
        }
    }

    /// Other spellings of a trick share its subject, as far as names can be matched today.
    fn ids_of_tricks(
        &mut self,
        session: &LoggedSession,
        tracked: &TrackedTricks,
        catalog_tricks: &TrickCatalog,
    ) -> Vec<SubjectId> {
        let tricks = session.tricks.iter().map(|tried| &tried.trick);
        let identities: Vec<TrickIdentity> =
            tricks.clone().map(|it| TrickIdentity::of_words(catalog_tricks, &it.words())).collect();
        let index = IdentityIndex::of(identities.iter());
        let claim = |ids: &mut [Option<SubjectId>], id: SubjectId, known: &TrickIdentity| {
            for position in index.candidates(known) {
                if let Some((identity, found)) = identities.get(position).zip(ids.get_mut(position))
                    && identity.sport == known.sport
                    && identity.is_same_as(known)
                {
                    found.get_or_insert(id);
                }
            }
        };

        let mut ids = vec![None; identities.len()];
        for (id, trick) in self.tricks() {
            claim(&mut ids, id, &tracked.identify(catalog_tricks, &trick.words()));
        }
        for (position, (trick, identity)) in tricks.zip(&identities).enumerate() {
            if ids.get(position) == Some(&None) {
                claim(&mut ids, self.add_subject(Subject::Trick(trick.clone())), identity);
            }
        }
        ids.into_iter().flatten().collect()
    }

    fn id_of_spot(&mut self, spot: &StoredSpot) -> SubjectId {
        let name_key = |spot: &StoredSpot| spot.name.as_deref().map(title_key);
        let key = name_key(spot);
        let is_same =
            |it: &StoredSpot| it.id == spot.id && (it.id.is_some() || name_key(it) == key);
        let known = self.spots().find(|(_, known)| is_same(known)).map(|(id, _)| id);
        known.unwrap_or_else(|| self.add_subject(Subject::Spot(spot.clone())))
    }

    fn id_of(&mut self, subject: Subject) -> SubjectId {
        let known = self.iter().find(|(_, line)| line.subject == subject).map(|(id, _)| id);
        known.unwrap_or_else(|| self.add_subject(subject))
    }

    fn add_subject(&mut self, subject: Subject) -> SubjectId {
        let line =
            SubjectSummary { subject, years: Vec::new(), last_day: None, first_landing: None };
        if let Some((id, gap)) = self.subjects.iter_mut().enumerate().find(|(_, it)| it.is_none()) {
            *gap = Some(line.into());
            return id;
        }
        self.subjects.push(Some(line.into()));
        self.subjects.len() - 1
    }
}
