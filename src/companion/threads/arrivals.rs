//! The ids that channels give messages. They tell a repeated delivery from a new one, and lead from
//! a quotation to its turn.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    PastTurn, Threads, Turn,
    documents::{ARRIVALS, ThreadDocument, Writes, find_by_ids, find_one, now_ms},
    write_deadline,
};
use crate::{
    companion::message::ThreadKey,
    domain,
    store::{CollectionSpec, Session},
};

/// A message that has been stored or sent. It outlives the message, and says nothing of the person.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Arrival {
    /// The channel's name, and the channel's own id for the message.
    pub delivery: String,
    pub received_at: i64,
    pub turn_key: Option<String>,
    /// It is a part of that turn's reply.
    pub is_reply: bool,
}

impl ThreadDocument for Arrival {
    const COLLECTION: CollectionSpec = ARRIVALS;

    fn id(&self) -> String {
        self.delivery.clone()
    }

    fn owner(&self) -> String {
        self.delivery.clone()
    }

    fn date(&self) -> i64 {
        self.received_at
    }
}

impl Arrival {
    pub fn new(thread: &ThreadKey, delivery_id: &str, turn_key: &str) -> Self {
        Self {
            delivery: delivery_of(&thread.channel, delivery_id),
            received_at: now_ms(),
            turn_key: Some(turn_key.to_owned()),
            is_reply: false,
        }
    }

    pub async fn find(
        session: &Session,
        thread: &ThreadKey,
        delivery_id: &str,
    ) -> domain::Result<Option<Self>> {
        find_one(session, &delivery_of(&thread.channel, delivery_id)).await
    }
}

impl Threads {
    /// Those of a channel's deliveries that have been neither stored nor passed over.
    pub async fn unseen(&self, channel: &str, delivery_ids: &[String]) -> Result<Vec<String>> {
        let deliveries = Vec::from_iter(delivery_ids.iter().map(|id| delivery_of(channel, id)));
        let seen: Vec<Arrival> = find_by_ids(&self.store.session(), &deliveries).await?;
        let seen: HashSet<String> = seen.into_iter().map(|arrival| arrival.delivery).collect();
        let is_unseen = |id: &&String| !seen.contains(&delivery_of(channel, id));
        Ok(delivery_ids.iter().filter(is_unseen).cloned().collect())
    }

    /// Notes a delivery that is never to be answered.
    pub async fn pass_over(&self, channel: &str, delivery_id: &str) -> Result<()> {
        let noted = self.store.transact("arrivals", write_deadline(), |_| async move {
            let mut writes = Writes::default();
            let delivery = delivery_of(channel, delivery_id);
            writes.put(&Arrival { delivery, received_at: now_ms(), ..Arrival::default() })?;
            Ok(writes.stage(()))
        });
        Ok(noted.await?)
    }
}

/// The words of a message in this thread. A turn that has been cleared or forgotten gives none.
pub(super) async fn words_of(
    session: &Session,
    thread: &ThreadKey,
    delivery_id: &str,
) -> domain::Result<Option<String>> {
    let arrival = Arrival::find(session, thread, delivery_id).await?;
    let Some(Arrival { turn_key: Some(key), is_reply, .. }) = arrival else { return Ok(None) };
    let turn: Option<Turn> = match find_one::<PastTurn>(session, &key).await? {
        Some(past) => Some(past.turn),
        None => find_one(session, &key).await?,
    };
    let Some(turn) = turn.filter(|turn| turn.thread_id == thread.id()) else { return Ok(None) };
    let words = match is_reply {
        true => turn.reply(),
        false => turn.progress.request.clone().unwrap_or_else(|| turn.own_words()),
    };
    Ok(Some(words).filter(|words| !words.is_empty()))
}

fn delivery_of(channel: &str, delivery_id: &str) -> String {
    format!("{channel}:{delivery_id}")
}
