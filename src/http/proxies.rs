//! Finding a caller's own address behind proxies, for the rate limit of callers with no rider.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::{IpNet, Ipv6Net};

/// One subscriber usually has this whole IPv6 network, and could use a new address for each call.
const SUBSCRIBER_PREFIX_BITS: u8 = 64;

pub struct TrustedProxies {
    pub networks: Vec<IpNet>,
}

impl TrustedProxies {
    /// Each proxy appends the address that called it to `X-Forwarded-For`. So we read from the end,
    /// and stop at the first address that is not a proxy's: the caller wrote all that is before it.
    pub(super) fn caller_address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
        let mut address = peer.to_canonical();
        while self.networks.iter().any(|network| network.contains(&address))
            && let Some(earlier) = hops.next().and_then(parse_hop)
        {
            address = earlier.to_canonical();
        }
        match address {
            IpAddr::V4(_) => address,
            IpAddr::V6(v6) => Ipv6Net::new_assert(v6, SUBSCRIBER_PREFIX_BITS).network().into(),
        }
    }
}

/// Some load balancers write a port too.
fn parse_hop(bytes: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(bytes).ok()?.trim();
    let with_port = || text.parse::<SocketAddr>().ok().map(|address| address.ip());
    text.parse().ok().or_else(with_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_trusted_proxies_wrote_is_believed() {
        let proxies = TrustedProxies { networks: vec!["10.0.0.0/8".parse().unwrap()] };
        for (peer, lines, expected) in [
            ("192.0.2.9", &["192.0.2.1"][..], "192.0.2.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.66, 192.0.2.1, 10.0.0.2"], "192.0.2.1"),
            ("::ffff:10.0.0.1", &["192.0.2.66", "192.0.2.1:4711"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66, unknown"], "10.0.0.1"),
            ("10.0.0.1", &["é, 2001:db8:0:1:2:3:4:5"], "2001:db8:0:1::"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", line.as_bytes().try_into().unwrap());
            }
            let address = proxies.caller_address(peer.parse().unwrap(), &headers);
            assert_eq!(address.to_string(), expected, "{peer} {lines:?}");
        }
    }
}
