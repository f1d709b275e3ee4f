//! What `scan --history` makes of a mail, given the mail before it.

#[path = "../support/mod.rs"]
mod support;

mod frauds;
mod gaming;
mod quiet;
mod repeats;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use support::{Home, Mail, OWNER};

const TILER: &str = "Kestrel Tiling <office@kestreltiling.test>";
const DAUGHTER: &str = "Nora Lind <nora.lind@postbox.test>";
const USUAL: &str = "DE89 3704 0044 0532 0130 00";
const OTHER: &str = "GB82 WEST 1234 5698 7654 32";

/// A mailbox in which the tiler and the daughter have written since September.
struct Past {
    home: Home,
    domains: Vec<String>,
    count: usize,
}

impl Past {
    fn empty(config: &str) -> Self {
        let home = Home::with_config(&format!("[owner]\nnames = ['Erik Lind']\n{config}"));
        std::fs::create_dir_all(home.path().join("past/Sent")).unwrap();
        Self { home, domains: Vec::new(), count: 0 }
    }

    fn new() -> Self {
        let mut past = Self::empty("");
        for age in [120, 80, 50, 20] {
            let bill = Mail::from(TILER).text(&format!("Please pay 90 EUR to {USUAL}. https://kestreltiling.test"));
            past.signed(age, &bill.header("Message-ID", &format!("<{age}@kestreltiling.test>")));
            past.signed(age, &Mail::from(DAUGHTER).text("Hi Dad, all is well."));
        }
        past
    }

    fn signed(&mut self, days_ago: i64, mail: &Mail) {
        let raw = self.sign(mail);
        self.put("past", days_ago, &raw);
    }

    fn sent(&mut self, days_ago: i64, mail: Mail) {
        let raw = mail.header("Date", &date(days_ago)).bytes();
        self.count += 1;
        self.home.write(&format!("past/Sent/{}.eml", self.count), raw);
    }

    fn sign(&mut self, mail: &Mail) -> Vec<u8> {
        let from = support::Received { raw: mail.bytes() }.header("From").unwrap();
        let domain = from.rsplit('@').next().unwrap().trim().trim_end_matches('>');
        self.domains.push(domain.into());
        mail.signed(domain)
    }

    /// Later files get earlier names, so that only the time of arrival can give the order.
    fn put(&mut self, folder: &str, days_ago: i64, raw: &[u8]) -> String {
        self.count += 1;
        let received = format!("Received: from out.test by mx.elsewhere.test; {}\r\n", date(days_ago));
        self.home.write(&format!("{folder}/{}.eml", 99_999 - self.count), [received.as_bytes(), raw].concat())
    }

    fn row_of(&mut self, raw: &[u8]) -> Value {
        self.run("scan", raw)
    }

    fn run(&mut self, command: &str, raw: &[u8]) -> Value {
        let path = self.put(".", 0, raw);
        let dns = self.home.dns(&self.domains.iter().map(String::as_str).collect::<Vec<_>>());
        let past = self.home.path().join("past");
        self.home
            .run(&[command, "--json", "--dns", &dns, "--history", past.to_str().unwrap(), &path])
            .ok()
            .rows()
            .remove(0)
    }

    fn row(&mut self, mail: &Mail) -> Value {
        let raw = self.sign(mail);
        self.row_of(&raw)
    }

    /// Such as "alert new-account", "known-name" or "". `first-contact` is left out.
    fn judge(&mut self, mail: &Mail) -> String {
        verdict(&self.row(mail))
    }

    fn history(&mut self, from: &str) -> Value {
        self.row(&Mail::from(from).text("Hello."))["sender"]["history"].take()
    }
}

fn verdict(row: &Value) -> String {
    let findings = row["findings"].as_array().unwrap().iter().filter_map(Value::as_str);
    let alert = (row["channel"] != "summary").then_some("alert");
    alert.into_iter().chain(findings.filter(|name| *name != "first-contact")).collect::<Vec<_>>().join(" ")
}

/// Before 11 January 2027.
fn date(days_ago: i64) -> String {
    let time = "2027-01-11T10:00:00Z".parse::<Timestamp>().unwrap() - SignedDuration::from_hours(24 * days_ago);
    time.strftime("%a, %d %b %Y %T +0000").to_string()
}

fn to(address: &str) -> Mail {
    Mail::from(OWNER).header("To", address).text("Hello.")
}
