//! Removing the reasoning that open models write into their answer, between tags.

/// Each opening tag, with its closing tag.
const TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("[THINK]", "[/THINK]"),
];

/// Takes an answer in pieces, which may end in the middle of a tag.
#[derive(Default)]
pub struct ReasoningFilter {
    visible: String,
    /// The end of the input, which may turn out to be the start of a tag.
    undecided: String,
    /// The tag that will end the reasoning that is being read.
    awaited_tag: Option<&'static str>,
    /// The answer began inside its reasoning, because the chat template had written the opening tag.
    pub began_in_reasoning: bool,
}

impl ReasoningFilter {
    pub fn visible(&self) -> &str {
        self.visible.trim_start()
    }

    pub fn push(&mut self, piece: &str) {
        for character in piece.chars() {
            self.undecided.push(character);
            self.settle();
        }
    }

    pub fn finish(mut self) -> String {
        if self.awaited_tag.is_none() {
            self.visible.push_str(&self.undecided);
        }
        self.visible.trim_start().to_owned()
    }

    fn settle(&mut self) {
        while !self.undecided.is_empty() && !self.may_become_a_tag() {
            let character = self.undecided.remove(0);
            if self.awaited_tag.is_none() {
                self.visible.push(character);
            }
        }
        for (opening, closing) in TAGS {
            if self.undecided == opening {
                self.awaited_tag = Some(closing);
                self.undecided.clear();
            } else if self.undecided == closing {
                if self.awaited_tag.take().is_none() {
                    self.began_in_reasoning = true;
                    self.visible.clear();
                }
                self.undecided.clear();
            }
        }
    }

    fn may_become_a_tag(&self) -> bool {
        let starts = |tag: &str| tag.starts_with(&self.undecided);
        match self.awaited_tag {
            Some(closing) => starts(closing),
            None => TAGS.iter().any(|(opening, closing)| starts(opening) || starts(closing)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_removed_wherever_the_pieces_end() {
        for (answer, expected) in [
            ("<think>a < b</think>\n\nGo <3", "Go <3"),
            ("One <thought>hm</thought>two [THINK]x[/THINK]<thi", "One two <thi"),
            ("the template opened it</think>Go", "Go"),
            ("<think>cut short", ""),
        ] {
            for split in 0..answer.len() {
                let mut filter = ReasoningFilter::default();
                filter.push(&answer[..split]);
                filter.push(&answer[split..]);
                assert_eq!(filter.finish(), expected);
            }
        }
    }
}
