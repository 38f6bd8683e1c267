//! `stdio`: the same server for one rider. Standard output carries the protocol and nothing else.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::Args;
use rmcp::{ServiceExt, service::ServerInitializeError, transport};

use super::service::{ServiceFlags, stop_signal};
use crate::{
    domain::RiderId,
    mcp::{Caller, Server},
    telemetry::traces,
};

#[derive(Args)]
pub struct Stdio {
    #[command(flatten)]
    service: ServiceFlags,
}

impl Stdio {
    pub async fn run(self) -> Result<()> {
        let (stop_signal, _traces) = (stop_signal()?, traces::init("trickbook-mcp")?);
        let store = self.service.store.connect().await?;
        let service = self.service.build(&store);
        let rider = self.service.dev_user_id.clone().or(RiderId::parse("local")?);
        let caller = Arc::new(Caller::new(rider, service.parts.offer.clone()));
        let conversation = async {
            match Server::new(service.clone(), caller).serve(transport::stdio()).await {
                Ok(running) => Ok(running.waiting().await.map(drop)?),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                // rmcp's message would quote the request.
                Err(_) => {
                    Err(anyhow!("the client did not open with initialize or a 2026-07-28 request"))
                }
            }
        };
        tokio::select! {
            error = self.service.start(&service, &store) => return Err(error),
            ended = conversation => ended?,
            () = stop_signal => {}
        }
        service.finish().await;
        Ok(())
    }
}
