//! The XML files that a PDF carries (ISO 32000-1, section 7.11.4).

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Stream};

use super::text_string;

const MAX_FILES: usize = 100;
/// Of the tree that lists them.
const MAX_NODES: usize = 100;

pub(super) fn xml_files(pdf: &Pdf) -> impl Iterator<Item = Vec<u8>> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let mut files = listed(&catalog, "AF");
    let mut nodes = Vec::from_iter(catalog.get::<Dict>("Names").and_then(|names| names.get::<Dict>("EmbeddedFiles")));
    for _ in 0..MAX_NODES {
        let Some(node) = nodes.pop() else { break };
        files.extend(listed(&node, "Names"));
        nodes.extend(listed(&node, "Kids"));
    }
    let is_xml = |file: &Dict| {
        ["UF", "F"].iter().filter_map(|key| text_string(file, key)).any(|name| name.to_lowercase().ends_with(".xml"))
    };
    files.into_iter().filter(is_xml).take(MAX_FILES).filter_map(|file| {
        let versions = file.get::<Dict>("EF")?;
        Some(versions.get::<Stream>("F").or_else(|| versions.get("UF"))?.decoded().ok()?.into_owned())
    })
}

fn listed<'a>(parent: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    parent.get::<Array>(key).iter().flat_map(Array::filter_iter).take(MAX_FILES).collect()
}
