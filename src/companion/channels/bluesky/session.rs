//! The bot's login: made once, saved, and refreshed when its token expires.
//!
//! Bluesky allows few logins a day, so the password is used only when no saved token is taken.

use std::time::Duration;

use anyhow::Result;
use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use url::Url;

use super::xrpc::{XrpcError, answer_to, method_url};
use crate::companion::{threads::AccountStore, web::client_without_redirects};

const TIMEOUT: Duration = Duration::from_secs(30);

pub struct BlueskyCredentials {
    pub service: Url,
    pub handle: String,
    pub app_password: String,
}

pub struct BlueskySession {
    pub http: reqwest::Client,
    pub store: AccountStore,
    credentials: BlueskyCredentials,
    /// It is locked during a renewal, so that requests which fail together renew once.
    login: Mutex<Option<Login>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Login {
    did: String,
    access_jwt: String,
    refresh_jwt: String,
    #[serde(default)]
    did_doc: Value,
}

impl BlueskySession {
    pub fn new(credentials: BlueskyCredentials, store: AccountStore) -> Result<Self> {
        let http = client_without_redirects(TIMEOUT)?;
        Ok(Self { http, store, credentials, login: Mutex::default() })
    }

    /// The bot's own id.
    pub async fn did(&self) -> Result<String, XrpcError> {
        Ok(self.login_other_than(None).await?.did)
    }

    pub async fn query<T: DeserializeOwned>(
        &self,
        method: &str,
        parameters: &[(&str, &str)],
    ) -> Result<T, XrpcError> {
        let request = |mut url: Url| {
            url.query_pairs_mut().extend_pairs(parameters);
            self.http.get(url)
        };
        self.call(method, request).await
    }

    /// Sends what `request` makes for the method's address, and again if the token has expired.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        request: impl Fn(Url) -> RequestBuilder,
    ) -> Result<T, XrpcError> {
        let attempt = |login: &Login| {
            let server = data_server(&self.credentials.service, &login.did_doc);
            answer_to(request(method_url(&server, method)).bearer_auth(&login.access_jwt))
        };
        let login = self.login_other_than(None).await?;
        match attempt(&login).await {
            Err(error) if error.is_about_token() => {
                attempt(&self.login_other_than(Some(&login)).await?).await
            }
            outcome => outcome,
        }
    }

    async fn login_other_than(&self, expired: Option<&Login>) -> Result<Login, XrpcError> {
        let is_usable = |login: &Login| expired.is_none_or(|it| it.access_jwt != login.access_jwt);
        let mut current = self.login.lock().await;
        if let Some(login) = current.clone().filter(is_usable) {
            return Ok(login);
        }
        // Another replica may have renewed it.
        let name = format!("login {} {}", self.credentials.service, self.credentials.handle);
        let saved: Option<Login> = self.store.get(&name).await.map_err(XrpcError::unavailable)?;
        if let Some(login) = saved.clone().filter(is_usable) {
            return Ok(current.insert(login).clone());
        }

        let login = current.insert(self.renew(saved.as_ref().or(expired)).await?);
        if let Err(cause) = self.store.put(&name, login).await {
            tracing::warn!(%cause, "the login could not be saved");
        }
        Ok(login.clone())
    }

    /// No failure here is the fault of the request that needed the login, so none is `Refused`.
    async fn renew(&self, old: Option<&Login>) -> Result<Login, XrpcError> {
        let BlueskyCredentials { service, handle, app_password } = &self.credentials;
        let post = |method| self.http.post(method_url(service, method));
        let for_now = |error: XrpcError| XrpcError::Unavailable {
            cause: format!("cannot log in just now: {error}"),
            retry_after: error.retry_after(),
        };
        if let Some(old) = old {
            let refresh = post("com.atproto.server.refreshSession").bearer_auth(&old.refresh_jwt);
            match answer_to(refresh).await {
                Err(error) if error.has_status(&[400, 401]) => {}
                refreshed => return refreshed.map_err(for_now),
            }
        }

        tracing::info!("logging in to Bluesky");
        let body = json!({ "identifier": handle, "password": app_password });
        match answer_to(post("com.atproto.server.createSession").json(&body)).await {
            Err(error) if error.has_status(&[400, 401, 404]) => {
                Err(XrpcError::LoginRefused { name: error.to_string() })
            }
            created => created.map_err(for_now),
        }
    }
}

/// bsky.social logs people in, and names the one of Bluesky's hosts that has their data. The token
/// goes to no other address that an answer names.
fn data_server(service: &Url, did_document: &Value) -> Url {
    let services = did_document.get("service").and_then(Value::as_array).into_iter().flatten();
    let mut named = services
        .filter(|entry| entry.get("id").is_some_and(|id| id == "#atproto_pds"))
        .filter_map(|entry| Url::parse(entry.get("serviceEndpoint")?.as_str()?).ok());
    let is_blueskys = |url: &Url| {
        let is_its_host = url.host_str().is_some_and(|host| host.ends_with(".host.bsky.network"));
        service.host_str() == Some("bsky.social") && url.scheme() == "https" && is_its_host
    };
    named.find(is_blueskys).unwrap_or_else(|| service.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_follows_an_answer_only_to_blueskys_own_hosts() {
        let (entry, own) = ("https://bsky.social/", "https://morel.us-east.host.bsky.network/");
        for (service, named, used) in [
            (entry, own, own),
            (entry, "http://morel.us-east.host.bsky.network/", entry),
            (entry, "https://host.bsky.network.example/", entry),
            ("https://pds.example/", own, "https://pds.example/"),
        ] {
            let document =
                json!({ "service": [{ "id": "#atproto_pds", "serviceEndpoint": named }] });
            assert_eq!(data_server(&service.parse().unwrap(), &document).as_str(), used);
        }
    }
}
