//! Domains that many unrelated people share, so that they say nothing about who a sender is.

use crate::mail::domain;

/// Mail providers that have a domain in many countries.
const FREEMAIL_BRANDS: &str = "aol gmx hotmail live outlook yahoo yandex";

const FREEMAIL: &str = "126.com 139.com 163.com 189.cn abv.bg aim.com alice.it aliyun.com arcor.de att.net \
    bellsouth.net bigpond.com bk.ru bluewin.ch bol.com.br btinternet.com centrum.cz charter.net comcast.net cox.net \
    daum.net disroot.org duck.com earthlink.net email.com email.cz email.de fastmail.com fastmail.fm foxmail.com \
    free.fr freemail.hu freenet.de gmail.com googlemail.com hanmail.net hey.com hushmail.com icloud.com ik.me \
    inbox.lv inbox.ru interia.pl kpnmail.nl laposte.net libero.it list.ru mac.com mail.ch mail.com mail.de mail.ru \
    mailbox.org mailfence.com mailo.com me.com msn.com naver.com o2.pl onet.pl online.de orange.fr pm.me pobox.com \
    posteo.at posteo.ch posteo.de posteo.eu posteo.net posteo.org proton.me protonmail.ch protonmail.com qq.com \
    rambler.ru rediffmail.com riseup.net rocketmail.com rogers.com runbox.com sbcglobal.net seznam.cz sfr.fr shaw.ca \
    sina.com sky.com sohu.com startmail.com t-online.de telenet.be tiscali.it tuta.com tuta.io tutamail.com \
    tutanota.com tutanota.de ukr.net uol.com.br verizon.net virgilio.it virginmedia.com vodafonemail.de wanadoo.fr \
    web.de wp.pl xs4all.nl ya.ru yeah.net ymail.com ziggo.nl zoho.com zoho.eu zohomail.com zohomail.eu";

/// Services that send under their users' names, from their own domain.
const RELAYS: &str = "adobe.com adobesign.com airtable.com apple.com asana.com atlassian.com atlassian.net \
    basecamp.com bitbucket.org box.com brevosend.com cal.com calendly.com canva.com ccsend.com clickup.com \
    codeberg.org discoursemail.com docusign.com docusign.net doodle.com dropbox.com dropboxmail.com eventbrite.com \
    evite.com facebookmail.com figma.com freshdesk.com github.com gitlab.com google.com googlegroups.com groups.io \
    hellosign.com intercom-mail.com kleinanzeigen.de launchpad.net linear.app linkedin.com mailchimpapp.com \
    mailchimpapp.net meetup.com microsoft.com miro.com monday.com notion.so paypal.com paypal.de \
    sharepointonline.com slack.com splitwise.com sr.ht substack.com trello.com webex.com wetransfer.com \
    wordpress.com xing.com zendesk.com zoom.us";

/// Mail filters that rewrite every link to pass through them.
const LINK_FILTERS: &str = "safelinks.protection.outlook.com urldefense.com urldefense.proofpoint.com \
    mimecast.com mimecastprotect.com linkprotect.cudasvc.com secure-web.cisco.com protection.sophos.com \
    deref-gmx.com deref-gmx.net deref-web.de";

/// Endings of names that exist only inside a home or an office.
const PRIVATE_SUFFIXES: &str = "arpa box home internal lan local localdomain localhost";

pub fn is_freemail(name: &str) -> bool {
    let organisation = domain::organisation(name);
    let in_a_country = |(brand, suffix): (&str, &str)| {
        let is_national =
            suffix.rsplit('.').next().is_some_and(|end| end.len() == 2) && !matches!(suffix, "co" | "cm" | "om");
        has(FREEMAIL_BRANDS, brand) && (is_national || matches!(suffix, "com" | "net" | "org"))
    };
    has(FREEMAIL, organisation) || organisation.split_once('.').is_some_and(in_a_country)
}

pub fn is_relay(name: &str) -> bool {
    has(RELAYS, domain::organisation(name))
}

pub fn is_private(name: &str) -> bool {
    name.rsplit_once('.').is_none_or(|(_, suffix)| has(PRIVATE_SUFFIXES, suffix))
}

pub fn is_link_filter(host: &str) -> bool {
    LINK_FILTERS.split(' ').any(|filter| domain::is_within(host, filter))
}

/// Whether `word` is one of the space-separated `words`.
pub fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
