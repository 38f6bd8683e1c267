//! The tools for what is remembered of a rider.

mod forget_user_info;
mod recall_user_info;
mod remember_user_info;

use super::prelude::Tool;

pub const TOOLS: &[fn() -> Tool] =
    &[remember_user_info::tool, recall_user_info::tool, forget_user_info::tool];
