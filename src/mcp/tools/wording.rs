//! Phrases and checks that several tools for a rider's own data share.

use crate::domain::{Coordinates, Failure, Result, is_web_address};

/// Joins names as "Ollie and Manual", or as "Ollie, Kickflip, Manual and 3 more", so that a message
/// stays one sentence however many there are.
pub fn join_names(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.as_slice() {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first, second, third, rest @ ..] if rest.len() > 1 => {
            format!("{first}, {second}, {third} and {} more", rest.len())
        }
        [all_but_last @ .., last] => format!("{} and {last}", all_but_last.join(", ")),
    }
}

/// One coordinate of 0 is the equator or Greenwich. Both together are open sea, and so are taken
/// for numbers that the model did not mean to use.
pub fn point_from(latitude: Option<f64>, longitude: Option<f64>) -> Result<Option<Coordinates>> {
    let is_unused = |coordinate: Option<f64>| coordinate.is_none_or(|degrees| degrees == 0.0);
    if is_unused(latitude) && is_unused(longitude) {
        return Ok(None);
    }
    let Some((latitude, longitude)) = latitude.zip(longitude) else {
        return Err(Failure::invalid("Pass latitude and longitude together."));
    };
    let out_of_range = "latitude must be from -90 to 90, and longitude from -180 to 180.";
    Coordinates::parse(latitude, longitude).map(Some).ok_or_else(|| Failure::invalid(out_of_range))
}

pub fn check_clip_url(argument: &str, clip_url: Option<&str>) -> Result<()> {
    if clip_url.is_some_and(|url| !is_web_address(url)) {
        return Err(Failure::invalid(format!("{argument} must be an http or https link.")));
    }
    Ok(())
}
