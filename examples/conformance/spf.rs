//! The SPF suite. Each test becomes a delivered mail, and each zone a DNS server on the loopback address.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use mail_auth::hickory_resolver::proto::op::{Message, ResponseCode};
use mail_auth::hickory_resolver::proto::rr::rdata::{A, AAAA, CNAME, MX, PTR, TXT};
use mail_auth::hickory_resolver::proto::rr::{Name, RData, Record, RecordType};
use mailmoat::config::Config;
use mailmoat::sender::Verifier;
use tokio::net::UdpSocket;
use yaml_rust2::{Yaml, YamlLoader};

use crate::{Tally, entries, read_text, text, verify};

const MAX_ALIASES: usize = 8;

pub async fn suite(path: &Path) -> Result<Tally> {
    let mut tally = Tally::default();
    // A client in a private network is no edge, so the tests that use one are moved to a documentation network.
    let suite = read_text(path)?.replace("192.168.218.", "198.51.100.").replace(".218.168.192", ".100.51.198");
    for scenario in YamlLoader::load_from_str(&suite)? {
        let socket = UdpSocket::bind("127.0.0.1:0").await?;
        let config = format!(
            "dns.server = '{}'\n[[account]]\naddress = 'a@home.test'\nmx = ['mx.home.test']",
            socket.local_addr()?
        );
        let config = Config::parse(&config, Path::new("conformance.toml"))?;
        let zone = entries(&scenario["zonedata"]).map(|(owner, records)| (name(owner), Node::read(records))).collect();
        let server = tokio::spawn(serve(socket, zone));
        let verifier = Verifier::online(&config)?;
        for (title, test) in entries(&scenario["tests"]) {
            let [from, helo, host] = ["mailfrom", "helo", "host"].map(|key| test[key].as_str().unwrap_or_default());
            // As Postfix writes it.
            let helo = helo.replace(' ', "?");
            let mail = format!(
                "Return-Path: <{from}>\nReceived: from {helo} (unknown [{host}]) by mx.home.test with ESMTP\n\n"
            );
            let sender = verify(&verifier, &config, mail.as_bytes(), Timestamp::now()).await;
            tally.record(title, text(&sender["spf"]), &strings(&test["result"]));
        }
        server.abort();
    }
    Ok(tally)
}

fn strings(one_or_many: &Yaml) -> Vec<&str> {
    one_or_many.as_vec().into_iter().flatten().chain([one_or_many]).filter_map(Yaml::as_str).collect()
}

fn name(text: &str) -> Name {
    Name::from_labels(text.split_terminator('.').map(str::as_bytes)).unwrap_or_default()
}

/// The records of one name.
struct Node {
    records: Vec<RData>,
    /// Whether a type that it lacks gets a failure. That stands in for the suite's time-out, with no wait.
    fails: bool,
}

impl Node {
    fn read(list: &Yaml) -> Self {
        let items = list.as_vec().into_iter().flatten();
        // The suite asks that records of the old type SPF be served as TXT, unless the name has TXT of its own.
        let has_txt = items.clone().flat_map(entries).any(|(kind, _)| kind == "TXT");
        let records =
            items.clone().flat_map(entries).filter_map(|(kind, value)| match (kind, strings(value).as_slice()) {
                ("SPF", _) if has_txt => None,
                ("TXT", ["NONE"]) | ("TXT" | "SPF", [] | [""]) => None,
                ("TXT" | "SPF", parts) => {
                    Some(RData::TXT(TXT::try_new(parts.iter().flat_map(|part| part.as_bytes().chunks(255))).ok()?))
                }
                ("A", [ip]) => Some(RData::A(A(ip.parse().ok()?))),
                ("AAAA", [ip]) => Some(RData::AAAA(AAAA(ip.parse().ok()?))),
                ("MX", [host]) => Some(RData::MX(MX::new(value[0].as_i64()?.try_into().ok()?, name(host)))),
                ("PTR", [host]) => Some(RData::PTR(PTR(name(host)))),
                ("CNAME", [host]) => Some(RData::CNAME(CNAME(name(host)))),
                _ => None,
            });
        Self { records: records.collect(), fails: strings(list).contains(&"TIMEOUT") }
    }
}

fn look_up(zone: &HashMap<Name, Node>, owner: &Name, kind: RecordType) -> Result<Vec<RData>, ResponseCode> {
    let mut node = zone.get(owner).ok_or(ResponseCode::NXDomain)?;
    for _ in 0..MAX_ALIASES {
        let Some(RData::CNAME(alias)) = node.records.first() else {
            let found: Vec<_> = node.records.iter().filter(|data| data.record_type() == kind).cloned().collect();
            return if found.is_empty() && node.fails { Err(ResponseCode::ServFail) } else { Ok(found) };
        };
        node = zone.get(&alias.0).ok_or(ResponseCode::NXDomain)?;
    }
    Err(ResponseCode::ServFail)
}

async fn serve(socket: UdpSocket, zone: HashMap<Name, Node>) -> Result<()> {
    let mut buffer = [0; 2048];
    loop {
        let (length, client) = socket.recv_from(&mut buffer).await?;
        let request = Message::from_vec(&buffer[..length])?;
        let mut response = Message::response(request.metadata.id, request.metadata.op_code);
        for query in request.queries {
            match look_up(&zone, query.name(), query.query_type()) {
                Ok(found) => response
                    .answers
                    .extend(found.into_iter().map(|data| Record::from_rdata(query.name().clone(), 60, data))),
                Err(code) => response.metadata.response_code = code,
            }
            response.queries.push(query);
        }
        socket.send_to(&response.to_vec()?, client).await?;
    }
}
