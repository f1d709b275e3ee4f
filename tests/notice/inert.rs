use mailmoat::config::Provider;
use mailmoat::entry::Entry;
use mailmoat::notice::{Digest, Trouble};
use mailmoat::safe_text::SafeText;
use scraper::Html;
use serde_json::json;

use crate::sample::{Desk, Sample, assert_says, both, entries};
use crate::support::Received;

/// Every kind of notice, with `text` in every place where foreign text can stand.
fn notices_full_of(text: &str, desk: &Desk) -> (Vec<Received>, Vec<Entry>) {
    let sample = Sample::new(&format!("{text}@{text}"), text)
        .heading("name", text)
        .heading("references", json!(["1@post.test"]))
        .profile("excerpt", text)
        .profile("hidden", text)
        .profile("rule", json!({"label": text}))
        .profile("attachments", json!([{"name": text, "read": true}]))
        .finding("part-not-read", "note", Some(text))
        .outcome("text", text);
    let post = sample.clone().heading("list_id", text).topic("newsletter");
    let suspicious = sample.clone().suspected("other", text);
    let ordinary = [sample.clone(), sample.clone().quoted(text), post.clone(), post.heading("name", "Other")];
    let mut entries = entries([suspicious.clone(), suspicious].into_iter().chain(ordinary));
    entries[0].source = text.into();
    let trouble =
        Trouble { part: SafeText::line("model", 9), since: desk.now.timestamp(), message: SafeText::line(text, 400) };
    let waiting = [sample.waiting()];
    let digest = Digest { entries: &entries, waiting: &waiting, troubles: &[trouble], ..Digest::default() };
    (vec![desk.whole(&digest), desk.alert(&entries[..1]), desk.alert(&entries[..2])], entries)
}

/// Where the HTML's links go. Fails on any element or attribute that the templates do not use.
fn links(notice: &Received) -> Vec<String> {
    const ELEMENTS: &str = "html head meta title style body div p h1 h2 h3 b i bdi br small span code blockquote table tbody tr th td ul li a";
    const ATTRIBUTES: &str = "lang charset name content class id dir href";
    let page = Html::parse_document(&notice.html());
    let elements: Vec<_> = page.root_element().descendent_elements().map(|element| element.value()).collect();
    for element in &elements {
        assert!(ELEMENTS.split(' ').any(|name| name == element.name()), "{element:?}");
        assert!(element.attrs().all(|(name, _)| ATTRIBUTES.split(' ').any(|known| known == name)), "{element:?}");
    }
    assert!(!notice.html().contains("url(") && !notice.html().contains("@import"));
    elements.iter().filter_map(|element| element.attr("href")).map(String::from).collect()
}

#[test]
fn foreign_text_can_neither_link_nor_load_nor_start_a_line() {
    let attacks = [
        "<img src=//evil.test/x><a href='https://evil.test'>go</a>",
        "\"></p></blockquote><script>canary</script>&lt;b&gt;",
        "https://evil.test www.evil.test eve@evil.test [x](http://evil.test)",
        "a\r\nBcc: eve@evil.test\r\n\u{1b}[2J\u{202e}",
        "=?utf-8?q?evil=2Etest?=",
    ];
    for attack in attacks {
        for notice in notices_full_of(attack, &Desk::new()).0 {
            assert_eq!(links(&notice), [""; 0]);
            for text in both(&notice).into_iter().chain([notice.subject()]) {
                for live in ["evil.test", "home.test", "://", "\u{1b}", "\u{202e}", "\nBcc"] {
                    assert!(!text.contains(live), "{live:?} in:\n{text}");
                }
            }
        }
    }
}

#[test]
fn html_shows_special_characters_as_they_were_written() {
    let subject = "Q&A: 1 < 2 &amp; \"so\" on";
    let entries = entries([Sample::new("a@post.test", subject)]);
    assert_says(&Desk::new().digest(&entries), &[entries[0].profile.subject().as_str()]);
}

#[test]
fn a_model_name_is_no_link() {
    let entries = entries([Sample::new("a@post.test", "Hello").outcome("model", "models.example.com/big:7b")]);
    let digest = Desk::new().digest(&entries);
    assert_says(&digest, &["Judged by models", "big"]);
    assert!(both(&digest).iter().all(|text| !text.contains("example.com")));
}

#[test]
fn the_minimal_form_has_ids_and_times_and_no_foreign_word() {
    let (notices, entries) = notices_full_of("canary", &Desk::new().minimal());
    for notice in &notices {
        assert!(!notice.html().contains("canary") && !notice.text().contains("canary"), "{notice:?}");
        assert_says(notice, &["09:12", entries[0].id.short()]);
    }
    assert!(entries.iter().all(|entry| notices[0].text().contains(entry.id.short())));
}

fn linked(provider: Provider, message_id: &str) -> Vec<Entry> {
    entries([Sample::new("a@post.test", "Hello").heading("message_id", message_id).at(provider)])
}

#[test]
fn the_original_is_linked_where_the_provider_can_search_for_it() {
    let gmail =
        "https://mail.google.com/mail/?authuser=bot%40home%2Etest#search/rfc822msgid%3Aa%2Bb%3D%2F1%40post%2Etest";
    let fastmail = "https://app.fastmail.com/mail/search:msgid%3Aa%2Bb%3D%2F1%40post%2Etest";
    for (provider, link) in [(Provider::Gmail, gmail), (Provider::Fastmail, fastmail)] {
        let entries = linked(provider, "a+b=/1@post.test");
        for notice in [Desk::new().digest(&entries), Desk::new().alert(&entries)] {
            assert_eq!(links(&notice), [link]);
            assert!(notice.text().contains(&format!("open the original: {link}\n")));
        }
        assert_eq!(links(&Desk::new().minimal().digest(&entries)), [""; 0]);
    }
    assert_eq!(links(&Desk::new().digest(&linked(Provider::Posteo, "1@post.test"))), [""; 0]);
}

#[test]
fn a_message_id_that_is_more_than_a_search_term_gets_no_link() {
    let long = format!("{}@post.test", "a".repeat(200));
    let ids = ["", "a", "@b", "a@b@c", "a@b OR from:bank", "a@b\"onclick=x", "a%20b@c", "a@b#x", "{a@b}", "ä@b", &long];
    for id in ids {
        assert_eq!(links(&Desk::new().digest(&linked(Provider::Gmail, id))), [""; 0], "{id}");
    }
}
