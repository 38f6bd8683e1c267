//! The documents that belong to a rider.

mod list;
mod profile;
mod receipt;
mod row;
mod spot_list;
mod vectors;

pub use list::List;
pub use profile::Profile;
pub use receipt::{NewReceipt, Receipt};
pub use row::{Landing, NewRow, Row, TrickEdit, TrickFields};
pub use spot_list::SpotList;
pub use vectors::Vectors;

/// The only value that the app's validator allows for what a tool made.
const CREATED_BY: &str = "kaori";
