//! Who may talk to the companion in a channel, how much, and with which tools.

use crate::companion::threads::{Allowance, AllowanceSpent};

const DEFAULT_PERSON_MESSAGES: u32 = 50;
const DEFAULT_CHANNEL_MESSAGES: u32 = 1_000;

/// People are named by their ids in the channel. One person may have several.
#[derive(Clone, Default)]
pub struct Admission {
    pub allowed_people: Vec<String>,
    /// Anyone else is let in too, with an allowance.
    pub is_open: bool,
    /// Those who may use the outside servers.
    pub tool_people: Vec<String>,
}

/// The operator's daily limits. `None` is the default, and 0 is no limit.
#[derive(Clone, Copy, Default)]
pub struct DailyLimits {
    pub for_person: Option<u32>,
    pub for_channel: Option<u32>,
}

impl Admission {
    pub fn admits(&self, ids: &[&str]) -> bool {
        self.is_open || is_listed(&self.allowed_people, ids)
    }

    pub fn may_use_outside_servers(&self, ids: &[&str]) -> bool {
        is_listed(&self.tool_people, ids)
    }

    /// The defaults hold only for strangers, so strangers cannot use up the owner's day.
    pub fn allowance(&self, ids: &[&str], limits: DailyLimits) -> Allowance {
        let is_stranger = !is_listed(&self.allowed_people, ids);
        let limit = |set: Option<u32>, default| {
            set.or(is_stranger.then_some(default)).filter(|messages| *messages > 0)
        };
        Allowance {
            for_person: limit(limits.for_person, DEFAULT_PERSON_MESSAGES),
            for_channel: limit(limits.for_channel, DEFAULT_CHANNEL_MESSAGES),
        }
    }
}

fn is_listed(list: &[String], ids: &[&str]) -> bool {
    list.iter().any(|listed| ids.contains(&listed.as_str()))
}

pub fn refusal_of_stranger(person: &str) -> String {
    format!("This bot is private. Its owner can let you in by your id, {person}.")
}

pub fn refusal_for(spent: AllowanceSpent) -> &'static str {
    match spent {
        AllowanceSpent::ByPerson => {
            "You have reached today's limit of messages. It starts again at midnight UTC."
        }
        AllowanceSpent::ByChannel => {
            "This bot has reached today's limit of messages. It starts again at midnight UTC."
        }
    }
}
