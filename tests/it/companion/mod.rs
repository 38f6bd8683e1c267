//! The companion, against the real service, a scripted model and stand-ins for the channels.

mod allowances;
mod bluesky;
mod budget;
mod chat;
mod conversations;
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
mod whatsapp_replies;
mod whatsapp_webhook;
mod wiping;
