//! What a turn tells its channel while it goes on. None of it is stored.

pub enum LiveEvent<'a> {
    /// More of the reply.
    Text(&'a str),
    /// The model broke off, and its reply starts again.
    Restart,
    /// This tool is being called.
    Tool(&'a str),
    /// A write that a dry run did not send.
    Withheld { tool: &'a str, arguments: &'a str },
    /// For whoever runs the companion. `detail` is another program's words, and may quote a rider.
    Warning { summary: &'a str, detail: &'a str },
    /// A turn has failed if the model gave no answer. The rider is told of that.
    TurnEnded { has_failed: bool },
}
