//! Giving each imported event or film a slug of its own. The app has a unique index on slugs.

use std::collections::{HashMap, HashSet};

use crate::domain::text::slug;

#[derive(Default)]
pub struct Slugs {
    slug_by_id: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Slugs {
    /// Notes the slug of a record that is already stored.
    pub fn add_stored(&mut self, id: &str, slug: Option<&str>) {
        if let Some(slug) = slug {
            self.slug_by_id.insert(id.to_owned(), slug.to_owned());
            self.taken.insert(slug.to_owned());
        }
    }

    /// A stored record keeps its slug, so that links to it outlive a change of title. A new one
    /// gets its title's, with its id added if that is taken.
    pub fn assign(&mut self, id: &str, title: &str) -> String {
        if let Some(stored) = self.slug_by_id.get(id) {
            return stored.clone();
        }
        let wanted = slug(title);
        if wanted.is_empty() {
            return id.to_owned();
        }
        let is_free = self.taken.insert(wanted.clone());
        if is_free { wanted } else { format!("{wanted}-{id}") }
    }
}
