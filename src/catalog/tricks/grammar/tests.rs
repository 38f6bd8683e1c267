//! The grammar, over the starter's tricks.

use std::{collections::HashSet, sync::LazyLock};

use crate::{
    catalog::tricks::TrickCatalog,
    domain::Sport::{self, Bmx, Skateboarding, Snowboarding, Surfing, Wakeboarding},
    starter,
};

static TRICKS: LazyLock<TrickCatalog> =
    LazyLock::new(|| TrickCatalog::from_records(starter::tricks().unwrap()));

/// Each row is one trick: the name that it is given, and then other ways to say it.
const SKATEBOARDING: &[&[&str]] = &[
    &["Smith Grind", "smith", "smith grinds"],
    &["Backside Smith Grind", "back smith", "bs smith grind", "B/S Smith", "smith (backside)"],
    &["Frontside Smith Grind", "front smith", "fs smiths"],
    &["Switch Backside Smith Grind", "sw bs smith", "backside switch smith grind"],
    &["50-50 Grind", "5050", "50-50s"],
    &["Frontside 50-50 Grind", "fs 50-50", "front 50", "f/s 50/50", "fs5050"],
    &["Backside 50-50 Grind", "bs 5050 grind", "back 50-50"],
    &["Backside 5-0 Grind", "back 5-0", "bs five-o"],
    &["Frontside Crooked Grind", "front crook", "fs crooked", "fs k-grind"],
    &["Slappy Grind", "slappy", "slappy grinds"],
    &["Slappy Crooked Grind", "slappy crooks"],
    &["Frontside Slappy Grind", "front slappy"],
    &["Backside Tailslide", "bs tail", "back tail slide"],
    &["Switch Backside Tailslide", "switch back tail"],
    &["Frontside Bluntslide", "front blunt"],
    &["Backside Noseblunt Slide", "back noseblunt", "bs nose blunt"],
    &["Switch Bigspin", "sw big spin", "switch bs bigspin", "switch big"],
    &["Fakie Bigspin", "fakie backside bigspin"],
    &["Switch 360 Flip", "switch 3 flip", "sw tre flips"],
    &["Pop Shove-it", "pop shuvs", "pop shove its"],
    &["Nollie Hardflip", "nollie hard flip"],
    &["Nollie Frontside Pop Shove-it", "nollie front shuv", "nollie fs shove it"],
    &["Fakie Backside Heelflip", "bs fakie heel", "fakie bs 180 heelflip"],
    &["Frontside Kickflip", "fs flip"],
    &["Triple Kickflip", "triple flip"],
    &["Backside 180", "back 180", "back 1"],
    &["Switch 180", "sw 180"],
    &["Backside 540", "bs 540"],
    &["Frontside Rock to Fakie", "fs rock fakie"],
    &["Kickflip Backside Tailslide", "kickflip back tail", "flip to bs tailslide"],
    &["Kickflip to Manual", "kickflip manny", "kickflip -> manual", "kickflip + manual"],
    &["Manual to Kickflip", "manual kickflip out"],
    &["Nollie Heelflip Noseslide", "nollie heel nose slide"],
    &["Half Cab Noseslide"],
    &["Backside 180 Nosegrind", "bs 180 nose grind"],
    &["Backside Nosegrind"],
    &["Boardslide to Fakie", "boardslide fakie"],
    &["Fakie Boardslide"],
];
const SNOWBOARDING: &[&[&str]] = &[
    &["Backside 360", "bs 3", "back 3s"],
    &["Backside 900", "back 9"],
    &["Cab 900", "cab 9", "switch frontside 900", "sw front 9"],
    &["Half Cab", "cab 1", "sw fs 180"],
    &["Switch Backside 720", "switch back 7"],
    &["Frontside 1260", "front 12"],
    &["Backside Cork 720", "bs cork 720"],
    &["Switch Method", "sw method air"],
    &["Backside 360 Melon Grab", "back 3 melon"],
    &["Cab 540 Weddle Grab", "cab 5 mute"],
    &["Switch Frontside Boardslide", "switch front board"],
    &["Hardway Backside 180", "hardway back 1"],
    &["Double Backflip", "double back flip"],
    &["50-50 to Frontside 180 Out", "5050 to front 1"],
];
const BMX: &[&[&str]] = &[
    &["Opposite 180", "oppo 180"],
    &["540", "540s"],
    &["Fakie Barspin", "fakie bars"],
    &["Double Tailwhip", "double whip"],
    &["Downside Tailwhip", "downside whip"],
    &["Opposite Double Peg Grind", "oppo double peg"],
    &["180 Barspin", "180 bars", "180 bar"],
    &["Fakie 180", "half cab"],
    &["Fakie 360 Barspin", "full cab bar"],
    &["180 to Barspin", "180 into bars"],
    &["Feeble Grind to 180", "feeble to 180"],
    &["Barspin to Manual to 180"],
];
const WAKEBOARDING: &[&[&str]] =
    &[&["Heelside 180", "HS 180"], &["Toeside Wake Jump", "ts wake jump"]];
const SURFING: &[&[&str]] =
    &[&["Backside Snap", "backhand snap"], &["Frontside Snap", "forehand snaps"]];

fn ids(name: &str, sport: Option<Sport>) -> Vec<String> {
    TRICKS.readings(name, sport).iter().map(|reading| reading.id().into_owned()).collect()
}

#[test]
fn the_spellings_in_a_row_are_one_trick_and_no_two_rows_are() {
    let mut seen = HashSet::new();
    for (sport, rows) in [
        (Skateboarding, SKATEBOARDING),
        (Snowboarding, SNOWBOARDING),
        (Bmx, BMX),
        (Surfing, SURFING),
        (Wakeboarding, WAKEBOARDING),
    ] {
        for row in rows {
            let readings = TRICKS.readings(row[0], Some(sport));
            let [reading] = readings.as_slice() else { panic!("{} is not read", row[0]) };
            assert_eq!(reading.name(), row[0]);
            assert!(seen.insert(reading.id().into_owned()), "{} is another row's trick", row[0]);
            for spelling in *row {
                assert_eq!(ids(spelling, Some(sport)), [reading.id()], "{spelling}");
            }
        }
    }
}

#[test]
fn a_name_with_anything_that_is_not_understood_is_not_read() {
    for name in [
        "back flip",
        "front foot impossible",
        "frontside backside smith",
        "switch fakie ollie north pole",
        "ollie, kickflip",
        "kickflip / heelflip",
        "kickflip (manual)",
        "kickflip 🔥",
        "kickflip to",
        "kickflip out",
        "ollie 3 stairs",
        "oppo kickflip",
        "back 5",
        "bs 200",
        "back smiht",
        "tail",
        "flip",
        "switch",
        "ollie ollie ollie ollie ollie",
    ] {
        assert_eq!(ids(name, Some(Skateboarding)), [""; 0], "{name}");
    }
}

/// A variant is stored by its name alone, and tools are given its id.
#[test]
fn every_variant_is_found_again_by_its_name_and_by_its_id() {
    let before = ["switch", "fakie", "bs", "nollie fs", "sw back", "oppo", "double", "180 to"];
    for trick in TRICKS.all() {
        for written in before.map(|words| format!("{words} {}", trick.name)) {
            for reading in TRICKS.readings(&written, trick.sport) {
                let name = TRICKS.spelling(&reading, &written);
                assert_eq!(ids(&name, trick.sport), [reading.id()], "{written} as {name}");
                let by_id = TRICKS.referred_to(&reading.id(), None);
                assert_eq!(Vec::from_iter(by_id.iter().map(|it| it.id())), [reading.id()]);
            }
        }
    }
}

#[test]
fn a_side_that_the_catalogue_takes_for_granted_stays_in_the_name() {
    for (written, name) in [("bs boardslide", "Backside Boardslide"), ("railslide", "Boardslide")] {
        let readings = TRICKS.readings(written, Some(Skateboarding));
        assert_eq!(readings[0].name(), "Boardslide");
        assert_eq!(TRICKS.spelling(&readings[0], written), name);
    }
}
