//! The terminal as a channel: reading lines, and showing a reply as it is written.

use std::{
    cell::{Cell, RefCell},
    io::{IsTerminal, Write, stderr, stdin, stdout},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use rustyline::{DefaultEditor, error::ReadlineError};
use tokio::task::spawn_blocking;

use super::files;
use crate::companion::{
    channel::{Channel, ChannelLimits, MediaLimits, OutgoingContent, SendError},
    live_event::LiveEvent,
    media::{DownloadError, MAX_FILE_BYTES, MediaFile},
    message::{MediaReference, ThreadKey},
    split::TextLimit,
    threads::OutgoingMessage,
};

pub struct Terminal {
    editor: Arc<Mutex<DefaultEditor>>,
    pub is_interactive: bool,
    is_mid_line: Cell<bool>,
    pub has_failed_a_turn: Cell<bool>,
    /// The files of the last reply that had any, for `/save`.
    pub last_files: RefCell<Vec<MediaFile>>,
    are_files_of_earlier_reply: Cell<bool>,
}

impl Terminal {
    pub fn new() -> Result<Self> {
        let config = rustyline::Config::builder().auto_add_history(true).build();
        Ok(Self {
            editor: Arc::new(Mutex::new(DefaultEditor::with_config(config)?)),
            is_interactive: stdin().is_terminal(),
            is_mid_line: Cell::new(false),
            has_failed_a_turn: Cell::new(false),
            last_files: RefCell::default(),
            are_files_of_earlier_reply: Cell::new(false),
        })
    }

    /// `None` at the end of the input. It reads on another thread, so that other work goes on.
    pub async fn read_line(&self, prompt: &'static str) -> Result<Option<String>> {
        let prompt = if self.is_interactive { prompt } else { "" };
        let editor = self.editor.clone();
        let read = move || editor.lock().unwrap_or_else(PoisonError::into_inner).readline(prompt);
        match spawn_blocking(read).await? {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn print_line(&self, text: &str) {
        self.end_line();
        self.print(&format!("{text}\n"));
    }

    pub fn end_line(&self) {
        if self.is_mid_line.get() {
            self.print("\n");
        }
    }

    /// Nothing is written to the disk unasked, as another server may have chosen the name.
    fn offer(&self, kind: &str, file: &MediaFile) {
        let mut files = self.last_files.borrow_mut();
        if self.are_files_of_earlier_reply.take() {
            files.clear();
        }
        files.push(file.clone());
        self.print_line(&format!(
            "[{kind}: {}, {} bytes; /save keeps it]",
            file.name,
            file.bytes.len()
        ));
    }

    /// A reader such as `head` may leave early, and the turn must still finish.
    fn print(&self, text: &str) {
        let _ = stdout().write_all(printable(text).as_bytes()).and_then(|()| stdout().flush());
        self.is_mid_line.set(!text.ends_with('\n'));
    }
}

impl Channel for Terminal {
    const NAME: &'static str = "chat";
    const TITLE: &'static str = "the terminal";
    const RIDER_PREFIX: &'static str = "";
    const LIMITS: ChannelLimits = ChannelLimits {
        max_text: TextLimit::Utf16Units(usize::MAX),
        shows_live_text: true,
        shows_formatting: false,
        media: MediaLimits {
            voice_note_bytes: Some(MAX_FILE_BYTES),
            picture_bytes: Some(MAX_FILE_BYTES),
            file_bytes: Some(MAX_FILE_BYTES),
            sends_pins: false,
            sends_reactions: false,
        },
        how_to_confirm: " [y/N]",
        time_to_confirm: None,
    };

    async fn send(
        &self,
        _: &ThreadKey,
        _: &OutgoingMessage,
        content: OutgoingContent<'_>,
    ) -> Result<Option<String>, SendError> {
        match content {
            OutgoingContent::Text { text, .. } => self.print_line(text),
            OutgoingContent::VoiceNote(file) => self.offer("voice note", file),
            OutgoingContent::Picture(file) => self.offer("picture", file),
            OutgoingContent::File(file) => self.offer("file", file),
            OutgoingContent::Pin(_) => {
                return Err(SendError::Rejected { cause: "a terminal has no map".into() });
            }
        }
        Ok(None)
    }

    async fn download(
        &self,
        reference: &MediaReference,
        max_bytes: usize,
    ) -> Result<Vec<u8>, DownloadError> {
        files::read(&reference.id, max_bytes).await
    }

    fn show(&self, event: LiveEvent<'_>) {
        match event {
            LiveEvent::Text(text) => self.print(text),
            LiveEvent::Restart => self.print_line("[the model broke off; trying again]"),
            LiveEvent::Tool(tool) => self.print_line(&format!("[{tool}]")),
            LiveEvent::Withheld { tool, arguments } => {
                self.print_line(&format!("[dry run, not sent: {tool} {arguments}]"));
            }
            LiveEvent::Warning { summary, detail } => {
                self.end_line();
                let _ = writeln!(
                    stderr(),
                    "warning: {}",
                    printable(format!("{summary}: {detail}").trim_end_matches(": "))
                );
            }
            LiveEvent::TurnEnded { has_failed } => {
                self.end_line();
                self.are_files_of_earlier_reply.set(true);
                self.has_failed_a_turn.update(|earlier| earlier || has_failed);
            }
        }
    }
}

/// Text from a model or a server must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}
