//! Looking up the credentials that are in the store, while a request waits.
//!
//! A token is held for a few seconds. A link is read every time, because a chat's next message
//! must go to the right account on whichever replica gets it.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Semaphore, time::timeout};

use super::{identity::Identity, token_cache::TokenCache};
use crate::{
    catalog::Catalog,
    credentials::{links, tokens},
    domain::{Failure, Result, RiderId, Scope},
    http::refusal::{Refusal, RefusalReason},
    records::credentials::Token,
    store::Store,
};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(4);
/// Anyone can send made-up tokens, and those must leave the store's connections to riders.
const MAX_CONCURRENT_LOOKUPS: usize = 16;

pub struct StoredCredentials {
    store: Store,
    /// Its first load is the sign that the store is ready for use.
    catalog: Catalog,
    tokens: TokenCache,
    lookups: Semaphore,
}

impl StoredCredentials {
    pub fn new(store: Store, catalog: Catalog) -> Self {
        let lookups = Semaphore::new(MAX_CONCURRENT_LOOKUPS);
        Self { store, catalog, tokens: TokenCache::new(), lookups }
    }

    /// `None` if it was never issued, or has been revoked.
    pub(super) async fn token(&self, token: &str) -> Result<Option<Arc<Token>>, Refusal> {
        let cell = self.tokens.cell_for(token);
        if let Some(held) = cell.get() {
            return Ok(held.clone());
        }
        let read = async || {
            let found = self.in_turn(tokens::find(&self.store, token)).await?;
            Ok(found.map(Arc::new))
        };
        // Boxing keeps this large and rare future out of the future of every request.
        Box::pin(in_time(cell.get_or_try_init(read))).await.cloned()
    }

    /// Whom a bot acts for when it names `rider`.
    pub(super) async fn follow_links(
        &self,
        rider: &RiderId,
        scope: Scope,
    ) -> Result<Identity, Refusal> {
        if rider.is_on_channel() {
            let link = in_time(self.in_turn(links::of_chat(&self.store, rider))).await?;
            let (rider, scope) = match link {
                Some(terms) => (terms.account, terms.scope.min(scope)),
                None => (rider.clone(), scope),
            };
            return Ok(Identity { rider: Some(rider), access: scope.into() });
        }

        let links = in_time(self.in_turn(links::to_account(&self.store, rider))).await?;
        let linked_scopes = links.iter().filter_map(|link| link.terms()).map(|terms| terms.scope);
        let Some(widest) = linked_scopes.max() else {
            return Err(Refusal::new(
                RefusalReason::NotPermitted,
                "A service token acts only for tg-, wa- and bsky- riders, and for accounts that \
                 are linked to one.",
            ));
        };
        Ok(Identity { rider: Some(rider.clone()), access: widest.min(scope).into() })
    }

    async fn in_turn<T>(&self, lookup: impl Future<Output = Result<T>>) -> Result<T> {
        self.catalog.loaded().await;
        let _permit = self.lookups.acquire().await.map_err(Failure::internal)?;
        lookup.await
    }
}

/// Whatever goes wrong, the caller's credentials may be good, and they should try again.
async fn in_time<T>(lookup: impl Future<Output = Result<T>>) -> Result<T, Refusal> {
    let cause = match timeout(LOOKUP_TIMEOUT, lookup).await {
        Ok(Ok(found)) => return Ok(found),
        Ok(Err(failure)) => failure.to_string(),
        Err(_) => "the store did not answer in time".to_owned(),
    };
    let message = "Who is calling cannot be checked just now. Try again shortly.";
    Err(Refusal::new(RefusalReason::StoreUnavailable, message).because(cause))
}
