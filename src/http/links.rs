//! The routes by which a chat is linked to an account. docs/identity.md describes them.
//!
//! `/mcp/links` is the account's side, and takes the rider's own credentials. `/mcp/chat-link` is
//! the chat's side, and takes a bot's. Neither side can use the other's routes.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, Request, State},
    http::{HeaderValue, Method, header::CACHE_CONTROL},
    response::{IntoResponse, Response},
    routing::{delete, get, post},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    auth::Principal,
    body, headers,
    refusal::{Refusal, RefusalReason},
    reply,
    state::HttpState,
};
use crate::{
    credentials::links::{self, CodeUse},
    domain::{RiderId, Scope},
    mcp::{Access, Caller},
    records::credentials::LinkTerms,
};

type SharedState = State<Arc<HttpState>>;

/// A request that has passed the checks which all these routes share.
struct LinkRequest {
    principal: Principal,
    body: Bytes,
}

/// A rider who has signed in as themselves.
struct AccountHolder<'a> {
    rider: &'a RiderId,
    scope: Scope,
    token_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewCodeBody {
    scope: Option<Scope>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CodeUseBody {
    code: String,
    #[serde(default)]
    confirm: bool,
}

pub fn router() -> Router<Arc<HttpState>> {
    Router::new()
        .route("/mcp/links", get(list_links))
        .route("/mcp/links/codes", post(make_code))
        .route("/mcp/links/{chat}", delete(end_link))
        .route("/mcp/chat-link", post(use_code).delete(unlink_chat))
}

async fn make_code(State(state): SharedState, request: Request) -> Response {
    answer(&state, request, async |request| {
        let holder = request.account_holder()?;
        let wanted: NewCodeBody = request.parse_body(r#"{"scope": "read"}"#)?;
        let scope = wanted.scope.unwrap_or(holder.scope);
        if scope > holder.scope {
            let message = "A read-only token cannot link a chat for writing.";
            return Err(Refusal::new(RefusalReason::InsufficientScope, message));
        }
        let issued = links::issue_code(&state.store, holder.rider, scope, holder.token_id).await?;
        Ok(json!({
            "code": issued.code,
            "account": holder.rider.as_str(),
            "scope": scope.as_str(),
            "expiresAt": issued.expires_at,
        }))
    })
    .await
}

async fn list_links(State(state): SharedState, request: Request) -> Response {
    answer(&state, request, async |request| {
        let holder = request.account_holder()?;
        let mut listed = Vec::new();
        for link in links::to_account(&state.store, holder.rider).await? {
            let Some(terms) = link.terms() else { continue };
            listed.push(json!({
                "chat": link.id(),
                "scope": terms.scope.as_str(),
                "linkedAt": link.linked_at(),
                "endsAt": terms.ends_at,
            }));
        }
        Ok(json!({ "links": listed }))
    })
    .await
}

async fn end_link(
    State(state): SharedState,
    Path(chat): Path<String>,
    request: Request,
) -> Response {
    answer(&state, request, async |request| {
        let holder = request.account_holder()?;
        // A token may end only a link that it could have made.
        let may_end =
            |terms: &LinkTerms| terms.account == *holder.rider && terms.scope <= holder.scope;
        match links::end(&state.store, &chat, may_end).await? {
            Some(_) => Ok(json!({ "ended": true })),
            None => {
                let message = "This account has no such link, or the token may not end it.";
                Err(Refusal::new(RefusalReason::NotFound, message))
            }
        }
    })
    .await
}

async fn use_code(State(state): SharedState, request: Request) -> Response {
    answer(&state, request, async |request| {
        let (chat, max_scope) = request.chat()?;
        let body: CodeUseBody = request.parse_body(r#"{"code": "…", "confirm": true}"#)?;
        let attempt = CodeUse { chat, code: &body.code, max_scope, is_confirmed: body.confirm };
        let terms = links::use_code(&state.store, &attempt).await?;
        Ok(json!({ "account": terms.account.as_str(), "scope": terms.scope.as_str() }))
    })
    .await
}

async fn unlink_chat(State(state): SharedState, request: Request) -> Response {
    answer(&state, request, async |request| {
        let (chat, _) = request.chat()?;
        let ended = links::end(&state.store, chat.as_str(), |_| true).await?;
        Ok(json!({ "ended": ended.is_some() }))
    })
    .await
}

async fn answer(
    state: &HttpState,
    request: Request,
    handle: impl AsyncFnOnce(LinkRequest) -> Result<Value, Refusal>,
) -> Response {
    let request_id = headers::request_id(request.headers());
    let outcome = match admit(state, request).await {
        Ok(request) => handle(request).await,
        Err(refusal) => Err(refusal),
    };
    let no_store = [(CACHE_CONTROL, HeaderValue::from_static("no-store"))];
    let outcome = match outcome {
        Ok(value) => Ok((no_store, Json(value)).into_response()),
        Err(refusal) => Err(state.auth.with_challenge(refusal, Access::Write)),
    };
    reply::finish(state, request_id, outcome)
}

async fn admit(state: &HttpState, request: Request) -> Result<LinkRequest, Refusal> {
    let (head, body) = request.into_parts();
    state.addressing.check(&head)?;
    let principal = state.auth.authenticate(&head.headers).await?;
    let (Principal::Rider { rider, .. } | Principal::Service { rider, .. }) = &principal else {
        return Err(Refusal::new(RefusalReason::NoToken, "This needs a rider. Sign in."));
    };
    let enabled_tools = state.service.parts.enabled_tools.clone();
    if enabled_tools.read_only && head.method != Method::GET {
        let message = "This service is read-only (MCP_READ_ONLY), so no link can be changed.";
        return Err(Refusal::new(RefusalReason::NotPermitted, message));
    }
    state.service.admit(&Caller::new(Some(rider.clone()), enabled_tools))?;
    Ok(LinkRequest { principal, body: body::read(body).await? })
}

impl LinkRequest {
    fn account_holder(&self) -> Result<AccountHolder<'_>, Refusal> {
        let Principal::Rider { rider, access, token_id } = &self.principal else {
            let message = "Only a rider's own token can manage their links.";
            return Err(Refusal::new(RefusalReason::NotPermitted, message));
        };
        let scope = match access {
            Access::Write => Scope::Write,
            Access::Read => Scope::Read,
            Access::Public => {
                let message = "The token has too little scope.";
                return Err(Refusal::new(RefusalReason::InsufficientScope, message));
            }
        };
        Ok(AccountHolder { rider, scope, token_id: token_id.as_deref() })
    }

    /// The chat's own rider, and the scope of the bot that speaks for it.
    fn chat(&self) -> Result<(&RiderId, Scope), Refusal> {
        match &self.principal {
            Principal::Service { rider, scope } if rider.is_on_channel() => Ok((rider, *scope)),
            _ => {
                let message = "Only a bot's service token, naming a chat's rider, can do this.";
                Err(Refusal::new(RefusalReason::NotPermitted, message))
            }
        }
    }

    /// An empty body counts as an empty object.
    fn parse_body<T: DeserializeOwned>(&self, example: &str) -> Result<T, Refusal> {
        let json: &[u8] = if self.body.is_empty() { b"{}" } else { &self.body };
        serde_json::from_slice(json)
            .map_err(|_| Refusal::bad_request(format!("The body must be JSON such as {example}.")))
    }
}
