//! From a URI, which may have been written for another program, to a client that keeps our
//! guarantees.

use std::{sync::Arc, time::Duration};

use mongodb::{
    Client,
    error::{Error, ErrorKind},
    options::{ClientOptions, ConnectionString, ReadPreference, WriteConcern},
};

use super::Mongo;
use crate::{
    domain::{Failure, Result},
    store::schema::Schema,
};

/// The sweeper tells our transactions from other programs' by this name.
pub const APP_NAME: &str = "trickbook-mcp";
const SERVER_SELECTION_TIMEOUT: Duration = Duration::from_secs(3);
const DEFAULT_POOL_SIZE: u32 = 64;
/// Servers announce an election at once, whatever this is. At the driver's 10 seconds, heartbeats
/// alone would be most of an idle replica's traffic.
const DEFAULT_HEARTBEAT: Duration = Duration::from_secs(60);
/// Node's driver takes these options and ours refuses them. Our calls have their own deadline, and
/// a server uses compression only with a client that asks for it.
const IGNORED_OPTIONS: [&str; 4] =
    ["timeoutms", "sockettimeoutms", "compressors", "zlibcompressionlevel"];

impl Mongo {
    pub async fn open(uri: &str, database: &str, schema: &'static Schema) -> Result<Self> {
        let uri = without_ignored_options(uri);
        let unusable_uri = |error| explain_unusable_uri(&uri, &error);
        let mut options = ClientOptions::parse(&uri).await.map_err(unusable_uri)?;
        options.app_name = Some(APP_NAME.into());
        options.selection_criteria = Some(ReadPreference::Primary.into());
        options.read_concern = None;
        options.write_concern = Some(WriteConcern::majority());
        options.server_selection_timeout = Some(SERVER_SELECTION_TIMEOUT);
        options.max_pool_size.get_or_insert(DEFAULT_POOL_SIZE);
        options.heartbeat_freq.get_or_insert(DEFAULT_HEARTBEAT);

        let hosts: Vec<_> = options.hosts.iter().map(ToString::to_string).collect();
        let client = Client::with_options(options).map_err(unusable_uri)?;
        Ok(Self {
            database: client.database(database),
            schema,
            description: format!("MongoDB database {database} at {}", hosts.join(",")).into(),
            deployment: Arc::default(),
            activity: Arc::default(),
            setup_needed: Arc::default(),
        })
    }
}

/// The driver's own message is left out, because it may quote the URI and so the password.
fn explain_unusable_uri(uri: &str, error: &Error) -> Failure {
    if let Some(option) = refused_option(uri) {
        return Failure::internal(format!(
            "the MongoDB URI (MONGODB_URI) has the option {option}, which is unknown to our driver \
             or has a value that it refuses"
        ));
    }
    Failure::internal(match *error.kind {
        ErrorKind::DnsResolve { .. } => {
            "the host in the MongoDB URI (MONGODB_URI) could not be found in DNS"
        }
        ErrorKind::InvalidTlsConfig { .. } | ErrorKind::Io(_) => {
            "a file that the MongoDB URI (MONGODB_URI) names in tlsCAFile or tlsCertificateKeyFile \
             cannot be read, or is not PEM"
        }
        _ => {
            "the MongoDB URI (MONGODB_URI) is malformed; it looks like \
             mongodb://user:password@host:27017/?replicaSet=rs0, with the password percent-encoded"
        }
    })
}

/// The name of the option from which on the driver refuses the URI.
fn refused_option(uri: &str) -> Option<&str> {
    let (address, options) = uri.split_once('?')?;
    // With an `@` still to come, the `?` may be part of a password.
    if options.contains('@') || ConnectionString::parse(address).is_err() {
        return None;
    }
    let mut options: Vec<_> = options.split('&').collect();
    let mut refused = None;
    while ConnectionString::parse(format!("{address}?{}", options.join("&"))).is_err()
        && let Some(last) = options.pop()
    {
        refused = Some(name_of(last));
    }
    refused.filter(|name| !name.is_empty())
}

fn name_of(option: &str) -> &str {
    option.split_once('=').map_or(option, |(name, _)| name)
}

fn without_ignored_options(uri: &str) -> String {
    let Some((address, options)) = uri.split_once('?') else { return uri.to_owned() };
    let is_ignored =
        |option: &str| IGNORED_OPTIONS.contains(&name_of(option).to_ascii_lowercase().as_str());
    let kept: Vec<_> = options.split('&').filter(|option| !is_ignored(option)).collect();
    if kept.is_empty() { address.to_owned() } else { format!("{address}?{}", kept.join("&")) }
}
