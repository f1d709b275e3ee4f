//! Tells what kind of file an attachment is, from its name, its declared type and its first bytes.

use memchr::memmem;

/// Endings that Windows, macOS, Android or a Linux desktop runs, installs or mounts on a click.
const PROGRAM_ENDINGS: &str = "ade adp apk app appimage application appref-ms appx appxbundle bat cab chm cmd com \
    command cpl deb desktop diagcab dll dmg exe gadget hta img inf iqy iso jar jnlp js jse library-ms lnk msc msi msix \
    msixbundle msp mst pif pkg ps1 psm1 reg rpm run scf scr sct settingcontent-ms sh slk vb vbe vbs vhd vhdx wsc wsf wsh xll";
const PROGRAM_TYPES: [&str; 7] = [
    "application/hta",
    "application/java-archive",
    "application/vnd.microsoft.portable-executable",
    "application/x-dosexec",
    "application/x-executable",
    "application/x-msdownload",
    "application/x-msi",
];
/// Word, Excel and OpenDocument files that are zip archives, and how the names of their types start.
const OFFICE_ENDINGS: [&str; 9] = ["docx", "docm", "dotx", "xlsx", "xlsm", "xltx", "odt", "ott", "ods"];
const OFFICE_TYPES: [&str; 4] = [
    "application/vnd.openxmlformats-officedocument.",
    "application/vnd.oasis.opendocument.",
    "application/vnd.ms-excel",
    "application/msword",
];
const PICTURE_STARTS: [&[u8]; 3] = [b"\x89PNG", b"\xFF\xD8\xFF", b"GIF8"];
/// An archive with more files than this is a project or a web site, where scripts are ordinary.
const SMALL_ARCHIVE: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Html,
    Pdf,
    Office,
    Picture,
    /// Read only if it is an e-invoice.
    Xml,
    Calendar,
    Mail,
    /// Outlook's winmail.dat.
    Tnef,
    Zip,
    Program,
    /// A detached signature, which clients do not list.
    Signature,
    Other,
}

impl Kind {
    pub fn of(name: &str, media_type: &str, start: &[u8]) -> Self {
        let is_windows_program = start.starts_with(b"MZ") && start.contains(&0);
        let is_mail = matches!(media_type, "message/rfc822" | "message/global");
        // An attached mail or a printed page is named after its title, which may well end in ".com".
        let is_titled = is_mail || start.starts_with(b"%PDF-");
        let ending = ending(name);
        if is_windows_program
            || start.starts_with(b"\x7fELF")
            || PROGRAM_TYPES.contains(&media_type)
            || is_program_name(name) && !(is_titled && ending == "com")
        {
            return Self::Program;
        }
        let is_office =
            OFFICE_ENDINGS.contains(&&*ending) || OFFICE_TYPES.iter().any(|known| media_type.starts_with(known));
        match (media_type, ending.as_str()) {
            _ if is_mail => Self::Mail,
            _ if start.starts_with(b"%PDF-") => Self::Pdf,
            _ if start.starts_with(b"\x78\x9f\x3e\x22") => Self::Tnef,
            _ if is_office && ending != "zip" && start.starts_with(b"PK") => Self::Office,
            (_, "zip") | ("application/zip" | "application/x-zip-compressed", "") => Self::Zip,
            ("application/pgp-signature" | "application/pkcs7-signature" | "application/x-pkcs7-signature", _) => {
                Self::Signature
            }
            ("application/pdf", _) | (_, "pdf") => Self::Pdf,
            ("text/html" | "application/xhtml+xml", _) | (_, "html" | "htm" | "xhtml" | "shtml") => Self::Html,
            ("text/calendar" | "application/ics", _) | (_, "ics") => Self::Calendar,
            (_, "eml") => Self::Mail,
            // Markup that we cannot lay out may hide text.
            ("text/rtf" | "text/x-amp-html" | "text/watch-html", _) | (_, "rtf" | "svg") => Self::Other,
            (_, "xml") => Self::Xml,
            _ if media_type.ends_with("xml") && !media_type.starts_with("image/") => Self::Xml,
            (_, "txt" | "text" | "md" | "csv" | "log") => Self::Text,
            _ if media_type.starts_with("text/") => Self::Text,
            _ if PICTURE_STARTS.iter().any(|known| start.starts_with(known)) => Self::Picture,
            _ if start.trim_prefix("\u{FEFF}".as_bytes()).starts_with(b"<?xml") => Self::Xml,
            _ => Self::Other,
        }
    }
}

/// Windows ignores dots and blanks at the end of a name.
fn ending(name: &str) -> String {
    name.trim_end_matches(['.', ' '])
        .rsplit_once('.')
        .map(|(_, ending)| ending.to_ascii_lowercase())
        .unwrap_or_default()
}

fn is_program_name(name: &str) -> bool {
    let ending = ending(name);
    !ending.is_empty() && PROGRAM_ENDINGS.split(' ').any(|known| known == ending)
}

/// The first program that a zip file lists. The list is not compressed, nor encrypted by a password.
pub(super) fn program_in_zip(zip: &[u8]) -> Option<String> {
    let names = || {
        memmem::find_iter(zip, b"PK\x01\x02").filter_map(|at| {
            let record = zip.get(at..)?;
            let length = u16::from_le_bytes(*record.get(28..)?.first_chunk()?);
            record.get(46..46 + usize::from(length)).filter(|name| name.len() < 1024).map(String::from_utf8_lossy)
        })
    };
    let is_small = names().nth(SMALL_ARCHIVE).is_none();
    let never_source_code =
        |name: &str| matches!(&*ending(name), "exe" | "scr" | "pif" | "lnk" | "hta" | "vbs" | "msi");
    names().find(|name| is_program_name(name) && (is_small || never_source_code(name))).map(Into::into)
}
