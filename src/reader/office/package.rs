//! The files in a document's zip archive, and how they point to each other.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::reader::xml::{self, Node};

/// Of all the Office files of one mail.
const MAX_UNPACKED_BYTES: usize = 32 << 20;
/// What even an empty file counts as, so that there is an end to those too.
const MIN_FILE_BYTES: usize = 16 << 10;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: &'a mut usize,
}

/// By ID, the kind of each and its target: a path in the archive, or a URL (ECMA-376 part 2, section 6.5).
#[derive(Default)]
pub(super) struct Relations(BTreeMap<String, (String, String)>);

impl<'a> Package<'a> {
    /// Of two files with one name, we could read another than the owner's program does.
    pub fn open(bytes: &'a [u8], unpacked: &'a mut usize) -> Option<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
        (!archive.has_duplicate_names()).then_some(Self { archive, unpacked })
    }

    pub fn bytes(&mut self, path: &str) -> Option<Vec<u8>> {
        let room = MAX_UNPACKED_BYTES.saturating_sub(*self.unpacked) as u64;
        let file = self.archive.by_name(path).ok().filter(|file| file.size() < room)?;
        let mut bytes = Vec::new();
        // The size that an archive gives may be a lie.
        let read = file.take(room).read_to_end(&mut bytes);
        *self.unpacked += bytes.len().max(MIN_FILE_BYTES);
        read.is_ok_and(|length| (length as u64) < room).then_some(bytes)
    }

    pub fn text(&mut self, path: &str) -> Option<String> {
        Some(xml::decode(&self.bytes(path)?, None).into())
    }

    /// Calls `read` with the root element of a file.
    pub fn with_xml<T>(&mut self, path: &str, read: impl FnOnce(Node) -> T) -> Option<T> {
        Some(read(xml::parse(&self.text(path)?)?.root_element()))
    }

    /// Those of the file at `path`, or of the archive if that is empty.
    pub fn relations(&mut self, path: &str) -> Relations {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let relation = |node: Node| {
            let (kind, target) = (node.attribute("Type")?.rsplit('/').next()?, node.attribute("Target")?);
            let target = if node.has_attribute("TargetMode") && target.contains(':') {
                target.into()
            } else {
                join(folder, target)
            };
            Some((node.attribute("Id")?.to_owned(), (kind.to_owned(), target)))
        };
        let read = |root: Node| Relations(root.children().filter_map(relation).collect());
        self.with_xml(&format!("{folder}_rels/{name}.rels"), read).unwrap_or_default()
    }
}

impl Relations {
    pub fn of_kind(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.0.values().filter(move |(kind, _)| kind == wanted).map(|(_, target)| target.as_str())
    }

    /// Where an attribute of `node` points.
    pub fn target(&self, node: Node, attribute: &str) -> Option<&str> {
        self.0.get(node.attribute(attribute)?).map(|(_, target)| target.as_str())
    }
}

fn join(folder: &str, path: &str) -> String {
    let mut steps = Vec::new();
    for step in if path.starts_with('/') { "" } else { folder }.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
