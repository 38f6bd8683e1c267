//! What a turn needs of the place where the conversation happens.

pub enum Event<'a> {
    /// More of the reply.
    Text(&'a str),
    /// The model broke off, and its reply starts again.
    Restart,
    /// The host's own words, after the model's.
    Notice(&'a str),
    Tool(&'a str),
    /// A write that a dry run did not send.
    Withheld {
        tool: &'a str,
        arguments: &'a str,
    },
    /// For whoever runs the companion. `detail` is another program's words, and may quote a rider.
    Trouble {
        what: &'a str,
        detail: &'a str,
    },
}

pub trait Channel {
    fn show(&self, event: Event<'_>);

    /// Anything but a clear yes is a no.
    async fn confirm(&self, question: &str) -> anyhow::Result<bool>;
}

/// `None` if the text is not an answer, and so is a message of its own.
pub fn yes_or_no(text: &str) -> Option<bool> {
    match text.trim().trim_end_matches(['.', '!']).to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}
