//! Unpacks winmail.dat, in which Outlook wraps a mail's files and its formatted body (MS-OXTNEF).

use super::decode;

const BODY: u16 = 0x800C;
const FILE_BEGINS: u16 = 0x9002;
const FILE_TITLE: u16 = 0x8010;
const FILE_DATA: u16 = 0x800F;
const MAIL_PROPERTIES: u16 = 0x9003;
const FILE_PROPERTIES: u16 = 0x9005;
const CODE_PAGE: u16 = 0x9007;

const PLAIN_BODY: u16 = 0x1000;
const HTML_BODY: u16 = 0x1013;
const LONG_FILE_NAME: u16 = 0x3707;

const UTF16_TEXT: u16 = 0x1F;
const MANY_VALUES: u16 = 0x1000;
const MAX_FILES: usize = 1000;

#[derive(Default)]
pub(super) struct Package<'a> {
    pub text: Option<String>,
    pub html: Option<&'a [u8]>,
    /// Name and content.
    pub files: Vec<(String, &'a [u8])>,
    charset: String,
}

/// As much as can be read before the first fault.
pub(super) fn unpack(bytes: &[u8]) -> Package<'_> {
    let mut package = Package::default();
    // After the signature and a key that nothing uses.
    let mut rest = Cursor(bytes.get(6..).unwrap_or_default());
    while let Some((attribute, data)) = rest.attribute()
        && package.files.len() < MAX_FILES
    {
        match (attribute, package.files.last_mut()) {
            (CODE_PAGE, _) => package.charset = charset(Cursor(data).number().unwrap_or_default()),
            (BODY, _) => package.text = Some(text(data, &package.charset)),
            (FILE_BEGINS, _) => package.files.push((String::new(), &[])),
            (FILE_TITLE, Some((name, _))) if name.is_empty() => *name = text(data, &package.charset),
            (FILE_DATA, Some((_, content))) => *content = data,
            (MAIL_PROPERTIES | FILE_PROPERTIES, _) => package.read_properties(data),
            _ => {}
        }
    }
    package
}

impl<'a> Package<'a> {
    fn read_properties(&mut self, list: &'a [u8]) {
        // After their count.
        let mut rest = Cursor(list.get(4..).unwrap_or_default());
        while let Some((id, kind, value)) = rest.property() {
            let charset = if kind == UTF16_TEXT { "utf-16le" } else { &self.charset };
            match (id, self.files.last_mut()) {
                (PLAIN_BODY, _) => self.text = Some(text(value, charset)),
                (HTML_BODY, _) => self.html = Some(value),
                (LONG_FILE_NAME, Some((name, _))) => *name = text(value, charset),
                _ => {}
            }
        }
    }
}

fn charset(code_page: usize) -> String {
    match code_page {
        932 => "shift_jis".into(),
        936 => "gbk".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        _ => format!("windows-{code_page}"),
    }
}

fn text(bytes: &[u8], charset: &str) -> String {
    decode::text(bytes, Some(charset)).trim_end_matches('\0').into()
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn short(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(self.take(2)?.try_into().ok()?))
    }

    fn number(&mut self) -> Option<usize> {
        u32::from_le_bytes(self.take(4)?.try_into().ok()?).try_into().ok()
    }

    /// A length, that many bytes, and padding to a multiple of four.
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length.checked_next_multiple_of(4)?)?.get(..length)
    }

    fn attribute(&mut self) -> Option<(u16, &'a [u8])> {
        let (_level, id, _kind, length) = (self.take(1)?, self.short()?, self.short()?, self.number()?);
        let (data, _checksum) = (self.take(length)?, self.short()?);
        Some((id, data))
    }

    /// The id, type and last value of a MAPI property.
    fn property(&mut self) -> Option<(u16, u16, &'a [u8])> {
        let (kind, id) = (self.short()?, self.short()?);
        // These carry a GUID, and a number or a name.
        if id >= 0x8000 {
            self.take(16)?;
            if self.number()? == 0 { self.take(4) } else { self.counted() }?;
        }
        let size = match kind & !MANY_VALUES {
            0x0D | 0x1E | UTF16_TEXT | 0x102 => None,
            0x05..=0x07 | 0x14 | 0x40 => Some(8),
            0x48 => Some(16),
            _ => Some(4),
        };
        let count = if size.is_none() || kind & MANY_VALUES != 0 { self.number()? } else { 1 };
        let mut value: &[u8] = &[];
        for _ in 0..count {
            value = match size {
                Some(size) => self.take(size)?,
                None => self.counted()?,
            };
        }
        Some((id, kind, value))
    }
}
