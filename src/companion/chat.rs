//! `chat`: the companion in a terminal, or at the end of a pipe.

use std::{
    cell::{Cell, RefCell},
    env,
    io::{IsTerminal, Write, stderr, stdin, stdout},
    process::ExitCode,
};

use anyhow::Result;
use clap::Args;
use rustyline::{DefaultEditor, error::ReadlineError};
use tokio::{net::TcpStream, task::block_in_place};
use url::{Position, Url};

use super::{
    Companion,
    channel::{Channel, Event, yes_or_no},
    servers::{Launch, Link, Route, Servers},
    settings::Settings,
};
use crate::telemetry::traces;

#[derive(Args)]
#[group(skip)]
pub struct Chat {
    /// Show each write and send none, in a thread that is not kept
    #[arg(long, env = "COMPANION_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Chat {
    /// With piped input, it fails if the model failed to answer any line.
    pub async fn run(self, rider: &str) -> Result<ExitCode> {
        let thread = format!("chat:{rider}");
        let companion = self.settings.companion((!self.dry_run).then_some(&thread))?;
        let outside = self.settings.outside_servers()?;
        let _traces = traces::init("trickbook-companion")?;
        let ours = Link::ours(self.route(rider).await?);
        let servers = Servers { ours: &ours, outside: &outside };
        let outcome = talk(&companion, &thread, &servers).await;
        servers.close().await;
        outcome
    }

    /// The service that is named or running, or else one of our own on the same store.
    async fn route(&self, rider: &str) -> Result<Route> {
        let endpoint = self.settings.endpoint.clone();
        let address = Url::parse(&endpoint.address())?;
        let socket = &address[Position::BeforeHost..Position::AfterPort];
        if endpoint.url.is_some() || TcpStream::connect(socket).await.is_ok() {
            return Ok(Route::Service { endpoint, rider: rider.into() });
        }
        // Of two values for one name, the later holds.
        let mut variables = vec![("RUST_LOG".into(), "warn".into())];
        variables.extend(env::vars_os());
        variables.push(("MCP_DEV_USER_ID".into(), rider.into()));
        variables.push(("MCP_DATA_DIR".into(), self.settings.data_dir()?.into()));
        let program = env::current_exe()?.into();
        Ok(Route::Child(Launch { program, arguments: vec!["stdio".into()], variables }))
    }
}

async fn talk(companion: &Companion, thread: &str, servers: &Servers<'_>) -> Result<ExitCode> {
    let (terminal, threads) = (Terminal::new()?, &companion.threads);
    if terminal.is_interactive {
        let name = &companion.character.name;
        terminal.line(&format!("Talking to {name}. /help lists the commands, and Ctrl-D leaves."));
    }
    if let Some(turn) = threads.waiting(thread, 0)? {
        terminal.line(&format!("[resuming: {}]", turn.text));
    }
    let mut has_failed = false;
    loop {
        while let Some(mut turn) = threads.waiting(thread, 0)? {
            companion.respond(&mut turn, servers, &terminal).await?;
            terminal.end_line();
            threads.close(&turn)?;
            has_failed |= turn.progress.has_failed && !terminal.is_interactive;
        }
        match terminal.read("> ")? {
            Some(line) if line.trim().is_empty() => {}
            Some(line) => threads.receive(thread, None, &line)?,
            None => return Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }),
        }
    }
}

struct Terminal {
    editor: RefCell<DefaultEditor>,
    is_interactive: bool,
    is_mid_line: Cell<bool>,
    /// A line that was read for a yes or no, and was a message.
    unread: Cell<Option<String>>,
}

impl Terminal {
    fn new() -> Result<Self> {
        let editing = rustyline::Config::builder().auto_add_history(true).build();
        Ok(Self {
            editor: DefaultEditor::with_config(editing)?.into(),
            is_interactive: stdin().is_terminal(),
            is_mid_line: false.into(),
            unread: None.into(),
        })
    }

    fn read(&self, prompt: &str) -> Result<Option<String>> {
        if let Some(line) = self.unread.take() {
            return Ok(Some(line));
        }
        let prompt = if self.is_interactive { prompt } else { "" };
        match block_in_place(|| self.editor.borrow_mut().readline(prompt)) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// A reader such as `head` may leave early, and the turn must still finish.
    fn write(&self, text: &str) {
        let _ = stdout().write_all(printable(text).as_bytes()).and_then(|()| stdout().flush());
        self.is_mid_line.set(!text.ends_with('\n'));
    }

    fn end_line(&self) {
        if self.is_mid_line.get() {
            self.write("\n");
        }
    }

    fn line(&self, text: &str) {
        self.end_line();
        self.write(&format!("{text}\n"));
    }
}

impl Channel for Terminal {
    fn show(&self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.write(text),
            Event::Restart => self.line("[the model broke off; trying again]"),
            Event::Notice(notice) => self.line(notice),
            Event::Tool(tool) => self.line(&format!("[{tool}]")),
            Event::Withheld { tool, arguments } => {
                self.line(&format!("[dry run, not sent: {tool} {arguments}]"));
            }
            Event::Trouble { what, detail } => {
                self.end_line();
                let _ = writeln!(stderr(), "warning: {}", printable(&format!("{what}: {detail}")));
            }
        }
    }

    async fn confirm(&self, question: &str) -> Result<bool> {
        self.line(&format!("{question} [y/N]"));
        let Some(line) = self.read("? ")? else { return Ok(false) };
        let answer = yes_or_no(&line);
        self.unread.set(Some(line).filter(|line| answer.is_none() && !line.trim().is_empty()));
        Ok(answer == Some(true))
    }
}

/// Text from a model or a server must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "")
}
