//! `bluesky`: the companion as a Bluesky account, which answers mentions and replies in public.

mod facets;
mod incoming;
mod outgoing;
mod polling;
mod profile;
mod repo;
mod session;
mod views;
mod xrpc;

use std::{
    future::pending,
    io::{Write, stdout},
    time::Duration,
};

use anyhow::{Result, bail};
use clap::Args;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::{sync::Mutex, time::timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::bot::{Inbox, run_bot};
use crate::companion::{
    channel::{Channel, ChannelLimits, MediaLimits, OutgoingContent, PostSearch, SendError},
    live_event::LiveEvent,
    media::{DownloadError, read_download},
    message::{MediaReference, PublicPost, Reaction, ThreadKey},
    settings::BotFlags,
    split::TextLimit,
    threads::{AccountStore, OutgoingMessage},
    web::parse_url,
    worker::Admission,
};
use polling::{Poller, until_it_works};
use profile::{Presence, show_presence};
use session::{BlueskyCredentials, BlueskySession};

const TIME_TO_GO_OFFLINE: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct BlueskyCommand {
    /// The bot's handle, such as pivot.bsky.social
    #[arg(long, env = "BLUESKY_HANDLE")]
    handle: Option<String>,
    /// From the account's settings, under "Privacy and security"
    #[arg(long, env = "BLUESKY_APP_PASSWORD")]
    app_password: Option<String>,
    /// The server that the account logs in to
    #[arg(long, env = "BLUESKY_SERVICE", default_value = "https://bsky.social", value_parser = parse_url)]
    service: Url,
    /// How often to look for new mentions and replies
    #[arg(long, env = "BLUESKY_POLL_SECONDS", default_value = "5", value_parser = poll_interval)]
    poll_seconds: Duration,
    /// Print each post, reaction and write, and send none
    #[arg(long, env = "COMPANION_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    bot: BotFlags,
}

fn poll_interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=3_600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number from 0.1 to 3600")
}

impl BlueskyCommand {
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let started_at = Timestamp::now();
        let credentials = self.credentials()?;
        let handle = &credentials.handle.clone();
        let store = AccountStore::open(&self.bot.companion.thread_store(), Bluesky::NAME).await?;
        let is_dry_run = self.dry_run;
        let bluesky = Bluesky { session: BlueskySession::new(credentials, store)?, is_dry_run };
        let session = &bluesky.session;
        let interval = self.poll_seconds;

        // The replica that polls goes offline before it hands over, so that the next has the last word.
        let (stopping, polling) = (CancellationToken::new(), Mutex::new(()));
        let receive = async |inbox: Inbox| {
            let did = &until_it_works(&inbox, async || Ok(session.did().await?)).await?;
            let inbox = &inbox;
            let poller = Poller { session, inbox, did, handle, interval, started_at, is_dry_run };
            let poll = async || {
                let _polling = polling.lock().await;
                stopping.run_until_cancelled(poller.run()).await.transpose()?;
                if !is_dry_run {
                    show_presence(session, Presence::Offline).await;
                }
                Ok(())
            };
            inbox.poll_in_one_replica(did, poll).await?;
            // The worker goes on while the bot drains.
            pending().await
        };
        let stop = async {
            stop.await;
            stopping.cancel();
            let _ = timeout(TIME_TO_GO_OFFLINE, polling.lock()).await;
        };
        let admission = Admission { is_open: true, ..Admission::default() };
        run_bot(&self.bot, &bluesky, admission, receive, stop).await
    }

    fn credentials(&self) -> Result<BlueskyCredentials> {
        let [handle, password] = [&self.handle, &self.app_password]
            .map(|setting| setting.as_deref().map(str::trim).filter(|text| !text.is_empty()));
        let (Some(handle), Some(app_password)) = (handle, password) else {
            bail!(
                "set BLUESKY_HANDLE to the bot's handle, and BLUESKY_APP_PASSWORD to an app password"
            );
        };
        Ok(BlueskyCredentials {
            service: self.service.clone(),
            handle: handle.trim_start_matches('@').to_lowercase(),
            app_password: app_password.to_owned(),
        })
    }
}

struct Bluesky {
    session: BlueskySession,
    is_dry_run: bool,
}

impl Channel for Bluesky {
    const NAME: &'static str = "bluesky";
    const TITLE: &'static str = "Bluesky";
    const RIDER_PREFIX: &'static str = "bsky-";
    const LIMITS: ChannelLimits = ChannelLimits {
        max_text: TextLimit::Graphemes { count: 300, bytes: 3_000 },
        shows_live_text: false,
        shows_formatting: false,
        media: MediaLimits {
            voice_note_bytes: None,
            picture_bytes: Some(2_000_000),
            file_bytes: None,
            sends_pins: false,
            sends_reactions: true,
        },
        // Nothing is asked in public.
        how_to_confirm: "",
        time_to_confirm: Some(Duration::ZERO),
    };

    async fn send(
        &self,
        _: &ThreadKey,
        message: &OutgoingMessage,
        content: OutgoingContent<'_>,
    ) -> Result<Option<String>, SendError> {
        if self.is_dry_run {
            print_withheld(&json!({ "replyTo": message.reply_to, "send": message.part }));
            return Ok(None);
        }
        outgoing::post(&self.session, message, content).await.map(|()| None)
    }

    async fn react(&self, message: &OutgoingMessage, kind: Reaction) -> Result<(), SendError> {
        if self.is_dry_run {
            print_withheld(&json!({ "replyTo": message.reply_to, "send": message.part }));
            return Ok(());
        }
        outgoing::react(&self.session, message, kind).await
    }

    fn post_search(&self) -> Option<&dyn PostSearch> {
        Some(self)
    }

    fn is_dry_run(&self) -> bool {
        self.is_dry_run
    }

    /// The image service is public, so it is sent no token.
    async fn download(
        &self,
        reference: &MediaReference,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        read_download(self.session.http.get(&reference.id).send().await?, max_bytes).await
    }

    fn show(&self, event: LiveEvent<'_>) {
        match event {
            LiveEvent::Withheld { tool, arguments } => {
                print_withheld(&json!({ "tool": tool, "arguments": arguments }));
            }
            LiveEvent::Warning { summary, .. } => tracing::warn!("{summary}"),
            _ => {}
        }
    }
}

impl PostSearch for Bluesky {
    fn search<'a>(&'a self, query: &'a str) -> LocalBoxFuture<'a, Result<Vec<PublicPost>, String>> {
        Box::pin(async move {
            let posts =
                self.session.search_posts(query).await.map_err(|error| error.to_string())?;
            Ok(posts.into_iter().filter_map(incoming::found_post).collect())
        })
    }
}

/// A dry run's lines are JSON, so that nobody's words can steer the terminal.
fn print_withheld(action: &Value) {
    let _ = writeln!(stdout(), "{action}");
}
