//! `mcp_link_codes`: the one-time codes that have yet to be used. A code's id is its hash.

use bson::doc;
use jiff::Timestamp;

use super::{link::LinkTerms, session::CredentialKind};
use crate::{
    domain::limits::LINK_CODE_LIFE,
    records::{
        collections::Collection,
        record::{Record, RecordKind},
    },
    store::{Fields, date_value},
};

pub enum LinkCodeKind {}
pub type LinkCode = Record<LinkCodeKind>;

impl RecordKind for LinkCodeKind {
    const COLLECTION: Collection = Collection::LinkCodes;
}

impl CredentialKind for LinkCodeKind {}

impl LinkCode {
    pub fn new(id: &str, terms: &LinkTerms) -> Self {
        let mut document = doc! { "_id": id, "createdAt": date_value(Timestamp::now()) };
        terms.add_to(&mut document);
        Self::inserted(document)
    }

    pub fn expires_at(&self) -> Timestamp {
        self.document().instant("createdAt").unwrap_or_default() + LINK_CODE_LIFE
    }

    /// `None` once the code has expired. The store deletes it only some minutes later.
    pub fn terms(&self) -> Option<LinkTerms> {
        let is_live = self.expires_at() > Timestamp::now();
        LinkTerms::read(self.document()).filter(|terms| is_live && terms.is_in_force())
    }

    pub fn is_from_token(&self, token_id: &str) -> bool {
        self.document().get_str("tokenId").is_ok_and(|stored| stored == token_id)
    }
}
