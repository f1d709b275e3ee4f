//! DNS answers, from a server or from a file. No other code asks.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;
use std::time::Duration;

use mail_auth::hickory_resolver::TokioResolver;
use mail_auth::hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig, ResolverOpts};
use mail_auth::hickory_resolver::lookup::Lookup;
use mail_auth::hickory_resolver::net::runtime::TokioRuntimeProvider;
use mail_auth::hickory_resolver::proto::rr::{Name, RData, RecordType};
use mail_auth::hickory_resolver::system_conf::read_system_conf;
use serde::Deserialize;
use tokio::time::Instant;

const TIME_PER_TRY: Duration = Duration::from_secs(2);
const TIME_PER_MAIL: Duration = Duration::from_secs(6);
const CACHED_ANSWERS: u64 = 512;

/// No answer came, which says nothing about the sender. A name that does not exist has an empty answer instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unanswered;

pub enum Source {
    File(HashMap<String, Vec<String>>),
    /// With no address, the system's servers.
    Server(Option<SocketAddr>, OnceLock<Box<TokioResolver>>),
}

impl Source {
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "each value must be a TXT string or a list of them")]
        enum Records {
            One(String),
            Many(Vec<String>),
        }
        let file: HashMap<String, Records> = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        let mut names = HashMap::<_, Vec<_>>::new();
        for (name, records) in file {
            names.entry(key(&name)).or_default().extend(match records {
                Records::One(record) => vec![record],
                Records::Many(records) => records,
            });
        }
        Ok(Self::File(names))
    }

    /// Starts the clock for one mail.
    pub fn for_one_mail(&self) -> Dns<'_> {
        Dns { source: self, deadline: Instant::now() + TIME_PER_MAIL }
    }
}

fn key(name: &str) -> String {
    let name = name.strip_suffix('.').unwrap_or(name);
    super::domain::canonical(name).unwrap_or_else(|| name.to_ascii_lowercase())
}

enum Answer {
    Records(Box<Lookup>),
    Empty,
    NoName,
}

pub struct Dns<'a> {
    source: &'a Source,
    deadline: Instant,
}

impl Dns<'_> {
    pub async fn txt(&self, name: &str) -> Result<Vec<String>, Unanswered> {
        if let Source::File(names) = self.source {
            return Ok(names.get(&key(name)).cloned().unwrap_or_default());
        }
        self.ask(name, RecordType::TXT, |data| match data {
            RData::TXT(txt) => Some(String::from_utf8_lossy(&txt.txt_data.concat()).into_owned()),
            _ => None,
        })
        .await
    }

    /// The addresses of `name` in the family of `like`.
    pub async fn addresses(&self, name: &str, like: IpAddr) -> Result<Vec<IpAddr>, Unanswered> {
        self.ask(name, if like.is_ipv4() { RecordType::A } else { RecordType::AAAA }, RData::ip_addr).await
    }

    /// Whether the name has any record, or a name below it (RFC 8020).
    pub async fn exists(&self, name: &str) -> Result<bool, Unanswered> {
        if let Source::File(names) = self.source {
            return Ok(names.keys().any(|known| super::domain::is_within(known, name)));
        }
        Ok(!matches!(self.look_up(name, RecordType::A).await?, Answer::NoName))
    }

    /// Whether the resolver gives the name the address 0.0.0.0, as most ad blockers do. They hide its TXT records too.
    pub async fn is_blocked(&self, name: &str) -> bool {
        let addresses = self.ask(name, RecordType::A, RData::ip_addr).await;
        addresses.is_ok_and(|addresses| addresses.iter().any(IpAddr::is_unspecified))
    }

    pub async fn mail_servers(&self, name: &str) -> Result<Vec<String>, Unanswered> {
        self.ask(
            name,
            RecordType::MX,
            |data| if let RData::MX(mx) = data { Some(key(&mx.exchange.to_ascii())) } else { None },
        )
        .await
    }

    pub async fn names_of(&self, ip: IpAddr) -> Result<Vec<String>, Unanswered> {
        let reverse = Name::from(ip).to_ascii();
        self.ask(
            &reverse,
            RecordType::PTR,
            |data| if let RData::PTR(ptr) = data { Some(key(&ptr.to_ascii())) } else { None },
        )
        .await
    }

    async fn ask<T>(&self, name: &str, kind: RecordType, read: fn(&RData) -> Option<T>) -> Result<Vec<T>, Unanswered> {
        let Answer::Records(lookup) = self.look_up(name, kind).await? else { return Ok(Vec::new()) };
        Ok(lookup.answers().iter().filter_map(|record| read(&record.data)).collect())
    }

    async fn look_up(&self, name: &str, kind: RecordType) -> Result<Answer, Unanswered> {
        let Source::Server(server, cell) = self.source else { return Ok(Answer::Empty) };
        let Ok(name) = Name::from_labels(key(name).split('.').map(str::as_bytes)) else { return Ok(Answer::NoName) };
        let resolver = match cell.get() {
            Some(resolver) => resolver,
            None => connect(*server).map(|resolver| cell.get_or_init(|| Box::new(resolver))).ok_or(Unanswered)?,
        };
        match tokio::time::timeout_at(self.deadline, resolver.lookup(name, kind)).await {
            Ok(Ok(lookup)) => Ok(Answer::Records(Box::new(lookup))),
            Ok(Err(error)) if error.is_nx_domain() => Ok(Answer::NoName),
            Ok(Err(error)) if error.is_no_records_found() => Ok(Answer::Empty),
            _ => Err(Unanswered),
        }
    }
}

fn connect(server: Option<SocketAddr>) -> Option<TokioResolver> {
    let warn = |error: &_| tracing::warn!("cannot find the system's DNS server: {error}. Set `server` under [dns].");
    let servers = match server {
        None => read_system_conf().inspect_err(warn).ok()?.0.name_servers,
        Some(server) => {
            let mut config = NameServerConfig::udp_and_tcp(server.ip());
            config.connections.iter_mut().for_each(|connection| connection.port = server.port());
            vec![config]
        }
    };
    let config = ResolverConfig::from_name_servers(servers);
    TokioResolver::builder_with_config(config, TokioRuntimeProvider::default()).with_options(options()).build().ok()
}

/// The cache keeps each answer, by name and type, for as long as the answer's TTL allows.
pub fn options() -> ResolverOpts {
    let mut options = ResolverOpts::default();
    options.timeout = TIME_PER_TRY;
    options.attempts = 1;
    options.cache_size = CACHED_ANSWERS;
    options.use_hosts_file = ResolveHosts::Never;
    options
}
