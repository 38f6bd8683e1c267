//! The tools for a rider's diary of sessions.

mod delete_session;
mod get_sessions;
mod log_session;
mod plan_session;
mod sentences;

use super::prelude::*;

pub const TOOLS: &[fn() -> Tool] =
    &[log_session::tool, get_sessions::tool, delete_session::tool, plan_session::tool];
