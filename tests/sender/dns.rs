//! The `--dns` file, and a DNS server that fails.

use std::net::UdpSocket;
use std::path::Path;
use std::sync::{Arc, Mutex};

use mail_auth::hickory_resolver::proto::op::{Message, ResponseCode};
use mail_auth::hickory_resolver::proto::rr::rdata::{A, TXT};
use mail_auth::hickory_resolver::proto::rr::{RData, Record, RecordType};
use mailmoat::config::Config;
use mailmoat::mail::RawMail;
use mailmoat::sender::{Sender, Standing, Verifier};

use crate::*;

const NEWS: &str = "news@shop.test";
const BLOCKED: &str = "blocked";

#[test]
fn a_dns_file_is_read_as_people_save_it() {
    let home = Home::with_config(OWN_SERVER);
    let mail = home.write("a.eml", via(GOOD, NEWS, plain(NEWS)));
    let inspect = |json: &str| home.run(&["inspect", "--json", "--dns", &home.write("dns.json", json), &mail]);
    assert_eq!(outcome(&inspect("\u{feff}{\r\n\"Shop.Test.\": [\"v=spf1 +all\"]}").ok().rows()[0]), "verified");
    assert_eq!(outcome(&inspect("").ok().rows()[0]), "unverified");
    for faulty in ["{\"shop.test\": 1}", "[]", "shop.test TXT"] {
        let refusal = inspect(faulty).exits(2).stderr;
        assert!(refusal.contains("dns.json") && refusal.contains("Write the DNS file like"), "{refusal}");
    }
}

/// A verifier whose server is on the loopback address. Names that start with `failing` get SERVFAIL.
struct Online {
    config: Config,
    verifier: Verifier,
    questions: Arc<Mutex<Vec<String>>>,
}

impl Online {
    fn new(failing: &'static str, ttl: u32) -> Self {
        Self::serving(dns_for(&["shop.test", "home.test", "evil.test"]), failing, ttl)
    }

    /// A name whose record is [`BLOCKED`] is answered as Pi-hole does.
    fn serving(records: Value, failing: &'static str, ttl: u32) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let online = Self::asking(&socket);
        let questions = online.questions.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1024];
            while let Ok((length, client)) = socket.recv_from(&mut buffer) {
                let request = Message::from_vec(&buffer[..length]).unwrap();
                let name = request.queries[0].name().clone();
                let text = name.to_ascii().trim_end_matches('.').to_owned();
                let mut response = Message::response(request.metadata.id, request.metadata.op_code);
                response.queries = request.queries;
                match records[&text].as_str() {
                    _ if text.starts_with(failing) => response.metadata.response_code = ResponseCode::ServFail,
                    Some(BLOCKED) if response.queries[0].query_type() == RecordType::A => {
                        response.answers.push(Record::from_rdata(name, ttl, RData::A(A::new(0, 0, 0, 0))));
                    }
                    Some(record) if record == BLOCKED || response.queries[0].query_type() != RecordType::TXT => {}
                    Some(record) => response.answers.push(Record::from_rdata(
                        name,
                        ttl,
                        RData::TXT(TXT::try_from(record.to_owned()).unwrap()),
                    )),
                    None => response.metadata.response_code = ResponseCode::NXDomain,
                }
                questions.lock().unwrap().push(text);
                socket.send_to(&response.to_vec().unwrap(), client).unwrap();
            }
        });
        online
    }

    fn asking(socket: &UdpSocket) -> Self {
        let config = format!("dns.server = '{}'\n{OWN_SERVER}", socket.local_addr().unwrap());
        let config = Config::parse(&config, Path::new("config.toml")).unwrap();
        Self { verifier: Verifier::online(&config).unwrap(), config, questions: Arc::default() }
    }

    async fn verify(&self, mail: &[u8]) -> Sender {
        self.verify_raw(&RawMail::new(mail.to_vec(), jiff::Timestamp::now())).await
    }

    async fn verify_raw(&self, mail: &RawMail) -> Sender {
        self.verifier.verify(mail, self.config.accounts.first(), &self.config.owner).await
    }
}

#[tokio::test]
async fn failing_dns_is_awaited_only_where_it_could_change_the_standing() {
    let signed = via(BAD, NEWS, Mail::from(NEWS).signed("shop.test"));
    for (failing, mail, standing, awaits) in [
        ("test._domainkey", signed.clone(), Standing::Unverified, true),
        ("shop.test", via(GOOD, NEWS, plain(NEWS)), Standing::Unverified, true),
        ("_dmarc", via(BAD, NEWS, plain(NEWS)), Standing::Unverified, true),
        ("test._domainkey", via(GOOD, OWNER, Mail::from(OWNER).signed("home.test")), Standing::Verified, true),
        ("shop.test", signed.clone(), Standing::Verified, false),
        ("_dmarc", signed.clone(), Standing::Verified, false),
        ("evil.test", via(BAD, "x@evil.test", plain(NEWS)), Standing::Failed, false),
        ("test._domainkey", via(BAD, NEWS, Mail::from(NEWS).signed("evil.test")), Standing::Failed, false),
    ] {
        let sender = Online::new(failing, 60).verify(&mail).await;
        assert_eq!((sender.standing(), sender.awaits_dns()), (standing, awaits), "{failing}: {sender:?}");
    }
}

#[tokio::test]
async fn a_silent_server_is_given_up_on() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let sender = Online::asking(&socket).verify(&via(BAD, NEWS, plain(NEWS))).await;
    assert!(sender.awaits_dns() && sender.standing() == Standing::Unverified);
}

#[tokio::test]
async fn answers_are_kept_for_their_ttl() {
    let mail = via(GOOD, NEWS, Mail::from(NEWS).signed("shop.test"));
    for (ttl, questions) in [(3600, 3), (0, 6)] {
        let online = Online::new("nothing", ttl);
        online.verify(&mail).await;
        assert_eq!(online.verify(&mail).await.standing(), Standing::Verified);
        assert_eq!(online.questions.lock().unwrap().len(), questions);
    }
}

#[tokio::test]
async fn a_stored_sender_is_small_and_explains_itself_as_before() {
    let sender = Online::new("nothing", 60).verify(&via(GOOD, NEWS, Mail::from(NEWS).signed("shop.test"))).await;
    let stored = serde_json::to_string(&sender.record()).unwrap();
    assert_eq!(
        stored,
        r#"{"address":"news@shop.test","standing":"verified","entry":{"edge":{"client":"192.0.2.10","by":"mx.home.test"}},"dmarc":"pass","policy":"reject","spf":["shop.test","pass"],"signatures":[{"domain":"shop.test","selector":"test","validity":"valid"}]}"#
    );
    assert_eq!(Sender::restore(serde_json::from_str(&stored).unwrap()).explanation(), sender.explanation());
}

fn shop_with(records: &[(&str, &str)]) -> Online {
    let mut all = dns_for(&["shop.test"]);
    records.iter().for_each(|(name, record)| all[name] = (*record).into());
    Online::serving(all, "nothing", 60)
}

#[tokio::test]
async fn a_record_that_an_ad_blocker_hides_makes_nobody_a_forger() {
    let signed = Mail::from(NEWS).signed("shop.test");
    for (name, record, envelope, mail, standing) in [
        ("shop.test", "v=spf1 include:gone.test -all", NEWS, plain(NEWS), Standing::Unverified),
        ("shop.test", "v=spf1 include:ads.test -all", NEWS, plain(NEWS), Standing::Unverified),
        ("shop.test", "v=spf1 a:ads.test -all", NEWS, plain(NEWS), Standing::Unverified),
        ("shop.test", "v=spf1 exists:ads.test -all", NEWS, plain(NEWS), Standing::Unverified),
        ("bounce.shop.test", BLOCKED, "a@bounce.shop.test", plain(NEWS), Standing::Unverified),
        ("test._domainkey.shop.test", BLOCKED, NEWS, signed, Standing::Unverified),
        ("bounce.shop.test", BLOCKED, "a@made-up.shop.test", plain(NEWS), Standing::Failed),
        ("evil.test", "v=spf1 include:ads.test -all", "a@evil.test", plain(NEWS), Standing::Failed),
    ] {
        let sender = shop_with(&[("ads.test", BLOCKED), (name, record)]).verify(&via(BAD, envelope, mail)).await;
        assert_eq!(sender.standing(), standing, "{name} {record}: {sender:?}");
    }
}

#[tokio::test]
async fn an_ad_blocker_is_told_from_a_resolver_that_knows_nothing() {
    assert_eq!(shop_with(&[]).verifier.hidden_record().await, None);
    assert_eq!(shop_with(&[("mailgun.org", BLOCKED)]).verifier.hidden_record().await, Some("mailgun.org"));
    assert!(shop_with(&[("_spf.google.com", "v=spf1 -all")]).verifier.hidden_record().await.is_some());
}

#[tokio::test]
async fn np_holds_only_for_a_name_that_does_not_exist() {
    let online = shop_with(&[("_dmarc.shop.test", "v=DMARC1; p=none; np=reject"), ("real.shop.test", "text")]);
    assert!(online.verify(&via(BAD, "", plain("a@made-up.shop.test"))).await.enforces_dmarc());
    assert!(!online.verify(&via(BAD, "", plain("a@real.shop.test"))).await.enforces_dmarc());
}

#[tokio::test]
async fn old_mail_has_not_failed_because_its_key_is_gone() {
    let signed = Mail::from(NEWS).signed("shop.test");
    let replaced = "k=ed25519; p=11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=";
    for key in ["v=DKIM1; p=", replaced] {
        let online = shop_with(&[("test._domainkey.shop.test", key)]);
        let delivered = |mail: &[u8]| via(BAD, NEWS, mail);
        let reported = |results| under(&format!("Authentication-Results: mx.home.test; {results}"), delivered(&signed));
        assert_eq!(online.verify(&delivered(&signed)).await.standing(), Standing::Failed);
        for (mail, standing) in [
            (delivered(&signed), Standing::Unverified),
            (reported("dkim=pass header.d=shop.test"), Standing::Verified),
            (reported("dmarc=fail header.from=shop.test"), Standing::Failed),
            (delivered(&with_footer(signed.clone())), Standing::Failed),
        ] {
            let sender = online.verify_raw(&RawMail::new(mail, jiff::Timestamp::now()).old()).await;
            assert_eq!(sender.standing(), standing, "{key}: {sender:?}");
        }
    }
}
