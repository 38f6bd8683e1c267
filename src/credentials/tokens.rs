//! Issuing, finding and revoking personal and service tokens.

use super::secrets::{self, hash_token, is_issued_token};
use crate::{
    domain::{Failure, Result},
    records::credentials::{CredentialSession, Link, LinkCode, NewToken, Token, TokenHolder},
    store::{Staged, Store},
};

const SERVICE_TOKENS_LOCK: &str = "mcp:service-tokens";

pub struct IssuedToken {
    /// The name by which it is listed and revoked. It signs nobody in.
    pub id: String,
    /// This is the only time that the token itself is known to us.
    pub token: String,
}

pub async fn issue(store: &Store, new: &NewToken) -> Result<IssuedToken> {
    let token = secrets::new_token()?;
    let hashed = hash_token(&token);
    let work = |_| async {
        let record = Token::new(&hashed.id, &hashed.hash, new);
        Ok(Staged { changes: Vec::from_iter(record.into_change()), output: () })
    };
    CredentialSession::transact(store, lock_of(Some(&new.holder)), work).await?;
    Ok(IssuedToken { id: hashed.id, token })
}

/// The record of a token that was issued and has not been revoked. It may have expired.
pub async fn find(store: &Store, token: &str) -> Result<Option<Token>> {
    let hashed = hash_token(token);
    let record: Option<Token> = CredentialSession::open(store).by_id(&hashed.id).await?;
    Ok(record.filter(|record| record.has_hash(&hashed.hash)))
}

/// Oldest first, with those that have expired.
pub async fn list(store: &Store) -> Result<Vec<Token>> {
    CredentialSession::everyones(store).await
}

/// Takes a token's id, or the token itself. Returns how many links ended with it.
pub async fn revoke(store: &Store, id_or_token: &str) -> Result<usize> {
    let id = match id_or_token {
        token if is_issued_token(token) => hash_token(token).id,
        id => id.to_owned(),
    };
    let token = existing_token(&CredentialSession::open(store), &id).await?;
    let holder = token.holder();
    let work = |session| stage_revocation(session, &id);
    CredentialSession::transact(store, lock_of(holder.as_ref()), work).await
}

async fn stage_revocation(session: CredentialSession, id: &str) -> Result<Staged<usize>> {
    let token = existing_token(&session, id).await?;
    let mut changes = Vec::new();
    let mut ended_links = 0;
    if let Some(TokenHolder::Rider(rider)) = token.holder() {
        let links: Vec<Link> = session.owned_by(&rider).await?;
        for link in links.into_iter().filter(|link| link.is_from_token(id)) {
            changes.extend(link.into_deletion());
            ended_links += 1;
        }
        let codes: Vec<LinkCode> = session.owned_by(&rider).await?;
        for code in codes.into_iter().filter(|code| code.is_from_token(id)) {
            changes.extend(code.into_deletion());
        }
    }
    changes.extend(token.into_deletion());
    Ok(Staged { changes, output: ended_links })
}

async fn existing_token(session: &CredentialSession, id: &str) -> Result<Token> {
    let missing = || Failure::not_found("there is no such token; `token list` has the ids", vec![]);
    session.by_id(id).await?.ok_or_else(missing)
}

fn lock_of(holder: Option<&TokenHolder>) -> &str {
    match holder {
        Some(TokenHolder::Rider(rider)) => rider.as_str(),
        Some(TokenHolder::Service(_)) | None => SERVICE_TOKENS_LOCK,
    }
}
