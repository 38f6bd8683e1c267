//! One sense's API: where it is, its key, and making a request of it.

use std::time::Duration;

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{
    RequestBuilder, StatusCode,
    header::{HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use crate::companion::{
    live_event::LiveEvent,
    media::{MAX_FILE_BYTES, read_body},
    model::tokens,
    span::Span,
    web::{client_without_redirects, url_under},
};

const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(2);
/// There is room for a file in Base64.
const MAX_ANSWER_BYTES: usize = MAX_FILE_BYTES * 3 / 2;
const DETAIL_TOKENS: usize = 150;

pub struct SenseEndpoint {
    pub model: String,
    base_url: Url,
    /// What the names of its settings start with.
    settings: &'static str,
    key_header: HeaderMap,
    http: reqwest::Client,
}

pub struct SenseError {
    /// In our own words, and so safe to log.
    summary: String,
    /// In the provider's words, which may quote the rider.
    pub(super) detail: String,
    pub(super) status: Option<StatusCode>,
    is_transient: bool,
}

impl SenseError {
    pub(super) fn new(settings: &str, what_happened: &str, detail: &str) -> Self {
        Self {
            summary: format!("the server of {settings}_* {what_happened}"),
            detail: tokens::truncate(detail, DETAIL_TOKENS),
            status: None,
            is_transient: false,
        }
    }

    pub fn warning(&self) -> LiveEvent<'_> {
        LiveEvent::Warning { summary: &self.summary, detail: &self.detail }
    }
}

impl SenseEndpoint {
    pub fn new(
        settings: &'static str,
        base_url: &Url,
        model: &str,
        timeout: Duration,
    ) -> Result<Self> {
        Ok(Self {
            model: model.to_owned(),
            base_url: base_url.clone(),
            settings,
            key_header: HeaderMap::new(),
            http: client_without_redirects(timeout)?,
        })
    }

    pub fn with_key(mut self, header: HeaderName, value: &str) -> Result<Self> {
        let malformed = || format!("the key of {}_* is malformed", self.settings);
        let mut value = HeaderValue::try_from(value).with_context(malformed)?;
        value.set_sensitive(true);
        self.key_header.insert(header, value);
        Ok(self)
    }

    pub fn url(&self, path: &[&str]) -> Url {
        url_under(&self.base_url, path)
    }

    /// `fill` adds the body, once for each attempt. Returns the body of the answer.
    pub async fn post(
        &self,
        url: &Url,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Vec<u8>, SenseError> {
        let attempt =
            || self.send(fill(self.http.post(url.clone()).headers(self.key_header.clone())));
        attempt.retry(RETRIES).when(|error| error.is_transient).await
    }

    /// Fetches an address that the API has handed back, if it is on the API's own server.
    pub async fn get_from_own_server(&self, address: &str) -> Result<Vec<u8>, SenseError> {
        let url = self.base_url.join(address).ok();
        match url.filter(|url| url.origin() == self.base_url.origin()) {
            Some(url) => self.send(self.http.get(url)).await,
            None => Err(self.error("gave an address on another host, which is not fetched", "")),
        }
    }

    pub fn error(&self, what_happened: &str, detail: &str) -> SenseError {
        SenseError::new(self.settings, what_happened, detail)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>, SenseError> {
        let unanswered = |error: reqwest::Error| {
            // The rider has waited long enough for one that timed out.
            let is_transient = !error.is_timeout();
            let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
            SenseError { is_transient, ..self.error("did not answer", &cause) }
        };
        let response = request.send().await.map_err(unanswered)?;
        let status = response.status();
        let body = read_body(response, MAX_ANSWER_BYTES).await.map_err(unanswered)?;
        let body = body.ok_or_else(|| self.error("gave an answer that is too large", ""))?;
        if status.is_success() {
            return Ok(body);
        }
        Err(SenseError {
            status: Some(status),
            is_transient: status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS,
            ..self.error(&format!("answered {status}"), &String::from_utf8_lossy(&body))
        })
    }
}

/// Does one sense's work in a span of its own, which is named after the `sense` and the `model`.
pub async fn in_span<T>(
    parent: &Span,
    sense: &'static str,
    model: &str,
    work: impl AsyncFnOnce(&Span) -> Result<T, SenseError>,
) -> Result<T, SenseError> {
    let span = parent.call(format!("{sense} {model}"));
    span.set("gen_ai.operation.name", sense);
    span.set("gen_ai.request.model", model.to_owned());
    work(&span).await.inspect_err(|_| span.fail("model_error"))
}
