//! The webhook: Meta's handshake, and its signed deliveries, which are stored before the answer.

use std::sync::Arc;

use anyhow::Result;
use axum::{
    Router,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header::X_CONTENT_TYPE_OPTIONS},
    response::IntoResponse,
    routing::get,
};
use data_encoding::HEXLOWER_PERMISSIVE;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::form_urlencoded;

use super::{api::explain, delivery::Delivery};
use crate::{
    companion::{
        channels::{admin, bot::Inbox},
        health::ChannelEvent,
    },
    serving::{self, BodyError, read_body},
};

/// Meta sends no more than this.
const MAX_DELIVERY_BYTES: usize = 3 << 20;

pub struct Webhook {
    pub inbox: Inbox,
    pub app_secret: String,
    pub verify_token: String,
    pub phone_number_id: String,
}

/// Meta tries again, for up to seven days, after any answer but 200.
type WebhookRefusal = (StatusCode, &'static str);

impl Webhook {
    /// Each connection has a task of its own, so that no turn can hold up an answer.
    pub async fn serve(self, listener: TcpListener) -> Result<()> {
        let probes = admin::probes(self.inbox.health().clone());
        let router = Router::new()
            .route("/webhook", get(handshake).post(take_delivery))
            .with_state(Arc::new(self))
            .merge(probes);
        let webhook_url = format!("http://{}/webhook", listener.local_addr()?);
        tracing::info!(webhook_url, "waiting for WhatsApp");
        let never = CancellationToken::new();
        Ok(tokio::spawn(serving::serve(listener, router, admin::IDLE_TIMEOUT, never)).await?)
    }

    /// The comparison takes constant time.
    fn has_signed(&self, body: &[u8], signature: &[u8]) -> bool {
        let mac = Hmac::<Sha256>::new_from_slice(self.app_secret.as_bytes());
        mac.is_ok_and(|mac| mac.chain_update(body).verify_slice(signature).is_ok())
    }

    async fn store(&self, delivery: Delivery) -> Result<()> {
        for message in delivery.messages {
            self.inbox.store(message).await?;
        }
        for code in delivery.failures {
            self.inbox.health().record(ChannelEvent::Undelivered);
            tracing::warn!(cause = code.map(explain), "WhatsApp could not deliver a message");
        }
        if delivery.is_for_other_numbers {
            tracing::warn!("passed over a delivery that is not for WHATSAPP_PHONE_NUMBER_ID");
        }
        Ok(())
    }

    fn refuse(&self, status: StatusCode, reason: &'static str) -> WebhookRefusal {
        self.inbox.health().record(ChannelEvent::ReceiveRefused);
        tracing::info!(status = status.as_u16(), reason, "refused");
        (status, reason)
    }

    fn refuse_body(&self, error: BodyError) -> WebhookRefusal {
        let (status, reason) = match error {
            BodyError::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "The body is too large."),
            BodyError::TooSlow => (StatusCode::REQUEST_TIMEOUT, "The body came too slowly."),
            BodyError::BrokenOff => (StatusCode::BAD_REQUEST, "The body broke off."),
            BodyError::TooManyLargeOnes => {
                (StatusCode::SERVICE_UNAVAILABLE, "Too many large requests.")
            }
        };
        self.refuse(status, reason)
    }
}

async fn handshake(
    State(webhook): State<Arc<Webhook>>,
    uri: Uri,
) -> Result<impl IntoResponse, WebhookRefusal> {
    let parameter = |wanted: &str| {
        let mut parameters = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let found = parameters.find(|(name, _)| name == wanted);
        found.map(|(_, value)| value.into_owned()).unwrap_or_default()
    };
    // The time that it takes to compare two digests says nothing of the token.
    let knows_token =
        Sha256::digest(parameter("hub.verify_token")) == Sha256::digest(&webhook.verify_token);
    if !knows_token || parameter("hub.mode") != "subscribe" {
        let reason = "This is not a subscription with the right verify token.";
        return Err(webhook.refuse(StatusCode::FORBIDDEN, reason));
    }
    Ok(([(X_CONTENT_TYPE_OPTIONS, "nosniff")], parameter("hub.challenge")))
}

async fn take_delivery(
    State(webhook): State<Arc<Webhook>>,
    headers: HeaderMap,
    body: Body,
) -> Result<(), WebhookRefusal> {
    let Some(signature) = signature_in(&headers) else {
        return Err(webhook.refuse(StatusCode::UNAUTHORIZED, "The delivery is not signed."));
    };
    let body = read_body(body, MAX_DELIVERY_BYTES).await;
    let body = body.map_err(|error| webhook.refuse_body(error))?;
    if !webhook.has_signed(&body, &signature) {
        let reason = "The delivery is not signed with this app's secret.";
        return Err(webhook.refuse(StatusCode::UNAUTHORIZED, reason));
    }
    let Some(delivery) = Delivery::parse(&body, &webhook.phone_number_id) else {
        return Err(webhook.refuse(StatusCode::BAD_REQUEST, "The body is not a delivery."));
    };

    let stored = webhook.store(delivery).await;
    webhook.inbox.health().record_receive(stored.is_ok());
    stored.map_err(|cause| {
        tracing::warn!(%cause, "a delivery could not be stored, and will come again");
        (StatusCode::SERVICE_UNAVAILABLE, "The delivery could not be stored.")
    })
}

fn signature_in(headers: &HeaderMap) -> Option<Vec<u8>> {
    let hex = headers.get("x-hub-signature-256")?.as_bytes().strip_prefix(b"sha256=")?;
    HEXLOWER_PERMISSIVE.decode(hex).ok()
}
