//! Finding new mentions and replies among the bot's notifications.
//!
//! A post is known by its URI, and never by its time or by `isRead`. Notifications are in the order
//! of the times that posts claim, so one from a slow clock or a slow server arrives among old ones.

use std::{collections::HashSet, time::Duration};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep};

use super::{
    incoming::{NotifiedPost, THREAD_HEIGHT},
    profile::{Presence, show_presence},
    session::BlueskySession,
    views::{Notification, PostView},
    xrpc::XrpcError,
};
use crate::{companion::channels::bot::Inbox, domain::Digest};

/// The inbox remembers a delivery for a day longer than this, so none is answered twice.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How often all the pages within that age are read, and the profile is looked at.
const SWEEP_INTERVAL: Duration = Duration::from_secs(600);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

pub struct Poller<'a> {
    pub session: &'a BlueskySession,
    pub inbox: &'a Inbox,
    pub did: &'a str,
    pub handle: &'a str,
    pub interval: Duration,
    pub started_at: Timestamp,
    pub is_dry_run: bool,
}

impl Poller<'_> {
    /// It ends only if the login is refused.
    pub async fn run(&self) -> Result<()> {
        until_it_works(self.inbox, async || self.pass_over_backlog().await).await?;
        tracing::info!("polling Bluesky");
        let mut next_sweep = Instant::now();
        loop {
            let is_sweep = next_sweep <= Instant::now();
            if is_sweep && !self.is_dry_run {
                show_presence(self.session, Presence::Online).await;
            }
            until_it_works(self.inbox, async || self.poll(is_sweep).await).await?;
            if is_sweep {
                next_sweep = Instant::now() + SWEEP_INTERVAL;
            }
            sleep(self.interval).await;
        }
    }

    /// What was posted before an account's first start is never answered. Each dry run is a first.
    async fn pass_over_backlog(&self) -> Result<()> {
        let (store, name) = (&self.session.store, format!("first start {}", self.did));
        if !self.is_dry_run && store.get::<Timestamp>(&name).await?.is_some() {
            return Ok(());
        }
        for notification in self.unseen_notifications(true).await? {
            if notification.indexed_at < self.started_at {
                self.inbox.pass_over(&self.delivery_id(&notification)).await?;
            }
        }
        if !self.is_dry_run {
            store.put(&name, &self.started_at).await?;
        }
        Ok(())
    }

    /// A post that cannot be read holds up no other, and is tried again at the next poll.
    async fn poll(&self, is_sweep: bool) -> Result<()> {
        for notification in self.unseen_notifications(is_sweep).await?.iter().rev() {
            match self.session.post_and_parents(&notification.uri, THREAD_HEIGHT).await {
                Ok(posts) => self.receive(notification, &posts).await?,
                Err(error) if error.has_status(&[429]) => return Err(error.into()),
                Err(cause) => tracing::warn!(%cause, "a post could not be read"),
            }
        }
        Ok(())
    }

    async fn receive(&self, notification: &Notification, posts: &[PostView]) -> Result<()> {
        // It may be deleted, and then its notification goes too, or not be indexed yet.
        let Some((post, parents)) = posts.split_first() else { return Ok(()) };
        let is_mention = notification.reason == "mention";
        let notified = NotifiedPost { post, parents, is_mention, bots_did: self.did };
        let delivery_id = self.delivery_id(notification);
        match notified.reason_to_pass_over() {
            Some(reason) => {
                self.inbox.pass_over(&delivery_id).await?;
                tracing::info!(reason, "a post is not answered");
                Ok(())
            }
            None => self.inbox.store(notified.to_message(delivery_id, self.handle)).await,
        }
    }

    /// The newest first. Unless it is a sweep, it stops after a page that has a known one.
    async fn unseen_notifications(&self, is_sweep: bool) -> Result<Vec<Notification>> {
        let oldest = Timestamp::now() - MAX_AGE;
        let mut unseen = Vec::new();
        let mut cursor = None;
        loop {
            let mut page = self.session.mentions_and_replies(cursor.as_deref()).await?;
            let reaches_oldest = page.notifications.iter().any(|it| it.indexed_at < oldest);
            page.notifications.retain(|it| {
                it.indexed_at >= oldest && matches!(it.reason.as_str(), "mention" | "reply")
            });

            let ids = Vec::from_iter(page.notifications.iter().map(|it| self.delivery_id(it)));
            let new_ids = self.inbox.unseen(&ids).await?;
            let has_known = new_ids.len() < ids.len();
            let new_ids: HashSet<String> = new_ids.into_iter().collect();
            page.notifications.retain(|it| new_ids.contains(&self.delivery_id(it)));
            unseen.append(&mut page.notifications);

            let is_last = reaches_oldest || page.cursor.is_none() || page.cursor == cursor;
            if is_last || (has_known && !is_sweep) {
                return Ok(unseen);
            }
            cursor = page.cursor;
        }
    }

    /// It is a hash because it outlives the rider's data, and a URI names its author.
    fn delivery_id(&self, notification: &Notification) -> String {
        Digest::of(&[self.did, &notification.uri]).hex(16)
    }
}

/// Waits out an outage or a rate limit. It fails only if the login is refused.
pub async fn until_it_works<T>(inbox: &Inbox, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let mut backoff = Duration::from_secs(1);
    loop {
        let outcome = attempt().await;
        inbox.health().record_receive(outcome.is_ok());
        let error = match outcome {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let wait = match error.downcast_ref() {
            Some(XrpcError::LoginRefused { .. }) => return Err(error),
            Some(refusal) => refusal.retry_after().max(backoff),
            None => backoff,
        };
        tracing::warn!(cause = %error, seconds = wait.as_secs(), "waiting to try Bluesky again");
        sleep(wait).await;
        backoff = MAX_BACKOFF.min(backoff * 2);
    }
}
