//! The model's context window: how many tokens it takes, as far as that can be found out.
//!
//! The operator's setting comes first, and then what the provider says when asked. After that,
//! each overflow and each report of usage teaches a little more.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

/// Assumed of a provider that does not say. Hosted models take at least this much.
const UNSTATED_TOKENS: usize = 128_000;
const MIN_TOKENS: usize = 2_000;
/// A guess may be too low, or the operator may enlarge the window, so it is not kept for ever.
const GUESS_LIFETIME: Duration = Duration::from_secs(3_600);

pub struct ContextWindow {
    configured: Option<usize>,
    stated: Cell<Option<usize>>,
    guess: Cell<Option<WindowGuess>>,
    /// How many of the model's tokens one estimated token is, if that is more than one.
    token_ratio: Cell<f64>,
    /// The prompt with tools for which the provider has reported the most tokens.
    largest_prompt: Cell<Option<PromptSize>>,
}

#[derive(Clone, Copy)]
struct WindowGuess {
    tokens: usize,
    made_at: Instant,
}

#[derive(Clone, Copy)]
pub struct PromptSize {
    pub estimated: usize,
    pub reported: usize,
}

impl ContextWindow {
    pub fn new(configured: Option<usize>) -> Self {
        Self {
            configured,
            stated: Cell::new(None),
            guess: Cell::new(None),
            token_ratio: Cell::new(1.0),
            largest_prompt: Cell::new(None),
        }
    }

    /// The operator's setting wins, and stays open to being shown wrong by usage.
    pub fn set_stated(&self, tokens: usize) {
        if self.configured.is_none() {
            self.stated.set(Some(tokens));
        }
    }

    /// The estimated tokens that a prompt may take, which leaves room for the answer.
    pub fn prompt_budget(&self) -> usize {
        let window = self.tokens();
        let for_answer = (window / 6).min(8_192);
        ((window - for_answer) as f64 / self.token_ratio.get()) as usize
    }

    fn tokens(&self) -> usize {
        let known = self.configured.or(self.stated.get()).unwrap_or(UNSTATED_TOKENS);
        let guess = self.guess.get().filter(|guess| guess.made_at.elapsed() < GUESS_LIFETIME);
        guess.map_or(known, |guess| guess.tokens.min(known))
    }

    pub fn learn_from_overflow(&self, estimated_prompt: usize, stated_window: Option<usize>) {
        let is_known = self.configured.is_some() || self.stated.get().is_some();
        let tokens = match stated_window {
            Some(tokens) => tokens,
            // The estimate was low for this one prompt, which must not shrink everyone's.
            None if is_known => return,
            None => estimated_prompt * 3 / 4,
        };
        let tokens = tokens.max(MIN_TOKENS).min(self.tokens());
        self.guess.set(Some(WindowGuess { tokens, made_at: Instant::now() }));
    }

    pub fn learn_from_usage(&self, size: PromptSize) {
        // A chat template's own words would be too large a share of a short prompt.
        if size.estimated >= 1_000 {
            let ratio = size.reported as f64 / size.estimated as f64;
            self.token_ratio.set(ratio.clamp(1.0, 2.0));
        }
    }

    /// The true window, if usage shows that the provider cut this prompt without a word.
    pub fn detect_silent_cut(&self, size: PromptSize) -> Option<usize> {
        if self.stated.get().is_some() || size.reported < MIN_TOKENS {
            return None;
        }
        let largest = self.largest_prompt.get();
        if largest.is_none_or(|largest| size.reported > largest.reported) {
            self.largest_prompt.set(Some(size));
        }
        window_shown_by(size, largest).filter(|window| *window < self.tokens())
    }
}

fn window_shown_by(size: PromptSize, largest: Option<PromptSize>) -> Option<usize> {
    let ratio = |size: PromptSize| size.reported as f64 / size.estimated.max(1) as f64;
    if let Some(largest) = largest {
        let has_grown = size.estimated > largest.estimated * 115 / 100;
        if has_grown && size.reported <= largest.reported * 102 / 100 {
            return Some(largest.reported.max(size.reported));
        }
        let is_in_proportion = ratio(size) > ratio(largest) * 0.97;
        if is_in_proportion && size.reported != largest.reported {
            return None;
        }
    }
    // Newer versions of Ollama keep half of the window and two tokens more.
    if (size.reported - 2).is_power_of_two() {
        return Some((size.reported - 2) * 2);
    }
    let fills_a_window = size.reported.next_power_of_two() - size.reported <= 4;
    // No tokenizer is so much better than the estimate.
    let is_implausible = ratio(size) < 0.4;
    (fills_a_window || is_implausible).then_some(size.reported)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_verdict(sizes: &[(usize, usize)]) -> Option<usize> {
        let window = ContextWindow::new(None);
        let verdicts = sizes.iter().map(|&(estimated, reported)| {
            window.detect_silent_cut(PromptSize { estimated, reported })
        });
        verdicts.collect::<Vec<_>>().pop().flatten()
    }

    #[test]
    fn a_cut_prompt_is_told_from_a_thrifty_tokenizer() {
        assert_eq!(last_verdict(&[(5_500, 4_096)]), Some(4_096));
        assert_eq!(last_verdict(&[(5_500, 2_050)]), Some(4_096));
        assert_eq!(last_verdict(&[(7_000, 6_100), (9_000, 5_900)]), Some(6_100));

        assert_eq!(last_verdict(&[(5_500, 3_100)]), None);
        assert_eq!(last_verdict(&[(5_500, 11)]), None);
        assert_eq!(last_verdict(&[(8_900, 8_100), (9_000, 8_191)]), None);
    }
}
