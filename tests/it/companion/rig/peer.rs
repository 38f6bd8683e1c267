//! The far side of a channel, as the conversations that run on every channel need it.

use std::sync::{Arc, Mutex};

use super::{Hold, Rig, Running};
use crate::support::eventually;

pub trait ChannelPeer: Sized {
    /// Whether the channel takes a key, so that a reply that is sent again shows once.
    const SENDS_ONCE: bool;

    async fn start() -> Self;

    /// It admits persons 1 and 2, and lets person 1 use outside servers where the channel can.
    async fn bot(&self, rig: &Rig, more: &[(&str, &str)]) -> Running;

    fn rider(&self, person: i64) -> String;

    /// If no bot is running, the message reaches the next.
    fn writes(&self, person: i64, text: &str);

    /// Offers every message so far once more, as if each confirmation had been lost.
    fn deliver_again(&self);

    /// The text of each reply so far, oldest first.
    fn sent_to(&self, person: i64) -> Vec<String>;

    fn send_trap(&self) -> &Trap;

    /// All that a person has been sent, once that is at least `count` messages.
    async fn replies(&self, person: i64, count: usize) -> Vec<String> {
        let enough = async || Some(self.sent_to(person)).filter(|sent| sent.len() >= count);
        eventually("a reply", enough).await
    }
}

/// Stops one request to a stand-in, before or after it has its effect.
#[derive(Clone, Default)]
pub struct Trap {
    state: Arc<Mutex<TrapState>>,
}

#[derive(Default)]
struct TrapState {
    next: Option<Hold>,
    is_holding: bool,
}

impl Trap {
    pub fn set(&self, hold: Hold) {
        *self.state.lock().unwrap() = TrapState { next: Some(hold), is_holding: false };
    }

    pub async fn until_holding(&self) {
        let is_holding = async || self.state.lock().unwrap().is_holding.then_some(());
        eventually("the trap", is_holding).await;
    }

    pub async fn around<T>(&self, effect: impl FnOnce() -> T) -> T {
        let hold = self.state.lock().unwrap().next.take();
        match hold {
            None => return effect(),
            Some(Hold::Request) => {}
            Some(_) => drop(effect()),
        }
        self.state.lock().unwrap().is_holding = true;
        std::future::pending().await
    }
}
