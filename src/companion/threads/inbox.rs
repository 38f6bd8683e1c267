//! The inbox: turns that have arrived, and that are not finished.

use anyhow::Result;

use super::{
    History, Job, JobTask, Lease, PendingQuestion, Threads, Turn, UnreadTurn,
    arrivals::{Arrival, words_of},
    documents::{INBOX, ThreadDocument, Writes, find_after, now_ms, random_key},
    files::delete_unused_files,
    lock_of,
    outbox::add_to_outbox,
    write_deadline,
};
use crate::{
    companion::message::{IncomingMessage, MessagePart, ReplyPart, ThreadKey},
    store::CollectionSpec,
};

/// A message that was overtaken regains its place among this many that are waiting.
const REORDERED_TURNS: u32 = 16;

impl ThreadDocument for Turn {
    const COLLECTION: CollectionSpec = INBOX;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn owner(&self) -> String {
        self.thread_id.clone()
    }

    fn date(&self) -> i64 {
        self.position
    }
}

impl Threads {
    /// Stores a message, unless that delivery has been stored before. It needs no lease.
    /// Returns whether it is new.
    pub async fn receive(
        &self,
        thread: &ThreadKey,
        channel_rider: &str,
        message: &IncomingMessage,
    ) -> Result<bool> {
        let lock = lock_of(&thread.id());
        let stored = self.store.transact(&lock, write_deadline(), |session| async move {
            let mut writes = Writes::default();
            let received_at = now_ms();
            let key = random_key();
            if let Some(delivery_id) = &message.delivery_id {
                if Arrival::find(&session, thread, delivery_id).await?.is_some() {
                    return Ok(writes.stage(false));
                }
                writes.insert(&Arrival::new(thread, delivery_id, &key))?;
            }
            let mut parts = message.parts.clone();
            if let Some(quoted_id) = &message.quoted_id
                && let Some(text) = words_of(&session, thread, quoted_id).await?
            {
                parts.insert(0, MessagePart::Quote { text });
            }

            let job = Job::new(thread, channel_rider, JobTask::Answer);
            let mut job = job.with_new_work(&session).await?;
            // Replicas' clocks differ, so the time alone would not keep the order.
            job.last_position = received_at.max(job.last_position + 1);
            writes.put(&job)?;
            writes.insert(&Turn {
                key,
                thread_id: thread.id(),
                position: job.last_position,
                received_at: Some(received_at),
                sent_at: message.sent_at,
                alias: message.alias.clone(),
                parts,
                reply_to: message.reply_to.clone(),
                progress: Default::default(),
            })?;
            Ok(writes.stage(true))
        });
        let is_new = stored.await?;
        self.work_added.notify_waiters();
        Ok(is_new)
    }

    /// Whether the thread's next message will be taken as the answer to a question.
    pub async fn is_awaiting_answer(&self, thread: &ThreadKey) -> Result<bool> {
        let oldest: Vec<Turn> = find_after(&self.store.session(), &thread.id(), 0, 1).await?;
        Ok(oldest.iter().any(|turn| turn.progress.question.is_some()))
    }
}

impl Lease<'_> {
    /// The turn that has begun, or else the one that was sent first.
    pub async fn next_turn(&self) -> Result<Option<Turn>> {
        let waiting = self.turns_after(0).await?;
        Ok(waiting.into_iter().min_by_key(|turn| (!turn.has_begun(), turn.sent_at)))
    }

    /// The first message after a question. One that was sent before the message that led to the
    /// question has only come late.
    pub async fn answer_to(
        &self,
        asking: &Turn,
        question: &PendingQuestion,
    ) -> Result<Option<Turn>> {
        let mut later = self.turns_after(question.asked_after).await?;
        later.retain(|turn| turn.sent_at >= asking.sent_at);
        Ok(later.into_iter().min_by_key(|turn| turn.sent_at))
    }

    async fn turns_after(&self, position: i64) -> Result<Vec<Turn>> {
        let session = self.session();
        Ok(find_after(&session, &self.job.thread.id(), position, REORDERED_TURNS).await?)
    }

    pub async fn save_turn(&self, turn: &Turn) -> Result<()> {
        self.write(async |_, _, writes| writes.put(turn)).await
    }

    /// Puts a question in the outbox, as `parts`, and marks the turn as waiting for its answer.
    pub async fn ask(
        &self,
        turn: &Turn,
        question: &str,
        parts: &[ReplyPart],
        expires_at: i64,
    ) -> Result<()> {
        let asked = self.write(async |_, job, writes| {
            let mut turn = turn.clone();
            let asked_after = job.last_position;
            let text = question.to_owned();
            turn.progress.question = Some(PendingQuestion { text, asked_after, expires_at });
            writes.put(&turn)?;
            add_to_outbox(writes, &turn, parts)
        });
        asked.await
    }

    /// Saves a turn whose question has been answered. The yes or no needs no reply of its own.
    pub async fn save_answered(&self, turn: &Turn, answer: Option<&Turn>) -> Result<()> {
        let saved = self.write(async |_, _, writes| {
            if let Some(answer) = answer {
                writes.delete(answer);
            }
            writes.put(turn)
        });
        saved.await
    }

    /// Moves a turn from the inbox to its rider's history, and puts its reply in the outbox.
    pub async fn finish_turn(
        &self,
        turn: &Turn,
        reply: &[ReplyPart],
        unread: Option<&UnreadTurn>,
    ) -> Result<()> {
        let rider = turn.progress.rider.as_deref().filter(|_| turn.is_worth_keeping());
        let finished = self.write(async |session, job, writes| {
            writes.delete(turn);
            add_to_outbox(writes, turn, reply)?;
            let had_files = delete_unused_files(session, writes, &turn.thread_id, reply).await?;
            let Some(rider) = rider else { return Ok(had_files) };

            let mut history = History::find_or_new(session, &job.thread, rider).await?;
            writes.insert(&history.append(turn))?;
            history.unread.extend(unread.cloned());
            writes.put(&history)?;

            let task = JobTask::Remember { rider: rider.to_owned() };
            let remember = Job::new(&job.thread, &job.channel_rider, task);
            writes.put(&remember.with_new_work(session).await?)?;
            Ok(had_files)
        });
        let had_files = finished.await?;
        // A turn that is not kept may have held words that the rider has had forgotten.
        if had_files || rider.is_none() {
            self.threads.store.wipe_deleted().await;
        }
        if rider.is_some() {
            self.threads.work_added.notify_waiters();
        }
        Ok(())
    }
}
