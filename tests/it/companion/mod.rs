//! The companion, against the real service, a scripted model and a stand-in for Telegram.

mod allowances;
mod budget;
mod chat;
mod crashes;
mod extraction;
mod format_1;
mod linking;
mod model_faults;
mod outside;
mod privacy;
mod providers;
mod recall;
mod replicas;
mod reply_forms;
mod rig;
mod schedule;
mod senses;
mod telegram;
mod traces;
