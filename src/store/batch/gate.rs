//! Lets one call or batch through at a time, and gathers the calls that arrive meanwhile.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

/// Whoever holds the gate for longer than this no longer keeps others waiting.
const MAX_HOLD: Duration = Duration::from_millis(25);
pub const MAX_BATCH: usize = 32;

pub struct Gate<M> {
    state: Mutex<GateState<M>>,
    /// Signalled when the holder leaves, or a batch is full.
    changed: Notify,
}

struct GateState<M> {
    /// When the current holder's turn ends at the latest.
    held_until: Option<Instant>,
    /// Counts the turns, so that a holder whose turn has ended does not free a later one.
    turn: u64,
    waiting: Vec<M>,
}

/// Holds the gate until it is dropped.
pub struct GatePass<M> {
    gate: Arc<Gate<M>>,
    number: u64,
}

impl<M> Default for Gate<M> {
    fn default() -> Self {
        let state = GateState { held_until: None, turn: 0, waiting: Vec::new() };
        Self { state: Mutex::new(state), changed: Notify::new() }
    }
}

impl<M> Gate<M> {
    /// Gives a turn at once if nobody holds the gate or waits at it.
    pub fn try_enter(self: &Arc<Self>) -> Option<GatePass<M>> {
        let mut state = self.state();
        let is_free = state.waiting.is_empty() && state.busy_until().is_none();
        is_free.then(|| self.begin_turn(&mut state))
    }

    /// Adds a member to the next batch. The first member of each batch gets `true`, and must then
    /// see to it that [`Self::next_batches`] is awaited.
    pub fn join(&self, member: M) -> bool {
        let mut state = self.state();
        state.waiting.push(member);
        if state.waiting.len() == MAX_BATCH {
            self.changed.notify_one();
        }
        state.waiting.len() == 1
    }

    /// Waits for the gate, and takes all who have joined by then. Whoever joins later is in a later
    /// batch, so no member shares work that began before it arrived.
    pub async fn next_batches(self: &Arc<Self>) -> Vec<(Vec<M>, GatePass<M>)> {
        loop {
            let busy_until = {
                let mut state = self.state();
                match state.busy_until() {
                    Some(until) if state.waiting.len() < MAX_BATCH => until,
                    _ => return self.take_batches(&mut state),
                }
            };
            let _ = timeout_at(busy_until, self.changed.notified()).await;
        }
    }

    fn take_batches(self: &Arc<Self>, state: &mut GateState<M>) -> Vec<(Vec<M>, GatePass<M>)> {
        let mut batches = Vec::new();
        while !state.waiting.is_empty() {
            let size = state.waiting.len().min(MAX_BATCH);
            let members = state.waiting.drain(..size).collect();
            batches.push((members, self.begin_turn(state)));
        }
        batches
    }

    fn begin_turn(self: &Arc<Self>, state: &mut GateState<M>) -> GatePass<M> {
        state.turn += 1;
        state.held_until = Some(Instant::now() + MAX_HOLD);
        GatePass { gate: self.clone(), number: state.turn }
    }

    fn state(&self) -> MutexGuard<'_, GateState<M>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<M> GateState<M> {
    fn busy_until(&self) -> Option<Instant> {
        self.held_until.filter(|until| *until > Instant::now())
    }
}

impl<M> Drop for GatePass<M> {
    fn drop(&mut self) {
        let mut state = self.gate.state();
        if state.turn == self.number {
            state.held_until = None;
            if !state.waiting.is_empty() {
                self.gate.changed.notify_one();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn those_who_arrive_during_a_turn_form_the_next_batch() {
        let gate = Arc::new(Gate::default());
        let alone = gate.try_enter().unwrap();
        assert_eq!([gate.join("a"), gate.join("b")], [true, false]);
        drop(alone);
        assert!(gate.try_enter().is_none(), "nobody overtakes those who wait");

        let batches = gate.next_batches().await;
        assert!(gate.join("c"), "a later call starts a later batch");
        assert_eq!(Vec::from_iter(batches.iter().map(|(members, _)| members)), [&["a", "b"]]);
    }

    #[tokio::test]
    async fn a_holder_who_never_leaves_does_not_keep_the_others_out() {
        let gate = Arc::new(Gate::default());
        let _stuck = gate.try_enter().unwrap();
        for member in 0..=MAX_BATCH {
            gate.join(member);
        }
        let sizes: Vec<_> = gate.next_batches().await.iter().map(|(it, _)| it.len()).collect();
        assert_eq!(sizes, [MAX_BATCH, 1]);

        let _stuck_too = gate.try_enter().unwrap();
        gate.join(0);
        assert_eq!(gate.next_batches().await.len(), 1);
    }
}
