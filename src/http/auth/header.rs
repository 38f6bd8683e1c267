//! `MCP_AUTH=header`: a header names the rider, and we believe it.

use axum::http::{HeaderMap, HeaderName};

use super::identity::Principal;
use crate::{
    domain::{RiderId, Scope},
    http::{
        headers::named_rider,
        refusal::{Refusal, RefusalReason},
    },
    mcp::Access,
};

pub struct HeaderAuth {
    pub name: HeaderName,
    /// The rider when the header is absent.
    pub dev_user: Option<RiderId>,
    /// Nobody chose this mode, so it serves only the person at this machine.
    pub is_default: bool,
}

impl HeaderAuth {
    pub(super) fn authenticate(&self, headers: &HeaderMap) -> Result<Principal, Refusal> {
        let is_proxied = is_proxied(headers);
        if is_proxied && self.is_default {
            return Err(Refusal::new(
                RefusalReason::UnexpectedProxy,
                "This request came through a proxy, where anyone could name any rider. Set \
                 MCP_AUTH=token or MCP_AUTH=jwt, or MCP_AUTH=header if the proxy sets the rider's \
                 header itself.",
            ));
        }
        // A stranger who comes through a tunnel must not become the developer's rider.
        let rider = if headers.contains_key(&self.name) || is_proxied {
            named_rider(headers, &self.name)?
        } else {
            self.dev_user.clone()
        };
        Ok(match rider {
            None => Principal::Anonymous,
            // A bot needs no token here, and its chats can be linked all the same.
            Some(rider) if rider.is_on_channel() => {
                Principal::Service { rider, scope: Scope::Write }
            }
            Some(rider) => Principal::Rider { rider, access: Access::Write, token_id: None },
        })
    }
}

fn is_proxied(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| name == "forwarded" || name.as_str().starts_with("x-forwarded-"))
}
