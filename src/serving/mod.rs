//! What the service and the bots both need of an HTTP server: ports, connections and bodies within
//! limits, and a status page.

mod body;
mod connections;
mod ports;

use axum::response::Html;

pub use body::{BodyError, read_body};
pub use connections::serve;
pub use ports::{listen, listen_for_admin, parse_listen_address};

/// Each name and value must be a number or our own words, as nothing is escaped.
pub fn status_page(rows: &[(&str, String)]) -> Html<String> {
    let mut table = String::new();
    for (name, value) in rows {
        table += &format!("<tr><th>{name}<td>{value}\n");
    }
    Html(include_str!("status.html").replace("<!--ROWS-->", &table))
}
