//! The fields that a record can take from a file, and the headers that name them.

use crate::domain::text::title_key;

#[derive(Clone, Copy)]
pub struct ImportField {
    /// What the docs and `--map` call it.
    pub name: &'static str,
    /// The other headers that mean it, best first, with spaces between. Each is written as
    /// [`title_key`] would write it: in lower case, with no spaces or punctuation.
    synonyms: &'static str,
}

pub const fn field(name: &'static str, synonyms: &'static str) -> ImportField {
    ImportField { name, synonyms }
}

pub const ID: ImportField = field("id", "uid uuid guid osmid objectid fid identifier sk8tag");
pub const SPORT: ImportField = field("sport", "sports sporttypes sporttype");
pub const DESCRIPTION: ImportField =
    field("description", "desc summary about details notes note comment info");
pub const TAGS: ImportField = field("tags", "keywords features");

impl ImportField {
    /// The keys of all the headers that mean this field, best first.
    pub fn header_keys(&self) -> impl Iterator<Item = String> {
        let synonyms = self.synonyms.split_whitespace().map(String::from);
        std::iter::once(title_key(self.name)).chain(synonyms)
    }

    pub fn has_header_key(&self, key: &str) -> bool {
        self.header_keys().any(|own| own == key)
    }
}

pub fn is_known_header(header: &str, fields: &[ImportField]) -> bool {
    let whole_key = title_key(header);
    let short_key = short_header_key(header);
    fields.iter().flat_map(ImportField::header_keys).any(|key| key == whole_key || key == short_key)
}

/// The key of a header without its unit or the objects around it. `Lat (°)` gives `lat`, and
/// `address.city` gives `city`.
pub fn short_header_key(header: &str) -> String {
    const GENERIC_KEYS: [&str; 6] = ["name", "title", "id", "url", "type", "description"];
    const WRAPPERS: [&str; 4] = ["properties", "tags", "fields", "attributes"];

    let header = header.split(['(', '[']).next().unwrap_or_default();
    let Some((parents, member)) = header.rsplit_once('.') else { return title_key(header) };
    let member_key = title_key(member);
    // `organizer.name` is not the record's own name, though `properties.name` is.
    if GENERIC_KEYS.contains(&member_key.as_str()) && !WRAPPERS.contains(&parents) {
        return title_key(header);
    }
    member_key
}
