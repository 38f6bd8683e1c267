//! Latitudes and longitudes as people write them, alone or two in one cell.

use serde_json::Value;

use super::values::{parse_number, text_of};

/// The letters that give an angle its sign.
#[derive(Clone, Copy)]
pub struct Hemispheres {
    positive: char,
    negative: char,
}

pub const NORTH_SOUTH: Hemispheres = Hemispheres { positive: 'N', negative: 'S' };
pub const EAST_WEST: Hemispheres = Hemispheres { positive: 'E', negative: 'W' };

/// What may follow degrees, minutes or seconds.
const UNIT_MARKS: [char; 9] = ['°', 'º', '\'', '′', '’', '"', '″', '”', ' '];
/// What may stand between two coordinates, from the surest to the least sure.
const PAIR_SEPARATORS: [&str; 5] = [";", ", ", " ", ",", "/"];
/// A pair has few separators, and this keeps a long text from being cut at each of its spaces.
const MAX_CUTS_TRIED: usize = 8;

/// Degrees, from `-122.66`, `122,66° W` or `122°39'48"W`.
pub fn parse_angle(text: &str, hemispheres: Hemispheres) -> Option<f64> {
    if let Some(degrees) = parse_number(text) {
        return Some(degrees);
    }
    let text = text.trim().to_uppercase();
    let unsigned = text.trim_matches([hemispheres.positive, hemispheres.negative]);
    let parts = unsigned.split(UNIT_MARKS).filter(|part| !part.is_empty());
    let numbers: Vec<f64> = parts.map(parse_number).collect::<Option<_>>()?;
    let (degrees, subdivisions) = numbers.split_first()?;

    // Without a degree sign, "12 25" is more likely two numbers than degrees and minutes.
    let may_subdivide = unsigned.contains(['°', 'º']) && degrees.fract() == 0.0;
    let are_in_range = subdivisions.iter().all(|number| (0.0..60.0).contains(number));
    let fraction = match *subdivisions {
        [] => 0.0,
        _ if !may_subdivide || !are_in_range => return None,
        [minutes] => minutes / 60.0,
        [minutes, seconds] => minutes / 60.0 + seconds / 3600.0,
        _ => return None,
    };

    let size = degrees.abs() + fraction;
    let is_negative = degrees.is_sign_negative() || text.contains(hemispheres.negative);
    if is_negative && text.contains(hemispheres.positive) {
        return None;
    }
    Some(if is_negative { -size } else { size })
}

/// The two coordinates in one cell, in the order in which they are written. Well-known text says
/// which is which, so it always gives the latitude first.
pub fn split_pair(value: &Value) -> Option<[String; 2]> {
    if let Some(items) = value.as_array() {
        return Some([text_of(items.first()?)?, text_of(items.get(1)?)?]);
    }
    split_well_known_text(value).or_else(|| split_text(value.as_str()?))
}

/// The latitude and the longitude of `POINT (longitude latitude)`.
pub fn split_well_known_text(value: &Value) -> Option<[String; 2]> {
    let text = value.as_str()?.trim().to_uppercase();
    let (_, inside) = text.strip_prefix("POINT")?.split_once('(')?;
    let mut numbers = inside.split([' ', ')']).filter(|part| !part.is_empty());
    let longitude = numbers.next()?.to_owned();
    let latitude = numbers.next()?.to_owned();
    Some([latitude, longitude])
}

/// Cuts the text at the first separator that leaves an angle on each side.
fn split_text(text: &str) -> Option<[String; 2]> {
    let text = text.trim().trim_matches(['(', ')', '[', ']']);
    for separator in PAIR_SEPARATORS {
        // "45,52" is one number with a decimal comma.
        if separator == "," && !text.contains('.') {
            continue;
        }
        for (position, _) in text.match_indices(separator).take(MAX_CUTS_TRIED) {
            let first = text.get(..position)?;
            let second = text.get(position + separator.len()..)?;
            if is_angle(first) && is_angle(second) {
                return Some([first.to_owned(), second.to_owned()]);
            }
        }
    }
    None
}

fn is_angle(text: &str) -> bool {
    parse_angle(text, NORTH_SOUTH).is_some() || parse_angle(text, EAST_WEST).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_angle_is_read_as_people_write_it_or_not_at_all() {
        for text in ["-122.5", "−122,5", "122.5 W", "W122.5°", "122°30'W"] {
            assert_eq!(parse_angle(text, EAST_WEST), Some(-122.5), "{text}");
        }
        for text in ["122.5 N", "-122.5 E", "-122° 29′ 60", "1.225.000", "12 25", "NaN", "W"] {
            assert_eq!(parse_angle(text, EAST_WEST), None, "{text}");
        }
    }
}
