//! Linking a chat to an account. The account makes a one-time code, and the chat presents it.
//!
//! A link moves no data. It only changes whom the chat's calls are for, until it ends.

use jiff::Timestamp;

use super::secrets::{code_id, new_code};
use crate::{
    domain::{Code, Failure, Result, RiderId, Scope, limits::LINK_GUESS_WINDOW},
    records::credentials::{CredentialSession, Link, LinkCode, LinkGuesses, LinkTerms, Token},
    store::{Change, Staged, Store},
};

const LINKS_LOCK: &str = "mcp:links";
/// A further code takes the place of the account's oldest.
const MAX_CODES_PER_ACCOUNT: usize = 5;
const MAX_WRONG_GUESSES: i32 = 5;

pub struct IssuedCode {
    pub code: String,
    pub expires_at: Timestamp,
}

/// A chat's attempt to use a code.
pub struct CodeUse<'a> {
    pub chat: &'a RiderId,
    pub code: &'a str,
    /// The most that whoever speaks for the chat may do.
    pub max_scope: Scope,
    /// Without this, the chat only learns what the code offers, and the code stays unused.
    pub is_confirmed: bool,
}

/// `token_id` names the personal token that asks, if one does.
pub async fn issue_code(
    store: &Store,
    account: &RiderId,
    scope: Scope,
    token_id: Option<&str>,
) -> Result<IssuedCode> {
    refuse_public_rider(account)?;
    let code = new_code()?;
    let token_id = token_id.map(str::to_owned);
    let terms = LinkTerms { account: account.clone(), scope, token_id, ends_at: None };
    let work = |session| stage_code(session, &code, terms.clone());
    let expires_at = CredentialSession::transact(store, account.as_str(), work).await?;
    Ok(IssuedCode { code, expires_at })
}

async fn stage_code(
    session: CredentialSession,
    code: &str,
    mut terms: LinkTerms,
) -> Result<Staged<Timestamp>> {
    // A replica honours a revoked token for some seconds, and a link from it would last.
    if let Some(token_id) = &terms.token_id {
        let token: Option<Token> = session.by_id(token_id).await?;
        let revoked = || Failure::new(Code::Unauthenticated, "The token has been revoked.");
        terms.ends_at = token.ok_or_else(revoked)?.expires_at();
    }

    let earlier: Vec<LinkCode> = session.owned_by(&terms.account).await?;
    let surplus = earlier.into_iter().rev().skip(MAX_CODES_PER_ACCOUNT - 1);
    let mut changes: Vec<_> = surplus.filter_map(LinkCode::into_deletion).collect();
    let record = LinkCode::new(&code_id(code), &terms);
    let expires_at = record.expires_at();
    changes.extend(record.into_change());
    Ok(Staged { changes, output: expires_at })
}

/// Returns the terms that the chat is offered, or is now linked on. It is safe to repeat.
pub async fn use_code(store: &Store, attempt: &CodeUse<'_>) -> Result<LinkTerms> {
    refuse_public_rider(attempt.chat)?;
    let work = |session| stage_code_use(session, attempt);
    let terms = CredentialSession::transact(store, LINKS_LOCK, work).await?;
    terms.ok_or_else(|| Failure::not_found("That code is wrong, used or expired.", Vec::new()))
}

/// A wrong code gives `None` and not a failure, so that the count of guesses is committed.
async fn stage_code_use(
    session: CredentialSession,
    attempt: &CodeUse<'_>,
) -> Result<Staged<Option<LinkTerms>>> {
    let CodeUse { chat, code, max_scope, is_confirmed } = *attempt;
    let code_id = code_id(code);
    let earlier_link: Option<Link> = session.by_id(chat.as_str()).await?;
    if let Some(link) = &earlier_link
        && let Some(terms) = link.terms()
    {
        if link.is_from_code(&code_id) {
            return Ok(Staged { changes: Vec::new(), output: Some(terms) });
        }
        return Err(Failure::conflict("This chat is linked already. Send /unlink first."));
    }

    let guesses = session.by_id(chat.as_str()).await?;
    let mut guesses = guesses.unwrap_or_else(|| LinkGuesses::new(chat));
    if guesses.count() >= MAX_WRONG_GUESSES {
        let minutes = LINK_GUESS_WINDOW.as_secs() / 60;
        let message = format!("Too many wrong codes. Try again in {minutes} minutes.");
        return Err(Failure::new(Code::RateLimited, message));
    }
    let record: Option<LinkCode> = session.by_id(&code_id).await?;
    let Some(mut terms) = record.as_ref().and_then(LinkCode::terms) else {
        guesses.add_one();
        return Ok(Staged { changes: Vec::from_iter(guesses.into_change()), output: None });
    };
    if terms.account == *chat {
        return Err(Failure::invalid("That code is for this chat's own account."));
    }
    terms.scope = terms.scope.min(max_scope);

    let mut changes = Vec::new();
    if is_confirmed {
        changes.extend(record.and_then(LinkCode::into_deletion));
        changes.extend(earlier_link.and_then(Link::into_deletion));
        changes.extend(Link::new(chat, &code_id, &terms).into_change());
    }
    Ok(Staged { changes, output: Some(terms) })
}

fn refuse_public_rider(rider: &RiderId) -> Result<()> {
    if rider.is_on_public_channel() {
        return Err(Failure::invalid("Bluesky is public, so a rider there can never be linked."));
    }
    Ok(())
}

/// The terms of a chat's link, if it has one.
pub async fn of_chat(store: &Store, chat: &RiderId) -> Result<Option<LinkTerms>> {
    if chat.is_on_public_channel() {
        return Ok(None);
    }
    let link: Option<Link> = CredentialSession::open(store).by_id(chat.as_str()).await?;
    Ok(link.and_then(|link| link.terms()))
}

/// The links to an account that are in force, oldest first.
pub async fn to_account(store: &Store, account: &RiderId) -> Result<Vec<Link>> {
    let mut links: Vec<Link> = CredentialSession::open(store).owned_by(account).await?;
    links.retain(|link| link.terms().is_some());
    Ok(links)
}

/// Ends a chat's link if `may_end` agrees to its terms, and returns those terms.
pub async fn end(
    store: &Store,
    chat: &str,
    may_end: impl Fn(&LinkTerms) -> bool,
) -> Result<Option<LinkTerms>> {
    let may_end = &may_end;
    let work = |session: CredentialSession| async move {
        let link: Option<Link> = session.by_id(chat).await?;
        let terms = link.as_ref().and_then(Link::terms).filter(may_end);
        let ended = link.filter(|_| terms.is_some());
        Ok(Staged { changes: Vec::from_iter(ended.and_then(Link::into_deletion)), output: terms })
    };
    CredentialSession::transact(store, LINKS_LOCK, work).await
}

/// Ends everybody's links and unused codes. Returns how many links there were.
pub async fn end_all(store: &Store) -> Result<usize> {
    let codes: Vec<LinkCode> = CredentialSession::everyones(store).await?;
    for code in &codes {
        let work = |session: CredentialSession| async move {
            let code: Option<LinkCode> = session.by_id(code.id()).await?;
            let changes: Vec<Change> = Vec::from_iter(code.and_then(LinkCode::into_deletion));
            Ok(Staged { changes, output: () })
        };
        CredentialSession::transact(store, LINKS_LOCK, work).await?;
    }
    let links: Vec<Link> = CredentialSession::everyones(store).await?;
    let mut ended = 0;
    for link in &links {
        ended += usize::from(end(store, link.id(), |_| true).await?.is_some());
    }
    Ok(ended)
}
