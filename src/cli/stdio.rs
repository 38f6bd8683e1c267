//! `stdio`: the same server for one rider. Standard output carries the protocol and nothing else.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use rmcp::{ServiceExt, service::ServerInitializeError, transport};

use super::{service::ServiceFlags, signal::stop_signal};
use crate::{
    domain::RiderId,
    mcp::{Caller, Server},
    telemetry::traces,
};

#[derive(Args)]
pub struct StdioCommand {
    #[command(flatten)]
    service: ServiceFlags,
}

impl StdioCommand {
    pub async fn run(self) -> Result<()> {
        let stop_signal = stop_signal()?;
        let _traces = traces::init("trickbook-mcp")?;
        let store = self.service.store.connect().await?;
        let _restore_lock = self.service.store.lock_against_restore()?;
        let service = self.service.build(&store);
        let rider = self.service.dev_user_id.clone().or(RiderId::parse("local")?);
        let caller = Arc::new(Caller::new(rider, service.parts.enabled_tools.clone()));
        let server = Server::new(service.clone(), caller);

        tokio::select! {
            error = self.service.run_until_failure(&service, &store) => return Err(error),
            outcome = serve_until_closed(server) => outcome?,
            () = stop_signal => {}
        }
        service.finish().await;
        store.finish_wipe().await;
        Ok(())
    }
}

async fn serve_until_closed(server: Server) -> Result<()> {
    let running = match server.serve(transport::stdio()).await {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        // rmcp's own message would quote the request, which may hold a rider's text.
        Err(_) => bail!("the client did not open with initialize or a 2026-07-28 request"),
    };
    running.waiting().await?;
    Ok(())
}
