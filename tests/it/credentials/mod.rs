//! The credentials that the service issues itself.

mod links;
mod tokens;
