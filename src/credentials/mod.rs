//! The rules for the credentials that we issue ourselves: tokens, and the links that let a chat act
//! as a rider's account. No tool reaches any of this, so a model cannot be talked into it.
//!
//! A rider's tokens and codes are made and revoked under that rider's lock, which erasure takes
//! too. Links are made and ended under one lock for everybody, because each concerns two riders.

pub mod links;
mod secrets;
pub mod tokens;

pub use secrets::is_issued_token;
