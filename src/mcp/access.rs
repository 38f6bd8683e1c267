//! Who is calling, and which tools are open to them.

use std::{net::IpAddr, sync::OnceLock};

use crate::domain::{Code, Failure, Result, RiderId, Vocabulary};

/// A group of tools that can be turned on or off together, with its resources and prompts.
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
    /// Parses names with commas between, or `all`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        match text.trim() {
            "all" => Ok(Self::all().collect()),
            names => names.split(',').map(Self::choose).collect(),
        }
    }
}

/// What a call needs, or what a caller has. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Access {
    /// The catalogue, which needs no rider.
    Public,
    /// Reading a rider's data.
    Read,
    /// Changing a rider's data.
    Write,
}

/// The part of the service that is turned on. A request's headers can narrow it further.
#[derive(Clone, PartialEq)]
pub struct EnabledTools {
    pub read_only: bool,
    pub toolsets: Vec<Toolset>,
}

impl EnabledTools {
    pub fn includes(&self, toolset: Toolset, access: Access) -> bool {
        let is_forbidden_write = self.read_only && access == Access::Write;
        self.toolsets.contains(&toolset) && !is_forbidden_write
    }
}

/// What the transport knows of a request besides its JSON-RPC message.
pub struct Caller {
    pub rider: Option<RiderId>,
    /// What the rider's token allows. A rider who needs no token may do everything.
    pub granted: Access,
    pub enabled_tools: EnabledTools,
    /// A caller with no rider is rate-limited by this.
    pub address: Option<IpAddr>,
    /// The `Idempotency-Key` header.
    pub idempotency_key: Option<String>,
    pub request_id: Option<String>,
    pub traceparent: Option<String>,
    /// The access that a refused call lacked, so that HTTP can answer with the right challenge.
    pub lacked: OnceLock<Access>,
}

impl Caller {
    pub fn new(rider: Option<RiderId>, enabled_tools: EnabledTools) -> Self {
        Self {
            rider,
            granted: Access::Write,
            enabled_tools,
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

    /// Fails unless the toolset is turned on and the caller has the access.
    pub(super) fn authorize(&self, toolset: Toolset, access: Access) -> Result<()> {
        if !self.enabled_tools.toolsets.contains(&toolset) {
            let message = format!("The {} toolset is turned off here.", toolset.name());
            return Err(Failure::invalid(message));
        }
        if !self.enabled_tools.includes(toolset, access) {
            let message = "This connection is read-only, so nothing can be changed.";
            return Err(Failure::invalid(message));
        }
        self.require(access)
    }

    pub(super) fn require(&self, access: Access) -> Result<()> {
        if self.can(access) {
            return Ok(());
        }
        self.lacked.get_or_init(|| access);
        let message = if self.rider.is_none() {
            "This needs a rider. Sign in, or connect with a rider id (x-user-id, or --user)."
        } else {
            "The rider's token does not allow this. Sign in again and grant more."
        };
        Err(Failure::new(Code::Unauthenticated, message))
    }
}
