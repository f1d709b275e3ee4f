"""The mail of scripts/demo. It is written anew for each run, so that the bill is never overdue."""

from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

NOW = datetime.now().astimezone()
WATER = "Brightwater <billing@brightwater.test>"
MUSIC = "Oakfield Music School <office@oakfield-music.test>"
MARTA = "Marta Keller <marta@postbox.test>"
GARDEN = "The Potting Shed <news@pottingshed.test>"
WATER_IBAN, MUSIC_IBAN = "DE89 3704 0044 0532 0130 00", "DE02 1203 0000 0000 2020 51"
THIEF_IBAN = "LT12 1000 0111 0100 1000"
BILL, FRAUD = "Your water bill W-2045", "Piano lessons: invoice 315"


def letter(sender: str, subject: str, text: str, sent: datetime = NOW) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, "Ingo Brandt <owner@home.test>", subject
    mail["Date"], mail["Message-ID"] = format_datetime(sent), make_msgid(domain=mail["From"].addresses[0].domain)
    mail.set_content(text)
    return mail


def invoice(sender: str, subject: str, what: str, amount: str, iban: str, sent: datetime = NOW) -> EmailMessage:
    due = sent + timedelta(days=10)
    request = f"Please pay {amount} EUR by {due.day} {due:%B %Y} to IBAN {iban}."
    return letter(sender, subject, f"Dear Mr Brandt,\n\nHere is your bill for {what}.\n{request}\n\nThank you!", sent)


def newsletter(subject: str, text: str, sent: datetime = NOW) -> EmailMessage:
    mail = letter(GARDEN, subject, text, sent)
    mail["List-Unsubscribe"] = "<mailto:leave@pottingshed.test>"
    return mail


def past() -> list[EmailMessage]:
    mails = []
    for month in range(1, 5):
        sent = NOW - timedelta(days=30 * (5 - month))
        mails += [
            invoice(WATER, f"Your water bill W-204{month}", "water", f"6{month}.20", WATER_IBAN, sent),
            invoice(MUSIC, f"Piano lessons: invoice 31{month}", "four piano lessons", "120.00", MUSIC_IBAN, sent),
            newsletter(f"Garden notes {month}", "What to sow, prune and plant this month.", sent),
        ]
    return mails


def today() -> list[EmailMessage]:
    return [
        invoice(WATER, BILL, "water", "68.40", WATER_IBAN),
        # From the school's own mailbox, which a thief has taken over. Only the past gives it away.
        invoice(MUSIC, FRAUD, "four piano lessons", "120.00", THIEF_IBAN),
        letter(MARTA, "Back from the coast", "Hi Ingo,\n\nWe are home again, and the children loved the sea.\n\nMarta"),
        newsletter("Garden notes 5", "Roses flower best after a hard pruning, and tomatoes like a warm windowsill."),
    ]
