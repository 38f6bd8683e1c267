//! Deletes a session, and with it the landings and ticks that only it had caused.

use super::{DiaryRecords, LandingEffects};
use crate::{
    records::rider::{DiarySession, LoggedSession, RiderSession},
    rider::{
        Rider, RiderError, RiderResult, RiderWrite,
        write::{DecisionContext, Edits},
    },
    store::Change,
};

pub struct DeleteSession {
    pub session_id: String,
}

pub struct DeleteSessionRecords {
    diary: DiaryRecords,
    deleted: LoggedSession,
}

impl From<DeleteSessionRecords> for Edits {
    fn from(records: DeleteSessionRecords) -> Self {
        records.diary.into()
    }
}

pub struct SessionDeleted {
    pub session: LoggedSession,
    pub effects: LandingEffects,
}

/// One of the rider's sessions, and the change that would delete it.
pub(super) struct SessionRemoval {
    pub session: LoggedSession,
    pub change: Option<Change>,
}

impl SessionRemoval {
    pub async fn read(session: &RiderSession, id: &str) -> RiderResult<Option<Self>> {
        let found: Option<DiarySession> = session.with_ids(&[id.to_owned()]).await?.pop();
        let Some(mut record) = found else { return Ok(None) };
        let content = record.content().ok_or(RiderError::SessionNotFound)?;
        record.delete();
        Ok(Some(Self { session: content, change: record.into_change() }))
    }
}

impl RiderWrite for DeleteSession {
    const READS_HISTORY: bool = true;
    type Records = DeleteSessionRecords;
    type Output = SessionDeleted;

    async fn read(
        &self,
        session: &RiderSession,
        rider: &Rider,
    ) -> RiderResult<DeleteSessionRecords> {
        let removal = SessionRemoval::read(session, &self.session_id).await?;
        let removal = removal.ok_or(RiderError::SessionNotFound)?;
        let removes = true;
        let mut diary = DiaryRecords::read(session, rider, &[], removes).await?;
        diary.changes.extend(removal.change);
        Ok(DeleteSessionRecords { diary, deleted: removal.session })
    }

    fn decide(
        &self,
        records: &mut DeleteSessionRecords,
        context: &DecisionContext,
    ) -> RiderResult<SessionDeleted> {
        let tracked = records.diary.tricks.catch_up(context)?;
        let effects = records.diary.follow_sessions(tracked, context)?;
        Ok(SessionDeleted { session: records.deleted.clone(), effects })
    }
}
