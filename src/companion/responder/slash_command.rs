//! Telling a command from any other message.

use crate::companion::servers::is_name_character;

pub(super) struct SlashCommand<'a> {
    pub name: &'a str,
    pub arguments: &'a str,
}

impl<'a> SlashCommand<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (word, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let name = word.strip_prefix('/')?;
        // A message may well start with a path.
        name.chars().all(is_name_character).then_some(Self { name, arguments })
    }
}
