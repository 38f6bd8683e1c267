//! Who is calling, and what is open to them.

use std::{net::IpAddr, sync::OnceLock};

use crate::domain::{Code, Failure, Result, RiderId, Vocabulary};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toolset {
    Catalog,
    Lists,
    Memory,
}

impl Vocabulary for Toolset {
    const TERMS: &'static [(Self, &'static str, &'static [&'static str])] = &[
        (Self::Catalog, "catalog", &["catalogue"]),
        (Self::Lists, "lists", &[]),
        (Self::Memory, "memory", &[]),
    ];
}

impl Toolset {
    /// Names with commas between, or `all`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        match text.trim() {
            "all" => Ok(Self::all().collect()),
            names => names.split(',').map(Self::choose).collect(),
        }
    }
}

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Access {
    Public,
    Read,
    Write,
}

/// The part of the service that is switched on.
#[derive(Clone, PartialEq)]
pub struct Offer {
    pub read_only: bool,
    pub toolsets: Vec<Toolset>,
}

impl Offer {
    pub fn includes(&self, toolset: Toolset, access: Access) -> bool {
        self.toolsets.contains(&toolset) && !(self.read_only && access == Access::Write)
    }
}

pub struct Caller {
    pub rider: Option<RiderId>,
    /// What their token allows, if they have one.
    pub granted: Access,
    pub offer: Offer,
    /// Stands in for the rider in the rate limit of a caller who has none.
    pub address: Option<IpAddr>,
    pub idempotency_key: Option<String>,
    pub request_id: Option<String>,
    pub traceparent: Option<String>,
    /// Set when a call was refused for want of this, so that HTTP can answer with a challenge.
    pub lacked: OnceLock<Access>,
}

impl Caller {
    pub fn new(rider: Option<RiderId>, offer: Offer) -> Self {
        Self {
            rider,
            granted: Access::Write,
            offer,
            address: None,
            idempotency_key: None,
            request_id: None,
            traceparent: None,
            lacked: OnceLock::new(),
        }
    }

    pub fn can(&self, access: Access) -> bool {
        access == Access::Public || (self.rider.is_some() && self.granted >= access)
    }

    pub(super) fn admit(&self, toolset: Toolset, access: Access) -> Result<()> {
        if !self.offer.toolsets.contains(&toolset) {
            return Err(Failure::invalid(format!(
                "The {} toolset is turned off here.",
                toolset.name()
            )));
        }
        if !self.offer.includes(toolset, access) {
            return Err(Failure::invalid(
                "This connection is read-only, so nothing can be changed.",
            ));
        }
        self.require(access)
    }

    pub(super) fn require(&self, access: Access) -> Result<()> {
        if self.can(access) {
            return Ok(());
        }
        self.lacked.get_or_init(|| access);
        let message = match self.rider {
            None => {
                "This needs a rider. Sign in, or connect with a rider id (x-user-id, or --user)."
            }
            Some(_) => "The rider's token does not allow this. Sign in again and grant more.",
        };
        Err(Failure::new(Code::Unauthenticated, message))
    }
}
