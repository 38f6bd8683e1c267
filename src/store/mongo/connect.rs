//! From a URI, which may be the app's own, to a client that keeps our guarantees.

use std::time::Duration;

use mongodb::{
    Client,
    options::{ClientOptions, ReadConcern, ReadPreference, WriteConcern},
};

use super::Mongo;
use crate::domain::{Failure, Result};

/// How the sweeper tells our transactions from the app's.
pub(super) const APP_NAME: &str = "trickbook-mcp";

impl Mongo {
    pub async fn at(uri: &str, database: &str) -> Result<Self> {
        let mut options = ClientOptions::parse(without_timeouts(uri)).await.map_err(unusable)?;
        options.app_name = Some(APP_NAME.into());
        options.selection_criteria = Some(ReadPreference::Primary.into());
        options.read_concern = None::<ReadConcern>;
        options.write_concern = Some(WriteConcern::majority());
        options.server_selection_timeout = Some(Duration::from_secs(3));
        options.max_pool_size.get_or_insert(64);
        let hosts: Vec<_> = options.hosts.iter().map(ToString::to_string).collect();
        Ok(Self {
            description: format!("MongoDB database {database} at {}", hosts.join(",")).into(),
            database: Client::with_options(options).map_err(unusable)?.database(database),
            last_commit: Default::default(),
        })
    }
}

/// The driver's own message may quote the URI, and so the password.
fn unusable(error: mongodb::error::Error) -> Failure {
    Failure::internal(match *error.kind {
        mongodb::error::ErrorKind::DnsResolve { .. } => {
            "the host in the MongoDB URI (MONGODB_URI) could not be found in DNS"
        }
        _ => {
            "the MongoDB URI (MONGODB_URI) is malformed or has an unsupported option; it looks like \
             mongodb://user:password@host:27017/?replicaSet=rs0, with the password percent-encoded"
        }
    })
}

/// Node's driver takes these two options and ours refuses them. Calls have their own deadline.
fn without_timeouts(uri: &str) -> String {
    let Some((address, options)) = uri.split_once('?') else { return uri.to_owned() };
    let is_timeout = |option: &str| {
        let option = option.to_ascii_lowercase();
        option.starts_with("timeoutms=") || option.starts_with("sockettimeoutms=")
    };
    let kept: Vec<_> = options.split('&').filter(|option| !is_timeout(option)).collect();
    if kept.is_empty() { address.to_owned() } else { format!("{address}?{}", kept.join("&")) }
}
