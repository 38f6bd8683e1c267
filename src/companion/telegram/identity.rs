//! Making sure, before anyone is served, that the service will keep people apart.

use anyhow::{Result, bail, ensure};

use crate::{
    client::Endpoint,
    companion::{
        servers::{Link, PROFILE, Route},
        span::Span,
    },
};

const ADVICE: &str = "run the service with MCP_AUTH=header, and give both the same MCP_USER_HEADER";

pub async fn check(endpoint: &Endpoint) -> Result<()> {
    ensure!(
        endpoint.token.is_none(),
        "with MCP_TOKEN, everyone on Telegram would be that token's rider; unset it, and {ADVICE}"
    );
    // In header mode, `null` is nobody and any other name is a rider.
    match (has_rider(endpoint, "null").await?, has_rider(endpoint, "tg-0").await?) {
        (Some(true), _) => {
            bail!("the service would take everyone on Telegram for one rider; {ADVICE}")
        }
        (_, Some(false)) => bail!("the service does not take its rider from our header; {ADVICE}"),
        _ => Ok(()),
    }
}

/// `None` if the service offers nothing that belongs to a rider.
async fn has_rider(endpoint: &Endpoint, rider: &str) -> Result<Option<bool>> {
    let link = Link::ours(Route::Service { endpoint: endpoint.clone(), rider: rider.into() });
    if let Err(fault) = link.tools(&Span::default()).await {
        bail!("telegram needs a running service with MCP_AUTH=header, and no token: {fault}");
    }
    for resource in [PROFILE, "trickbook://rider/lists"] {
        match link.read(resource, &Span::default()).await {
            Ok(_) => return Ok(Some(true)),
            Err(fault) if fault.code() == Some("unauthenticated") => return Ok(Some(false)),
            // Its toolset is turned off.
            Err(fault) if fault.code() == Some("invalid_argument") => {}
            Err(fault) => bail!("cannot tell how the service identifies riders: {fault}"),
        }
    }
    Ok(None)
}
