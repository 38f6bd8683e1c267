//! What a bot keeps of its own account in a channel, such as its login.
//!
//! It is in the threads' store, so it is as private as they are, and replicas share it.

use anyhow::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    ThreadStoreFlags,
    documents::{ACCOUNTS, ThreadDocument, Writes, find_one},
    location, write_deadline,
};
use crate::store::{CollectionSpec, Store};

pub struct AccountStore {
    store: Store,
    channel: &'static str,
}

#[derive(Serialize, Deserialize)]
struct AccountEntry {
    channel: String,
    key: String,
    json: String,
}

impl ThreadDocument for AccountEntry {
    const COLLECTION: CollectionSpec = ACCOUNTS;

    fn id(&self) -> String {
        self.key.clone()
    }

    fn owner(&self) -> String {
        self.channel.clone()
    }
}

impl AccountStore {
    /// It takes no lock, so a dry run can use the login of a bot that is running.
    pub async fn open(flags: &ThreadStoreFlags, channel: &'static str) -> Result<Self> {
        let location = match flags.mongodb()? {
            Some(mongodb) => mongodb,
            None => flags.sqlite()?,
        };
        Ok(Self { store: location::connect(&location).await?, channel })
    }

    /// An entry that cannot be read as a `T` counts as absent.
    pub async fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let session = self.store.session();
        let entry: Option<AccountEntry> = find_one(&session, &self.key_of(name)).await?;
        Ok(entry.and_then(|entry| serde_json::from_str(&entry.json).ok()))
    }

    pub async fn put(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)?;
        let entry = &AccountEntry { channel: self.channel.into(), key: self.key_of(name), json };
        let saved = self.store.transact("accounts", write_deadline(), |_| async move {
            let mut writes = Writes::default();
            writes.put(entry)?;
            Ok(writes.stage(()))
        });
        Ok(saved.await?)
    }

    fn key_of(&self, name: &str) -> String {
        format!("{}:{name}", self.channel)
    }
}
