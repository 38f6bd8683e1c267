//! Builds the links that results carry: to pages of the TrickBook site, and to a map.

use url::{Url, form_urlencoded::byte_serialize};

use crate::domain::{
    records::{Event, Film, Spot, Trick},
    text::slug,
};

const MAP_SEARCH_URL: &str = "https://www.google.com/maps/search/?api=1&query=";

/// The TrickBook site. Each method gives the address of a record's page, or `None` if no site is
/// configured or the record lacks a part of the address.
#[derive(Default)]
pub struct Site(pub Option<Url>);

impl Site {
    pub fn trick(&self, trick: &Trick) -> Option<String> {
        let base = self.base_url()?;
        let category = trick.category.as_ref()?.to_lowercase();
        page(base, &["trickipedia", &category, trick.slug.as_ref()?]).map(Into::into)
    }

    /// The site finds a spot by its id. The rest of the address is only for people to read.
    pub fn spot(&self, spot: &Spot) -> Option<String> {
        let base = self.base_url()?;
        let area = spot.place.state.as_deref().or(spot.place.country.as_deref());
        let mut url = page(base, &["spots", &slug(area.unwrap_or("world")), &slug(&spot.name)])?;
        url.query_pairs_mut().append_pair("id", &spot.id);
        Some(url.into())
    }

    pub fn event(&self, event: &Event) -> Option<String> {
        page(self.base_url()?, &["events", event.slug.as_ref()?]).map(Into::into)
    }

    pub fn film(&self, film: &Film) -> Option<String> {
        page(self.base_url()?, &["media", "couch", film.slug.as_ref()?]).map(Into::into)
    }

    fn base_url(&self) -> Option<&Url> {
        let Self(base_url) = self;
        base_url.as_ref()
    }
}

/// Each segment is percent-encoded, so a record's text cannot change the shape of the path.
fn page(base: &Url, segments: &[&str]) -> Option<Url> {
    let mut url = base.clone();
    url.path_segments_mut().ok()?.pop_if_empty().extend(segments);
    Some(url)
}

/// A map search for the spot's coordinates, or for its name and town if it has none.
pub fn map_url(spot: &Spot) -> String {
    match spot.place.coordinates {
        Some(point) => format!("{MAP_SEARCH_URL}{},{}", point.latitude(), point.longitude()),
        None => {
            let words = format!("{} {}", spot.name, spot.place.label().unwrap_or_default());
            let query: String = byte_serialize(words.trim().as_bytes()).collect();
            format!("{MAP_SEARCH_URL}{query}")
        }
    }
}
