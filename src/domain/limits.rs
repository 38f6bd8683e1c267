//! The limits on what a call may send and a write may store. docs/tools.md states them.
//!
//! None applies to reads, which serve whatever the app has stored, however large.

use std::time::Duration;

/// One HTTP request.
pub const BODY_BYTES: usize = 256 * 1024;
/// The name of a trick or a rider, or the title of a list.
pub const NAME_CHARS: usize = 120;
pub const NOTES_CHARS: usize = 2_000;
pub const FACT_CHARS: usize = 500;
/// An idempotency key.
pub const KEY_CHARS: usize = 255;
/// Any text that has no limit of its own, such as a query.
pub const TEXT_CHARS: usize = 2_000;

/// The totals for names allow this much for each, which is five times a usual trick's.
const MEAN_NAME_BYTES: usize = 60;

pub const TRICKS_PER_CALL: usize = 100;
/// The rows of a pasted list. Their ids still fit in one reply.
pub const ENTRIES_PER_CALL: usize = 200;
pub const TRICKS_PER_LIST: usize = 2_000;
pub const LISTS_PER_RIDER: usize = 500;
pub const OWN_SPOTS_PER_RIDER: usize = 500;
/// Their names, categories and notes. A search for spots indexes all of that afresh.
pub const OWN_SPOTS_BYTES_PER_RIDER: usize = 100_000;
pub const FACTS_PER_RIDER: usize = 1_000;
/// Advice reads them all for injuries. In ASCII, every fact can have the greatest length.
pub const FACTS_BYTES_PER_RIDER: usize = FACTS_PER_RIDER * FACT_CHARS;
/// Some calls read all of a rider's tricks, so this and the next two limits bound what those cost.
pub const TRICKS_PER_RIDER: usize = 6_000;
pub const NAMES_BYTES_PER_RIDER: usize = TRICKS_PER_RIDER * MEAN_NAME_BYTES;
pub const NOTES_BYTES_PER_RIDER: usize = 1_250_000;
/// The landings that outlive lists, and the notes that wait for a trick's next list.
pub const HISTORY_ITEMS_PER_RIDER: usize = 7_000;
pub const NAMES_BYTES_PER_HISTORY: usize = HISTORY_ITEMS_PER_RIDER * MEAN_NAME_BYTES;
/// Deleting a list copies this much into the history, and every later call reads it.
pub const NOTES_BYTES_PER_HISTORY: usize = 250_000;
/// The different names on a rider's lists and in their history. Matching them is half of a call.
pub const NAMES_PER_RIDER: usize = 6_500;

pub const SESSIONS_PER_RIDER: usize = 20_000;
/// The different tricks and spots in one diary. Its summary has a line for each.
pub const NAMES_PER_DIARY: usize = 3_000;
pub const NAMES_BYTES_PER_DIARY: usize = NAMES_PER_DIARY * MEAN_NAME_BYTES;
/// A trick counts once for each session that has it. Deleting a session adds them all up again.
pub const TRICKS_PER_DIARY: u64 = 200_000;
/// A trick or a spot counts once for each year that has it, as it does in the summary.
pub const YEARS_OF_NAMES_PER_DIARY: usize = 20_000;
/// A month's figures are read and written whole.
pub const SESSIONS_PER_MONTH: usize = 2_000;
pub const TRICKS_PER_MONTH: usize = 20_000;
pub const SESSION_MINUTES: u32 = 24 * 60;
/// The landings or the attempts of one trick in one session.
pub const ATTEMPTS_PER_TRICK: u32 = 10_000;

pub const LINK_CODE_LIFE: Duration = Duration::from_secs(10 * 60);
/// The time over which a chat's wrong link codes are counted.
pub const LINK_GUESS_WINDOW: Duration = Duration::from_secs(15 * 60);

/// How long a write can be replayed or undone.
pub const RECEIPT_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
