//! Addresses that results carry: pages of the TrickBook site, and maps.

use url::{Url, form_urlencoded::byte_serialize};

use crate::domain::{
    records::{Event, Film, Spot, Trick},
    text::slug,
};

/// Without an address, records have no `webUrl`.
#[derive(Default)]
pub struct Site(pub Option<Url>);

impl Site {
    pub fn trick(&self, trick: &Trick) -> Option<String> {
        self.0.as_ref()?;
        let category = trick.category.as_ref()?.to_lowercase();
        self.page(&["trickipedia", &category, trick.slug.as_ref()?]).map(Into::into)
    }

    /// The site finds a spot by its id; the rest of the path is for people.
    pub fn spot(&self, spot: &Spot) -> Option<String> {
        self.0.as_ref()?;
        let area = spot.place.state.as_ref().or(spot.place.country.as_ref());
        let mut page =
            self.page(&["spots", &slug(area.map_or("world", |it| it)), &slug(&spot.name)])?;
        page.query_pairs_mut().append_pair("id", &spot.id);
        Some(page.into())
    }

    pub fn event(&self, event: &Event) -> Option<String> {
        self.page(&["events", event.slug.as_ref()?]).map(Into::into)
    }

    pub fn film(&self, film: &Film) -> Option<String> {
        self.page(&["media", "couch", film.slug.as_ref()?]).map(Into::into)
    }

    fn page(&self, path: &[&str]) -> Option<Url> {
        let mut page = self.0.clone()?;
        page.path_segments_mut().ok()?.pop_if_empty().extend(path);
        Some(page)
    }
}

pub fn map(spot: &Spot) -> String {
    const SEARCH: &str = "https://www.google.com/maps/search/?api=1&query=";
    match spot.place.coordinates {
        Some(at) => format!("{SEARCH}{},{}", at.latitude(), at.longitude()),
        None => {
            let words = format!("{} {}", spot.name, spot.place.label().unwrap_or_default());
            format!("{SEARCH}{}", byte_serialize(words.trim().as_bytes()).collect::<String>())
        }
    }
}
