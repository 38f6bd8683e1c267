//! The point in a link to a map, such as a saved place in Google Takeout has.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::domain::Coordinates;

/// The parameters in which Google, Apple and OpenStreetMap links have "latitude,longitude".
const PAIR_PARAMETERS: [&str; 6] = ["q", "query", "coordinate", "ll", "destination", "daddr"];

/// `None` for any other link, and for one that names a place but does not say where it is.
pub fn point_in_link(link: &str) -> Option<Coordinates> {
    let url = Url::parse(link).ok()?;
    if url.scheme() == "geo" {
        return parse_pair(url.path().split(';').next()?);
    }
    let is_map = url.host_str()?.contains("map") || url.path().starts_with("/maps");
    if !is_map {
        return None;
    }
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    pin_in_google_data(&path).or_else(|| pin_in_query(&url)).or_else(|| pair_in_path(&path))
}

/// Google writes a place's pin as `!3d45.52!4d-122.66`.
fn pin_in_google_data(path: &str) -> Option<Coordinates> {
    let (_, rest) = path.rsplit_once("!3d")?;
    let (latitude, rest) = rest.split_once("!4d")?;
    parse_point(latitude, rest.split(['!', '/']).next()?)
}

fn pin_in_query(url: &Url) -> Option<Coordinates> {
    let parameter = |name: &str| {
        let (_, value) = url.query_pairs().find(|(key, _)| key == name)?;
        Some(value)
    };
    if let (Some(latitude), Some(longitude)) = (parameter("mlat"), parameter("mlon")) {
        return parse_point(&latitude, &longitude);
    }
    PAIR_PARAMETERS.into_iter().find_map(|name| parse_pair(&parameter(name)?))
}

/// A dropped pin is `/search/45.52,-122.66`. Failing that, `/@45.52,-122.66,17z` is the middle of
/// the view, and comes later in the path.
fn pair_in_path(path: &str) -> Option<Coordinates> {
    path.split('/').find_map(|segment| parse_pair(segment.trim_start_matches('@')))
}

fn parse_pair(text: &str) -> Option<Coordinates> {
    let mut numbers = text.trim_start_matches("loc:").split(',');
    parse_point(numbers.next()?, numbers.next()?)
}

fn parse_point(latitude: &str, longitude: &str) -> Option<Coordinates> {
    let degrees = |text: &str| text.trim_matches([' ', '+']).parse().ok();
    Coordinates::parse(degrees(latitude)?, degrees(longitude)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pin_is_found_in_each_kind_of_link_and_comes_before_the_view() {
        for link in [
            "http://maps.google.com/?q=45.52,-122.66",
            "https://www.google.com/maps/search/45.52,+-122.66",
            "https://www.google.com/maps/search/?api=1&query=45.52%2C-122.66",
            "https://www.google.de/maps/place/Bowl/@45.6,-122.7,17z/data=!8m2!3d45.52!4d-122.66!16s",
            "https://www.google.com/maps/@45.52,-122.66,17z",
            "https://maps.apple.com/?ll=45.52,-122.66&q=Bowl",
            "https://www.openstreetmap.org/?mlat=45.52&mlon=-122.66#map=9/45/-122",
            "geo:45.52,-122.66;u=10",
        ] {
            assert_eq!(point_in_link(link), Coordinates::parse(45.52, -122.66), "{link}");
        }
        for link in ["http://maps.google.com/?cid=123", "https://example.org/?q=1,2", "Bowl"] {
            assert_eq!(point_in_link(link), None, "{link}");
        }
    }
}
