//! Open items in the store, and finding mail again.

use crate::support::{OWNER, dns_for, in_lab};
use crate::*;

#[test]
#[ignore = "needs the lab"]
fn an_item_stays_until_it_is_done_replaced_or_settled_and_outlives_retention() {
    in_lab(|lab| {
        know_the_roofer(lab, BOT);
        lab.publish(&dns_for(&["other.test"]));
        let home = lab.home(NO_MODEL);
        deliver_signed(lab, ROOFER, &bill(ROOFER, 77, 9));
        deliver_signed(lab, ROOFER, &bill(ROOFER, 78, 1));
        catch_up(lab, &home);
        assert_eq!(open(&home), ["Invoice 78", "Invoice 77"]);
        assert!(digest(lab, &home).subject().contains("1 due tomorrow"));
        assert!(digest(lab, &home).text().contains("312.40 EUR · office[at]roofs[.]test: Invoice 77"));
        let uid = format!("UID:mailmoat-{}", id(&row(&home, "Invoice 77").unwrap()));

        let paid = |from, subject| Mail::from(from).subject(subject).text("Thank you for your payment.");
        deliver_signed(lab, ROOFER, &bill(ROOFER, 77, 12).subject("Reminder: invoice 77"));
        deliver_signed(lab, "a@other.test", &paid("a@other.test", "Invoice 77"));
        lab.append(BOT, "INBOX", &paid(ROOFER, "Invoice 77").bytes());
        deliver_signed(lab, ROOFER, &paid(ROOFER, "Receipt for invoice 78"));
        catch_up(lab, &home);
        digest(lab, &home);
        sql(&home, "UPDATE mail SET reported = reported - 100 * 86400");
        catch_up(lab, &home);
        assert_eq!(open(&home), ["Reminder: invoice 77"]);
        assert!(home.run(&["open", "--ics"]).ok().stdout.contains(&uid));

        let reminder = row(&home, "Reminder: invoice 77").unwrap();
        assert!(home.run(&["done", id(&reminder)]).ok().stdout.contains("mailmoat undo"));
        assert_eq!(open(&home), [""; 0]);
        home.run(&["undo", id(&reminder)]).ok();
        assert_eq!(open(&home).len(), 1);
    });
}

#[test]
#[ignore = "needs the lab"]
fn an_answer_closes_a_question_but_no_bill() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        let question =
            Mail::from("anna@friend.test").subject("Coming?").text(&format!("Please tell me by {}.", in_days(3)));
        lab.append(BOT, "INBOX", &question.header("Message-ID", "<q@friend.test>").bytes());
        lab.append(BOT, "INBOX", &bill(ROOFER, 77, 9).header("Message-ID", "<b@roofs.test>").bytes());
        catch_up(lab, &home);
        assert_eq!(open(&home).len(), 2);
        for answered in ["<q@friend.test>", "<b@roofs.test>"] {
            lab.append(
                BOT,
                "Sent",
                &Mail::from(OWNER).header("To", "anna@friend.test").header("In-Reply-To", answered).bytes(),
            );
        }
        catch_up(lab, &home);
        assert_eq!(open(&home), ["Invoice 77"]);
    });
}

#[test]
#[ignore = "needs the lab"]
fn mail_is_found_again_and_a_catch_up_marks_nothing() {
    in_lab(|lab| {
        let home = lab.home(NO_MODEL);
        lab.append(BOT, "INBOX", &ordinary("Jörg Weiß <j@post.test>", "Café am Fluß").bytes());
        lab.append(BOT, "INBOX", &bill(ROOFER, 77, 9).bytes());
        catch_up(lab, &home);
        let found = |flags: &[&str]| home.run(&[&["list", "--json"], flags].concat()).ok().rows().len();
        let counts = [
            found(&["--search", "CAFE fluss"]),
            found(&["--search", "312.40"]),
            found(&["--from", "jorg"]),
            found(&["--search", "cafe invoice"]),
            found(&["--search", "\"* OR"]),
            found(&["--since", &in_days(1)]),
            found(&["--since", &in_days(-1), "--category", "finance"]),
        ];
        assert_eq!(counts, [1, 1, 1, 0, 0, 0, 1]);
        home.run(&["digest", "--since", &in_days(-1)]).ok();
        assert!(listed(&home).iter().all(|row| row["state"] == "for-digest"));
        assert!(digest(lab, &home).text().contains("Café"));
        assert!(home.run(&["digest", "--preview", "--since", &in_days(-1)]).ok().stdout.contains("Café"));
        let event = home.run(&["feed"]).ok().rows().remove(1);
        assert_eq!([&event["due"], &event["amount"], &event["history"]], [&in_days(9), "312.40", "new"]);
        home.run(&["forget", id(&listed(&home)[0])]).ok();
        assert_eq!(found(&["--search", "cafe"]), 0);
    });
}
