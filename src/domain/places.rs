//! States and countries, which are stored and asked for by code or by name.

use std::{collections::HashMap, sync::LazyLock};

use super::text::name_key;

const US_STATES: &str = "Alabama AL, Alaska AK, Arizona AZ, Arkansas AR, California CA, \
    Colorado CO, Connecticut CT, Delaware DE, District of Columbia DC, Florida FL, Georgia GA, \
    Hawaii HI, Idaho ID, Illinois IL, Indiana IN, Iowa IA, Kansas KS, Kentucky KY, Louisiana LA, \
    Maine ME, Maryland MD, Massachusetts MA, Michigan MI, Minnesota MN, Mississippi MS, \
    Missouri MO, Montana MT, Nebraska NE, Nevada NV, New Hampshire NH, New Jersey NJ, \
    New Mexico NM, New York NY, North Carolina NC, North Dakota ND, Ohio OH, Oklahoma OK, \
    Oregon OR, Pennsylvania PA, Puerto Rico PR, Rhode Island RI, South Carolina SC, \
    South Dakota SD, Tennessee TN, Texas TX, Utah UT, Vermont VT, Virginia VA, Washington WA, \
    West Virginia WV, Wisconsin WI, Wyoming WY";

const COUNTRIES: &str = "United States US, United States USA, United States America, \
    United States UnitedStatesOfAmerica, United Kingdom UK, United Kingdom GB, \
    United Kingdom GreatBritain, Argentina AR, Australia AU, Austria AT, Belgium BE, Brazil BR, \
    Canada CA, Chile CL, China CN, Czechia CZ, Czechia CzechRepublic, Denmark DK, Finland FI, \
    France FR, Germany DE, Indonesia ID, Ireland IE, Italy IT, Japan JP, Mexico MX, \
    Netherlands NL, Netherlands TheNetherlands, New Zealand NZ, Norway NO, Poland PL, \
    Portugal PT, South Africa ZA, South Korea KR, Spain ES, Sweden SE, Switzerland CH";

pub const UNITED_STATES: &str = "United States";

/// From the key of either spelling to the name and its short form.
type Spellings = HashMap<String, (&'static str, &'static str)>;

fn spellings(table: &'static str) -> Spellings {
    let pairs = table.split(", ").filter_map(|entry| entry.rsplit_once(' '));
    pairs.flat_map(|pair| [(name_key(pair.0), pair), (name_key(pair.1), pair)]).collect()
}

/// The name and the code of the US state that `text` spells.
pub fn us_state(text: &str) -> Option<(&'static str, &'static str)> {
    static STATES: LazyLock<Spellings> = LazyLock::new(|| spellings(US_STATES));
    STATES.get(&name_key(text)).copied()
}

pub fn state_key(state: &str) -> String {
    name_key(us_state(state).map_or(state, |(name, _)| name))
}

/// The full name, where `country` is a short form that we know.
pub fn country_name(country: &str) -> &str {
    static NAMES: LazyLock<Spellings> = LazyLock::new(|| spellings(COUNTRIES));
    NAMES.get(&name_key(country)).map_or(country, |(name, _)| name)
}

pub fn country_key(country: &str) -> String {
    name_key(country_name(country))
}

/// "Portland, OR" is Portland.
pub fn city_key(city: &str) -> String {
    name_key(city.split(',').next().unwrap_or(city))
}
