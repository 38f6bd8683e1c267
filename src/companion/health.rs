//! How a channel is doing in this process, as metrics and as a line for a person.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use jiff::SignedDuration;
use metrics::{Counter, counter, describe_counter, describe_gauge, gauge};
use strum::{EnumCount, VariantArray};

pub struct ChannelHealth {
    channel: &'static str,
    state: Mutex<HealthState>,
}

#[derive(Clone, Copy, Default)]
pub struct HealthState {
    pub phase: BotPhase,
    /// Another replica polls the channel.
    pub is_on_standby: bool,
    /// The last attempt failed. It is the same for the next.
    pub is_receiving_down: bool,
    pub is_sending_down: bool,
    last_received: Option<Instant>,
    counts: [u64; ChannelEvent::COUNT],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BotPhase {
    #[default]
    Starting,
    Ready,
    Draining,
}

#[derive(Clone, Copy, EnumCount, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ChannelEvent {
    /// A poll or a delivery went well, whether or not it held a message.
    Received,
    ReceiveFailed,
    /// A request to a webhook was not the channel's own, or was malformed.
    ReceiveRefused,
    MessageStored,
    TurnAnswered,
    /// The model gave no answer.
    TurnFailed,
    Sent,
    SendPostponed,
    SendRejected,
    /// The channel took a message, and said later that it did not arrive.
    Undelivered,
}

impl ChannelHealth {
    pub fn new(channel: &'static str) -> Self {
        describe_counter!("trickbook_channel_events_total", "What a bot has received and sent.");
        describe_gauge!("trickbook_channel_up", "0 if the last attempt in a direction failed.");
        let health = Self { channel, state: Mutex::default() };
        // Prometheus takes a rate from two samples, so it would miss a counter's first event.
        for event in ChannelEvent::VARIANTS {
            health.counter_of(*event).increment(0);
        }
        health
    }

    pub fn record_receive(&self, has_succeeded: bool) {
        self.record(match has_succeeded {
            true => ChannelEvent::Received,
            false => ChannelEvent::ReceiveFailed,
        });
    }

    pub fn record(&self, event: ChannelEvent) {
        self.counter_of(event).increment(1);
        let mut state = self.lock();
        if let Some(count) = state.counts.get_mut(event as usize) {
            *count += 1;
        }
        match event {
            ChannelEvent::Received => {
                state.is_receiving_down = false;
                state.last_received = Some(Instant::now());
            }
            ChannelEvent::ReceiveFailed => state.is_receiving_down = true,
            ChannelEvent::Sent => state.is_sending_down = false,
            ChannelEvent::SendPostponed => state.is_sending_down = true,
            _ => {}
        }
    }

    /// A bot that is told to stop while it starts never becomes ready.
    pub fn enter(&self, phase: BotPhase) {
        let mut state = self.lock();
        state.phase = state.phase.max(phase);
    }

    pub fn set_standby(&self, is_on_standby: bool) {
        let mut state = self.lock();
        state.is_on_standby = is_on_standby;
        state.is_receiving_down = false;
    }

    pub fn state(&self) -> HealthState {
        *self.lock()
    }

    pub fn update_gauges(&self) {
        let HealthState { is_receiving_down, is_sending_down, .. } = self.state();
        for (direction, is_down) in [("receive", is_receiving_down), ("send", is_sending_down)] {
            gauge!("trickbook_channel_up", "channel" => self.channel, "direction" => direction)
                .set(f64::from(!is_down));
        }
    }

    fn counter_of(&self, event: ChannelEvent) -> Counter {
        let event: &str = event.into();
        counter!("trickbook_channel_events_total", "channel" => self.channel, "event" => event)
    }

    fn lock(&self) -> MutexGuard<'_, HealthState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl HealthState {
    pub fn summary(&self) -> String {
        let receiving = match self.last_received {
            _ if self.is_on_standby => "on standby while another replica polls".to_owned(),
            _ if self.is_receiving_down => "failing to receive".to_owned(),
            Some(time) => format!("last heard from {} ago", time_since(time)),
            None => "not yet heard from".to_owned(),
        };
        let sending = if self.is_sending_down { ", failing to send" } else { "" };
        let count =
            |event: ChannelEvent| self.counts.get(event as usize).copied().unwrap_or_default();
        format!(
            "{receiving}{sending}; {} received, {} sent, {} not delivered, {} requests refused",
            count(ChannelEvent::MessageStored),
            count(ChannelEvent::Sent),
            count(ChannelEvent::SendRejected) + count(ChannelEvent::Undelivered),
            count(ChannelEvent::ReceiveRefused),
        )
    }
}

pub fn time_since(start: Instant) -> String {
    format!("{:#}", SignedDuration::from_secs(start.elapsed().as_secs().cast_signed()))
}
