//! Daily counts of messages, for one person and for a whole channel. A day is one in UTC.

use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::{
    Lease,
    documents::{ThreadDocument, USAGE, Writes, find_one, now_ms},
    write_deadline,
};
use crate::{
    domain,
    store::{CollectionSpec, Session},
};

/// How many messages may reach the model in a day. `None` is no limit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Allowance {
    pub for_person: Option<u32>,
    pub for_channel: Option<u32>,
}

pub enum AllowanceSpent {
    ByPerson,
    ByChannel,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DailyUsage {
    /// A rider, or a channel.
    spender: String,
    day: String,
    started_at: i64,
    messages: u32,
    /// The last turn that was counted, so that it is not counted again after a crash.
    last_turn: String,
}

impl ThreadDocument for DailyUsage {
    const COLLECTION: CollectionSpec = USAGE;

    fn id(&self) -> String {
        format!("{} {}", self.day, self.spender)
    }

    fn owner(&self) -> String {
        self.spender.clone()
    }

    fn date(&self) -> i64 {
        self.started_at
    }
}

impl DailyUsage {
    async fn of_today(session: &Session, spender: String) -> domain::Result<Self> {
        let day = TimeZone::UTC.to_datetime(Timestamp::now()).date().to_string();
        let unused =
            Self { spender, day, started_at: now_ms(), messages: 0, last_turn: String::new() };
        Ok(find_one(session, &unused.id()).await?.unwrap_or(unused))
    }

    fn has_reached(&self, limit: Option<u32>) -> bool {
        limit.is_some_and(|limit| self.messages >= limit)
    }
}

impl Lease<'_> {
    /// Counts one message against the allowance, or else says whose is spent. `key` is that of a
    /// turn, or of a step in one.
    pub async fn spend(&self, key: &str, allowance: Allowance) -> Result<Option<AllowanceSpent>> {
        if allowance == Allowance::default() {
            return Ok(None);
        }
        let channel_name = &format!("channel {}", self.job.thread.channel);
        let store = &self.threads.store;
        let spent = store.transact(channel_name, write_deadline(), |session| async move {
            let mut writes = Writes::default();
            let mut person = DailyUsage::of_today(&session, self.job.channel_rider.clone()).await?;
            let mut channel = DailyUsage::of_today(&session, channel_name.clone()).await?;
            if person.last_turn == key {
                return Ok(writes.stage(None));
            }
            if person.has_reached(allowance.for_person) {
                return Ok(writes.stage(Some(AllowanceSpent::ByPerson)));
            }
            if channel.has_reached(allowance.for_channel) {
                return Ok(writes.stage(Some(AllowanceSpent::ByChannel)));
            }

            person.messages += 1;
            person.last_turn = key.to_owned();
            writes.put(&person)?;
            if allowance.for_channel.is_some() {
                channel.messages += 1;
                writes.put(&channel)?;
            }
            Ok(writes.stage(None))
        });
        Ok(spent.await?)
    }
}
