//! Microsoft's refusals, whose own words do not lead to the switch that mends them.

/// What the server says, and the cause with its next step.
const KNOWN: &[(&[&str], &str)] = &[
    (
        &["AADSTS50011", "AADSTS500113"],
        "The app lacks its redirect URI. In Entra, under the app's Authentication, add the platform \"Mobile and \
         desktop applications\" with http://localhost, and sign in again.",
    ),
    (
        &["AADSTS7000218", "AADSTS70002"],
        "The app is not a public client. In Entra, under the app's Authentication, switch on \"Allow public client \
         flows\", and sign in again.",
    ),
    (
        &["AADSTS53003", "AADSTS530035"],
        "The organisation's policy blocks this sign-in, as it often does device codes. Run the command again with \
         --browser. If that is blocked too, ask an admin.",
    ),
    (
        &["AADSTS50194", "AADSTS50059", "AADSTS50020", "AADSTS700016", "AADSTS9002331"],
        "The app is unknown, or not open to this account. Check `client_id`, and in Entra let the app take accounts \
         of any organisation and personal accounts.",
    ),
    (
        &["AADSTS65001", "AADSTS90094"],
        "The app lacks consent. Have an admin grant it in Entra, under the app's API permissions, and sign in again.",
    ),
    (
        &["authenticated but not connected"],
        "IMAP is switched off for the mailbox. Switch on \"Let devices and apps use IMAP\" in Outlook's settings; at \
         work, ask an admin. Wrong `scopes` and outages look the same.",
    ),
    (
        &["SmtpClientAuthentication is disabled"],
        "SMTP AUTH is switched off. At work, an admin can switch on \"Authenticated SMTP\" for the mailbox. \
         Otherwise send from another provider's account, in [smtp].",
    ),
];

/// The telling part of what a server `said`, and what to do about it.
pub fn advice(said: &str) -> Option<String> {
    let has = |sign: &&&str| said.split(**sign).skip(1).any(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    KNOWN.iter().find_map(|(signs, advice)| signs.iter().find(has).map(|sign| format!("\"{sign}\". {advice}")))
}
