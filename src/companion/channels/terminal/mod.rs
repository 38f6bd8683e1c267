//! `chat`: the companion in a terminal, or at the end of a pipe.

mod conversation;
mod files;
mod screen;

use std::{env, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use futures_util::future::join_all;
use tokio::net::TcpStream;
use url::{Position, Url};

use crate::{
    companion::{
        channel::Channel,
        health::ChannelHealth,
        live_event::LiveEvent,
        message::ThreadKey,
        servers::{ChildCommand, McpConnection, ServerAddress, service::ConfirmedRider},
        settings::CompanionFlags,
        span::Span,
        threads::Threads,
        worker::{Admission, DailyLimits, ServiceAccess, Worker},
    },
    telemetry::traces,
};
use conversation::TerminalConversation;
use screen::Terminal;

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
#[group(skip)]
pub struct ChatCommand {
    /// Show each write and send none, in a thread that is not kept
    #[arg(long, env = "COMPANION_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    companion: CompanionFlags,
}

impl ChatCommand {
    /// With piped input, it fails if the model failed to answer any line.
    pub async fn run(self, user: &str) -> Result<ExitCode> {
        let companion = self.companion.companion(self.dry_run)?;
        let outside_servers = self.companion.outside_servers()?;
        let _traces = traces::init("trickbook-companion")?;
        let terminal = Terminal::new()?;
        let service = McpConnection::to_service(self.service_address(user).await?);

        // The thread is that of whoever the service takes the rider to be.
        let confirmed = service.confirm_rider(&Span::default()).await.ok();
        let rider = confirmed.as_ref().map_or(user, |rider| &rider.rider_id);
        let thread = ThreadKey::private(Terminal::NAME, rider);
        let threads = self.open_threads(&thread, confirmed.as_ref(), &terminal).await?;
        threads.start_maintenance();

        let only_rider = vec![rider.to_owned()];
        let admission = Admission {
            allowed_people: only_rider.clone(),
            is_open: false,
            tool_people: only_rider,
        };
        let health = ChannelHealth::new(Terminal::NAME);
        let worker = Worker {
            companion: &companion,
            threads: &threads,
            channel: &terminal,
            health: &health,
            admission: &admission,
            daily_limits: DailyLimits::default(),
            service: ServiceAccess::Shared(&service),
            outside_servers: &outside_servers,
        };
        let conversation = TerminalConversation { worker, thread, service: &service };
        let outcome = tokio::select! {
            held = conversation.hold(user, confirmed.as_ref()) => held.map(|()| exit_code(&terminal)),
            Ok(()) = tokio::signal::ctrl_c() => Ok(ExitCode::from(INTERRUPTED)),
        };

        threads.close().await;
        join_all(outside_servers.iter().chain([&service]).map(McpConnection::close)).await;
        outcome
    }

    async fn open_threads(
        &self,
        thread: &ThreadKey,
        confirmed: Option<&ConfirmedRider>,
        terminal: &Terminal,
    ) -> Result<Threads> {
        let has_token =
            self.companion.endpoint.token.as_ref().is_some_and(|token| !token.is_empty());
        if has_token && confirmed.is_none() {
            let summary = "this conversation is not kept";
            let detail = "the service did not say whose MCP_TOKEN this is";
            terminal.show(LiveEvent::Warning { summary, detail });
            return Threads::temporary().await;
        }
        if self.dry_run {
            return Threads::temporary().await;
        }
        Threads::open(&self.companion.thread_store(), &thread.id()).await
    }

    /// The service that is named or running, or else one of our own on the same store.
    async fn service_address(&self, user: &str) -> Result<ServerAddress> {
        let endpoint = self.companion.endpoint.clone();
        let url = Url::parse(&endpoint.address())?;
        let host_and_port = &url[Position::BeforeHost..Position::AfterPort];
        if endpoint.url.is_some() || TcpStream::connect(host_and_port).await.is_ok() {
            return Ok(ServerAddress::Service { endpoint, rider: user.to_owned() });
        }

        let data_dir =
            self.companion.data_dir().context("there is no data folder; set MCP_DATA_DIR")?;
        // Of two values for one name, the later holds.
        let mut variables = vec![("RUST_LOG".into(), "warn".into())];
        variables.extend(env::vars_os());
        variables.push(("MCP_DEV_USER_ID".into(), user.into()));
        variables.push(("MCP_DATA_DIR".into(), data_dir.into()));
        let program = env::current_exe()?.into();
        Ok(ServerAddress::Child(ChildCommand {
            program,
            arguments: vec!["stdio".into()],
            variables,
        }))
    }
}

fn exit_code(terminal: &Terminal) -> ExitCode {
    let has_failed = terminal.has_failed_a_turn.get() && !terminal.is_interactive;
    if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
