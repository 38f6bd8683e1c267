//! Format 1 named a terminal's thread after `--user`, even when a token made the rider someone else.
//! Such a thread joins the rider's own, once it is known to be theirs.

use anyhow::Result;

use crate::{
    companion::{
        message::ThreadKey,
        threads::{
            History, Job, JobTask, Lease, OutgoingMessage, PastTurn, Turn,
            documents::{ThreadDocument, find_one, find_owned},
            join_paragraphs,
            outbox::add_to_outbox,
        },
    },
    domain,
    store::Session,
};

/// A thread whose rider the service has never confirmed.
pub struct UnconfirmedThread {
    history: History,
    pub past_turns: Vec<PastTurn>,
    pub inbox: Vec<Turn>,
    outbox: Vec<OutgoingMessage>,
}

impl UnconfirmedThread {
    async fn read(session: &Session, thread: &ThreadKey) -> domain::Result<Option<Self>> {
        let id = History::new(thread, &thread.person).id();
        let Some(history) = find_one::<History>(session, &id).await? else { return Ok(None) };
        if history.checkpoint.is_some() {
            return Ok(None);
        }
        let past_turns: Vec<PastTurn> = find_owned(session, &id).await?;
        let inbox: Vec<Turn> = find_owned(session, &thread.id()).await?;
        let outbox = find_owned(session, &thread.id()).await?;

        let mut turns = past_turns.iter().map(|past| &past.turn).chain(&inbox);
        let is_from_format_1 = turns.all(|turn| turn.received_at.is_none());
        Ok(is_from_format_1.then_some(Self { history, past_turns, inbox, outbox }))
    }
}

impl Lease<'_> {
    pub async fn unconfirmed_thread(&self, old: &ThreadKey) -> Result<Option<UnconfirmedThread>> {
        Ok(UnconfirmedThread::read(&self.session(), old).await?)
    }

    /// Moves all of `old` into the leased thread.
    pub async fn adopt(&self, old: &ThreadKey) -> Result<()> {
        let adopted = self.write(async |session, job, writes| {
            let Some(found) = UnconfirmedThread::read(session, old).await? else { return Ok(()) };
            let mut history =
                History::find_or_new(session, &job.thread, &job.channel_rider).await?;
            history.summary = join_paragraphs([&found.history.summary, &history.summary]);
            // The turns that join it have followed no forgetting yet.
            history.checkpoint = None;

            for past in &found.past_turns {
                writes.delete(past);
                writes.insert(&history.append(&past.turn))?;
            }
            for turn in &found.inbox {
                writes.delete(turn);
                writes.insert(&Turn { thread_id: job.thread.id(), ..turn.clone() })?;
            }
            if let Some(answered) = found.past_turns.last() {
                let turn = Turn { thread_id: job.thread.id(), ..answered.turn.clone() };
                let parts: Vec<_> = found.outbox.iter().map(|unsent| unsent.part.clone()).collect();
                add_to_outbox(writes, &turn, &parts)?;
            }
            found.outbox.iter().for_each(|message| writes.delete(message));
            writes.delete(&Job::new(old, &old.person, JobTask::Answer));
            writes.delete(&found.history);
            writes.put(&history)
        });
        adopted.await
    }
}
