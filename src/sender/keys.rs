//! The public keys for one mail, in the shape of a mail-auth cache that never misses.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

use futures_util::future::join_all;
use mail_auth::dkim::{DomainKey, VerifySignature};
use mail_auth::dns::TxtRecordParser;
use mail_auth::{DnsCache, DnsError, Error, NoCache, ResolverCache, TxtRecord};

use super::dns::Dns;

/// By name: the record's text, and what mail-auth makes of it.
pub struct Keys(HashMap<Box<str>, (String, TxtRecord)>);

impl Keys {
    pub async fn look_up(dns: &Dns<'_>, names: impl Iterator<Item = String>) -> Self {
        let lookups = names.map(|name| async move {
            let parsed = |text: String| DomainKey::parse(text.as_bytes()).ok().map(|key| (text, key.into()));
            let key = match dns.txt(&name).await {
                Ok(records) => records.into_iter().find_map(parsed).ok_or(Error::Parse),
                Err(_) => Err(Error::Dns(DnsError::Resolver(String::new()))),
            };
            (name.into(), key.unwrap_or_else(|error| (String::new(), TxtRecord::Error(error))))
        });
        Self(join_all(lookups).await.into_iter().collect())
    }

    /// The record of a signature's key, and whether that key is in test mode.
    pub fn of(&self, tags: &impl VerifySignature) -> Result<(&str, bool), Error> {
        match self.0.get(tags.domain_key().as_str()) {
            Some((text, TxtRecord::DomainKey(key))) => Ok((text, key.is_testing())),
            Some((_, TxtRecord::Error(error))) => Err(error.clone()),
            _ => Err(Error::Parse),
        }
    }
}

impl ResolverCache<Box<str>, TxtRecord> for Keys {
    fn get<Q: Hash + Eq + ?Sized>(&self, name: &Q) -> Option<TxtRecord>
    where
        Box<str>: Borrow<Q>,
    {
        Some(self.0.get(name).map_or(TxtRecord::Error(Error::Parse), |(_, key)| key.clone()))
    }

    fn remove<Q: ?Sized>(&self, _: &Q) -> Option<TxtRecord> {
        None
    }

    fn insert(&self, _: Box<str>, _: TxtRecord, _: std::time::Instant) {}
}

impl DnsCache for Keys {
    type Txt = Self;
    type Mx = NoCache;
    type Ipv4 = NoCache;
    type Ipv6 = NoCache;
    type Ptr = NoCache;

    fn txt(&self) -> Option<&Self> {
        Some(self)
    }

    fn mx(&self) -> Option<&NoCache> {
        None
    }

    fn ipv4(&self) -> Option<&NoCache> {
        None
    }

    fn ipv6(&self) -> Option<&NoCache> {
        None
    }

    fn ptr(&self) -> Option<&NoCache> {
        None
    }
}
