//! The companion, against the real service, a scripted model and a stand-in for Telegram.

mod chat;
mod crashes;
mod model_faults;
mod outside;
mod rig;
mod telegram;
mod traces;
