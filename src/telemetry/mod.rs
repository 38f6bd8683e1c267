//! Logs, metrics and traces. None of them ever holds a rider's id, a rider's text or a secret.

mod call;
pub mod logs;
pub mod metrics;
pub mod traces;

pub use call::CallRecord;
